// Peak memory of `tutorlab run` at about 20,000 and 200,000 calls, on the same items with ten times the repeats.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CLI, here, measure, paperCast, scratch, startEndpoint, writeMoments, writeQuestions } from "./support.js";

const endpoint = await startEndpoint();
const WORK = {
  moments: {
    repeats: 1,
    options: ["moments", "--data", writeMoments(143, { turns: 60 }), ...paperCast(endpoint.model)],
  },
  single: {
    repeats: 10,
    options: [here("questions.js"), "--data", writeQuestions(2000), "--tutor", endpoint.model("mock")],
  },
};

const table = [];
for (const work of process.argv[2]?.split(",") ?? Object.keys(WORK)) {
  const { repeats, options } = WORK[work];
  for (const scale of [1, 10]) {
    const out = join(scratch, "run");
    const before = (await endpoint.stats()).replies;
    const command = [process.execPath, "--import", here("peak-while-calling.js"), CLI, "run", ...options];
    const env = { ...process.env, PEAK_FILE: join(scratch, "peak") };
    const used = await measure([...command, "--repeats", scale * repeats, "--out", out, "--concurrency", 64], { env });
    const whileCalling = Number(readFileSync(env.PEAK_FILE, "utf8"));
    table.push({ work, calls: (await endpoint.stats()).replies - before, ...used, whileCalling });
    rmSync(out, { recursive: true });
  }
}
console.table(table);
process.exit();
