import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import Papa from "papaparse";
import { expect, onTestFinished } from "vitest";

/** A folder in which "tutorlab" can be imported, as in a user's project. It is removed after the test. */
export function studyFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tutorlab-study-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"), "junction");
  writeFileSync(join(folder, "package.json"), '{ "type": "module", "dependencies": { "tutorlab": "*" } }');
  mkdirSync(join(folder, "notebooks"));
  return folder;
}

/** The `names` that some cells of a shipped notebook define. Its imports are run first. */
export async function importCells(notebook: string, ids: string[], names: string[]) {
  const { cells } = JSON.parse(readFileSync(`notebooks/${notebook}.ipynb`, "utf8"));
  const sources = ["imports", ...ids].map((id) => cells.find((cell) => cell.id === id).source.join(""));
  const path = join(studyFolder(), "cells.ts");
  const code = sources.join("\n").replaceAll('"tutorlab"', JSON.stringify(resolve("src/index.ts")));
  writeFileSync(path, `${code}\nexport { ${names.join(", ")} };`);
  return import(path);
}

/** Ties a check to the sentences that it vouches for, so that neither changes without the other. */
export function says(notebook: string, ...claims: string[]) {
  const { cells } = JSON.parse(readFileSync(`notebooks/${notebook}.ipynb`, "utf8"));
  const prose = cells.flatMap(({ cell_type, source }) => (cell_type === "markdown" ? source : [])).join("");
  for (const claim of claims) expect(prose).toContain(claim);
}

/** The rows behind a committed figure. */
export function drawn(figure: string) {
  const text = readFileSync(`figures/${figure}.csv`, "utf8");
  return Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
}

/** Writes a notebook whose first cell holds the parameters, and returns its path. */
export function notebookOf(...sources: string[]) {
  const cells = sources.map((source, index) => ({
    cell_type: "code",
    id: `cell-${index}`,
    metadata: index === 0 ? { tags: ["parameters"] } : {},
    source,
  }));
  const path = join(studyFolder(), "notebooks", "test.ipynb");
  writeFileSync(path, JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }));
  return path;
}
