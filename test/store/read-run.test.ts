import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openForMetrics } from "../../src/analysis/run-source.js";
import { compare, loadRun, summarize } from "../../src/index.js";
import { readRun } from "../../src/store/read-run.js";
import { scratchFolder } from "../support/scratch-folder.js";

const RUNS = [
  "data/runs/moments-sample",
  "data/runs/tutorbench-sample",
  "test/fixtures/recorded/intbench-smollm2-360m",
];

function copyOf(name: string): string {
  const folder = scratchFolder();
  cpSync(name, folder, { recursive: true });
  return folder;
}

test.each(RUNS)("%s has the same rows and items, in the same order, whichever columns are held", async (name) => {
  const folder = copyOf(name);
  const [lean, whole] = [await readRun(folder, { columns: [] }), await readRun(folder)];
  expect(JSON.stringify([lean.rows, lean.items])).toBe(JSON.stringify([whole.rows, whole.items]));
  rmSync(join(folder, "results.jsonl"));
  expect(() => JSON.stringify(lean.rows)).toThrow("results.jsonl");
});

test.each(RUNS)("the short summary and comparisons of %s are the same, and read no text back", async (name) => {
  const folder = copyOf(name);
  const whole = await loadRun(folder);
  const short = await openForMetrics({ folder, benchmark: whole.benchmark }, { detail: false });
  for (const file of ["results.jsonl", "items.jsonl"]) rmSync(join(folder, file));
  expect(await compare(short)).toEqual(await compare(whole));
  expect(await summarize(short, { detail: false })).toEqual(await summarize(whole, { detail: false }));
});
