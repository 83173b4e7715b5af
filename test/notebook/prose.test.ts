// What the notebooks say in fixed prose must follow from their data.
import { readFileSync } from "node:fs";
import { sampleCorrelation } from "simple-statistics";
import { compare, published, selectEstimates, summarize, unpairedRanks } from "tutorlab";
import { expect, test } from "vitest";
import { drawn, says } from "./notebooks.js";

function figuresOf(benchmark) {
  const rows = published(benchmark);
  return {
    tutorsOf: (metric, by) => [...new Set(selectEstimates(rows, { metric, by }).map(({ tutor }) => tutor))],
    value: (tutor, metric, where = {}) =>
      selectEstimates(rows, { metric, where }).find((row) => row.tutor === tutor).estimate,
  };
}

test("moments: rigor is left out, and price is a rough guide to it", () => {
  says(
    "moments",
    "none meets even half of the rigor moments",
    "raises every model's rigor",
    "the dearest is not the best",
    "its band allows for no relation at all",
    "the two prompts' rigor scores never overlap, while neighbouring models' scores often do",
  );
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
  // With ten points, a correlation under 0.632 has p > 0.05.
  const r = sampleCorrelation(costs.map(Math.log), rigor);
  expect([costs.length, r > 0, r < 0.632]).toEqual([10, true, true]);
  const [plain, told] = ["plain", "aware"].map((mode) =>
    selectEstimates(published("moments"), { metric: "appropriate_rigor", where: { mode } }).filter(
      ({ upper }) => upper,
    ),
  );
  expect(plain.filter(({ upper }, at) => upper < told[at].lower)).toHaveLength(7);
  const ranked = told.toSorted((a, b) => a.estimate - b.estimate);
  expect(ranked.slice(1).filter(({ lower }, at) => lower < ranked[at].upper).length).toBeGreaterThan(3);
  for (const end of [Math.max, Math.min]) expect(costs.indexOf(end(...costs))).not.toBe(rigor.indexOf(end(...rigor)));
});

test("strategies: the aware prompt buys one kind of rigor, and models reveal more than people", () => {
  says(
    "strategies",
    "makes every model ask why more often",
    "most of the models' messages give a full or near solution",
  );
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
  says("tutorbench", "several models could be first. The last place is certain");
  const ranks = unpairedRanks(selectEstimates(published("tutorbench"), { metric: "rubric_score" }));
  expect(ranks.filter(({ lower }) => lower === 1).length).toBeGreaterThan(2);
  expect(ranks.filter(({ lower }) => lower === ranks.length)).toHaveLength(1);
  expect(readFileSync("figures/tutorbench-leaderboard.svg", "utf8")).toContain(">13<");
});

test("intbench: models step in more and earlier without hindsight, and mostly help", () => {
  says(
    "intbench",
    "every model steps in more often and earlier, in every domain",
    "mends more answers than it breaks, except in mathematics",
  );
  const { tutorsOf, value } = figuresOf("intbench");
  says("intbench", "on 90% of episodes, and with hindsight on 54%");
  expect(["standard", "oracle"].map((condition) => value("all models", "frequency", { condition }))).toEqual([
    0.9, 0.54,
  ]);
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

test("strategies: the gap in divergence is on the website, and not in the paper's table", () => {
  says("strategies", "reaches 60% of the human tutors' divergence", "shows no such gap");
  const bestShare = (metric, direction) => {
    const rows = published("moments").filter((row) => row.metric === metric && row.group.direction === direction);
    const { estimate } = rows.find(({ tutor }) => tutor === "human");
    return Math.max(...rows.filter(({ tutor }) => tutor !== "human").map((row) => row.estimate / estimate));
  };
  expect(bestShare("situation_kl", "mean")).toBeLessThan(0.6);
  expect(bestShare("situation_kl_paper", "scaffolding_to_rigor")).toBeGreaterThan(1);
});

test("tutorbench: each use case has its own leader", () => {
  says("tutorbench", "is joint last of these ten at hints", "Every Claude model does better at hints", "earns 60%");
  const { tutorsOf, value } = figuresOf("tutorbench");
  const tutors = tutorsOf("rubric_score", ["useCase"]).filter((tutor) => tutor !== "mean of models");
  const scores = ["adaptive", "assessment", "active_learning"].map((useCase) =>
    tutors.map((tutor) => value(tutor, "rubric_score", { useCase })),
  );
  const leaders = scores.map((own) => tutors[own.indexOf(Math.max(...own))]);
  expect([tutors.length, ...leaders]).toEqual([10, "o3 Pro", "Gemini 2.5 Pro", "Claude Opus 4 (Thinking)"]);
  const [explains, feedback, hints] = scores;
  expect(hints[tutors.indexOf("Gemini 2.5 Pro")]).toBe(Math.min(...hints));
  for (const [at, tutor] of tutors.entries()) {
    expect(hints[at] > Math.max(explains[at], feedback[at])).toBe(tutor.startsWith("Claude"));
    expect(value(tutor, "rubric_score")).toBeLessThan(0.6);
  }
});

test("intbench: the help does not show on a new problem", () => {
  says("intbench", "by 20 points", "within four points of zero, and within one point");
  const { value } = figuresOf("intbench");
  expect(value("all models", "helpfulness", { condition: "standard" })).toBe(0.2);
  for (const domain of ["math", "code", "teaser"]) {
    const taught = value("all models", "transfer", { condition: "intervention_context", domain });
    const alone = value("none", "transfer", { condition: "problem_context", domain });
    expect(Math.abs(taught)).toBeLessThanOrEqual(0.04);
    expect(Math.abs(taught - alone)).toBeCloseTo(0.01);
  }
});

test("humans and models: the default draws both agents' rates, which agree with the paper's counts", () => {
  says("humans-and-models", "models step in on 94% of episodes", "People step in on 74%", "altogether");
  const rates = (metric) => drawn("people-and-models").flatMap((row) => (row.metric === metric ? row.estimate : []));
  const near = (values) => values.map((value) => expect.closeTo(value, 2));
  expect(rates("frequency")).toEqual(near([111 / 150, 339 / 360, 119 / 150, 256 / 360]));
  expect(rates("frequency_correct")).toEqual(near([0.37, 0.72, 0.4, 0]));
  expect(rates("relative_timing")).toEqual(near([0.74, 0.24, 0.63, 0.57]));
});

test("humans and models: pooling shrinks the interaction, in the refit and in the simulation", () => {
  says("humans-and-models", "the refit lies nearer to zero", "covers the true interaction");
  const [paper, refit] = drawn("interaction-refit");
  const logOdds = (yes, all) => Math.log(yes / (all - yes));
  const fromCounts = logOdds(256, 360) - logOdds(339, 360) - logOdds(119, 150) + logOdds(111, 150);
  expect(paper.estimate).toBe(-2.6);
  expect(Math.abs(refit.estimate - fromCounts)).toBeLessThan(0.1);
  expect([refit.estimate > paper.estimate, refit.upper < 0]).toEqual([true, true]);
  const [mixed, pooled] = drawn("interaction-recovery");
  expect([mixed.lower < -2, mixed.upper > -2, pooled.lower > -2]).toEqual([true, true, true]);
});

test("answers: a habit that a prompt removes, without making models like teachers", async () => {
  says(
    "answers",
    "nearly half of its turns, about three times as often as the smaller",
    "neither does it more often than the teachers",
    "in nearly every turn, where teachers ask in two of three, and they still say more",
  );
  const rows = await summarize("data/runs/mathtutorbench");
  const models = (metric, prompt) =>
    selectEstimates(rows, { metric, where: { prompt } }).flatMap((row) => (/Qwen/.test(row.tutor) ? row.estimate : []));
  const teachers = (metric) => rows.find((row) => row.metric === metric && !/Qwen/.test(row.tutor)).estimate;
  const [large, small] = models("answer_given", "scaffolding_generation");
  expect([large > 0.45, large < 0.5, Math.round(large / small)]).toEqual([true, true, 3]);
  expect(models("question_rate", "pedagogy_following").map((rate) => rate > 0.97)).toEqual([true, true]);
  expect(teachers("question_rate")).toBeCloseTo(2 / 3, 1);
  const words = ["scaffolding_generation", "pedagogy_following"].flatMap((prompt) => models("words_per_turn", prompt));
  expect(words.filter((count) => count > teachers("words_per_turn"))).toHaveLength(4);
  expect(drawn("answers-given").find(({ tutor }) => tutor === "Qwen3 235B, plain prompt").estimate).toBeCloseTo(
    large,
    6,
  );
  const contrasts = await compare("data/runs/mathtutorbench", { metric: "answer_given", versus: "teacher" });
  const guided = contrasts.filter(({ versus, group }) => versus === "teacher" && group.prompt === "pedagogy_following");
  expect(guided.map(({ estimate, upper }) => estimate < 0 && upper < 0.01)).toEqual([true, true]);
});

test("learning: answers are mended and broken, and one pair of teachers differs", () => {
  says(
    "learning",
    "mended 314 answers and broke 143, and every teacher broke some",
    "from half a point to 13 points",
    "the only gap that survives is between the first teacher and one of the weakest",
  );
  const changes = (kind) =>
    drawn("learning-changes").flatMap((row) => (row["group.change"].startsWith(kind) ? row.estimate : []));
  const total = (values) => values.reduce((sum, value) => sum + value);
  expect([total(changes("Mended")), total(changes("Broken")), changes("Broken").includes(0)]).toEqual([
    314,
    143,
    false,
  ]);
  const [gains, ranks] = ["after_gain", "rank"].map((name) =>
    drawn("learning-gains").filter(({ metric }) => metric === name),
  );
  const points = gains.map(({ estimate }) => 100 * estimate);
  expect([Math.min(...points).toFixed(1), Math.max(...points).toFixed(0)]).toEqual(["0.5", "13"]);
  const narrowed = ranks.filter(({ lower, upper }) => upper - lower < 16).map(({ estimate }) => estimate);
  expect(narrowed.sort((a, b) => a - b)).toEqual([1, 16]);
});

test("ratings: models see the mistake, and are worse at handing the work back", () => {
  says(
    "ratings",
    "Most notice a mistake more reliably than the expert",
    "None is rated above the expert for telling the student what to do next",
    "in 45% of its replies, against the expert's 2%",
    "the novice is below most models on every dimension that concerns the mistake",
  );
  const on = (figure, dimension) => drawn(figure).filter((row) => row["group.dimension"] === dimension);
  const models = (dimension) => on("ratings-model", dimension).filter(({ tutor }) => tutor !== "Novice");
  expect(models("Mistake_Identification").filter(({ lower }) => lower > 0).length).toBeGreaterThan(3);
  expect(models("Actionability").filter(({ estimate }) => estimate < 0)).toHaveLength(7);
  for (const dimension of ["Mistake_Identification", "Mistake_Location", "Providing_Guidance", "Actionability"]) {
    const novice = on("ratings-model", dimension).find(({ tutor }) => tutor === "Novice");
    expect(models(dimension).filter(({ lower }) => lower > novice.upper).length).toBeGreaterThan(3);
  }
  const keeps = (name) => on("ratings-desired", "Revealing_of_the_Answer").find(({ tutor }) => tutor === name).estimate;
  expect([keeps("GPT4"), keeps("Expert")]).toEqual([0.55, 0.98]);
});
