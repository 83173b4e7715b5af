import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { defineBenchmark, loadRun, run, usage } from "../../src/index.js";
import { CallError } from "../../src/models/errors.js";
import { Paces } from "../../src/models/pace.js";
import { withTimeout } from "../../src/models/timeout.js";
import { episodeKey, episodesIn } from "../../src/runs/plan.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { quiz, runQuiz } from "./quiz.js";

afterEach(() => vi.useRealTimers());

const throttled = (milliseconds) => ({
  status: 429,
  headers: { "retry-after-ms": `${milliseconds}` },
  body: { error: { message: "slow down" } },
});
const never = () => new Promise(() => {});
const missing = ({ rows }) => rows.filter((row) => row.missing);
const stop = new AbortController().signal;
const paceAt = (endpoint, spec = {}) => new Paces([]).of({ spec: { model: "m", ...spec }, model: { endpoint } });

test("an endpoint that takes 4 calls at once is found out, and is then seldom refused", async () => {
  let [busy, refusals] = [0, 0];
  const endpoint = await mockEndpoint({
    async respond() {
      if (busy === 4) return ++refusals && throttled(20);
      busy++;
      await sleep(10);
      busy--;
    },
  });
  expect(missing(await runQuiz(endpoint, { benchmark: quiz(200), concurrency: 32 }))).toEqual([]);
  expect(refusals).toBeGreaterThan(0);
  // At a fixed 32, every 10 ms would bring a dozen refusals for four replies.
  expect(refusals).toBeLessThan(300);
});

test("only a provider's own service gets more than 8 calls at once unasked, and a burst of refusals halves them", async () => {
  const paces = [
    paceAt("https://hosted"),
    paceAt("https://own", { baseUrl: "https://own" }),
    paceAt("http://localhost"),
  ];
  for (const pace of paces) for (let call = 0; call < 2000; call++) await pace.send(async () => 1, { stop });
  expect(paces.map(({ limit }) => limit)).toEqual([64, 8, 8]);
  const refuse = () => sleep(1).then(() => Promise.reject(new CallError("unavailable", "", { throttled: true })));
  await Promise.allSettled(Array.from({ length: 64 }, () => paces[0].send(refuse, { stop, retryIf: () => false })));
  expect(paces[0].limit).toBe(32);
});

test("a model that answers nothing for ten minutes stops the run", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const pace = paceAt("http://localhost");
  const down = () => Promise.reject(new CallError("unavailable", "503", { retryAfterSeconds: 0 }));
  await expect(pace.send(down, { stop })).rejects.toBeInstanceOf(CallError);
  vi.advanceTimersByTime(600_000);
  await expect(pace.send(down, { stop })).rejects.toThrow(/answered nothing for 10 minutes.*resume/);
  await pace.send(async () => 1, { stop });
  await expect(pace.send(down, { stop })).rejects.toBeInstanceOf(CallError);
});

test.each(["stalled at its own endpoint", "throttled at the tutor's"])("a judge %s holds up no tutor", async (how) => {
  const tutorCalls = () => tutors.requests.filter(({ model }) => model === "tutor").length;
  const tutors = await mockEndpoint({
    respond: ({ model }) => (model === "judge" && tutorCalls() < 150 ? throttled(1000) : undefined),
  });
  const judges = await mockEndpoint({ respond: () => vi.waitUntil(() => tutorCalls() === 150, 10_000).then(() => {}) });
  const judge = (how.startsWith("stalled") ? judges : tutors).model("judge");
  expect(missing(await runQuiz(tutors, { benchmark: quiz(150), judge, concurrency: 4 }))).toEqual([]);
});

test("a hung call is sent again, and its wait is not counted as the model's latency", async () => {
  const endpoint = await mockEndpoint({ respond: () => (endpoint.requests.length === 1 ? never() : undefined) });
  const result = await runQuiz(endpoint, { timeout: 1 });
  expect([missing(result), endpoint.requests.length]).toEqual([[], 3]);
  expect((await usage(result)).seconds).toBeLessThan(1);
});

test("the default timeout follows the model's pace, and grows when a call is sent again", async () => {
  vi.useFakeTimers();
  const answerIn = ({ seed }, signal) =>
    new Promise((resolve) => setTimeout(() => signal.aborted || resolve({ text: "" }), seed * 1000));
  const model = withTimeout({ complete: answerIn });
  const outcome = async (id, seconds) => {
    const reply = model.complete({ id, seed: seconds }, stop).catch((error) => error.message);
    await vi.advanceTimersByTimeAsync(seconds * 1000);
    return (await reply).seconds ?? reply;
  };
  expect(await outcome("early", 700)).toMatch(/no reply in 600 seconds/);
  for (let call = 0; call < 50; call++) await outcome("usual", 8);
  expect(await outcome("long", 100)).toMatch(/no reply in 80 seconds/);
  expect(await outcome("long", 100)).toBe(100);
  await model.close();
});

test("one call goes ahead of those that share its prefix, and the rest go together", async () => {
  const cached = new Set();
  let misses = 0;
  const endpoint = await mockEndpoint({
    async respond({ messages: [{ content }] }) {
      if (!cached.has(content[0])) misses++;
      await sleep(50);
      cached.add(content[0]);
    },
  });
  const benchmark = defineBenchmark({
    name: "lessons",
    loadItems: () => [{ id: "a" }, { id: "b" }],
    protocol: async ({ id }, { ask }) => ({
      said: await ask({ role: "tutor", step: "go", messages: `${id.repeat(5000)}?`, cachePrefix: 5000 }),
    }),
    metrics: [],
  });
  await run(benchmark, { out: scratchFolder(), tutor: endpoint.model("tutor"), repeats: 8, concurrency: 16 });
  expect([endpoint.requests.length, misses]).toEqual([16, 2]);
  expect(endpoint.mostInFlight).toBeGreaterThanOrEqual(7);
});

test("a finished run needs no key to run again", async () => {
  const endpoint = await mockEndpoint();
  vi.stubEnv("MOCK_KEY", "key");
  const options = { out: scratchFolder(), tutor: `${endpoint.model("tutor")},apiKeyEnv=MOCK_KEY` };
  const first = await runQuiz(endpoint, options);
  vi.unstubAllEnvs();
  expect(await runQuiz(endpoint, options)).toEqual(first);
  await expect(runQuiz(endpoint, { ...options, repeats: 2 })).rejects.toThrow(/no key/);
});

test("an endpoint's redirect is followed", async () => {
  const moved = await mockEndpoint();
  const endpoint = await mockEndpoint({
    respond: () => ({ status: 308, headers: { location: `${moved.url}/chat/completions` }, body: "" }),
  });
  expect([missing(await runQuiz(endpoint)), moved.requests.length]).toEqual([[], 2]);
});

test("overlapping plans give each episode once, in first-seen order, with all its scorers", () => {
  const some = (values, minLength = 1) => fc.shuffledSubarray(values, { minLength });
  const plan = fc.record({
    ...{ items: some(["a", "b", "c"]), tutors: some(["t", "u"]), judges: some(["j", "k"], 0) },
    ...{ conditions: some([{}, { mode: "x" }]), repeats: fc.integer({ min: 1, max: 2 }), scorers: some(["p", "q"]) },
  });
  const check = (plans) => {
    const expected = new Map();
    for (const episode of plans.flatMap((one) => [...episodesIn([one])])) {
      const scorers = [...new Set([...(expected.get(episodeKey(episode))?.scorers ?? []), ...episode.scorers])];
      expected.set(episodeKey(episode), { ...episode, scorers });
    }
    expect([...episodesIn(plans)]).toEqual([...expected.values()]);
    const requested = new Set(Array.from(episodesIn(plans.slice(-1)), episodeKey));
    expect([...episodesIn(plans, plans.slice(-1))]).toEqual(
      [...expected.values()].filter((one) => requested.has(episodeKey(one))),
    );
  };
  fc.assert(fc.property(fc.array(plan, { minLength: 1, maxLength: 4 }), check), { seed: 1 });
});

test("a cap buys whole rows, not the first steps of many", async () => {
  const endpoint = await mockEndpoint({ delayMs: 2 });
  const benchmark = defineBenchmark({
    name: "chain",
    loadItems: () => Array.from({ length: 16 }, (_, number) => ({ id: `${number}` })),
    async protocol(_, { ask }) {
      for (let step = 0; step < 10; step++) await ask({ role: "tutor", step: `${step}`, messages: "Go on." });
      return {};
    },
    metrics: [],
  });
  // A reply costs a cent, so the cap pays for 140 of the 160 calls.
  const capped = { out: scratchFolder(), prices: { any: { input: 0, output: 1000 } }, maxCost: 1.405 };
  await expect(run(benchmark, { ...capped, tutor: `${endpoint.model("any")},maxTokens=10` })).rejects.toThrow(/cap/);
  expect(endpoint.requests).toHaveLength(140);
  expect(missing(await loadRun(capped.out)).length).toBeLessThanOrEqual(10);
});
