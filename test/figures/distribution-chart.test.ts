import { expect, test } from "vitest";
import {
  distributionChart,
  posteriorChart,
  selectEstimates,
  termPosteriors,
  traceChart,
} from "../../src/figures/index.js";
import { fitMixedModel } from "../../src/stats/index.js";
import { draw } from "./draw.js";
import { estimate } from "./estimates.js";

test("values fall in the bin that they open, and the last bin holds the upper end", async () => {
  const rows = [{ ...estimate(), values: [0, 0.1, 0.3, 0.3, 0.7, 0.99, 1] }, estimate({ tutor: "unknown" })];
  const chart = distributionChart(rows, { domain: [0, 1], bins: 10 });
  expect(chart.data.values.map(({ histogram }) => histogram?.counts)).toEqual([
    [1, 1, 0, 2, 0, 0, 0, 1, 0, 2],
    undefined,
  ]);
  const { svg, places } = await draw(chart);
  // The dot stands on its histogram's base.
  const heights = svg
    .match(/<path d="(M[^"]*)" fill="#56b4e9"/)[1]
    .match(/(?<=,)[\d.]+/g)
    .map(Number);
  expect(Math.max(...heights)).toBeCloseTo(places("point")[0][1], 3);
});

test("stray values are refused, and each series gets a row for its histogram", () => {
  const row = (values, mode = "a") => ({ ...estimate({ group: { mode } }), values });
  expect(() => distributionChart([row([2])], { domain: [0, 1] })).toThrow(/value 2 does not lie from 0 to 1/);
  expect(() => distributionChart([row([0, Number.NaN])])).toThrow(/does not lie/);
  expect(distributionChart([row([0]), row([1], "b")]).data.values.map(({ _row }) => _row.trim())).toEqual([
    "a, a",
    "a, b",
  ]);
  expect(() => distributionChart([row([0])], { bins: 0 })).toThrow(/bins is 0/);
});

test("a fit's figures hold all its draws, and say when it did not converge", async () => {
  const fit = await fitMixedModel(
    [0, 1, 1, 1, 0, 1].map((y) => ({ y })),
    { formula: "y ~ 1", family: "bernoulli", draws: 20 },
  );
  const posterior = posteriorChart(termPosteriors(fit, { source: "simulated" }));
  expect(posterior.data.values[0].histogram.counts.reduce((sum, count) => sum + count)).toBe(80);
  const trace = traceChart(fit, { term: "Intercept", source: "simulated" });
  expect(trace.data.values).toHaveLength(80);
  for (const chart of [posterior, trace]) {
    const { note, caption } = await draw(chart);
    expect(note).toMatch(/^Simulated.* See warning in caption/);
    expect(caption).toContain("did not converge");
  }
  expect(() => traceChart(fit, { term: "x" })).toThrow(/no term "x"; it has Intercept/);
});

test("a selection takes just the groups named", () => {
  const groups = [{}, { mode: "a" }, { mode: "b" }, { mode: "a", judge: "j" }, { domain: "a" }];
  const rows = [...groups.map((group) => estimate({ group })), estimate({ metric: "other" })];
  const chosen = (selection) => selectEstimates(rows, selection).map((row) => rows.indexOf(row));
  expect([chosen({}), chosen({ metric: "accuracy" }), chosen({ by: ["mode"] })]).toEqual([[0, 5], [0], [1, 2]]);
  expect([chosen({ where: { mode: "a" } }), chosen({ by: ["judge"], where: { mode: "a" } })]).toEqual([[1], [3]]);
});
