import fc from "fast-check";
import { expect, test } from "vitest";
import { divergenceTest, entropy, jensenShannonDivergence, klDivergence, Random } from "../../src/stats/index.js";
import { build, mean } from "./helpers.js";

const options = { categories: ["hint", "answer"], group: "side", a: 0, b: 1, resamples: 199 };
const unit = (hint, side, lesson) => ({ hint, answer: 1 - hint, side, lesson });

test("Jensen-Shannon is the entropy of the mixture less the mean entropy", () => {
  const shares = fc.integer({ min: 0, max: 20 }).map((count) => [count / 20, 1 - count / 20]);
  fc.assert(
    fc.property(shares, shares, (a, b) => {
      const expected = entropy([a[0] + b[0], a[1] + b[1]]) - (entropy(a) + entropy(b)) / 2;
      expect(jensenShannonDivergence(a, b)).toBeCloseTo(expected, 12);
    }),
    { seed: 1 },
  );
});

test("smoothing makes KL finite, and bad counts are named", () => {
  expect(klDivergence([1, 1], [2, 0])).toBe(Infinity);
  expect(klDivergence([1, 1], [2, 0], { smoothing: 1 })).toBe(klDivergence([2, 2], [3, 1]));
  expect(() => entropy([1, null])).toThrow(/Category 2 has the count null/);
  expect(() => entropy([0, 0])).toThrow(/All the counts are 0/);
  expect(() => klDivergence([1], [1, 1])).toThrow(/1 and 2 categories/);
});

test("a real difference stands above the baseline, in any order of rows", () => {
  const rows = [...build(40, (index) => unit(index % 2 ? 0.9 : 0.2, index % 2)), { hint: null, answer: 1, side: 0 }];
  const result = divergenceTest(rows, options);
  expect(result).toMatchObject({ n: 40, missing: 1, p: 1 / 200 });
  expect(result.estimate).toBeCloseTo(jensenShannonDivergence([2, 8], [9, 1]), 12);
  expect(result.baseline.upper).toBeLessThan(result.estimate / 2);
  expect(divergenceTest(rows.toReversed(), options)).toEqual(result);
  expect(divergenceTest(rows, { ...options, b: 2 })).toMatchObject({ estimate: null, p: null });
});

test("lessons that differ, with groups that do not, give no false findings when clustered", () => {
  const random = new Random(1);
  const studies = build(300, () =>
    build(16, (lesson) => {
      const habit = random.uniform();
      const side = (index) => (lesson < 4 ? index % 2 : lesson % 2);
      return build(6, (index) => unit(Number(random.uniform() < habit), side(index), lesson));
    }).flat(),
  );
  const falseFindings = (cluster) =>
    mean(studies.map((rows, seed) => Number(divergenceTest(rows, { ...options, cluster, seed }).p <= 0.05)));
  expect(falseFindings("lesson")).toBeLessThan(0.075);
  expect(falseFindings(undefined)).toBeGreaterThan(0.1);
});
