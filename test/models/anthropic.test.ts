import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { loadRun, run, usage, z } from "../../src/index.js";
import { createModel } from "../../src/models/create-model.js";
import { ModelError } from "../../src/models/errors.js";
import { markCachePrefix } from "../../src/models/providers/prompt.js";
import { resolveSpec } from "../../src/models/spec.js";
import { jsonSchemaOf } from "../../src/models/structured-reply.js";
import { quiz } from "../runner/quiz.js";
import { valueFor } from "../support/mock-endpoint.js";
import { callOnce, ILLUSTRATED, providerMock, VERDICT } from "../support/provider-mock.js";
import { scratchFolder } from "../support/scratch-folder.js";

afterEach(() => vi.unstubAllEnvs());

const message = (text = "Hi", stop_reason = "end_turn") => ({
  body: {
    model: "claude-1",
    stop_reason,
    content: [
      { type: "thinking", thinking: "PRIVATE" },
      { type: "text", text },
    ],
    usage: { input_tokens: 1, cache_creation_input_tokens: 20, cache_read_input_tokens: 300, output_tokens: 4 },
  },
});
const failure = (status, text, details) => ({
  status,
  body: { type: "error", error: { type: "invalid_request_error", message: text, details } },
});

async function serve(answer = message(), model = { body: { id: "m" } }) {
  const mock = await providerMock({ "/v1/models/m": model, "/v1/messages": answer });
  vi.stubEnv("ANTHROPIC_BASE_URL", mock.url);
  vi.stubEnv("ANTHROPIC_API_KEY", "own-secret");
  return { ...mock, sent: () => mock.requests.at(-1).body };
}

test("a run keeps thinking from the judge, and counts all the input", async () => {
  const server = await serve(({ output_config }) => message(output_config ? '{"verdict":"pass"}' : "Hi"));
  const out = scratchFolder();
  await run(quiz(), { out, tutor: "anthropic:m", judge: "anthropic:m" });
  const result = await loadRun(out);
  expect(result.rows[0]).toMatchObject({ answer: "Hi", passed: true });
  // Each role makes one call, after its test request.
  expect(await usage(result)).toMatchObject({ calls: 4, inputTokens: 1284, cachedInputTokens: 1200, outputTokens: 16 });
  expect(JSON.stringify(server.requests)).not.toContain("PRIVATE");
  expect(server.requests.at(-1).headers).toMatchObject({
    authorization: "Bearer own-secret",
    "anthropic-version": "2023-06-01",
  });
});

test.each(["moments", "tutorbench", "intbench"])("%s runs with native schemas and marked prefixes", async (name) => {
  const server = await serve(({ output_config, messages }) => {
    const schema = output_config?.format.schema;
    return message(schema ? JSON.stringify(valueFor(schema, JSON.stringify(messages))) : "Let us try.");
  });
  const { rows } = await run(name, { out: scratchFolder(), tutor: "anthropic:m", judge: "anthropic:m", limit: 1 });
  expect(rows.filter(({ missing }) => !missing)).not.toEqual([]);
  const sent = JSON.stringify(server.requests);
  expect(sent).toContain("cache_control");
  expect(sent).toContain("json_schema");
  expect(sent).not.toContain("meets this JSON Schema");
});

test("the system prompt goes on top, and the cache mark at the end of the prefix", async () => {
  const server = await serve();
  const messages = [
    { role: "system", content: "Be kind" },
    { role: "user", content: "Rubric. Reply" },
  ];
  const reply = await callOnce("anthropic:m,reasoningEffort=low,maxTokens=64000", { messages, cachePrefix: 14 });
  expect(reply).toMatchObject({ text: "Hi", reasoning: "PRIVATE", servedBy: "claude-1" });
  const content = [
    { type: "text", text: "Rubric.", cache_control: { type: "ephemeral" } },
    { type: "text", text: " Reply" },
  ];
  expect(server.sent()).toEqual({
    model: "m",
    max_tokens: 64000,
    system: [{ type: "text", text: "Be kind" }],
    messages: [{ role: "user", content }],
    thinking: { type: "adaptive" },
    output_config: { effort: "low" },
  });
});

test("marking a prefix keeps the text, makes no blank block and marks at most once", () => {
  const content = fc.string({ unit: fc.constantFrom("a", " ", "\n") }).filter((text) => text.trim() !== "");
  const property = fc.property(fc.array(content), fc.integer({ min: -1, max: 30 }), (contents, cachePrefix) => {
    const blocks = markCachePrefix(
      { messages: contents.map((content) => ({ role: "user", content })), cachePrefix },
      "cache_control",
    );
    expect(blocks.map((parts) => parts.map(({ text }) => text).join(""))).toEqual(contents);
    expect(blocks.flat().every(({ text }) => text.trim())).toBe(true);
    expect(blocks.flat().filter(({ cache_control }) => cache_control).length).toBeLessThan(2);
  });
  fc.assert(property, { seed: 1 });
});

test("unsupported keywords become descriptions, but a property of the same name stays", async () => {
  const server = await serve();
  const schema = z.object({ minimum: z.int().min(1).max(5), moves: z.array(z.enum(["a", "b"])).min(2) });
  await callOnce("anthropic:m", { schema: jsonSchemaOf(schema), temperature: 0 });
  expect(server.sent().temperature).toBe(0);
  expect(server.sent().output_config.format.schema.properties).toEqual({
    minimum: { type: "integer", description: "{minimum: 1, maximum: 5}" },
    moves: { type: "array", items: { enum: ["a", "b"] }, description: "{minItems: 2}" },
  });
});

const tooLarge = ({ output_config }) => (output_config ? failure(400, "The compiled grammar is too large") : message());
test.each([
  ["is too large", VERDICT, tooLarge, undefined],
  ["has free keys", jsonSchemaOf(z.object({ notes: z.record(z.string(), z.string()) })), undefined, undefined],
  ["has a value of any type", jsonSchemaOf(z.object({ note: z.any() })), undefined, undefined],
  [
    "the model cannot take",
    VERDICT,
    undefined,
    { body: { capabilities: { structured_outputs: { supported: false } } } },
  ],
])("a schema that %s goes in the prompt", async (_, schema, answer, model) => {
  const server = await serve(answer, model);
  expect((await callOnce("anthropic:m", { schema })).text).toBe("Hi");
  expect(server.sent()).not.toHaveProperty("output_config");
  expect(server.sent().messages[0].content[0].text).toContain(JSON.stringify(schema));
});

test("images go before the text, within Anthropic's limits", async () => {
  const server = await serve();
  await callOnce("anthropic:m,images=yes", ILLUSTRATED);
  expect(server.sent().messages[0].content).toEqual([
    { type: "image", source: { type: "base64", media_type: "image/png", data: "cG5n" } },
    { type: "text", text: "Look" },
  ]);
  expect((await createModel(resolveSpec("anthropic:m"))).imageLimits).toEqual({ bytes: 5_000_000, side: 8000 });
});

test.each([
  ["refusal", { fault: "refused" }],
  ["max_tokens", { fault: "truncated" }],
  ["model_context_window_exceeded", { fault: "truncated" }],
  ["pause_turn", { fault: "unfinished" }],
  ["schema_enforcement_failed", { text: "" }],
])("a reply that ends in %s is unusable", async (reason, outcome) => {
  await serve(message("Half", reason));
  expect(await callOnce("anthropic:m")).toMatchObject(outcome);
});

test.each([
  [failure(400, "prompt is too long: 210000 tokens > 200000 maximum"), "context_overflow"],
  [failure(400, "input length and `max_tokens` exceed context limit"), "context_overflow"],
  [failure(529, "Overloaded"), "unavailable"],
  [failure(200, "Overloaded"), "unavailable"],
  [{ body: '{"content": [' }, "unavailable"],
  [failure(413, "Request exceeds the maximum allowed number of bytes"), "rejected"],
])("one call is lost: %#", async (answer, reason) => {
  await serve(answer);
  await expect(callOnce("anthropic:m")).rejects.toMatchObject({ reason });
});

test.each([
  [failure(400, "Your credit balance is too low"), /credit is spent/],
  [failure(400, "You have reached your specified workspace API usage limits"), /credit is spent/],
  [failure(429, "No more", { error_code: "enforced_spend_limit_reached" }), /credit is spent/],
  [failure(400, "`temperature` is deprecated for this model"), /setting was rejected.*`temperature`/],
  [failure(401, "own-secret is invalid"), /key was refused.*\[key\] is invalid/],
  [failure(404, "model: m"), /unknown model/],
])("the run stops: %#", async (answer, text) => {
  await serve(answer, answer);
  const error = await callOnce("anthropic:m").catch((error) => error);
  expect(error).toBeInstanceOf(ModelError);
  expect(error.message).toMatch(text);
});

test("a model with its own endpoint gets none of Anthropic's secrets", async () => {
  const server = await serve();
  vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "token-secret");
  vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "X-Api-Key: header-secret\nAuthorization: other-secret");
  expect((await callOnce(`anthropic:m,baseUrl=${server.url}/v1`)).text).toBe("Hi");
  expect(JSON.stringify(server.requests)).not.toContain("secret");
});
