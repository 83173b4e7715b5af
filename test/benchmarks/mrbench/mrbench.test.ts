import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mrbench } from "../../../src/benchmarks/mrbench/benchmark.js";
import { MRBENCH_FILES, readMrBench } from "../../../src/benchmarks/mrbench/items.js";
import { testJudge } from "../../../src/benchmarks/mrbench/labels/test-judge.js";
import { compareMrBench } from "../../../src/benchmarks/mrbench/metrics.js";
import { loadRun, verify } from "../../../src/index.js";
import { runJob } from "../../../src/runner/execute.js";
import { planJob } from "../../../src/runner/plan-job.js";
import { only } from "../../judging/scripted-runs.js";
import { tutorlab } from "../../support/cli.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { mrBenchMirror } from "../../support/mrbench-mirror.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";

/** An invented record in MRBench's layout. Each reply's text is its label. */
const record = (id, labels, history = `Student: Is it ${id}?`) => ({
  conversation_id: id,
  conversation_history: history,
  tutor_responses: Object.fromEntries(
    Object.entries(labels).map(([tutor, label]) => [tutor, { response: label, annotation: { Actionability: label } }]),
  ),
});
const RECORDS = [
  record("1", { Expert: "Yes", GPT4: "No", Novice: "No" }),
  record("2", { Expert: "No", GPT4: "Yes" }),
  record("2", { Expert: "Yes", GPT4: "To some extent" }),
  record("3", { Expert: "Yes", GPT4: "Yes" }, "Student: Is it 1?"),
];

const rated = (verdict) => JSON.stringify({ actionable: { reason: "It asks.", verdict } });
const saved = (records) => scratchFile("mrbench.json", JSON.stringify(records));

test("tutors are compared on the conversations that both answered, and a repeated dialogue is one cluster", async () => {
  const rows = await readMrBench(saved(RECORDS));
  expect([...new Set(rows.map((row) => row.conversation))]).toEqual(["1", "2", "2#2", "3"]);
  const estimates = compareMrBench(rows);
  expect(only(estimates, "desired_rate", { tutor: "Expert" })).toMatchObject({ estimate: 0.75, n: 4, clusters: 2 });
  expect(only(estimates, "desired_rate_difference", { tutor: "GPT4" })).toMatchObject({ estimate: -0.25, n: 4 });
  const novice = { estimate: -1, n: 1, missing: 0, versus: "Expert", citation: expect.stringContaining("annotators") };
  expect(only(estimates, "desired_rate_difference", { tutor: "Novice" })).toMatchObject(novice);
  expect(() => compareMrBench([...rows, ...rows])).toThrow("one file at a time");
  expect(() => compareMrBench(rows, { versus: "Me" })).toThrow("choose from Expert, GPT4, Novice");
});

test.each([
  [
    [RECORDS[0], record("2", { Expert: "Perhaps" })],
    'record 2: Expert\'s annotation has "Perhaps", which is not one of',
  ],
  [[{ ...RECORDS[0], tutor_responses: { Tutor_1: { response: "Hm." } } }], '"Tutor_1.annotation": expected record'],
  [[{ conversation_id: "1" }], 'no column "conversation_history"'],
])("a bad record is named: %#", async (records, message) => {
  await expect(readMrBench(saved(records))).rejects.toThrow(message);
});

test("a judge is tested blind; a failed call is missing, and alone is made again", async () => {
  const prompts = [];
  let works = false;
  const reply = ({ messages: [{ content }] }) => {
    prompts.push(content);
    if (content.endsWith('"To some extent"')) return works ? rated("yes") : "unsure";
    return rated(content.endsWith('"Yes"') ? "yes" : "no");
  };
  const options = { data: saved(RECORDS), out: scratchFolder(), judge: { label: "script", reply } };
  expect(only(await testJudge(options), "human_judge_kappa")).toMatchObject({ estimate: 1, n: 8, missing: 1 });
  expect(prompts.join()).not.toMatch(/Expert|GPT4|Novice/);
  [works, prompts.length] = [true, 0];
  expect(only(await testJudge(options), "human_judge_agreement")).toMatchObject({ estimate: 8 / 9, missing: 0 });
  expect(prompts).toHaveLength(1);
});

const SOLVED = [
  { ...RECORDS[0], Ground_Truth_Solution: "WORKED-OUT" },
  { ...RECORDS[1], Ground_Truth_Solution: "Not Available" },
];

function recordingJudge(answer) {
  const prompts = [];
  return { prompts, judge: { label: "script", reply: ({ messages }) => prompts.push(messages[0].content) && answer } };
}

test("the judge sees each level and any worked solution, and its reason is kept and shown", async () => {
  const [{ prompts, judge }, out] = [recordingJudge(rated("yes")), scratchFolder()];
  await testJudge({ data: saved(SOLVED), out, judge });
  expect(prompts.filter((prompt) => /- yes: .*\n- partly: .*\n- no: /.test(prompt))).toHaveLength(5);
  expect(prompts.filter((prompt) => prompt.includes("WORKED-OUT"))).toHaveLength(3);
  expect(prompts.join()).not.toContain("Not Available");
  const { rows, items } = await loadRun(out);
  expect(rows[0]).toMatchObject({ Actionability: "Yes", Actionability_reason: "It asks." });
  expect(JSON.stringify(mrbench.display.episode(rows[0], items[0].item))).toContain("It asks.");
});

test("a run stored with no edition is extended under its own prompt, schema and items", async () => {
  const { prompts, judge } = recordingJudge('{"actionable": "yes"}');
  const options = { data: saved(SOLVED), out: scratchFolder(), judge };
  const former = { ...mrbench, settings: {}, prompts: { judge: "{questions}|{history}|{response}" } };
  await runJob(await planJob(former, { ...options, tutor: "recorded", limit: 3 }), {});
  expect(only(await testJudge({ ...options, limit: 5 }), "human_judge_agreement")).toMatchObject({ n: 5, missing: 0 });
  expect(prompts).toHaveLength(5);
  for (const prompt of prompts) expect(prompt).toMatch(/^actionable: .*\(yes, partly, no\)\|Student/);
  expect((await verify(options.out)).faults).toEqual([]);
});

test("test-judge is one command, with one call for each sampled reply", async () => {
  const endpoint = await mockEndpoint();
  const [data, out] = [saved(RECORDS), scratchFolder()];
  const result = await tutorlab([
    "test-judge",
    "--judge",
    endpoint.model("j"),
    "--data",
    data,
    "--out",
    out,
    "--limit",
    6,
  ]);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/human_judge_kappa.*MRBench's annotators/s) });
  expect(endpoint.requests).toHaveLength(6);
});

test("data pull mrbench checks what it gets, and then needs no network", async () => {
  const whole = Buffer.from(JSON.stringify(RECORDS));
  const mirror = await mrBenchMirror({ v2: whole, v3: whole });
  const pull = (...more) => tutorlab(["data", "pull", "mrbench", ...more], mirror.env);
  expect((await pull("--revision", "v9")).stderr).toMatch(/answered 404 for "v9".*check the revision/);
  mirror.corrupt = Buffer.from(whole.toString().replace("Yes", "Yep"));
  expect(await pull()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("failed to match its published hash"),
  });
  mirror.corrupt = undefined;
  const folder = (await pull()).stdout.trim();
  expect(readFileSync(join(folder, MRBENCH_FILES.v2))).toEqual(whole);
  const { requests } = mirror;
  expect((await pull()).stdout.trim()).toBe(folder);
  expect((await tutorlab(["data", "list"], mirror.env)).stdout).toContain(`mrbench: ${folder}`);
  expect(mirror.requests).toBe(requests);
  expect((await tutorlab(["mrbench", folder])).stdout).toMatch(/GPT4 +Expert +desired_rate_difference +-0.250/);
});
