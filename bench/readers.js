// Times each reader and export, in a process of its own, on synthetic files: a paper's worth, and ten times that.
//   npm run build && node bench/readers.js [--keep DIR]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { importResults, saveTable } from "../dist/index.js";
import { prose, writeRelease } from "./release-files.js";

const LIBRARY = new URL("../dist/index.js", import.meta.url);
const { keep } = parseArgs({ options: { keep: { type: "string" } } }).values;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const exported = (type) => [`run/results.jsonl`, `exportRun("run", { table: "rows", out: "rows.${type}" })`];
const JOBS = {
  "`data build`, CSV": ["lessons.csv", 'buildMoments("lessons.csv", { labels: "labels.csv", out: "moments.jsonl" })'],
  Moments: ["moments.jsonl", 'readMoments("moments.jsonl")'],
  "Rubric tasks, CSV": ["tasks.csv", 'readRubricTasks("tasks.csv")'],
  "Problems and traces": ["traces.jsonl", 'readProblems("problems.jsonl", { traces: "traces.jsonl" })'],
  MRBench: ["mrbench.json", 'readMrBench("mrbench.json")'],
  "Rows to CSV": exported("csv"),
  "Rows to JSON Lines": exported("jsonl"),
  "Rows to Parquet": exported("parquet"),
};

async function writeInputs(folder, scale) {
  const save = (name, rows) => saveTable(rows, join(folder, name));
  const speaker = (turn) => (turn % 2 ? "Student" : "Teacher");
  const turn = (index) => ({ lesson: `L${Math.floor(index / 400)}`, speaker: speaker(index), text: prose(70) });
  await save("lessons.csv", times(112 * 400 * scale, turn));
  const span = (index) => ({ lesson: `L${index % (112 * scale)}`, cut: 40 + 70 * Math.floor(index / (112 * scale)) });
  const vote = (index) => ({ ...span(Math.floor(index / 3)), label: index % 4 ? "Rigor" : "Scaffolding" });
  await save("labels.csv", times(520 * 3 * scale, vote));
  const task = (index) => ({ "use case": "Feedback", subject: "Physics", prompt: `${index} ${prose(900)}` });
  const criterion = (index) => ({
    id: `T${Math.floor(index / 10)}`,
    ...(index % 10 === 0 && { ...task(index), student: prose(900) }),
    ...{ criterion: prose(200), severity: "Critical", dimension: "Truthfulness", skill: "Step by step" },
  });
  await save("tasks.csv", times(1473 * 10 * scale, criterion));
  const problem = (id) => ({ id, domain: "math", question: prose(250), solution: `${prose(600)} \\boxed{${id}}` });
  await save("problems.jsonl", times(1500 * scale, problem));
  await save(
    "traces.jsonl",
    times(1500 * scale, (id) => ({ id, reasoning: prose(2000), answer: `${id}` })),
  );
  const annotation = { Mistake_Identification: "Yes", Providing_Guidance: "To some extent", Actionability: "No" };
  const replies = () => Object.fromEntries(times(8, (tutor) => [`T${tutor}`, { response: prose(180), annotation }]));
  const dialogue = (id) => ({ conversation_id: id, conversation_history: prose(900), tutor_responses: replies() });
  writeFileSync(join(folder, "mrbench.json"), JSON.stringify(times(300 * scale, dialogue)));
  writeRelease(join(folder, "release"), scale);
  await importResults(join(folder, "release", "benchmark_520.jsonl"), { out: join(folder, "run") });
}

function measure(folder, [file, call]) {
  const script = `const library = await import("${LIBRARY}"); const start = process.cpuUsage(); await library.${call};
    const { user, system } = process.cpuUsage(start); console.log(user + system, process.resourceUsage().maxRSS);`;
  const printed = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: folder });
  const [microseconds, kibibytes] = `${printed}`.split(" ");
  const size = statSync(join(folder, file)).size / 2 ** 20;
  return `${size.toFixed(0)} | ${(microseconds / 1e6).toFixed(2)} | ${(kibibytes / 1024).toFixed(0)}`;
}

const root = keep ?? mkdtempSync(join(tmpdir(), "readers-"));
const folders = [1, 10].map((scale) => join(root, `${scale}`));
for (const [index, folder] of folders.entries())
  if (mkdirSync(folder, { recursive: true })) await writeInputs(folder, 10 ** index);
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}\n`);
console.log(`| Job | File, MiB | CPU, s | Peak, MiB | Ten times: MiB | CPU, s | Peak, MiB |\n${"|---".repeat(7)}|`);
for (const [name, job] of Object.entries(JOBS)) {
  console.log(`| ${name} | ${folders.map((folder) => measure(folder, job)).join(" | ")} |`);
}
if (!keep) rmSync(root, { recursive: true });
