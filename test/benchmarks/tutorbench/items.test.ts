import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readRubricTasks } from "../../../src/benchmarks/tutorbench/items.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";

const PNG = "data/starter/tutorbench-images/circuit.png";
const rubric = (...severities) =>
  JSON.stringify(
    severities.map((severity) => ({
      criteria: `Is ${severity}.`,
      attributes: {
        severity,
        eval_dimension: "style_tone, emotional_component ",
        tutoring_skill: "Identifying incorrect steps by student",
      },
    })),
  );
const record = (TASK_ID, changes = {}) => ({
  TASK_ID,
  BATCH: "USE_CASE_2_TEXT",
  SUBJECT: "Physics",
  PROMPT: "Find v.",
  IMAGE_URL: "",
  UC1_INITIAL_EXPLANATION: null,
  FOLLOW_UP_PROMPT: "v = 3",
  RUBRICS: rubric("deleted", "critical"),
  bloom_taxonomy: "none",
  Image: null,
  ...changes,
});

async function read(path) {
  const skipped = {};
  const tasks = await readRubricTasks(path, { onSkip: (id, reason) => (skipped[id] = reason) });
  return { tasks, skipped };
}

test("the starter has every subject in every use case, a third with images", async () => {
  const tasks = await readRubricTasks();
  expect(new Set(tasks.map(({ subject, useCase }) => subject + useCase)).size).toBe(18);
  expect(tasks.filter(({ image }) => image)).toHaveLength(6);
  expect(tasks.flatMap(({ criteria }) => criteria)).toHaveLength(91);
});

test("a release row keeps its criteria's positions, and has its tags in our spelling", async () => {
  const [task] = await readRubricTasks(scratchFile("tasks.jsonl", [record("a")]));
  expect(task).toMatchObject({ useCase: "assessment", subject: "Physics", bloom: null, image: null, explanation: "" });
  expect(task.criteria).toEqual([
    {
      position: 2,
      text: "Is critical.",
      severity: "critical",
      dimension: ["style_tone", "emotional_component"],
      skill: "identify_incorrect_steps",
      explicitness: null,
      objectivity: null,
    },
  ]);
});

test("each bad task is reported by id with its line, and the others are read", async () => {
  const faults = {
    severity: [{ RUBRICS: rubric("critical", "major") }, /line 2: criterion 2 has the unknown severity "major"/],
    json: [{ RUBRICS: "[{" }, /not valid JSON.*"rubrics" must hold JSON/],
    shape: [{ RUBRICS: '[{"criteria": "x"}]' }, /"0.attributes"/],
    pointless: [{ RUBRICS: rubric("critical_negative") }, /no criterion can earn points/],
    imageless: [{ BATCH: "USE_CASE_2_MULTIMODAL" }, /image is absent/],
    lost: [{ Image: "lost.png" }, /lost.png: no such file/],
    text: [{ Image: "tasks.jsonl" }, /not a PNG/],
    outside: [{ Image: "../photo.png" }, /outside the folder/],
    batch: [{ BATCH: "USE_CASE_4_TEXT" }, /is not one of adaptive/],
    unexplained: [{ BATCH: "USE_CASE_1_TEXT" }, /needs the earlier "explanation"/],
    workless: [{ FOLLOW_UP_PROMPT: " " }, /"student" is empty/],
    twice: [{}, /id is used again at .*line 14/],
  };
  const bad = Object.entries(faults).map(([id, [changes]]) => record(id, changes));
  const path = scratchFile("tasks.jsonl", [record("good"), ...bad, record("twice")]);
  const { tasks, skipped } = await read(path);
  expect(tasks.map(({ id }) => id)).toEqual(["good"]);
  for (const [id, [, message]] of Object.entries(faults)) expect(skipped[id]).toMatch(message);
  await expect(readRubricTasks(path)).rejects.toThrow("task severity: ");
});

test("a teacher's sheet may repeat a task's cells or leave them blank", async () => {
  const path = scratchFile(
    "mine.csv",
    `Year 9 rubrics
Task;Use case;Subject;Question;Student work;Image;Criterion;Severity;Dimension
a;Hint;History;Why?;Because;;Asks a question;Critical;Sources
;;;;;;Gives no answer;Critical negative;sources
b;2;history;Why?;;pictures\\work.png;Spots the slip;non-critical;Style/tone
b;2;history;Why?;;pictures\\work.png;Is kind;critical;
c;2;;Why?;Because;;Is kind;critical;
;;;How?;;;Is brief;critical;
`,
  );
  mkdirSync(join(dirname(path), "pictures"));
  copyFileSync(PNG, join(dirname(path), "pictures/work.png"));
  const { tasks, skipped } = await read(path);
  expect(tasks).toMatchObject([
    {
      useCase: "active_learning",
      subject: "History",
      criteria: [{ dimension: ["Sources"] }, { severity: "critical_negative", dimension: ["Sources"] }],
    },
    {
      subject: "History",
      image: { file: expect.stringMatching(/\.png$/) },
      criteria: [{ severity: "not_critical", dimension: ["style_tone"] }, { position: 2 }],
    },
  ]);
  expect(skipped).toEqual({ c: expect.stringMatching(/line 8: "prompt" differs/) });
});

test("tasks share a problem when their prompt and image agree, or when the file says so", async () => {
  const Image = { bytes: readFileSync(PNG, "base64"), path: "c.png" };
  const records = [
    record("a"),
    record("b", { PROMPT: " Find  v.\n" }),
    record("c", { Image }),
    record("d", { problem_id: "p" }),
  ];
  const [a, b, c, d] = (await readRubricTasks(scratchFile("tasks.jsonl", records))).map(({ problem }) => problem);
  expect([b === a, c === a, d]).toEqual([true, false, "p"]);
});

test("the release's folder is read from its data files", async () => {
  const folder = scratchFolder();
  await expect(readRubricTasks(folder)).rejects.toThrow("no .parquet file here");
  mkdirSync(join(folder, "data"));
  // Written by test/support/write-parquet.py with 9 rows and 100 bytes.
  copyFileSync("test/fixtures/tutorbench.parquet", join(folder, "data/train-00000-of-00001.parquet"));
  const tasks = await readRubricTasks(folder);
  expect(tasks.map(({ image }) => image !== null)).toEqual([true, true, true, true, true, false, false, false, false]);
});

test("a workbook with merged cells gives the same tasks as CSV", async () => {
  const csv =
    "id,use case,prompt,student,criterion,severity\n7,3,Solve 2x = 6.,I am stuck.,Asks a question.,critical\n7,,,,Gives x = 3.,critical_negative\n";
  expect(await readRubricTasks("test/fixtures/tutorbench.xlsx")).toEqual(
    await readRubricTasks(scratchFile("a.csv", csv)),
  );
});
