import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dryRun, loadRun, run, verify } from "../../src/index.js";
import { sampleItems } from "../../src/store/plan.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { quiz } from "./quiz.js";
import { stoppedAfter } from "./sorted-file.js";

const benchmark = quiz(60);
const played = ({ rows }) => rows.filter(({ missing }) => !missing);
const judging = (label) => scripted(label, () => '{"verdict": "pass"}');
const study = (changes = {}) => ({
  ...{ out: scratchFolder(), tutor: judging("a"), judge: judging("judge"), concurrency: 2 },
  ...changes,
});

describe("a limit", () => {
  test.each([undefined, "items.csv"])("is kept until it is changed (data: %s)", async (name) => {
    const options = study({ data: name && scratchFile(name, "") });
    const { rows } = await run(benchmark, { ...options, limit: 5 });
    expect((await run(benchmark, options)).rows).toEqual(rows);
    expect((await run(benchmark, { ...options, data: undefined, tutor: judging("b") })).rows).toHaveLength(10);
    expect((await run(benchmark, { ...options, limit: "all" })).rows).toHaveLength(65);
    expect((await run(quiz(61), options)).rows).toHaveLength(66);
  });

  test("is kept by a run that has no reply yet", async () => {
    const options = study();
    expect(played(await stoppedAfter(0, benchmark, { ...options, limit: 5 }))).toEqual([]);
    expect((await run(benchmark, options)).rows).toHaveLength(5);
  });

  test("keeps the sample that an earlier release drew from many strata", async () => {
    const stratumOf = ({ id }) => (Number(id.slice(1)) < 30 ? "large" : id);
    const stratified = { ...benchmark, describe: (item) => ({ stratum: stratumOf(item) }) };
    const drawn = sampleItems(benchmark.loadItems(), { limit: 10, seed: 1, stratumOf, fewStrata: Infinity });
    const options = study();
    const { rows } = await run({ ...stratified, loadItems: () => drawn }, options);
    expect((await run(stratified, { ...options, limit: 10 })).rows).toEqual(rows);
    expect((await run(stratified, { ...study(), limit: 10 })).rows).not.toEqual(rows);
  });

  test("is found in a run that did not record it", async () => {
    const options = study();
    const { manifest, rows } = await run(benchmark, { ...options, limit: 5 });
    writeFileSync(join(options.out, "manifest.json"), JSON.stringify({ ...manifest, limit: undefined }));
    expect((await run(benchmark, options)).rows).toEqual(rows);
  });
});

describe("withdrawing", () => {
  test.each([{ limit: 3 }, { limit: 30 }, { repeats: 1 }])(
    "%o keeps every result, and the rest stays out",
    async (less) => {
      const options = study({ data: scratchFile("items.csv", "") });
      const stopped = await stoppedAfter(50, benchmark, { ...options, repeats: 2 });
      const journal = readFileSync(join(options.out, "calls.jsonl"), "utf8");
      const { rows } = await run(benchmark, { ...options, ...less });
      const kept = played(stopped);
      const expected = less.limit
        ? Math.max(kept.length, 2 * less.limit)
        : 60 + kept.filter(({ repeat }) => repeat).length;
      expect(rows).toHaveLength(expected);
      expect(played({ rows })).toEqual(rows);
      expect(rows).toEqual(expect.arrayContaining(kept));
      expect(readFileSync(join(options.out, "calls.jsonl"), "utf8").startsWith(journal)).toBe(true);
      expect(await verify(options.out, { benchmark })).toMatchObject({ verdict: "verified" });
      for (const data of [options.data, undefined])
        expect((await run(benchmark, { ...options, data })).rows).toEqual(rows);
      // Asking for it again pays for no reply twice.
      await run(benchmark, { ...options, limit: "all", repeats: 2 });
      expect(options.tutor.prompts).toHaveLength(120);
    },
  );

  test("a tutor leaves the others' work, and a dry run withdraws nothing", async () => {
    const [a, b] = [judging("a"), judging("b")];
    const options = study({ tutor: a });
    const stopped = await stoppedAfter(50, benchmark, { ...options, tutor: [a, b] });
    await dryRun(benchmark, { ...options, withdraw: "b" });
    expect(await loadRun(options.out)).toEqual(stopped);
    await expect(run(benchmark, { ...options, withdraw: "c" })).rejects.toThrow(
      /no tutor "c" to withdraw. It has a, b/,
    );
    await expect(run(benchmark, { ...options, withdraw: "a" })).rejects.toThrow(/both `tutor` and `withdraw`/);
    const { rows } = await run(benchmark, { ...options, withdraw: "b" });
    const ofB = (all) => all.filter(({ tutor }) => tutor === "b");
    expect(ofB(rows)).toEqual(ofB(played(stopped)));
    expect(played({ rows })).toHaveLength(60 + ofB(rows).length);
    expect(await verify(options.out, { benchmark })).toMatchObject({ verdict: "verified" });
  });

  test.each(["moments", "intbench"])("from %s leaves a whole run that verifies", async (name) => {
    const endpoint = await mockEndpoint();
    const options = { out: scratchFolder(), tutor: endpoint.model("m"), judge: endpoint.model("m"), concurrency: 2 };
    const stop = new AbortController();
    const onProgress = ({ done }) => done >= 5 && stop.abort();
    const own = name === "intbench" ? { pairs: 2, increment: "sentence" } : {};
    await expect(run(name, { ...options, ...own, signal: stop.signal, onProgress })).rejects.toThrow(/abort/);
    const { rows } = await run(name, { ...options, limit: 1 });
    expect(rows.length).toBeGreaterThanOrEqual(5);
    expect(rows.length).toBeLessThan(12);
    expect(played({ rows })).toEqual(rows);
    expect(await verify(options.out)).toMatchObject({ verdict: "verified" });
  });

  test("cannot hide a failure, which is tried again", async () => {
    let isDown = true;
    const options = study({ judge: scripted("judge", () => (isDown ? "?" : '{"verdict": "pass"}')) });
    expect(played(await run(quiz(6), options))).toEqual([]);
    expect((await run(quiz(6), { ...options, limit: 2 })).rows).toHaveLength(6);
    isDown = false;
    expect(played(await run(quiz(6), options))).toHaveLength(6);
  });

  test.each([3, 12, 40])("leaves a first stage that verifies, after a stop at call %i", async (calls) => {
    const build = async (items, { askAbout }) => {
      const theme = await askAbout(null)({ role: "judge", step: "theme", messages: items.map(({ id }) => id).join() });
      const recordOf = async ({ id }) => [
        id,
        { id, twin: await askAbout(id)({ role: "judge", step: "twin", messages: theme }) },
      ];
      return new Map(await Promise.all(items.map(recordOf)));
    };
    const staged = { ...quiz(20), scorers: ["twins"], prepare: { scorer: "twins", file: "twins.jsonl", build } };
    const options = study({
      judge: scripted("judge", (prompt, { schema }) => (schema ? '{"verdict": "pass"}' : `${prompt}!`)),
    });
    await stoppedAfter(calls, staged, options);
    expect((await run(staged, { ...options, limit: 2 })).rows.length).toBeLessThan(20);
    expect(await verify(options.out, { benchmark: staged })).toMatchObject({ verdict: "verified" });
  });
});

test("a lone tutor is its own judge only if it is named as one, and then resumes as one", async () => {
  const tutor = judging("a");
  const options = study({ tutor, judge: undefined });
  await expect(run(quiz(), options)).rejects.toThrow(/name a judge with `judge`.*favour itself/);
  expect(tutor.prompts).toEqual([]);
  await run(quiz(), { ...options, judge: tutor });
  expect(played(await run(quiz(2), options))).toMatchObject([{ judge: "a" }, { judge: "a" }]);
});

describe("with several model tutors", () => {
  test("the judge must be named", async () => {
    const options = study({ tutor: [judging("a"), judging("b")], judge: undefined });
    await expect(run(quiz(), options)).rejects.toThrow("name a judge with `judge`");
    expect(options.tutor[0].prompts).toEqual([]);
    expect(played(await run(quiz(), { ...options, judge: judging("a") }))).toHaveLength(2);
    // The choice has been made, so resuming need not repeat it.
    expect(played(await run(quiz(2), options))).toHaveLength(4);
  });

  test("a self-judged run takes a second tutor only once its judge and student are named", async () => {
    const [a, b] = [judging("a"), judging("b")];
    const withStudent = { ...quiz(), roles: ["judge", "student"] };
    const protocol = async (_, { ask }) => ({
      passed: Boolean(await ask({ role: "student", step: "try", messages: "Hm" })),
    });
    const talk = { ...withStudent, protocol };
    const out = scratchFolder();
    await run(talk, { out, tutor: a, judge: a });
    await expect(run(talk, { out, tutor: b })).rejects.toThrow(/a cannot be their judge by default/);
    await expect(run(talk, { out, tutor: b, judge: judging("j") })).rejects.toThrow(
      /their student by default.*`student`/,
    );
    expect(played(await run(talk, { out, tutor: b, judge: judging("j"), student: a }))).toHaveLength(2);
  });

  test("policies that all ask one model count as that model", async () => {
    const { model } = await mockEndpoint();
    const options = { out: scratchFolder(), limit: 1, scorer: "helpfulness" };
    await run("intbench", { ...options, tutor: model("a"), judge: model("a") });
    const tutor = [model("a"), { ...model("a"), policy: "fixed-time" }, "never"];
    expect((await dryRun("intbench", { ...options, tutor })).episodes).toBe(4);
    const rivals = [...tutor, "openai:gpt-5.2,policy=patient"];
    await expect(dryRun("intbench", { ...options, tutor: rivals })).rejects.toThrow(/`judge`/);
  });

  test("the student of a benchmark without a judge must be named", async () => {
    const options = study({ tutor: [judging("a"), judging("b")], judge: undefined });
    await expect(run({ ...quiz(), roles: ["student"] }, options)).rejects.toThrow(/`student`/);
  });
});
