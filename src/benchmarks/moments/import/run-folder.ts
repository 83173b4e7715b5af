import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type JsonRecord, readRecords } from "../../../data/tables/json-records.js";
import { readTable } from "../../../data/tables/read-table.js";
import type { ImportedBatch } from "../../../definition/resources.js";
import type { Failure } from "../../../definition/run.js";
import { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
import { InputError, type Place } from "../../../support/errors.js";
import { readJsonFile } from "../../../support/text-file.js";
import { validate } from "../../../support/validate.js";
import type { Moment } from "../items.js";
import { GOLD_LABELS, turnSchema } from "../lessons/lesson.js";
import type { Strategy } from "../strategies/classify.js";
import { exclusionOf } from "../strategies/exclusions.js";
import type { Catalogue } from "./batch.js";
import { type Entry, type Outcome, toBatch, unclassified, withScore } from "./batch.js";

const modelSchema = z.union([z.string(), z.object({ model: z.string() }).transform(({ model }) => model)]).nullish();
const configSchema = z.object({
  tutor: z.string().min(1),
  mode: z.string().min(1),
  dataset: z.object({ record_count: z.int().nullish() }).nullish().catch(null),
  sample: z.int().positive().nullish(),
  max_turns: z.int().positive().nullish(),
  trials: z.int().positive().max(1000).nullish(),
  student: modelSchema,
  scorer: modelSchema,
});
const summarySchema = z.object({
  failed_scenarios: z.array(z.object({ id: z.string(), error: z.string(), phase: z.string() })).nullish(),
});
const namedSchema = z.object({ scenario_id: z.string() });
const transcriptSchema = z.object({
  generated_turns: z.array(turnSchema),
  completed: z.boolean().nullish(),
  ended_via: z.enum(["END", "PROBLEM_CHANGE", "MAX_TURNS"]).optional().catch(undefined),
});

export function isRunFolder(path: string): boolean {
  return (
    existsSync(join(path, "config.json")) &&
    ["transcripts", "scores", "summary.json"].some((name) => existsSync(join(path, name)))
  );
}

/** Reads a folder that `tutormoments run` wrote: one tutor in one mode. */
export async function readRunFolder(folder: string, catalogue: Catalogue): Promise<ImportedBatch<Moment>> {
  const place = { path: join(folder, "config.json") };
  const config = validate(await readJsonFile(place.path), configSchema, place);
  const trials = config.trials ?? 1;
  const transcripts = await readTrials(join(folder, "transcripts"), trials, catalogue);
  const scores = await readTrials(join(folder, "scores"), trials, catalogue);
  const failures = await readFailures(join(folder, "summary.json"), catalogue);
  const categories = await readCategories(join(folder, "taxonomy", "classified.csv"), catalogue);
  // A replay that threw leaves no file, and with several trials no note either, so the settings must say what was tried.
  const all = catalogue.moments;
  const planned = config.dataset?.record_count === all.length ? all.slice(0, config.sample ?? undefined) : [];
  const entries: Entry[] = [];
  for (const moment of new Set([...planned, ...transcripts.keys(), ...scores.keys(), ...failures.keys()])) {
    for (let repeat = 0; repeat < trials; repeat++) {
      const [transcript, score] = [transcripts.get(moment)?.[repeat], scores.get(moment)?.[repeat]];
      let outcome = readEpisode(moment, transcript, score);
      if (!score) outcome = { ...outcome, missing: failures.get(moment) ?? outcome.missing };
      if (categories && !outcome.missing) outcome = withStrategies(outcome, categories.get(moment));
      const source = (score ?? transcript)?.place ?? place;
      entries.push({ moment, tutor: config.tutor, mode: config.mode, repeat, place: source, ...outcome });
    }
  }
  if (entries.length === 0) throw new InputError("the run holds no replay", { path: folder });
  const setup = {
    imported: { from: "TutorMoments run folders", source: "measured" as const },
    student: config.student ?? "unknown student",
    judge: config.scorer ?? "unknown judge",
    maxTurns: config.max_turns ?? 5,
    scorers: categories ? ["published", "strategies"] : ["published"],
  };
  return toBatch(folder, entries, setup, catalogue);
}

function readEpisode(moment: Moment, transcript: JsonRecord | undefined, score: JsonRecord | undefined): Outcome {
  const replay = transcript && validate(transcript.value, transcriptSchema, transcript.place);
  if (replay ? replay.completed === false : !score) {
    return { fields: {}, missing: { reason: "not_replayed", step: "replay", detail: "there is no whole transcript" } };
  }
  return withScore(score?.value, { turns: replay?.generated_turns, endedVia: replay?.ended_via }, moment.gold);
}

/** Each moment's files, by trial. A file's own `scenario_id` is trusted, since Windows cannot keep the ":" of its name. */
async function readTrials(folder: string, trials: number, catalogue: Catalogue): Promise<Map<Moment, JsonRecord[]>> {
  const byMoment = new Map<Moment, JsonRecord[]>();
  if (!existsSync(folder)) return byMoment;
  for await (const record of readRecords(folder)) {
    const { value, place } = record;
    const moment = catalogue.find(validate(value, namedSchema, place).scenario_id, place);
    const own = byMoment.get(moment) ?? [];
    const trial = trialOf(place, trials);
    if (own[trial]) throw new InputError(`this repeats ${own[trial].place.path}; remove one`, place);
    own[trial] = record;
    byMoment.set(moment, own);
  }
  return byMoment;
}

function trialOf(place: Place, trials: number): number {
  const trial = Number(place.path.match(/_t(\d+)\.json$/i)?.[1] ?? (trials === 1 ? 1 : 0));
  if (trial >= 1 && trial <= trials) return trial - 1;
  throw new InputError(`the name fits none of the ${trials} trials in config.json; move it out of the run`, place);
}

async function readFailures(path: string, catalogue: Catalogue): Promise<Map<Moment, Failure>> {
  const failed = existsSync(path) ? validate(await readJsonFile(path), summarySchema, { path }).failed_scenarios : [];
  return new Map(
    failed?.map(({ id, error, phase }) => [
      catalogue.find(id, { path }),
      { reason: phase === "run" ? "not_replayed" : "not_judged", step: phase, detail: error },
    ]),
  );
}

/** A category by statement, or null for none. Trials are pooled, and a statement has one category in all of them. */
type Categories = Map<string, string | null>;

const plain = (statement: string): string => statement.replace(/\s+/g, " ").trim();

async function readCategories(path: string, catalogue: Catalogue): Promise<Map<Moment, Categories> | undefined> {
  if (!existsSync(path)) return undefined;
  const letters = Object.fromEntries(MOMENT_STRATEGIES.map(({ id }) => [id, []]));
  const columns = { moment_id: {}, statement: {}, category: {}, situation_label: { optional: true } };
  const byMoment = new Map<Moment, Categories>();
  for (const row of await readTable(path, { columns })) {
    const gold = GOLD_LABELS.find((label) => label === row.cells.situation_label);
    const moment = catalogue.find(row.filled("moment_id"), row.place, { gold });
    const own: Categories = byMoment.get(moment) ?? new Map();
    byMoment.set(moment, own.set(plain(row.cells.statement), row.choice("category", letters)));
  }
  return byMoment;
}

/** The table omits what Ai2's filter removed. A replay that it omits wholly, despite real actions, was never classified. */
function withStrategies({ fields }: Outcome, categories: Categories | undefined): Outcome {
  const actions = fields.actions as string[];
  const listed = actions.filter((action) => categories?.has(plain(action)));
  const kept = listed.length > 0 ? listed : actions.filter((action) => !exclusionOf(action));
  const strategies = kept.map((statement) => ({ statement, category: categories?.get(plain(statement)) }));
  const lacking = strategies.find(({ category }) => !category);
  if (lacking) return { fields, missing: unclassified(lacking.statement) };
  return { fields: { ...fields, strategies: strategies as Strategy[] }, missing: null };
}
