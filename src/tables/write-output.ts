import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { explainFileError } from "./input-error.js";

export type Contents = Uint8Array | Iterable<string>;

/** Writes a file that the user asked for, making its folder if need be. Throws an `InputError` naming it. */
export async function writeOutput(path: string, contents: Contents): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents);
  } catch (error) {
    throw explainFileError(error, path);
  }
}

/** Like `writeOutput`, but in one step, so that a kill or a full disk leaves the old file or the new. */
export function replaceFile(path: string, contents: string | Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.part`, contents, { flush: true });
    renameSync(`${path}.part`, path);
  } catch (error) {
    throw explainFileError(error, path);
  }
}
