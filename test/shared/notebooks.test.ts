import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { regenerate, runNotebook, sampleForLabelling } from "tutorlab";
import { describe, expect, test } from "vitest";
import { studyFolder } from "../notebook/notebooks.js";
import { scriptedRuns } from "../notebook/scripted-runs.js";
import { mockEndpoint } from "../support/mock-endpoint.js";

const NOTEBOOKS = readdirSync("notebooks").filter((name) => name.endsWith(".ipynb"));

/** A study with the recorded runs, the notebooks without their outputs, and no figures. */
function freshStudy() {
  const study = studyFolder();
  cpSync("data/runs", join(study, "data/runs"), { recursive: true });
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

test("regenerating gives the committed notebooks and figures, byte for byte", async () => {
  const study = freshStudy();
  await regenerate(study);
  expect(filesIn(join(study, "figures"))).toEqual(filesIn("figures"));
  expect([...unlikeCommitted(study, "figures"), ...unlikeCommitted(study, "notebooks")], "run npm start").toEqual([]);
});

test.each(NOTEBOOKS)("tslab shows what Deno showed in %s", async (name) => {
  const outputs = outputsOf(await runNotebook(join(freshStudy(), "notebooks", name), { kernel: "tslab" }));
  const committed = outputsOf(JSON.parse(readFileSync(join("notebooks", name), "utf8")));
  expect(outputs).toEqual(committed);
});

describe.each(["deno", "tslab"] as const)("in %s", (kernel) => {
  const opener = (study) => (name, parameters) =>
    runNotebook(join(study, "notebooks", `${name}.ipynb`), { kernel, parameters });

  test("every optional figure is drawn for runs with several tutors, judges and people", async () => {
    const study = freshStudy();
    const open = opener(study);
    const { moments, tutorbench, intbench } = await scriptedRuns(join(study, "runs"), { tutors: 3 });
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
    const judges = await open("judges", { run: moments, sheet: labels });
    expect(JSON.stringify(outputsOf(judges))).toContain("corrected_appropriate_rigor");
    const others = [
      await open("moments", { run: moments }),
      await open("strategies", { run: moments, intbenchRun: intbench }),
      await open("tutorbench", { run: tutorbench }),
      await open("intbench", { run: intbench }),
      await open("humans-and-models", { run: intbench, mrbench }),
      await open("judges", { run: tutorbench }),
      await open("tour", { run: moments }),
    ];
    expect([judges, ...others].map(drawnBy)).toEqual([3, 6, 6, 5, 8, 6, 2, 1]);
  });

  test("the tour calls the model that it is given", async () => {
    const endpoint = await mockEndpoint();
    const tour = await opener(freshStudy())("tour", { model: endpoint.model("mine"), moments: 2 });
    expect(endpoint.requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(outputsOf(tour))).toMatch(/openai:mine/);
    expect(JSON.stringify(outputsOf(tour))).not.toMatch(/SmolLM2/);
  });
});
