// Prints the tables of docs/internals/answers.md. Needs ../shared and Python 3.
// Usage: npm run build && node bench/answers.mjs [example_model_solutions.jsonl of openai/grade-school-math]
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { compareAnswers } from "../dist/index.js";
import { modelPairs, realPairs, rewrittenPairs } from "../test/shared/answer-pairs.mjs";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const isChoice = ({ reference }) => /^(\\text\{)?\(?[A-H]\)?\}?$/.test(reference.replace(/[$. ]/g, ""));

/** The last sentence of each GSM8K solution, if it holds the model's final answer, halved by a hash of the question. */
function sentencePairs(file, half) {
  const problems = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return problems.flatMap(({ question, ground_truth: truth, ...solutions }) => {
    if (createHash("sha256").update(question).digest()[0] % 2 !== half) return [];
    return Object.values(solutions).flatMap(({ solution, is_correct: equivalent }) => {
      const [, sentence = "", final] = /(.*)\nA: (.*)$/.exec(solution.trim().replace(/<<.*?>>/g, "")) ?? [];
      const numbers = sentence.replace(/(?<=\d),(?=\d)/g, "").match(/\d*\.?\d+/g) ?? [];
      const holdsAnswer = numbers.map(Number).includes(Number(final?.replaceAll(",", "")));
      return holdsAnswer ? { reference: truth.split("A:").at(-1).trim(), answer: sentence, equivalent } : [];
    });
  });
}

async function tutorlab(pairs) {
  const verdicts = [];
  for (const { reference, answer } of pairs) verdicts.push(await compareAnswers(reference, answer));
  return verdicts;
}

function mathVerify(pairs) {
  const output = execFileSync(`${venv}/bin/python`, [path("answers-peer.py")], { input: JSON.stringify(pairs) });
  return JSON.parse(output).map((same) => (same ? "equivalent" : "different"));
}

const venv = path("../.venv");
if (!existsSync(venv)) execFileSync("python3", ["-m", "venv", venv]);
execFileSync(`${venv}/bin/pip`, ["install", "--quiet", "--disable-pip-version-check", "math-verify==0.9.0"]);

const [solutions] = process.argv.slice(2);
const sets = {
  "Short answers, held out": realPairs(1).filter((pair) => !isChoice(pair)),
  "Multiple choice, held out": realPairs(1).filter(isChoice),
  ...(solutions && { "Sentences, held out": sentencePairs(solutions, 1) }),
  "Rewrites, odd lines": rewrittenPairs(1),
  "Short answers, tuning": realPairs(0).filter((pair) => !isChoice(pair)),
  ...(solutions && { "Sentences, tuning": sentencePairs(solutions, 0) }),
  "Near misses, tuning": modelPairs(),
};
console.log(
  "| Pairs | Right, wrong | Checker | Wrongly accepted | Wrongly refused | Right, deferred | Wrong, deferred |",
);
console.log("|---|---|---|---|---|---|---|");
for (const [set, pairs] of Object.entries(sets)) {
  const right = pairs.filter(({ equivalent }) => equivalent).length;
  for (const [checker, check] of Object.entries({ tutorlab, "math-verify": mathVerify })) {
    const verdicts = await check(pairs);
    const count = (label, verdict) =>
      pairs.filter(({ equivalent }, at) => equivalent === label && verdicts[at] === verdict).length;
    const counts = [
      count(false, "equivalent"),
      count(true, "different"),
      count(true, "undecided"),
      count(false, "undecided"),
    ];
    console.log(`| ${[set, `${right}, ${pairs.length - right}`, checker, ...counts].join(" | ")} |`);
  }
}
