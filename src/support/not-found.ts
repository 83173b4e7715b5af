import { existsSync, readdirSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { InputError, NO_SUCH_PATH } from "./errors.js";
import { isFolder } from "./folders.js";
import { byLikeness } from "./options.js";
import { firstFew } from "./words.js";

const MOST_NAMED = 8;

/** For a path that the user gave and that does not exist: where it was sought, and the nearest names there. */
export function whereLooked(path: string): string {
  const sought = resolve(path);
  let folder = dirname(sought);
  while (!isFolder(folder) && folder !== dirname(folder)) folder = dirname(folder);
  const [absent = ""] = relative(folder, sought).split(sep);
  // A notebook runs in its own folder, one below the project's.
  const above = !isAbsolute(path) && existsSync(join("..", path)) ? ` Did you mean ${join("..", path)}?` : "";
  return `Looked for "${absent}" in ${folder}, which ${holdings(folder, absent)}.${above}`;
}

function holdings(folder: string, absent: string): string {
  try {
    const names = readdirSync(folder).filter((name) => !name.startsWith("."));
    return names.length === 0 ? "is empty" : `holds ${firstFew(byLikeness(absent, names.sort()), MOST_NAMED)}`;
  } catch {
    return "cannot be listed";
  }
}

/** For the `catch` of a reading of `path`: adds where it was sought, if the fault is that it does not exist. */
export function soughtAt(path: string | undefined): (error: unknown) => never {
  return (error) => {
    const isAbsent = path !== undefined && error instanceof InputError && error.message === `${path}: ${NO_SUCH_PATH}`;
    throw isAbsent ? new InputError(`${NO_SUCH_PATH}. ${whereLooked(path)}`, { path }) : error;
  };
}
