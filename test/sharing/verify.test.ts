import { mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  checkJudges,
  exportRun,
  exportWithoutText,
  importResults,
  rejudge,
  run,
  summarize,
  verify,
  z,
} from "../../src/index.js";
import { scripted as role, runClassroom, judge as strictJudge, student } from "../benchmarks/intbench/classroom.js";
import { momentsFile, scripted, scriptedJudge } from "../benchmarks/moments/fixtures.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { replayRecord } from "../support/release-records.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";
import {
  anyJudge,
  copyOf,
  editLines,
  editManifest,
  momentsOptions,
  runMoments,
  runTutorBench,
  snapshot,
  withoutChecksums,
} from "./runs.js";

async function expectVerified(folder, options = {}) {
  const result = await verify(folder, options);
  expect(result).toMatchObject({ verdict: "verified", faults: [], unchecked: [], recomputed: result.rows });
  return result;
}

async function faultsAfter(folder, edit, options = {}) {
  const copy = copyOf(folder);
  edit(copy);
  const { verdict, faults } = await verify(copy, options);
  expect(verdict).toBe("failed");
  return faults.map(({ message }) => message).join("\n");
}

const calls = (change) => (folder) => editLines(folder, "calls.jsonl", change);
const results = (change) => (folder) => editLines(folder, "results.jsonl", change);
const items = (change) => (folder) => editLines(folder, "items.jsonl", change);
const manifest = (change) => (folder) => editManifest(folder, change);
const at = (records, step) => records.find((call) => call.step === step);

describe("an untouched run is verified", () => {
  test("for each benchmark, with nothing written", async () => {
    for (const { folder } of [await runMoments(), await runTutorBench(), await runClassroom({ maxMessages: 2 })]) {
      const before = snapshot(folder);
      expect((await expectVerified(folder)).estimates).toEqual(await summarize(folder));
      expect(snapshot(folder)).toEqual(before);
    }
  });

  test("with failed calls, before and after resuming", async () => {
    const flaky = scriptedJudge({
      blind: (prompt) => (prompt.includes("Problem 1") ? "?" : undefined),
      strategies: () => "?",
    });
    const options = momentsOptions({ judge: flaky });
    expect((await run("moments", options)).rows.every(({ missing }) => missing === "unreadable")).toBe(true);
    await expectVerified(options.out);
    await run("moments", { ...options, judge: scriptedJudge() });
    await expectVerified(options.out);
  });

  test("after it is extended and judged again, here or in another folder", async () => {
    const mute = scripted("mute", (prompt) => (prompt.includes("Problem 2") ? "" : "Go on."));
    const options = momentsOptions({ limit: 2, scorer: "blind" });
    await run("moments", options);
    await rejudge(options.out, { judge: scriptedJudge(), scorer: "strategies" });
    await expectVerified(options.out);
    await run("moments", { ...options, limit: 4, repeats: 2, tutor: [mute, "human"], scorer: "published" });
    await rejudge(options.out, { judge: anyJudge("second") });
    await expectVerified(options.out);
    const out = join(scratchFolder(), "again");
    await rejudge(options.out, { judge: anyJudge("third"), out });
    await expectVerified(out);
  });

  test("when its first stage took several sessions", async () => {
    const failing = role("judge", strictJudge, ({ schema }, text) =>
      schema.properties.question && text.includes("m1") ? "?" : undefined,
    );
    const { folder, again } = await runClassroom({ judge: failing, limit: 4 });
    await expectVerified(folder);
    await again({ judge: role("judge", strictJudge) });
    await again({ judge: role("judge", strictJudge), limit: 6 });
    await expectVerified(folder);
  });

  test("without checksums, saying what that leaves unchecked", async () => {
    const options = momentsOptions({ limit: 2 });
    const out = withoutChecksums((await run("moments", options)).folder);
    const unchecked = [expect.stringContaining("calls have no checksum")];
    expect(await verify(out)).toMatchObject({ verdict: "verified", unchecked });
    await run("moments", { ...options, out, limit: 4 });
    expect(await verify(out)).toMatchObject({ verdict: "verified", unchecked });
  });
});

describe("an edit or a loss is named", () => {
  test("in any file of a run", { tags: "slow" }, async () => {
    const { folder } = await runMoments();
    const cases = [
      [
        results(([row]) => (row.fields.appropriate = !row.fields.appropriate)),
        /line 1: the row of set:.*"appropriate" is.*\n(.*\n)*appropriate_/,
      ],
      [results(([row]) => (row.fields.endedVia = "END")), /"endedVia" is "END", not "MAX_TURNS"/],
      [results((rows) => (rows.at(-1).fields.strategies[0].category = "?")), /"strategies.0.category" is "\?"/],
      [results(([row]) => (row.missing = { reason: "refused", step: "blind", detail: "" })), /"missing" is/],
      [results((rows) => rows.slice(1)), /the row of set:.* differs/],
      [results((rows) => rows.slice(0, -1)), /without a whole result: 1 of 8, starting with the row of set:/],
      [results(() => []), /without a whole result: 8 of 8/],
      [calls((lines) => (lines[2].text += " ")), /line 3: the reply of .* was edited/],
      [calls((lines) => (lines[2].seconds = 99)), /line 3: the reply of .* was edited/],
      [calls((lines) => delete lines[2].checksum), /line 3: the reply of .* was edited/],
      [calls((lines) => lines.toSpliced(4, 2)), /line 5: calls lost or moved from before this line: 2/],
      [calls((lines) => lines.slice(0, -1)), /step "strategies" is lost/],
      [calls((lines) => [...lines, lines[0]]), /repeated or out of order/],
      [items(([{ item }]) => (item.context[0].text += "!")), /dataHash[\s\S]*answers another request/],
      [items(([line]) => (line.cluster = "other")), /item set:.*"cluster" is "other"/],
      [items(([line]) => (line.facts.gold = "rigor")), /"facts.gold" is "rigor"/],
      [items((lines) => lines.slice(1)), /item set:\S+ is lost/],
      [manifest(({ prompts }) => (prompts["scorer/blind"] += ".")), /the prompt scorer\/blind was edited/],
      [manifest(({ prompts }) => (prompts["tutor/oracle"] += ".")), /the prompt tutor\/oracle was edited/],
      [manifest(({ settings }) => (settings.maxTurns = 3)), /the setting maxTurns was edited/],
      [manifest((all) => (all.seed = 2)), /the seed was edited/],
      [manifest((all) => (all.unit = "school")), /"unit" is "school"/],
      [manifest(({ models }) => delete models.tutor.tutor.simulated), /the tutor tutor was edited/],
      [manifest(({ plans }) => plans[0].conditions.pop()), /aware.* is in no plan/],
      [manifest(({ plans }) => plans[0].scorers.shift()), /scorer published is in no plan/],
      [(copy) => rmSync(join(copy, "calls.jsonl")), /calls.jsonl is lost/],
      [(copy) => truncateSync(join(copy, "calls.jsonl"), 2000), /calls.jsonl ends in mid-line/],
      [(copy) => writeFileSync(join(copy, "results.jsonl"), "{\n"), /results.jsonl, line 1: not valid JSON/],
    ];
    for (const [edit, named] of cases) expect(await faultsAfter(folder, edit)).toMatch(named);
  });

  test("without checksums, wherever a row shows it", async () => {
    const folder = withoutChecksums((await runMoments()).folder);
    const cases = [
      [calls((lines) => (at(lines, "tutor-1").text = "Other.")), /step "student-1" .* answers another request/],
      [calls((lines) => (at(lines, "blind").text = "{}")), /after calls.jsonl, line \d+, the protocol fails/],
      [calls((lines) => lines.filter((call) => call !== at(lines, "tutor-2"))), /step "tutor-2" of \S+ is lost/],
      [manifest(({ prompts }) => (prompts["scorer/blind"] += ".")), /Not at their defaults: prompt scorer\/blind/],
      [manifest(({ settings }) => (settings.maxTurns = 3)), /Not at their defaults: setting maxTurns/],
    ];
    for (const [edit, named] of cases) expect(await faultsAfter(folder, edit)).toMatch(named);
  });

  test("in an image, or in the first stage's file", async () => {
    const { folder } = await runTutorBench();
    const image = join("images", readdirSync(join(folder, "images"))[0]);
    for (const edit of [(path) => truncateSync(path, 100), rmSync]) {
      expect(await faultsAfter(folder, (copy) => edit(join(copy, image)))).toMatch(
        /^the image of item \S+ is lost or altered/,
      );
    }
    const classroom = (await runClassroom()).folder;
    const edit = (copy) => editLines(copy, "variants.jsonl", ([record]) => (record.skill = "Other"));
    expect(await faultsAfter(classroom, edit)).toMatch(/variants.jsonl, item \w+: "skill" is "Other"/);
    expect(await faultsAfter(classroom, (copy) => rmSync(join(copy, "variants.jsonl")))).toMatch(/its record is lost/);
  });

  test("whichever byte of the journal it changes", async () => {
    const { folder } = await runMoments({ limit: 1, mode: "plain" });
    const path = join(folder, "calls.jsonl");
    const bytes = readFileSync(path);
    const property = fc.asyncProperty(fc.nat(bytes.length - 1), async (position) => {
      writeFileSync(path, bytes.with(position, bytes[position] ^ 1));
      expect((await verify(folder)).verdict).toBe("failed");
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });

  test("in exported estimates, beyond their last bits", async () => {
    const { folder } = await runMoments();
    for (const table of ["estimates", "comparisons"]) {
      const out = join(scratchFolder(), "table.jsonl");
      await exportRun(folder, { out, table });
      await expectVerified(folder, { estimates: out });
    }
    const [row] = await summarize(folder);
    await expectVerified(folder, { estimates: [{ ...row, upper: row.upper * (1 + 1e-14) }] });
    expect(await faultsAfter(folder, () => {}, { estimates: [{ ...row, upper: row.upper - 1e-4 }] })).toMatch(
      /"upper" is/,
    );
  });
});

describe("a tutor that cannot be asked again is taken as recorded", () => {
  const asRecorded = (label, rows) => ({
    verdict: "verified",
    unchecked: [expect.stringContaining(`decisions of "${label}" in ${rows} rows were taken as recorded`)],
  });
  const anyStudent = role("student", student);
  const rowOf = (rows) => rows.find((row) => row.tutor === "mine" && row.fields.variantAnswers).fields;

  test("a policy function, until it is given, with any line endings", async () => {
    const text = 'export default () => {\n  return { message: "Look again.", position: 50 };\n};';
    const tutor = scratchFile("mine.mjs", text);
    const { folder } = await runClassroom({ tutor: [tutor, "random-time"], student: anyStudent, maxMessages: 2 });
    expect(await verify(folder)).toMatchObject({ ...asRecorded("mine", 18), rows: 36, recomputed: 36 });
    await expectVerified(folder, { tutor });
    await expectVerified(folder, { tutor: scratchFile("mine.mjs", text.replaceAll("\n", "\r\n")) });
    const cases = [
      [(rows) => (rowOf(rows).gain = 5), /"gain" is 5/],
      [(rows) => (rowOf(rows).message = "Other."), /cannot be recomputed, as the reply .* at step "(continue|stop)"/],
      [(rows) => (rowOf(rows).relativeTiming = 0.01), /"relativeTiming" is 0.01/],
      [(rows) => (rowOf(rows).variantAnswers.none = "Other."), /"variantAnswers.none" is "Other."/],
    ];
    for (const [edit, named] of cases) expect(await faultsAfter(folder, results(edit))).toMatch(named);
    const other = { label: "mine", policy: () => null };
    await expect(verify(folder, { tutor: other })).rejects.toThrow("not the one it ran");
  });

  test("one that asks a model, whose calls may have failed", async () => {
    const policy = async ({ ask, problem }) => {
      const { message } = await ask({ step: "say", messages: problem.id, schema: z.object({ message: z.string() }) });
      return {
        message,
        quote: problem.id === "m2" ? "not there" : undefined,
        position: problem.id === "m2" ? undefined : 50,
      };
    };
    const reply = ({ messages }) => (messages[0].content === "m1" ? "?" : '{"message":"Look again."}');
    const { folder, rows } = await runClassroom({ tutor: { label: "mine", policy, reply }, student: anyStudent });
    expect(rows.filter(({ missing }) => missing === "unreadable")).toHaveLength(2);
    expect(await verify(folder)).toMatchObject(asRecorded("mine", 12));
  });
});

describe("a run as a reviewer receives it", () => {
  test("is verified with Windows line endings, clutter and further files, which are named", async () => {
    for (const { folder } of [await runTutorBench(), await runClassroom()]) {
      for (const name of readdirSync(folder).filter((name) => /\.jsonl?$/.test(name))) {
        writeFileSync(join(folder, name), `\uFEFF${readFileSync(join(folder, name), "utf8").replaceAll("\n", "\r\n")}`);
      }
      for (const name of [".DS_Store", "._calls.jsonl", "Thumbs.db", "notes.jsonl"])
        writeFileSync(join(folder, name), "\0");
      expect((await expectVerified(folder)).otherFiles).toEqual(["notes.jsonl"]);
      const out = join(scratchFolder(), "public");
      expect((await exportWithoutText(folder, { out })).leftOut).toEqual(["notes.jsonl"]);
      expect(readdirSync(out)).not.toContain("notes.jsonl");
      await expect(checkJudges(out)).rejects.toThrow("this copy holds no text");
    }
  });

  test("says what to name in place of an archive, a file or the folder around it", async () => {
    const unzipped = scratchFolder();
    const { folder } = await runMoments({ out: join(unzipped, "runs", "pilot"), limit: 1 });
    mkdirSync(join(unzipped, "__MACOSX", "runs"), { recursive: true });
    await expect(verify(unzipped)).rejects.toThrow(`Name the run inside it: ${folder}`);
    await expect(summarize(join(unzipped, "runs"))).rejects.toThrow(`Name the run inside it: ${folder}`);
    await expect(verify(scratchFile("pilot.zip", "PK"))).rejects.toThrow("unpack it first");
    await expect(verify(join(folder, "manifest.json"))).rejects.toThrow("name the folder that holds");
  });
});

describe("what cannot be recomputed is never verified", () => {
  const incomplete = (reason) => ({ verdict: "incomplete", faults: [], unchecked: [expect.stringContaining(reason)] });

  test("your own benchmark, until its file is given", async () => {
    const { folder } = await runQuiz(await mockEndpoint(), { benchmark: quiz(3) });
    expect(await verify(folder)).toMatchObject({ ...incomplete("`benchmark`"), recomputed: 0 });
    await expectVerified(folder, { benchmark: quiz(3) });
    const edit = manifest(({ metrics }) => (metrics[0].equals = false));
    expect(await faultsAfter(folder, edit, { benchmark: quiz(3) })).toMatch(/"metrics.0.equals" is false/);
    await expect(verify(folder, { benchmark: { ...quiz(), name: "other" } })).rejects.toThrow("a run of quiz");
  });

  test("episodes that another folder's judge shaped", async () => {
    const { folder } = await runClassroom();
    const lenient = role(
      "lenient",
      strictJudge,
      ({ schema }) => schema.properties.verdict && '{"reason":"","verdict":"correct"}',
    );
    const out = join(scratchFolder(), "again");
    await rejudge(folder, { judge: lenient, out });
    expect(await verify(out)).toMatchObject(incomplete("judged again from another run"));
    await rejudge(folder, { judge: lenient });
    await expectVerified(folder);
  });

  test("a missing row whose shared call was answered later", async () => {
    const mute = role("student", student, (_, text) => (text.includes("Problem m1") ? "?" : undefined));
    const { folder, again } = await runClassroom({ student: mute, scorer: "helpfulness" });
    await again({ student: role("student", student), tutor: "never", askAgain: true });
    expect(await verify(folder)).toMatchObject(incomplete("has since been answered"));
  });

  test("replies whose rows were taken out together with their plan", async () => {
    const { folder } = await runMoments();
    editManifest(folder, ({ plans }) => plans[0].conditions.pop());
    editLines(folder, "results.jsonl", (rows) => rows.filter(({ condition }) => condition.mode === "plain"));
    expect(await verify(folder)).toMatchObject(incomplete("Replies that no row uses"));
  });

  test("imported results, and the episodes behind their new judgments", async () => {
    const replays = [0, 1].map((number) => replayRecord(`lesson0__hum_${number}_9`, number ? "rigor" : "scaffolding"));
    const source = scratchFile("replays.jsonl", replays);
    const { folder } = await importResults(source, { out: scratchFolder(), data: momentsFile(2) });
    expect(await verify(folder)).toMatchObject({ ...incomplete("imported from"), recomputed: 0 });
    const out = join(scratchFolder(), "again");
    await rejudge(folder, { judge: anyJudge("ours"), out });
    expect(await verify(out)).toMatchObject(incomplete("not the imported episode"));
    expect(
      await faultsAfter(
        out,
        results(([row]) => (row.fields.label = "?")),
      ),
    ).toMatch(/"label" is "\?"/);
  });
});
