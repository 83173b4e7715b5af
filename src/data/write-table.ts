/** Rows that can be gone through more than once. They need not all be in memory. */
export type Records = Iterable<object>;

type Scalar = string | number | boolean | null;
type ScalarType = "BOOLEAN" | "INT32" | "DOUBLE" | "STRING";

/** What the rows hold under one name: the type that fits it all, and its fields if each value is a record. */
type Shape = { type?: ScalarType; fields?: Map<string, Shape> | undefined };
type Column = { name: string; type: ScalarType; read(row: object): unknown };

/** An object with more keys than this is a map, not a record, and stays in one column. */
const MOST_NESTED_COLUMNS = 64;
const LINES_IN_A_PIECE = 100;
const ROWS_IN_A_GROUP = 5000;
/** A negative number starts no formula, even where its column also holds text. */
const FORMULA = /^(?!-\d+(?:\.\d+)?(?:e[+-]?\d+)?$)[=+\-@\t\r]/;

/** CSV, in pieces. Text that a spreadsheet would run as a formula has a leading apostrophe. */
export async function toCsv(rows: Records): Promise<Iterable<string>> {
  const { default: Papa } = await import("papaparse");
  const columns = columnsIn(rows);
  const line = (cells: unknown[]): string => Papa.unparse([cells.map(asText)], { escapeFormulae: FORMULA });
  const header = line(columns.map(({ name }) => name));
  return inPieces(rows, (row) => line(columns.map(({ read }) => read(row))), [header]);
}

/** One record a line, nested as it is, in pieces. */
export function toJsonLines(rows: Records): Iterable<string> {
  return inPieces(rows, (row) => JSON.stringify(row), []);
}

/** All the lines together could pass the longest string, and would double the memory. */
function* inPieces(rows: Records, line: (row: object) => string, lines: string[]): Generator<string> {
  for (const row of rows) if (lines.push(line(row)) === LINES_IN_A_PIECE) yield `${lines.splice(0).join("\n")}\n`;
  if (lines.length > 0) yield `${lines.join("\n")}\n`;
}

export async function toParquet(rows: Records): Promise<Uint8Array> {
  const { ByteWriter, parquetWriteRows } = await import("hyparquet-writer");
  const columns = columnsIn(rows);
  function* flatRows(): Generator<Record<string, Scalar>> {
    for (const row of rows) yield Object.fromEntries(columns.map((column) => [column.name, scalarAt(column, row)]));
  }
  const writer = new ByteWriter();
  const typed = columns.map(({ name, type }) => ({ name, type }));
  await parquetWriteRows({ writer, rows: flatRows(), columns: typed, rowGroupSize: ROWS_IN_A_GROUP });
  return writer.getBytes();
}

/** Every column that any row has, which reads null where a row lacks it. Nested objects become columns such as `group.mode`. */
export function columnsIn(rows: Records): Column[] {
  const fields = new Map<string, Shape>();
  for (const row of rows) noteFields(fields, row);
  // A nested name such as "a.b" may also be a column of its own.
  return [...new Map(spread(fields, "", (row) => row).map((column) => [column.name, column])).values()];
}

/** A cell in its column's one type. Lists become JSON, and a column of mixed types becomes text. */
export function scalarAt({ type, read }: Column, row: object): Scalar {
  return type === "STRING" ? asText(read(row)) : (read(row) as Scalar);
}

function noteFields(fields: Map<string, Shape>, record: object): void {
  for (const [key, value] of Object.entries(record)) {
    const shape = fields.get(key) ?? {};
    fields.set(key, shape);
    if (value === null || value === undefined) continue;
    if (!shape.type) shape.fields = new Map();
    shape.type = widen(shape.type, typeOf(value));
    if (!isRecord(value)) shape.fields = undefined;
    else if (shape.fields) noteFields(shape.fields, value);
    if (shape.fields && shape.fields.size > MOST_NESTED_COLUMNS) shape.fields = undefined;
  }
}

function spread(shapes: Map<string, Shape>, prefix: string, readRecord: Column["read"]): Column[] {
  return [...shapes].flatMap(([key, { type = "STRING", fields }]) => {
    const read = (row: object): unknown => {
      const record = readRecord(row) as Record<string, unknown> | null;
      return record && Object.hasOwn(record, key) ? (record[key] ?? null) : null;
    };
    return fields ? spread(fields, `${prefix}${key}.`, read) : [{ name: prefix + key, type, read }];
  });
}

function typeOf(value: unknown): ScalarType {
  if (typeof value === "number") return value === (value | 0) ? "INT32" : "DOUBLE";
  return typeof value === "boolean" ? "BOOLEAN" : "STRING";
}

function widen(held: ScalarType | undefined, type: ScalarType): ScalarType {
  if (!held || held === type) return type;
  return [held, type].every((each) => each === "INT32" || each === "DOUBLE") ? "DOUBLE" : "STRING";
}

function isRecord(value: unknown): value is object {
  return typeof value === "object" && !Array.isArray(value) && !(value instanceof Date);
}

/** Lists become JSON. */
function asText(value: unknown): string | null {
  if (typeof value !== "object") return String(value);
  return value instanceof Date ? value.toISOString() : value && JSON.stringify(value);
}
