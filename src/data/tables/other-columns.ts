import { isBlank } from "./columns.js";
import { parseNumber, provenMarks, ShownNumber } from "./number-formats.js";

/** The columns of a user's file that no reader asked for, by heading. Null is an empty cell. */
export type OtherColumns = Record<string, unknown>;

/** An item with such columns. A run puts them on the item's rows, and never shows them to a protocol. */
export type WithOtherColumns = { otherColumns?: OtherColumns };

/** How R, pandas, spreadsheets and databases write a cell that has no value. */
export const MISSING_MARK = /^\s*(NA|<NA>|#N\/A|NaN|nan|NULL|\\N)\s*$/;
export const FORMULA_ERROR = /^#(NAME\?|REF!|VALUE!|DIV\/0!|NUM!|NULL!|ERROR!|SPILL!|CALC!|FORMULA!)$|^Err:5\d\d$/;
/** A number would lose the zeros of 007, and the last digits of a long id. */
const CODE = /^0\d|^\d{16}/;

/** Some cells of a record by their headings. An object gives a column for each field, such as `school.region`. */
export function columnsFrom(cells: Iterable<readonly [heading: string, value: unknown]>): OtherColumns {
  const columns = new Map<string, unknown>();
  const add = (heading: string, value: unknown): void => {
    if (typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype) {
      for (const [field, inner] of Object.entries(value)) add(`${heading}.${field}`, inner);
      return;
    }
    let name = heading;
    for (let use = 2; columns.has(name); use++) name = `${heading}_${use}`;
    columns.set(name, value instanceof Date ? value.toISOString().replace("T00:00:00.000Z", "") : (value ?? null));
  };
  for (const [heading, value] of cells) add(heading, value);
  return Object.fromEntries(columns);
}

/** The fields of a JSON record, other than those that were read. */
export function fieldsBeyond(record: unknown, read: readonly string[]): OtherColumns {
  return columnsFrom(Object.entries(Object(record)).filter(([key]) => !read.includes(key)));
}

/**
 * The columns of an item that several records describe. A column that one record fills, or on which they agree, has
 * that value. Any other has the list of its values.
 */
export function mergeColumns(records: readonly (OtherColumns | undefined)[]): OtherColumns {
  const columns = new Map<string, Map<string, unknown>>();
  for (const [name, value] of records.flatMap((record) => Object.entries(record ?? {}))) {
    const values = columns.get(name) ?? new Map();
    columns.set(name, value === null ? values : values.set(JSON.stringify(value), value));
  }
  return Object.fromEntries(
    Array.from(columns, ([name, values]) => {
      const all = [...values.values()];
      return [name, all.length > 1 ? all : (all[0] ?? null)];
    }),
  );
}

/** What to spread into an item: the merged columns of its records, if they have any. */
export function withOtherColumns(...records: (OtherColumns | undefined)[]): WithOtherColumns {
  const otherColumns = mergeColumns(records);
  return Object.keys(otherColumns).length > 0 ? { otherColumns } : {};
}

/**
 * Gives each column of a CSV file or a sheet one type, in place: numbers, true and false, or else text. No cell is
 * refused, since the user may never look at the column. For a file in batches, `textColumns` gathers the columns that
 * some batch showed to be text.
 */
export function settleTypes(
  records: readonly OtherColumns[],
  { localNumbers = false, textColumns = new Set<string>() } = {},
): void {
  for (const name of Object.keys(records[0] ?? {})) {
    const filled = records.filter((record) => {
      const cell = record[name];
      if (isBlank(cell) || MISSING_MARK.test(String(cell)) || FORMULA_ERROR.test(String(cell))) record[name] = null;
      return record[name] !== null;
    });
    const cells = filled.map((record) => record[name]);
    const texts = cells.map((cell) => String(cell).trim().replaceAll("\r\n", "\n"));
    const isLogical = texts.every((text) => /^(true|false)$/i.test(text));
    let values: unknown[] = texts;
    if (!textColumns.has(name)) {
      values = isLogical ? texts.map((text) => /^t/i.test(text)) : (numbersIn(cells, texts, localNumbers) ?? texts);
    }
    if (values === texts) textColumns.add(name);
    for (const [index, record] of filled.entries()) record[name] = values[index];
  }
}

/** Undefined unless every cell is a number beyond doubt. */
function numbersIn(cells: unknown[], texts: string[], localNumbers: boolean): number[] | undefined {
  const marks = provenMarks(texts.filter((_, index) => typeof cells[index] === "string"));
  const spellings = new Map<number, string>();
  const numbers: number[] = [];
  for (const [index, text] of texts.entries()) {
    const cell = cells[index];
    const stored = cell instanceof ShownNumber ? cell.value : cell;
    const [withPoint, withComma] = [parseNumber(text, "."), parseNumber(text, ",")];
    const takesPoint = marks.has(".") || withPoint === withComma || (text.includes(".") && !localNumbers);
    const typed = marks.has(",") ? withComma : takesPoint ? withPoint : undefined;
    const value = typeof stored === "number" ? stored : typed;
    if (value === undefined || marks.size > 1 || CODE.test(text)) return undefined;
    if (typeof stored !== "number" && /[.,]\d*[1-9]/.test(text)) {
      // Sections 1.1 and 1.10 are two.
      if ((spellings.get(value) ?? text) !== text) return undefined;
      spellings.set(value, text);
    }
    numbers.push(value);
  }
  return numbers;
}
