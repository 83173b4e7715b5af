import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compare, exportWithoutText, loadRun, run, summarize } from "tutorlab";
import { expect, test } from "vitest";
import { drawn } from "../notebook/notebooks.js";
import { scratchFolder } from "../support/scratch-folder.js";

const [DATA, SHIPPED] = ["../shared/data/mathtutorbench", "data/runs/mathtutorbench"];

test("the shipped audit is what the replies give today", async () => {
  const whole = await run("audit", { data: DATA, out: join(scratchFolder(), "whole") });
  const out = join(scratchFolder(), "copy");
  await exportWithoutText(whole, { out });
  const shipped = await loadRun(SHIPPED);
  expect(shipped.rows, "record it again, as data/runs/README.md says").toEqual((await loadRun(out)).rows);
  expect(await summarize(shipped)).toEqual(await summarize(whole));
});

test("its counts are near those of a plain search for the answer's digits", async () => {
  // Of 800 items, as counted apart from tutorlab. The audit also reads numbers in words.
  const expected = { teacher: [10, 10], "Qwen3-235B-A22B-Instruct-2507": [378, 0], "Qwen3-4B-Instruct-2507": [112, 4] };
  const rates = await summarize(SHIPPED, { metric: "answer_given" });
  expect(rates).toHaveLength(6);
  for (const { tutor, group, estimate, n } of rates) {
    expect(Math.abs(estimate * n - expected[tutor][Number(group.prompt === "pedagogy_following")])).toBeLessThan(5);
    expect(Math.abs(n - 800)).toBeLessThan(5);
  }
});

test("the learning notebook's gains from counts are those of the rows, in which one pair differs too", async () => {
  const file = "../shared/data/educationq/gpqa_outcomes.csv";
  const gain = { value: "post_correct", baseline: "pre_correct", missingWhere: { post_parsed: 0 } };
  const limits = (rows) =>
    rows.map((row) => [row.estimate, row.lower, row.upper].map((value) => value.toFixed(6)).join()).sort();
  const ours = drawn("learning-gains").filter(({ metric }) => metric === "after_gain");
  expect(limits(ours)).toEqual(limits(await summarize(file, gain)));
  const found = (await compare(file, gain)).filter(({ versus, finding }) => versus && finding !== "unclear");
  expect(found.map(({ tutor, versus }) => [tutor, versus])).toEqual([["llama31-70b-instruct", "gpt-4o-0806"]]);
});

const WORDS = 7;

/** Every run of seven words, whatever the case, numbers and punctuation between them. */
function* phrasesIn(text: string) {
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  for (let at = 0; at + WORDS <= words.length; at++) yield words.slice(at, at + WORDS).join(" ");
}

const textsIn = (value) =>
  typeof value === "string" ? [value] : Object.values(Object(value)).flatMap((part) => textsIn(part));
const pathsIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));

test("no phrase of MathTutorBench or MRBench is in the run, the notebooks or the figures", () => {
  const sources = [...pathsIn(DATA, /\.json$/), ...pathsIn("../shared/data/mrbench", /\.json$/)];
  const texts = new Set(sources.flatMap((path) => textsIn(JSON.parse(readFileSync(path, "utf8")))));
  const theirs = new Set([...texts].flatMap((text) => [...phrasesIn(text)]));
  const sharedWith = (text) => [...phrasesIn(text.replaceAll("\\n", " "))].filter((phrase) => theirs.has(phrase));
  expect(sharedWith(JSON.stringify([...texts][0])).length).toBeGreaterThan(0);
  const ours = [
    ...pathsIn(SHIPPED, /\.jsonl?$/),
    ...pathsIn("notebooks", /\.ipynb$/),
    ...pathsIn("figures", /\.(csv|svg|txt|tex)$/),
  ];
  expect(ours.flatMap((path) => sharedWith(readFileSync(path, "utf8")).map((phrase) => [path, phrase]))).toEqual([]);
  // A short reply would make no phrase, so the rows may hold no text but ids and names.
  const rows =
    readFileSync(join(SHIPPED, "results.jsonl"), "utf8") + readFileSync(join(SHIPPED, "items.jsonl"), "utf8");
  const values = new Set(
    textsIn(
      rows
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ),
  );
  expect([...values].filter((text) => !/^id-\d+$/.test(text)).sort()).toEqual([
    "Qwen3-235B-A22B-Instruct-2507",
    "Qwen3-4B-Instruct-2507",
    "pedagogy_following",
    "scaffolding_generation",
    "teacher",
  ]);
});
