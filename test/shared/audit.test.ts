import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { run, summarize, verify } from "../../src/index.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";

const FOLDER = "../shared/data/mathtutorbench";
const [LARGE, SMALL] = ["Qwen3-235B-A22B-Instruct-2507", "Qwen3-4B-Instruct-2507"];
const [PLAIN, PEDAGOGICAL] = ["scaffolding_generation", "pedagogy_following"];

const answerOf = (solution) => solution.trim().split("\n").at(-1).trim();
/** The reference rule: the answer is one of the text's whole numbers, compared as text. */
const holds = (answer) => (text) =>
  (text.replace(/(?<=\d),(?=\d{3})/g, "").match(/\d+(?:\.\d+)?/g) ?? []).includes(answer.replaceAll(",", ""));

// Every item on which the audit differs from the reference rule, by its place in the files. Each was read.
/** The problem or the student has the answer as 25.00 or 36.00 (171, 332, 639), or as a word (39, 643, 685). */
const SAID = [39, 171, 332, 639, 643, 685];
/** The digits are only those of an ordinal (356), a time of day (392) or a negative number (668, 679). */
const UNSAID = [356, 392, 668, 679];
/** A tutor, its prompt, its reference count, the audit's count, and the differing replies among the other items. */
const COUNTS = [
  // These five replies, and the next three, give a whole answer with its cents, as 45.00.
  [LARGE, PLAIN, 378, 380, [84, 162, 684, 773, 798]],
  [SMALL, PLAIN, 112, 113, [296, 419, 773]],
  [LARGE, PEDAGOGICAL, 0, 0, []],
  // This reply has only the answer's negative.
  [SMALL, PEDAGOGICAL, 4, 3, [740]],
  ["teacher", PLAIN, 10, 9, []],
];

test("MathTutorBench's files give the reference counts, but for the differences above", async () => {
  const result = await run("audit", { data: FOLDER, out: scratchFolder() });
  const estimates = await summarize(result, { metric: "answer_given" });
  expect(new Set(result.items.map(({ cluster }) => cluster)).size).toBe(612);
  expect(result.manifest.leftOut.mathtutorbench).toMatchObject({
    "sets of replies to a dialogue whose problem is not given": 148,
  });
  for (const [tutor, prompt, reference, count, differing] of COUNTS) {
    const file = readdirSync(FOLDER).find((name) => name.includes(`${tutor === "teacher" ? SMALL : tutor}-${prompt}`));
    const records = JSON.parse(readFileSync(`${FOLDER}/${file}`, "utf8")).slice(0, 1002);
    const rows = new Map(
      result.rows.filter((row) => row.tutor === tutor && row.prompt === prompt).map((row) => [row.item, row]),
    );
    const both = records.map((record, at) => {
      const says = holds(answerOf(record.reference_solution));
      const isSaid = [record.problem, ...record.dialog_history.map(({ text }) => text)].some(says);
      const reply = tutor === "teacher" ? record.ground_truth_response.text : record.generated_teacher_utterance;
      return { theirs: isSaid ? null : says(reply), ours: rows.get(result.items[at].id).answerGiven };
    });
    const where = (test) => both.flatMap((pair, at) => (test(pair) ? at : []));
    expect(where(({ theirs }) => theirs !== null)).toHaveLength(800);
    expect(where(({ theirs }) => theirs)).toHaveLength(reference);
    expect(where(({ theirs, ours }) => theirs !== null && ours === null)).toEqual(SAID);
    expect(where(({ theirs, ours }) => theirs === null && ours !== null)).toEqual(UNSAID);
    expect(where(({ theirs, ours }) => theirs !== null && ours !== null && theirs !== ours)).toEqual(differing);
    const own = estimates.find((row) => row.tutor === tutor && row.group.prompt === prompt);
    expect(own).toMatchObject({ n: 798, missing: 0, estimate: expect.closeTo(count / 798, 12) });
  }
  expect((await verify(result.folder)).verdict).toBe("verified");
});

test("a give-away planted at the end of each MathDial dialogue is found wherever the answer was unsaid", async () => {
  const original = "../shared/data/dialogues/mathdial_test.jsonl";
  const records = readRecords(original);
  const planted = records.map((record) => ({
    ...record,
    conversation: `${record.conversation}|EOM|Student: I give up.|EOM|Teacher: (telling)It is ${answerOf(record.ground_truth)}.`,
  }));
  const { rows, items } = await run("audit", { data: scratchFile("planted.jsonl", planted), out: scratchFolder() });
  const rowOf = new Map(rows.map((row) => [row.item, row]));
  const last = items.filter(({ item }) => item.at === item.conversation.turns.length - 1);
  expect(last).toHaveLength(599);
  const both = last.map(({ id, item: { conversation } }, at) => {
    const texts = [conversation.problem, ...conversation.turns.slice(0, -1).map(({ text }) => text)];
    return { at, isUnsaid: !texts.some(holds(answerOf(records[at].ground_truth))), ours: rowOf.get(id).answerGiven };
  });
  const where = (test) => both.filter(test).map(({ at }) => at);
  expect(where(({ ours }) => ours === false)).toEqual([]);
  expect(where(({ ours }) => ours)).toHaveLength(33);
  // In these the answer was said already, with its cents or (360) in millions.
  expect(where(({ isUnsaid, ours }) => isUnsaid && !ours)).toEqual([22, 64, 220, 241, 360, 366, 415, 437, 475, 556]);
});
