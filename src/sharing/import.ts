import type { Benchmark } from "../definition/benchmark.js";
import type { Metric } from "../definition/metric.js";
import type { ImportedBatch } from "../definition/resources.js";
import type { Manifest, Plan, StoredItem } from "../definition/run.js";
import { toStoredItems } from "../runner/items.js";
import { blankManifest } from "../runner/plan-job.js";
import { resultsIn, type StoredResult } from "../store/files.js";
import { readItems } from "../store/items.js";
import { extendManifest, incompatibleRun } from "../store/manifest.js";
import { episodeKey } from "../store/plan.js";
import { RunFolder } from "../store/run-folder.js";
import { groupBy } from "../support/collections.js";
import { describePlace, InputError, type Place } from "../support/errors.js";
import { canonicalJson } from "../support/hash.js";

/** Options of `importResults`. */
export type ImportOptions = {
  /** The run folder. If it holds an earlier import from the same tool, whatever is new is added. */
  out: string;
  /** The items that the results are about, as for `run`. */
  data?: string;
};

/** What a run holds after an import. `added` counts the results that are new or have gained columns. */
export type ImportReport = { folder: string; results: number; added: number; missing: Record<string, number> };

type Batch = Omit<ImportedBatch, "manifest" | "items"> & {
  manifest: Manifest;
  items: StoredItem[];
  hasOwnMetrics: boolean;
};

/** See `importResults`. */
export async function importInto(benchmarks: Benchmark[], path: string, options: ImportOptions): Promise<ImportReport> {
  const { out, data } = options;
  if (!out) throw new InputError("name the run's folder with `out`");
  for (const benchmark of benchmarks) {
    for (const { read } of benchmark.importers ?? []) {
      const batches = (await read(path, data)).map((batch) => completed(batch, benchmark));
      if (batches[0]) return RunFolder.write(out, batches[0].manifest, (folder) => addBatches(folder, batches));
    }
  }
  const known = benchmarks.flatMap(({ importers = [] }) => importers.map(({ reads }) => reads));
  if (known.length === 0) throw new InputError(`${benchmarks[0]?.name} declares no importers`);
  throw new InputError(`found nothing to import. Give ${known.join("; or ")}`, { path });
}

/** None of the benchmark's prompts was used, and the plans are filled in from the results. */
function completed(batch: ImportedBatch, benchmark: Benchmark): Batch {
  return {
    ...batch,
    manifest: { ...blankManifest(benchmark), prompts: {}, ...batch.manifest },
    hasOwnMetrics: batch.manifest.metrics !== undefined,
    items: toStoredItems(benchmark, batch.items),
  };
}

async function addBatches(folder: RunFolder, batches: Batch[]): Promise<ImportReport> {
  const keyOf = batches[0]?.panel ? episodeKey : replayKey;
  const { items, results } = await readHeld(folder, keyOf);
  const changed = new Map<string, StoredResult>();
  let manifest = folder.existing;
  for (const batch of batches) {
    manifest = manifest ? extend(manifest, batch, folder.path) : batch.manifest;
    for (const item of batch.items) {
      const held = items.get(item.id);
      const isKnown = held?.cluster === item.cluster && canonicalJson(held.facts) === canonicalJson(item.facts);
      if (!(batch.standIns && isKnown)) items.set(item.id, item);
    }
    for (const { result, place } of batch.results) {
      const key = keyOf(result);
      const earlier = results.get(key);
      const merged = earlier ? merge(earlier, result, place) : result;
      results.set(key, merged);
      if (merged !== earlier) changed.set(key, merged);
    }
  }
  if (!batches[0]?.panel) refuseSecondJudge(results.values());
  folder.save({ ...(manifest as Manifest), plans: plansOf(results.values(), batches[0]?.hasOwnMetrics) }, [
    ...items.values(),
  ]);
  folder.addResults(changed.values());
  const missing: ImportReport["missing"] = {};
  for (const { missing: failure } of results.values()) {
    if (failure) missing[failure.reason] = (missing[failure.reason] ?? 0) + 1;
  }
  return { folder: folder.path, results: results.size, added: changed.size, missing };
}

/** Without the judge, since two judges' results for different replays would pass for a panel's. */
const replayKey = (result: StoredResult): string => episodeKey({ ...result, judge: null });

function refuseSecondJudge(results: Iterable<StoredResult>): void {
  for (const own of groupBy(results, ({ tutor, condition }) => JSON.stringify([tutor, condition])).values()) {
    const [first, second] = new Set(own.map(({ judge }) => judge ?? "no model"));
    if (second) throw incompatibleRun(`${own[0]?.tutor} was judged by ${first}, and now by ${second}`);
  }
}

type Held = { items: Map<string, StoredItem>; results: Map<string, StoredResult> };

async function readHeld(folder: RunFolder, keyOf: typeof replayKey): Promise<Held> {
  const results = new Map<string, StoredResult>();
  if (!folder.existing) return { items: new Map(), results };
  if (!folder.existing.imported) throw incompatibleRun(`${folder.path} holds a run of tutorlab's own`);
  const items = await readItems(folder.path);
  for await (const { value } of resultsIn(folder.path)) results.set(keyOf(value), value);
  return { items, results };
}

function extend(held: Manifest, { manifest, hasOwnMetrics, path }: Batch, out: string): Manifest {
  const [before, after] = [held.imported, manifest.imported];
  if (!after || before?.from !== after.from || before.source !== after.source) {
    throw incompatibleRun(`${out} holds ${before?.source} results from ${before?.from}`);
  }
  try {
    const metrics = hasOwnMetrics ? joinMetrics(held.metrics, manifest.metrics) : manifest.metrics;
    const warnings = (before.warnings || after.warnings) && { ...before.warnings, ...after.warnings };
    return { ...extendManifest(held, manifest, () => true), metrics, imported: { ...before, ...after, warnings } };
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.message, { path }) : error;
  }
}

/** A tool's metrics are read from its results, so a later import can add one, or show that one has no range. */
function joinMetrics(held: Metric[], added: Metric[]): Metric[] {
  const alike = groupBy([...held, ...added], ({ name, group }) => canonicalJson([name, group]));
  return [...alike.values()].map((own) => {
    const last = own.at(-1) as Metric;
    if (own.some(({ per }) => per !== last.per)) throw incompatibleRun(`${last.name} is weighted in another way`);
    return own.some(({ range }) => range === null) ? { ...last, range: null } : last;
  });
}

/** A later result may add columns or scorers to an earlier one, and may change none. */
function merge(earlier: StoredResult, later: StoredResult, place: Place): StoredResult {
  const columns = Object.keys(later.fields).filter((column) => later.fields[column] !== undefined);
  const shared = columns.filter((column) => earlier.fields[column] !== undefined);
  const differs = (column: string): boolean =>
    JSON.stringify(earlier.fields[column]) !== JSON.stringify(later.fields[column]);
  const clash = earlier.judge === later.judge ? shared.find(differs) : "judge";
  if (clash) {
    const episode = [later.tutor, ...Object.values(later.condition)].join(", ");
    throw incompatibleRun(
      `${describePlace(place)}: "${clash}" differs from an earlier result for ${later.item} (${episode})`,
    );
  }
  const scorers = [...new Set([...earlier.scorers, ...later.scorers])];
  if (shared.length === columns.length && scorers.length === earlier.scorers.length) return earlier;
  const supersedes = scorers.length === later.scorers.length && shared.length < columns.length;
  const missing = supersedes ? later.missing : (earlier.missing ?? later.missing);
  return { ...later, scorers, missing, fields: { ...later.fields, ...earlier.fields } };
}

const repeatsIn = (results: StoredResult[]): number =>
  results.reduce((most, { repeat }) => Math.max(most, repeat + 1), 1);
const scorersIn = (results: StoredResult[]): string[] => [...new Set(results.flatMap(({ scorers }) => scorers))].sort();

/**
 * The plans whose episodes are these. Tutors that met the same items in the same way share one. A scorer is meant for
 * all of a tutor's items, or with `scorersByItem` only for those that name it.
 */
function plansOf(results: Iterable<StoredResult>, scorersByItem: boolean = false): Plan[] {
  const cells = groupBy(results, ({ tutor, judge, condition }) => JSON.stringify([tutor, judge, condition]));
  const plans = new Map<string, Plan>();
  // Items can differ in their number of repeats, as do two tasks of one evaluation.
  const parts = [...cells.values()].flatMap((cell) => {
    const all = scorersIn(cell);
    const scorersOf = (own: StoredResult[]): string[] => (scorersByItem ? scorersIn(own) : all);
    const items = groupBy(cell, ({ item }) => item).values();
    const alike = groupBy(items, (own) => JSON.stringify([repeatsIn(own), scorersOf(own)]));
    return [...alike.values()].map((part) => ({ own: part.flat(), scorers: scorersOf(part.flat()) }));
  });
  for (const { own, scorers } of parts) {
    const { tutor, judge, condition } = own[0] as StoredResult;
    const shape = {
      items: [...new Set(own.map(({ item }) => item))].sort(),
      judges: judge === null ? [] : [judge],
      conditions: [condition],
      repeats: repeatsIn(own),
      scorers,
    };
    const key = JSON.stringify(shape);
    plans.set(key, { ...shape, tutors: [...(plans.get(key)?.tutors ?? []), tutor] });
  }
  return [...plans.values()];
}
