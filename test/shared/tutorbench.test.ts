import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { meanInterval, published, run, scoreRubric, summarize, usage } from "../../src/index.js";
import { judgeBy, pick } from "../benchmarks/tutorbench/support.js";
import { completion, defaultReply, mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";

const DATA = "../shared/data/tutorbench";
const table = (name) =>
  Papa.parse(readFileSync(`${DATA}/${name}`, "utf8"), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
const judged = readRecords(DATA, "verdicts.jsonl");
const expected = table("verdicts_expected_scores.csv");
const expectNear = (actual, wanted) => expect(Math.abs(actual - wanted)).toBeLessThan(1e-6);

test("every expected score and interval is reproduced from the real verdicts", () => {
  expect([judged.length, expected.length]).toEqual([1300, 80]);
  for (const line of expected) {
    const rows = judged
      .filter(({ run, batch }) => run === line.run && (line.slice === "all" || batch.startsWith(line.slice)))
      .map(({ criteria }) => ({ score: scoreRubric(criteria, { rule: line.negative_rule, clip: line.clip }) }));
    const { estimate, se, n } = meanInterval(rows, { value: "score", method: "wald" });
    expect(n).toBe(line.n);
    expectNear(estimate, line.mean);
    expectNear(1.96 * se, line.ci95_half_width);
  }
});

test("a run whose judge repeats the real verdicts gives the same scores, and their pass rates", async () => {
  const replies = judged.filter(({ run }) => run === "set500-baseline");
  const records = replies.map(({ task_id, batch, criteria }) => ({
    TASK_ID: task_id,
    BATCH: batch.slice(0, "USE_CASE_1".length),
    ...{ PROMPT: task_id, UC1_INITIAL_EXPLANATION: "x", FOLLOW_UP_PROMPT: "x" },
    RUBRICS: criteria.map(({ severity, dimensions, skill, passed }) => ({
      criteria: `${passed}`,
      attributes: { severity, eval_dimension: dimensions.join(", "), tutoring_skill: skill },
    })),
  }));
  const [tutor, judge] = [{ label: "t", reply: () => "x" }, judgeBy((line) => line.endsWith("true"))];
  const data = scratchFile("tasks.jsonl", records);
  const estimates = await summarize(await run("tutorbench", { out: scratchFolder(), data, tutor, judge }));
  const useCases = { USE_CASE_1: "adaptive", USE_CASE_2: "assessment", USE_CASE_3: "active_learning" };
  for (const { run, negative_rule: rule, clip, slice, mean } of expected) {
    if (run !== "set500-baseline" || !clip || (rule !== "penalty" && slice !== "all")) continue;
    const metric = rule === "penalty" ? "rubric_score" : `rubric_score_${rule}`;
    expectNear(pick(estimates, metric, { useCase: useCases[slice] })[0].estimate, mean);
  }
  const live = replies.flatMap(({ criteria }) => criteria).filter(({ severity }) => severity !== "deleted");
  const rate = (criteria) => criteria.filter(({ passed }) => passed).length / criteria.length;
  const rates = estimates.filter(({ group }) => group.dimension);
  expect(rates).toHaveLength(8);
  for (const { group, estimate } of rates) {
    expectNear(estimate, rate(live.filter(({ dimensions }) => dimensions.includes(group.dimension))));
  }
  const [correctSteps] = pick(estimates, "pass_rate", { skill: "identify_correct_steps" });
  expectNear(correctSteps.estimate, rate(live.filter(({ skill }) => skill === "Identifying correct steps by student")));
});

test("all 656 text rows run, and default judging sends under a quarter of the input of a call per criterion", async () => {
  // Real replies give the prompts their real length. The endpoint counts a token for every four characters.
  const responses = readRecords(DATA, "responses.jsonl").filter(({ run }) => run === "set500-baseline");
  const endpoint = await mockEndpoint({
    respond(body) {
      const length = JSON.stringify([body.messages, body.response_format]).length;
      const content = body.response_format ? defaultReply(body) : responses[length % responses.length].response;
      return { body: { ...completion({ content }), usage: { prompt_tokens: Math.ceil(length / 4) } } };
    },
  });
  const judging = [];
  for (const perCriterion of [false, true]) {
    const options = {
      out: scratchFolder(),
      data: `${DATA}/text_rows.jsonl`,
      tutor: endpoint.model("m"),
      judge: endpoint.model("m"),
      perCriterion,
    };
    const result = await run("tutorbench", options);
    expect(pick(await summarize(result), "rubric_score")).toMatchObject([{ n: 656, missing: 0, clusters: 348 }]);
    judging.push((await usage(result)).byModel.find(({ role }) => role === "judge"));
  }
  expect(judging.map(({ calls }) => calls)).toEqual([656, 6443 - 39]);
  const share = judging[0].inputTokens / judging[1].inputTokens;
  console.log(`judge input: ${judging.map(({ inputTokens }) => inputTokens).join(" against ")}, a share of ${share}`);
  expect(share).toBeLessThan(0.25);
});

test("the published scores are the paper's", () => {
  const figures = published("tutorbench");
  const find = (model, group) => pick(figures, "rubric_score", group).find(({ tutor }) => tutor === model);
  const groups = { overall: {}, text_only: { modality: "text" }, multimodal: { modality: "multimodal" } };
  for (const line of table("paper_overall.csv")) {
    for (const [column, group] of Object.entries(groups)) {
      expectNear(100 * (find(line.model, group)?.estimate ?? 0), line[column] ?? 0);
    }
    const { lower, upper } = find(line.model, groups[line.ci_applies_to]);
    expectNear(50 * (upper - lower), line.ci_half_width);
  }
  for (const { model, overall, ...useCases } of table("paper_use_case.csv")) {
    for (const [useCase, score] of Object.entries(useCases)) expect(find(model, { useCase }).estimate).toBe(score);
  }
});
