import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import type { Run, RunSource } from "../definition/benchmark.js";
import type { Metric } from "../definition/metric.js";
import { conditionKeys, type Fields, type Row, type StoredItem } from "../definition/run.js";
import { InputError } from "../support/errors.js";
import { readSpan, type Span } from "./append-log.js";
import { resultsIn, runFile, type StoredResult } from "./files.js";
import { ItemColumns } from "./item-columns.js";
import { itemsIn } from "./items.js";
import { readManifest } from "./manifest.js";
import { episodeKey, episodeOf, episodesIn, type PlannedEpisode } from "./plan.js";

/** `added` holds the columns of amendments. */
type Outcome = Pick<StoredResult, "scorers" | "missing" | "fields"> & { added?: Fields };

/** A line of results.jsonl, with its number. */
export type ResultLine = StoredResult & { line: number };

type ReadOptions = {
  /**
   * Saves memory, and changes no value: only these columns and the short ones are held. Any other text or list, and
   * each item, is read from the disk whenever it is used. Default: hold everything.
   */
  columns?: Iterable<string | undefined>;
  /** Sees each line that the rows are made from. It shares its texts with them. */
  onResult?(result: ResultLine): void;
};

const LONGEST_LABEL = 40;

/** Opens a run folder, finished or not. Runs no code that it names. Throws an `InputError` if it is damaged. */
export async function loadRun(folder: string): Promise<Run> {
  return readRun(folder);
}

export async function readRun(folder: string, { columns, onResult }: ReadOptions = {}): Promise<Run> {
  const manifest = await readManifest(folder);
  const units = Object.values(manifest.models.tutor).map(({ unit }) => unit);
  const held = columns && new Set([...columns, ...units]);
  const path = resolve(runFile(folder, "results"));
  const itemColumns = new ItemColumns();
  const items = await readItems(folder, { onDisk: held !== undefined, onItem: (item) => itemColumns.noteItem(item) });
  const firstFields = new Map<string, Fields>();
  const outcomes = new Map<string, Outcome>();
  for await (const record of resultsIn(folder)) {
    const { value } = record;
    onResult?.(Object.assign(value, { line: record.line }));
    itemColumns.noteOurs(value.fields);
    if (held) leaveLongValues(value.fields, held, new LineOnDisk(path, record));
    const key = episodeKey(value);
    const fields = shareTexts(value.item, value.fields, firstFields);
    const earlier = value.amends && outcomes.get(key);
    // An amendment carries the whole of the row's scorers and failure as they stand after it.
    const { scorers, missing } = value;
    if (earlier)
      outcomes.set(key, { scorers, missing, fields: earlier.fields, added: { ...earlier.added, ...fields } });
    else outcomes.set(key, { scorers, missing, fields });
  }
  const carried = itemColumns.byItem(manifest);
  const used = new Set<StoredItem>();
  const rows = Array.from(episodesIn(manifest.plans), (episode) => {
    const item = items.get(episode.item);
    if (!item) throw new InputError(`item ${episode.item} is lost`, { path: runFile(folder, "items") });
    used.add(item);
    const outcome = outcomes.get(episodeKey(episode));
    const row = toRow(episode, item, outcome, manifest.models.tutor[episode.tutor]?.unit, carried.get(item.id));
    // Nothing is still to come in an imported run, and a copy without text is checked by a hash of its rows.
    if (outcome && row.missing === "not_run" && !manifest.imported) {
      row.missingDetail = `awaits ${episode.scorers.filter((scorer) => !outcome.scorers.includes(scorer)).join(", ")}`;
    }
    return held ? readingFromDisk(row) : row;
  });
  const [example = {}] = carried.values();
  return { folder, manifest, items: [...used], rows, ...(carried.size > 0 && { otherColumns: Object.keys(example) }) };
}

/** Every item that a run has stored, planned or not, as its last line has it. */
export async function readItems(
  folder: string,
  { onDisk = false, onItem }: { onDisk?: boolean; onItem?(item: StoredItem): void } = {},
): Promise<Map<string, StoredItem>> {
  const items = new Map<string, StoredItem>();
  const path = resolve(runFile(folder, "items"));
  for await (const record of itemsIn(folder)) {
    const { value } = record;
    onItem?.(value);
    const line = new LineOnDisk(path, record);
    const lean = (): object =>
      readingFromDisk({
        ...value,
        item: line,
        ...(value.columns && { columns: line }),
        ...(value.replies && { replies: line }),
      });
    items.set(value.id, onDisk && !value.shared ? (lean() as StoredItem) : value);
  }
  return items;
}

function leaveLongValues(fields: Fields, held: ReadonlySet<unknown>, line: LineOnDisk): void {
  for (const name in fields) if (!isShort(fields[name]) && !held.has(name)) fields[name] = line;
}

function isShort(value: unknown): boolean {
  if (Array.isArray(value)) return value.every((entry) => typeof entry === "string") && isShort(value.join());
  return typeof value === "string" ? value.length <= LONGEST_LABEL : typeof value !== "object" || value === null;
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

/** Keeps one copy in memory of a text that an item's episodes repeat, such as a shared first attempt. */
function shareTexts(item: string, fields: Fields, firstFields: Map<string, Fields>): Fields {
  const first = firstFields.get(item);
  if (!first) firstFields.set(item, fields);
  else for (const name in fields) if (fields[name] === first[name]) fields[name] = first[name];
  return fields;
}

export function toRow(
  episode: PlannedEpisode,
  stored: StoredItem,
  result: Outcome | undefined,
  unit?: string,
  userColumns?: Fields,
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
    ...userColumns,
    ...result?.fields,
    ...result?.added,
    ...identity,
    missing: failure?.reason ?? (unfinished ? "not_run" : null),
    missingDetail: failure ? `${failure.step}: ${failure.detail}` : null,
  };
  row.item = item;
  return row;
}

/** Assigning is quicker than defining, but V8 turns an object that is assigned many properties into a hash table. */
const MOST_ASSIGNED = 12;

/** The line that was read back last, since a record's values tend to be read together. */
let latest: { line: LineOnDisk; values: Fields } | undefined;

/** Stands for values that were left in a line of a log. Logs only grow, so the line stays where it is. */
class LineOnDisk {
  private readonly offset: number;
  private readonly length: number;

  constructor(
    private readonly path: string,
    { offset, length }: Span,
  ) {
    this.offset = offset;
    this.length = length;
  }

  /** A result's values are its `fields`, and an item's are the line's own. */
  values(): Fields {
    if (latest?.line === this) return latest.values;
    const descriptor = openSync(this.path, "r");
    try {
      const entry = readSpan<{ fields?: Fields }>(descriptor, { offset: this.offset, length: this.length });
      latest = { line: this, values: entry.fields ?? entry };
      return latest.values;
    } finally {
      closeSync(descriptor);
    }
  }
}

/** One getter for each name, so that records of one shape share a hidden class. */
const getters = new Map<string, { slot: symbol; property: PropertyDescriptor }>();

function getterOf(name: string): { slot: symbol; property: PropertyDescriptor } {
  const known = getters.get(name);
  if (known) return known;
  const slot = Symbol(name);
  function get(this: Record<symbol, LineOnDisk>): unknown {
    return this[slot]?.values()[name];
  }
  const getter = { slot, property: { get, enumerable: true } };
  getters.set(name, getter);
  return getter;
}

/** The record, with a property that reads from the disk in place of each `LineOnDisk`. */
function readingFromDisk<Whole extends object>(record: Whole): Whole {
  const lean: Fields = {};
  let count = 0;
  for (const name in record) {
    const value = record[name];
    if (value instanceof LineOnDisk) {
      const { slot, property } = getterOf(name);
      Object.defineProperty(lean, name, property);
      Object.defineProperty(lean, slot, { value });
    } else if (count < MOST_ASSIGNED) lean[name] = value;
    else Object.defineProperty(lean, name, { value, enumerable: true, writable: true, configurable: true });
    count++;
  }
  return lean as Whole;
}

/** Whether reading this property would read the disk. Only values that are not empty are left there. */
export function isOnDisk(record: object, name: string): boolean {
  return getterOf(name).slot in record;
}

/** The run itself, or the one in that folder. */
export async function openRun(source: RunSource | string): Promise<Run> {
  if (typeof source === "string") return loadRun(source);
  return "rows" in source ? source : { ...(await loadRun(source.folder)), benchmark: source.benchmark };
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
