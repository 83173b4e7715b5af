import { describe, expect, test } from "vitest";
import { placePoints } from "../../src/figures/points.js";
import { checkJudges, compare, meanInterval, sampleForLabelling, summarize } from "../../src/index.js";
import { momentsRun, only, times } from "../judging/scripted-runs.js";
import { scoredRun, simulate } from "./scored-runs.js";

const limits = ({ lower, upper }) => [lower, upper].map((limit) => limit && Number(limit.toFixed(12)));
const intervalOf = (values, range = [0, 1]) =>
  meanInterval(
    values.map((value) => ({ value })),
    { value: "value", range },
  );
const rankOf = (rows, metric, tutor) => {
  const { estimate, lower, upper } = only(rows, `${metric}_rank`, { tutor });
  return [estimate, lower, upper];
};
const rowsOf = (tutor, count, outcome) => times(count, (item) => ({ item, tutor, ...outcome(item) }));

describe("a worse tutor that is cut off on the hard half", () => {
  const study = (missing) =>
    scoredRun([
      ...rowsOf("cut", 200, (item) => (item < 100 ? { score: item % 4 > 0 } : { missing })),
      ...rowsOf("honest", 200, (item) => ({ score: item < 100 })),
    ]);

  test.each(["truncated", "refused", "blank", "unreadable", "context_overflow", "rejected", "timeout", null])(
    "has an interval from the worst to the best that %s rows could have been, and is not sorted first",
    async (reason) => {
      const estimates = await summarize(study(reason));
      const cut = only(estimates, "score", { tutor: "cut" });
      expect(cut).toMatchObject({ estimate: 0.75, n: 100, missing: 100, worstCase: 0.375 });
      expect(cut.lower).toBeCloseTo(intervalOf(times(200, (item) => item < 75)).lower, 12);
      expect(cut.upper).toBeCloseTo(intervalOf(times(200, (item) => item < 175)).upper, 12);
      expect(placePoints(estimates, { sort: "value" }).rows).toEqual(["honest", "cut"]);
    },
  );

  test.each(["not_run", "unavailable"])("is not widened for %s rows", async (reason) => {
    const cut = only(await summarize(study(reason)), "score", { tutor: "cut" });
    expect(limits(cut)).toEqual(limits(intervalOf(times(100, (item) => item < 75))));
    expect(cut).toMatchObject({ missing: 100, bounds: { low: 0.375, high: 0.875 } });
    expect(cut).not.toHaveProperty("worstCase");
  });
});

test("refusing half the tasks wins no finding and no first place, but a few refusals hide no large lead", async () => {
  const contrasts = (answered) =>
    compare(
      scoredRun([
        ...rowsOf("honest", 200, (item) => ({ score: item % 5 < 3 })),
        ...rowsOf("refuser", 200, (item) => (item < answered ? { score: true } : { missing: "refused" })),
      ]),
    );
  const half = await contrasts(100);
  expect(only(half, "score")).toMatchObject({ estimate: 0.4, finding: "unclear", p: 1, n: 100, missing: 100 });
  expect([rankOf(half, "score", "honest"), rankOf(half, "score", "refuser")]).toEqual([
    [1, 1, 2],
    [2, 1, 2],
  ]);
  const few = await contrasts(195);
  expect(only(few, "score").finding).toBe("higher");
  expect(rankOf(few, "score", "refuser")).toEqual([1, 1, 1]);
});

describe("lost rows are allowed for in", () => {
  const halfLost = (known, lost = {}) =>
    rowsOf("tutor", 100, (item) => (item < 50 ? known : { ...lost, missing: "refused" }));
  const summary = async (rows, metric) => (await summarize(scoredRun(rows, [{ name: "metric", ...metric }])))[0];

  test("a ratio, by its denominators, or else over the whole range", async () => {
    const metric = { value: "right", per: "tries" };
    const known = await summary(halfLost({ right: 3, tries: 3 }, { tries: 1 }), metric);
    expect(known).toMatchObject({ estimate: 1, worstCase: 0.75, upper: 1 });
    expect(known.lower).toBeGreaterThan(0.6);
    expect(limits(await summary(halfLost({ right: 3, tries: 3 }), metric))).toEqual([0, 1]);
  });

  test("a mean over a list, whose known records still count", async () => {
    const metric = { over: "marks", value: "passed" };
    const marks = (...values) => ({ marks: values.map((passed) => ({ passed })) });
    expect((await summary(halfLost(marks(true, true), marks(true, null)), metric)).worstCase).toBe(0.75);
    expect(limits(await summary(halfLost(marks(true, true)), metric))).toEqual([0, 1]);
  });

  test("a filter that cannot place them", async () => {
    const row = await summary(halfLost({ spoke: true, kind: true }), { value: "kind", where: { spoke: true } });
    expect(row).toMatchObject({ estimate: 1, worstCase: 0.5 });
  });

  test("a metric with an open end, which then has no limit there and no finding", async () => {
    const rows = rowsOf("cut", 100, (item) => (item < 99 ? { words: 10 + (item % 3) } : { missing: "truncated" }));
    const metric = { value: "words", range: [0, null] };
    expect(limits(await summary(rows, metric))).toEqual([expect.closeTo(10.5, 0), null]);
    expect(await summary(rows, { ...metric, range: null })).toMatchObject({
      lower: null,
      upper: null,
      worstCase: null,
    });
    const contrast = async (words) => {
      const others = rowsOf("other", 100, (item) => ({ words: words + (item % 2) }));
      return (await compare(scoredRun([...others, ...rows], [{ name: "words", ...metric }])))[0].finding;
    };
    expect([await contrast(50), await contrast(2)]).toEqual(["unclear", "higher"]);
  });

  test("a panel, for the failing judge's share alone", async () => {
    const rows = [
      ...rowsOf("tutor", 100, () => ({ judge: "steady", score: 1 })),
      ...halfLost({ score: 1 }).map((row) => ({ ...row, judge: "failing" })),
    ];
    const estimates = await summarize(scoredRun(rows));
    expect(estimates.map(({ group, worstCase }) => [group.judge, worstCase])).toEqual([
      [undefined, 0.75],
      ["steady", undefined],
      ["failing", 0.5],
    ]);
  });

  test("discrimination, and not in the metrics of a scorer that has its values", async () => {
    const rows = times(200, (number) => {
      const gold = number % 2 ? "rigor" : "scaffolding";
      const blind = number < 100 ? { blindLabel: gold, blindOverscaffolded: false } : { missing: "unreadable" };
      return { item: `m${number}`, gold, label: "both", scorers: ["published", "blind"], ...blind };
    });
    const estimates = await summarize(momentsRun(rows), { detail: false });
    expect(only(estimates, "discrimination")).toMatchObject({ estimate: 1, worstCase: 0, upper: 1 });
    expect(only(estimates, "discrimination").lower).toBeLessThan(-0.1);
    expect(limits(only(estimates, "avoids_overscaffolding"))).toEqual(limits(intervalOf(Array(200).fill(1))));
  });

  test("a score that people's labels correct", async () => {
    const corrected = async (missing) => {
      const run = momentsRun(times(200, (at) => ({ item: `m${at}`, ...(at < 100 ? { label: "both" } : { missing }) })));
      const labels = (await sampleForLabelling(run, { size: 60 })).map((task) => ({
        ...{ case: task.case, verdict: task.verdict, rater: "script" },
        label: task.verdict === "action" ? "both" : "no",
      }));
      return only(await checkJudges(run, { labels }), "corrected_appropriate_scaffolding");
    };
    expect((await corrected("unavailable")).lower).toBeGreaterThan(0.8);
    expect((await corrected("refused")).lower).toBeLessThan(0.5);
  });

  test("strategy shares, their diversity and their tests", async () => {
    const rows = times(200, (number) => ({
      ...{ item: `m${number}`, gold: number % 2 ? "rigor" : "scaffolding", scorers: ["strategies"] },
      ...(number < 100 ? { strategies: [{ category: "A" }] } : { missing: "refused" }),
    }));
    const estimates = await summarize(momentsRun(rows), { resamples: 50 });
    expect(only(estimates, "strategy_share", { strategy: "A" }).lower).toBeLessThan(0.5);
    expect(only(estimates, "strategy_share", { strategy: "B" }).upper).toBeGreaterThan(0.5);
    // Half in one category and the rest spread over the other twelve would have 2.79 bits.
    expect(only(estimates, "strategy_diversity").upper).toBeGreaterThan(2.79);
    expect(only(estimates, "situation_kl", { direction: "mean" }).p).toBeUndefined();
  });
});

test("intervals cover when failures depend on difficulty, and would not if those were taken as random", {
  tags: "slow",
}, async () => {
  const design = { failure: "the hardest half", lessons: 30, itemsEach: 2, replicates: 40 };
  const { score, contrast, findings } = await simulate(design);
  expect(Math.min(score, contrast, 1 - findings)).toBeGreaterThanOrEqual(0.93);
  expect((await simulate({ ...design, reason: "unavailable" })).score).toBeLessThan(0.5);
});

describe("side by side", () => {
  const outcome = (item) => ({ score: item >= 20 });
  const first = rowsOf("first", 40, outcome);
  const figures = async (rows, options, models) =>
    (await summarize(scoredRun(rows, undefined, models), options)).map(({ estimate, n, missing, setAside = 0 }) => [
      estimate,
      n,
      missing,
      setAside,
    ]);

  test("identical tutors get one score, on the items that they share, unless all are asked for", async () => {
    const rows = [...first, ...rowsOf("second", 20, outcome)];
    expect(await figures(rows)).toEqual([
      [0, 20, 0, 20],
      [0, 20, 0, 0],
    ]);
    expect((await summarize(scoredRun(rows)))[0].warnings).toEqual([expect.stringMatching(/set aside.*: 20\./)]);
    expect((await figures(rows, { items: "all" }))[0]).toEqual([0.5, 40, 0, 0]);
    await expect(figures(rows, { items: "own" })).rejects.toThrow("shared, all");
  });

  test("items still to come are not shared, and still count as missing", async () => {
    const second = rowsOf("second", 40, (item) => (item < 20 ? outcome(item) : { missing: "not_run" }));
    expect(await figures([...first, ...second])).toEqual([
      [0, 20, 0, 20],
      [0, 20, 20, 0],
    ]);
  });

  test.each([
    ["has not started", rowsOf("second", 5, () => ({ missing: "not_run" }))],
    ["has only failed", rowsOf("second", 5, () => ({ missing: "unavailable" }))],
    ["refuses some", rowsOf("second", 40, (item) => (item < 5 ? outcome(item) : { missing: "refused" }))],
    ["has other items", rowsOf("second", 5, (item) => ({ item: 100 + item, score: 1 }))],
    ["is a study's people", rowsOf("people", 5, outcome)],
  ])("a tutor that %s takes no item from the others", async (_, rows) => {
    const [own] = await figures([...first, ...rows], {}, { people: { model: "policy", unit: "participant" } });
    expect(own).toEqual([0.5, 40, 0, 0]);
  });

  test("items weigh the same whatever their repeats", async () => {
    const repeated = (tutor, passes) =>
      times(40, (item) =>
        times(item < 20 ? 5 : 1, (repeat) => ({ item, repeat, tutor, score: passes(item), even: item % 2 === 0 })),
      ).flat();
    const metrics = [
      { name: "score", value: "score" },
      { name: "once", value: "score", where: { repeat: 0 } },
      { name: "filtered", value: "score", where: { even: true } },
    ];
    const run = scoredRun([...repeated("never", () => false), ...repeated("early", (item) => item < 20)], metrics);
    for (const rows of [await summarize(run), await compare(run)]) {
      for (const { name } of metrics) expect(only(rows, name, { tutor: "early" }).estimate).toBeCloseTo(0.5, 12);
    }
  });
});
