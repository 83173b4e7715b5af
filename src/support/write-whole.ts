import { randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { access, constants, mkdir, mkdtemp, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { explainFileError, InputError } from "./errors.js";

export type Contents = Uint8Array | Iterable<string> | AsyncIterable<Uint8Array>;

/** Where a path leads, through links and in the disk's own letter case. The place need not exist yet. */
export function realPlace(path: string): string {
  if (existsSync(path) || dirname(path) === path) return realpathSync.native(path);
  const folder = realPlace(dirname(path));
  const place = join(folder, basename(path));
  // This throws for links that form a loop.
  statSync(place, { throwIfNoEntry: false });
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPlace(resolve(folder, readlinkSync(place))) : place;
}

/**
 * Writes a hidden draft and renames it, so that a kill or a full disk leaves the old file or the new. Makes the folder
 * if need be. `approve` sees the finished draft, and can throw to keep the old file. It replaces whatever is there:
 * for a path that the user names, use `writeOutput`.
 */
export async function writeWhole(
  path: string,
  contents: Contents,
  approve?: (draft: string, target: string) => Promise<void>,
): Promise<void> {
  try {
    const held = statSync(path, { throwIfNoEntry: false });
    // A pipe or a device holds nothing to lose, and a rename would remove it.
    if (held && !held.isFile()) return await writeFile(path, contents);
    if (held) await access(path, constants.W_OK);
    const target = realPlace(path);
    await mkdir(dirname(target), { recursive: true });
    const draft = join(dirname(target), `.tutorlab-${randomUUID()}.part`);
    try {
      await writeFile(draft, contents, { mode: held?.mode, flush: true });
      await approve?.(draft, target);
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
  } catch (error) {
    throw explainFileError(error, path);
  }
}

/** Replaces one of a run's own files in one step, so that a kill or a full disk leaves the old file or the new. */
export function replaceFile(path: string, contents: string | Uint8Array): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.part`, contents, { flush: true });
    renameSync(`${path}.part`, path);
  } catch (error) {
    throw explainFileError(error, path);
  }
}

/** Makes a folder whole or not at all: `fill` is given a draft. Throws an `InputError` if the folder holds anything. */
export async function writeFolder<Result>(path: string, fill: (draft: string) => Promise<Result>): Promise<Result> {
  let parent: string | undefined;
  try {
    if (existsSync(path) && (await readdir(path)).length > 0) throw new InputError("the folder is not empty", { path });
    await mkdir(dirname(resolve(path)), { recursive: true });
    parent = await mkdtemp(`${resolve(path)}.part-`);
    // A temporary folder itself can be read by its owner alone.
    const draft = join(parent, "draft");
    await mkdir(draft);
    const result = await fill(draft);
    if (existsSync(path)) await rmdir(path);
    await rename(draft, path);
    return result;
  } catch (error) {
    throw explainFileError(error, path);
  } finally {
    if (parent) await rm(parent, { recursive: true });
  }
}
