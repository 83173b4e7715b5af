import { expect, test } from "vitest";
import { readProblems } from "../../src/benchmarks/intbench/items.js";

const FOLDER = "../shared/data/intbench";

test.each([
  ["math500_test.jsonl", "math", 500],
  ["debugbench_sample.jsonl", "code", 150],
  ["riddles.jsonl", "teaser", 386],
  ["traces.jsonl", "math", 380],
])("%s is recognised as %s", async (name, domain, count) => {
  const problems = await readProblems(`${FOLDER}/${name}`);
  expect(problems.filter((problem) => problem.domain === domain && problem.question && problem.answer)).toHaveLength(
    count,
  );
  expect(new Set(problems.map(({ id }) => id)).size).toBe(count);
});

test("the traces of the paper's student join MATH-500", async () => {
  const options = { traces: `${FOLDER}/traces.jsonl`, traceModel: "Qwen2.5-7B-Instruct" };
  const problems = await readProblems(`${FOLDER}/math500_test.jsonl`, options);
  expect(problems).toHaveLength(72);
  expect(problems.every(({ trace, level }) => trace.reasoning && level === "5")).toBe(true);
});
