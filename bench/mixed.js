// Times fitMixedModel beside nutpie, NumPyro and CmdStan on every core, and prints a Markdown table.
//   npm run build && node bench/mixed.js [--large] [--cpu] [--peer nutpie]...
// The first run installs the peers in bench/.peers, which takes python3 and micromamba.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { valueAt } from "../dist/stats/mixed/columns.js";
import { buildDesign } from "../dist/stats/mixed/design.js";
import { problems } from "./mixed/problems.js";

const PEERS = { nutpie: "nutpie", numpyro: "NumPyro", cmdstan: "CmdStan" };
const PACKAGES = "nutpie==0.16.8 pymc==5.28.5 numpyro==0.22.0 jax==0.10.2 cmdstanpy==2.0.0 arviz==0.23.4".split(" ");
const { values: flags } = parseArgs({
  options: {
    large: { type: "boolean" },
    cpu: { type: "boolean" },
    peer: { type: "string", multiple: true, default: Object.keys(PEERS) },
  },
});
const clock = flags.cpu ? "cpu" : "wall";
/** How many seeds each peer runs on each problem. */
const plan = flags.large ? { large: 1 } : { study_logistic: 3, verbagg: 3, sparse: 1 };

const path = (name) => fileURLToPath(new URL(name, import.meta.url));
const [python, stan] = [path(".peers/mixed/bin/python"), path(".peers/stan")];
// These settings would hold the peers' BLAS to an older processor's instructions.
const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;
const run = (command, args, input) => execFileSync(command, args, { input, env, encoding: "utf8", stdio: "pipe" });
const lastLine = (output) => JSON.parse(output.trim().split("\n").at(-1));

function installPeers() {
  if (!existsSync(python)) run("python3", ["-m", "venv", path(".peers/mixed")]);
  run(python, ["-m", "pip", "install", "-q", ...PACKAGES]);
  if (!existsSync(stan)) run("micromamba", ["create", "-qy", "-p", stan, "-c", "conda-forge", "cmdstan=2.39.0"]);
}

function matrices(name) {
  const { rows, ...options } = problems[name]();
  const { response, fixed, predictors, groupings } = buildDesign(rows, { ...options, family: "bernoulli" });
  const x = response.map((_, row) => fixed.slice(1).map((column) => valueAt(column, predictors, row)));
  return { y: response, x, groups: groupings.map(({ values }) => values) };
}

const essRate = (runs) => median(runs.map(({ ess, sampling }) => ess / sampling));
const seconds = (runs, part) => median(runs.map((run) => run[part]));
const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

installPeers();
const cores = availableParallelism();
printRow("Model", "Sampler", "Sampling (s)", "Least bulk ESS/s", "Our lead", "Call to summary (s)", "Our lead");
console.log("|---|---|--:|--:|--:|--:|--:|");
const notes = [];
for (const [name, repeats] of Object.entries(plan)) {
  const ours = [1, 2, 3].map((seed) =>
    lastLine(run(process.execPath, [path("mixed/ours.js"), name, `${seed}`, clock])),
  );
  const [ourRate, ourTime] = [essRate(ours), seconds(ours, "total")];
  printRow(`\`${name}\``, "**tutorlab**", ourTime.toFixed(2), ourRate.toFixed(0), "", ourTime.toFixed(2), "");
  let gap = 0;
  for (const peer of flags.peer) {
    const command = ["run", "-p", stan, python, path("mixed/peers.py"), peer, `${cores}`, clock];
    const byForm = lastLine(run("micromamba", command, JSON.stringify({ repeats, ...matrices(name) })));
    // Each peer is credited with its better form on each measure.
    const [best] = byForm.toSorted((a, b) => essRate(b) - essRate(a));
    const [rate, time] = [essRate(best), Math.min(...byForm.map((runs) => seconds(runs, "total")))];
    const [rateLead, timeLead] = [ourRate / rate, time / ourTime].map((ratio) => `${ratio.toFixed(1)}×`);
    printRow(
      "",
      PEERS[peer],
      seconds(best, "sampling").toFixed(2),
      rate.toFixed(0),
      rateLead,
      time.toFixed(2),
      timeLead,
    );
    gap = Math.max(gap, ...ours[0].summary.map(({ mean, sd }, term) => Math.abs(mean - best[0].means[term]) / sd));
  }
  const memory = Math.max(...ours.map(({ mebibytes }) => mebibytes)).toFixed(0);
  notes.push(`\`${name}\`: peak memory ${memory} MiB; posterior means within ${gap.toFixed(2)} sd of the peers'.`);
}
const setting = `${flags.cpu ? "CPU" : "Wall-clock"} time on ${cores} cores of ${cpus()[0].model}, Node ${process.version}`;
console.log(`\n${setting}. ${notes.join(" ")}`);
