// Prints the speed table of docs/statistics.md. Usage: taskset -c 0 node bench/bootstrap.mjs [text in a case's name]
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { median } from "simple-statistics";
import { bootstrap, Random } from "../dist/index.js";

const RUNS = 5;
const RESAMPLES = 10_000;
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const venv = path("../.venv");
if (!existsSync(venv)) execFileSync("python3", ["-m", "venv", venv]);
execFileSync(`${venv}/bin/pip`, ["install", "--quiet", "--disable-pip-version-check", "numpy", "scipy"]);

const random = new Random(1);
const OUTCOMES = {
  skewed: () => Math.exp(random.normal()),
  "0/1": () => Number(random.uniform() < 0.4),
  "5-point": () => random.below(5),
};
const CASES = [
  ...["skewed", "0/1"].flatMap((outcome) => ["percentile", "bca"].map((method) => ({ outcome, n: 10_000, method }))),
  { outcome: "0/1", n: 5000, clusters: 1000 },
  { outcome: "skewed", n: 5000, clusters: 1000 },
  { outcome: "skewed", n: 3000, clusters: 1000, isBalanced: true },
  { outcome: "0/1", n: 520, clusters: 112 },
  { outcome: "skewed", n: 36_000, clusters: 7000 },
  { outcome: "skewed", n: 60, method: "bca" },
  { outcome: "skewed", n: 700, method: "bca" },
  { outcome: "skewed", n: 50_000 },
  { outcome: "5-point", n: 2000 },
];

function timeOurs(rows, options) {
  const [wall, cpu] = [performance.now(), process.cpuUsage()];
  const { lower, upper } = bootstrap(rows, options);
  const { user, system } = process.cpuUsage(cpu);
  return { wall: (performance.now() - wall) / 1e3, cpu: (user + system) / 1e6, lower, upper };
}

function timePeer(input) {
  // These two variables, where set, hold NumPy to an older processor's instructions.
  const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;
  const options = { input: JSON.stringify(input), env: { ...env, OMP_NUM_THREADS: "1" } };
  return JSON.parse(execFileSync(`${venv}/bin/python`, [path("./bootstrap-peers.py")], options));
}

console.log(`${cpus()[0].model}, Node ${process.versions.node}; ${RESAMPLES} resamples, median of ${RUNS} runs\n`);
console.log(
  "| Work | Ours, CPU ms | First call | Peer, CPU ms | Peer | Speed-up | By wall clock |\n|---|---|---|---|---|---|---|",
);
for (const { outcome, n, clusters: count, isBalanced, method = "percentile" } of CASES) {
  const shape = count ? ` in ${count}${isBalanced ? " equal" : ""} clusters` : "";
  const name = `${n} ${outcome} values${shape}, ${method}`;
  if (!name.includes(process.argv[2] ?? "")) continue;
  const values = Array.from({ length: n }, OUTCOMES[outcome]);
  const clusters = count
    ? values.map((_, row) => (isBalanced || row < count ? row % count : random.below(count)))
    : null;
  const rows = values.map((value, row) => ({ value, item: clusters && `item-${clusters[row]}` }));
  const options = { value: "value", cluster: count && "item", method, resamples: RESAMPLES };

  const [first, ...ours] = Array.from({ length: RUNS + 1 }, () => timeOurs(rows, options));
  const { peer, runs } = timePeer({ values, clusters, method, resamples: RESAMPLES, runs: RUNS });
  const gap = Math.max(...["lower", "upper"].map((limit) => Math.abs(first[limit] - runs[0][limit])));
  if (!(gap < 0.1 * (first.upper - first.lower))) throw new Error(`${name}: the two intervals differ by ${gap}.`);

  const typical = (times, clock) => median(times.map((time) => time[clock]));
  const times = [typical(ours, "cpu"), first.cpu, typical(runs, "cpu")].map((seconds) => (1e3 * seconds).toFixed(1));
  const ratios = ["cpu", "wall"].map((clock) => `${(typical(runs, clock) / typical(ours, clock)).toFixed(1)}x`);
  console.log(`| ${[name, ...times, peer, ...ratios].join(" | ")} |`);
}
