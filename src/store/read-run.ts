import { closeSync, openSync } from "node:fs";
import type { Run, RunSource } from "../definition/benchmark.js";
import type { Metric } from "../definition/metric.js";
import { conditionKeys, type Fields, type Row, type StoredItem } from "../definition/run.js";
import { memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { LineFilter } from "../support/json-lines.js";
import { type LogLine, readSpan, type Span } from "./append-log.js";
import { runFile, type StoredResult, visitRunLog } from "./files.js";
import { userColumns } from "./item-columns.js";
import { LEFT_OUT, readItems } from "./items.js";
import { readManifest } from "./manifest.js";
import { EpisodeMap, episodeKey, episodeOf, episodesIn, type PlannedEpisode, plannedItems } from "./plan.js";

/** `added` holds the columns of amendments. */
type Outcome = Pick<StoredResult, "scorers" | "missing" | "fields"> & { added?: Fields; spans?: Span[] };

/** A line of results.jsonl, with its number and place. */
export type ResultLine = StoredResult & Span & { line: number };

export type ReadOptions = {
  /** Saves memory: any other long text or list is `LEFT_OUT`, in a row and in the records of its lists. */
  columns?: Iterable<string | undefined>;
  /** With `columns`: these stay whole, with all that their records hold. */
  wholeColumns?: readonly string[];
  /** Saves memory: each stored `item` is `LEFT_OUT`. */
  withoutItems?: boolean;
  /** Saves time: gives only the first items' rows, and at least this many if the run has them. */
  firstRows?: number;
  /** Sees each line that the rows are made from. It shares its texts with them. */
  onResult?(result: ResultLine): void;
  /** Sees each row in order, with the places of the lines that it is made from. */
  onRow?(row: Row, spans: Span[]): void;
};

const LONGEST_LABEL = 40;

/** Opens a run folder, finished or not. Runs no code that it names. Throws an `InputError` if it is damaged. */
export async function loadRun(folder: string): Promise<Run> {
  return readRun(folder);
}

export async function readRun(folder: string, options: ReadOptions = {}): Promise<Run> {
  const { columns, wholeColumns, withoutItems, firstRows, onResult, onRow } = options;
  const manifest = await readManifest(folder);
  const { plans, models, imported } = manifest;
  const first = firstRows === undefined ? undefined : firstEpisodes(episodesIn(plans), firstRows);
  const ids = first ? new Set(first.map(({ item }) => item)) : plannedItems(plans);
  const mayMatter = first && isAbout(ids);
  const stored = await readItems(folder, { withoutItems, mayMatter });
  const items = Array.from(ids, (id) => {
    const item = stored.get(id);
    if (!item) throw new InputError(`item ${id} is lost`, { path: runFile(folder, "items") });
    return item;
  });

  const held = columns && new Set([...columns, ...Object.values(models.tutor).map(({ unit }) => unit)]);
  const outcomes = new EpisodeMap<Outcome>();
  const ours = new Set<string>();
  const scorerLists = memo<string[]>();
  const firstFields = new Map<string, Fields>();
  const visit = ({ value, line, offset, length }: LogLine<StoredResult>): void => {
    const { fields, missing } = value;
    for (const name in fields) ours.add(name);
    if (held) leaveOut(fields, held, wholeColumns);
    else shareTexts(value.item, fields, firstFields);
    onResult?.(Object.assign(value, { line, offset, length }));
    const scorers = scorerLists(value.scorers.join("\n"), () => value.scorers);
    const earlier = value.amends ? outcomes.get(value) : undefined;
    const spans = onRow && [...(earlier?.spans ?? []), { offset, length }];
    // An amendment carries the whole of the row's scorers and failure as they stand after it.
    if (earlier) Object.assign(earlier, { scorers, missing, spans, added: { ...earlier.added, ...fields } });
    else outcomes.set(value, { scorers, missing, fields, spans });
  };
  await visitRunLog(folder, "results", visit, mayMatter);

  for (const { facts } of items) for (const name in facts) ours.add(name);
  const { names, valuesOf } = userColumns(items, manifest, ours);
  const rows = Array.from(first ?? episodesIn(plans), (episode) => {
    const item = stored.get(episode.item) as StoredItem;
    const outcome = outcomes.get(episode) ?? unjudgedOutcome(episode, outcomes);
    const row = toRow(episode, item, outcome, models.tutor[episode.tutor]?.unit, valuesOf(item));
    // Nothing is still to come in an imported run, and a copy without text is checked by a hash of its rows.
    if (outcome && row.missing === "not_run" && !imported) {
      row.missingDetail = `awaits ${episode.scorers.filter((scorer) => !outcome.scorers.includes(scorer)).join(", ")}`;
    }
    onRow?.(row, outcome?.spans ?? []);
    return row;
  });
  return { folder, manifest, items, rows, ...(names.length > 0 && { otherColumns: names }) };
}

/** Until its judge has scored it, an episode keeps the columns that it got without one. */
function unjudgedOutcome(episode: PlannedEpisode, outcomes: EpisodeMap<Outcome>): Outcome | undefined {
  const outcome = episode.judge === null ? undefined : outcomes.get({ ...episode, judge: null });
  return outcome && episode.scorers.some((scorer) => !outcome.scorers.includes(scorer)) ? outcome : undefined;
}

function firstEpisodes(episodes: Iterable<PlannedEpisode>, count: number): PlannedEpisode[] {
  const first: PlannedEpisode[] = [];
  for (const episode of episodes) {
    if (first.length >= count && episode.item !== first.at(-1)?.item) break;
    first.push(episode);
  }
  return first;
}

/** Turns down a single line that opens with the id of some other item. */
function isAbout(ids: ReadonlySet<string>): LineFilter {
  return (lines) => {
    if (lines.indexOf("\n") < lines.length - 1) return true;
    const [, id] = /^\{"(?:id|item)":"([^"\\]*)"/.exec(lines.toString("utf8", 0, 200)) ?? [];
    return id === undefined || ids.has(id);
  };
}

function leaveOut(fields: Fields, held: ReadonlySet<string | undefined>, whole?: readonly string[]): void {
  for (const name in fields) {
    const value = fields[name];
    if (isShort(value) || whole?.includes(name)) continue;
    if (!held.has(name)) fields[name] = LEFT_OUT;
    else if (Array.isArray(value))
      for (const record of value) if (record?.constructor === Object) leaveOut(record, held);
  }
}

/** Whether a value is `LEFT_OUT`, or is a list of records of which some part is. */
export function isPartial(value: unknown): boolean {
  return value === LEFT_OUT || (Array.isArray(value) && value.some(hasPartial));
}

export function hasPartial(record: unknown): boolean {
  return record?.constructor === Object && Object.values(record).some(isPartial);
}

function isShort(value: unknown): boolean {
  if (Array.isArray(value)) return value.every((entry) => typeof entry === "string") && isShort(value.join());
  return typeof value === "string" ? value.length <= LONGEST_LABEL : typeof value !== "object" || value === null;
}

/** Keeps one copy in memory of a text that an item's episodes repeat, such as a shared first attempt. */
function shareTexts(item: string, fields: Fields, firstFields: Map<string, Fields>): void {
  const first = firstFields.get(item);
  if (!first) firstFields.set(item, fields);
  else for (const name in fields) if (fields[name] === first[name]) fields[name] = first[name];
}

/** The lines of results.jsonl at these places. */
export function resultsAt(folder: string, spans: readonly Span[]): StoredResult[] {
  const descriptor = openSync(runFile(folder, "results"), "r");
  try {
    return spans.map((span) => readSpan(descriptor, span));
  } finally {
    closeSync(descriptor);
  }
}

/** Some columns, with each that was `LEFT_OUT` as the last of these results has it. */
export function filledIn<Columns extends Fields>(columns: Columns, results: readonly StoredResult[]): Columns {
  const fields = Object.assign({}, ...results.map((result) => result.fields));
  const whole = { ...columns };
  for (const name in whole) if (isPartial(whole[name])) whole[name] = fields[name];
  return whole;
}

/** The names of the columns, and of their records' fields, that these metrics read. */
export function columnsRead(metrics: readonly Metric[]): Set<string | undefined> {
  return new Set(
    metrics.flatMap(({ value, per, over, by, where, only, onlyIfAny, unlessAny, requires, labels }) => [
      ...[value, per, over, by, onlyIfAny, unlessAny, ...(labels?.columns ?? [])],
      ...Object.keys({ ...where, ...only, ...requires }),
    ]),
  );
}

export function toRow(
  episode: PlannedEpisode,
  stored: StoredItem,
  result: Outcome | undefined,
  unit?: string,
  ownColumns?: Fields,
): Row {
  const cluster = String((unit && { ...result?.fields, ...result?.added }[unit]) ?? stored.cluster);
  const { item, tutor, judge, condition, repeat, scorers } = episode;
  const unfinished = !result || scorers.some((scorer) => !result.scorers.includes(scorer));
  const failure = result?.missing;
  const identity = { cluster, tutor, judge, ...condition, repeat, scorers };
  // The identity comes first for the column order, and last so that nothing overwrites it. A literal that opened with
  // a spread would give each row a hidden class of its own, and make every later read several times slower.
  const row = {
    item,
    ...identity,
    ...stored.facts,
    ...ownColumns,
    ...result?.fields,
    ...result?.added,
    ...identity,
    missing: failure?.reason ?? (unfinished ? "not_run" : null),
    missingDetail: failure ? `${failure.step}: ${failure.detail}` : null,
  };
  row.item = item;
  return row;
}

/** Whether the source is a run in memory with all of its texts. */
export function isWholeRun(source: RunSource): source is Run & { textsLeftOut: undefined } {
  return "rows" in source && !source.textsLeftOut;
}

/** The run itself, or the one in its folder. */
export async function openRun(source: RunSource | string): Promise<Run> {
  if (typeof source === "string") return loadRun(source);
  return isWholeRun(source) ? source : { ...(await loadRun(folderOf(source))), benchmark: source.benchmark };
}

/**
 * A run's folder, for work that reads the files and so covers every row. Throws an `InputError` for a run whose rows
 * were filtered or pooled, which that work would take for the whole.
 */
export function folderOf(source: Run | { folder: string } | string): string {
  if (typeof source === "string") return source;
  if (!("rows" in source)) return source.folder;
  const { folder, manifest, rows } = source;
  const columns = conditionKeys(manifest);
  const given = new Set(rows.map((row) => episodeKey(episodeOf(row, columns))));
  const planned = Array.from(episodesIn(manifest.plans), episodeKey);
  if (planned.length === rows.length && planned.every((key) => given.has(key))) return folder;
  const remedy = "this works only on a whole run. For all of its rows, give the folder";
  throw new InputError(`the run's rows were filtered or pooled, and ${remedy}`, { path: folder });
}
