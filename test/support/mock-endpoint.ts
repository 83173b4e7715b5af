import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

const digest = (text) => createHash("sha256").update(text).digest().readUInt32BE();

/** A value that meets the schema, fixed by `salt`. */
export function valueFor(schema, salt) {
  const draw = digest(salt);
  if (schema.enum) return schema.enum[draw % schema.enum.length];
  if (schema.anyOf) return valueFor(schema.anyOf[draw % schema.anyOf.length], `${salt}|`);
  if (schema.type === "object") {
    return Object.fromEntries(
      Object.entries(schema.properties).map(([name, part]) => [name, valueFor(part, salt + name)]),
    );
  }
  if (schema.type === "array") {
    return Array.from({ length: schema.minItems ?? draw % 3 }, (_, index) => valueFor(schema.items, salt + index));
  }
  return { string: `The tutor makes move ${draw % 40}.`, boolean: draw % 2 === 0, null: null }[schema.type] ?? draw % 2;
}

/** A reply that depends on the request alone. */
export function defaultReply(body) {
  const salt = JSON.stringify([body.model, body.messages]);
  const schema = body.response_format?.json_schema.schema;
  return schema ? JSON.stringify(valueFor(schema, salt)) : `Reply ${digest(salt)}.`;
}

export function completion(message, finishReason = "stop") {
  return {
    model: "mock",
    choices: [{ index: 0, finish_reason: finishReason, message: { role: "assistant", ...message } }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  };
}

export const isTest = (body) =>
  JSON.stringify(body?.system ?? body?.messages?.[0] ?? "").includes("This is a test of the connection.");
export const TEST_REPLY = {
  ...completion({ content: '{"ok": true}' }),
  usage: { prompt_tokens: 0, completion_tokens: 0 },
};

/**
 * An OpenAI-compatible endpoint on loopback, closed when the test ends. `respond(body, request)` gives the reply's
 * text, `{ status?, headers?, body }`, `{ reset: true }`, or nothing for the default. The test requests that open a
 * run go to `tests` and `respondToTest`, and cost no tokens, so that `requests` holds only the benchmark's calls.
 */
export async function mockEndpoint({
  respond = () => undefined,
  models = undefined,
  delayMs = 0,
  respondToTest = () => undefined,
} = {}) {
  const endpoint = { url: "", model: undefined, requests: [], inFlight: 0, mostInFlight: 0, respond };
  Object.assign(endpoint, { tests: [], respondToTest });
  const server = createServer(async (request, response) => {
    const send = ({ status = 200, headers = {}, body }) => {
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(typeof body === "string" ? body : JSON.stringify(body));
    };
    if (request.method === "GET")
      return send(models ? { body: { data: models.map((id) => ({ id })) } } : { status: 404, body: {} });
    const body = await json(request).catch(() => undefined);
    if (!body) return;
    if (isTest(body)) {
      endpoint.tests.push(body);
      return send(endpoint.respondToTest(body, request) ?? { body: TEST_REPLY });
    }
    endpoint.requests.push(body);
    endpoint.mostInFlight = Math.max(endpoint.mostInFlight, ++endpoint.inFlight);
    if (delayMs) await sleep(delayMs);
    const answer = (await endpoint.respond(body, request)) ?? defaultReply(body);
    endpoint.inFlight--;
    if (answer.reset) request.socket.destroy();
    else send(typeof answer === "string" ? { body: completion({ content: answer }) } : answer);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  endpoint.url = `http://127.0.0.1:${server.address().port}/v1`;
  endpoint.model = (name) => `openai:${name},images=yes,baseUrl=${endpoint.url}`;
  return endpoint;
}
