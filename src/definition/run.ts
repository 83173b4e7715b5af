import type { ModelIdentity } from "../models/spec.js";
import type { Metric } from "./metric.js";

export const ROLES = ["tutor", "student", "judge"] as const;

export type Role = (typeof ROLES)[number];

export type Fields = Record<string, unknown>;

export type Condition = Record<string, string>;

/** One request for episodes: every combination of these. */
export type Plan = {
  items: string[];
  tutors: string[];
  /** Empty when the benchmark has no judge. */
  judges: string[];
  conditions: Condition[];
  repeats: number;
  scorers: string[];
};

/** The `model` of a tutor whose words are in the items. */
export const RECORDED_MODEL = "data";

export type RecordedModel = ModelIdentity & {
  weights?: string;
  /** For a tutor that a file exports: a hash of that file's text. */
  fileHash?: string;
  /** For a tutor that is code: a hash of the function, or of the module with what it imports. It is in no call's key. */
  codeHash?: string;
  /** For a tutor played by a policy: its name, or a hash of the function. `model` is "policy" if it asks none. */
  policy?: string;
  /** The column that names this tutor's independent unit, where that is not the item's cluster. */
  unit?: string;
  /** For a tutor whose words are in the items: they are the same in every condition. */
  ignoresConditions?: true;
};

/** What a run's manifest.json holds. */
export type Manifest = {
  formatVersion: number;
  benchmark: string;
  seed: number;
  /** The names of the files that items came from, or "starter". */
  data: string[];
  /** A hash of every item used. */
  dataHash: string;
  /** Items in those files that could not be used, each with the reason. */
  skipped?: { id: string; reason: string }[];
  /** By file, counts of what it holds that is no item, such as "system messages". */
  leftOut?: Record<string, Record<string, number>>;
  /** What the independent unit is called, such as "lesson". */
  unit: string;
  settings: Fields;
  prompts: Record<string, string>;
  /** By role, then by label. */
  models: Record<Role, Record<string, RecordedModel>>;
  metrics: Metric[];
  plans: Plan[];
  /** The last limit that the user gave; null for none. The oldest runs do not record it. */
  limit?: number | null;
  /** Items that the run holds, and that a smaller limit has since left out. */
  beyondLimit?: string[];
  /** The last number of repeats that the user gave. */
  repeats?: number;
  /** The plans as they stood before any work was withdrawn from them. */
  formerPlans?: Plan[];
  /** For a copy without item text: a hash of its rows, which have no replies to be recomputed from. */
  withoutText?: { rowsHash: string };
  /** For results that another tool made: which, and whether its authors published them, and cautions by tutor. */
  imported?: { from: string; source: "measured" | "published"; citation?: string; warnings?: Record<string, string> };
};

/** A line of items.jsonl. `facts` become columns of the item's rows. */
export type StoredItem<Item = unknown> = {
  id: string;
  cluster: string;
  facts: Fields;
  /** The other columns of the user's file. The short ones become columns of the item's rows too. */
  columns?: Fields;
  /** Replies that came from a table, by tutor. */
  replies?: Record<string, string>;
  /** The fields of `item` whose values are stored once for all the items that have them. */
  shared?: readonly string[];
  item: Item;
};

/** Why something has no result. */
export type Failure = { reason: string; step: string; detail: string };

/**
 * One episode under one judge, with a column for each part of its condition, its item's facts and its outcome. A row
 * that is `missing` lacks some or all of its outcome's columns.
 */
export type Row<Columns = Fields> = Columns & {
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
  /** The step that failed and how. For an episode that has been played and lacks only some scorers, it names those. */
  missingDetail: string | null;
};

/** The condition that a row belongs to. */
export function conditionOf(row: Row, keys: readonly string[]): Condition {
  return Object.fromEntries(keys.flatMap((key) => (typeof row[key] === "string" ? [[key, row[key]]] : [])));
}

/** Such as "system messages: 30; empty messages: 2", over all of a run's files. Empty if nothing was left out. */
export function describeLeftOut({ leftOut = {} }: Manifest): string {
  const totals = new Map<string, number>();
  for (const [what, count] of Object.values(leftOut).flatMap(Object.entries)) {
    totals.set(what, (totals.get(what) ?? 0) + count);
  }
  return Array.from(totals, ([what, count]) => `${what}: ${count}`).join("; ");
}

/** The columns that make up a run's conditions. */
export function conditionKeys({ plans }: Manifest): string[] {
  return [...new Set(plans.flatMap(({ conditions }) => conditions.flatMap(Object.keys)))];
}

/** Whether a row is played and lacks only a scorer that is still to come. It counts in the other scorers' metrics. */
export function awaitsScorer({ missing, missingDetail }: Row): boolean {
  return missing === "not_run" && !!missingDetail?.startsWith("awaits");
}
