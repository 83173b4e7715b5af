import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { explainFileError } from "./input-error.js";

/** Writes a file that the user asked for, making its folder if need be. Throws an `InputError` naming it. */
export async function writeOutput(path: string, contents: string | Uint8Array): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents);
  } catch (error) {
    throw explainFileError(error, path);
  }
}
