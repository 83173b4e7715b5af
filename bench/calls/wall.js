// Wall time with replies of 50 to 350 ms, start-up included, against calls x mean latency / concurrency.
import { join } from "node:path";
import { here, measureTutorlab, paperCast, scratch, startEndpoint, writeMoments, writeQuestions } from "./support.js";

const CONCURRENCY = 64;
const WORK = {
  "2,000 single calls": (model) => [here("questions.js"), "--data", writeQuestions(2000), "--tutor", model("mock")],
  "10,000 single calls": (model) => [here("questions.js"), "--data", writeQuestions(10_000), "--tutor", model("mock")],
  "TutorMoments, 14 moments": (model) => ["moments", "--data", writeMoments(14), ...paperCast(model)],
  "TutorMoments, 72 moments": (model) => ["moments", "--data", writeMoments(72), ...paperCast(model)],
};

const table = {};
for (const [name, work] of Object.entries(WORK)) {
  const endpoint = await startEndpoint({ latencyMs: 200 });
  const { wall } = await measureTutorlab(
    "run",
    ...work(endpoint.model),
    "--out",
    join(scratch, name),
    "--concurrency",
    CONCURRENCY,
  );
  const { replies: calls, latencyMs } = await endpoint.stats();
  const ideal = latencyMs / 1000 / CONCURRENCY;
  table[name] = { calls, wall, ideal: ideal.toFixed(2), over: `${(100 * (wall / ideal - 1)).toFixed(1)}%` };
}
console.table(table);
process.exit();
