import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compare, defineBenchmark, loadRun, run, summarize } from "../../src/index.js";
import { LEFT_OUT } from "../../src/store/items.js";
import { LeanRun } from "../../src/store/lean-run.js";
import { readRun } from "../../src/store/read-run.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { scratchFolder } from "../support/scratch-folder.js";

const RUNS = readdirSync("data/runs").filter((name) => !name.endsWith(".md"));

// A run without text has no long column to leave out.
test.each(RUNS.filter((name) => name.endsWith("-sample")))(
  "%s has the same rows once the columns that were left out are read",
  async (name) => {
    const folder = join("data/runs", name);
    const lean = await LeanRun.read({ folder }, { columns: ["strategies", "criteria"] });
    const rows = lean.run.rows.map((row) => lean.whole(row));
    expect(lean.run.rows.flatMap(Object.values)).toContain(LEFT_OUT);
    expect(JSON.stringify(lean.run.rows.map((row) => lean.lazy(row)))).toBe(JSON.stringify(rows));
    expect(JSON.stringify(rows)).toBe(JSON.stringify((await readRun(folder)).rows));
  },
);

test.each(RUNS)("the first rows of %s are those of the whole run", async (name) => {
  const folder = join("data/runs", name);
  const [first, { rows }] = [await readRun(folder, { firstRows: 1 }), await readRun(folder)];
  expect(first.items).toHaveLength(1);
  expect(first.rows).toEqual(rows.slice(0, Math.max(1, first.rows.length)));
});

test.each(RUNS)("the estimates of %s are the same from its folder as from all its columns", async (name) => {
  const folder = join("data/runs", name);
  const whole = await loadRun(folder);
  const quick = { resamples: 20 };
  expect(await compare(folder, quick)).toEqual(await compare(whole, quick));
  for (const detail of [false, true]) {
    expect(await summarize(folder, { ...quick, detail })).toEqual(await summarize(whole, { ...quick, detail }));
  }
});

describe("a long column", () => {
  const notes = defineBenchmark({
    name: "notes",
    loadItems: () => ["a", "b", "c"].map((id) => ({ id })),
    protocol: async ({ id }) => ({ score: Number(id === "a"), note: (id === "c" ? "y" : "x").repeat(50) }),
    metrics: [{ name: "score", value: "score" }],
  });
  const played = (benchmark) => run(benchmark, { out: scratchFolder(), tutor: scripted("tutor", () => "") });

  test.each([{ by: "note" }, { where: { note: "x".repeat(50) } }, { cluster: "note" }])(
    "can be asked for: %o",
    async (question) => {
      const whole = await played(notes);
      expect(await summarize(whole.folder, question)).toEqual(await summarize(whole, question));
    },
  );

  test("reaches a benchmark's own estimates", async () => {
    const seen = [];
    const estimates = ([{ episodes }]) => {
      seen.push(episodes[0][0].note);
      return [];
    };
    const benchmark = { ...notes, estimates };
    await summarize((await played(benchmark)).folder, { benchmark, detail: false });
    expect(seen).toEqual(["x".repeat(50)]);
  });
});
