import { z } from "zod";
import { readRecords } from "../../../data/tables/json-records.js";
import type { ImportedBatch } from "../../../definition/resources.js";
import { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
import { groupBy } from "../../../support/collections.js";
import { InputError, type Place } from "../../../support/errors.js";
import { validate } from "../../../support/validate.js";
import type { Moment } from "../items.js";
import { anyCase, GOLD_LABELS, turnSchema } from "../lessons/lesson.js";
import { firstTutorTurns, parseTurns } from "../lessons/transcript.js";
import { HUMAN } from "../protocol.js";
import type { Strategy } from "../strategies/classify.js";
import type { Catalogue } from "./batch.js";
import { type Entry, faultInActions, type Outcome, type Setup, toBatch, unclassified, withScore } from "./batch.js";

/** The paper's setup, which the release's records do not repeat. */
const PAPER: Omit<Setup, "scorers"> = {
  imported: {
    from: "the TutorMoments release",
    source: "published",
    citation:
      "Zhang et al. (2026), When Help is Unhelpful: Evaluating AI Tutors for Productive Struggle, " +
      "data set allenai/tutormoments-preview (CC BY 4.0)",
  },
  student: "claude-opus-4-6",
  judge: "claude-opus-4-6",
  maxTurns: 5,
};
const FROM_ANNOTATIONS =
  "These strategies come from teachers' annotations of what the real tutor did over the whole moment, pooled across " +
  "teachers. The models' come from a judge's account of a short replay.";

const name = z.string().trim().min(1);
const replaySchema = z.object({
  tutor_model: name,
  prompt_mode: name,
  scenario_id: name,
  conv_id: name.nullish(),
  cut_turn: z.int().nullish(),
  detection: z.object({ situation_label_agg: anyCase(GOLD_LABELS).nullish() }).nullish(),
  exchange: z.object({ generated_turns: z.array(turnSchema).nullish() }).nullish(),
  annotation: z.object({ annotations: z.array(z.unknown()).max(1).nullish() }).nullish(),
});

/** Reads `benchmark_520.jsonl`: the paper's replays with their scores. */
export async function readReplays(path: string, catalogue: Catalogue): Promise<ImportedBatch<Moment>> {
  const entries: Entry[] = [];
  for await (const { value, place } of readRecords(path)) {
    const record = validate(value, replaySchema, place);
    const moment = catalogue.find(record.scenario_id, place, {
      gold: record.detection?.situation_label_agg,
      lesson: record.conv_id ?? undefined,
      cutTurn: record.cut_turn ?? undefined,
    });
    const replay = { turns: record.exchange?.generated_turns ?? undefined };
    const outcome = withScore(record.annotation?.annotations?.[0], replay, moment.gold);
    entries.push({ moment, tutor: record.tutor_model, mode: record.prompt_mode, place, ...outcome });
  }
  return toBatch(path, entries, { ...PAPER, scorers: ["published"] }, catalogue);
}

const statementFields = {
  statement_index: z.int(),
  statement: z.string(),
  category: z.enum(MOMENT_STRATEGIES.map(({ id }) => id)).nullish(),
  excluded_reason: z.string().nullish(),
};
const statementSchema = z.discriminatedUnion("source", [
  z.object({
    source: z.literal("benchmark_520"),
    tutor_model: name,
    prompt_mode: name,
    moment_id: name,
    situation_label: anyCase(GOLD_LABELS),
    ...statementFields,
  }),
  z.object({
    source: z.literal("human"),
    transcript_id: name,
    turn_start: z.int(),
    turn_end: z.int(),
    moment_id: name,
    key_moment_index: z.int().nullish(),
    ...statementFields,
  }),
]);

type Statement = z.infer<typeof statementSchema> & { place: Place };

/** Reads `action_taxonomy.jsonl`: a category for each action of the replays, and of the human tutors. */
export async function readTaxonomy(path: string, catalogue: Catalogue): Promise<ImportedBatch<Moment>> {
  const statements: Statement[] = [];
  for await (const { value, place } of readRecords(path)) {
    statements.push(Object.assign(validate(value, statementSchema, place), { place }));
  }
  const groups = groupBy(statements, (row) =>
    row.source === "human"
      ? `${row.transcript_id}__hum_${row.turn_start}_${row.turn_end}`
      : JSON.stringify([row.tutor_model, row.prompt_mode, row.moment_id]),
  );
  const entries: Entry[] = [];
  for (const own of groups.values()) {
    const first = own[0];
    if (first?.source !== "benchmark_520") continue;
    const { tutor_model: tutor, prompt_mode: mode, place } = first;
    const moment = catalogue.find(first.moment_id, place, { gold: first.situation_label });
    const fault = faultInActions(own.map(({ statement }) => statement));
    entries.push({ moment, tutor, mode, place, ...(fault ? { fields: {}, missing: fault } : toStrategies(own)) });
  }
  // Every teacher's account of a moment's exact span is pooled. Spans that are not moments are left out.
  for (const moment of catalogue.moments) {
    const own = spanKeys(moment)
      .map((key) => groups.get(key))
      .find(Boolean);
    if (!own?.[0]) continue;
    const { fields, missing } = toStrategies(own);
    entries.push({ moment, tutor: HUMAN, place: own[0].place, fields: { ...recorded(moment), ...fields }, missing });
  }
  if (entries.length === 0)
    throw new InputError("no row is about a known moment; give the moments as `data`", { path });
  const imported = { ...PAPER.imported, warnings: { [HUMAN]: FROM_ANNOTATIONS } };
  return toBatch(path, entries, { ...PAPER, imported, scorers: ["strategies"] }, catalogue);
}

/** A moment's id ends in its transcript's id and its span, after the tutor's and student's ids if it has them. */
function spanKeys({ id }: Moment): string[] {
  return [...id.matchAll(/^|[:_]/g)].map((match) => id.slice(match.index + match[0].length));
}

/** What the real tutor said next, for another judge to read. */
function recorded({ reference }: Moment): Outcome["fields"] {
  const turns = firstTutorTurns(parseTurns(reference ?? ""), Math.ceil(PAPER.maxTurns / 2));
  return turns.length > 0 ? { turns, endedVia: "RECORDING" } : {};
}

function toStrategies(statements: Statement[]): Outcome {
  const seen = new Set<string>();
  const strategies: Strategy[] = [];
  for (const row of statements) {
    const { statement, category, excluded_reason, moment_id, statement_index, place } = row;
    const key = `${moment_id} ${row.source === "human" && row.key_moment_index} ${statement_index}`;
    if (seen.has(key)) throw new InputError(`statement ${statement_index} of ${moment_id} is listed twice`, place);
    seen.add(key);
    if (category) strategies.push({ statement, category });
    else if (!excluded_reason) return { fields: {}, missing: unclassified(statement) };
  }
  return { fields: { strategies }, missing: null };
}
