import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { exportWithoutText, loadRun, rejudge, run, usage, verify } from "../../src/index.js";
import { mostImageTokens, mostInputTokens } from "../../src/models/token-limits.js";
import { mockProvider } from "../runner/batch/mock-provider.js";
import { batchedQuiz, PROVIDERS } from "../runner/batch/quick.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { tutorlab } from "../support/cli.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { billingEndpoint, PRICE, PRICES } from "./biller.js";

const STOPPED = /stopped at the cost cap/;

/** Models whose worst case is small beside a cap of a few cents. */
const brief = (endpoint) => ({
  tutor: `${endpoint.model("tutor")},maxTokens=500`,
  judge: `${endpoint.model("judge")},maxTokens=500`,
});
const sorted = (requests) => requests.map((body) => JSON.stringify(body)).sort();

test("$5 of a frontier model is mostly used, several calls at a time, and a higher cap finishes the same run", async () => {
  const length = ({ messages }) => (messages[0].content.endsWith("7") ? 20_000 : 1000);
  const [endpoint, uncapped] = [await billingEndpoint({ length, delayMs: 5 }), await billingEndpoint({ length })];
  const options = { benchmark: quiz(60), out: scratchFolder(), prices: PRICES };
  await expect(runQuiz(endpoint, { ...options, maxCost: 5 })).rejects.toThrow(
    /\$4\.\d\d of \$5\.00 is spent.*higher `maxCost`/,
  );
  expect(endpoint.billed).toBeLessThanOrEqual(5);
  expect(endpoint.billed).toBeGreaterThan(4.2);
  const atOnce =
    readRecords(options.out, "spending.jsonl")
      .filter(({ id }) => !id?.startsWith("test-"))
      .findIndex(({ event }) => event === "settle") - 1;
  expect(atOnce).toBe(6);
  expect((await usage(options.out)).cost).toBeCloseTo(endpoint.billed, 10);

  const finished = await runQuiz(endpoint, { ...options, prices: undefined, maxCost: 1000 });
  expect(finished.rows).toEqual((await runQuiz(uncapped, { benchmark: quiz(60) })).rows);
  expect(sorted(endpoint.requests)).toEqual(sorted(uncapped.requests));
});

test("a run keeps its cap until another is given, for judging again too", async () => {
  const endpoint = await billingEndpoint();
  const [out, notices] = [scratchFolder(), []];
  const options = { out, ...brief(endpoint), benchmark: quiz(20), prices: PRICES };
  await expect(runQuiz(endpoint, { ...options, maxCost: 0.05 })).rejects.toThrow(STOPPED);
  await expect(runQuiz(endpoint, { ...options, onNotice: (text) => notices.push(text) })).rejects.toThrow(STOPPED);
  expect(endpoint.billed).toBeLessThanOrEqual(0.05);
  expect(notices).toEqual([expect.stringMatching(/keeps its cap of \$0\.05.*`maxCost: Infinity`/)]);

  await runQuiz(endpoint, { ...options, maxCost: Infinity });
  await runQuiz(endpoint, { ...options, repeats: 2 });
  expect(await usage(out)).toMatchObject({ calls: 80, maxCost: null });
  // A run with nothing left to do takes a cap too.
  await runQuiz(endpoint, { ...options, repeats: 2, maxCost: 0.1 });
  const second = { benchmark: quiz(20), judge: endpoint.model("second"), prices: { second: PRICE } };
  await expect(rejudge(out, second)).rejects.toThrow(STOPPED);
  expect(await usage(out)).toMatchObject({ calls: 80, maxCost: 0.1 });
});

test("sessions without a cap count towards a later one, and alone they write no log", async () => {
  const endpoint = await billingEndpoint();
  const options = { out: scratchFolder(), ...brief(endpoint), prices: PRICES };
  await runQuiz(endpoint, { ...options, benchmark: quiz(20) });
  expect(readdirSync(options.out)).not.toContain("spending.jsonl");
  await runQuiz(endpoint, { ...options, benchmark: quiz(30), maxCost: 1 });
  await runQuiz(endpoint, { ...options, benchmark: quiz(60), maxCost: Infinity });
  await expect(runQuiz(endpoint, { ...options, benchmark: quiz(200), maxCost: 0.5 })).rejects.toThrow(STOPPED);
  expect(endpoint.billed).toBeLessThanOrEqual(0.5);
  expect(endpoint.billed).toBeGreaterThan(0.48);
});

test("the spending log of 0.2.0 gives its cap, its cut replies and its lost attempts", async () => {
  const endpoint = await billingEndpoint();
  const { folder: out } = await runQuiz(endpoint, { prices: PRICES });
  const tokens = { inputTokens: 1000, outputTokens: 4096, cachedInputTokens: 0, reasoningTokens: 0 };
  const lines = [
    { event: "start", calls: 0, cap: 0.5 },
    { event: "reserve", id: "a-0", cost: 0.13, maxTokens: 4096 },
    { event: "settle", id: "a-0", cost: 0.12788, cut: { role: "tutor", model: "openai:tutor", tokens } },
    { event: "reserve", id: "b-0", cost: 0.2, maxTokens: 4096 },
    // A resume that left the flag out.
    { event: "start", calls: 0, cap: null },
  ];
  writeFileSync(join(out, "spending.jsonl"), lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const cost = expect.closeTo(endpoint.billed + 0.12788, 10);
  expect(await usage(out)).toMatchObject({ maxCost: 0.5, cutCalls: 1, unseenCost: 0.2, cost });
  await expect(runQuiz(endpoint, { out, repeats: 2 })).rejects.toThrow(/\$0\.33 of \$0\.50 is spent/);
});

test("an unknown price is refused before any request, and no unlisted model is probed", async () => {
  const endpoint = await billingEndpoint({ models: ["another"] });
  await expect(runQuiz(endpoint, { maxCost: 5, prices: { "openai:tutor": PRICE } })).rejects.toThrow(
    /price of openai:judge is unknown.*`prices`/,
  );
  await expect(runQuiz(endpoint, { maxCost: 0, prices: PRICES })).rejects.toThrow(STOPPED);
  expect(endpoint.requests).toEqual([]);
});

test("earlier calls of unknown cost are refused too", async () => {
  const endpoint = await billingEndpoint({ spoil: (_, { usage, ...body }) => ({ body }) });
  const { folder: out } = await runQuiz(endpoint);
  const more = { out, tutor: endpoint.model("new"), maxCost: 5 };
  const prices = { "openai:new": PRICE, "openai:judge": PRICE };
  await expect(runQuiz(endpoint, { ...more, prices })).rejects.toThrow(/price of openai:tutor is unknown/);
  await expect(runQuiz(endpoint, { ...more, prices: PRICES })).rejects.toThrow(/gave no token counts/);
});

test("free models run under a cap of nothing", async () => {
  const tutor = { label: "mine", reply: ({ schema }) => (schema ? '{"verdict":"pass"}' : "Four") };
  const options = { out: scratchFolder(), tutor, judge: tutor, maxCost: 0, prices: { mine: { input: 0, output: 0 } } };
  expect(await usage(await run(quiz(2), options))).toMatchObject({ calls: 4, cost: 0 });
});

test.each([undefined, 50])("with a cap of %s, a reply that reaches the default limit is truncated", async (maxCost) => {
  const endpoint = await billingEndpoint({ length: () => 30_000 });
  expect((await runQuiz(endpoint, { maxCost, prices: PRICES })).rows[0].missing).toBe("truncated");
  expect(endpoint.requests.map((body) => body.max_completion_tokens)).toEqual([25_000]);
});

test.each([undefined, 50])(
  "with a cap of %s, a server that refuses the default limit is sent none",
  async (maxCost) => {
    const endpoint = await billingEndpoint();
    const message = "'max_tokens' is too large. This model's maximum context length is 4096 tokens";
    endpoint.respond = (body) => body.max_completion_tokens && { status: 400, body: { error: { message } } };
    expect((await runQuiz(endpoint, { maxCost, prices: PRICES })).rows[0].missing).toBeNull();
    expect(endpoint.requests.map((body) => body.max_completion_tokens)).toEqual([25_000, undefined, 25_000, undefined]);
  },
);

test("a dropped connection is a failed call that may have been billed, and counts towards a later cap", async () => {
  const faults = [{ reset: true }];
  const endpoint = await billingEndpoint({ spoil: () => faults.pop(), length: () => 20_000 });
  const result = await runQuiz(endpoint, { prices: PRICES });
  const used = await usage(result);
  expect(used).toMatchObject({ calls: 3, failedCalls: 1, abandonedCalls: 1 });
  expect(used.cost).toBeLessThan(endpoint.billed - 0.5);
  expect(used.cost + used.unseenCost).toBeGreaterThan(endpoint.billed);
  expect((await verify(result, { benchmark: quiz() })).verdict).toBe("verified");
  await expect(runQuiz(endpoint, { out: result.folder, repeats: 2, maxCost: 2.5 })).rejects.toThrow(STOPPED);
  expect(endpoint.requests).toHaveLength(3);
});

test("a server that ignores the limit is reported, and more is set aside for it", async () => {
  const bill = { prompt_tokens: 10, completion_tokens: 10_000 };
  const endpoint = await billingEndpoint({ spoil: (_, reply) => ({ body: { ...reply, usage: bill } }) });
  const [notices, out] = [[], scratchFolder()];
  const limited = (name) => `${endpoint.model(name)},maxTokens=10`;
  const options = { out, benchmark: quiz(20), tutor: limited("tutor"), judge: limited("judge"), concurrency: 1 };
  await expect(
    runQuiz(endpoint, { ...options, maxCost: 2, prices: PRICES, onNotice: (text) => notices.push(text) }),
  ).rejects.toThrow(STOPPED);
  expect(notices[0]).toMatch(/openai:tutor billed \$0\.30/);
  expect((await usage(out)).cost).toBeLessThanOrEqual(2);
});

test.each(PROVIDERS)("batches at %s that hold all of the cap are picked up and paid for once", async (provider) => {
  const stop = new AbortController();
  const mock = await mockProvider(provider, { isRunning: () => stop.abort() ?? true });
  const { out, play } = batchedQuiz(mock, 8);
  const price = { ...PRICE, batchDiscount: 0.5 };
  const options = { maxCost: 1.2, prices: { tutor: price, judge: price } };
  await expect(play({ ...options, signal: stop.signal })).rejects.toThrow(/abort/);
  expect(mock.sizes()).toEqual([3]);
  mock.isRunning = undefined;
  await play(options);
  expect(mock.billed).toHaveLength(16);
  expect(await usage(out)).toMatchObject({ batchedCalls: 16, unseenCost: 0, cost: expect.closeTo(16 * 0.0004, 10) });
});

test("a capped run in batches spends its money on whole rows", async () => {
  const mock = await mockProvider("openai");
  const { out, play } = batchedQuiz(mock, 60);
  const [tutor, judge] = ["tutor", "judge"].map((name) => `${mock.model(name)},maxTokens=100`);
  await expect(play({ tutor, judge, maxCost: 0.04, prices: { tutor: PRICE, judge: PRICE } })).rejects.toThrow(STOPPED);
  const whole = (await loadRun(out)).rows.filter(({ missing }) => !missing);
  expect(2 * whole.length).toBeGreaterThan(0.8 * mock.billed.length);
});

test("prices that name no model of the run draw a warning", async () => {
  const notices = [];
  await runQuiz(await billingEndpoint(), { prices: { tuter: PRICE }, onNotice: (text) => notices.push(text) });
  expect(notices).toEqual([expect.stringMatching(/`prices` names none.*openai:tutor/)]);
});

test("rejudging obeys the cap", async () => {
  const endpoint = await billingEndpoint();
  const source = await runQuiz(endpoint, { benchmark: quiz(50), prices: PRICES });
  const maxCost = endpoint.billed + 0.05;
  const options = {
    benchmark: quiz(50),
    judge: `${endpoint.model("second")},maxTokens=500`,
    prices: { second: PRICE },
    maxCost,
  };
  await expect(rejudge(source, options)).rejects.toThrow(STOPPED);
  expect(endpoint.billed).toBeLessThanOrEqual(maxCost);
  expect(endpoint.billed).toBeGreaterThan(maxCost - 0.02);
});

test("kills, resets and replies without counts stay under the cap, and the folder verifies and exports", {
  tags: "slow",
}, async () => {
  let [calls, killAt, child] = [0, Infinity, undefined];
  const endpoint = await billingEndpoint({
    spoil(_, { usage, ...body }) {
      if (++calls === killAt) child.kill("SIGKILL");
      return { 7: { reset: true }, 13: { body }, 19: { body: '{"choices":[' } }[calls % 40];
    },
    length: () => 150,
  });
  const out = join(scratchFolder(), "run");
  const prices = scratchFile("prices.csv", "Model;Input;Output\nm;5;30\n");
  const model = `${endpoint.model("m")},maxTokens=200`;
  const sit = (cap) => {
    const session = tutorlab(
      `run moments --limit 8 --out ${out} --tutor ${model} --judge ${model} --prices ${prices} --max-cost ${cap}`.split(
        " ",
      ),
    );
    child = session.child;
    return session;
  };
  for (const after of [10, 15]) {
    killAt = calls + after;
    expect((await sit(1)).code).toBeNull();
  }
  const stopped = await sit(1);
  expect(stopped).toMatchObject({ code: 1, stderr: expect.stringMatching(/attempts whose bill is unknown/) });
  expect(endpoint.billed).toBeLessThanOrEqual(1);
  expect((await sit(10)).code).toBe(0);
  expect((await usage(out)).unseenCost).toBeGreaterThan(0);
  expect((await verify(out)).verdict).toBe("verified");
  const copy = join(scratchFolder(), "copy");
  await exportWithoutText(await loadRun(out), { out: copy });
  expect(existsSync(join(copy, "manifest.json"))).toBe(true);
});

test("the bound on input covers bytes, the schema and measured counts for images", async () => {
  const bound = async (message, schema) => {
    const request = { messages: [{ role: "user", ...message }], schema };
    return mostInputTokens(request, await mostImageTokens(request));
  };
  const empty = await bound({ content: "" });
  expect((await bound({ content: "🧮".repeat(100) })) - empty).toBe(400);
  expect((await bound({ content: "" }, { description: "x".repeat(900) })) - empty).toBeGreaterThan(900);
  const bytes = await sharp({ create: { width: 4032, height: 3024, channels: 3, background: "white" } })
    .jpeg()
    .toBuffer();
  // GPT-6 counts 1.2 tokens for each patch of 32 pixels a side.
  expect((await bound({ content: "", images: [{ bytes }] })) - empty).toBeGreaterThan(126 * 95 * 1.2);
});
