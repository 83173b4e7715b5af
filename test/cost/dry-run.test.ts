import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defineBenchmark, dryRun, run, usage, z } from "../../src/index.js";
import { listed } from "../../src/models/prices.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { tutorlab } from "../support/cli.js";
import { defaultReply } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { billingEndpoint, PRICE } from "./biller.js";

const newFolder = () => join(scratchFolder(), "run");
const callsOf = ({ byModel }) =>
  Object.fromEntries(byModel.map(({ role, model, calls }) => [`${role} ${model}`, calls]));

/** Like a real model, it answers a repeated prompt anew. Equal samples would share the calls that follow from them. */
function freshSamples() {
  const asked = new Map();
  return (body) => {
    const prompt = JSON.stringify(body.messages);
    asked.set(prompt, `${asked.get(prompt) ?? ""}+`);
    return defaultReply({ ...body, model: body.model + asked.get(prompt).slice(1) });
  };
}

/** The estimate for the rest of a run after a pilot, and what the rest then took. */
async function afterPilot(name, model) {
  const endpoint = await billingEndpoint({ reply: freshSamples() });
  const options = { out: newFolder(), tutor: endpoint.model(model), judge: endpoint.model(model), limit: "all" };
  const blind = await dryRun(name, options);
  expect([existsSync(options.out), endpoint.requests.length, blind.cost]).toEqual([false, 0, null]);
  expect(blind.assumptions.join()).not.toMatch(/too low/);
  await run(name, { ...options, limit: 8, prices: { [model]: PRICE } });
  const pilot = { calls: endpoint.requests.length, cost: endpoint.billed };
  const estimate = await dryRun(name, options);
  await run(name, options);
  expect(await dryRun(name, options)).toMatchObject({ episodes: 0, calls: 0, cost: 0, byModel: [] });
  return { estimate, actual: { calls: endpoint.requests.length - pilot.calls, cost: endpoint.billed - pilot.cost } };
}

// Int-Bench's calls depend on its verdicts, so one small pilot can be off by chance.
test.each([
  ["moments", 0.01, ["m"]],
  ["tutorbench", 0.05, ["m"]],
  ["intbench", 0.15, ["m", "n", "o", "p"]],
])(
  "after a pilot, the rest of %s is estimated to within %s of its bill",
  { tags: "slow" },
  async (name, tolerance, models) => {
    const pilots = await Promise.all(models.map((model) => afterPilot(name, model)));
    for (const kind of ["calls", "cost"]) {
      const total = (side) => pilots.reduce((sum, pilot) => sum + pilot[side][kind], 0);
      expect(Math.abs(total("estimate") / total("actual") - 1)).toBeLessThan(tolerance);
    }
  },
);

test("adding a model counts only its calls and their judging, at the measured lengths", async () => {
  const endpoint = await billingEndpoint({ length: () => 700 });
  const { folder: out } = await runQuiz(endpoint, { benchmark: quiz(20) });
  const contents = () => readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  const before = contents();
  const models = { tutor: ["tutor", "new"].map(endpoint.model), judge: endpoint.model("judge") };
  const estimate = await dryRun(quiz(20), { out, ...models, prices: { new: PRICE, judge: PRICE } });
  expect(contents()).toEqual(before);
  expect(callsOf(estimate)).toEqual({ "judge openai:judge": 20, "tutor openai:new": 20 });
  const [judge, earlier] = [estimate.byModel[0], (await usage(out)).byModel[0]];
  expect(judge.outputTokens).toBe(20 * 700);
  expect(judge.inputTokens / earlier.inputTokens).toBeCloseTo(1, 1);
  expect(judge.cost).toBeCloseTo((judge.inputTokens * 5 + 14_000 * 30) / 1e6, 4);
});

test("calls that an interrupted episode has already made are not counted", async () => {
  const endpoint = await billingEndpoint({ spoil: ({ model }) => (model === "judge" ? "Not JSON" : undefined) });
  const { folder: out } = await runQuiz(endpoint, { benchmark: quiz(3) });
  const estimate = await dryRun(quiz(3), { out, tutor: endpoint.model("tutor"), judge: endpoint.model("judge") });
  expect(callsOf(estimate)).toEqual({ "judge openai:judge": 3 });
});

test("a large plan is sampled and scaled", async () => {
  const benchmark = quiz(5000, (number) => "x".repeat(7 * (number % 1000)));
  const estimate = await dryRun(benchmark, { out: newFolder(), tutor: "openai:gpt-4.1", judge: "openai:gpt-4.1" });
  expect(estimate).toMatchObject({ episodes: 5000, sampledEpisodes: 400, calls: 10_000 });
  expect(estimate.byModel[1].inputTokens / (5000 * 1004)).toBeCloseTo(1, 2);
});

const single = (request, items = 10) =>
  defineBenchmark({
    name: "single",
    loadItems: () => Array.from({ length: items }, (_, number) => ({ id: `i${number}` })),
    protocol: async ({ id }, { ask }) => ({ reply: await ask({ role: "tutor", step: "only", ...request(id) }) }),
    metrics: [],
  });

test("caching and batches lower the cost where the provider has them", async () => {
  const benchmark = single((id) => ({ messages: "x".repeat(35_000) + id, cachePrefix: 35_000 }));
  const estimate = (tutor, batch) => dryRun(benchmark, { out: newFolder(), tutor, batch });
  const direct = await estimate("openai:gpt-4.1");
  expect(direct.cachedInputTokens).toBe(9 * 9984);
  expect(direct.cost).toBeCloseTo(
    ((direct.inputTokens - 9 * 9984) * 2 + 9 * 9984 * 0.5 + direct.outputTokens * 8) / 1e6,
    4,
  );
  expect((await estimate("openai:gpt-4.1", true)).high.cost).toBeCloseTo(direct.high.cost / 2, 10);
  expect((await estimate("gemini:gemini-3.8-flash", true)).cost).toBe((await estimate("gemini:gemini-3.8-flash")).cost);
});

test.each([
  ["openai:gpt-5.6-sol", { cached: 3500, input: 5, write: 6.25 }],
  ["openai:gpt-5.5", { cached: 2048, input: 5, write: 5 }],
  ["openai:gpt-5.4", { cached: 3456, input: 2.5, write: 2.5 }],
  ["anthropic:claude-sonnet-4-6", { cached: 4375, input: 3, write: 3.75 }],
  ["gemini:gemini-3.8-flash", { cached: 0, input: 1.5, write: 1.5 }],
])("a shared prefix is cached by the rule of %s", async (tutor, { cached, input, write }) => {
  const benchmark = single((id) => ({ messages: "x".repeat(12_250) + id, cachePrefix: 12_250 }));
  const estimate = await dryRun(benchmark, { out: newFolder(), tutor });
  expect(estimate.cachedInputTokens).toBe(9 * cached);
  const inputCost = (estimate.inputTokens - 10 * cached) * input + cached * write + 0.9 * cached * input;
  expect(estimate.cost).toBeCloseTo((inputCost + estimate.outputTokens * listed(tutor).price.output) / 1e6, 4);
});

test("a user's benchmark gives its own lengths, choices and quotes", async () => {
  const passage = "The student adds the tops and then the bottoms of both fractions.";
  const benchmark = defineBenchmark({
    ...single(() => ({})),
    async protocol({ id }, { ask }) {
      const schema = z.object({ verdict: z.enum(["yes", "no"]), words: z.string() });
      const { verdict, words } = await ask({ role: "tutor", step: "look-1", messages: `${id} <${passage}>`, schema });
      if (verdict === "yes" && passage.includes(words)) await ask({ role: "judge", step: "essay-2", messages: id });
      return {};
    },
    roles: ["judge"],
    replyHints: { lengths: { essay: 7000 }, firstChoice: { look: 1 }, quotes: { words: /<(.*)>/ } },
  });
  const { byModel } = await dryRun(benchmark, { out: newFolder(), tutor: "openai:gpt-4.1", judge: "openai:gpt-4.1" });
  expect(byModel[0]).toMatchObject({ role: "judge", calls: 10, outputTokens: 20_000, low: { calls: 0 } });
});

test("Int-Bench's stand-in oracle quotes the trace, so the student is asked to go on", async () => {
  const options = {
    out: newFolder(),
    tutor: "openai:gpt-4.1",
    judge: "openai:gpt-4.1",
    limit: 3,
    condition: "oracle",
    scorer: "helpfulness",
  };
  const { low, high } = (await dryRun("intbench", options)).byModel.find(({ role }) => role === "student");
  expect([low.calls, high.calls]).toEqual([3, 6]);
});

test("stand-ins meet a user's schema, and one that they cannot meet is reported", async () => {
  const node = z.object({ name: z.string().min(300), children: z.array(z.lazy(() => node)).max(1) });
  const schema = z.object({
    ...{ grade: z.int().min(7).max(9), share: z.number().gt(0).lt(1), pair: z.tuple([z.boolean(), z.literal("a")]) },
    ...{ note: z.string().max(5).nullable(), tree: node, tags: z.record(z.string(), z.number()) },
  });
  const notesFor = async (own) =>
    (
      await dryRun(
        single(() => ({ messages: "Go", schema: own }), 2),
        { out: newFolder(), tutor: "local:" },
      )
    ).assumptions.join();
  expect(await notesFor(schema)).not.toMatch(/too low/);
  expect(await notesFor(z.object({ code: z.string().regex(/^[A-Z]{3}$/) }))).toMatch(/too low.* only,/);
});

test("the command needs no key, and gives a range for the polls", async () => {
  const out = newFolder();
  const { code, stdout } = await tutorlab(
    `run intbench --limit 3 --out ${out} --tutor openai:gpt-5.5 --judge openai:gpt-5.5 --dry-run`.split(" "),
  );
  expect([code, existsSync(out)]).toEqual([0, false]);
  expect(stdout).toMatch(/tutor +openai:gpt-5\.5 +\d+ \(6 to \d+\).*\$[\d.]+ \(\$/);
  expect(stdout).toMatch(/Prices are as of \d{4}-/);
});
