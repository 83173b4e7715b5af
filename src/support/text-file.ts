import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { explainFileError, InputError, type Place } from "./errors.js";

/** A whole file. Like the other readers here, it throws an `InputError` that names the file. */
export async function readBytes(path: string, kind: "file" | "image" = "file"): Promise<Buffer> {
  try {
    checkLimit(kind, (await stat(path)).size, { path });
    return await readFile(path);
  } catch (error) {
    throw explainFileError(error, path);
  }
}

/** The text of a file in UTF-8, or in UTF-16 with its mark, without a byte-order mark and with plain line endings. */
export async function readText(path: string): Promise<string> {
  const text = decodeText(await readBytes(path), { path });
  checkLimit("returns", countOf("\r", text), { path });
  return text.replace(/\r\n/g, "\n");
}

export async function readJsonFile(path: string, remedy: string = "mend it"): Promise<unknown> {
  const text = await readText(path);
  return parseJson(text, remedy, (position) => (position ? placeAt(text, position, { path }) : { path }));
}

export function decodeText(bytes: Buffer, place: Place): string {
  // The web's rule: UTF-8, unless a byte-order mark says otherwise.
  const text = legacyHookDecode(bytes);
  if (!text.includes("\0") && (!text.includes("\uFFFD") || isUtf8(bytes))) return text;
  const remedy = 'save the file as UTF-8 (in Excel, "CSV UTF-8")';
  throw new InputError(`not UTF-8 text; ${remedy}`, placeAt(text, text.search(/[\0\uFFFD]/), place));
}

export function parseJson(text: string, remedy: string, placeOf: (position?: number) => Place): unknown {
  const brackets = text.length > DEEPEST ? countOf("{", text) + countOf("[", text) : 0;
  checkLimit("brackets", brackets, placeOf());
  // JSON.parse takes any depth, and whatever walked the value later would overflow the stack.
  if (brackets > DEEPEST) checkLimit("nesting", depthOf(text), placeOf());
  try {
    return JSON.parse(text);
  } catch (error) {
    const fault = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError(`not valid JSON (${fault}); ${remedy}`, placeOf(Number(/at position (\d+)/.exec(fault)?.[1])));
  }
}

/** The text's value as JSON, or else `otherwise`. */
export function parseIfJson(text: string, otherwise?: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return otherwise;
  }
}

export function countOf(character: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

function placeAt(text: string, position: number, { path, line = 1 }: Place): Place {
  return { path, line: line + countOf("\n", text.slice(0, position)) };
}

function depthOf(json: string): number {
  let [depth, deepest, inString] = [0, 0, false];
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') inString = !inString;
    else if (inString) at += character === "\\" ? 1 : 0;
    else if (character === "[" || character === "{") deepest = Math.max(deepest, ++depth);
    else if (character === "]" || character === "}") depth--;
  }
  return deepest;
}

/** A regular expression's source that matches this text. Node 20 has no RegExp.escape. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

const MEBIBYTE = 2 ** 20;
export const DEEPEST = 500;
export const MOST_ROWS = 2e6;

/** What a reader takes, as docs/reference/tables.md lists it: the most, its name, and the remedy. */
const LIMITS = {
  file: [128 * MEBIBYTE, "128 MiB of data", "split it"],
  inspect: [128 * MEBIBYTE, "128 MiB in a .json log", "make it an .eval log with inspect log convert"],
  promptfoo: [128 * MEBIBYTE, "128 MiB in a .json file", "have promptfoo write .jsonl"],
  image: [128 * MEBIBYTE, "128 MiB in an image", "scale it down"],
  line: [64 * MEBIBYTE, "64 MiB in a line", "put each record on a line of its own"],
  nesting: [DEEPEST, "500 levels of nesting", "flatten it"],
  brackets: [10e6, "10 million braces and brackets", "save it as JSON Lines"],
  returns: [10e6, "10 million carriage returns", "split it"],
  rows: [MOST_ROWS, "2 million rows", "split it, or delete stray cells"],
  cells: [50e6, "50 million cells and quotes", "split it, or delete stray cells"],
  tag: [MEBIBYTE, "1 MiB in one piece of XML", "save it again as .xlsx, or as CSV"],
  parquet: [256 * MEBIBYTE, "256 MiB unpacked at once", "split it"],
} as const;

/** Throws an `InputError` if `amount` is past the limit. */
export function checkLimit(kind: keyof typeof LIMITS, amount: number, place?: Place): void {
  const limit = LIMITS[kind];
  if (amount > limit[0])
    throw new InputError(`${place ? "" : "the data "}holds more than the limit of ${limit[1]}; ${limit[2]}`, place);
}
