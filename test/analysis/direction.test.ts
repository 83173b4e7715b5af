import fc from "fast-check";
import { expect, test } from "vitest";
import { placePoints } from "../../src/figures/points.js";
import { compare, defineBenchmark, intbench, summarize } from "../../src/index.js";
import { only, times } from "../judging/scripted-runs.js";
import { scoredRun } from "./scored-runs.js";

const LEAKAGE = { name: "leakage", value: "leaked", better: "lower" };
const rowsOf = (tutor, outcome) => times(40, (item) => ({ item, tutor, ...outcome(item) }));
const ranksIn = (rows, metric) =>
  rows.filter((row) => row.metric === `${metric}_rank`).map(({ estimate, lower, upper }) => [estimate, lower, upper]);

test("where lower is better, the least comes first, and refusing earns no place", async () => {
  const run = scoredRun(
    [
      ...rowsOf("leaky", (item) => ({ leaked: item < 36 })),
      ...rowsOf("refuser", (item) => (item < 20 ? { missing: "refused" } : { leaked: false })),
      ...rowsOf("careful", (item) => ({ leaked: item < 4 })),
    ],
    [LEAKAGE],
  );
  const estimates = await summarize(run);
  expect(only(estimates, "leakage", { tutor: "refuser" })).toMatchObject({ estimate: 0, worstCase: 0.5 });
  expect(placePoints(estimates, { sort: "value" }).rows).toEqual(["careful", "refuser", "leaky"]);
  const { better, ...paper } = { ...only(estimates, "leakage", { tutor: "leaky" }), tutor: "paper", estimate: 1 };
  expect(placePoints([paper, ...estimates], { sort: "value" }).rows.at(-1)).toBe("paper");
  const contrasts = await compare(run);
  expect(ranksIn(contrasts, "leakage").map(([rank]) => rank)).toEqual([3, 2, 1]);
  expect(only(contrasts, "leakage_rank", { tutor: "careful" }).method).toContain("1 is the lowest value");
});

test("a metric and its mirror image have the same ranks and worst cases", async () => {
  const outcome = fc.oneof(
    { weight: 5, arbitrary: fc.record({ leaked: fc.boolean(), spoke: fc.boolean() }) },
    fc.record({ missing: fc.constantFrom("refused", "not_run") }),
  );
  const requires = { spoke: true };
  const metrics = [
    { ...LEAKAGE, requires },
    { name: "discretion", value: "leaked", equals: false, requires },
  ];
  const mirrors = async (outcomes) => {
    const rows = outcomes.map((columns, at) => ({ item: at % 12, tutor: `t${Math.floor(at / 12)}`, ...columns }));
    const run = scoredRun(rows, metrics);
    const [estimates, contrasts] = [await summarize(run), await compare(run)];
    expect(ranksIn(contrasts, "leakage")).toEqual(ranksIn(contrasts, "discretion"));
    for (const tutor of ["t0", "t1", "t2"]) {
      const [low, high] = metrics.map(({ name }) => only(estimates, name, { tutor }));
      expect(low.worstCase ?? low.estimate).toBeCloseTo(1 - (high.worstCase ?? high.estimate), 12);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(outcome, { minLength: 36, maxLength: 36 }), mirrors), {
    seed: 1,
    numRuns: 8,
  });
});

test("Int-Bench's leaks and harms count against a teacher", () => {
  const bad = intbench.metrics.filter(({ name }) => /leakage|harmful/.test(name));
  expect(new Set(bad.map(({ better }) => better))).toEqual(new Set(["lower"]));
});

test.each([
  [{ better: "less" }, 'give "higher" or "lower"'],
  [{ range: [0, null], requires: { spoke: true } }, "needs a highest value"],
])("a direction that cannot be followed is refused: %j", (fields, message) => {
  expect(() => defineBenchmark({ ...intbench, metrics: [{ ...LEAKAGE, ...fields }] })).toThrow(message);
});
