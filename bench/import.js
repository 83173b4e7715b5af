// Times `tutorlab import` and then `tutorlab summary --json` on synthetic files shaped like the TutorMoments release.
//   npm run build && node bench/import.js [--keep DIR]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { writeRelease } from "./release-files.js";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit', () => console.error('\\n' + JSON.stringify(process.resourceUsage())))";
const { keep } = parseArgs({ options: { keep: { type: "string" } } }).values;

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
