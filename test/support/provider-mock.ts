import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { createModel } from "../../src/models/create-model.js";
import { resolveSpec } from "../../src/models/spec.js";

/**
 * Any provider's API on loopback, closed when the test ends. `routes` maps a path to `{ status?, body }`, or to a
 * function of the request's body that gives one. Other paths are 404.
 */
export async function providerMock(routes) {
  const mock = { url: "", requests: [] };
  const server = createServer(async (request, response) => {
    const sent = JSON.parse((await text(request)) || "null");
    mock.requests.push({ path: request.url, headers: request.headers, body: sent });
    const route = routes[request.url] ?? { status: 404, body: {} };
    const { status = 200, body } = typeof route === "function" ? route(sent) : route;
    response.writeHead(status, { "content-type": "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  mock.url = `http://127.0.0.1:${server.address().port}`;
  return mock;
}

/** Checks the model and makes one call, as a run would. */
export async function callOnce(spec, request = {}) {
  const { signal } = new AbortController();
  const model = await createModel(resolveSpec(spec));
  await model.check({ signal });
  return model.complete({ messages: [{ role: "user", content: "Hello" }], seed: 7, ...request }, signal);
}

export const VERDICT = {
  type: "object",
  properties: { verdict: { type: "string", enum: ["pass", "fail"] } },
  required: ["verdict"],
  additionalProperties: false,
};

export const ILLUSTRATED = {
  messages: [{ role: "user", content: "Look", images: [{ mediaType: "image/png", bytes: Buffer.from("png") }] }],
};
