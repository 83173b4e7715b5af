// One worker against four, each with its own endpoint that takes 16 calls at once and answers in 200 ms on average.
// The workers are not told that limit. Needs valkey-server on PATH.
import { once } from "node:events";
import { join } from "node:path";
import {
  here,
  measureTutorlab,
  scratch,
  startEndpoint,
  startQueueServer,
  tutorlab,
  writeQuestions,
} from "./support.js";

const data = writeQuestions(6000);
const server = await startQueueServer();

const table = [];
for (const workers of [1, 4]) {
  const endpoints = await Promise.all(
    Array.from({ length: workers }, () => startEndpoint({ latencyMs: 200, limit: 16 })),
  );
  const started = endpoints.map(({ model }) =>
    tutorlab("worker", "--queue", server.queue, "--model", model("mock"), "--concurrency", 64),
  );
  await Promise.all(started.map(({ stderr }) => once(stderr, "data")));
  const options = [
    "--data",
    data,
    "--tutor",
    "openai:mock",
    "--queue",
    server.queue,
    "--out",
    join(scratch, `${workers}`),
  ];
  const { wall } = await measureTutorlab("run", here("questions.js"), ...options);
  const stats = await Promise.all(endpoints.map((endpoint) => endpoint.stats()));
  const total = (name) => stats.reduce((sum, own) => sum + own[name], 0);
  table.push({
    workers,
    wall,
    calls: total("replies"),
    throttled: total("throttled"),
    speedUp: ((table[0]?.wall ?? wall) / wall).toFixed(2),
  });
  await Promise.all(started.map((worker) => worker.kill() && worker.ended));
}
console.table(table);
process.exit();
