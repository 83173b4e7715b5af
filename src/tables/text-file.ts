import { readFile } from "node:fs/promises";
import { explainFileError, InputError } from "./input-error.js";
import { decodeText } from "./json-lines.js";

/** A UTF-8 file's text, without a byte-order mark and with plain line endings. Throws an `InputError` naming it. */
export async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error) => {
    throw explainFileError(error, path);
  });
  return decodeText(bytes, { path })
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n");
}

/** A JSON file's value. Throws an `InputError` naming the file. */
export async function readJsonFile(path: string): Promise<unknown> {
  const text = await readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`not valid JSON (${(error as Error).message})`, { path });
  }
}
