import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { extname } from "node:path";
import { ColumnMatcher, type Columns } from "./columns.js";
import { readDelimited } from "./delimited.js";
import { explainFileError, InputError } from "./input-error.js";
import { readJsonArray, readJsonLinesTable } from "./json-records.js";
import { type RawTable, type TableRow, toRows } from "./table-row.js";
import { readWorkbook } from "./workbook.js";

export type { Column, Columns } from "./columns.js";
export type { TableRow };

const MAX_MEBIBYTES = 128;
const OTHER_FORMATS = [".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".docx", ".pdf", ".zip", ".gz"];

export type ReadTableOptions<Name extends string> = {
  /** The columns to read, by name; any others are passed over. */
  columns: Columns<Name>;
  /** The sheet of a workbook. Default: the only one that has the required columns. */
  sheet?: string;
};

/**
 * Reads a user's table from CSV, TSV, xlsx, JSON Lines or a JSON array, up to 128 MiB. Headings match whatever their
 * case, spacing or punctuation; titles, blank rows and the separator make no difference. See docs/files.md.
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
  const table = await readRecords(path, options).catch((error) => {
    throw explainFileError(error, path);
  });
  if (table.records.length === 0) throw new InputError("the table has no rows of data", { path });
  return toRows(table, options.columns);
}

async function readRecords(path: string, { columns, sheet }: ReadTableOptions<string>): Promise<RawTable> {
  function checkSize(bytes: number): void {
    if (bytes <= MAX_MEBIBYTES * 2 ** 20) return;
    throw new InputError(`holds more than the limit of ${MAX_MEBIBYTES} MiB of data; split it`, { path });
  }
  checkSize((await stat(path)).size);
  const extension = extname(path).toLowerCase();
  if (OTHER_FORMATS.includes(extension)) {
    throw new InputError(`a table cannot be read from ${extension}; save it as .xlsx or as CSV in UTF-8`, { path });
  }
  const matcher = new ColumnMatcher(columns);
  if (extension === ".jsonl" || extension === ".ndjson") return readJsonLinesTable(path, matcher);
  const bytes = await readFile(path);
  if (extension === ".xlsx" || extension === ".xlsm") return readWorkbook(bytes, { path, matcher, sheet, checkSize });
  return (extension === ".json" ? readJsonArray : readDelimited)(fileText(bytes, path), path, matcher);
}

function fileText(bytes: Buffer, path: string): string {
  const text = bytes.toString();
  // UTF-16 can pass for UTF-8, but is full of zero bytes.
  const fault = text.indexOf(isUtf8(bytes) ? "\0" : "\uFFFD");
  if (fault < 0) return text.replace(/^\uFEFF/, "");
  const what = text[fault] === "\0" ? "holds a zero byte, as UTF-16 does" : "not UTF-8 text";
  const line = text.slice(0, fault).split("\n").length;
  throw new InputError(`${what}; save the file as UTF-8 (in Excel, "CSV UTF-8")`, { path, line });
}
