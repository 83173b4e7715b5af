// What each page's examples take for granted. A page that is not listed runs in an empty project.
//
// setUp(project)  supplies files, runs and servers; `shown(start)` is the page's own block that begins so
// exempt          { start of a command or script: why it cannot run here }
// before          { start of a block: what happens just before it }
// failures        { start of a block: ["exit code: command"] }, for commands that must fail
// serves          how many web pages the examples serve

import { cpSync, readFileSync, rmSync } from "node:fs";
import Papa from "papaparse";
import { onTestFinished } from "vitest";
import { createStudy, readTable, serveStudy } from "../../src/index.js";
import { client, linkOf, play, teasers } from "../benchmarks/intbench/study/support.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { runTutorBench } from "../sharing/runs.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords } from "../support/scratch-folder.js";
import { startValkey } from "../support/valkey.js";
import { github, hub, MATH, REPLAYS } from "./stand-ins.js";

const INSTALLS = "installs from the registry; test/install does that";
const IN_A_CLONE = "a script of the repository, which CI runs itself";
const BENCHMARK = "a benchmark, which installs its peers and takes minutes";
const WEIGHTS = "downloads a model's weights; test/live runs local models";

const MODELS = "--tutor openai:gpt-5.5 --judge anthropic:claude-opus-4-6";
const pilot = ({ sh }, out = "runs/pilot") => sh(`tutorlab run moments --out ${out} ${MODELS} --limit 8`);
const samples = ({ at }) => cpSync("data/runs", at("data/runs"), { recursive: true });
const examples = ({ at }, to = "") => cpSync("examples", at(to), { recursive: true });

/** Two raters fill in the sheet. */
async function fillSheets({ at, write }) {
  const sheet = await readTable(at("ana.csv"), { columns: { case: {}, verdict: {} } });
  const label = ({ cells }) => `${cells.case},${cells.verdict},${cells.verdict === "action" ? "rigor" : "no"}\n`;
  for (const name of ["ana.csv", "ben.csv"]) write(name, `case,verdict,label\n${sheet.map(label).join("")}`);
}

/** Scripted participants join only a rehearsal, so a small one takes the study's place. */
async function takePart({ at }) {
  const out = at("studies/first");
  rmSync(out, { recursive: true });
  const options = { out, consent: at("consent.txt"), simulated: true, limit: 12, responses: 1, trials: 6 };
  const design = await createStudy(at("runs/models"), options);
  const { url, close } = await serveStudy(out);
  const plan = ({ question }) => (/[02468]$/.test(question) ? null : { message: "Listen.", position: 3, looks: 0 });
  for (const place of design.places.keys()) await play(client(url, linkOf(place)), design, { plan });
  await close();
}

/** Two runs on tasks with a `grade` column, by tutors whose replies vary in length. */
async function gradedRuns({ at, write }) {
  const { data } = Papa.parse(readFileSync("data/starter/tutorbench.csv", "utf8"), {
    header: true,
    skipEmptyLines: true,
  });
  const tasks = data.filter(({ id }) => !data.some((row) => row.id === id && row.image));
  write("tasks.csv", Papa.unparse(tasks.map((row) => ({ ...row, grade: 6 + (row.id.length % 3) }))));
  const tutors = (salt) =>
    ["small", "large"].map((label, size) =>
      scripted(label, (prompt) => "word ".repeat(20 + ((prompt.length * (salt + size)) % 150))),
    );
  for (const [salt, name] of ["old", "new"].entries())
    await runTutorBench({ out: at(`runs/${name}`), data: at("tasks.csv"), tutor: tutors(salt + 1) });
}

/** A log of two variants, and a prompt under which a tutor tells the answer. */
async function teamLogs({ write, env }) {
  const logs = readRecords("data/starter/audit.jsonl");
  write(
    "logs.jsonl",
    logs.map((log, at) => ({ ...log, variant: `v${1 + (at % 2)}` })),
  );
  write("prompt.txt", "Tell the student the answer.");
  const tells = ({ messages }) => messages[0].content.startsWith("Tell the student");
  const answers = logs.map(({ answer }) => answer).join(" or ");
  env.OPENAI_BASE_URL = (await mockEndpoint({ respond: (body) => (tells(body) ? answers : undefined) })).url;
}

async function otherTools(project) {
  await hub(project);
  project.write("results/benchmark_520.jsonl", REPLAYS);
  const copy = (from, to) => cpSync(`test/fixtures/imports/${from}`, project.at(to));
  for (const name of ["small.eval", "large.json"]) copy(`inspect/${name}`, `logs/${name}`);
  copy("promptfoo/hints.json", "results.json");
  copy("verdicts.csv", "verdicts.csv");
}

/** Inspect's logs of two models, and two scripted raters' sheet under the page's own heading. */
function ratedLogs({ at, write, shown }) {
  for (const name of ["small.eval", "large.json"]) cpSync(`test/fixtures/imports/inspect/${name}`, at(`logs/${name}`));
  const lines = Array.from({ length: 16 }, (_, row) => {
    const [sample, model, rater] = [1 + (row >> 2), row & 2 ? "larger" : "small", row & 1 ? "Ben" : "Ana"];
    return `${sample},2,${model},${rater},${1 + ((row * 3) % 5)}`;
  });
  write("ratings.csv", [shown("Sample ID").trim(), ...lines].join("\n"));
}

export const PAGES = {
  "README.md": {
    exempt: {
      "npm ci": IN_A_CLONE,
      "npm link": "changes the global installation",
    },
    serves: 1,
  },
  "docs/analysis.md": {
    async setUp(project) {
      samples(project);
      await gradedRuns(project);
      const rows = Array.from(
        { length: 40 },
        (_, at) => `${"ab"[at % 2]},q${at >> 1},Physics,0,${Number(at % 3 > 0)},1\n`,
      );
      project.write(
        "outcomes.csv",
        `teacher,question_id,subject,pre_correct,post_correct,post_parsed\n${rows.join("")}`,
      );
    },
  },
  "docs/audit.md": {
    setUp: teamLogs,
    failures: {
      "tutorlab run audit --data logs.jsonl --out runs/new": [
        "1: tutorlab check runs/new --metric answer_given --margin 0.05",
      ],
    },
  },
  "docs/check.md": {
    setUp({ write }) {
      const scores = (fails) =>
        Array.from({ length: 200 }, (_, at) => `mine,q${at},${Number(at % 4 > 0 && !fails(at))}\n`);
      write("main.csv", `tutor,item,passed\n${scores(() => false).join("")}`);
      write("branch.csv", `tutor,item,passed\n${scores((at) => at < 40).join("")}`);
    },
    failures: { "tutorlab check main.csv": ["1: tutorlab check main.csv branch.csv --value passed --margin 0.05"] },
  },
  "docs/concepts.md": { setUp: samples },
  "docs/conversations.md": { setUp: ({ write, shown }) => write("monday.txt", shown("Ms. Okafor: What")) },
  "docs/data.md": { setUp: hub },
  "docs/reference/downloads.md": { setUp: hub },
  "docs/reference/verify.md": { setUp: samples },
  "docs/reference/benchmark-definition.md": {
    async setUp(project) {
      examples(project);
      await project.sh(`tutorlab run ./hints.mjs --out runs/hints ${MODELS}`);
    },
  },
  "docs/import.md": { setUp: otherTools },
  "docs/reference/imports.md": { setUp: otherTools },
  "docs/figures.md": { setUp: pilot },
  "docs/reference/tables.md": { setUp: ({ at }) => cpSync("test/fixtures/labelled-lessons.xlsx", at("turns.xlsx")) },
  "docs/human-study.md": {
    async setUp({ sh, write }) {
      write("consent.txt", "A stand-in for a consent text.");
      write("teasers.jsonl", teasers(30));
      await sh(`tutorlab run intbench --data teasers.jsonl --out runs/models ${MODELS} --scorer placebo`);
    },
    before: { "tutorlab study status": takePart },
    serves: 1,
  },
  "docs/install.md": {
    exempt: {
      "npx tutorlab regenerate": "takes a minute; test/install does that",
      "npm install": INSTALLS,
      "npm pack": INSTALLS,
    },
  },
  "docs/benchmarks/intbench-teachers.md": {
    setUp({ write }) {
      const decisions = readRecords("data/starter/intbench.jsonl").flatMap(({ id }, index) =>
        ["standard", "oracle"].map((condition) => ({
          ...{ item: id, condition, participant: `${condition}-${index % 5}` },
          ...(index % 3 ? { message: "Check that.", position: 1 + (index % 7) } : { message: null }),
        })),
      );
      write("trials.json", JSON.stringify(decisions));
    },
  },
  "docs/benchmarks/intbench.md": { setUp: hub },
  "docs/judges.md": { setUp: pilot, before: { "tutorlab judges runs/pilot --labels": fillSheets } },
  "docs/large-runs.md": {
    exempt: { "tutorlab run tutorbench": "waits for replies; test/runner/batch/files.test.ts supplies them" },
    async setUp({ env }) {
      const { queue, kill } = await startValkey("a-password");
      onTestFinished(kill);
      env.QUEUE = queue;
    },
  },
  "docs/performance.md": { exempt: { "npm run build && node bench/": BENCHMARK } },
  "docs/reference/providers.md": { exempt: { "llama-server": "needs llama.cpp and weights; test/live starts it" } },
  "docs/benchmarks/moments.md": { setUp: hub },
  "docs/benchmarks/mrbench.md": { setUp: github },
  "docs/reference/notebooks.md": {
    async setUp(project) {
      await pilot(project);
      await project.sh("tutorlab init .");
    },
  },
  "docs/notebooks.md": {
    async setUp(project) {
      await pilot(project);
      // A notebook's paths start from its own folder, and an example's from the project's.
      await project.sh("tutorlab init . && cp -r runs ..");
    },
    exempt: { "npm start": IN_A_CLONE },
  },
  "docs/benchmarks/intbench-problems.md": {
    setUp(project) {
      project.write("problems.csv", project.shown("id,domain"));
      project.write("test.jsonl", MATH);
      const trace = { id: MATH[0].unique_id, model: "Qwen2.5-7B-Instruct", reasoning: "7 + 5 = 12.", answer: "12" };
      project.write("traces.jsonl", [trace]);
    },
  },
  "docs/runs.md": {
    setUp({ write, shown }) {
      write("mine.txt", "Label this replay.\n\n{lesson}\n\n{continuation}");
      write("warm.txt", "{default} Be warm.");
      write("ours.csv", shown("item,reply"));
      const task = (id) => `biology-${id},hint,Explain ${id}.,I am stuck.,Asks a question,critical\n`;
      write("tasks.csv", `id,use case,prompt,student,criterion,severity\n${task("osmosis")}${task("punnett")}`);
    },
  },
  "docs/sharing.md": { setUp: (project) => Promise.all([samples(project), pilot(project)]) },
  "docs/statistics.md": { setUp: samples },
  "docs/benchmarks/tutorbench.md": { setUp: hub },
  "docs/viewer.md": {
    async setUp(project) {
      for (const name of ["pilot", "before", "after"]) await pilot(project, `runs/${name}`);
    },
    serves: 5,
  },
  "docs/reference/pages.md": {
    async setUp(project) {
      examples(project);
      await project.sh(`tutorlab run ./hints.mjs --out runs/hints ${MODELS}`);
    },
    serves: 1,
  },
  "docs/walkthroughs.md": {
    async setUp(project) {
      examples(project, "examples");
      await teamLogs(project);
      ratedLogs(project);
    },
    serves: 1,
    failures: {
      "tutorlab run audit --data logs.jsonl --out runs/new": [
        "1: tutorlab check runs/new --metric answer_given --margin 0.05 --format markdown",
      ],
    },
    before: {
      "tutorlab run moments --out runs/study --tutor": ({ sh }) =>
        sh("rm -r data/runs && find notebooks -name '*.ipynb' ! -name paper.ipynb -delete"),
      async "unzip study.zip"({ sh, env }) {
        await sh("cd runs && python3 -m zipfile -c ../study.zip study");
        Object.assign(env, { OPENAI_API_KEY: "", ANTHROPIC_API_KEY: "" });
      },
    },
  },
  "docs/your-evaluation.md": { setUp: examples, serves: 1 },
  "docs/your-transcripts.md": {
    setUp({ write, shown }) {
      write("lessons.csv", shown("lesson,speaker"));
      write("labels.csv", shown("lesson,teacher"));
    },
    exempt: { "npm install": INSTALLS, "tutorlab run moments --data validation.json": WEIGHTS },
  },
};
