import { appendFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { checkJudges, sampleForLabelling, serveLabelling, writeLabelSheet } from "../../src/index.js";
import { shareOf } from "../../src/web/label/team.js";
import { judge, runClassroom, scripted } from "../benchmarks/intbench/classroom.js";
import { scriptedJudge } from "../benchmarks/moments/fixtures.js";
import { only } from "../judging/scripted-runs.js";
import { tutorlab } from "../support/cli.js";
import { readRecords, scratchFile } from "../support/scratch-folder.js";
import { client, momentsRun, tutorbenchRun } from "./runs.js";

async function sheetsOf({ get }, rater) {
  const { total } = await get("sheet", { rater });
  return Promise.all(Array.from({ length: total }, (_, index) => get("sheet", { rater, position: index + 1 })));
}

async function labelAll(server, rater, choose) {
  for (const sheet of await sheetsOf(server, rater)) {
    for (const asked of sheet.questions)
      await server.post("label", { rater, question: asked.id, label: choose(asked, sheet) });
  }
}

test("what a rater is sent does not depend on the judge's verdicts, and names no model or condition", async () => {
  const sent = async (word) => {
    const structure = () => ({ scaffolding: word, rigor: word });
    const blind = () => ({ reason: `REASON ${word}`, ...structure(), overscaffolding: word });
    const { folder } = await momentsRun({ judge: scriptedJudge({ structure, blind }, "arbiter-3b") });
    const server = await client(serveLabelling(folder));
    expect((await server.get("list")).error).toContain("nothing at this address");
    return JSON.stringify(await sheetsOf(server, "ana"));
  };
  const [first, second] = [await sent("yes"), await sent("no")];
  expect(first).toBe(second);
  expect(first).toContain("The answer is six.");
  expect(first).not.toMatch(/hinter|teller|arbiter|REASON|"plain"|"aware"|gold|tutorlab-/);
});

test("raters share the sheet's sample, and their labels give agreement and corrected scores", async () => {
  const { folder } = await tutorbenchRun();
  const server = await client(serveLabelling(folder, { size: 8, seed: 3, rater: ["Ben", "Ana"], overlap: 0.5 }));
  for (const rater of ["ana", "Ben"]) await labelAll(server, rater, () => "yes");
  const labels = readRecords(folder, "labels.jsonl");
  const casesOf = (rows) => new Set(rows.map((row) => row.case));
  expect(casesOf(labels)).toEqual(casesOf(await sampleForLabelling(folder, { size: 8, seed: 3 })));
  expect(["ana", "Ben"].map((name) => casesOf(labels.filter(({ rater }) => rater === name)).size)).toEqual([6, 6]);
  const estimates = await checkJudges(folder, { resamples: 20 });
  expect(only(estimates, "human_agreement").estimate).toBe(1);
  expect(only(estimates, "corrected_rubric_score", { tutor: "hinter-7b", modality: undefined }).estimate).toBeCloseTo(
    1,
  );
  expect((await server.get("sheet", { rater: "cy" })).error).toContain("not among the raters");
});

test("people's check of transfer items is their share of yes, once an item, and no judge is credited", async () => {
  const { folder } = await runClassroom({ repeats: 2, judge: [scripted("one", judge), scripted("two", judge)] });
  const server = await client(serveLabelling(folder));
  const choose = ({ question, choices }, { material }) =>
    question.includes("same specific skill") && material.includes("Variant m") ? "no" : choices[0];
  await labelAll(server, "ana", choose);
  const checks = (await checkJudges(folder, { resamples: 20 })).filter(({ group }) => group.verdict === "same skill");
  expect(checks).toMatchObject([{ metric: "human_approval", estimate: 0.6, n: 5, missing: 0 }]);
});

test("an answer survives a kill, is written once, can be withdrawn, and keeps a line typed by hand", async () => {
  const { folder } = await momentsRun();
  const [task] = await sampleForLabelling(folder);
  const typed = { case: task.case, verdict: task.verdict, rater: "Ben", label: "rigor" };
  writeFileSync(join(folder, "labels.jsonl"), JSON.stringify(typed));
  const command = tutorlab(["label", folder]);
  const url = await new Promise((resolve) => command.child.stdout.once("data", (text) => resolve(text.trim())));
  const first = await client({ url, close: () => void command.child.kill("SIGKILL") });
  const [action, excess] = (await first.get("sheet", { rater: "ana" })).questions;
  expect(action.label).toBe(null);
  const answer = { rater: "ana", question: action.id, label: "both" };
  await Promise.all([first.post("label", answer), first.post("label", answer)]);
  expect(await first.post("label", { rater: "ana", question: excess.id, label: "no" })).toMatchObject({ done: 1 });
  expect((await first.post("label", { ...answer, label: "maybe" })).error).toContain("Choose one of");
  expect((await first.post("label", { ...answer, question: "absent" })).error).toContain("not in your sample");
  first.close();
  await command;
  expect(readRecords(folder, "labels.jsonl")).toMatchObject([typed, { label: "both" }, { label: "no" }]);

  const second = await client(serveLabelling(folder));
  expect((await second.get("sheet", { rater: "Ana" })).position).toBe(2);
  expect((await second.get("sheet", { rater: "ben" })).questions[0].label).toBe("rigor");
  expect(await second.post("label", { ...answer, label: null })).toMatchObject({ done: 0, firstOpen: 1 });
  expect((await checkJudges(folder, { resamples: 20 })).map(({ metric }) => metric)).not.toContain("human_agreement");
});

test("bad options are refused by name", async () => {
  await expect(serveLabelling("unread", { rater: ["Ana", "ana"] })).rejects.toThrow("would count as one");
  await expect(serveLabelling("unread", { overlap: 0.5 })).rejects.toThrow("two or more raters");
  await expect(serveLabelling("unread", { rater: ["a", "b"], overlap: 25 })).rejects.toThrow('"overlap"');
});

test("shares cover the sample, are even, and overlap by the fraction asked for", () => {
  const sizes = [fc.integer({ min: 1, max: 200 }), fc.integer({ min: 2, max: 6 }), fc.integer({ min: 0, max: 100 })];
  const property = fc.property(...sizes, (size, raters, percent) => {
    const episodes = Array.from({ length: size }, (_, index) => index);
    const shares = Array.from({ length: raters }, (_, seat) =>
      shareOf(episodes, { seat, raters, overlap: percent / 100 }),
    );
    const counts = episodes.map((episode) => shares.filter((share) => share.includes(episode)).length);
    expect(counts.filter((count) => count !== 1)).toEqual(Array(Math.ceil((size * percent) / 100)).fill(raters));
    expect(shares[0].length - shares.at(-1).length).toBeLessThanOrEqual(1);
  });
  fc.assert(property, { seed: 1 });
});

const check = (folder, labels?) => checkJudges(folder, { resamples: 20, labels });
const firstQuestion = async (server, rater) => (await server.get("sheet", { rater, position: 1 })).questions[0];

async function answerFirst(server, rater, label, view = "own") {
  return server.post("label", { rater, view, question: (await firstQuestion(server, rater)).id, label });
}

test("a shared question is asked once, and its answer and any correction reach every sampled episode", async () => {
  const { folder } = await runClassroom();
  const server = await client(serveLabelling(folder));
  const sheets = await sheetsOf(server, "ana");
  const tasks = await sampleForLabelling(folder);
  expect(sheets.map(({ material }) => material).sort()).toEqual(
    [...new Set(tasks.map((task) => task.material))].sort(),
  );
  expect(sheets.length).toBeLessThan(new Set(tasks.map((task) => task.case)).size);
  for (const pick of [0, 1]) {
    await labelAll(server, "ana", ({ choices }) => choices[pick]);
    const labels = tasks.map((task) => ({ ...task, label: task.choices[pick] }));
    expect(await check(folder)).toEqual(await check((await runClassroom()).folder, labels));
  }
  await labelAll(server, "ana", () => null);
  expect((await server.get("sheet", { rater: "ana" })).done).toBe(0);
});

test("the CSV sheet asks a shared question once, and its answer reaches the sampled episodes and no others", async () => {
  const { folder } = await runClassroom();
  const out = join(folder, "ana.csv");
  const [tasks, asked] = [
    await sampleForLabelling(folder, { size: 9 }),
    await writeLabelSheet(folder, { size: 9, out }),
  ];
  const rows = Papa.parse(readFileSync(out, "utf8"), { header: true, skipEmptyLines: true }).data;
  expect(rows).toHaveLength(new Set(tasks.map(({ material, question }) => material + question)).size);
  expect(rows.length).toBeLessThan(tasks.length);
  writeFileSync(out, Papa.unparse(rows.map((row, at) => ({ ...row, label: asked[at].choices[1] }))));
  const labels = tasks.map((task) => ({ ...task, label: task.choices[1] }));
  expect(await check(folder, out)).toEqual(await check(folder, labels));
  const stranger = {
    ...labels[0],
    case: `${tasks[0].case} ${tasks.find(({ material }) => material !== tasks[0].material).case}`,
  };
  await expect(check(folder, [stranger])).rejects.toThrow("does not share this question");
});

test("in an older log, the last answer to a shared question stands, and labels no other episode", async () => {
  const { folder } = await runClassroom();
  const grades = (await sampleForLabelling(folder)).filter(({ verdict }) => verdict === "grade 1");
  const [one, other] = grades.filter(({ material }) => material === grades[0].material);
  const line = (task, label) => ({ case: task.case, verdict: task.verdict, rater: "ana", label });
  const checkLog = (...lines) => check(folder, scratchFile("old.jsonl", lines));
  for (const [first, second] of [
    [one, other],
    [other, one],
  ]) {
    expect(await checkLog(line(first, "yes"), line(second, "no"))).toEqual(
      await checkLog(line(first, "no"), line(second, "no")),
    );
  }
  const corrected = (await checkLog(line(one, "no"))).filter(({ metric }) => metric === "corrected_baseline_accuracy");
  expect(corrected.filter(({ estimate }) => estimate !== null)).toHaveLength(1);
});

test("an older sheet gives way to a newer answer, and a sheet that may be newer is refused", async () => {
  const { folder } = await momentsRun();
  const [task] = await sampleForLabelling(folder);
  const sheet = scratchFile("ana.csv", `case,verdict,rater,label\n${task.case},${task.verdict},Ana,neither\n`);
  await answerFirst(await client(serveLabelling(folder)), "ana", "scaffolding");
  utimesSync(sheet, new Date(2020, 0), new Date(2020, 0));
  expect(await check(folder, sheet)).toEqual(await check(folder));
  utimesSync(sheet, new Date(2100, 0), new Date(2100, 0));
  await expect(check(folder, sheet)).rejects.toThrow(/line 2: "neither" contradicts "scaffolding" .*labels.jsonl/);
});

test("names that differ in their marks never open each other's work", async () => {
  const server = await client(serveLabelling((await momentsRun()).folder));
  for (const rater of ["राम", "Hùng"]) await answerFirst(server, rater, "both");
  expect((await firstQuestion(server, "रीमा")).label).toBe(null);
  expect((await firstQuestion(server, "HÙNG".normalize("NFD"))).label).toBe("both");
  expect((await server.get("sheet", { rater: "Hưng" })).error).toContain('"Hùng" has begun');
});

test("a restart without options keeps the sample, the shares and the port", async () => {
  const { folder } = await tutorbenchRun();
  const first = await client(serveLabelling(folder, { size: 6, seed: 4, rater: ["राम", "रीमा"], overlap: 0.5 }));
  const share = await sheetsOf(first, "रीमा");
  await first.close();
  const second = await client(serveLabelling(folder));
  expect([second.url, await sheetsOf(second, "रीमा")]).toEqual([first.url, share]);
  const beside = await client(serveLabelling(folder));
  await answerFirst(second, "रीमा", "yes");
  expect((await firstQuestion(beside, "रीमा")).label).toBe("yes");
});

test("a torn last line is passed over, and is gone after the next answer", async () => {
  const { folder } = await momentsRun();
  await answerFirst(await client(serveLabelling(folder)), "ana", "both");
  const before = await check(folder);
  appendFileSync(join(folder, "labels.jsonl"), Buffer.from('{"case":"k1","rater":"रा').subarray(0, -1));
  expect(await check(folder)).toEqual(before);
  await answerFirst(await client(serveLabelling(folder)), "ben", "rigor");
  expect(readRecords(folder, "labels.jsonl").map(({ label }) => label)).toEqual(["both", "rigor"]);
});

test("a settlement stands in for the majority, leaves people's agreement alone, and is hidden until one answers", async () => {
  const { folder } = await momentsRun();
  const server = await client(serveLabelling(folder));
  await answerFirst(server, "ana", "both");
  await answerFirst(server, "ben", "rigor");
  expect(await server.get("sheet", { rater: "cy", view: "disagreements" })).toBe(null);
  const counts = async () => {
    const estimates = await check(folder);
    const { n } = only(estimates, "human_judge_macro_f1", { verdict: "action", scorer: "published" });
    return [only(estimates, "human_agreement").estimate, n];
  };
  expect(await counts()).toEqual([0, 0]);
  await answerFirst(server, "ana", "rigor", "disagreements");
  expect(await counts()).toEqual([0, 1]);
  expect((await firstQuestion(server, "ana")).label).toBe("both");
  await answerFirst(server, "ben", null, "disagreements");
  expect(await counts()).toEqual([0, 0]);
});

test("sheets that a rater passes over on the page hold back the corrected score until they are labelled", async () => {
  const { folder } = await momentsRun();
  const server = await client(serveLabelling(folder));
  const warnings = async () => (await check(folder)).flatMap(({ warnings }) => warnings).join();
  const sheets = await sheetsOf(server, "ana");
  for (const { questions } of sheets.slice(1)) {
    for (const { id, choices } of questions)
      await server.post("label", { rater: "ana", question: id, label: choices[0] });
  }
  expect(await warnings()).toContain("passed over 1 of");
  await labelAll(server, "ana", ({ choices }) => choices[0]);
  expect(await warnings()).not.toContain("passed over");
});
