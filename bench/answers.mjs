// Prints the tables of docs/answers.md. Needs ../shared and Linux. Usage: npm run build && node bench/answers.mjs
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { modelPairs, rewrittenPairs } from "../test/shared/answer-pairs.mjs";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Runs in a fresh process, so that loading counts. Processor time includes the symbolic library's process. */
async function checkPairs() {
  const { equivalentAnswers } = await import("../dist/index.js");
  const verdicts = [];
  for (const { reference, answer } of JSON.parse(readFileSync(0, "utf8"))) {
    verdicts.push(await equivalentAnswers(reference, answer));
  }
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").match(/\d+/g) ?? [];
  const ticks = ["self", ...children].flatMap((id) =>
    readFileSync(`/proc/${id}/stat`, "utf8").split(" ").slice(13, 15),
  );
  console.log(JSON.stringify({ verdicts, cpu: ticks.reduce((sum, count) => sum + count / 100, 0) }));
}

function compare() {
  const venv = path("../.venv");
  if (!existsSync(venv)) execFileSync("python3", ["-m", "venv", venv]);
  execFileSync(`${venv}/bin/pip`, ["install", "--quiet", "--disable-pip-version-check", "math-verify==0.9.0"]);
  const checkers = {
    tutorlab: [process.execPath, [path("answers.mjs"), "--check"]],
    "math-verify": [`${venv}/bin/python`, [path("answers-peer.py")]],
  };
  const sets = {
    "Models' answers": modelPairs(),
    "Rewrites, even": rewrittenPairs(0),
    "Rewrites, odd": rewrittenPairs(1),
  };
  console.log(`${cpus()[0].model}, Node ${process.versions.node}\n`);
  console.log("| Pairs | Checker | Agreement | Wrongly accepted | Wrongly refused | Processor s | Clock s |");
  console.log("|---|---|---|---|---|---|---|");
  for (const [set, pairs] of Object.entries(sets)) {
    for (const [checker, command] of Object.entries(checkers)) {
      const start = performance.now();
      const { verdicts, cpu } = JSON.parse(execFileSync(...command, { input: JSON.stringify(pairs) }));
      const seconds = [cpu, (performance.now() - start) / 1e3].map((time) => time.toFixed(2));
      const wrong = pairs.filter(({ equivalent }, index) => equivalent !== verdicts[index]);
      const refused = wrong.filter(({ equivalent }) => equivalent).length;
      const agreement = `${(100 * (1 - wrong.length / pairs.length)).toFixed(1)}%`;
      const cells = [`${set} (${pairs.length})`, checker, agreement, wrong.length - refused, refused, ...seconds];
      console.log(`| ${cells.join(" | ")} |`);
    }
  }
}

await (process.argv[2] === "--check" ? checkPairs() : compare());
