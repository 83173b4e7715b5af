// Times fitMixedModel beside nutpie, NumPyro and CmdStan on every core, and prints a Markdown table.
//   npm run build && node bench/mixed.js [--large] [--peer nutpie]...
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
  options: { large: { type: "boolean" }, peer: { type: "string", multiple: true, default: Object.keys(PEERS) } },
});
const forms = ["centred", "non-centred"];
const plan = flags.large
  ? [{ name: "large", repeats: 1, forms }]
  : [
      { name: "study_logistic", repeats: 3, forms },
      { name: "verbagg", repeats: 3, forms },
      { name: "sparse", repeats: 1, forms },
    ];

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
const seconds = (runs) => median(runs.map(({ total }) => total));

installPeers();
const input = JSON.stringify(plan.map((problem) => ({ ...problem, ...matrices(problem.name) })));
const peerRuns = flags.peer.map((peer) => {
  console.error(`Running ${PEERS[peer]}`);
  const command = ["run", "-p", stan, python, path("mixed/peers.py"), peer, `${availableParallelism()}`];
  return lastLine(run("micromamba", command, input));
});

console.log(
  "| Model | Sampler | Least bulk ESS/s | Ours, times as many | Call to summary (s) | Ours, times as quick |",
);
console.log("|---|---|--:|--:|--:|--:|");
const notes = [];
for (const { name, forms } of plan) {
  const ours = [1, 2, 3].map((seed) => lastLine(run(process.execPath, [path("mixed/ours.js"), name, `${seed}`])));
  console.log(`| \`${name}\` | **tutorlab** | ${essRate(ours).toFixed(0)} | | ${seconds(ours).toFixed(2)} | |`);
  let gap = 0;
  for (const [at, peer] of flags.peer.entries()) {
    // Each peer is credited with its better form on each measure.
    const byForm = forms.map((form) => peerRuns[at].filter((run) => run.problem === name && run.form === form));
    const [best] = byForm.toSorted((a, b) => essRate(b) - essRate(a));
    const [rate, time] = [essRate(best), Math.min(...byForm.map(seconds))];
    const cells = [
      rate.toFixed(0),
      (essRate(ours) / rate).toFixed(1),
      time.toFixed(2),
      (time / seconds(ours)).toFixed(1),
    ];
    console.log(`| | ${PEERS[peer]} | ${cells.join(" | ")} |`);
    gap = Math.max(gap, ...ours[0].summary.map(({ mean, sd }, term) => Math.abs(mean - best[0].means[term]) / sd));
  }
  const memory = Math.max(...ours.map(({ mebibytes }) => mebibytes)).toFixed(0);
  notes.push(`\`${name}\`: peak memory ${memory} MiB; posterior means within ${gap.toFixed(2)} sd of every peer's.`);
}
console.log(`\n${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}. ${notes.join(" ")}`);
