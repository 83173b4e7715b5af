import { statSync } from "node:fs";
import { explainedAt, InputError } from "../../support/errors.js";
import { checkOptions } from "../../support/options.js";
import { checkLimit } from "../../support/text-file.js";
import { ColumnMatcher, type Columns } from "./columns.js";
import { readDelimited, streamDelimited } from "./delimited.js";
import { JSON_FILE, type JsonRecord, readRecords, tableOfRecords } from "./json-records.js";
import { type RawTable, type TableRow, toRows } from "./table-row.js";
import { readWorkbook } from "./workbook.js";

export type { Column, Columns } from "./columns.js";
export type { TableRow };

const BATCH_RECORDS = 5000;
const OTHER_FORMAT = /\.(xls|xlsb|ods|numbers|parquet|docx|pdf|zip|gz)$/i;

/** Options of `readTable`. */
export type ReadTableOptions<Name extends string> = {
  /** The columns to read, by name; any others are passed over. */
  columns: Columns<Name>;
  /** The sheet of a workbook. Default: the only one that has the required columns. */
  sheet?: string;
  /** Give each row its other columns too, as `others`. Default false. */
  others?: boolean;
};

/**
 * Reads a user's table from CSV, TSV, xlsx, JSON Lines or a JSON array, up to 128 MiB. Headings match whatever their
 * case, spacing or punctuation; titles, blank rows and the separator make no difference. See docs/reference/tables.md.
 * Throws an `InputError` that names the file, line and remedy.
 *
 * @example
 * const rows = await readTable("turns.csv", { columns: { turn: { optional: true }, text: { aliases: ["message"] } } });
 * rows.map((row) => ({ turn: row.integer("turn"), text: row.cells.text }));
 */
export async function readTable<Name extends string>(
  path: string,
  options: ReadTableOptions<Name>,
): Promise<TableRow<Name>[]> {
  checkOptions(options, ["columns", "sheet", "others"]);
  const table = await readRawTable(path, options).catch(explainedAt(path));
  if (table.records.length === 0) throw new InputError("the table has no rows of data", { path });
  return toRows(table, options.columns);
}

/**
 * As `readTable`, in batches, for CSV, TSV or JSON Lines of any size. A batch cannot know the cells of later ones, so
 * `textColumns` gathers the other columns that hold text: pass the same set to a second reading, and all batches agree.
 */
export async function* streamTable<Name extends string>(
  path: string,
  { columns, others }: ReadTableOptions<Name>,
  textColumns: Set<string> = new Set(),
): AsyncGenerator<TableRow<Name>[]> {
  checkFormat(path);
  const matcher = new ColumnMatcher(columns, others);
  const tables = JSON_FILE.test(path) ? recordBatches(path, matcher) : streamDelimited(path, matcher);
  for await (const table of tables) yield toRows(table, columns, textColumns);
}

async function* recordBatches(path: string, matcher: ColumnMatcher): AsyncGenerator<RawTable> {
  const batch: JsonRecord[] = [];
  let isLater = false;
  for await (const record of readRecords(path)) {
    if (batch.push(record) < BATCH_RECORDS) continue;
    yield tableOfRecords(batch.splice(0), matcher, isLater);
    isLater = true;
  }
  yield tableOfRecords(batch, matcher, isLater);
}

function checkFormat(path: string): void {
  const other = OTHER_FORMAT.exec(path)?.[0];
  if (other && /zip|gz/i.test(other)) throw new InputError("unpack it first, and name what it holds", { path });
  if (other)
    throw new InputError(`a table cannot be read from ${other}; save it as .xlsx or as CSV in UTF-8`, { path });
}

async function readRawTable(path: string, { columns, sheet, others }: ReadTableOptions<string>): Promise<RawTable> {
  checkLimit("file", statSync(path).size, { path });
  checkFormat(path);
  const matcher = new ColumnMatcher(columns, others);
  if (JSON_FILE.test(path)) return tableOfRecords(readRecords(path), matcher);
  return /\.xls[xm]$/i.test(path) ? readWorkbook(path, matcher, sheet) : readDelimited(path, matcher);
}
