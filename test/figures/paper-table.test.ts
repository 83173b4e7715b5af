import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compare, momentsScores, published, saveNumbers, saveTable, summarize } from "../../src/index.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { estimate } from "./estimates.js";

async function saved(save, data, name, options) {
  const path = join(scratchFolder(), name);
  await save(data, path, options);
  return readFileSync(path, "utf8");
}
const markdown = (rows, options) => saved(saveTable, rows, "t.md", options);
const macros = (numbers, options) => saved(saveNumbers, numbers, "n.tex", options);

test("conditions become columns, under plain names, and each value keeps its own n and warning", async () => {
  const rows = ["plain", "aware"].flatMap((mode) =>
    ["x:a", "b", "c"].map((tutor) => estimate({ tutor, metric: "answer_given", group: { mode } })),
  );
  Object.assign(rows[1], { n: 38, missing: 2, warnings: ["Few units."] });
  const text = await markdown(rows, {
    columns: "mode",
    percent: true,
    digits: 0,
    labels: { "x:a": "A", tutor: "Model" },
  });
  expect(text.split("\n").slice(0, 6)).toEqual([
    "| Model | Answer given (%): plain | Answer given (%): aware |",
    "| :-- | --: | --: |",
    "| A | 50 [25, 75] | 50 [25, 75] |",
    "| b | 50 [25, 75] n = 38/40 (1) | 50 [25, 75] |",
    "| c | 50 [25, 75] | 50 [25, 75] |",
    "| n | 40 | 40 |",
  ]);
  expect(text).toMatch(/Source: simulated.*95% CI.*one unit missing.*\(1\) Warning: Few units/s);
});

test("every estimate is printed once, even where several would share a cell", async () => {
  const name = fc.constantFrom("a", "b", "c");
  const fields = fc.record({ tutor: name, metric: name, group: fc.record({ mode: name }, { requiredKeys: [] }) });
  const property = fc.asyncProperty(
    fc.array(fields, { minLength: 1, maxLength: 30 }),
    fc.boolean(),
    async (own, across) => {
      const rows = own.map((one, at) => estimate({ ...one, estimate: 7000 + at }));
      for (const file of ["t.md", "t.tex"]) {
        const text = await saved(saveTable, rows, file, { columns: across ? "tutor" : [], width: "acl" });
        expect(text.match(/70\d\d/g).sort()).toEqual(rows.map((row) => String(row.estimate)));
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("bold follows the findings, not the highest value", async () => {
  const passes = { first: (at) => at % 10 > 0, second: (at) => at % 8 > 0, last: (at) => at % 5 === 0 };
  const rows = Object.entries(passes).flatMap(([tutor, pass]) =>
    Array.from({ length: 80 }, (_, at) => ({ tutor, item: at, passed: Number(pass(at)) })),
  );
  const bold = async (own, more = []) => {
    const [scores, comparison] = await Promise.all(
      [summarize, compare].map((analyse) => analyse(own, { value: "passed" })),
    );
    return markdown([...scores, ...more.map((tutor) => ({ ...scores[0], tutor }))], { comparison });
  };
  const names = (text) => [...text.matchAll(/^\| (\w+) \| \*\*/gm)].map(([, name]) => name);
  expect(names(await bold(rows))).toEqual(["first", "second"]);
  expect(names(await bold(rows.filter(({ tutor }) => tutor !== "last")))).toEqual([]);
  expect(await bold(rows, ["added"])).toContain("Not compared: added.");
  await expect(markdown([estimate(), estimate({ tutor: "b" })], { comparison: [] })).rejects.toThrow("ranks none");
});

test("a contrast shows both sides, its finding and its p, and no rounding contradicts them", async () => {
  const fields = {
    group: { mode: "aware" },
    versus: "mode=plain",
    estimate: 0.1,
    lower: 0.0002,
    finding: "higher",
    p: 0.0498,
  };
  expect(await markdown([estimate(fields)], { digits: 2 })).toContain(
    "| a | aware | plain | 0.10 [0.0002, 0.75] higher p \\< 0.05 |",
  );
});

test("only fractions become percentages, and few are not rounded to none", async () => {
  const rows = [
    estimate({ estimate: 0.003 }),
    estimate({ metric: "words", estimate: 42.4 }),
    estimate({ metric: "x_rank", estimate: 1 }),
  ];
  expect(await markdown(rows, { percent: true, digits: 0 })).toMatch(
    /Accuracy \(%\) \| Words \| X rank .*\| 0\.3 .*\| 42 .*\| 1 /s,
  );
  expect(await markdown([{ name: "a", count: 1, share: 0.25 }], { percent: true })).toMatch(
    /share \(%\).*\| a \| 1 \| 25\.0 \|/s,
  );
});

test("a tutor without conditions stands in each column", async () => {
  const text = await markdown(momentsScores(published("moments")), { columns: "mode" });
  expect(text).toMatch(/\| People \| (0\.\d+ [^|]*)\| \1\|.*People: one value stands for every condition/s);
  expect(text).not.toContain("Overall");
});

test("published values keep their citation and their signs", async () => {
  expect(await markdown(published("intbench"))).toMatch(/≈.*Source: published.*Citation: .*read off a chart/s);
});

test.each([
  [{ columns: "mode" }, "t.tex", /"mode", which is not one of .*tutor/],
  [{ percent: "acuracy" }, "t.tex", /"acuracy", which is not one of accuracy/],
  [{ digits: 1.5 }, "t.tex", /digits/],
  [{ width: "icml" }, "t.tex", /not one of/],
  [{ digits: 2 }, "t.csv", /data in full/],
])("a table refuses %o", (options, name, message) =>
  expect(saved(saveTable, [estimate()], name, options)).rejects.toThrow(message),
);

test("an estimate gives a macro for each of its parts", async () => {
  const gain = estimate({ estimate: -0.125, versus: "b", p: 0.0002, finding: "lower", lower: null, upper: null });
  const text = await macros(
    { gpt4_rate: [estimate()], gain, count: 6, kappa: 0.6149, who: "R&D" },
    { percent: true, digits: 1 },
  );
  const defined = Object.fromEntries(
    [...text.matchAll(/^\\newcommand\{\\(\w+)\}\{(.*)\}$/gm)].map(([, ...pair]) => pair),
  );
  expect(defined).toMatchObject({
    ...{ gptFourRate: "50.0\\%", gptFourRateCI: "{[}25.0, 75.0]", gptFourRateLower: "25.0\\%", gptFourRateN: "40" },
    ...{
      gain: "\\ensuremath{{-}}12.5~points",
      gainP: "\\ensuremath{p < 0.001}",
      gainFinding: "lower",
      gainSource: "simulated",
    },
    ...{ count: "6", kappa: "0.6", who: "R\\&D" },
  });
  expect(defined).not.toHaveProperty("gainCI");
  expect(await macros({ lost: estimate({ estimate: null }) })).toContain("{\\lost}{(no estimate)}");
});

test.each([
  [{ best: undefined }, /"best" is undefined/],
  [{ best: Number.NaN }, /"best" is NaN/],
  [{ best: [estimate(), estimate()] }, /holds 2 estimates/],
  [{ best: estimate(), bestN: 3 }, /both give \\bestN/],
  [{ "a}\\b": 1 }, /cannot name a macro/],
  [estimate(), /give each number a name/],
])("saveNumbers refuses case %#", (numbers, message) => expect(macros(numbers)).rejects.toThrow(message));
