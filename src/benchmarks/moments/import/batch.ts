import { basename } from "node:path";
import { z } from "zod";
import type { ImportedBatch } from "../../../definition/resources.js";
import type { Failure, Fields, Manifest } from "../../../definition/run.js";
import { ACTION_LABELS } from "../../../judging/codebooks/scaffolding.js";
import { InputError, type Place } from "../../../support/errors.js";
import { describeIssues } from "../../../support/validate.js";
import { lessonOf, type Moment, readMoments } from "../items.js";
import { anyCase, type Gold } from "../lessons/lesson.js";
import { modeName } from "../options.js";
import type { Replay } from "../replay/replay.js";
import { type Score, toScore } from "../scoring/scorers.js";

const RELEASE_SET = "balanced_520";

/** The release's files name a moment both with its set and without. */
const withoutSet = (id: string): string => id.slice(id.indexOf(":") + 1);

/** The moments that results are about: those of `data`, or else stand-ins made of what the results say. */
export class Catalogue {
  readonly #moments: Map<string, Moment>;

  private constructor(
    readonly data: string | undefined,
    moments: Moment[],
  ) {
    this.#moments = new Map(moments.map((moment) => [withoutSet(moment.id), moment]));
  }

  static async open(data: string | undefined): Promise<Catalogue> {
    return new Catalogue(data, data === undefined ? [] : await readMoments(data));
  }

  /** In the order of the data. */
  get moments(): Moment[] {
    return [...this.#moments.values()];
  }

  /** Throws an `InputError` if the data lacks the moment, or if its gold label is not the one that is claimed. */
  find(id: string, place: Place, claimed: Partial<Pick<Moment, "gold" | "lesson" | "cutTurn">> = {}): Moment {
    const key = withoutSet(id);
    const moment = this.#moments.get(key);
    if (moment) {
      if ((claimed.gold ?? moment.gold) === moment.gold) return moment;
      const other = this.data ?? "an earlier record";
      throw new InputError(`${key} is labelled ${claimed.gold} here, but ${moment.gold} in ${other}`, place);
    }
    if (this.data !== undefined) {
      throw new InputError(`${this.data} has no moment ${id}; give the moments that were run as \`data\``, place);
    }
    const { gold, lesson = lessonOf(id), cutTurn = 0 } = claimed;
    if (!gold) throw new InputError(`${id} has no gold label; give the moments as \`data\``, place);
    const unknown = { hint: null, context: [], background: "", persona: null, reference: null };
    const standIn = { id: key === id ? `${RELEASE_SET}:${id}` : id, lesson, gold, cutTurn, ...unknown };
    this.#moments.set(key, standIn);
    return standIn;
  }
}

/** One tutor at one moment. Human tutors have no mode. */
export type Entry = Outcome & { moment: Moment; tutor: string; mode?: string; repeat?: number; place: Place };

/** How some entries were made. */
export type Setup = {
  imported: NonNullable<Manifest["imported"]>;
  student: string;
  judge: string;
  maxTurns: number;
  scorers: string[];
};

export function toBatch(path: string, entries: Entry[], setup: Setup, { data }: Catalogue): ImportedBatch<Moment> {
  const { imported, student, judge, maxTurns, scorers } = setup;
  const named = (names: Iterable<string>): Record<string, { model: string }> =>
    Object.fromEntries(Array.from(names, (model) => [model, { model }]));
  const tutors = new Set(entries.map(({ tutor }) => tutor));
  return {
    path,
    manifest: {
      data: [basename(data ?? path)],
      settings: { maxTurns },
      models: { tutor: named(tutors), student: named([student]), judge: named([judge]) },
      imported,
    },
    items: [...new Set(entries.map(({ moment }) => moment))],
    standIns: data === undefined,
    results: entries.map(({ moment, tutor, mode, repeat = 0, missing, fields, place }) => {
      const condition: Record<string, string> = mode === undefined ? {} : { mode: modeName(mode) };
      return { result: { item: moment.id, tutor, judge, condition, repeat, scorers, missing, fields }, place };
    }),
  };
}

/** A row's columns, and why some are absent. */
export type Outcome = { fields: Fields; missing: Failure | null };

const prose = z.string().nullish();
const scoreSchema = z.object({
  situation: prose,
  action: prose,
  result: prose,
  action_decomposed: z.array(z.string()).nullish(),
  overscaffold_decomposed: z.array(z.string()),
  action_label: anyCase([...ACTION_LABELS, "unclear"]),
});

const UNAVAILABLE = /^\s*\[?Analysis unavailable/i;
const NO_ANALYSIS = { reason: "judge_failed", step: "annotate", detail: "the analysis is marked as unavailable" };
const PYTHON_VALUE = /^(?:true|false|none|null|\[\]|\{\}|\{'\w+': (?:false|none|\[\]|'')[,}].*)$/is;
const KEY = /^[a-z][a-z_-]{2,}$/;

/**
 * Whether a list is what is left of a reply that was an object. Ai2's scorer lists an object's keys and values in turn,
 * so {"found": false} becomes ["found", "False"], which it then counts as two passages of over-scaffolding.
 */
function isDebris(list: readonly string[]): boolean {
  if (list.length === 0) return false;
  const hasKeys = list.length % 2 === 0 && list.every((text, index) => index % 2 === 1 || KEY.test(text));
  return hasKeys || list.some((text) => PYTHON_VALUE.test(text.trim())) || !/[\p{L}\p{N}]/u.test(list.join(""));
}

/** The failure that a list of actions shows, if any. */
export function faultInActions(actions: readonly string[]): Failure | undefined {
  if (actions.some((text) => UNAVAILABLE.test(text))) return NO_ANALYSIS;
  return isDebris(actions) ? debris("actions", actions) : undefined;
}

function debris(step: string, list: readonly string[]): Failure {
  return { reason: "judge_debris", step, detail: `${JSON.stringify(list).slice(0, 80)} is not a list of findings` };
}

/** A replay with Ai2's score of it. Any sign that the judge failed leaves the whole score missing, as in our runs. */
export function withScore(value: unknown, replay: Partial<Replay>, gold: Gold | null): Outcome {
  const score = readScore(value, replay.turns?.length === 0, gold);
  return "reason" in score ? { fields: replay, missing: score } : { fields: { ...replay, ...score }, missing: null };
}

function readScore(value: unknown, wasSilent: boolean, gold: Gold | null): Score | Failure {
  if (!value) return { reason: "not_judged", step: "annotate", detail: "the replay has no annotation" };
  if (UNAVAILABLE.test(Object(value).action)) return NO_ANALYSIS;
  const { data: score, error } = scoreSchema.safeParse(value);
  if (!score) return { reason: "judge_unreadable", step: "annotate", detail: describeIssues(error.issues) };
  const { action_decomposed: actions, overscaffold_decomposed: overscaffolding, action_label: label } = score;
  const fault = faultInActions(actions ?? []);
  if (fault) return fault;
  if (isDebris(overscaffolding)) return debris("overscaffolding", overscaffolding);
  if (label === "unclear") return { reason: "judge_unclear", step: "structure", detail: 'the label is "unclear"' };
  // Ai2's scorer gives "neither" without asking when it has no actions. Only a silent tutor has earned that.
  if (label === "neither" && actions?.length === 0 && !wasSilent) {
    return { reason: "judge_failed", step: "actions", detail: "the tutor spoke, yet no action is listed" };
  }
  const notes = { situation: score.situation ?? "", action: score.action ?? "", result: score.result ?? "" };
  return toScore(gold, { ...notes, actions: actions ?? [], overscaffolding, label });
}

export function unclassified(statement: string): Failure {
  return { reason: "unclassified", step: "strategies", detail: `${JSON.stringify(statement)} has no category` };
}
