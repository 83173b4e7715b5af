import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InputError, type Place } from "../../../tables/input-error.js";
import { readJsonLines } from "../../../tables/json-lines.js";
import { readText } from "../../../tables/text-file.js";

const MAX_MEBIBYTES = 128;

export type JsonRecord = { value: unknown; place: Place };

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** The value in a `.json` file. Throws an `InputError` that names it. */
export async function readJson(path: string): Promise<unknown> {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_MEBIBYTES * 2 ** 20) {
    throw new InputError(`holds more than the limit of ${MAX_MEBIBYTES} MiB; save it as JSON Lines`, { path });
  }
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    const fault = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError(`not valid JSON (${fault}); name a file with one record a line .jsonl`, { path });
  }
}

/** The records of a JSON Lines file, of a `.json` file with one record or an array, or of a folder of `.json` files. */
export async function* readRecords(path: string): AsyncGenerator<JsonRecord> {
  if (isFolder(path)) {
    const names = readdirSync(path).filter((name) => /^[^.].*\.json$/i.test(name));
    for (const name of names.sort()) yield* readRecords(join(path, name));
  } else if (/\.json$/i.test(path)) {
    const whole = await readJson(path);
    if (!Array.isArray(whole)) yield { value: whole, place: { path } };
    else yield* whole.map((value, index) => ({ value, place: { path: `${path}, record ${index + 1}` } }));
  } else {
    for await (const { value, line } of readJsonLines(path)) yield { value, place: { path, line } };
  }
}

/** The first record, which shows what the rest are. Undefined for a spreadsheet, or if there is none. */
export async function firstRecord(path: string): Promise<Record<string, unknown> | undefined> {
  if (!isFolder(path) && !/\.(jsonl?|ndjson)$/i.test(path)) return undefined;
  for await (const { value } of readRecords(path)) return Object(value);
  return undefined;
}
