import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Column, ColumnMatcher, type Columns, RATER_COLUMN } from "../data/tables/columns.js";
import { type JsonRecord, numberRecords, tableOfRecords } from "../data/tables/json-records.js";
import { readTable } from "../data/tables/read-table.js";
import { type TableRow, toRows } from "../data/tables/table-row.js";
import { type Rows, toObjects } from "../stats/rows.js";
import { runFile } from "../store/files.js";
import { explainedAt, InputError } from "../support/errors.js";
import { readJsonLines } from "../support/json-lines.js";
import { listOf, type OneOrMore } from "../support/validate.js";
import type { ScaleOptions } from "./score-verdicts.js";

/**
 * One person's answer to one question. It names its episode by the `case` of a labelling sample, or else by `item` and
 * as many of `tutor`, `repeat` and the condition's columns as tell it apart. An empty label is no answer.
 * With `settles`, the label is the one that raters agreed on, and stands in place of their majority.
 */
export type Label = { verdict?: string; rater?: string; label: string | number | boolean | null; settles?: boolean } & (
  | { case: string }
  | { item: string; tutor?: string; repeat?: number; [condition: string]: unknown }
);

/** Files of labels, or the labels themselves. */
export type LabelSource = string | readonly string[] | Rows<Label>;

/** People's labels, and how to read them. The run folder's own labels.jsonl needs none of this. */
export type LabelOptions = ScaleOptions & {
  /** Labels besides those in the run folder's labels.jsonl. */
  labels?: LabelSource;
  /** What the labels answer, if they do not say and the run has several verdicts or scores. */
  verdict?: string;
  /** In a table with a column for each rater: those columns. */
  rater?: OneOrMore<string>;
  /** The heading of a column that is not found by its name, such as `{ label: "helpfulness" }`. */
  column?: Record<string, string>;
};

// A plain "score" or "grade" is not among them: it may be the judge's, copied into the sheet.
const OTHER_HEADINGS: Record<string, string[]> = {
  item: ["item id", "sample id", "sample", "task id", "id"],
  tutor: ["model", "model name", "provider"],
  verdict: ["metric", "criterion", "dimension"],
  label: ["rating", "human label", "human rating", "human score", "human grade"],
};

function columnsFor(identity: string[], headings: Record<string, string> = {}): Columns {
  const names = ["case", "item", ...identity, "verdict", "rater", "label", "labelledAt", "settles"];
  const unknown = Object.keys(headings).find((name) => !names.includes(name));
  if (unknown) throw new InputError(`\`column\` names "${unknown}", which is not one of ${names.join(", ")}`);
  const columnOf = (name: string): Column => {
    if (Object.hasOwn(headings, name)) return { heading: headings[name] };
    return name === "rater" ? RATER_COLUMN : { optional: true, fallbacks: OTHER_HEADINGS[name] };
  };
  return Object.fromEntries(names.map((name) => [name, columnOf(name)]));
}

/** In a log, a later line replaces an earlier one, and an empty label withdraws it. */
export type Sheet = { name: string; rows: TableRow[]; isLog: boolean; savedAt: number } & Pick<
  LabelOptions,
  "verdict" | "scale"
>;

/** `identity` holds the columns that tell an item's episodes apart. */
export async function readSources(folder: string, options: LabelOptions, identity: string[]): Promise<Sheet[]> {
  const { labels = [], column, verdict, scale } = options;
  const given: readonly (string | object)[] = typeof labels === "string" ? [labels] : toObjects(labels as Rows<Label>);
  const rowsOf = async (records: Parameters<typeof tableOfRecords>[0], columns: Columns): Promise<TableRow[]> =>
    toRows(await tableOfRecords(records, new ColumnMatcher(columns)), columns);
  const sheets: Sheet[] = [];
  const log = runFile(folder, "labels");
  if (existsSync(log)) {
    const rows = await rowsOf(wholeRecords(log), { ...columnsFor(identity), label: {} });
    sheets.push({ name: log, rows, isLog: true, savedAt: statSync(log).mtimeMs });
  }
  // Each rater's column is read as a sheet of its own.
  async function add(name: string, read: (columns: Columns) => Promise<TableRow[]>, isFile: boolean): Promise<void> {
    for (const rater of listOf(options.rater) ?? [undefined]) {
      const columns = columnsFor(identity, { ...column, ...(rater && { label: rater }) });
      if (rater) delete columns.rater;
      const rows = await read(columns);
      if (!rows.some((row) => row.headingOf("label"))) throw withoutLabels(name, rows[0]?.unread ?? []);
      if (rater) for (const { cells } of rows) cells.rater = rater;
      const [isLog, savedAt] = [/\.jsonl$/i.test(name) && !rater, isFile ? statSync(name).mtimeMs : Infinity];
      sheets.push({ name, rows, isLog, savedAt, verdict, scale });
    }
  }
  // A file named twice must not pass for two raters who always agree.
  const paths = new Map(given.filter((entry) => typeof entry === "string").map((path) => [resolve(path), path]));
  paths.delete(existsSync(log) ? resolve(log) : "");
  for (const path of paths.values()) await add(path, (columns) => readTable(path, { columns }), true);
  const objects = given.filter((entry) => typeof entry !== "string");
  if (objects.length > 0) await add("labels", (columns) => rowsOf(numberRecords(objects, "labels"), columns), false);
  return sheets;
}

function withoutLabels(path: string, unread: readonly string[]): InputError {
  const among = unread.length > 0 ? ` among ${unread.map((heading) => JSON.stringify(heading)).join(", ")}` : "";
  const remedy = 'Give the heading of "label" in `column`, or name each rater\'s column with `rater`';
  return new InputError(`no column "label" or "rating"${among}. ${remedy}`, { path });
}

async function* wholeRecords(path: string): AsyncGenerator<JsonRecord> {
  const bytes = await readFile(path).catch(explainedAt(path));
  for await (const { value, line } of readJsonLines(path, { skipUnfinished: tornBytes(bytes) > 0 })) {
    yield { value, place: { path, line } };
  }
}

/** The length of the half line that a killed writer left. A line typed by hand may lack only its line ending. */
export function tornBytes(log: Buffer): number {
  const last = log.subarray(log.lastIndexOf("\n") + 1);
  return /^\{.*(?<!\}\s*)$/s.test(last.toString()) ? last.length : 0;
}
