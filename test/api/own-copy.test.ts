import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../src/index.js";
import { notebookOf, studyFolder } from "../notebook/notebooks.js";
import { tutorlab } from "../support/cli.js";
import { valueFor } from "../support/mock-endpoint.js";

const { checkJudges, compare, exportRun, listData, loadRun, moments, published, rejudge, replay } = library;
const { importResults, report, run, serveViewer, summarize, verify } = library;
/** As long as "moments", so that figures are laid out alike. */
const NAME = "facsimile";

const model = (label) => ({
  label,
  reply({ messages, schema }) {
    const value = valueFor(schema ?? { type: "string" }, JSON.stringify([label, messages]));
    return schema ? JSON.stringify(value) : value;
  },
});
const MODELS = { tutor: [model("a"), "human"], student: model("student"), judge: model("judge") };
const play = (benchmark, out) => run(benchmark, { ...MODELS, out, limit: 4 });
const renamed = (value) => JSON.parse(JSON.stringify(value).replaceAll(NAME, "moments"));

/** Copies the benchmark's source folder into a user's project, under another name, and loads it. */
async function copyOfMoments(project) {
  const [from, to] = [resolve("src/benchmarks/moments"), join(project, NAME)];
  for (const file of readdirSync(from, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
    const text = readFileSync(join(from, file), "utf8").replace(/(?<=from ")\.\.\/[^"]+(?=\.js")/g, (path) => {
      const target = resolve(from, dirname(file), path);
      return target.startsWith(from) ? path : target.replaceAll("\\", "/");
    });
    mkdirSync(dirname(join(to, file)), { recursive: true });
    writeFileSync(join(to, file), text.replace('name: "moments"', `name: "${NAME}"`));
  }
  return (await import(join(to, "benchmark.ts"))).moments;
}

test("a copy of TutorMoments outside the package gives all that the original gives", async () => {
  const project = studyFolder();
  const benchmark = await copyOfMoments(project);
  expect(benchmark.name).toBe(NAME);
  expect(benchmark.protocol).not.toBe(moments.protocol);
  const [original, copy] = [await play(moments, join(project, "a/run")), await play(benchmark, join(project, "b/run"))];
  const expectSame = async (read) => {
    const expected = await read(original.folder, {});
    expect(renamed(await read(copy.folder, { benchmark }))).toEqual(renamed(expected));
    return expected;
  };
  const quick = (read) => (folder, options) => read(folder, { ...options, resamples: 50 });

  const estimates = await expectSame(quick(summarize));
  const contrasts = await expectSame(quick(compare));
  // Only the definition's code gives these.
  for (const rows of [estimates, contrasts]) expect(rows.map(({ metric }) => metric)).toContain("discrimination");
  for (const carrier of [copy, await loadRun(copy.folder, { benchmark })]) {
    expect(renamed(await summarize({ ...carrier }, { resamples: 50 }))).toEqual(renamed(estimates));
  }
  expect(await expectSame(quick(verify))).toMatchObject({ verdict: "verified", recomputed: 16 });

  for (const metric of [undefined, "discrimination"]) {
    const figure = await expectSame(async (folder, options) => {
      await exportRun(folder, { ...options, metric, out: `${folder}.svg` });
      return readFileSync(`${folder}.svg`, "utf8").replace(/\b(clip|gradient_)\d+/g, "$1");
    });
    expect(figure).toContain("Evaluation-aware prompt");
  }
  const page = await expectSame(async (folder, options) =>
    readFileSync(await quick(report)(folder, options), "utf8")
      .replace(/\b(clip|gradient_)\d+/g, "$1")
      // The report claims no user's items or prompts for tutorlab.
      .replace(/from [^(]*items \(data| The prompts were [^.]*\./g, ""),
  );
  expect(page).toContain("Evaluation-aware prompt");
  const shown = await expectSame(async (folder, options) => {
    const { url, close } = await serveViewer(folder, options);
    const get = async (path) => (await fetch(new URL(path, url))).json();
    const { version, ...list } = await get("api/list");
    const { item, episode } = list.episodes[0];
    const { shared, episodes } = await get(`api/episode?${new URLSearchParams({ item, episode })}`).finally(close);
    return [list, { shared, episodes }];
  });
  expect(JSON.stringify(shown[0])).toMatch(/discrimination/i);
  expect(JSON.stringify(shown[1])).toContain('"kind":"marker"');

  await expectSame(async (folder, options) => (await replay(folder, { ...options, out: `${folder}-again` })).rows);
  await expectSame(async (folder, options) => (await rejudge(folder, { ...options, judge: model("second") })).rows);
  expect(await expectSame(quick(checkJudges))).not.toHaveLength(0);
  expect(renamed(published(benchmark))).toEqual(published("moments"));
  expect((await listData({ benchmark })).map(({ name }) => name)).toEqual(["tutormoments"]);

  // Without the definition, a run is read from its manifest alone.
  expect((await loadRun(copy.folder)).benchmark).toBeUndefined();
  await expect(loadRun(original.folder, { benchmark })).rejects.toThrow(`a run of moments, not ${NAME}`);
  await expect(replay(copy.folder, { out: join(project, "none") })).rejects.toThrow(`defines "${NAME}"`);
});

test("the commands take it by --benchmark, and regenerate draws the same figure from it", {
  tags: "slow",
}, async () => {
  const notebook = notebookOf(
    'import { exportRun } from "tutorlab";',
    'await exportRun("../data/runs/original", { out: "../figures/original.svg" });',
    `await exportRun("../data/runs/copy", { benchmark: "../${NAME}.mjs", out: "../figures/copy.svg" });`,
  );
  const at = (path) => join(dirname(notebook), "..", path);
  const own = ["--benchmark", at(`${NAME}.mjs`)];
  writeFileSync(own[1], `import { moments } from "tutorlab";\nexport default { ...moments, name: "${NAME}" };`);
  const [original, copy] = [at("data/runs/original"), at("data/runs/copy")];
  await play(moments, original);
  await play({ ...moments, name: NAME }, copy);

  expect(await tutorlab(["regenerate", at(".")])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/defines "facsimile"/),
  });
  const { code, stderr } = await tutorlab(["regenerate", at("."), ...own]);
  expect(code, stderr).toBe(0);
  const figure = (name) => readFileSync(at(`figures/${name}.svg`), "utf8").replace(/\b(clip|gradient_)\d+/g, "$1");
  expect(renamed(figure("copy"))).toBe(figure("original"));
  expect(readFileSync(at("reports/copy.html"), "utf8")).toMatch(/discrimination/);

  for (const command of ["summary", "compare"]) {
    const [ours, theirs] = await Promise.all([[original], [copy, ...own]].map((rest) => tutorlab([command, ...rest])));
    expect(ours.stdout).toContain("discrimination");
    expect(renamed(theirs.stdout)).toBe(ours.stdout);
  }
  for (const [command, out] of [
    ["export", at("copy.csv")],
    ["report", at("copy.html")],
  ]) {
    await tutorlab([command, copy, ...own, "--out", out]);
    expect(readFileSync(out, "utf8")).toContain("discrimination");
  }
});

test("a benchmark's own importer makes a run of that benchmark", async () => {
  const quiz = { name: "quiz", loadItems: () => [], protocol() {}, metrics: [{ name: "passed", value: "passed" }] };
  const episode = { tutor: "theirs", judge: null, condition: {}, repeat: 0, scorers: [], missing: null };
  const items = ["a", "b", "c", "d"].map((id) => ({ id }));
  const models = { tutor: { theirs: { model: "theirs" } }, student: {}, judge: {} };
  const batchOf = (path) => ({
    path,
    manifest: { data: [path], settings: {}, models, imported: { from: "quizzer", source: "measured" } },
    items,
    standIns: false,
    results: items.map(({ id }) => ({
      result: { ...episode, item: id, fields: { passed: id !== "a" } },
      place: { path },
    })),
  });
  const importers = [{ reads: "a .quiz file", read: async (path) => (path.endsWith(".quiz") ? [batchOf(path)] : []) }];
  const options = { out: join(studyFolder(), "run"), benchmark: { ...quiz, importers } };
  await expect(importResults("old.csv", options)).rejects.toThrow("Give a .quiz file");
  await expect(importResults("old.quiz", { ...options, benchmark: quiz })).rejects.toThrow("declares no importers");
  await importResults("old.quiz", options);
  expect(await summarize(options.out)).toMatchObject([{ benchmark: "quiz", estimate: 0.75, n: 4 }]);
});
