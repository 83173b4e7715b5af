import { createWriteStream } from "node:fs";
import { copyFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { metricsOf, openForMetrics } from "../analysis/run-source.js";
import { summarizeRun } from "../analysis/summarize.js";
import type { Run, RunSource } from "../definition/benchmark.js";
import type { Metric } from "../definition/metric.js";
import type { Fields, Manifest } from "../definition/run.js";
import {
  callsIn,
  hasRunFile,
  otherFiles,
  type RunLog,
  readRunLog,
  resultsIn,
  runFile,
  runFilesWhere,
} from "../store/files.js";
import { writeManifest } from "../store/manifest.js";
import { columnsRead, folderOf, isWholeRun, openRun } from "../store/read-run.js";
import { StandingFailures } from "../store/standing-failures.js";
import { memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { canonicalJson, compareText, firstDifference, hashOfList } from "../support/hash.js";
import { writeFolder } from "../support/write-whole.js";

export const REMOVED = "[removed]";
/** A column's name could be text too, if a benchmark keys its columns by criterion. */
const NAME = /^[A-Za-z_]\w{0,39}$/;
/** What such a copy of one of our own runs is said to be imported from. */
export const COPY_WITHOUT_TEXT = "a copy without item text";

/** Both summaries use one seed, so a few permutations show a difference as well as many. */
const QUICK = { resamples: 20 };

/** Options of {@link exportWithoutText}. */
export type WithoutTextOptions = {
  /** A new or empty folder. */
  out: string;
  /** Keep the ids of items, lessons and participants, and the names of data files. By default they are numbered. */
  keepIds?: boolean;
};

type Copy = { run: Run; labels: string[]; leftOut: string[] };

type Copying = {
  folder: string;
  /** The texts that may stay. */
  labels: ReadonlySet<unknown>;
  metrics: readonly Metric[];
  keepIds: boolean;
};

/** See `exportWithoutText`. */
export async function writeWithoutText(source: RunSource, options: WithoutTextOptions): Promise<Copy> {
  const { out, keepIds = false } = options;
  const { benchmark } = source;
  const stored = { folder: folderOf(source), benchmark };
  const run = await (isWholeRun(source) ? openRun(stored) : openForMetrics(stored, { detail: true }));
  // The library marks scripted rows as it hands them over, so the folder's rows lack the mark.
  const rowsHash = ({ rows }: Run): string => hashOfList(rows, ({ simulated, ...columns }) => columns);
  if (isWholeRun(source) && rowsHash(source) !== rowsHash(run)) {
    throw new InputError("the folder holds other rows than these; to copy those, give the folder", {
      path: run.folder,
    });
  }
  const estimates = await summarizeRun(run, QUICK);
  const metrics = metricsOf(run);
  const labels = new Set([
    ...estimates.flatMap(({ group }) => Object.values(group)),
    ...metrics.flatMap(({ equals, where, only, requires }) =>
      [equals, ...[where, only, requires].flatMap((wanted) => Object.values({ ...wanted }))].flat(),
    ),
  ]);
  return writeFolder(out, async (folder) => {
    const kept = await copyWithoutText(run, { folder, labels, metrics, keepIds });
    const copy = await openRun({ folder, benchmark });
    const difference = firstDifference(await summarizeRun(copy, QUICK), estimates);
    if (difference)
      throw new InputError(`the estimates rest on text, so a copy without it would differ: ${difference}`);
    const manifest = { ...copy.manifest, withoutText: { rowsHash: hashOfList(copy.rows) } };
    writeManifest(folder, manifest);
    const leftOut = otherFiles(run.folder, benchmark?.prepare?.file);
    return { run: { ...copy, folder: out, manifest }, labels: kept, leftOut };
  });
}

/** Writes a copy of a run that holds only what is known to be free of text. Returns the labels that its rows kept. */
async function copyWithoutText(run: Run, copying: Copying): Promise<string[]> {
  const { folder, keepIds } = copying;
  const { clean, kept } = cleaner(copying);
  const rename = keepIds ? String : numbering(run);
  writeManifest(folder, cleanManifest(run, rename, copying));
  const write = (log: RunLog, lines: () => AsyncIterable<string> | Iterable<string>): Promise<void> =>
    pipeline(lines(), createWriteStream(runFile(folder, log)));
  const line = (record: object): string => `${JSON.stringify(record)}\n`;
  const planned = new Set(run.items.map(({ id }) => id));

  await write("items", function* () {
    for (const { id, cluster, facts } of run.items) {
      yield line({ id: rename(id), cluster: rename(cluster), facts: clean(facts), item: { id: rename(id) } });
    }
  });
  await write("results", async function* () {
    for await (const { value } of resultsIn(run.folder)) {
      const { item, tutor, judge, condition, repeat, scorers, amends, missing } = value;
      if (!planned.has(item)) continue;
      const fields = clean(value.fields);
      const unit = run.manifest.models.tutor[tutor]?.unit;
      if (unit && (value.fields[unit] ?? null) !== null) fields[unit] = rename(value.fields[unit]);
      const failure = missing && { ...cleanFailure(missing), step: REMOVED };
      yield line({ item: rename(item), tutor, judge, condition, repeat, scorers, amends, missing: failure, fields });
    }
  });
  const standing = new StandingFailures();
  // What is left of the calls still gives the run's usage.
  await write("calls", async function* () {
    for await (const { value } of callsIn(run.folder)) {
      const { role, model, servedBy, unsupported, text, failure, tokens } = value;
      const askedAgain = standing.note(value);
      const figures = Object.entries(value).filter(([, part]) => ["number", "boolean"].includes(typeof part));
      yield line({
        key: REMOVED,
        item: null,
        role,
        step: REMOVED,
        model,
        servedBy,
        tokens,
        ...Object.fromEntries(figures),
        text: text === undefined ? undefined : REMOVED,
        failure: failure && cleanFailure(failure),
        unsupported,
        askedAgain: askedAgain && cleanFailure({ reason: askedAgain }).reason,
      });
    }
  });
  // So do its prices, tests and spending. An attempt's id is a hash of its request, and is numbered.
  for (const file of runFilesWhere(({ holdsText }) => !holdsText)) {
    if (hasRunFile(run.folder, file)) await copyFile(runFile(run.folder, file), runFile(folder, file));
  }
  if (hasRunFile(run.folder, "spending")) {
    const numberOf = memo<string>();
    await write("spending", async function* () {
      for await (const { value, line: number } of readRunLog<Fields>(run.folder, "spending")) {
        yield line({ ...value, id: value.id && numberOf(String(value.id), () => String(number)) });
      }
    });
  }
  return [...kept].sort(compareText);
}

/** Placeholders keep a row's shape, so that counts, and tests for a value, come out as before. */
function cleaner({ labels, metrics }: Copying): { clean: (fields: Fields) => Fields; kept: Set<string> } {
  const kept = new Set<string>();
  const read = columnsRead(metrics);
  const clean = (fields: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fields).flatMap(([name, value]) =>
        NAME.test(name) || read.has(name) ? [[name, cleanValue(value, false)]] : [],
      ),
    );
  const cleanValue = (value: unknown, isListed: boolean): unknown => {
    if (typeof value === "string" && labels.has(value)) kept.add(value);
    if (typeof value === "string") return value === "" || labels.has(value) ? value : REMOVED;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((entry) => cleanValue(entry, true));
    // Outside a list of records, an object may be a map whose keys are words of the item.
    return isListed ? clean(value as Fields) : REMOVED;
  };
  return { clean, kept };
}

/** Numbers that sort as the ids do, since resampling may depend on their order. */
function numbering({ items, rows }: Run): (id: unknown) => string {
  const all = [...items.flatMap(({ id, cluster }) => [id, String(cluster)]), ...rows.map(({ cluster }) => cluster)];
  const ids = [...new Set(all)].sort(compareText);
  const width = String(ids.length).length;
  const names = new Map(ids.map((id, index) => [id, `id-${String(index + 1).padStart(width, "0")}`]));
  return (id) => names.get(String(id)) ?? REMOVED;
}

function cleanFailure({ reason }: { reason: string }): { reason: string; detail: string } {
  return { reason: NAME.test(reason) ? reason : REMOVED, detail: REMOVED };
}

function cleanManifest(run: Run, rename: (id: unknown) => string, { keepIds }: Copying): Manifest {
  const { manifest } = run;
  // Only a built-in benchmark's own prompts and settings are known to quote no item.
  const benchmark = run.benchmark?.userDefined ? undefined : run.benchmark;
  const { formatVersion, seed, dataHash, unit, models, metrics, plans, skipped, imported } = manifest;
  // A replaced prompt may quote items as examples.
  const known = (values: Fields, defaults: Fields = {}): Fields =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => {
        const isSafe =
          ["number", "boolean"].includes(typeof value) || canonicalJson(value) === canonicalJson(defaults[name]);
        return [name, isSafe ? value : REMOVED];
      }),
    );
  return {
    formatVersion,
    benchmark: manifest.benchmark,
    seed,
    dataHash,
    unit,
    models,
    metrics,
    data: manifest.data.map((name) => (keepIds || name === "starter" ? name : REMOVED)),
    skipped: skipped?.map(({ id }) => ({ id: keepIds ? id : REMOVED, reason: REMOVED })),
    // A built-in benchmark's reasons quote nothing, and the counts are part of the methods.
    leftOut:
      benchmark &&
      manifest.leftOut &&
      Object.fromEntries(
        Object.entries(manifest.leftOut).map(([name, counts], at) => [keepIds ? name : `file-${at + 1}`, counts]),
      ),
    settings: known(manifest.settings, benchmark?.settings),
    prompts: known(manifest.prompts, benchmark?.prompts) as Manifest["prompts"],
    plans: plans.map((plan) => ({ ...plan, items: plan.items.map(rename) })),
    // Like another tool's results, the copy can be read but not resumed.
    imported: imported ?? { from: COPY_WITHOUT_TEXT, source: "measured" },
  };
}
