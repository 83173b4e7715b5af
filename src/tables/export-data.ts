import { type Rows, toObjects } from "../stats/rows.js";
import { asText, cellsByRow, columnsOf, type Scalar, scalarColumnsOf } from "./export-columns.js";
import { checkLimit } from "./limits.js";

/** A negative number starts no formula, even where its column also holds text. */
const FORMULA = /^(?!-\d+(?:\.\d+)?(?:e[+-]?\d+)?$)[=+\-@\t\r]/;

/** CSV in which text that a spreadsheet would run as a formula has a leading apostrophe. */
export async function toCsv(rows: Rows<object>): Promise<Buffer> {
  const { default: Papa } = await import("papaparse");
  const columns = columnsOf(rows);
  const line = (cells: unknown[]): string => Papa.unparse([cells.map(asText)], { escapeFormulae: FORMULA });
  const bytes = joinLines([[...columns.keys()], ...cellsByRow(columns)], line);
  checkLimit("csv", bytes.length);
  return bytes;
}

/** One record a line, nested as it is. */
export function toJsonLines(rows: Rows<object>): Buffer {
  return joinLines(toObjects(rows), (row) => JSON.stringify(row));
}

/** Each line becomes bytes at once, since all of them may exceed the longest string. */
function joinLines<Row>(rows: readonly Row[], line: (row: Row) => string): Buffer {
  return Buffer.concat(rows.map((row) => Buffer.from(`${line(row)}\n`)));
}

export async function toParquet(rows: Rows<object>): Promise<Uint8Array> {
  const { parquetWriteBuffer } = await import("hyparquet-writer");
  const columnData = Array.from(scalarColumnsOf(rows), ([name, data]) => ({ name, data, type: parquetType(data) }));
  return new Uint8Array(parquetWriteBuffer({ columnData }));
}

function parquetType(values: Scalar[]): "BOOLEAN" | "INT32" | "DOUBLE" | "STRING" {
  const present = values.filter((value) => value !== null);
  if (typeof present[0] === "boolean") return "BOOLEAN";
  if (typeof present[0] !== "number") return "STRING";
  return present.every((value) => value === ((value as number) | 0)) ? "INT32" : "DOUBLE";
}
