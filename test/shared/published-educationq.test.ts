import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";

const csv = (path) =>
  Papa.parse(readFileSync(path, "utf8"), { header: true, skipEmptyLines: true, dynamicTyping: true }).data;

const outcomes = csv("data/published/educationq-outcomes.csv");
const rows = csv("../shared/data/educationq/gpqa_outcomes.csv").map((row) => ({
  ...row,
  after: row.post_parsed ? row.post_correct : null,
}));

test("the counts before and after are those of every question", () => {
  for (const { id, before, after, questions } of outcomes) {
    const own = rows.filter((row) => row.teacher === id && row.pre_correct === before && row.after === after);
    expect(own).toHaveLength(questions);
  }
  expect(outcomes.reduce((sum, { questions }) => sum + questions, 0)).toBe(rows.length);
});

test("each pair of teachers is counted question by question", () => {
  const answersOf = (teacher) => {
    const { id } = outcomes.find((row) => row.teacher === teacher);
    return new Map(rows.filter((row) => row.teacher === id).map((row) => [row.question_id, row.after]));
  };
  const pairs = csv("data/published/educationq-pairs.csv");
  expect(new Set(pairs.map(({ teacher, versus }) => [teacher, versus].sort().join())).size).toBe((17 * 16) / 2);
  const kinds = { "1,1": "both", "1,0": "onlyTeacher", "0,1": "onlyVersus", "0,0": "neither" };
  for (const { teacher, versus, ...counts } of pairs) {
    const theirs = answersOf(versus);
    const counted = { both: 0, onlyTeacher: 0, onlyVersus: 0, neither: 0, unread: 0 };
    for (const [question, after] of answersOf(teacher))
      counted[kinds[`${after},${theirs.get(question)}`] ?? "unread"]++;
    expect(counts).toEqual(counted);
  }
});
