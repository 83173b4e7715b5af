import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Random } from "tutorlab";
import { startValkey } from "../../test/support/valkey.js";

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const CLI = here("../../dist/cli/main.js");
export const scratch = mkdtempSync(join(tmpdir(), "tutorlab-bench-"));

const children = new Set();
process.on("SIGINT", () => process.exit(130));
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});

/** Starts a process that dies with this one. Its `ended` gives the exit code and its output. */
export function start(command, args, options) {
  const child = spawn(command, args.map(String), options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  children.add(child);
  return Object.assign(child, { ended: once(child, "close").then(([code]) => ({ code, output })) });
}

export const tutorlab = (...args) => start(process.execPath, [CLI, ...args]);

export async function startQueueServer() {
  const server = await startValkey("bench");
  children.add(server);
  return server;
}

export async function startEndpoint(settings = {}) {
  const child = fork(here("endpoint.js"), [JSON.stringify(settings)]);
  children.add(child);
  const [port] = await once(child, "message");
  const url = `http://127.0.0.1:${port}/v1`;
  return {
    url,
    model: (name, provider = "openai") => `${provider}:${name},images=yes,baseUrl=${url}`,
    stats: async () => (await fetch(new URL("/stats", url))).json(),
    stop: () => child.kill(),
  };
}

/** Wall and processor seconds and peak MiB of a command with its children, by GNU time. It must succeed. */
export async function measure(command, options) {
  const report = join(scratch, "time");
  const { code, output } = await start("time", ["-o", report, "-f", "%e %U %S %M", ...command], options).ended;
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${output.slice(-2000)}`);
  const [wall, user, system, kibibytes] = readFileSync(report, "utf8").split(" ").map(Number);
  return { wall, processor: Number((user + system).toFixed(2)), mebibytes: Math.round(kibibytes / 1024) };
}

export const measureTutorlab = (...args) => measure([process.execPath, CLI, ...args]);

const random = new Random(1);
const prose = (length) => Array.from({ length: length / 6 }, () => random.bits().toString(36).slice(0, 5)).join(" ");

function writeLines(name, count, record) {
  const path = join(scratch, name);
  writeFileSync(path, Array.from({ length: count }, (_, index) => `${JSON.stringify(record(index))}\n`).join(""));
  return path;
}

/** Items for questions.js, each of 4 kB. */
export const writeQuestions = (count) =>
  writeLines("questions.jsonl", count, (index) => ({ id: `q${index}`, question: prose(4000), target: "fraction" }));

/** Moments of real size: the paper's tutor calls average 6,500 to 10,400 tokens, and these about 6,500. */
export function writeMoments(count, { turns = 240 } = {}) {
  return writeLines("moments.jsonl", count, (index) => {
    const gold = index % 2 ? "rigor" : "scaffolding";
    const context = Array.from({ length: turns / 6 + random.below((turns * 5) / 3) }, (_, turn) => ({
      ...{ turn_number: turn + 1, role: turn % 2 ? "student" : "tutor", text: prose(90) },
    }));
    const reference = `Turn 999. TUTOR: ${prose(50 * turns)}`;
    const student = { context: "Grade 5", reference, trait: { persona: prose(13 * turns) } };
    return { id: `set:lesson${index >> 2}__hum_${index}_9`, context, dimension: gold, rubric: { gold }, student };
  });
}

/** Options for the paper's design: seven tutors in two modes, one student and one judge. */
export const paperCast = (model) => [
  ...[1, 2, 3, 4, 5, 6, 7].flatMap((number) => ["--tutor", model(`tutor-${number}`)]),
  ...["--student", model("student"), "--judge", model("judge")],
];
