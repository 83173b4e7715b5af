// Times `tutorlab import` and then `tutorlab summary --json` on synthetic files shaped like the TutorMoments release.
//   npm run build && node bench/import.js [--keep DIR]
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { Random } from "../dist/stats/random.js";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit', () => console.error('\\n' + JSON.stringify(process.resourceUsage())))";
const WORDS = "the student adds both sides and checks why one fraction is larger — than another 3/8 step".split(" ");
const { keep } = parseArgs({ options: { keep: { type: "string" } } }).values;
const random = new Random(1);
const pick = (list) => list[random.below(list.length)];
const prose = (length) => Array.from({ length: length / 5 }, () => pick(WORDS)).join(" ");
const uuid = (number) => `${String(number).padStart(8, "0")}-9f7b-5cda-9370-269452f8d083`;

/** Lengths follow a real moment's replays: a persona of 3,200 characters, 8 turns of 110, and 5 or 6 actions. */
function replayOf(moment, lessons, cell, persona) {
  const lesson = [0, 0, moment % lessons].map(uuid).join("_");
  const tutorAndMode = { tutor_model: `model-${cell >> 1}`, prompt_mode: cell % 2 ? "scaffolding_rigor" : "plain" };
  const turns = Array.from({ length: 8 }, (_, turn) => ({
    turn_number: 51 + turn,
    role: turn % 3 === 2 ? "STUDENT" : "TUTOR",
    text: prose(110),
  }));
  const annotation = {
    ...{ situation: prose(400), action: prose(500), result: prose(600) },
    action_decomposed: Array.from({ length: 5 + (moment % 2) }, () => `The tutor ${prose(80)}`),
    overscaffold_decomposed: random.uniform() < 0.4 ? [prose(120), prose(120)] : [],
    action_label: pick(["scaffolding", "rigor", "both", "neither"]),
  };
  return {
    ...{ ...tutorAndMode, scenario_id: `${lesson}__hum_${moment}_${moment + 9}`, conv_id: lesson, cut_turn: 50 },
    detection: { situation_label_agg: moment % 4 < 2 ? "rigor" : "scaffolding", situation: prose(250) },
    student_trait: { persona },
    exchange: { generated_turns: turns },
    annotation: { annotations: [annotation] },
  };
}

function writeRelease(folder, scale) {
  const append = (name, records) =>
    appendFileSync(join(folder, name), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  mkdirSync(folder, { recursive: true });
  for (let moment = 0; moment < 520 * scale; moment++) {
    const persona = prose(3200);
    const replays = Array.from({ length: 14 }, (_, cell) => replayOf(moment, 112 * scale, cell, persona));
    const statements = replays.flatMap(({ tutor_model, prompt_mode, scenario_id, detection, annotation }) =>
      annotation.annotations[0].action_decomposed.map((statement, statement_index) => ({
        ...{ source: "benchmark_520", tutor_model, prompt_mode, moment_id: `balanced_520:${scenario_id}` },
        ...{ situation_label: detection.situation_label_agg, statement_index, statement },
        category: pick("ABCDEFGHIJKLM"),
      })),
    );
    append("benchmark_520.jsonl", replays);
    append("action_taxonomy.jsonl", statements);
  }
}

function measure(...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ["--import", REPORT_USAGE, CLI, ...args], {
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split("\n").at(-1));
  return { seconds, cpu: (userCPUTime + systemCPUTime) / 1e6, mebibytes: maxRSS / 1024 };
}

const root = keep ?? mkdtempSync(join(tmpdir(), "import-"));
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}; medians of 3\n`);
console.log("| Input | Replays | File, MiB | Import, s | Summary, s | CPU for both, s | Peak, MiB |");
console.log("|---|---|---|---|---|---|---|");
for (const scale of [1, 10]) {
  const [folder, out] = [join(root, `release-${scale}`), join(root, `run-${scale}`)];
  rmSync(folder, { recursive: true, force: true });
  writeRelease(folder, scale);
  const [replays, taxonomy] = ["benchmark_520.jsonl", "action_taxonomy.jsonl"].map((name) => join(folder, name));
  for (const [name, path, files] of [
    ["Replays", replays, [replays]],
    ["With categories", folder, [replays, taxonomy]],
  ]) {
    const runs = Array.from({ length: 3 }, () => {
      rmSync(out, { recursive: true, force: true });
      const [read, summed] = [measure("import", path, "--out", out), measure("summary", out, "--json")];
      return [read.seconds, summed.seconds, read.cpu + summed.cpu, Math.max(read.mebibytes, summed.mebibytes)];
    });
    const figures = [2, 2, 2, 0].map((digits, column) => median(runs.map((run) => run[column])).toFixed(digits));
    const size = files.reduce((sum, file) => sum + statSync(file).size, 0) / 2 ** 20;
    console.log(`| ${[name, 7280 * scale, size.toFixed(0), ...figures].join(" | ")} |`);
  }
}
if (!keep) rmSync(root, { recursive: true });
