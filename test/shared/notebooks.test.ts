import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pullData, regenerate, run, runNotebook, sampleForLabelling } from "tutorlab";
import { afterEach, describe, expect, test, vi } from "vitest";
import { studyFolder } from "../notebook/notebooks.js";
import { scriptedRuns } from "../notebook/scripted-runs.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { mrBenchMirror } from "../support/mrbench-mirror.js";
import { scratchFolder } from "../support/scratch-folder.js";

const NOTEBOOKS = readdirSync("notebooks").filter((name) => name.endsWith(".ipynb"));

/** A study with the recorded runs, the notebooks without their outputs, and no figures. */
function freshStudy() {
  const study = studyFolder();
  cpSync("data", join(study, "data"), { recursive: true });
  for (const name of NOTEBOOKS) {
    const notebook = JSON.parse(readFileSync(join("notebooks", name), "utf8"));
    for (const cell of notebook.cells) if (cell.outputs) cell.outputs = [];
    writeFileSync(join(study, "notebooks", name), JSON.stringify(notebook));
  }
  return study;
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.\w{3,5}$/.test(name))
    .sort();
const unlikeCommitted = (study, part) =>
  filesIn(part).filter((name) => !readFileSync(join(part, name)).equals(readFileSync(join(study, part, name))));
const outputsOf = ({ cells }) => cells.flatMap(({ outputs = [] }) => outputs);
const drawnBy = (notebook) => outputsOf(notebook).filter(({ data }) => data?.["image/svg+xml"]).length;

afterEach(() => vi.unstubAllEnvs());

/** Downloads the real MRBench from a stand-in for GitHub, into a cache of the test's own. */
async function pullMrBench() {
  const read = (name) => readFileSync(`../shared/data/mrbench/${name}`);
  const { env } = await mrBenchMirror({ v2: read("MRBench_V2.json"), v3: read("mrbench_v3_devset.json") });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  await pullData("mrbench");
}

test("regenerating gives the committed notebooks and figures, byte for byte", async () => {
  await pullMrBench();
  const study = freshStudy();
  expect((await regenerate(study)).left).toEqual([]);
  if (process.env.UPDATE_NOTEBOOKS) {
    for (const part of ["figures", "notebooks"]) cpSync(join(study, part), part, { recursive: true });
  }
  expect(filesIn(join(study, "figures"))).toEqual(filesIn("figures"));
  const changed = [...unlikeCommitted(study, "figures"), ...unlikeCommitted(study, "notebooks")];
  expect(changed, "run this test with UPDATE_NOTEBOOKS=1").toEqual([]);
});

test("with no download, regenerating leaves the ratings as saved and changes no file", async () => {
  vi.stubEnv("XDG_CACHE_HOME", scratchFolder());
  const study = studyFolder();
  for (const part of ["data", "figures", "notebooks"]) cpSync(part, join(study, part), { recursive: true });
  expect((await regenerate(study)).left).toEqual([join(study, "notebooks/ratings.ipynb")]);
  expect([...unlikeCommitted(study, "figures"), ...unlikeCommitted(study, "notebooks")]).toEqual([]);
  const ledger = (folder) => readFileSync(join(folder, "figures/.tutorlab-outputs"), "utf8");
  expect(ledger(study)).toBe(ledger("."));
});

test.each(NOTEBOOKS)("tslab shows what Deno showed in %s", async (name) => {
  await pullMrBench();
  const outputs = outputsOf(await runNotebook(join(freshStudy(), "notebooks", name), { kernel: "tslab" }));
  const committed = outputsOf(JSON.parse(readFileSync(join("notebooks", name), "utf8")));
  expect(outputs).toEqual(committed);
});

describe.each(["deno", "tslab"] as const)("in %s", (kernel) => {
  const opener = (study) => (name, parameters) =>
    runNotebook(join(study, "notebooks", `${name}.ipynb`), { kernel, parameters });

  test("every notebook takes a user's run, with several tutors, judges and people", async () => {
    const study = freshStudy();
    const open = opener(study);
    const { moments, tutorbench, intbench, audit } = await scriptedRuns(join(study, "runs"), { tutors: 3 });
    const labels = join(study, "labels.jsonl");
    const tasks = await sampleForLabelling(moments, { size: 80 });
    const answers = tasks.map((task, at) => ({
      case: task.case,
      verdict: task.verdict,
      rater: "script",
      label: task.choices[at % task.choices.length],
    }));
    writeFileSync(labels, answers.map((answer) => `${JSON.stringify(answer)}\n`).join(""));
    const mrbench = "../shared/data/dialogues/mrbench_v3_dev.json";
    const scores = join(study, "quiz.csv");
    const quiz = Array.from({ length: 90 }, (_, at) => `${"abc"[at % 3]},q${Math.floor(at / 3)},0,${at % 4 ? 1 : 0}\n`);
    writeFileSync(scores, `tutor,item,before,after\n${quiz.join("")}`);
    const log = await run("audit", { out: join(study, "runs/log") });
    // Each notebook's parameters, the figures that it then draws, and one that it saves.
    const cases = [
      ["answers", { run: audit }, 2, "audit/answers-given"],
      ["answers", { run: log.folder }, 2, "log/answers-words"],
      ["answers", { run: "data/runs/mathtutorbench" }, 3, "mathtutorbench/answers-interaction"],
      ["humans-and-models", { run: intbench, mrbench }, 7, "intbench/people-and-models"],
      ["intbench", { run: intbench }, 9, "intbench/transfer"],
      ["judges", { run: moments, sheet: labels }, 3, "moments/blinding"],
      ["judges", { run: tutorbench }, 2, "tutorbench/items-needed"],
      ["learning", { scores }, 4, "quiz/gains"],
      ["moments", { run: moments }, 6, "moments/cost"],
      ["ratings", { mrbench }, 3, "mrbench_v3_dev/ratings-model"],
      ["strategies", { run: moments, intbenchRun: intbench }, 7, "intbench/reveal"],
      ["tour", { run: moments }, 1],
      ["tutorbench", { run: tutorbench }, 7, "tutorbench/rules"],
    ] as const;
    expect([...new Set(cases.map(([name]) => `${name}.ipynb`))]).toEqual(NOTEBOOKS.toSorted());
    for (const [name, parameters, figures, saved] of cases) {
      const notebook = await open(name, parameters);
      const text = JSON.stringify(outputsOf(notebook).map(({ data }) => data?.["text/html"]));
      expect(drawnBy(notebook), name).toBe(figures);
      expect(text, name).not.toMatch(/NaN|undefined/);
      if (saved) expect(filesIn(join(study, "figures"))).toContain(`${saved}.pdf`);
      if ("sheet" in parameters) expect(text).toContain("corrected_appropriate_rigor");
    }
  }, 900_000);

  test("the tour calls the model that it is given", async () => {
    const endpoint = await mockEndpoint();
    const tour = await opener(freshStudy())("tour", {
      model: endpoint.model("mine"),
      judge: endpoint.model("judge"),
      moments: 2,
    });
    expect(endpoint.requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(outputsOf(tour))).toMatch(/openai:mine/);
    expect(JSON.stringify(outputsOf(tour))).not.toMatch(/large-model/);
  });
});
