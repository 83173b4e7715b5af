import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { defineBenchmark, loadRun, run } from "../../src/index.js";
import { episodeKey, episodesIn } from "../../src/store/plan.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { quiz, runQuiz } from "./quiz.js";

const throttled = (milliseconds) => ({
  status: 429,
  headers: { "retry-after-ms": `${milliseconds}` },
  body: { error: { message: "slow down" } },
});
const missing = ({ rows }) => rows.filter((row) => row.missing);

test.each(["stalled at its own endpoint", "throttled at the tutor's"])("a judge %s holds up no tutor", async (how) => {
  let [tutorCalls, finish] = [0, undefined];
  const finished = new Promise((resolve) => (finish = resolve));
  const tutors = await mockEndpoint({
    respond({ model }) {
      if (model === "tutor" && ++tutorCalls === 150) finish();
      return model === "judge" && tutorCalls < 150 ? throttled(200) : undefined;
    },
  });
  const judges = await mockEndpoint({ respond: () => finished });
  const judge = (how.startsWith("stalled") ? judges : tutors).model("judge");
  expect(missing(await runQuiz(tutors, { benchmark: quiz(150), judge, concurrency: 4 }))).toEqual([]);
});

test("one call goes ahead of those that share its prefix, and the rest go together", async () => {
  const cached = new Set();
  let [misses, followers] = [0, 0];
  const together = {};
  together.promise = new Promise((resolve) => (together.resolve = resolve));
  const endpoint = await mockEndpoint({
    async respond({ messages: [{ content }] }) {
      if (cached.has(content[0])) {
        // No reply comes until all fourteen are in flight.
        if (++followers === 14) together.resolve();
        return together.promise;
      }
      misses++;
      await nextTurn();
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
  expect(endpoint.mostInFlight).toBe(14);
});

test("a finished run needs no key to run again", async () => {
  const endpoint = await mockEndpoint();
  vi.stubEnv("MOCK_KEY", "key");
  const options = { benchmark: quiz(), out: scratchFolder(), tutor: `${endpoint.model("tutor")},apiKeyEnv=MOCK_KEY` };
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
    for (const episode of expected.values()) {
      if (episode.judge !== null) expected.delete(episodeKey({ ...episode, judge: null }));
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
