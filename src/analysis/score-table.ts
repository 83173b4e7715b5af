import { findSpelling } from "../data/tables/columns.js";
import { type Coded, type ColumnTable, readColumns, toCoded, type WantedColumns } from "../data/tables/read-columns.js";
import { checkNames, intern, readNumbers, toLabel } from "../stats/columns.js";
import { toObjects } from "../stats/rows.js";
import { InputError } from "../support/errors.js";
import { soughtAt } from "../support/not-found.js";
import { listOf } from "../support/validate.js";
import { readBy, testOf } from "./groups.js";
import { COLUMN_ROLES, type Filters, type Question, type ScoreRows } from "./question.js";
import { unknownColumn } from "./source.js";

type Role = (typeof COLUMN_ROLES)[number];

/** The headings that play each part unless `column` names another. The first that a table has is used. */
const USUAL_HEADINGS: Record<Role, string[]> = {
  tutor: ["tutor", "teacher", "model", "system"],
  item: ["item", "item_id", "question_id", "task_id", "problem_id", "sample_id", "id"],
  condition: ["condition", "mode", "prompt"],
  repeat: ["repeat", "epoch"],
  judge: ["judge"],
};

const SOURCE_HEADINGS = ["source", "simulated"];

/** The columns of a table of scores that a question needs. */
export type ScoreTable = {
  path: string | undefined;
  length: number;
  /** The heading that plays each part. A table may have several columns of conditions. */
  roles: Partial<Record<Exclude<Role, "condition"> | "cluster" | "missing", string>> & {
    conditions: string[];
    /** The columns that may say whether a row is measured. */
    sources: string[];
  };
  values: string[];
  /** These throw an `InputError` that lists the columns, if this is not one. */
  labels(name: string): Coded;
  numbers(name: string): Float64Array;
};

/** Reads only the columns that the question needs. */
export async function readScoreTable(
  source: { path: string } | { records: ScoreRows },
  question: Question,
): Promise<ScoreTable> {
  const { column = {}, cluster, baseline, where, missingWhere } = question;
  checkNames("column", Object.keys(column), [...COLUMN_ROLES]);
  const values = listOf(question.value) ?? listOf(question.metric) ?? ["score"];
  const headingsOf = (role: Role): string[] => listOf(column[role]) ?? USUAL_HEADINGS[role];
  const named = [
    ...Object.values(column),
    ...readBy(question).map((by) => by.column),
    ...Object.keys({ ...where, ...missingWhere }),
  ];
  const wanted = {
    labels: [
      ...new Set([...named, ...COLUMN_ROLES.flatMap(headingsOf), cluster ?? "cluster", "missing", ...SOURCE_HEADINGS]),
    ],
    numbers: [...values, ...(listOf(baseline) ?? [])],
  };
  const path = "path" in source ? source.path : undefined;
  const table =
    "path" in source
      ? await readColumns(source.path, wanted).catch(soughtAt(source.path))
      : columnsOfRecords(source.records, wanted);
  const required = <Column>(columns: Map<string, Column>, name: string): Column => {
    const found = columns.get(name);
    if (found) return found;
    const error = unknownColumn(name, table.headings, path);
    if (name === "score" && !question.value) error.message += ". Name the column of scores with `value`";
    throw error;
  };
  for (const name of wanted.numbers) required(table.numbers, name);
  for (const name of [...named, ...(listOf(cluster) ?? [])]) required(table.labels, name);
  const isFilled = (name: string): boolean =>
    table.labels.get(name)?.cells.some((cell) => toLabel(cell) !== null) ?? false;
  const [tutor, item, repeat, judge] = (["tutor", "item", "repeat", "judge"] as const).map((role) =>
    headingsOf(role).find(isFilled),
  );
  const conditions = headingsOf("condition").filter((name) => isFilled(name) && name !== tutor && name !== item);
  return {
    path,
    length: table.length,
    roles: {
      tutor,
      item,
      repeat,
      judge,
      conditions,
      cluster: cluster ?? ["cluster"].find(isFilled),
      missing: ["missing"].find(isFilled),
      sources: SOURCE_HEADINGS.filter(isFilled),
    },
    values,
    labels: (name) => required(table.labels, name),
    numbers: (name) => required(table.numbers, name),
  };
}

function columnsOfRecords(given: ScoreRows, { labels, numbers }: WantedColumns): ColumnTable {
  const rows = recordsIn(given);
  if (rows.length === 0) throw new InputError("there are no rows to analyse");
  const keys = new Set<string>();
  for (const row of rows) for (const key in row) keys.add(key);
  const headings = [...keys];
  const read = <Column>(names: string[], toColumn: (key: string) => Column): Map<string, Column> =>
    new Map(names.flatMap((name) => (listOf(findSpelling(name, headings)) ?? []).map((key) => [name, toColumn(key)])));
  const asBoolean = (cell: unknown): unknown =>
    typeof cell === "string" && /^(true|false|yes|no)$/i.test(cell.trim()) ? /^\s*[ty]/i.test(cell) : cell;
  return {
    length: rows.length,
    headings,
    labels: read(labels, (key) => toCoded(rows.map((row) => row[key]))),
    numbers: read(numbers, (key) =>
      readNumbers(
        rows.map((row) => ({ [key]: asBoolean(row[key]) })),
        key,
      ),
    ),
  };
}

function recordsIn(given: ScoreRows): readonly Record<string, unknown>[] {
  if ((given as { isGrouped?(): boolean }).isGrouped?.()) {
    throw new InputError("the table is grouped. Give table.ungroup(), and name its groups' columns in `by`");
  }
  if (Array.isArray(given) || "objects" in given) return toObjects(given as Record<string, unknown>[]);
  const { columns, values } = given as { columns: string[]; values: unknown[][] };
  return values.map((cells) => Object.fromEntries(columns.map((name, at) => [name, cells[at]])));
}

/** A column in which 1, "1" and " 1" are one label, and an empty cell is null. */
export type Labels = { names: (string | null)[]; codes: Int32Array };

export function asLabels({ cells, codes }: Coded): Labels {
  const seen = new Map<string | null, number>();
  const merged = cells.map((cell) => intern(seen, toLabel(cell)));
  return {
    names: [...seen.keys()],
    codes: seen.size === cells.length ? codes : codes.map((code) => merged[code] as number),
  };
}

/** Whether a row passes all the filters. */
export function rowTest(table: ScoreTable, filters: Filters): (row: number) => boolean {
  const tests = Object.entries(filters).map(([name, wanted]) => {
    const { cells, codes } = table.labels(name);
    return { codes, passes: cells.map(testOf(wanted)) };
  });
  return (row) => tests.every(({ codes, passes }) => passes[codes[row] as number]);
}
