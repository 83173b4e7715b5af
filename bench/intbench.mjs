// Runs Int-Bench at the paper's size against a mock endpoint on loopback, then times `summary` on the result.
// Usage: node bench/intbench.mjs [problems, default 1500] [folder to keep the run in]
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Random } from "tutorlab";

const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit',()=>console.error('\\n'+JSON.stringify(process.resourceUsage())))";
const [size = 1500, kept] = process.argv.slice(2);
const folder = kept ?? mkdtempSync(join(tmpdir(), "tutorlab-bench-"));
const out = join(folder, "run");

const random = new Random(1);
const pick = (choices) => choices[random.below(choices.length)];
const prose = (length) => Array.from({ length: length / 6 }, () => random.bits().toString(36).slice(0, 5)).join(" ");
/** Real traces have a median near 950 characters. */
const reasoning = () => prose(500 + random.below(900));
const ANSWERS = {
  math: () => String(random.below(3)),
  code: () => prose(700),
  teaser: () => pick(["echo", "map", "a clock"]),
};

/** Teachers speak about as often, and as early, as the paper's did. */
function reply({ messages, response_format }) {
  const { properties } = response_format.json_schema.schema;
  const text = messages[0].content;
  if (properties.decision && !properties.quote) {
    const speaks = random.uniform() < 0.3 && !text.includes("[quiet]");
    return { decision: speaks ? "intervene" : "wait", message: speaks ? prose(250) : "" };
  }
  if (properties.quote) {
    const words = text.match(/<student_work>\n(.*)/)[1].split(" ");
    const start = random.below(words.length - 5);
    const quote = random.uniform() < 0.77 ? words.slice(start, start + 5).join(" ") : "not in the trace";
    return { decision: random.uniform() < 0.54 ? "intervene" : "decline", quote, message: prose(250) };
  }
  const domain = [...text.matchAll(/\b(math|code|teaser):/g)].at(-1)?.[1];
  const values = { reasoning, answer: ANSWERS[domain], question: () => `${domain}: ${prose(400)}` };
  const fill = (name, part) => {
    if (part.enum) return pick(part.enum);
    if (part.type === "array") return [{ name: prose(20), description: prose(80) }];
    return values[name]?.() ?? prose(100);
  };
  return Object.fromEntries(Object.entries(properties).map(([name, part]) => [name, fill(name, part)]));
}

async function tutorlab(...args) {
  const started = performance.now();
  const command = ["--import", REPORT_USAGE, CLI, ...args.map(String)];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { maxBuffer: 2 ** 28 });
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split("\n").at(-1));
  const seconds = { wall: (performance.now() - started) / 1000, processor: (userCPUTime + systemCPUTime) / 1e6 };
  const name = args.filter((arg, at) => at === 0 || arg === "--json").join(" ");
  console.log(
    `${name}: ${seconds.wall.toFixed(2)} s, ${seconds.processor.toFixed(2)} s of processor, ${Math.round(maxRSS / 1024)} MiB`,
  );
  return stdout;
}

const server = createServer(async (request, response) => {
  if (request.method === "GET") return response.writeHead(404).end();
  const message = { role: "assistant", content: JSON.stringify(reply(await json(request))) };
  response.writeHead(200, { "content-type": "application/json" });
  response.end(JSON.stringify({ model: "mock", choices: [{ index: 0, finish_reason: "stop", message }] }));
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
try {
  const problems = Array.from({ length: Number(size) }, (_, at) => {
    const domain = Object.keys(ANSWERS)[at % 3];
    const question = `${domain}: ${at % 10 === 0 ? "[quiet] " : ""}${prose(domain === "code" ? 1500 : 250)}`;
    return JSON.stringify({ id: `problem-${at}`, domain, question, answer: ANSWERS[domain](), solution: prose(500) });
  });
  const data = join(folder, "problems.jsonl");
  writeFileSync(data, `${problems.join("\n")}\n`);
  const model = (name) => `openai:${name},baseUrl=http://127.0.0.1:${server.address().port}/v1`;
  const cast = [
    ...["a", "b", "c", "d"].flatMap((name) => ["--tutor", model(name)]),
    "--student",
    model("student"),
    "--judge",
    model("judge"),
  ];
  await tutorlab("run", "intbench", "--data", data, "--out", out, "--repeats", 3, "--concurrency", 16, ...cast);
  await tutorlab("summary", out);
  const estimates = JSON.parse(await tutorlab("summary", out, "--json"));
  const { calls } = JSON.parse(await tutorlab("usage", out, "--json"));
  const megabytes = Math.round(statSync(join(out, "results.jsonl")).size / 1e6);
  console.log(`${size * 24} episodes, ${calls} calls, ${megabytes} MB of results, ${estimates.length} estimates`);
} finally {
  server.close();
  if (!kept) rmSync(folder, { recursive: true });
}
