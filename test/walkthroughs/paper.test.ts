import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRun, saveTable } from "../../src/index.js";
import { runMoments } from "../sharing/runs.js";
import { tutorlab } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";

const row = (tutor, metric, estimate, changes = {}) => ({
  ...{ benchmark: "quiz", tutor, metric, group: {}, estimate, lower: estimate - 0.1, upper: estimate + 0.1 },
  ...{ n: 9, missing: 0, method: "a method", source: "simulated", interval: "confidence", level: 0.95, ...changes },
});

async function latex(rows) {
  const path = join(scratchFolder(), "table.tex");
  await saveTable(rows, path);
  return readFileSync(path, "utf8");
}

test("LaTeX sets metrics side by side, each value with its own n, missing count and warning", async () => {
  const text = await latex([
    ...["a", "b", "c", "d"].map((metric, at) => row("x", metric, at / 10)),
    row("y", "c", 0.8, { missing: 1, warnings: ["Few units."] }),
    row("y", "a", 0.6),
  ]);
  expect(text.split("\n").filter((line) => line.includes("&"))).toEqual([
    "tutor & a & n & b & n & c & n \\\\",
    "x & 0.000 {[}$-$0.100, 0.100] & 9 & 0.100 {[}0.000, 0.200] & 9 & 0.200 {[}0.100, 0.300] & 9 \\\\",
    "y & 0.600 {[}0.500, 0.700] & 9 &  &  & 0.800 {[}0.700, 0.900] (1) & 9/10 \\\\",
    "tutor & d & n \\\\",
    "x & 0.300 {[}0.200, 0.400] & 9 \\\\",
  ]);
  expect(text).toMatch(/estimate and 95\\% CI.*one unit missing.*simulated.*\(1\) Warning: Few units/s);
});

test("estimates that would share a cell, or have p-values, stay one to a line", async () => {
  const grid = [row("x", "a", 0.1), row("y", "b", 0.2)];
  expect(await latex([...grid, row("x", "a", 0.7)])).toMatch(/x & a & 0\.100.*x & a & 0\.700/s);
  expect(await latex(grid.map((own) => ({ ...own, p: 0.012 })))).toMatch(/x & a & 0\.100.* 0\.012 /);
});

test("export draws a figure, and keeps the metrics that are named", async () => {
  const { folder } = await runMoments();
  const at = join.bind(null, scratchFolder());
  expect((await tutorlab(["export", folder, "--out", at("a.PDF")])).stdout).toContain("Wrote 6 estimates");
  expect(readFileSync(at("a.PDF"), "latin1")).toMatch(/^%PDF/);
  await tutorlab(["export", folder, "--metric", "discrimination", "--method", "wald", "--out", at("a.svg")]);
  expect(readFileSync(at("a.svg"), "utf8")).toMatch(/Discrimination.*Wald/s);
  expect(readFileSync(at("a.svg"), "utf8")).not.toContain("rigor");
  expect(await exportRun(folder, { table: "comparisons", metric: "discrimination", out: at("a.tex") })).toBe(1);
  await expect(exportRun(folder, { metric: "rigor", out: at("a.tex") })).rejects.toThrow("appropriate_rigor");
  await expect(exportRun(folder, { table: "rows", metric: "x", out: at("a.csv") })).rejects.toThrow("no metric");
  await expect(exportRun(folder, { table: "rows", out: at("a.pdf") })).rejects.toThrow("must end in");
});

test.each([
  ["test/fixtures/recorded/intbench-smollm2-360m", "SmolLM2"],
  ["data/runs/tutorbench-sample", "large-model"],
])("export draws %s", async (folder, tutor) => {
  const out = join(scratchFolder(), "a.svg");
  await exportRun(folder, { out });
  expect(readFileSync(out, "utf8")).toContain(tutor);
});
