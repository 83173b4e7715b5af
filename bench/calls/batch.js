// Time and peak MiB of one round of calls, each with a prompt of 4 kB, through a mock of OpenAI's batch API on loopback.
// Usage: node bench/calls/batch.js [calls, default 50000]
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { here, measureTutorlab, scratch, writeQuestions } from "./support.js";

const completion = { choices: [{ finish_reason: "stop", message: { role: "assistant", content: "{}" } }] };
/** The ids of each upload's calls. A file, its batch and its results share a number. */
const uploads = [];

function answer(method, path, body) {
  const id = path.match(/\/(\d+)/)?.[1];
  if (path.endsWith("/completions")) return completion;
  if (method === "POST" && path.endsWith("/files")) {
    const calls = Array.from(body.matchAll(/"custom_id":"([^"]+)"/g), ([, call]) => call);
    return { id: String(uploads.push(calls) - 1), created_at: 0 };
  }
  if (method === "POST") return { id: JSON.parse(body).input_file_id };
  if (id === undefined) return { data: [] };
  const { length } = uploads[id];
  if (path.includes("/batches/")) {
    return {
      id,
      status: "completed",
      output_file_id: id,
      request_counts: { total: length, completed: length, failed: 0 },
    };
  }
  const result = (call) => JSON.stringify({ custom_id: call, response: { status_code: 200, body: completion } });
  return `${uploads[id].map(result).join("\n")}\n`;
}

const server = createServer(async (request, response) => {
  const body = answer(request.method, request.url.split("?")[0], await text(request));
  response.writeHead(200, { "content-type": "application/json" });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const tutor = `openai:tutor,baseUrl=http://127.0.0.1:${server.address().port}/v1`;
const data = writeQuestions(Number(process.argv[2] ?? 50_000));
const options = ["--data", data, "--out", join(scratch, "run"), "--tutor", tutor, "--batch"];
console.log(
  await measureTutorlab("run", here("questions.js"), ...options),
  uploads.map(({ length }) => length),
);
process.exit();
