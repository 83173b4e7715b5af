import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUN_FILES } from "../../src/store/files.js";

const NAMES = Object.values(RUN_FILES);
const [files, folders] = [true, false].map((isFile) => NAMES.filter((name) => name.includes(".") === isFile).join("|"));
/** A file's name as a string or in a path, a folder's name in a path, or a path put together from the table. */
const NAMING = new RegExp(`["\`/](${files})["\`]|join\\(.*"(${folders})"|["\`](${folders})/|[ (]join\\(.*RUN_FILES`);
/** The TutorMoments release has a manifest.json of its own. */
const isOfRelease = (path: string, line: string): boolean => path.includes("moments") && line.includes("manifest.json");

function namingLines(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  return paths.flatMap((path) =>
    readFileSync(join(folder, path), "utf8")
      .split("\n")
      .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line) && NAMING.test(line) && !isOfRelease(path, line))
      .map((line) => `${path}: ${line.trim()}`),
  );
}

test("only the store names a run's files", () => {
  const lines = namingLines("src");
  expect(lines.filter((line) => !line.startsWith("store"))).toEqual([]);
  // The search finds the table itself.
  expect(lines.filter((line) => line.includes('name: "')).length).toBe(files?.split("|").length);
});

test("docs/reference/run-format.md describes every file of the table", () => {
  const page = readFileSync("docs/reference/run-format.md", "utf8");
  expect(NAMES.filter((name) => !page.includes(name.includes(".") ? name : `${name}/`))).toEqual([]);
});
