import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { dryRun, run, verify } from "../../src/index.js";
import { createModel } from "../../src/models/create-model.js";
import { factsOf } from "../../src/models/facts.js";
import { isAnotherModel } from "../../src/models/providers/endpoint.js";
import { resolveSpec } from "../../src/models/spec.js";
import { methodsParagraph } from "../../src/sharing/report-methods.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { completion, mockEndpoint } from "../support/mock-endpoint.js";
import { callOnce, VERDICT } from "../support/provider-mock.js";
import { scratchFolder } from "../support/scratch-folder.js";

afterEach(() => vi.unstubAllEnvs());

const rejection = (message, status = 400) => ({ status, body: { error: { message } } });
const journal = ({ folder }) => readFileSync(join(folder, "calls.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
function ownFacts(rules) {
  const path = join(scratchFolder(), "models.json");
  writeFileSync(path, JSON.stringify(rules));
  vi.stubEnv("TUTORLAB_MODELS", path);
}

test.each([
  ["openai:gpt-5.5", undefined],
  ["openai:o3", undefined],
  ["openai:gpt-6.3-astra", undefined],
  ["openai:gpt-5.4,reasoningEffort=low", undefined],
  ["openrouter:anthropic/claude-opus-4.7", undefined],
  ["openrouter:anthropic/claude-sonnet-5", undefined],
  ["openrouter:anthropic/claude-opus-4.6,reasoningEffort=low", undefined],
  ["gemini:gemini-3.6-flash", undefined],
  ["gemini:gemini-3.5-flash-lite", undefined],
  ["deepseek:deepseek-flash", undefined],
  ["openai:gpt-5.5,reasoningEffort=none", 0.7],
  ["openai:gpt-5.4-mini", 0.7],
  ["openai:gpt-4o", 0.7],
  ["openrouter:anthropic/claude-opus-4.6", 0.7],
  ["gemini:gemini-3.5-flash", 0.7],
  ["deepseek:deepseek-flash,reasoningEffort=none", 0.7],
])("%s gets a benchmark's temperature as %s, and the reply says so", async (model, temperature) => {
  const { url, requests } = await mockEndpoint();
  const { unsupported } = await callOnce(`${model},baseUrl=${url}`, { temperature: 0.7 });
  expect(requests.map((body) => body.temperature)).toEqual([temperature]);
  expect(unsupported).toEqual(temperature ? undefined : ["temperature"]);
});

test("Int-Bench finishes on an unlisted model that rejects a temperature, and records that none was sent", async () => {
  const endpoint = await mockEndpoint({
    respond: (body) => ("temperature" in body ? rejection("`temperature` is deprecated for this model") : undefined),
  });
  const result = await run("intbench", {
    out: scratchFolder(),
    tutor: endpoint.model("new"),
    judge: endpoint.model("new"),
    limit: 1,
    concurrency: 1,
  });
  const calls = journal(result);
  expect(calls.filter(({ failure }) => failure)).toEqual([]);
  const solving = calls.filter(({ role }) => role === "student");
  expect(new Set(solving.map(({ unsupported }) => `${unsupported}`))).toEqual(new Set(["temperature"]));
  expect(await methodsParagraph(result, [], [])).toMatch(/student was [^.]*not sent the protocol's temperature/);
  // Once for each role.
  expect(endpoint.requests.filter((body) => "temperature" in body).length).toBeLessThanOrEqual(3);
  expect(await verify(result.folder)).toMatchObject({ verdict: "verified" });
});

test("an error that only quotes the word does not cost later calls their temperature", async () => {
  const endpoint = await mockEndpoint({
    respond: ({ messages: [{ content }] }) => (content === "Hi" ? undefined : rejection(`Bad input: ${content}`, 422)),
  });
  const model = await createModel(resolveSpec(endpoint.model("m")));
  const ask = (content) =>
    model.complete({ messages: [{ role: "user", content }], temperature: 0.7 }, new AbortController().signal);
  await expect(ask("The temperature rises")).rejects.toMatchObject({ reason: "rejected" });
  await ask("Hi");
  expect(endpoint.requests.at(-1).temperature).toBe(0.7);
});

test.each([
  ["openai:gpt-5.5,temperature=0", /ignores "temperature" while it reasons/],
  ["anthropic:claude-opus-5-6,temperature=0", /ignores "temperature"\. Leave it out/],
  ["gemini:gemini-3.8-flash,temperature=0", /ignores "temperature"/],
  ["gemini:gemini-4-neon,topP=0.9", /ignores "topP"/],
  ["deepseek:deepseek-flash,reasoningEffort=none,topP=0.97", /"topP" unless it reasons/],
  ["deepseek:deepseek-flash,topP=0.5", /"topP" below 0.95/],
  ["deepseek:deepseek-v4-pro,topP=0.97", /"topP" while it reasons/],
  ["gemini:gemini-2.5-pro", /retired, and gemini:gemini-3.8-flash answers/],
  ["gemini:gemini-2.5-flash", /retired, and gemini:gemini-3.5-flash-lite answers/],
  ["deepseek:deepseek-v4-flash", /retired, and deepseek:deepseek-flash answers/],
])("%s is refused before any call, and by a dry run", async (model, message) => {
  const endpoint = await mockEndpoint();
  const judge = `${model},baseUrl=${endpoint.url}`;
  await expect(runQuiz(endpoint, { judge })).rejects.toThrow(message);
  await expect(dryRun(quiz(), { out: scratchFolder(), tutor: endpoint.model("tutor"), judge })).rejects.toThrow(
    message,
  );
  expect([...endpoint.tests, ...endpoint.requests]).toEqual([]);
});

test("deepseek-flash gets topP while it reasons", async () => {
  const { url, requests } = await mockEndpoint();
  await callOnce(`deepseek:deepseek-flash,topP=0.97,baseUrl=${url}`);
  expect(requests[0].top_p).toBe(0.97);
});

test("a user's file overrides the built-in facts, and a fault in it is named", async () => {
  const { url, requests } = await mockEndpoint();
  ownFacts([{ models: "gemini-2\\.5-pro", answeredBy: null, temperature: "never" }]);
  await callOnce(`gemini:gemini-2.5-pro,baseUrl=${url}`, { temperature: 0 });
  expect(requests).toEqual([{ model: "gemini-2.5-pro", messages: expect.any(Array) }]);
  ownFacts([{ models: "x", temprature: "never" }]);
  await expect(callOnce(`vllm:x,baseUrl=${url}`)).rejects.toThrow(/models\.json.*temprature/);
});

test.each([
  ["gemini-3-flash-preview", "gemini-3.8-flash", true],
  ["gemini-3.5-flash", "gemini-3.5-flash-lite", true],
  ["gemini-3.1-pro-preview", "gemini-3.1-flash", true],
  ["gpt-5", "gpt-5-mini-2025-08-07", true],
  ["gpt-5", "gpt-5.5-2026-04-23", true],
  ["claude-opus-4-6", "claude-opus-4-7", true],
  ["claude-opus-4-6", "deepseek-flash", true],
  ["Qwen/Qwen3-32B", "Qwen3-0.6B-Q4_K_M.gguf", true],
  ["llama-3-70b", "smollm2-135m.gguf", true],
  ["gpt-5", "gpt-5-2025-08-07", false],
  ["gpt-5.6", "gpt-5.6-sol", false],
  ["gpt-4", "gpt-4-0613", false],
  ["gpt4o-prod", "gpt-4o-2024-08-06", false],
  ["claude-sonnet-4-0", "claude-sonnet-4-20250514", false],
  ["anthropic/claude-opus-4.6", "anthropic/claude-4.6-opus-20260205", false],
  ["gemini-flash-latest", "models/gemini-3.8-flash", false],
  ["deepseek-flash", "deepseek-v4.1-flash", false],
  ["qwen2.5:7b", "Qwen/Qwen2.5-7B-Instruct", false],
  ["my-tutor", "gpt-5.5", false],
])("asked for %s, %s is another model: %s", (asked, served, expected) => {
  expect(isAnotherModel(asked, served, factsOf({ model: `openai:${asked}` }))).toBe(expected);
});

test("a reply from another model stops the run, and is not kept", async () => {
  const endpoint = await mockEndpoint({
    respond: ({ model }) =>
      model === "judge" ? undefined : { body: { ...completion({ content: "Hi" }), model: "gpt-5-mini" } },
  });
  const options = { tutor: endpoint.model("gpt-5"), out: scratchFolder() };
  await expect(runQuiz(endpoint, options)).rejects.toThrow(/gpt-5-mini answered in its place/);
  ownFacts([{ models: "^openai:gpt-5$", servedAs: "gpt-5-mini" }]);
  expect((await runQuiz(endpoint, options)).rows).toMatchObject([{ answer: "Hi" }]);
  expect(endpoint.requests).toHaveLength(3);
});

const INSTRUCTED = [
  { role: "system", content: "Be kind." },
  { role: "user", content: "Hello" },
];
test.each([
  ["", rejection("System role not supported")],
  ["", rejection("Conversation roles must alternate user/assistant/user/assistant/...", 500)],
  [",system=user", undefined],
])("a system message opens the user's where the template has no such role: %#", async (setting, answer) => {
  const endpoint = await mockEndpoint({ respond: ({ messages }) => (messages.length > 1 ? answer : undefined) });
  const { unsupported } = await callOnce(endpoint.model("m") + setting, { messages: INSTRUCTED });
  expect(endpoint.requests.at(-1).messages).toEqual([{ role: "user", content: "Be kind.\n\nHello" }]);
  expect(unsupported).toEqual(answer && ["system"]);
});

test("a schema that the server refuses goes in the prompt", async () => {
  const endpoint = await mockEndpoint({
    respond: (body) => body.response_format && rejection("This response_format type is unavailable"),
  });
  const reply = await callOnce(endpoint.model("m"), { schema: VERDICT, temperature: 0 });
  expect(reply.unsupported).toEqual(["schema"]);
  expect(endpoint.requests.at(-1)).toMatchObject({ temperature: 0 });
  expect(endpoint.requests.at(-1).messages[0].content).toContain(JSON.stringify(VERDICT));
});

test("settings that PowerShell has parted with spaces read as with commas", () => {
  const clean = "openai:gpt-5.5,reasoningEffort=low,baseUrl=http://localhost:1/v1?a=b,label=my tutor";
  expect(resolveSpec(clean.replaceAll(",", " "))).toEqual(resolveSpec(clean));
  expect(resolveSpec("openai:m,label=m temperature=0").label).toBe("m temperature=0");
  expect(resolveSpec("local:./my models/a.gguf").model).toBe("local:./my models/a.gguf");
});
