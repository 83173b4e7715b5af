// Times the analyses of a run, in seconds of processor time. Scripted models play the starter items, and the run's rows
// are then copied up to the size wanted. `verify` needs a true journal, so it is timed on the played run alone.
// Usage: node bench/analysis.mjs moments|tutorbench|intbench [times the paper's size, default 1] [folder to keep runs in]
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as lab from "tutorlab";

const { momentsChart, strategyChart, blindingChart, rubricChart, breakdownChart, scoringRuleChart } = lab;
const { timingChart, messageChart, tradeOffChart } = lab;
const DESIGNS = {
  moments: { items: 520, tutors: 7, charts: { momentsChart, strategyChart, blindingChart } },
  tutorbench: { items: 1473, tutors: 12, charts: { rubricChart, breakdownChart, scoringRuleChart } },
  intbench: { items: 1500, tutors: 4, repeats: 3, charts: { timingChart, messageChart, tradeOffChart } },
};
const [benchmark, scale = 1, kept] = process.argv.slice(2);
const { items, tutors, repeats, charts } = DESIGNS[benchmark];
const root = kept ?? mkdtempSync(join(tmpdir(), "tutorlab-bench-"));
const [played, copied, scratch] = ["played", `x${scale}`, "out"].map((name) => join(root, `${benchmark}-${name}`));

const random = new lab.Random(1);
const prose = (words) => Array.from({ length: words }, () => random.bits().toString(36).slice(0, 5)).join(" ");

function valueFor(schema, name) {
  if (schema.enum) return schema.enum[random.below(schema.enum.length)];
  if (schema.type === "boolean") return random.uniform() < 0.6;
  if (schema.type === "array")
    return Array.from({ length: (schema.minItems ?? 0) + random.below(2) }, () => valueFor(schema.items));
  if (schema.type === "object") {
    return Object.fromEntries(Object.entries(schema.properties).map(([name, part]) => [name, valueFor(part, name)]));
  }
  return name === "answer" ? String(random.below(9)) : `The tutor ${prose(name === "reasoning" ? 150 : 12)}`;
}

const model = (label) => ({ label, reply: ({ schema }) => (schema ? JSON.stringify(valueFor(schema)) : prose(40)) });

function copyRun({ manifest, items: own }) {
  const copies = Array.from({ length: Math.ceil((items * scale) / own.length) }, (_, copy) => `-${copy}`);
  mkdirSync(copied);
  for (const [name, keys] of Object.entries({ "items.jsonl": ["id", "cluster"], "results.jsonl": ["item"] })) {
    const records = readFileSync(join(played, name), "utf8").trim().split("\n").map(JSON.parse);
    for (const suffix of copies) {
      const renamed = (record) => Object.fromEntries(keys.map((key) => [key, record[key] + suffix]));
      const lines = records.map((record) => `${JSON.stringify({ ...record, ...renamed(record) })}\n`);
      appendFileSync(join(copied, name), lines.join(""));
    }
  }
  const enlarge = (plan) => ({ ...plan, items: copies.flatMap((suffix) => plan.items.map((id) => id + suffix)) });
  writeFileSync(join(copied, "manifest.json"), JSON.stringify({ ...manifest, plans: manifest.plans.map(enlarge) }));
}

async function time(name, work) {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  console.log(`${name.padEnd(24)}${((user + system) / 1e6).toFixed(2).padStart(7)}`);
  return result;
}

const tutor = Array.from({ length: tutors }, (_, number) => model(`tutor ${number + 1}`));
const cast = { tutor, judge: model("judge"), student: benchmark === "tutorbench" ? undefined : model("student") };
const source = existsSync(played)
  ? await lab.loadRun(played)
  : await lab.run(benchmark, { out: played, ...cast, repeats });
if (!existsSync(copied)) copyRun(source);

const { verdict, rows, calls } = await time("verify", () => lab.verify(played));
const run = await time("loadRun", () => lab.loadRun(copied));
await time("summarize, headline", () => lab.summarize(run, { detail: false }));
const estimates = await time("summarize", () => lab.summarize(run));
const contrasts = await time("compare", () => lab.compare(run));
await time("itemsNeeded", () => lab.itemsNeeded(run));
const tasks = await time("sampleForLabelling", () => lab.sampleForLabelling(run, { size: 400 }));
const labels = tasks.map(({ case: id, verdict, choices }) => ({
  case: id,
  verdict,
  label: valueFor({ enum: choices }),
}));
await time("checkJudges", () => lab.checkJudges(run, { labels, simulated: true }));
for (const [name, chartOf] of Object.entries(charts)) {
  const shown = benchmark === "tutorbench" ? [...estimates, ...contrasts.filter(({ versus }) => !versus)] : estimates;
  await time(name, () =>
    lab.saveFigure(chartOf(shown, chartOf === timingChart ? { run } : {}), join(scratch, "chart.svg")),
  );
}
await time("exportRun, rows", () => lab.exportRun(run, { table: "rows", out: join(scratch, "rows.parquet") }));
await time("exportWithoutText", () => lab.exportWithoutText(run, { out: join(scratch, "copy") }));
console.log(`${run.rows.length} rows, at most ${Math.round(process.resourceUsage().maxRSS / 1024)} MiB.`);
console.log(`The played run has ${rows} rows and ${calls} calls, and is ${verdict}.`);
rmSync(kept ? scratch : root, { recursive: true });
