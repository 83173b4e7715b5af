import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { run, usage } from "../../src/index.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { completion, mockEndpoint } from "../support/mock-endpoint.js";
import { callOnce, providerMock } from "../support/provider-mock.js";
import { scratchFolder } from "../support/scratch-folder.js";

afterEach(() => vi.unstubAllEnvs());

const failure = (status, message, code) => ({ status, body: { error: { message, code } } });
const PRICES = { "openai:tutor": { input: 1, output: 1 }, "openai:judge": { input: 1, output: 1 } };
const FAULTS = [
  [failure(401, "Incorrect API key"), /key was refused/],
  [failure(429, "No credit", "insufficient_quota"), /credit is spent/],
  [failure(400, "'minimal' is not supported", "unsupported_value"), /setting was rejected.*minimal/],
  [failure(404, "This model is only supported in v1/responses and not in v1/chat/completions."), /Chat Completions/],
  [failure(429, "Quota exceeded for metric: free_tier_requests, limit: 0, quotaId: RequestsPerDay"), /allows no calls/],
  [failure(400, "Something never seen before"), /even a test request fails.*never seen/],
  [{ body: completion({ content: "OK" }, "novel") }, /"novel".*finishReasons/],
];

test.each(FAULTS.flatMap((fault) => [{}, { maxCost: 5, prices: PRICES }].map((cap) => [...fault, cap])))(
  "a judge that cannot work is found before the tutor is asked, with or without a cap: %#",
  async (answer, message, cap) => {
    const respondToTest = ({ model }) => (model === "judge" ? answer : undefined);
    const endpoint = await mockEndpoint({ respondToTest, models: ["tutor", "judge"] });
    const options = { ...cap, out: scratchFolder() };
    await expect(runQuiz(endpoint, options)).rejects.toThrow(message);
    expect(endpoint.requests).toEqual([]);
    // The remedy is no change of setting, since the model has no results.
    endpoint.respondToTest = () => undefined;
    const mended = await runQuiz(endpoint, { ...options, judge: `${endpoint.model("judge")},topP=0.5` });
    expect(mended.rows).toMatchObject([{ missing: null }]);
  },
);

test("an outage during the test stops nothing, and a finished run sends no test", async () => {
  const endpoint = await mockEndpoint({ respondToTest: () => failure(503, "Busy") });
  const out = scratchFolder();
  expect((await runQuiz(endpoint, { out })).rows).toMatchObject([{ missing: null }]);
  await runQuiz(endpoint, { out });
  expect(endpoint.tests.map(({ model }) => model)).toEqual(["tutor", "judge"]);
  await runQuiz(endpoint, { out, judge: [endpoint.model("judge"), endpoint.model("second")] });
  expect(endpoint.tests.slice(2).map(({ model }) => model)).toEqual(["second"]);
});

test("what the tests cost is in the run's usage", async () => {
  const endpoint = await mockEndpoint({ respondToTest: () => ({ body: completion({ content: "{}" }) }) });
  const { calls, inputTokens, cost } = await usage(await runQuiz(endpoint, { prices: PRICES }));
  expect([calls, inputTokens]).toEqual([4, 400]);
  expect(cost).toBeCloseTo(440e-6, 12);
});

test("the test finds what a server lacks, whatever the words of its error", async () => {
  const picky = (body) =>
    body.response_format || body.messages[0].role === "system" ? failure(400, "Bad request") : undefined;
  const endpoint = await mockEndpoint({
    respondToTest: picky,
    respond: (body) => picky(body) ?? '{"verdict": "pass"}',
  });
  const { rows, folder } = await runQuiz(endpoint);
  expect([rows[0].passed, endpoint.requests.length]).toEqual([true, 2]);
  expect(readFileSync(join(folder, "calls.jsonl"), "utf8")).toContain('"unsupported":["schema"]');
});

test("a server that ignores schemas gets them in the prompt, in later sessions too", async () => {
  const endpoint = await mockEndpoint({
    respondToTest: () => ({ body: completion({ content: "OK" }) }),
    respond: ({ messages }) => (messages[0].content.includes('"enum"') ? '{"verdict": "pass"}' : "It is right."),
  });
  const out = scratchFolder();
  await runQuiz(endpoint, { out });
  const { rows } = await runQuiz(endpoint, { out, benchmark: quiz(2) });
  expect([rows.map(({ passed }) => passed), endpoint.requests.length]).toEqual([[true, true], 4]);
  expect(endpoint.tests.map(({ model }) => model)).toEqual(["tutor", "judge", "tutor", "judge"]);
});

test("TutorBench runs on a chat template that refuses a system message", async () => {
  const template = ({ messages }) =>
    messages[0].role === "system" ? failure(400, "System role not supported") : undefined;
  const endpoint = await mockEndpoint({ respond: template, respondToTest: template });
  const { rows } = await run("tutorbench", {
    out: scratchFolder(),
    tutor: endpoint.model("gemma"),
    judge: endpoint.model("gemma"),
    limit: 2,
  });
  expect(rows.map(({ missing }) => missing)).toEqual([null, null]);
});

test("an Anthropic key that spans workspaces is found first, and works once it names one", async () => {
  const endpoint = await mockEndpoint();
  const reply = { stop_reason: "end_turn", content: [{ type: "text", text: '{"verdict": "pass"}' }] };
  const anthropic = await providerMock({
    "/v1/messages": () =>
      anthropic.requests.at(-1).headers["anthropic-workspace-id"] === "wrkspc_1"
        ? { body: reply }
        : failure(400, "anthropic-workspace-id is required when authenticating with an identity-linked API key"),
  });
  const options = { benchmark: quiz(3), judge: `anthropic:m,baseUrl=${anthropic.url}` };
  await expect(runQuiz(endpoint, options)).rejects.toThrow(/Set ANTHROPIC_WORKSPACE_ID/);
  expect(endpoint.requests).toEqual([]);
  vi.stubEnv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1");
  expect((await runQuiz(endpoint, options)).rows.map(({ passed }) => passed)).toEqual([true, true, true]);
});

test("an Azure deployment is reached with its own key, and may be served under its model's name", async () => {
  const body = { ...completion({ content: "Hi" }), model: "gpt-5.5-2026-04-23" };
  const azure = await providerMock({ "/openai/v1/chat/completions?api-version=preview": { body } });
  vi.stubEnv("AZURE_KEY", "0123456789abcdef");
  const reply = await callOnce(`openai:tutors,baseUrl=${azure.url}/openai/v1?api-version=preview,apiKeyEnv=AZURE_KEY`);
  expect(reply).toMatchObject({ text: "Hi", servedBy: body.model });
  expect(azure.requests.at(-1).headers.authorization).toBe("Bearer 0123456789abcdef");
});
