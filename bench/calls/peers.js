// 2,000 calls at concurrency 64, and the finished run again, beside Inspect AI and promptfoo. Medians of three rounds.
// promptfoo sends an event even with telemetry off, so this runs only where loopback is the one network:
//   unshare -n sh -c 'ip link set lo up && node bench/calls/peers.js'
// `inspect` and `promptfoo` must be on PATH. PEER_NODE names a newer Node for promptfoo. An argument picks tools.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { median } from "simple-statistics";
import { CLI, here, measure, scratch, startEndpoint, writeQuestions } from "./support.js";

const [CALLS, CONCURRENCY, ROUNDS] = [2000, 64, 3];
if (
  Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal)
) {
  throw new Error("run this in a network namespace with loopback only");
}
const data = writeQuestions(CALLS);
const endpoint = await startEndpoint();

const TOOLS = {
  tutorlab: () => [
    process.execPath,
    CLI,
    "run",
    here("questions.js"),
    "--out",
    "run",
    "--data",
    data,
    "--tutor",
    "openai:mock",
    "--concurrency",
    CONCURRENCY,
  ],
  inspect(folder) {
    copyFileSync(here("questions_task.py"), join(folder, "task.py"));
    const model = ["--model", "openai-api/mock/mock", "--max-connections", CONCURRENCY];
    return ["inspect", "eval", "task.py", "-T", `data=${data}`, ...model, "--display", "none"];
  },
  promptfoo(folder) {
    const tests = readFileSync(data, "utf8")
      .trim()
      .split("\n")
      .map((line) => ({ vars: JSON.parse(line) }));
    const defaultTest = { assert: [{ type: "contains", value: "{{target}}" }] };
    const config = { prompts: ["{{question}}"], providers: ["openai:chat:mock"], defaultTest, tests };
    writeFileSync(join(folder, "config.json"), JSON.stringify(config));
    return ["promptfoo", "eval", "-c", "config.json", "-j", CONCURRENCY, "--no-table", "--no-progress-bar"];
  },
};

const results = [];
for (let round = 0; round < ROUNDS; round++) {
  for (const tool of process.argv[2]?.split(",") ?? Object.keys(TOOLS)) {
    const cwd = join(scratch, `${tool}-${round}`);
    mkdirSync(cwd);
    const env = {
      ...{ HOME: cwd, PATH: [dirname(process.env.PEER_NODE ?? process.execPath), process.env.PATH].join(":") },
      ...{ OPENAI_BASE_URL: endpoint.url, OPENAI_API_KEY: "none", MOCK_BASE_URL: endpoint.url, MOCK_API_KEY: "none" },
      ...{ PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1", PROMPTFOO_FAILED_TEST_EXIT_CODE: "0" },
    };
    const command = TOOLS[tool](cwd);
    for (const [work, expected] of [
      ["first", CALLS],
      ["again", 0],
    ]) {
      const before = (await endpoint.stats()).replies;
      const used = await measure(command, { cwd, env });
      const calls = (await endpoint.stats()).replies - before;
      if (calls !== expected) throw new Error(`${tool} made ${calls} calls, not ${expected}`);
      results.push({ name: `${tool}, ${work}`, ...used });
    }
  }
}
const medians = (name) =>
  ["wall", "processor", "mebibytes"].map((column) => [
    column,
    median(results.filter((row) => row.name === name).map((row) => row[column])),
  ]);
console.table(Object.fromEntries(results.map(({ name }) => [name, Object.fromEntries(medians(name))])));
process.exit();
