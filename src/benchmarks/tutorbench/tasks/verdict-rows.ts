import { ColumnMatcher, foldId, optional } from "../../../data/tables/columns.js";
import {
  firstRecord,
  JSON_FILE,
  type JsonRecord,
  readRecords,
  tableOfRecords,
} from "../../../data/tables/json-records.js";
import { readTable } from "../../../data/tables/read-table.js";
import { type TableRow, toRows } from "../../../data/tables/table-row.js";
import { groupBy, memo } from "../../../support/collections.js";
import { describePlace, InputError, type Place } from "../../../support/errors.js";
import { type ReadTag, RUBRIC_COLUMNS, readRubric } from "./rubric.js";
import type { Criterion, Verdict } from "./task.js";

const { rubrics: _, ...CRITERION_COLUMNS } = RUBRIC_COLUMNS;
const COLUMNS = {
  "task id": { aliases: ["item", "item id", "task", "id"], anyHeading: true },
  tutor: optional(),
  model: optional(),
  run: optional(),
  judge: optional("grader", "judge model"),
  repeat: optional("epoch", "trial"),
  "use case": optional("batch"),
  subject: optional(),
  bloom: optional("bloom level", "bloom taxonomy"),
  "has image": optional(),
  modality: optional(),
  "problem id": optional(),
  reply: optional("response"),
  ...CRITERION_COLUMNS,
  severity: { aliases: ["importance"] },
  position: optional("criterion number", "criterion index"),
  passed: { aliases: ["pass", "verdict", "met"] },
  reason: optional(),
};
const ANSWERS = {
  yes: ["y", "true", "t", "1", "pass", "passed", "met"],
  no: ["n", "false", "f", "0", "fail", "failed", "not met"],
};
const TABLE_FILE = /\.(csv|tsv|txt|xls[xm]?|ods)$/i;

type VerdictColumn = keyof typeof COLUMNS;
type VerdictRow = TableRow<VerdictColumn>;

/** One judge's verdicts on one reply. `isQuoted` says whether each criterion comes with its text. */
export type JudgedReply = {
  item: string;
  tutor: string;
  model: string;
  judge: string | null;
  repeat: number;
  criteria: (Criterion & Pick<Verdict, "passed" | "reason">)[];
  isQuoted: boolean;
  rows: VerdictRow[];
  place: Place;
};

/** The replies in a file of verdicts, or none if it is another kind of file. Throws an `InputError` with the line. */
export async function readVerdicts(path: string, readTag: ReadTag): Promise<JudgedReply[]> {
  const rows = await readRows(path);
  if (TABLE_FILE.test(path)) unifyNames(rows);
  const tutorOf = tutorNames(rows);
  const isJudgeNamed = rows.some(({ cells }) => cells.judge);
  // A reply's repeats may be numbered from 0 or from 1.
  const repeats = [...new Set(rows.map((row) => row.integer("repeat") ?? 0))].sort((a, b) => a - b);
  const identify = (row: VerdictRow): Pick<JudgedReply, "item" | "tutor" | "judge" | "repeat"> => ({
    item: row.filled("task id"),
    tutor: tutorOf(row),
    judge: isJudgeNamed ? row.filled("judge") : null,
    repeat: repeats.indexOf(row.integer("repeat") ?? 0),
  });
  return [...groupBy(rows, (row) => JSON.stringify(identify(row))).values()].map((own) => {
    const first = own[0] as VerdictRow;
    const model = cellOf(own, "model") ?? tutorOf(first);
    return { ...identify(first), model, ...criteriaOf(own, readTag), rows: own, place: first.place };
  });
}

/** The value that some rows give in a column, or null. They may repeat it or leave it blank. */
export function cellOf(
  rows: VerdictRow[],
  column: VerdictColumn,
  read: (row: VerdictRow) => string | null = ({ cells }) => cells[column] || null,
): string | null {
  const [first, other] = [...groupBy(rows, read)].filter(([value]) => value !== null);
  if (!first || !other) return first?.[0] ?? null;
  const earlier = describePlace((first[1][0] as VerdictRow).place);
  throw new InputError(`"${column}" differs from that in ${earlier}; make them agree`, other[1][0]?.place);
}

async function readRows(path: string): Promise<VerdictRow[]> {
  if (TABLE_FILE.test(path)) return readTable(path, { columns: COLUMNS, others: true }).catch(explainTable);
  const first = (JSON_FILE.test(path) && (await firstRecord(path))) || {};
  if (Array.isArray(first.criteria)) {
    return toRows(await tableOfRecords(rowPerCriterion(path), new ColumnMatcher(COLUMNS, true)), COLUMNS);
  }
  return Object.keys(first).some((key) => /severity/i.test(key))
    ? readTable(path, { columns: COLUMNS, others: true })
    : [];
}

function explainTable(error: Error): never {
  if (!/: no column .*"severity"/.test(error.message)) throw error;
  throw new InputError(`${error.message}. A table of scores needs no import: summarize it with \`value\``);
}

async function* rowPerCriterion(path: string): AsyncGenerator<JsonRecord> {
  for await (const { value, place } of readRecords(path)) {
    const { criteria, ...reply } = Object(value);
    if (!Array.isArray(criteria) || criteria.length === 0) {
      throw new InputError('"criteria" must list verdicts, such as [{"severity": "critical", "passed": true}]', place);
    }
    for (const [index, criterion] of criteria.entries()) {
      const { id: _, text, ...verdict } = Object(criterion);
      yield { value: { ...reply, ...(text && { criterion: text }), ...verdict, position: index + 1 }, place };
    }
  }
}

/** Gives each name its first spelling, so that a criterion typed under "Slope" is not lost to the task "slope". */
function unifyNames(rows: VerdictRow[]): void {
  for (const column of ["task id", "tutor", "run", "model", "judge"] as const) {
    const spelling = memo<string>();
    for (const { cells } of rows) cells[column] = spelling(foldId(cells[column]), () => cells[column]);
  }
}

/** Runs of one model are different tutors, as are the models of one run. */
function tutorNames(rows: VerdictRow[]): (row: VerdictRow) => string {
  const columns = (["tutor", "run", "model"] as const).filter((column) => rows.some(({ cells }) => cells[column]));
  const join = (row: VerdictRow, some: VerdictColumn[]): string => some.map((column) => row.filled(column)).join("/");
  const count = (some: VerdictColumn[]): number => new Set(rows.map((row) => join(row, some))).size;
  const [first] = columns;
  const naming = first && count([first]) === count(columns) ? [first] : columns;
  return (row) => join(row, naming) || "tutor";
}

function criteriaOf(given: VerdictRow[], readTag: ReadTag): Pick<JudgedReply, "criteria" | "isQuoted"> {
  const rows = given.toSorted((a, b) => (a.integer("position") ?? 0) - (b.integer("position") ?? 0));
  const identities = groupBy(rows, ({ cells }) => cells.position || cells.criterion || undefined);
  const again = [...identities].find(([identity, own]) => identity !== undefined && own.length > 1)?.[1];
  if (again?.[0]) {
    const remedy = 'tell the replies apart with "tutor", "judge" or "repeat"';
    throw new InputError(
      `this criterion has a verdict in ${describePlace(again[0].place)}; ${remedy}`,
      again[1]?.place,
    );
  }
  const entries = rows.map((row, index) => {
    const dimension = row.list("dimension")?.join() ?? row.cells.dimension.replace(/^\[\]$/, "");
    const criterion = row.cells.criterion || `Criterion ${index + 1}`;
    return { cells: { ...row.cells, rubrics: "", criterion, dimension }, place: row.place, json: () => undefined };
  });
  const criteria = readRubric(entries, readTag).map((criterion) => {
    const row = rows[criterion.position - 1] as VerdictRow;
    const answer = row.choice("passed", ANSWERS);
    return { ...criterion, passed: answer && answer === "yes", reason: row.cells.reason || undefined };
  });
  const texts = new Set(rows.map(({ cells }) => cells.criterion));
  return { criteria, isQuoted: !texts.has("") && texts.size === rows.length };
}
