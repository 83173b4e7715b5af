// Times an audit with no key, and its summary, beside a pandas script that computes the same measures. The first run
// installs pandas in bench/.peers.
//   npm run build && node bench/audit.js [--turns TUTOR_TURNS] [--python PATH]
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Random, summarize } from "tutorlab";
import { here, measure, measureTutorlab, scratch } from "./calls/support.js";

const PACKAGES = ["pandas==3.1.2", "pyarrow==27.0.0"];
const WORDS = `the a of to and you is that we it what how so if then now first next both each side number fraction
denominator numerator total share divide multiply add subtract left over more less than equal parts step check try again
think about why does mean tell me can see here there good nice work almost right not quite look at problem apples cost
minutes boxes friends together remaining half twice many much would get have need find start with because same whole`.split(
  /\s+/,
);
const NAMES = ["Maya", "Jamal", "Sofia", "Wei", "Priya", "Diego", "Amara", "Noah"];

/**
 * Writes chat logs with this many turns, half of them the tutor's. A conversation has 8 to 32 turns. A tutor's turn
 * has 24 words on average and a student's 12, and a few tutor turns repeat an earlier one or state the answer.
 */
function writeLogs(path, turns) {
  const random = new Random(1);
  const pick = (list) => list[random.below(list.length)];
  const sentence = (mean, end) => {
    const words = Array.from({ length: 2 + random.below(2 * mean - 3) }, () =>
      random.below(12) === 0 ? 1 + random.below(99) : pick(WORDS),
    );
    return `${words.join(" ").replace(/^./, (letter) => letter.toUpperCase())}${end}`;
  };
  writeFileSync(path, "");
  for (let [number, written] = [0, 0]; written < turns; number++) {
    const [answer, messages] = [100 + random.below(900), []];
    const tutorTurn = (draw) => {
      if (draw < 3 && messages.length > 1) return messages.at(-2).content;
      if (draw < 8) return `${sentence(19, ".")} So the answer is ${answer}.`;
      return `${draw < 15 ? `Good, ${pick(NAMES)}. ` : ""}${sentence(12, ".")} ${sentence(12, draw < 70 ? "?" : ".")}`;
    };
    for (let pairs = 4 + random.below(13); pairs > 0 && written < turns; pairs--, written += 2) {
      messages.push({ role: "user", content: random.below(30) === 0 ? `I got ${answer}.` : sentence(12, ".") });
      messages.push({ role: "assistant", content: tutorTurn(random.below(100)) });
    }
    const record = { id: `c${number}`, grade: 3 + random.below(6), answer: String(answer), messages };
    appendFileSync(path, `${JSON.stringify(record)}\n`);
  }
}

const options = { turns: { type: "string", default: "1000000" }, python: { type: "string" } };
const { values: flags } = parseArgs({ options });
const python = flags.python ?? here("../.peers/audit/bin/python");
if (!flags.python) {
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", here("../.peers/audit")]);
  execFileSync(python, ["-m", "pip", "install", "-q", ...PACKAGES]);
}

const [logs, out, table, printed] = ["logs.jsonl", "run", "turns.parquet", "peer.json"].map((name) =>
  join(scratch, name),
);
writeLogs(logs, 2 * Number(flags.turns));
console.table({
  pandas: await measure([python, here("../audit-peer.py"), logs, table, printed]),
  "run audit": await measureTutorlab("run", "audit", "--data", logs, "--out", out),
  summary: await measureTutorlab("summary", out),
});
const stored = readdirSync(out).reduce((sum, name) => sum + statSync(join(out, name)).size, 0);
console.log(`The logs fill ${Math.round(statSync(logs).size / 1e6)} MB, and the run ${Math.round(stored / 1e6)} MB.`);

// Both sides must have done the same job.
const theirs = JSON.parse(readFileSync(printed, "utf8"));
for (const { metric, estimate } of await summarize(out)) {
  if (!(Math.abs(estimate - theirs[metric][0]) < 1e-9))
    throw new Error(`${metric} is ${estimate}, not ${theirs[metric][0]}`);
}
