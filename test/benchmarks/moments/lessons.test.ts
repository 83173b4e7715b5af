import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pullData } from "../../../src/api/datasets.js";
import { readMoments } from "../../../src/benchmarks/moments/items.js";
import { buildMoments } from "../../../src/benchmarks/moments/lessons/build.js";
import { cutOn, VOTES, verdictOn } from "../../../src/benchmarks/moments/lessons/read-labels.js";
import { krippendorffAlpha } from "../../../src/stats/agreement/agreement.js";
import { runMoments } from "../../sharing/runs.js";
import { tutorlab } from "../../support/cli.js";
import { startHubMirror } from "../../support/hub-mirror.js";
import { scratch } from "../../support/release-records.js";

// The tutor has the odd turns.
const lesson = (name, length = 7) =>
  Array.from({ length }, (_, index) => `${name},${index % 2 ? "Student" : "Teacher"},line ${index + 1}\n`).join("");
const LESSONS = `lesson,speaker,text\n${lesson("a")}`;
const HEADER = "lesson,teacher,start,end,cut,label,reason\n";

function build(labels, lessons = LESSONS) {
  const at = scratch({ "lessons.csv": lessons, "labels.csv": labels ?? "" });
  return buildMoments(at("lessons.csv"), { labels: labels && at("labels.csv") });
}

describe("with labels", () => {
  test("the majority gives the label, the commonest cut the context, and its first voter the hint", async () => {
    const rows = "a,cy,2,6,4,rigor,c\nA,al,2,6,6,rigor,a\na,bo,2,6,4,scaffolding,b\n";
    const [moment] = (await build(HEADER + rows)).moments;
    expect(moment).toMatchObject({ id: "lessons:a__hum_2_6", dimension: "rigor", rubric: { hint: "b" } });
    expect(moment.context.map(({ turn_number }) => turn_number)).toEqual([1, 2, 3, 4]);
    expect(moment.student.reference).toBe("Turn 5. TUTOR: line 5\nTurn 6. STUDENT: line 6\nTurn 7. TUTOR: line 7");
    expect(moment.provenance.cut_votes).toEqual([
      { cut_turn: 4, votes: 2 },
      { cut_turn: 6, votes: 1 },
    ]);
  });

  test("a teacher votes once, a tied cut goes to the earlier turn, and a tutor's turn is replaced", async () => {
    const rows = "a,al,2,6,6,rigor,\na,AL,2,6,6,both,\na,al,2,6,6,both,\na,bo,2,6,5,,\n";
    const [{ dimension, provenance }] = (await build(HEADER + rows)).moments;
    expect([dimension, provenance.chosen_cut_turn, provenance.cut_turn]).toEqual(["rigor", 5, 4]);
  });

  test("two no-mentions abstain, and one means no", async () => {
    const rows = "a,2,no_mention,\na,2,unclear,no mention\na,2,,Yes\n";
    expect((await build(`lesson,cut,scaffolding,rigor\n${rows}`)).moments[0].dimension).toBe("rigor");
  });

  test.each([
    ["both", "a,al,3,4,4,both,"],
    ["neither", "a,al,3,4,4,neither,"],
    ["mixed", "a,al,3,4,4,rigor,\na,bo,3,4,4,scaffolding,"],
    ["unknown", "a,al,3,4,4,,"],
    ["no_valid_cut", "a,al,3,4,5,rigor,\na,bo,3,4,,rigor,"],
    ["no_such_turn", "a,al,8,9,8,rigor,"],
    ["nothing_before_cut", "a,al,1,2,1,rigor,"],
    ["no_such_lesson", "z,al,3,4,4,rigor,"],
  ])("a span is dropped as %s", async (reason, rows) => {
    const { moments, dropped } = await build(`${HEADER}a,al,,,2,rigor,\n${rows}\n`);
    expect(moments).toHaveLength(1);
    expect(dropped).toMatchObject([{ reason, place: expect.stringMatching(/labels.csv, line 3$/) }]);
  });

  test("agreement counts the dropped spans too, and resamples lessons", async () => {
    const votes = [
      ["a", 2, "rigor", "rigor", "rigor"],
      ["a", 4, "rigor", "scaffolding"],
      ["b", 2, "scaffolding", "scaffolding", "both"],
      ["b", 4, "rigor"],
    ];
    const rows = votes.flatMap(([name, cut, ...labels]) => labels.map((label) => `${name},${cut},${label}\n`));
    const { agreement, dropped } = await build(
      `lesson,turn,label\n${rows.join("")}`,
      LESSONS + lesson("b") + lesson("c"),
    );
    expect(agreement).toMatchObject({ n: 3, clusters: 2 });
    expect(agreement.estimate).toBeCloseTo(krippendorffAlpha(votes.map((row) => row.slice(2))), 12);
    expect(dropped.map(({ reason }) => reason)).toEqual(["unlabelled_lesson", "mixed"]);
  });

  test("the order of different teachers' labels changes nothing", () => {
    const opinion = fc.record({ vote: fc.constantFrom(null, ...VOTES), cut: fc.integer({ min: 0, max: 5 }) });
    const property = fc.property(fc.array(opinion), (opinions) => {
      const labels = opinions.map((own, index) => ({ ...own, teacher: `t${index}`, start: 1, end: 4 }));
      expect([verdictOn(labels.toReversed()), cutOn(labels.toReversed())]).toEqual([verdictOn(labels), cutOn(labels)]);
    });
    fc.assert(property, { seed: 1 });
  });

  test("the release's transcripts and ground truth are joined, with events in place", async () => {
    const turns = ["Tutor", "Student", "Tutor"].map((role, index) => ({ turn_number: index + 1, role, text: role }));
    const enrichments = [
      { type: "problem change", label: "p1", content: "2 + 2", before_turn: null },
      { type: "pause", before_turn: 2 },
      { type: "pause", label: "9 s", before_turn: 4 },
    ];
    const session = { tutor_id: "T", student_id: "S" };
    const entry = {
      turn_start: 1,
      turn_end: 3,
      cut_turn: 2,
      situation_label: { scaffolding: "yes", rigor: "unclear" },
    };
    const at = scratch({
      "transcripts.jsonl": [{ transcript_id: "x", source: "site", session, turns, enrichments }],
      "ground_truth.jsonl": [{ conversation_id: "x", key_moments: [entry, { annotation_type: "rapport" }] }],
    });
    expect(await readMoments(at())).toMatchObject([
      {
        id: "lessons:T_S_x__hum_1_3",
        lesson: "T_S_x",
        gold: "scaffolding",
        background: "Platform: site",
        context: ["[PROBLEM_CHANGE: p1] 2 + 2", "Tutor", "[PAUSE]", "Student"].map((text) => ({ text })),
        reference: "Turn 3. TUTOR: Tutor\nTurn 3. TUTOR: [PAUSE: 9 s]",
      },
    ]);
  });
});

describe("without labels", () => {
  test("a lesson is cut at the middle answered turn, and an excerpt at its end", async () => {
    const { moments, dropped } = await build(undefined, LESSONS + lesson("b", 2) + lesson("c", 1));
    expect(moments.map(({ id, dimension }) => [id, dimension])).toEqual([
      ["lessons:a__hum_4_4", null],
      ["lessons:b__hum_2_2", null],
    ]);
    expect(moments[1].student.reference).toBeNull();
    expect(dropped).toMatchObject([{ reason: "no_student_turn", lesson: "c" }]);
  });

  test("turn numbers order the rows, and the other columns are kept", async () => {
    const rows = "a,30,t,Why?,,,\na,10,t,2 + 2?,,Shy,\na,20,s,5,,,Grade 1\na,40,s,Um,x,Shy,\n";
    const at = scratch({ "in.csv": `lesson,turn,role,message,cut,persona,background\n${rows}` });
    const context = [10, 20, 30, 40].map((turn) => ({ turn }));
    expect(await readMoments(at("in.csv"))).toMatchObject([{ context, persona: "Shy", background: "Grade 1" }]);
  });

  test("run reads lessons as it reads the moments built from them", async () => {
    const rows = ["tutor", "student", "tutor"].map((role) => ({ Lesson: 7, role, text: role }));
    const at = scratch({ "in.jsonl": rows });
    const built = await tutorlab(["data", "build", at("in.jsonl"), "--out", at("new/moments.jsonl")]);
    expect(built.stdout).toMatch(/Moments: 1 \(1 unlabelled\).*Without a persona: 1/s);
    expect(await readMoments(at("new"))).toEqual(await readMoments(at("in.jsonl")));
  });

  test("run loses no lesson silently", async () => {
    const at = scratch({ "in.csv": LESSONS + lesson("c", 1) });
    await expect(readMoments(at("in.csv"))).rejects.toThrow(/data build.*the student never speaks.*line 9/s);
  });
});

test.each([
  [
    undefined,
    `${LESSONS}b,Maria,Hi\nb,Sam,Hi\n`,
    'line 9: cannot tell who the tutor is: the speakers are "Maria", "Sam"',
  ],
  [`${HEADER}a,al,1,1,1,rigor,\n`, "lesson,turn,speaker,text\na,1,t,x\na,1,s,y\n", "a label's turn has two readings"],
  [undefined, "lesson,turn,speaker,text\na,1,t,x\na,2,s,y\na,1,s,y\n", 'line 4: lesson "a" has turn 1 twice'],
  [`${HEADER}a,al,1,1,1,rigor,\n`, "lesson,speaker,text,time\na,s,y,1800000001\na,t,x,1800000000\n", "two readings"],
  [undefined, "lesson,speaker,text,persona\na,t,x,Shy\na,s,y,Bold\n", 'line 3: a lesson has one "persona"'],
  ["lesson,cut,opinion\na,2,rigor\n", LESSONS, "no row has a label"],
  ["lesson,cut,label,scaffolding\na,2,rigor,yes\n", LESSONS, 'line 2: "label" is rigor but the yes/no columns say'],
  [`${HEADER}a,al,4,2,3,rigor,\n`, LESSONS, "line 2: turns 4 to 2 are not a span"],
  [`${HEADER}a,al,2,2,2,both,\n`, LESSONS, /no moment is left\nDropped 1: most teachers wanted both/],
])("bad input is refused: %#", async (labels, lessons, message) => {
  await expect(build(labels, lessons)).rejects.toThrow(message);
});

describe("a lesson with real names", () => {
  const files = {
    "Emma Jones.txt": "Ms. Ito: Is Zubin right, Emma?\nEmma Jones: no, 3 x 4 = 12\nMs. Ito: Why,\nMs. Ito: Emma?",
    "labels.csv": "lesson,cut,label,reason\nEmma Jones,2,rigor,Emma is ready.\n",
    "roster.txt": "Zubin",
  };

  test("is built without them, in its id, turns and hint alike", async () => {
    const at = scratch(files);
    const options = { tutorSpeaker: "Ms. Ito", labels: at("labels.csv"), roster: at("roster.txt") };
    const { moments } = await buildMoments(at("Emma Jones.txt"), options);
    expect(JSON.stringify(moments)).not.toMatch(/emma|jones|zubin|\bito\b/i);
    const [{ context, student, rubric }] = moments;
    const standIn = rubric.hint.replace(" is ready.", "");
    expect([context[1].text, student.reference]).toEqual(["no, 3 x 4 = 12", `Turn 3. TUTOR: Why,\n${standIn}?`]);
  });

  test("keeps them on request", async () => {
    const moments = await readMoments(scratch(files)("Emma Jones.txt"), { tutorSpeaker: "Ms. Ito", keepNames: true });
    expect(moments).toMatchObject([{ id: "lessons:Emma Jones__hum_2_2", reference: "Turn 3. TUTOR: Why,\nEmma?" }]);
  });

  test("loses those that only a column beside the role holds", async () => {
    const { moments } = await build(undefined, "role,sender_name,text\ntutor,Ito,Is Emma sure?\nstudent,Emma,Yes\n");
    expect(JSON.stringify(moments)).not.toMatch(/emma/i);
  });

  test("is run without them, and the run stores no roster", async () => {
    const at = scratch(files);
    const options = { out: at("run"), data: at("Emma Jones.txt"), tutorSpeaker: "Ms. Ito", mode: "plain" };
    await runMoments({ ...options, roster: at("roster.txt") });
    const stored = readdirSync(at("run"), { recursive: true, encoding: "utf8" }).filter((name) =>
      /\.jsonl?$/.test(name),
    );
    const text = stored.map((name) => readFileSync(at(`run/${name}`), "utf8")).join();
    expect(text).toContain("3 x 4 = 12");
    expect(text.replaceAll("Emma Jones.txt", "")).not.toMatch(/emma|zubin|roster\.txt/i);
    await expect(runMoments(options)).rejects.toThrow("give `roster`");
  });
});

test("a chat log is cut as a table is, and what is no dialogue is counted", async () => {
  const messages = ["system", "user", "assistant"].map((role) => ({ role, content: role }));
  const { moments, leftOut } = await buildMoments(scratch({ "log.jsonl": [{ id: "c", messages }] })("log.jsonl"));
  expect(moments).toMatchObject([{ id: "lessons:c__hum_1_1", student: { reference: "Turn 2. TUTOR: assistant" } }]);
  expect(leftOut).toEqual({ "system messages": 1 });
});

test("building never overwrites its input", async () => {
  const at = scratch({ "in.jsonl": [{ lesson: "a", speaker: "student", text: "Hi" }] });
  await expect(buildMoments(at("in.jsonl"), { out: at("in.jsonl") })).rejects.toThrow("this file exists");
  expect(readFileSync(at("in.jsonl"), "utf8")).toContain('"speaker"');
});

test("a release folder is checked against its manifest", async () => {
  const manifest = { schema_version: 2, record_count: 2, content_hash: "", file_sha256: "" };
  const moment = { id: "a", context: [{ turn_number: 1, role: "student", text: "Hi" }] };
  const at = scratch({ "moments.jsonl": [moment], "moments.manifest.json": manifest });
  await expect(readMoments(at())).rejects.toThrow("record_count is 1, not the manifest's 2");
  expect(await readMoments(at("moments.jsonl"))).toHaveLength(1);
  await expect(readMoments(scratch({ "manifest.json": {} })())).rejects.toThrow("unknown TutorMoments release");
});

test('"tutormoments" is the downloaded release', async () => {
  const moments = '{"context": [{"role": "student", "text": "Hi", "turn_number": 1}], "id": "a"}\n';
  const hash = createHash("sha256").update(moments).digest("hex");
  const manifest = JSON.stringify({ schema_version: 2, record_count: 1, content_hash: hash, file_sha256: hash });
  const files = { "moments.jsonl": moments, "moments.manifest.json": manifest };
  const commit = "3bb0c104d65e29facffca7ba864ef10fa22d0e78";
  await startHubMirror({ "datasets/allenai/tutormoments-preview": { commit, files } });
  await expect(readMoments("tutormoments")).rejects.toThrow("tutorlab data pull tutormoments");
  await pullData("tutormoments");
  expect(await readMoments("tutormoments")).toMatchObject([{ id: "a" }]);
});
