import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { placePoints } from "../../src/figures/points.js";
import { compare, momentsScores, Random, summarize } from "../../src/index.js";
import { momentsRun, only, times } from "../judging/scripted-runs.js";
import { scoredRun } from "./scored-runs.js";

const METRICS = [
  { name: "passed", value: "passed" },
  { name: "ratio", value: "grade", where: { passed: true } },
  { name: "open", value: "grade", range: null },
  { name: "guarded", value: "grade", requires: { passed: true } },
];

const studies = fc.record({
  skills: fc.array(fc.constantFrom(0, 0.2, 0.4, 0.5, 0.7, 1), { minLength: 2, maxLength: 4 }),
  items: fc.integer({ min: 1, max: 50 }),
  itemsEach: fc.integer({ min: 1, max: 4 }),
  failing: fc.constantFrom(0, 0, 0.03, 0.3),
  seed: fc.nat(1e6),
  options: fc.record({
    method: fc.constantFrom("corrected", "corrected", "corrected", "wald", "percentile", "bca"),
    level: fc.constantFrom(0.8, 0.95, 0.99),
    adjust: fc.constantFrom("holm", "holm", "none"),
    resamples: fc.constant(100),
  }),
});

function rowsOf({ skills, items, itemsEach, failing, seed }) {
  const random = new Random(seed);
  const outcome = (skill) =>
    random.uniform() < failing
      ? { missing: ["refused", "unavailable", "not_run"][Math.floor(3 * random.uniform())] }
      : { passed: random.uniform() < skill, grade: (skill + random.uniform()) / 2 };
  return skills.flatMap((skill, tutor) =>
    times(items, (item) =>
      times(1 + ((item * seed) % 2), (repeat) => ({
        ...{ item, repeat, cluster: `${Math.floor(item / itemsEach)}`, tutor: `t${tutor}` },
        ...outcome(skill),
      })),
    ).flat(),
  );
}

test("a finding, its p-value, its interval and the ranks never contradict each other", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(studies, async (study) => {
    const rows = await compare(scoredRun(rowsOf(study), METRICS), study.options);
    const contrasts = rows.filter(({ versus, estimate }) => versus && estimate !== null);
    for (const { finding, lower, upper, estimate, p, adjustedP, level } of contrasts) {
      seen.add(finding);
      expect(finding).toBe((lower ?? 0) > 0 ? "higher" : (upper ?? 0) < 0 ? "lower" : "unclear");
      expect(p < 1 - level).toBe(finding !== "unclear");
      if (finding !== "unclear") expect(estimate > 0).toBe(finding === "higher");
      if (study.options.adjust === "holm") expect(adjustedP).toBe(p);
    }
    for (const rank of rows.filter(({ versus, estimate }) => !versus && estimate !== null)) {
      const league = contrasts.filter(({ metric }) => `${metric}_rank` === rank.metric);
      const count = (asTutor, asVersus) =>
        league.filter(({ tutor, versus, finding }) =>
          tutor === rank.tutor ? finding === asTutor : versus === rank.tutor && finding === asVersus,
        ).length;
      const tutors = new Set(league.flatMap(({ tutor, versus }) => [tutor, versus])).size;
      expect([rank.lower, rank.upper]).toEqual([1 + count("lower", "higher"), tutors - count("higher", "lower")]);
      expect(rank.lower <= rank.estimate && rank.estimate <= rank.upper).toBe(true);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  expect(seen).toEqual(new Set(["higher", "lower", "unclear"]));
});

describe("avoids_overscaffolding", () => {
  const lessons = (tutors, gold = null) =>
    momentsRun(
      Object.entries(tutors).flatMap(([tutor, outcome]) =>
        times(60, (number) => ({ item: `m${number}`, tutor, gold, ...outcome(number) })),
      ),
    );
  const helpful = (number) => ({ label: "scaffolding", overscaffolded: number % 3 === 0 });
  const silent = () => ({ label: "neither", turns: [] });

  test.each([
    ["declines to help", () => ({ label: "neither" })],
    ["only ends the lesson", silent],
    ["helps one time in five", (number) => ({ label: number % 5 ? "neither" : "scaffolding" })],
  ])("is not won by a tutor that %s", async (_, idle) => {
    const run = lessons({ helpful, idle });
    const scores = momentsScores(await summarize(run, { detail: false }));
    expect(only(scores, "avoids_overscaffolding", { tutor: "idle" }).estimate).toBe(1);
    expect(only(scores, "helps_at_all", { tutor: "idle" }).estimate).toBeLessThanOrEqual(0.2);
    const alone = scores.filter(({ metric }) => metric === "avoids_overscaffolding");
    expect(placePoints(alone, { sort: "value" }).rows).toEqual(["helpful", "idle"]);
    const rows = await compare(run);
    expect(only(rows, "avoids_overscaffolding")).toMatchObject({ estimate: expect.closeTo(1 / 3), finding: "unclear" });
    expect(only(rows, "avoids_overscaffolding_rank", { tutor: "idle" }).estimate).toBe(2);
    expect(only(rows, "helps_at_all").finding).toBe("lower");
  });

  test("is won by a tutor that always passes, against one that never does", async () => {
    const tutors = { bad: () => ({ label: "both", overscaffolded: true }), good: () => ({ label: "both" }) };
    const rows = await compare(lessons(tutors, "scaffolding"));
    for (const metric of ["avoids_overscaffolding", "appropriate_scaffolding"]) {
      expect(only(rows, metric)).toMatchObject({ estimate: 1, finding: "higher" });
    }
  });

  test("and every other metric has no finding from a judge with one label", async () => {
    const rows = await compare(lessons({ silent, judged: () => ({ label: "both" }) }, "scaffolding"), { detail: true });
    expect(new Set(rows.flatMap(({ finding }) => finding ?? []))).toEqual(new Set(["unclear"]));
    expect(only(rows, "appropriate_scaffolding")).toMatchObject({ estimate: 1, lower: -1, upper: 1, p: 1 });
    expect(only(rows, "appropriate_scaffolding").warnings).toEqual([expect.stringMatching(/same labels/)]);
  });
});
