import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, exportRun, loadRun, sampleForLabelling, summarize, toArquero } from "../../src/index.js";
import { scratchFolder } from "../support/scratch-folder.js";

const MOMENTS = "data/runs/moments-sample";

test.each([MOMENTS, "data/runs/tutorbench-sample", "test/fixtures/format-1/intbench"])(
  "%s without its texts gives the same estimates and contrasts",
  async (folder) => {
    const [whole, lean] = [await loadRun(folder), await loadRun(folder, { texts: [] })];
    expect(JSON.stringify(lean.rows).length).toBeLessThan(JSON.stringify(whole.rows).length);
    expect(whole.rows).toMatchObject(lean.rows);
    const quick = { resamples: 20 };
    expect(await summarize(lean, quick)).toEqual(await summarize(whole, quick));
    expect(await compare(lean, quick)).toEqual(await compare(whole, quick));
  },
);

test("a named column stays whole, and any other long one is in no row", async () => {
  const [whole, lean] = [await loadRun(MOMENTS), await loadRun(MOMENTS, { texts: ["turns"] })];
  expect(lean.rows.map(({ turns }) => turns)).toEqual(whole.rows.map(({ turns }) => turns));
  expect(lean.textsLeftOut).toContain("situation");
  expect((await toArquero(lean)).columnNames()).not.toContain("situation");
  await expect(summarize(lean, { by: "situation" })).rejects.toThrow(/no column "situation"/);
});

test("whatever needs the texts reads them from the folder, and refuses rows that were filtered", async () => {
  const [folder, lean] = [scratchFolder(), await loadRun(MOMENTS, { texts: [] })];
  const exported = async (source, name) => {
    await exportRun(source, { table: "rows", out: join(folder, name) });
    return readFileSync(join(folder, name), "utf8");
  };
  expect(await exported(lean, "lean.jsonl")).toBe(await exported(MOMENTS, "whole.jsonl"));
  expect(await sampleForLabelling(lean)).toEqual(await sampleForLabelling(MOMENTS));
  await expect(exported({ ...lean, rows: lean.rows.slice(1) }, "part.jsonl")).rejects.toThrow(/filtered/);
});
