import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { completion, defaultReply, isTest } from "../../support/mock-endpoint.js";

/**
 * OpenAI's or Anthropic's API on loopback, direct and in batches, as their references describe it. `billed` lists the
 * body of each request that ran. A test may set:
 *
 * - `outcome(body)`: the reply's text, `{ status, type, message }`, "expired", "cancelled", "absent", or nothing.
 *   At OpenAI also `{ text, finish }`, for another finish reason
 * - `failure(requests)`: the errors that fail a whole batch at OpenAI
 * - `isRunning(batch)`: whether a batch is held back from ending
 * - `before(action)`, `after(action, text)`: may answer instead, with `{ status, body }`, `{ reset: true }`,
 *   `{ text }` or `{ text, hang: true, onSent(socket) }`. Actions: upload, create, list, status, results, direct.
 */
export async function mockProvider(provider, hooks = {}) {
  const mock = { billed: [], batches: [], files: new Map(), actions: [], headers: [], ...hooks };
  const api = { openai: openAi, anthropic }[provider](mock);
  const server = createServer(async (request, response) => {
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const url = new URL(request.url, "http://127.0.0.1");
    const [, kind = "other", handle] = api.find(([pattern]) => pattern.test(`${request.method} ${url.pathname}`)) ?? [];
    const action = kind === "direct" && isTest(JSON.parse(bytes)) ? "test" : kind;
    mock.actions.push(action);
    mock.headers.push(request.headers);
    let answer = await mock.before?.(action);
    if (!answer) {
      const id = url.pathname.match(/(?:batch|file)_\d+/)?.[0];
      const body = await handle?.({ bytes, id, query: url.searchParams, headers: request.headers });
      // As at `mockEndpoint`, a run's test requests cost nothing.
      if (action === "test") body.usage = undefined;
      const text = typeof body === "string" ? body : JSON.stringify(body);
      answer = body === undefined ? fault(404, "Not found") : ((await mock.after?.(action, text)) ?? { text });
    }
    if (answer.reset) return request.socket.destroy();
    response.writeHead(answer.status ?? 200, { "content-type": "application/json" });
    if (answer.hang) response.write(answer.text, () => answer.onSent?.(request.socket));
    else response.end(answer.text ?? JSON.stringify(answer.body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return Object.assign(mock, {
    model: (name) => `${provider}:${name},images=yes,baseUrl=http://127.0.0.1:${server.address().port}/v1`,
    sizes: () => mock.batches.map(({ requests }) => requests.length),
  });
}

export const fault = (status, message, code = undefined) => ({ status, body: { error: { message, code } } });

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Runs one request. The default reply depends on the request alone. */
function perform(mock, body) {
  if (isTest(body)) return { text: '{"ok": true}' };
  const schema = body.output_config?.format?.schema;
  const outcome =
    mock.outcome?.(body) ?? defaultReply(schema ? { ...body, response_format: { json_schema: { schema } } } : body);
  if (typeof outcome !== "string" && !outcome.finish) return { error: outcome };
  if (["expired", "cancelled", "absent"].includes(outcome)) return { [outcome]: true };
  mock.billed.push(JSON.stringify(body));
  return outcome.finish ? outcome : { text: outcome };
}

/** A batch is billed when it is created, and gives its results in reverse. */
function addBatch(mock, requests, fields = {}) {
  const errors = mock.failure?.(requests);
  const outcomes = errors ? [] : requests.map(({ custom_id, body }) => ({ custom_id, ...perform(mock, body) }));
  const batch = { id: `batch_${mock.batches.length}`, at: Date.now(), requests, errors, ...fields };
  mock.batches.push(Object.assign(batch, { outcomes: outcomes.reverse() }));
  return batch;
}

function pageOf(mock, view, after) {
  const newestFirst = mock.batches.toReversed();
  const rest = newestFirst.slice(newestFirst.findIndex(({ id }) => id === after) + 1);
  const data = rest.slice(0, 2).map(view);
  return { data, has_more: rest.length > 2, last_id: data.at(-1)?.id };
}

function viewOf(mock, view, id) {
  const batch = mock.batches.find((batch) => batch.id === id);
  return batch && view(batch);
}

function openAi(mock) {
  const store = (text) => {
    mock.files.set(`file_${mock.files.size}`, text);
    return `file_${mock.files.size - 1}`;
  };
  const bodyOf = ({ text, finish, error }) =>
    error ? { error: { message: error.message, code: error.type } } : completion({ content: text }, finish);
  const lineOf = ({ custom_id, expired, cancelled, ...outcome }) =>
    expired || cancelled
      ? {
          custom_id,
          response: null,
          error: { code: expired ? "batch_expired" : "batch_cancelled", message: "Not run" },
        }
      : { custom_id, response: { status_code: outcome.error?.status ?? 200, body: bodyOf(outcome) }, error: null };
  const view = (batch) => {
    const { id, at, metadata, errors, outcomes } = batch;
    const common = { id, metadata, created_at: Math.floor(at / 1000) };
    if (errors) return { ...common, status: "failed", errors: { data: errors } };
    if (mock.isRunning?.(batch)) return { ...common, status: "in_progress" };
    const [good, bad] = [true, false].map((ran) => outcomes.filter((one) => "text" in one === ran && !one.absent));
    batch.files ??= [good, bad].map((part) => (part.length > 0 ? store(jsonLines(part.map(lineOf))) : null));
    return {
      ...common,
      status: ["expired", "cancelled"].find((end) => outcomes.some((one) => one[end])) ?? "completed",
      output_file_id: batch.files[0],
      error_file_id: batch.files[1],
      request_counts: { total: outcomes.length, completed: good.length, failed: outcomes.length - good.length },
    };
  };
  const upload = async ({ bytes, headers }) => {
    const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
    if (form.get("purpose") !== "batch" || !form.get("file").name.endsWith(".jsonl")) return undefined;
    return { id: store(await form.get("file").text()), created_at: Math.floor(Date.now() / 1000) };
  };
  const create = ({ bytes }) => {
    const { input_file_id, endpoint, completion_window, metadata } = JSON.parse(bytes);
    const requests = mock.files.get(input_file_id).split("\n").map(JSON.parse);
    const isValid = ({ method, url, body }) =>
      method === "POST" && url === endpoint && body.model === requests[0].body.model;
    if (endpoint !== "/v1/chat/completions" || completion_window !== "24h" || !requests.every(isValid))
      return undefined;
    return { id: addBatch(mock, requests, { metadata }).id, status: "validating" };
  };
  return [
    [/^GET \/v1\/models$/, "models", () => ({ data: [] })],
    [/^POST \/v1\/chat\/completions$/, "direct", ({ bytes }) => bodyOf(perform(mock, JSON.parse(bytes)))],
    [/^POST \/v1\/files$/, "upload", upload],
    [/^POST \/v1\/batches$/, "create", create],
    [/^GET \/v1\/batches$/, "list", ({ query }) => pageOf(mock, view, query.get("after"))],
    [/^GET \/v1\/batches\/\w+$/, "status", ({ id }) => viewOf(mock, view, id)],
    [/^GET \/v1\/files\/\w+\/content$/, "results", ({ id }) => mock.files.get(id)],
  ];
}

function anthropic(mock) {
  const messageOf = ({ text }) => ({
    model: "mock",
    stop_reason: "end_turn",
    content: [{ type: "text", text }],
    usage: { input_tokens: 100, output_tokens: 10 },
  });
  const resultOf = ({ expired, cancelled, error, text }) => {
    if (expired || cancelled) return { type: expired ? "expired" : "canceled" };
    if (!error) return { type: "succeeded", message: messageOf({ text }) };
    return { type: "errored", error: { type: "error", error: { type: error.type, message: error.message } } };
  };
  const view = (batch) => {
    const request_counts = { processing: 0, succeeded: 0, errored: 0, canceled: 0, expired: 0 };
    const isRunning = mock.isRunning?.(batch);
    for (const outcome of batch.outcomes) request_counts[isRunning ? "processing" : resultOf(outcome).type]++;
    const processing_status = isRunning ? "in_progress" : "ended";
    return { id: batch.id, created_at: new Date(batch.at).toISOString(), processing_status, request_counts };
  };
  const results = ({ outcomes }) =>
    jsonLines(
      outcomes.filter(({ absent }) => !absent).map((one) => ({ custom_id: one.custom_id, result: resultOf(one) })),
    );
  const create = ({ bytes, headers }) => {
    const requests = JSON.parse(bytes).requests.map(({ custom_id, params }) => ({ custom_id, body: params }));
    const isValid = requests.every(({ custom_id }) => /^[\w-]{1,64}$/.test(custom_id));
    return isValid && headers["content-type"] === "application/json" ? view(addBatch(mock, requests)) : undefined;
  };
  return [
    [/^GET \/v1\/models\//, "models", () => ({})],
    [/^POST \/v1\/messages$/, "direct", ({ bytes }) => messageOf(perform(mock, JSON.parse(bytes)))],
    [/^POST \/v1\/messages\/batches$/, "create", create],
    [/^GET \/v1\/messages\/batches$/, "list", ({ query }) => pageOf(mock, view, query.get("after_id"))],
    [/^GET \/v1\/messages\/batches\/\w+$/, "status", ({ id }) => viewOf(mock, view, id)],
    [/^GET \/v1\/messages\/batches\/\w+\/results$/, "results", ({ id }) => viewOf(mock, results, id)],
  ];
}
