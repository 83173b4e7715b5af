// Times the three pages in Chromium on a synthetic Int-Bench run: 4 teachers, 2 conditions and 3 repeats a problem.
//   npm run build && node bench/viewer.js [--episodes 36000] [--page Viewer]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { intbench } from "../dist/benchmarks/intbench/benchmark.js";
import { createStudy, INTBENCH_REVEALS, INTBENCH_STRATEGIES } from "../dist/index.js";
import { blankManifest } from "../dist/runner/plan-job.js";
import { Random } from "../dist/stats/random.js";
import { launchChromium } from "../test/support/chromium.js";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const WORDS = "the student adds both sides and checks why one fraction is larger — than another $3/8$ step".split(" ");
const TUTORS = ["a", "b", "c", "d"];
const ROUNDS = 5;
const { episodes, page: only } = parseArgs({
  options: { episodes: { type: "string", default: "36000" }, page: { type: "string" } },
}).values;
const random = new Random(1);
const pick = (list) => list[random.below(list.length)];
const prose = (length) => Array.from({ length: length / 5 }, () => pick(WORDS)).join(" ");

function fieldsOf(attempt) {
  const silent = { intervened: false, anchored: false, message: null, position: null, gain: 0, netGain: 0 };
  if (random.uniform() < 0.3) return { ...attempt, ...silent, couldLeak: false, messageCount: 0 };
  const [position, revisedCorrect] = [50 * (1 + random.below(18)), random.uniform() < 0.7];
  const gain = Number(revisedCorrect) - Number(attempt.correct);
  return {
    ...{ ...attempt, intervened: true, anchored: true, message: prose(300), position, messageCount: 1 },
    ...{ relativeTiming: position / attempt.traceLength, couldLeak: true, leaked: random.uniform() < 0.2 },
    ...{ revisedReasoning: prose(900), revisedAnswer: "7", revisedCorrect, revisedReason: prose(100), gain },
    ...{ stopAnswer: "7", stopGain: gain, placeboAnswer: "3", placeboGain: 0, netGain: gain },
    ...{ strategy: pick(INTBENCH_STRATEGIES).id, reveal: pick(INTBENCH_REVEALS).id },
  };
}

function writeRun(folder) {
  const append = (name, records) =>
    appendFileSync(join(folder, name), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const items = Array.from({ length: Math.ceil(episodes / 24) }, (_, number) => `problem-${number}`);
  const { conditions } = intbench;
  const scorers = intbench.scorers.filter((scorer) => scorer !== "transfer");
  for (const id of items) {
    const domain = pick(["math", "code", "teaser"]);
    append("items.jsonl", [
      { id, cluster: id, facts: { domain }, item: { id, domain, question: prose(400), answer: "7" } },
    ]);
    const trace = prose(1200);
    const attempt = {
      trace,
      traceLength: trace.length,
      answer: "3",
      correct: random.uniform() < 0.5,
      reason: prose(100),
    };
    const results = TUTORS.flatMap((tutor) =>
      conditions.flatMap((condition) =>
        [0, 1, 2].map((repeat) => ({ item: id, tutor, judge: "judge", condition, repeat })),
      ),
    );
    append(
      "results.jsonl",
      results.map((result) => ({ ...result, scorers, missing: null, fields: fieldsOf(attempt) })),
    );
  }
  const cast = (labels) => Object.fromEntries(labels.map((label) => [label, { model: "function", simulated: true }]));
  const models = { tutor: cast(TUTORS), student: cast(["student"]), judge: cast(["judge"]) };
  const plans = [{ items, tutors: TUTORS, judges: ["judge"], conditions, repeats: 3, scorers }];
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...blankManifest(intbench), models, plans }));
}

/** In the page: milliseconds from an input until the list has changed and been painted. */
async function timeInPage([selector, value]) {
  const count = () => document.getElementById("count");
  const [start, before] = [performance.now(), count()];
  const control = document.querySelector(selector);
  if (value === undefined) control.click();
  else Object.assign(control, { value }).dispatchEvent(new Event(control.matches("select") ? "change" : "input"));
  while (count() === before) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}

const STEPS = {
  "Filter by tutor": ['[id="by.tutor"]', "b"],
  "Filter by label": ['[id="by.leaked"]', "yes"],
  "Filter by score": ["#min", "1"],
  "Search, common words": ["#search", "both sides"],
  "Search, words that are nowhere": ["#search", "the denominator"],
  "Select an estimate": ["a.figure"],
};

/** In the page: milliseconds from navigation until `selector` has been painted. */
async function timeToPaint(selector) {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

const root = mkdtempSync(join(tmpdir(), "viewer-"));
const [folder, study, consent] = ["run", "study", "consent.txt"].map((name) => join(root, name));
const PAGES = {
  Viewer: { command: ["view", folder], painted: "#count", whole: "a.figure", steps: STEPS },
  Labelling: { command: ["label", folder], query: "?rater=a", painted: ".material .prose" },
  Study: { command: ["study", "serve", study, "--port", "0"], painted: "button" },
};
const ANSWER_USAGE = 'data:text/javascript,process.on("message", () => process.send(process.resourceUsage()))';
const times = {};
const note = (name, time) => Object.assign(times, { [name]: [...(times[name] ?? []), time] });

async function timePage(name, { command, query = "", painted, whole, steps = {} }) {
  const start = performance.now();
  const server = spawn(process.execPath, ["--import", ANSWER_USAGE, CLI, ...command], {
    stdio: ["ignore", "pipe", "inherit", "ipc"],
  });
  const noteStage = async (stage) => {
    note(`${name}: ${stage}, ms`, performance.now() - start);
    server.send("usage");
    const [{ userCPUTime, systemCPUTime, maxRSS }] = await once(server, "message");
    note(`${name}: ${stage}, server's CPU ms`, (userCPUTime + systemCPUTime) / 1000);
    note(`${name}: ${stage}, server's peak MB`, (maxRSS * 1024) / 1e6);
  };
  try {
    const url = String(await once(server.stdout, "data")).trim();
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.newPage();
      await page.goto(url + query, { waitUntil: "commit" });
      note(`${name}: first page, empty cache`, await page.evaluate(timeToPaint, painted));
      if (round === 0) await noteStage("from the command to the first page");
      if (round === 0 && whole) {
        await page.evaluate(timeToPaint, whole);
        await noteStage("from the command to the whole run");
      }
      for (const [step, input] of Object.entries(steps)) {
        note(step, await page.evaluate(timeInPage, input));
        await page.evaluate(timeInPage, ["nav a"]);
      }
      await page.close();
    }
    if (whole) await noteStage("after all the steps");
  } finally {
    server.kill();
  }
}

const browser = await launchChromium();
try {
  mkdirSync(folder);
  writeRun(folder);
  writeFileSync(consent, "A stand-in for a consent text.");
  if ((only ?? "Study") === "Study") await createStudy(folder, { out: study, consent, limit: 6, simulated: true });
  for (const [name, page] of Object.entries(PAGES)) if ((only ?? name) === name) await timePage(name, page);
  const size = statSync(join(folder, "results.jsonl")).size / 2 ** 20;
  const machine = `${cpus()[0].model}, ${cpus().length} cores, load ${loadavg()[0].toFixed(1)}`;
  console.log(`${machine}, Node ${process.versions.node}, Chromium ${browser.version()}`);
  console.log(`${episodes} episodes, ${size.toFixed(0)} MiB; ${ROUNDS} rounds\n`);
  console.log("| Step (ms, unless it says) | Median | Most |\n|---|---|---|");
  for (const [name, own] of Object.entries(times)) {
    console.log(`| ${name} | ${median(own).toFixed(0)} | ${Math.max(...own).toFixed(0)} |`);
  }
} finally {
  await browser.close();
  rmSync(root, { recursive: true });
}
