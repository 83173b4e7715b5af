import { InputError, type Place } from "../../support/errors.js";
import { filesIn, isFolder } from "../../support/folders.js";
import { readJsonLines } from "../../support/json-lines.js";
import { checkLimit, readJsonFile } from "../../support/text-file.js";
import type { ColumnMatcher, RawRecord, RecordReader } from "./columns.js";
import type { RawTable } from "./table-row.js";

export const JSON_FILE = /\.(jsonl?|ndjson)$/i;

export type JsonRecord = { value: unknown; place: Place };

/** The records of a JSON Lines file, of a `.json` file with one record or an array, or of a folder of `.json` files. */
export async function* readRecords(path: string): AsyncGenerator<JsonRecord> {
  if (isFolder(path)) {
    for (const file of filesIn(path, /\.json$/i)) yield* readRecords(file);
  } else if (/\.json$/i.test(path) && !(await holdsLines(path))) {
    const whole = await readJsonFile(path);
    if (Array.isArray(whole)) yield* numberRecords(whole, path);
    else yield { value: whole, place: { path } };
  } else {
    for await (const { value, line } of readJsonLines(path)) yield { value, place: { path, line } };
  }
}

/** Whether a file starts with two lines that are each a record. AQuA, and pandas, give such a file the name `.json`. */
async function holdsLines(path: string): Promise<boolean> {
  let records = 0;
  try {
    for await (const _ of readJsonLines(path)) if (++records === 2) return true;
  } catch {
    // Reading the file whole names the fault.
  }
  return false;
}

export function* numberRecords(values: readonly unknown[], path: string): Generator<JsonRecord> {
  for (const [index, value] of values.entries()) yield { value, place: { path: `${path}, record ${index + 1}` } };
}

/** The first record, which shows what the rest are. Undefined for a spreadsheet, or if there is none. */
export async function firstRecord(path: string): Promise<Record<string, unknown> | undefined> {
  if (!isFolder(path) && !JSON_FILE.test(path)) return undefined;
  for await (const { value } of readRecords(path)) return Object(value);
  return undefined;
}

export async function tableOfRecords(
  source: Iterable<JsonRecord> | AsyncIterable<JsonRecord>,
  matcher: ColumnMatcher,
  isLater: boolean = false,
): Promise<RawTable> {
  const records: RawRecord[] = [];
  // Records nearly always share their keys, so the columns are located again only when the keys change.
  let last: { keys: string[]; read: RecordReader } | undefined;
  for await (const { value, place } of source) {
    if (typeof value !== "object" || value === null || Array.isArray(value)) {
      throw new InputError('a record must be an object, such as {"id": "a"}', place);
    }
    const keys = Object.keys(value);
    if (last?.keys.length !== keys.length || last.keys.some((key, position) => key !== keys[position])) {
      last = { keys, read: matcher.recordReader(keys, place, last !== undefined || isLater) };
    }
    records.push(last.read(Object.values(value), place));
    checkLimit("rows", records.length, place);
  }
  return { records };
}
