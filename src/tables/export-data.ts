import { type Rows, toObjects } from "../stats/rows.js";
import { cellsByRow, type Scalar, scalarColumnsOf } from "./export-columns.js";

/** A negative number starts no formula, even where its column also holds text. */
const FORMULA = /^(?!-\d+(?:\.\d+)?(?:e[+-]?\d+)?$)[=+\-@\t\r]/;

/** CSV in which text that a spreadsheet would run as a formula has a leading apostrophe. */
export async function toCsv(rows: Rows<object>): Promise<string> {
  const { default: Papa } = await import("papaparse");
  const columns = scalarColumnsOf(rows);
  const lines = [[...columns.keys()], ...cellsByRow(columns)];
  return `${Papa.unparse(lines, { newline: "\n", escapeFormulae: FORMULA })}\n`;
}

/** One record a line, nested as it is. Lines stay apart, since all of them may exceed the longest string. */
export function toJsonLines(rows: Rows<object>): Uint8Array {
  return Buffer.concat(toObjects(rows).map((row) => Buffer.from(`${JSON.stringify(row)}\n`)));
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
