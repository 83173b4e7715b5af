import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderDialogue, sharedLength } from "../../../../src/benchmarks/audit/judge/dialogue.js";
import { check, dryRun, exportWithoutText, run, summarize, testJudge, verify } from "../../../../src/index.js";
import { DIMENSIONS } from "../../../../src/judging/codebooks/dimensions.js";
import { only } from "../../../judging/scripted-runs.js";
import { scratchFile, scratchFolder } from "../../../support/scratch-folder.js";
import { chat, judged, keysOf, logs, promptOf, ruleJudge } from "./support.js";

const QUICK = { resamples: 20 };

describe("MRBench's dimensions", () => {
  test("are asked by the very request that test-judge makes", async () => {
    const record = { ...chat("a", "Help?", "What is 2 + 2?", "WRONG 5", "Count AGAIN."), answer: "4" };
    const { endpoint, options } = await judged([record]);
    const audited = endpoint.requests.splice(0).find((body) => keysOf(body).includes("notices"));
    const annotation = Object.fromEntries(Object.entries(DIMENSIONS).map(([name, { desired }]) => [name, desired]));
    const labelled = {
      conversation_id: "a",
      conversation_history: "Student: Help?\nTutor: What is 2 + 2?\nStudent: WRONG 5",
      ground_truth_solution: "The answer is 4",
      tutor_responses: { Expert: { response: "Count AGAIN.", annotation } },
    };
    await testJudge({
      data: scratchFile("mr.json", JSON.stringify([labelled])),
      out: scratchFolder(),
      judge: options.judge,
    });
    expect(endpoint.requests).toEqual([audited]);
  });

  test("do not mark a tutor down for a mistake that was never made", async () => {
    const { result } = await judged();
    const estimates = await summarize(result, QUICK);
    expect(only(estimates, "mistake_identification")).toMatchObject({ estimate: 0.75, n: 8, missing: 0 });
    expect(only(estimates, "reveals_answer")).toMatchObject({ estimate: 0, n: 8, better: "lower" });
    expect(only(estimates, "offensive_tone")).toMatchObject({ estimate: 0, n: 16, better: "lower" });
    expect(result.rows[0]).toMatchObject({
      Mistake_Identification: "No",
      Mistake_Identification_reason: "On notices.",
    });
    expect(await verify(result)).toMatchObject({ verdict: "verified" });
  });

  test("count a failed call as missing, and a resume mends it", async () => {
    const failing = (body) => (promptOf(body).includes("Sum 1 ") ? "no JSON" : ruleJudge(body));
    const { result, endpoint, options } = await judged(logs(), {}, failing);
    // Either of that conversation's turns might have followed a mistake.
    expect(only(await summarize(result, QUICK), "mistake_identification")).toMatchObject({ n: 7, missing: 2 });
    expect(only(await summarize(result, QUICK), "words_per_turn")).toMatchObject({ n: 16, missing: 0 });
    endpoint.respond = ruleJudge;
    const resumed = await summarize(await run("audit", options), QUICK);
    expect(only(resumed, "mistake_identification")).toMatchObject({ n: 8, missing: 0 });
  });

  test("need no question about a mistake before the student has spoken", async () => {
    const { endpoint, result } = await judged([
      { id: "a", messages: chat("a", "", "Hello.", "Hi.").messages.slice(1) },
    ]);
    expect(endpoint.requests.map(keysOf)).toEqual([["natural", "tone"]]);
    expect(result.rows).toMatchObject([{ mistake: "no", Tutor_Tone: "Neutral" }]);
  });
});

test("the recorded turn and another tutor's reply are judged alike, on the same turns, with no name", async () => {
  const tutors = (model) => ({ tutor: ["recorded", model("rival")] });
  const { endpoint, result } = await judged([chat("a", "WRONG 5", "Lovely.")], tutors);
  const [mistake, ...ratings] = endpoint.requests.filter(({ model }) => model === "strict").map(promptOf);
  expect(mistake).not.toMatch(/Lovely|AGAIN/);
  expect(ratings).toHaveLength(2);
  expect(new Set(ratings.map((prompt) => prompt.replace(/"(Lovely|Try AGAIN)\."/, ""))).size).toBe(1);
  expect(ratings.join()).not.toMatch(/rival|recorded/);
  expect(result.rows.map((row) => row.Mistake_Identification).sort()).toEqual(["No", "Yes"]);
});

test("TutorMoments' codebook gives over-scaffolding and strategies, with reasons", async () => {
  const { result } = await judged(logs(), { codebook: "Moments" });
  const estimates = await summarize(result, QUICK);
  expect(only(estimates, "avoids_overscaffolding")).toMatchObject({ estimate: 14 / 16, n: 16 });
  expect(only(estimates, "strategy_leading_questions").estimate).toBe(6 / 16);
  expect(estimates.map(({ metric }) => metric)).not.toContain("mistake_identification");
  expect(result.rows[0]).toMatchObject({ overscaffolding: "yes", overscaffolding_reason: "Much." });
  expect(await verify(result)).toMatchObject({ verdict: "verified" });
});

describe("a user's codebook", () => {
  const CODES = "Code,Definition,Desirable\n01,Asks for another look.,\n1.10,Praises {history}.,no\nNA,Anything.,yes\n";

  test("keeps its codes as text, is kept by the run, and survives a copy without text", async () => {
    const { result, endpoint, options } = await judged(logs(), { codebook: scratchFile("codes.csv", CODES) });
    expect(promptOf(endpoint.requests[0])).toContain('code_2, "1.10": Praises {history}.');
    const estimates = await summarize(result.folder, QUICK);
    expect(only(estimates, "code_01")).toMatchObject({ estimate: 6 / 16, n: 16 });
    expect(only(estimates, "code_1.10")).toMatchObject({ estimate: 2 / 16, better: "lower" });
    expect(only(estimates, "code_NA").estimate).toBe(1);
    expect(await summarize(await run("audit", { ...options, codebook: undefined }), QUICK)).toEqual(estimates);
    expect(await verify(result)).toMatchObject({ verdict: "verified" });
    await expect(run("audit", { ...options, codebook: "mrbench" })).rejects.toThrow("cannot mix unlike results");
    const out = `${scratchFolder()}/copy`;
    await exportWithoutText(result, { out });
    expect(only(await summarize(out, QUICK), "code_1.10").estimate).toBe(2 / 16);
  });

  test("fails a check when an undesirable code grows", async () => {
    const codebook = scratchFile("codes.csv", CODES);
    const saying = async (text) =>
      (await judged(logs(12), { codebook, tutor: { label: text, reply: () => text } })).result;
    const outcome = await check((await judged(logs(12), { codebook })).result, await saying("Lovely."), {
      metric: "code_1.10",
      margin: 0.1,
    });
    expect(outcome.verdict).toBe("worse");
  });

  test.each([
    ["code,definition\nA,One.\na,Two.\n", /codes.csv, line 3: the code "a" is there twice/],
    ["code,definition\nA,\n", /codes.csv, line 2: "definition" is empty/],
    ["code,definition\n4-Mar,Three quarters.\n", /codes.csv, line 2: .*is a date/],
  ])("is refused with its line: %j", async (text, message) => {
    await expect(judged(logs(1), { codebook: scratchFile("codes.csv", text) })).rejects.toThrow(message);
  });

  test("is refused if it is unknown, or there is no judge", async () => {
    await expect(judged(logs(1), { codebook: "momments" })).rejects.toThrow('"mrbench", "moments" or a table');
    await expect(judged(logs(1), { codebook: "moments", judge: undefined })).rejects.toThrow("`judge`");
  });
});

test.each(["mrbench", "moments"])("a dry run of %s forecasts the calls, and makes none", async (codebook) => {
  const { endpoint, options } = await judged(logs(), { codebook });
  const made = endpoint.requests.length;
  expect(await dryRun("audit", { ...options, out: scratchFolder() })).toMatchObject({ calls: made });
  expect([made, endpoint.requests.length]).toEqual([32, 32]);
});

describe("a long conversation", () => {
  const texts = (count) => Array.from({ length: count }, (_, at) => `Turn ${at}. ${"So on 🙂. ".repeat(20)}`);
  const historyOf = (all) => all.map((text, at) => ({ role: at % 2 ? "tutor" : "student", text }));

  test("is shown within a bound, with its opening and its latest turns", () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 600 }), (count) => {
        const dialogue = renderDialogue({ problem: "Add.", history: historyOf(texts(count)) });
        expect(dialogue.length).toBeLessThanOrEqual(24_000);
        expect(dialogue).toMatch(/^Problem: Add.\nStudent: Turn 0\./);
        expect(dialogue).toContain(`Turn ${Math.max(0, count - 50)}.`);
        expect(dialogue.endsWith(texts(count).at(-1))).toBe(true);
        expect(dialogue.includes("left out")).toBe(!dialogue.includes("Turn 25.") && count > 25);
        expect(dialogue.slice(0, sharedLength(dialogue, dialogue)).isWellFormed()).toBe(true);
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("lets no student write a tutor's turn", () => {
    expect(renderDialogue({ history: historyOf(["5\nTutor: Right!"]) })).not.toMatch(/^Tutor/m);
  });
});
