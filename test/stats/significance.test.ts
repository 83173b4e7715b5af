import fc from "fast-check";
import { expect, test } from "vitest";
import { holm, mcnemarTest, permutationTest, Random, rankIntervals, sampleSize } from "../../src/stats/index.js";
import { build, mean } from "./helpers.js";

const columns = { a: "a", b: "b" };
const outcomes = (wins, losses) => build(wins + losses + 3, (index) => ({ a: index < wins, b: index >= wins + 3 }));

test("on 0/1 rows the exact sign-flip test is McNemar's", () => {
  fc.assert(
    fc.property(fc.nat(8), fc.nat(8), (wins, losses) => {
      const rows = outcomes(wins, losses);
      expect(permutationTest(rows, columns).p).toBeCloseTo(mcnemarTest(rows, columns).p, 10);
    }),
    { seed: 1 },
  );
  const rows = outcomes(60, 42);
  expect(permutationTest(rows, { ...columns, resamples: 100_000 }).p).toBeCloseTo(mcnemarTest(rows, columns).p, 2);
});

test("signs flip by whole clusters", () => {
  const rows = build(40, (index) => ({ a: 1, b: 0, lesson: index % 4 }));
  expect(permutationTest(rows, { ...columns, cluster: "lesson" })).toMatchObject({ estimate: 1, p: 2 / 16 });
  expect(permutationTest(rows, columns).p).toBe(1 / 10_001);
});

test("bad input is named", () => {
  expect(() => mcnemarTest([{ a: 0.5, b: 1 }], columns)).toThrow(/"a", row 1: 0.5 is not 0 or 1/);
  expect(() => permutationTest([{ a: 1, b: null }], columns)).toThrow(/No row has both/);
  expect(() => holm([0.1, null])).toThrow(/p-value 2 is null/);
  expect(() => sampleSize(outcomes(2, 2), { ...columns, difference: 0 })).toThrow(/difference is 0/);
});

test("a rank is narrowed only by differences that survive correction", () => {
  const ranks = rankIntervals([
    { a: "best", b: "middle", estimate: 0.1, p: 0.04 },
    { a: "best", b: "worst", estimate: 0.3, p: 0.001 },
    { a: "worst", b: "middle", estimate: -0.2, p: 0.2 },
  ]);
  expect(ranks).toEqual([
    { name: "best", rank: 1, lower: 1, upper: 1 },
    { name: "middle", rank: 2, lower: 1, upper: 3 },
    { name: "worst", rank: 3, lower: 2, upper: 3 },
  ]);
});

test("a study of the size that a pilot asks for has the power asked for", () => {
  const random = new Random(1);
  const study = (lessons, gap) =>
    build(lessons, (lesson) => {
      const rate = 0.5 + gap + 0.5 * (random.uniform() - 0.5);
      return build(3, () => ({ lesson, a: random.uniform() < rate, b: random.uniform() < 0.5 }));
    }).flat();
  const options = { ...columns, cluster: "lesson" };
  const size = sampleSize(study(3000, 0), { ...options, difference: 0.12 });
  expect(size.needed).toBe(3 * size.neededClusters);
  expect([size.lower < size.needed, size.needed < size.upper]).toEqual([true, true]);
  const found = build(1000, (seed) => {
    return Number(permutationTest(study(size.neededClusters, 0.12), { ...options, resamples: 999, seed }).p <= 0.05);
  });
  expect(Math.abs(mean(found) - 0.8)).toBeLessThan(0.05);
});

test("a pilot without variation gives no size", () => {
  expect(sampleSize(outcomes(0, 0), { ...columns, difference: 0.1 })).toMatchObject({
    needed: null,
    warnings: [expect.stringMatching(/larger/)],
  });
});
