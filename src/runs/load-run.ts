import { join } from "node:path";
import { InputError } from "../tables/input-error.js";
import { readLog } from "./append-log.js";
import { type Condition, type Fields, type Manifest, RUN_FILES, type StoredItem, type StoredResult } from "./format.js";
import { readManifest } from "./manifest.js";
import { episodeKey, type PlannedEpisode, plannedEpisodes } from "./plan.js";

/** One episode under one judge, with a column for each part of its condition, its item's facts and its outcome. */
export type Row = {
  item: string;
  /** The independent unit that the item belongs to, such as its lesson. */
  cluster: string;
  tutor: string;
  judge: string | null;
  /** Counted from 0. */
  repeat: number;
  scorers: string[];
  /** Why some or all of the outcome is absent; null when it is whole. "not_run" marks an episode still to come. */
  missing: string | null;
  missingDetail: string | null;
  [column: string]: unknown;
};

export type Run = {
  folder: string;
  manifest: Manifest;
  items: StoredItem[];
  /** One for every planned episode, in an order that does not depend on how the run went. */
  rows: Row[];
};

/** Opens a run folder, finished or not. Runs no code that it names. Throws an `InputError` if it is damaged. */
export async function loadRun(folder: string): Promise<Run> {
  const manifest = await readManifest(folder);
  const items = new Map<string, StoredItem>();
  const itemsPath = join(folder, RUN_FILES.items);
  for await (const { value } of readLog<StoredItem>(itemsPath, "id")) items.set(value.id, value);
  const firstFields = new Map<string, Fields>();
  const results = new Map<string, StoredResult>();
  for await (const { value } of readLog<StoredResult>(join(folder, RUN_FILES.results), "item")) {
    const key = episodeKey(value);
    shareTexts(value, firstFields);
    const earlier = value.amends && results.get(key);
    results.set(key, earlier ? amend(earlier, value) : value);
  }
  const used = new Set<StoredItem>();
  const rows = Array.from(plannedEpisodes(manifest.plans), ([key, episode]) => {
    const item = items.get(episode.item);
    if (!item) throw new InputError(`item ${episode.item} is lost`, { path: itemsPath });
    used.add(item);
    return toRow(episode, item, results.get(key), manifest.models.tutor[episode.tutor]?.unit);
  });
  return { folder, manifest, items: [...used], rows };
}

/** The condition that a row belongs to. */
export function conditionOf(row: Row, keys: readonly string[]): Condition {
  return Object.fromEntries(keys.flatMap((key) => (typeof row[key] === "string" ? [[key, row[key]]] : [])));
}

/** The columns that make up a run's conditions. */
export function conditionKeys({ plans }: Manifest): string[] {
  return [...new Set(plans.flatMap(({ conditions }) => conditions.flatMap(Object.keys)))];
}

/** Keeps one copy in memory of a text that an item's episodes repeat, such as a shared first attempt. */
function shareTexts({ item, fields }: StoredResult, firstFields: Map<string, Fields>): void {
  const first = firstFields.get(item);
  if (!first) firstFields.set(item, fields);
  else for (const name in fields) if (fields[name] === first[name]) fields[name] = first[name];
}

/** An amendment carries the whole of the row's scorers and failure as they stand after it. */
function amend(earlier: StoredResult, amendment: StoredResult): StoredResult {
  amendment.fields = Object.assign(earlier.fields, amendment.fields);
  return amendment;
}

function toRow(episode: PlannedEpisode, stored: StoredItem, result: StoredResult | undefined, unit?: string): Row {
  const cluster = String((unit && result?.fields[unit]) ?? stored.cluster);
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
    ...result?.fields,
    ...identity,
    missing: failure?.reason ?? (unfinished ? "not_run" : null),
    missingDetail: failure ? `${failure.step}: ${failure.detail}` : null,
  };
  row.item = item;
  return row;
}
