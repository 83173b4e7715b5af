// What the notebooks say of the published figures and the recorded runs must follow from them.
import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { sampleRankCorrelation } from "simple-statistics";
import { loadRun, published, selectEstimates, summarize, unpairedRanks } from "tutorlab";
import { expect, test } from "vitest";

function figuresOf(benchmark) {
  const rows = published(benchmark);
  return {
    tutorsOf: (metric, by) => [...new Set(selectEstimates(rows, { metric, by }).map(({ tutor }) => tutor))],
    value: (tutor, metric, where = {}) =>
      selectEstimates(rows, { metric, where }).find((row) => row.tutor === tutor).estimate,
  };
}

test("moments: rigor is left out, and price is a rough guide to it", () => {
  const { tutorsOf, value } = figuresOf("moments");
  const tutors = tutorsOf("appropriate_rigor", ["mode"]);
  expect(tutors).toHaveLength(17);
  for (const tutor of tutors) {
    const score = (kind, mode) => value(tutor, `appropriate_${kind}`, { mode });
    expect(score("rigor", "plain")).toBeLessThan(Math.min(0.5, score("scaffolding", "plain"), score("rigor", "aware")));
  }
  const aware = (metric, among) => among.map((tutor) => value(tutor, metric, { mode: "aware" }));
  const spreads = ["appropriate_rigor", "appropriate_scaffolding", "avoids_overscaffolding"].map(
    (metric) => Math.max(...aware(metric, tutors)) - Math.min(...aware(metric, tutors)),
  );
  expect(spreads[0]).toBe(Math.max(...spreads));
  const [costs, rigor] = ["cost_per_reply", "appropriate_rigor"].map((metric) =>
    aware(metric, tutorsOf("cost_per_reply", ["mode"])),
  );
  expect(sampleRankCorrelation(costs, rigor)).toBeGreaterThan(0.3);
  for (const end of [Math.max, Math.min]) expect(costs.indexOf(end(...costs))).not.toBe(rigor.indexOf(end(...rigor)));
});

test("strategies: the aware prompt buys one kind of rigor, and models reveal more than people", () => {
  const { tutorsOf, value } = figuresOf("moments");
  const tutors = tutorsOf("strategy_share", ["mode", "strategy"]);
  expect(tutors).toHaveLength(7);
  for (const tutor of tutors) {
    const share = (strategy, mode = "aware") => value(tutor, "strategy_share", { mode, strategy });
    const human = value("human", "strategy_share", { strategy: "G" });
    expect(share("G")).toBeGreaterThan(Math.max(share("G", "plain"), human, 2 * share("H"), 2 * share("I")));
    expect(share("C")).toBeLessThan(share("C", "plain"));
  }
  const messages = figuresOf("intbench");
  for (const condition of ["standard", "oracle"]) {
    const share = (tutor, category) =>
      messages.value(tutor, "reveal_share", { study: "human_comparison", domain: "teaser", condition, category });
    const given = (tutor) => share(tutor, "full_solution") + share(tutor, "near_solution");
    expect([given("human") > 0.5, given("all models") > 0.5]).toEqual([false, true]);
  }
});

test("tutorbench: several could be first, and the last is certain", () => {
  const ranks = unpairedRanks(selectEstimates(published("tutorbench"), { metric: "rubric_score" }));
  expect(ranks.filter(({ lower }) => lower === 1).length).toBeGreaterThan(2);
  expect(ranks.filter(({ lower }) => lower === ranks.length)).toHaveLength(1);
});

test("intbench: models step in more and earlier without hindsight, and mostly help", () => {
  const { tutorsOf, value } = figuresOf("intbench");
  const tutors = tutorsOf("frequency", ["condition", "domain"]);
  expect(tutors).toHaveLength(4);
  for (const domain of ["math", "code", "teaser"]) {
    for (const tutor of tutors) {
      const of = (metric, condition) => value(tutor, metric, { condition, domain });
      expect(of("frequency", "standard")).toBeGreaterThan(of("frequency", "oracle"));
      expect(of("relative_timing", "standard")).toBeLessThan(of("relative_timing", "oracle"));
      expect(of("frequency_correct", "oracle")).toBeLessThan(0.1);
    }
    for (const condition of ["standard", "oracle", "stop_and_answer"]) {
      const rate = (kind) => value("all models", `${kind}_rate`, { condition, domain });
      expect(rate("harmful") > rate("helpful")).toBe(domain === "math" && condition === "stop_and_answer");
    }
  }
});

test("the recorded judge sees both kinds of help nearly everywhere", async () => {
  const recorded = await loadRun("data/runs/moments-smollm2-1.7b");
  expect(new Set(recorded.rows.map(({ label }) => label))).toEqual(new Set(["both"]));
  const reads = selectEstimates(await summarize(recorded), { metric: "discrimination", by: ["mode"] });
  expect(reads.map(({ lower, upper }) => lower < 0 && upper > 0)).toEqual([true, true]);
});

test("humans and models: pooling shrinks the interaction, in the refit and in the simulation", () => {
  const interactions = (name) =>
    Papa.parse(readFileSync(`figures/interaction-${name}.csv`, "utf8"), {
      header: true,
      dynamicTyping: true,
    }).data.filter((row) => row["group.term"] === "agent[llm]:condition[oracle]");
  const [paper, refit] = interactions("refit");
  const logOdds = (yes, all) => Math.log(yes / (all - yes));
  const fromCounts = logOdds(256, 360) - logOdds(339, 360) - logOdds(119, 150) + logOdds(111, 150);
  expect(paper.estimate).toBe(-2.6);
  expect(Math.abs(refit.estimate - fromCounts)).toBeLessThan(0.1);
  expect([refit.estimate > paper.estimate, refit.upper < 0]).toEqual([true, true]);
  const [mixed, pooled, truth] = interactions("recovery");
  expect([mixed.lower < truth.estimate, truth.estimate < mixed.upper, mixed.estimate < pooled.estimate]).toEqual([
    true,
    true,
    true,
  ]);
});
