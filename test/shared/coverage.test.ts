import { describe, expect, test } from "vitest";
import { cellsOf, coverage, readDesigns, relativeWidth, SCENARIOS } from "../../bench/coverage-simulation.mjs";

const designs = await readDesigns(
  new URL("../../../shared/data/tutormoments/balanced_520_labels.csv", import.meta.url),
);

describe.each(Object.keys(SCENARIOS))("%s", (scenario) => {
  test.each(designs)("default intervals cover at least 93% in every cell: $name", ({ clusters }) => {
    const results = cellsOf(scenario).map((cell) => ({ ...cell, covered: coverage(clusters, cell) }));
    expect(results.filter(({ covered }) => covered < 0.93)).toEqual([]);
  });

  test.each(designs.slice(0, 2))("at middling rates they are within 15% of percentile width: $name", ({ clusters }) => {
    const results = cellsOf(scenario, [0.3, 0.5, 0.7]).map((cell) => ({
      ...cell,
      width: relativeWidth(clusters, cell),
    }));
    expect(results.filter(({ width }) => !(width <= 1.15))).toEqual([]);
  });
});

test("the simulation catches the percentile bootstrap's shortfall on rare outcomes", () => {
  const { clusters } = designs[0];
  expect([clusters.length, new Set(clusters).size]).toEqual([260, 87]);
  const cell = { scenario: "rate", rate: 0.02, correlation: 0.3 };
  expect(coverage(clusters, cell, { method: "percentile", resamples: 1000 }, 500)).toBeLessThan(0.9);
});
