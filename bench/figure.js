// Times going from a 7,280-row run to a saved leaderboard with clustered intervals, process start included, beside
// pandas, SciPy and Altair. The first run installs them in bench/.peers, which takes python3.
//   npm run build && node bench/figure.js [--cpu] [--rounds N]
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { importResults } from "tutorlab";
import { writeRelease } from "./release-files.js";

const PACKAGES = "altair==6.4.0 pandas==3.1.2 scipy==1.17.1 vl-convert-python==1.9.0.post1".split(" ");
const { cpu, rounds } = parseArgs({
  options: { cpu: { type: "boolean" }, rounds: { type: "string", default: "5" } },
}).values;
const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const python = path(".peers/figure/bin/python");
if (!existsSync(python)) execFileSync("python3", ["-m", "venv", path(".peers/figure")]);
execFileSync(python, ["-m", "pip", "install", "-q", ...PACKAGES]);

function measure(command) {
  const env = { ...process.env, TIMEFORMAT: "%R %U %S", LC_ALL: "C.UTF-8" };
  const { status, stdout, stderr } = spawnSync("bash", ["-c", 'time "$@"', "-", ...command], { env, encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  const [wall, user, system] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { seconds: cpu ? user + system : wall, scores: JSON.parse(stdout) };
}

/** Both sides must have done the same job. Their resamples differ, so the limits do a little. */
function checkAlike(ours, theirs) {
  const isAlike = (a, b) =>
    ["tutor", "mode", "metric"].every((key) => a[key] === b[key]) &&
    Math.abs(a.estimate - b.estimate) < 1e-9 &&
    ["lower", "upper"].every((end) => Math.abs(a[end] - b[end]) < 0.015);
  if (ours.length !== theirs.length || !ours.every((a) => theirs.some((b) => isAlike(a, b)))) {
    throw new Error("The two sides' estimates differ.");
  }
}

const root = mkdtempSync(join(tmpdir(), "figure-"));
const run = join(root, "run");
writeRelease(root, 1);
await importResults(join(root, "benchmark_520.jsonl"), { out: run });
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.versions.node}`);
console.log(`${cpu ? "CPU" : "Wall-clock"} seconds, medians of ${rounds}\n`);
console.log("| Format | pandas, SciPy, Altair | tutorlab, same bootstrap | Lead | tutorlab, default interval |");
console.log("|---|--:|--:|--:|--:|");
for (const format of ["svg", "pdf", "png"]) {
  const figure = join(root, `leaderboard.${format}`);
  const ours = [process.execPath, path("figure-ours.js"), run, figure];
  const commands = [[python, path("figure-peer.py"), run, figure], [...ours, "percentile"], ours];
  const results = Array.from({ length: Number(rounds) }, () => commands.map(measure));
  checkAlike(results[0][1].scores, results[0][0].scores);
  const [peer, same, usual] = commands.map((_, side) => median(results.map((round) => round[side].seconds)));
  const cells = [peer.toFixed(2), same.toFixed(2), `${(peer / same).toFixed(1)}×`, usual.toFixed(2)];
  console.log(`| ${[format.toUpperCase(), ...cells].join(" | ")} |`);
}
rmSync(root, { recursive: true });
