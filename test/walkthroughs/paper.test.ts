import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRun } from "../../src/index.js";
import { runMoments } from "../sharing/runs.js";
import { tutorlab } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";

test("export draws a figure, and keeps the metrics that are named", async () => {
  const { folder } = await runMoments();
  const at = join.bind(null, scratchFolder());
  expect((await tutorlab(["export", folder, "--out", at("a.PDF")])).stdout).toContain("Wrote 6 estimates");
  expect(readFileSync(at("a.PDF"), "latin1")).toMatch(/^%PDF/);
  await tutorlab(["export", folder, "--metric", "discrimination", "--method", "wald", "--out", at("a.svg")]);
  expect(readFileSync(at("a.svg"), "utf8")).toContain("Discrimination");
  expect(readFileSync(at("a.caption.txt"), "utf8")).toContain("Wald");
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
