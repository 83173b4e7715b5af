import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { dryRun, loadRun } from "../../src/index.js";
import { billingEndpoint, PRICES } from "../cost/biller.js";
import { CLI } from "../support/cli.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { mockProvider } from "./batch/mock-provider.js";
import { batchedQuiz, first, PROVIDERS } from "./batch/quick.js";
import { quiz, runQuiz } from "./quiz.js";

const underDeno = (args) =>
  promisify(execFile)("node_modules/.bin/deno", ["run", "-A", CLI, ...args], { timeout: 100_000 });

test("a fault in the protocol stops a batched run at once, and no batch is submitted after it", async () => {
  const mock = await mockProvider("openai");
  const sound = quiz(6);
  const protocol = (item, episode) =>
    item.id === "q5" ? Promise.reject(new Error("a bug")) : sound.protocol(item, episode);
  await expect(batchedQuiz(mock).play({ benchmark: { ...sound, protocol } })).rejects.toThrow("a bug");
  expect(mock.sizes()).toEqual([]);
});

test("a batched run that its cap refuses leaves no log of batches open", async () => {
  const { out, play } = batchedQuiz(await mockProvider("openai"));
  await expect(play({ maxCost: 1 })).rejects.toThrow(/price of .* is unknown/);
  expect(readdirSync(out)).not.toContain("batches.jsonl");
});

test("a dry run gives no batch price for a run on a queue", async () => {
  const options = {
    out: scratchFolder(),
    tutor: "openai:gpt-5.5",
    judge: "openai:gpt-5.5",
    batch: true,
    queue: "redis://127.0.0.1",
  };
  await expect(dryRun(quiz(), options)).rejects.toThrow(/either `batch` or `queue`/);
});

test("with a slow judge, a cap is spent on whole rows", async () => {
  const [tutors, judges] = [await billingEndpoint(), await billingEndpoint()];
  const { respond } = judges;
  judges.respond = (body) => sleep(50).then(() => respond(body));
  const [tutor, judge] = [tutors.model("tutor"), judges.model("judge")].map((model) => `${model},maxTokens=100`);
  const options = { benchmark: quiz(300), out: scratchFolder(), prices: PRICES, maxCost: 0.5, concurrency: 2 };
  await expect(runQuiz(tutors, { ...options, tutor, judge })).rejects.toThrow(/cost cap/);
  const whole = (await loadRun(options.out)).rows.filter(({ missing }) => !missing);
  expect(whole.length).toBeGreaterThanOrEqual(tutors.requests.length - 8);
});

test("under Deno, no call is sent again behind the cap's back, and the process ends", { tags: "slow" }, async () => {
  // Each fault follows a reply, whose connection could be used again.
  const faults = { 2: { reset: true }, 4: new Promise(() => {}) };
  const endpoint = await mockEndpoint({ respond: () => faults[endpoint.requests.length] });
  const out = scratchFolder();
  const prices = scratchFile("prices.json", JSON.stringify({ any: { input: 1, output: 1 } }));
  const study = [
    "run",
    "moments",
    "--limit",
    "1",
    "--mode",
    "plain",
    "--tutor",
    endpoint.model("any"),
    "--judge",
    endpoint.model("any"),
    "--out",
    out,
  ];
  const controls = ["--concurrency", "1", "--timeout", "2", "--ask-again", "--max-cost", "5", "--prices", prices];
  await underDeno([...study, ...controls]);
  const attempts = readRecords(out, "spending.jsonl").filter(({ event }) => event === "reserve");
  expect([...endpoint.tests, ...endpoint.requests]).toHaveLength(attempts.length);
});

test.each(PROVIDERS)(
  "under Deno, a batch at %s whose reply is lost is not submitted twice",
  { tags: "slow" },
  async (provider) => {
    const mock = await mockProvider(provider, { after: first("create", () => ({ reset: true })) });
    await underDeno([
      "run",
      "tutorbench",
      "--limit",
      "1",
      "--tutor",
      mock.model("any"),
      "--judge",
      mock.model("any"),
      "--out",
      scratchFolder(),
      "--batch",
    ]);
    expect(mock.sizes()).toEqual([1, 1]);
  },
);
