import fc from "fast-check";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { check } from "../../src/index.js";
import { tutorlab } from "../support/cli.js";
import { scratchFile } from "../support/scratch-folder.js";
import { scoredRun } from "./scored-runs.js";

const margin = 0.1;
const rowsOf = (score: (at: number) => number | null, columns = {}, length = 200) =>
  Array.from({ length }, (_, at) => ({ tutor: "mine", item: `q${at}`, score: score(at), ...columns }));
const usual = (at: number) => Number(at % 4 > 0);
const base = rowsOf(usual);
const broken = rowsOf((at) => (at < 80 ? 0 : usual(at)));
const verdictOf = async (...input: Parameters<typeof check>) => (await check(...input)).verdict;

test("tells no worse from worse and from too little evidence", async () => {
  expect(await check(base, base, { margin })).toMatchObject({ verdict: "no worse", reasons: [], moved: [] });
  expect(await verdictOf(broken, base, { margin })).toBe("no worse");
  const { verdict, contrasts, moved } = await check(base, broken, { margin });
  expect(verdict).toBe("worse");
  expect(contrasts).toMatchObject([{ estimate: expect.closeTo(-0.3, 12), n: 200, versus: "base" }]);
  expect(moved).toHaveLength(60);
  expect(moved[0]).toMatchObject({ group: { item: "q1" }, versusValue: 1, value: 0 });
  expect(await verdictOf(base.slice(0, 8), base.slice(0, 8), { margin })).toBe("cannot tell");
  await expect(check(base, broken, { margin: 5 })).rejects.toThrow("runs from 0 to 1, so nothing could fail");
});

test("follows a metric's direction, in a run and in a table", async () => {
  const metrics = [{ name: "leaks", value: "score", better: "lower" }];
  const [many, few] = [scoredRun(base, metrics), scoredRun(broken, metrics)];
  expect(await verdictOf(many, few, { metric: "leaks", margin })).toBe("no worse");
  expect(await verdictOf(few, many, { metric: "leaks", margin })).toBe("worse");
  expect(await verdictOf(broken, base, { better: "lower", margin })).toBe("worse");
  await expect(check(many, few, { margin })).rejects.toThrow("name the metric to check with `metric`: leaks");
});

test("no missing or unpaired row passes, on either side", () =>
  fc.assert(
    fc.asyncProperty(
      fc.nat(199),
      fc.boolean(),
      fc.constantFrom("drop", "not_run", "refused"),
      async (at, isBase, how) => {
        const holed = base.flatMap((row, index) =>
          index !== at ? row : how === "drop" ? [] : { ...row, score: null, missing: how },
        );
        const result = await check(isBase ? holed : base, isBase ? base : holed, { margin });
        expect(result).toMatchObject({ verdict: "cannot tell", unpaired: how === "drop" ? [`q${at}`] : [] });
        expect(result.reasons).toEqual([expect.stringMatching(how === "drop" ? /one side only/ : /lack a value: 1/)]);
      },
    ),
    { seed: 1, numRuns: 20 },
  ));

test("allowMissing passes only what would pass with the worst values, even after an outage", async () => {
  const lost = (count: number, rows = base) =>
    rows.map((row, at) => (at < count ? { ...row, score: null, missing: "unavailable" } : row));
  const options = { margin, allowMissing: true };
  expect(await verdictOf(base, lost(2), options)).toBe("no worse");
  expect(await verdictOf(base, lost(30), options)).toBe("cannot tell");
  expect(await verdictOf(base, base.slice(1), options)).toBe("cannot tell");
  const [ratings, others] = [rowsOf((at) => 2 + (at % 3)), rowsOf((at) => 2 + ((at + 1) % 3))];
  expect(await verdictOf(ratings, lost(1, others), { ...options, margin: 0.5 })).toBe("cannot tell");
  expect(await verdictOf(ratings, lost(1, others), { ...options, margin: 0.5, range: [1, 5] })).toBe("no worse");
});

test("a renamed tutor or prompt replaces the old one, and every tutor must hold up", async () => {
  const named = (rows: typeof base, tutor: string) => rows.map((row) => ({ ...row, tutor }));
  const before = [...named(base, "kept"), ...named(base, "v1")];
  const { verdict, contrasts } = await check(before, [...named(broken, "v2"), ...named(base, "kept")], { margin });
  expect(verdict).toBe("worse");
  expect(contrasts.map((row) => [row.tutor, row.versus, row.verdict])).toEqual([
    ["kept", "base", "no worse"],
    ["v2", "v1", "worse"],
  ]);
  expect(await check(before, named(base, "kept"), { margin })).toMatchObject({
    verdict: "cannot tell",
    reasons: [expect.stringContaining("v1 (base)")],
  });
  const [old, next] = ["old", "new"].map((prompt) => rowsOf(usual, { prompt }));
  expect(await check(old!, next!, { margin, column: { condition: "prompt" } })).toMatchObject({
    verdict: "no worse",
    contrasts: [{ versus: "prompt=old" }],
  });
  await expect(check(rowsOf(usual, { judge: "a" }), rowsOf(usual, { judge: "b" }), { margin })).rejects.toThrow(
    "different judges",
  );
});

test("a tutor cannot pass by giving a metric nothing to apply to", async () => {
  const metrics = [{ name: "helpful", value: "score", where: { spoke: true } }];
  const runWith = (spoke: boolean) =>
    scoredRun([...rowsOf(usual, { spoke: true }), ...rowsOf(usual, { tutor: "other", spoke })], metrics);
  expect(await verdictOf(runWith(true), runWith(false), { metric: "helpful", margin })).toBe("cannot tell");
  expect(await verdictOf(runWith(false), runWith(false), { metric: "helpful", margin })).toBe("no worse");
});

test("with by, a loss in one group is not hidden by a gain in another", async () => {
  const graded = (rows: typeof base) => rows.map((row, at) => ({ ...row, grade: at < 100 ? 3 : 4 }));
  const [before, after] = [graded(rowsOf((at) => Number(at < 100))), graded(rowsOf((at) => Number(at >= 40)))];
  expect(await verdictOf(before, after, { margin })).toBe("no worse");
  expect(await verdictOf(before, after, { margin, by: "grade" })).toBe("worse");
});

describe("the command", () => {
  const file = (rows: object[]) => scratchFile("scores.jsonl", rows);

  test("exits 0, 1 or 2, and 2 for any mistake", { tags: "slow" }, async () => {
    const [good, bad] = [file(base), file(broken)];
    const lines: [unknown[], number][] = [
      [[good, good, "--value", "score", "--margin", margin], 0],
      [[good, bad, "--metric", "score", "--margin", margin], 1],
      [[good, good, "--margin", 0.001], 2],
      [[good, bad], 2],
      [[good, "absent.csv", "--margin", margin], 2],
      [[good, bad, "--margin", margin, "--metric", "scroe"], 2],
    ];
    for (const [words, code] of lines) expect((await tutorlab(["check", ...words])).code, `${words}`).toBe(code);
  });

  test("keeps users' text as text in Markdown, and prints the library's result as JSON", async () => {
    const hostile = (rows: typeof base) =>
      rows.map((row) => ({ ...row, tutor: "<b>x</b>", item: `${row.item} | [a](http://b) *c* @d` }));
    const [before, after] = [file(hostile(base)), file(hostile(broken).slice(1))];
    const words = ["check", before, after, "--margin", margin];
    const html = await marked((await tutorlab([...words, "--format", "markdown"])).stdout);
    expect(html).toContain("<strong>Worse</strong>");
    expect(html).toMatch(/<td[^>]*>q1 \| \[a\]\(http:\/\/b\) \*c\* @/);
    expect(html).not.toMatch(/<(a|b|em)[ >]/);
    expect(JSON.parse((await tutorlab([...words, "--json"])).stdout)).toEqual(await check(before, after, { margin }));
  });
});
