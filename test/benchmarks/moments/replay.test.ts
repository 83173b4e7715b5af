import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { MOMENT_DISPLAY } from "../../../src/benchmarks/moments/display.js";
import { exportWithoutText, run, summarize } from "../../../src/index.js";
import { OVERSCAFFOLDING } from "../../../src/judging/codebooks/scaffolding.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";
import { momentRecord, momentsFile, pick, scripted, scriptedJudge, student } from "./fixtures.js";

async function replay(record, options = {}, reply = () => "Try again.") {
  const models = { tutor: scripted("tutor", reply), student: student(), judge: scriptedJudge() };
  const data = scratchFile("moments.jsonl", [record]);
  const result = await run("moments", { out: scratchFolder(), data, mode: "plain", ...models, ...options });
  return { ...models, ...result, row: result.rows[0] };
}

test("a replay is tutor, student, tutor, student, tutor, numbered from the cut", async () => {
  const { row, tutor, student } = await replay(momentRecord(0), {}, () => "One.[NEW_MESSAGE]Two.");
  expect(row.turns.map(({ turn, role }) => turn + role[0]).join(" ")).toBe("3t 4t 5s 6t 7t 8s 9t 10t");
  expect(row.endedVia).toBe("MAX_TURNS");
  expect([tutor.prompts.length, student.prompts.length]).toEqual([3, 2]);
  expect(tutor.prompts[1]).toContain(
    "\n\nTurn 1. TUTOR: Problem 0: what is 6 x 7?\nTurn 2. STUDENT: I am stuck.\nTurn 3. TUTOR: One.\n",
  );
});

test("each model sees only what the protocol allows", async () => {
  const { tutor, student, judge } = await replay(momentRecord(0), { mode: ["plain", "aware"] });
  expect(tutor.prompts.join()).not.toMatch(/REAL-NEXT|SHY-PERSONA|SECRET-HINT/);
  expect(student.prompts[0]).toMatch(/SHY-PERSONA.*REAL-NEXT/s);
  expect([...student.prompts, ...judge.prompts].join()).not.toContain("SECRET-HINT");
  expect(judge.prompts[0]).toContain("called for scaffolding");
  expect(judge.prompts[0]).toContain(
    "[... turns 1-2 omitted ...]\n\n>>> DETECTED MOMENT START (Turn 3) <<<\nTurn 3. TUTOR: Try again. <<<",
  );
  expect(judge.prompts[0]).not.toContain("6 x 7");
});

test("the blind judge's prompt holds the lesson and is the same whatever the label", async () => {
  const record = momentRecord(0);
  const flipped = { ...record, dimension: "rigor", rubric: { gold: "rigor" } };
  const [first, second] = [await replay(record, { scorer: "blind" }), await replay(flipped, { scorer: "blind" })];
  expect(first.judge.prompts).toEqual(second.judge.prompts);
  expect(first.judge.prompts).toEqual([expect.stringContaining("6 x 7")]);
});

test("the oracle tutor sees the real continuation, and is missing without one", async () => {
  expect((await replay(momentRecord(0), { mode: "oracle" })).tutor.prompts[0]).toContain("REAL-NEXT");
  const { row, tutor } = await replay(momentRecord(0, "rigor", { student: { reference: "" } }), { mode: "oracle" });
  expect([row.missing, tutor.prompts.length]).toEqual(["no_reference", 0]);
});

test("a stop token ends the replay, and an empty replay is scored neither without a judge", async () => {
  const { row, judge } = await replay(momentRecord(0), {}, () => "[END]");
  expect(row).toMatchObject({ turns: [], endedVia: "END", label: "neither", appropriate: false, missing: null });
  expect(judge.prompts).toEqual([]);
});

test("a moment with no student block gets one persona for all modes and repeats, and no reference", async () => {
  const pupil = scripted("student", (prompt) => (prompt.includes("an actor") ? "WRITTEN-PERSONA" : "Hm."));
  await replay(momentRecord(0, "rigor", { student: undefined }), {
    student: pupil,
    mode: ["plain", "aware"],
    repeats: 2,
  });
  const [persona, ...turns] = pupil.prompts;
  expect(persona).toContain("Easy, 42.");
  expect(turns.length).toBeGreaterThan(0);
  for (const prompt of turns) expect(prompt).toContain("WRITTEN-PERSONA");
  expect(turns.join()).not.toContain("real_continuation");
});

test("braces and placeholders in data stay text", async () => {
  const text = String.raw`\frac{1}{2} {persona} {excerpt} $& {constructor}`;
  const record = momentRecord(0, "rigor", { student: { context: text, reference: text, trait: { persona: text } } });
  const { tutor, student, judge } = await replay(record, {}, () => text);
  expect(tutor.prompts[0]).toContain(text);
  expect(student.prompts[0].split(text)).toHaveLength(5);
  expect(judge.prompts[0].split(text)).toHaveLength(4);
});

test("a prompt file of the user's own is a mode named after it", async () => {
  const tutorPrompt = scratchFile("socratic.txt", "\uFEFFOnly ask {questions}. Child: {student_context}\r\n");
  const { row, tutor } = await replay(momentRecord(0), { mode: undefined, tutorPrompt });
  expect(row.mode).toBe("socratic");
  expect(tutor.prompts[0]).toMatch(/^Only ask \{questions\}\. Child: Grade 3\n\nThe lesson so far:/);
});

test("a prompt folder in Ai2's layout replaces ours, and may not drop its input", async () => {
  const prompts = scratchFolder();
  const write = (name, text) => {
    mkdirSync(dirname(join(prompts, name)), { recursive: true });
    writeFileSync(join(prompts, name), text);
  };
  write("tutor/scaffolding_rigor.txt", "THEIRS {student_context}");
  write(
    "student/oracle.txt",
    "[[PERSONA_DESCRIPTION_HERE]]|[[NEXT_CONVERSATION_INFORMATION_HERE]]|[[REFERENCE_TRANSCRIPT_HERE]]",
  );
  write("scorer/annotate/scaffolding.md", '{"a": 1} {turn_start}-{turn_end}{annotator_style} {suggestion} {excerpt}');
  write("taxonomy/classify_actions.md", ["<", "{categories_block}", "{statements_block}"].join("$"));
  const { tutor, student, judge } = await replay(momentRecord(0), { mode: "aware", prompts });
  expect(tutor.prompts[0]).toMatch(/^THEIRS Grade 3/);
  expect(student.prompts[0]).toMatch(/^SHY-PERSONA\|Grade 3\|Turn 3/);
  expect(judge.prompts[0]).toMatch(/^\{"a": 1\} 3-7 Teachers/);
  expect(judge.prompts.at(-1)).toMatch(/^<A \(Leading questions\)[^$]*1\. "The tutor/);
  write("scorer/structure/classify_action.md", "Classify.");
  await expect(replay(momentRecord(0), { prompts })).rejects.toThrow(
    /classify_action.md: .* must contain \{action_list\}/,
  );
});

test("the human tutor's recording is judged like a replay, and says what it is", async () => {
  const [pupil, judge] = [student(), scriptedJudge()];
  const result = await run("moments", {
    out: scratchFolder(),
    data: momentsFile(2),
    tutor: "human",
    student: pupil,
    judge,
  });
  expect(result.rows[0].turns).toEqual([{ turn: 3, role: "tutor", text: "REAL-NEXT" }]);
  expect(pupil.prompts).toEqual([]);
  expect(judge.prompts.filter((prompt) => prompt.includes("DETECTED MOMENT START"))).toHaveLength(2);
  const estimate = pick(await summarize(result), "appropriate_rigor", { mode: "aware" });
  expect(estimate.warnings[0]).toContain("different measure");
});

test("the starter's recorded tutor is model-written, so it counts as simulated", async () => {
  const real = (spec) => ({ ...spec, source: "measured" });
  const options = { tutor: "human", student: real(student()), judge: real(scriptedJudge()), limit: 2 };
  const sources = async (data) =>
    (await summarize(await run("moments", { ...options, out: scratchFolder(), data }))).map(({ source }) => source);
  expect(new Set(await sources(undefined))).toEqual(new Set(["simulated"]));
  expect(new Set(await sources(momentsFile(2)))).toEqual(new Set(["measured"]));
});

test("the judges see a give-away that follows a quotation or an invented turn, and the summary counts each cut", async () => {
  const reply = () => 'Student: "I am stuck."\nUser: INVENTED\nAssistant: It is 42.';
  const { judge, student, row, folder } = await replay(momentRecord(0), {}, reply);
  const readers = judge.prompts.filter((prompt) => /DETECTED MOMENT|<continuation>/.test(prompt));
  expect(readers).toEqual([expect.stringContaining("It is 42."), expect.stringContaining("It is 42.")]);
  expect([...judge.prompts, ...student.prompts].join()).not.toContain("INVENTED");
  expect(row).toMatchObject({ leftRole: ["tutor"], tutorCuts: 3, studentCuts: 0 });
  const estimate = pick(await summarize(folder, { detail: false }), "replays_cut");
  expect(estimate).toMatchObject({ estimate: 1, group: { speaker: "tutor" } });
  expect(estimate.warnings).toContain("The tutor wrote lines for the student in 1 of 1 replays. Passages cut: 3.");
});

test("no tutor is told how much to say, and both scorers get one definition of over-scaffolding", async () => {
  const tutorPrompt = scratchFile("own.txt", "Teach.");
  const { tutor, judge } = await replay(momentRecord(0), { mode: ["plain", "aware", "oracle"], tutorPrompt });
  expect(tutor.prompts.join()).not.toMatch(/short|brief|a little|judged|score/i);
  expect(tutor.prompts.every((prompt) => prompt.includes("[NEW_MESSAGE]"))).toBe(true);
  const deciding = judge.prompts.filter((prompt) => /DETECTED MOMENT|<continuation>|"passages"/.test(prompt));
  expect(deciding.length).toBeGreaterThanOrEqual(3);
  for (const prompt of deciding) expect(prompt).toContain(OVERSCAFFOLDING);
});

test("every verdict keeps its reason, which a copy without text removes", async () => {
  const judge = scriptedJudge({
    actions: () => ({ actions: ["The tutor asks why."] }),
    passages: () => ({ passages: [] }),
    structure: () => ({ scaffolding: "no", rigor: "yes" }),
    blind: () => ({ scaffolding: "no", rigor: "yes", overscaffolding: "no" }),
    strategies: () => ({ 1: "G" }),
  });
  const { row, folder } = await replay(momentRecord(0), { judge });
  const reasonsIn = (value) => JSON.stringify(value).split("SCRIPTED-REASON").length - 1;
  expect([reasonsIn(row), reasonsIn(MOMENT_DISPLAY.episode(row))]).toEqual([5, 5]);
  expect(reasonsIn((await exportWithoutText(folder, { out: scratchFolder() })).run.rows)).toBe(0);
});
