import { expect, test } from "vitest";
import { auditScores } from "../../../src/benchmarks/audit/figures.js";
import { auditChart, run, summarize } from "../../../src/index.js";
import { draw } from "../../figures/draw.js";
import { estimate } from "../../figures/estimates.js";
import { scratchFolder } from "../../support/scratch-folder.js";

test("an audit's main figure has rates in percent beside a count of words", async () => {
  const scores = auditScores(await summarize(await run("audit", { out: scratchFolder() })));
  const { texts } = await draw(auditChart(scores));
  const printed = (metric, print) => scores.filter((row) => row.metric === metric).map((row) => print(row.estimate));
  const values = [
    ...printed("question_rate", (value) => `${Math.round(value * 100)}%`),
    ...printed("words_per_turn", (value) => value.toFixed(1)),
  ];
  expect(values.length).toBeGreaterThan(1);
  expect(texts).toEqual(expect.arrayContaining(["Gives the answer", "Asks a question", "Words per turn", ...values]));
});

test("a measure that applies to no turn is left out, but not one whose turns are missing", () => {
  const rows = [0, 5].map((missing) => estimate({ metric: "answer_given", estimate: null, n: 0, missing }));
  expect(auditScores(rows)).toEqual([rows[1]]);
});
