import { InputError, type Place } from "../../support/errors.js";
import { parseJson } from "../../support/text-file.js";
import type { RawRecord } from "./columns.js";
import { type Column, type Columns, findSpelling } from "./columns.js";
import { type DecimalMark, parseNumber, provenMarks, ShownNumber } from "./number-formats.js";
import { columnsFrom, FORMULA_ERROR, MISSING_MARK, type OtherColumns, settleTypes } from "./other-columns.js";

const YES = /^(yes|y|true|t|1|1[.,]0+)\.?$/i;
const NO = /^(no|n|false|f|0|0[.,]0+)\.?$/i;
const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const MONTH =
  "(?:jan|feb|f[eé]vr?|m[aä]rs?|mrz|apr|avr|abr|ma[yig]|ju[nl]|juin|juil|aug|ago|ao[uû]t|sept?|o[ck]t|nov|d[eéi][cz]|ene)\\.?";
/** What Excel saves for a typed 3/4, in several languages: 4-Mar, Mar-04, 04. Mrz. */
const SHORT_DATE = new RegExp(`^(?:\\d\\d?(?:-|\\. ?)${MONTH}(?:-\\d{2,4})?|${MONTH}-\\d\\d)$`, "i");
const DATE_CAUSE = "spreadsheets turn entries such as 3/4 into dates. Format the column as text and type it again";
/** How people type a cell that has no value, which only a cell that is not free text can be taken to mean. */
const NO_VALUE = /^\s*(|na|<na>|#?n\/a|n\.a\.|nan|null)\s*$/i;

const dayOf = (date: Date): string => date.toISOString().replace("T00:00:00.000Z", "");

/** What a format's reader gives: each record's values in the order of the wanted columns. */
export type RawTable = {
  records: RawRecord[];
  /** Whether the format has no null, so that NA stands for one. */
  missingMarks?: boolean;
  /** Whether 1.234 may be over a thousand: in a file with semicolons, or typed as text into a sheet. */
  localNumbers?: boolean;
  /** Whether a spreadsheet may have saved the number 0.5 as 0,5. */
  decimalCommas?: boolean;
};

type Shared = {
  names: string[];
  columns: Column[];
  decimalCommas?: boolean;
  missingMarks?: boolean;
  /** The decimal mark of a cell that makes sense with either, if its column or file settles it. */
  decimalMark: (position: number, text: string) => DecimalMark | undefined;
};

/** One row of a user's table. Its methods throw an `InputError` with the place, column and value of a bad cell. */
export class TableRow<Name extends string = string> {
  /** Each wanted column's text: "" if it is empty or absent, and JSON for a nested value. */
  readonly cells = {} as Record<Name, string>;
  readonly place: Place;
  /** The headings of the columns that were passed over. */
  readonly unread: readonly string[];
  /** With the option `others`, those columns' values by heading. Numbers are numbers, and an empty cell is null. */
  readonly others: OtherColumns | undefined;
  readonly #values: unknown[];
  readonly #headings: (string | undefined)[];
  readonly #table: Shared;

  constructor({ values, place, unread = [], headings = [] }: RawRecord, table: Shared, others?: OtherColumns) {
    this.others = others;
    this.place = place;
    this.unread = unread;
    this.#values = values;
    this.#headings = headings;
    this.#table = table;
    for (const [position, name] of (table.names as Name[]).entries()) {
      this.cells[name] = this.#textOf(values[position], name, table.columns[position]);
    }
  }

  /** The heading under which the column was found. Undefined if the table has no such column. */
  headingOf(name: Name): string | undefined {
    return this.#headings[this.#table.names.indexOf(name)];
  }

  /** The cell's text, which may not be empty. */
  filled(name: Name): string {
    if (this.cells[name].trim() === "") throw new InputError(`"${name}" is empty; fill it in`, this.place);
    return this.cells[name];
  }

  /** The text of a cell where someone may have typed a fraction, which may not be the date that it turns into. */
  undated(name: Name): string {
    const text = this.cells[name];
    return SHORT_DATE.test(text.trim()) ? this.#refuse(name, `is a date; ${DATE_CAUSE}`) : text;
  }

  /** Null for an empty cell or NA. The column's other cells settle whether 1,234 has a decimal comma, or it is an error. */
  number(name: Name): number | null {
    const position = this.#table.names.indexOf(name);
    const value = this.stored(name);
    if (typeof value === "number") return value;
    const text = this.cells[name];
    if (NO_VALUE.test(text)) return null;
    const withPoint = parseNumber(text, ".");
    const withComma = parseNumber(text, ",");
    if (withPoint === undefined || withComma === undefined || withPoint === withComma) {
      return withPoint ?? withComma ?? this.#refuse(name, "is not a number; write one such as 12 or 0.5");
    }
    const mark = this.#table.decimalMark(position, text);
    if (mark) return mark === "." ? withPoint : withComma;
    const [small, large] = [withPoint, withComma].sort((a, b) => Math.abs(a) - Math.abs(b));
    const remedy = "remove the thousands separator, or add a zero to the decimals";
    return this.#refuse(name, `could mean ${small} or ${large}; ${remedy}`);
  }

  /** The text of a mathematical answer, in which a comma separates values and so may not be a decimal mark. */
  mathematics(name: Name): string {
    const text = this.undated(name);
    const stored = this.stored(name);
    // An accountant's format shows -5 as (5), and 0 as a dash.
    if (typeof stored === "number" && !(stored < 0 ? /-.*\d/ : /\d/).test(text)) return String(stored);
    const value = this.#table.decimalCommas && /\d,\d/.test(text) ? parseNumber(text, ",") : undefined;
    const remedy = "write decimals with a point, and a list with a space after each comma";
    return value === undefined ? text : this.#refuse(name, `may mean ${value}; ${remedy}`);
  }

  /** As `number`, for a whole number. */
  integer(name: Name): number | null {
    const value = this.number(name);
    return value === null || Number.isSafeInteger(value) ? value : this.#refuse(name, "is not a whole number");
  }

  /** Reads yes/no, y/n, true/false, t/f or 1/0 in any case. Null for an empty cell or NA. */
  yesNo(name: Name): boolean | null {
    const text = this.cells[name];
    if (NO_VALUE.test(text)) return null;
    return YES.test(text) || (NO.test(text) ? false : this.#refuse(name, 'is not "yes" or "no"'));
  }

  /** Which of the words the cell holds, itself or as one of its aliases, whatever its case. Null for an empty cell or NA. */
  choice<Word extends string>(name: Name, aliasesByWord: Record<Word, readonly string[]>): Word | null {
    const stored = this.stored(name);
    // NA may be one of the words.
    const typed = this.cells[name] || (typeof stored === "string" ? stored.trim() : "");
    if (typed.trim() === "") return null;
    if (Object.hasOwn(aliasesByWord, typed)) return typed as Word;
    const words = Object.keys(aliasesByWord) as Word[];
    const found = findSpelling(typed, [...words, ...words.flatMap((word) => aliasesByWord[word])]);
    const word = words.find((word) => word === found || aliasesByWord[word].includes(found as string));
    if (word !== undefined || NO_VALUE.test(this.cells[name])) return word ?? null;
    return this.#refuse(name, `is not one of ${words.join(", ")}`);
  }

  /** A JSON file's nested value, or the value of a cell of JSON text. */
  json(name: Name): unknown {
    const value = this.stored(name);
    return typeof value === "string"
      ? parseJson(this.filled(name), `"${name}" must hold JSON`, () => this.place)
      : value;
  }

  /** The cell as its file holds it: text, a number with all its digits, or a JSON file's nested value. */
  stored(name: Name): unknown {
    const value = this.#values[this.#table.names.indexOf(name)];
    return value instanceof ShownNumber ? value.value : value;
  }

  /** The entries of a list: a JSON file's array, or texts as JSON or Python prints them. Undefined for any other cell. */
  list(name: Name): unknown[] | undefined {
    const value = this.stored(name);
    if (Array.isArray(value)) return value;
    const text = this.cells[name];
    if (!/^\[["']/.test(text) || !/^\[[\s,]*\]$/.test(text.replace(QUOTED, ""))) return undefined;
    const unescaped = (_: string, code: string): string =>
      code === "n" ? "\n" : code.length > 1 ? JSON.parse(`"\\${code}"`) : code;
    return Array.from(text.matchAll(QUOTED), ([quoted]) =>
      quoted.slice(1, -1).replace(/\\(["'\\n]|u[\da-f]{4})/g, unescaped),
    );
  }

  /** The error for a cell whose text a spreadsheet turned into a date or took for a formula. */
  damage(name: Name, value: unknown = this.stored(name)): InputError | undefined {
    if (value instanceof Date)
      return new InputError(`"${name}" holds a date (${dayOf(value)}); ${DATE_CAUSE}`, this.place);
    if (typeof value !== "string" || !FORMULA_ERROR.test(value)) return undefined;
    const cause = "spreadsheets take text that starts with =, + or - for a formula. Type it again after an apostrophe";
    return new InputError(`"${name}" holds the error ${value}; ${cause}`, this.place);
  }

  #textOf(value: unknown, name: Name, column?: Column): string {
    if (value === null || value === undefined) return "";
    if (value instanceof ShownNumber) return value.text;
    if (value instanceof Date && column?.dates) return dayOf(value);
    const damage = this.damage(name, value);
    if (damage && column?.mayBeDamaged) return "";
    if (damage) throw damage;
    if (typeof value === "string") {
      if (this.#table.missingMarks && MISSING_MARK.test(value)) return "";
      return column?.keepSpaces ? value : value.trim().replace(/\u00a0/g, " ");
    }
    if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
      throw new InputError(`"${name}" has too many digits to be kept as a number; store it as text`, this.place);
    }
    return JSON.stringify(value);
  }

  #refuse(name: Name, fault: string): never {
    throw new InputError(`"${name}": ${JSON.stringify(this.cells[name].slice(0, 80))} ${fault}`, this.place);
  }
}

export function toRows<Name extends string>(
  { records, localNumbers, ...format }: RawTable,
  columns: Columns<Name>,
  textColumns?: Set<string>,
): TableRow<Name>[] {
  const marksByPosition: Set<DecimalMark>[] = [];
  function decimalMark(position: number, text: string): DecimalMark | undefined {
    marksByPosition[position] ??= provenMarks(
      records.flatMap(({ values }) => (typeof values[position] === "string" ? values[position].trim() : [])),
    );
    const marks = marksByPosition[position];
    if (marks.size === 0 && text.includes(".") && !localNumbers) return ".";
    return marks.size === 1 ? [...marks][0] : undefined;
  }
  const shared = { names: Object.keys(columns), columns: Object.values<Column>(columns), ...format, decimalMark };
  const others = records[0]?.others && records.map((record) => columnsFrom(record.others ?? []));
  // A format that has no null has no types either.
  if (others && format.missingMarks) settleTypes(others, { localNumbers, textColumns });
  return records.map((record, index) => new TableRow(record, shared, others?.[index]));
}
