// Needs pyarrow: python3 -m venv .venv && .venv/bin/pip install pyarrow
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { readRubricTasks } from "../../src/index.js";
import { imagesIn } from "../benchmarks/tutorbench/support.js";
import { tutorlab } from "../support/cli.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";

async function writeParquet(rows, imageBytes, options = {}) {
  const path = join(scratchFolder(), "tasks.parquet");
  const args = ["test/support/write-parquet.py", path, `${rows}`, `${imageBytes}`, JSON.stringify(options)];
  const { stdout } = await promisify(execFile)(".venv/bin/python", args);
  return { path, hashes: JSON.parse(stdout) };
}

test.each([
  {},
  { row_group_size: 7 },
  { use_dictionary: false },
  { write_batch_size: 4 },
  { data_page_version: "2.0", write_batch_size: 4 },
  { data_page_version: "2.0", use_dictionary: false, compression: "zstd" },
  { compression: "none" },
  { compression: "gzip" },
  { compression: "brotli", compression_level: 1 },
])("each task gets its own image when pyarrow writes with %j", async (options) => {
  const { path, hashes } = await writeParquet(40, 600_000, options);
  const tasks = await readRubricTasks(path);
  expect(Object.fromEntries(tasks.map(({ id, image }) => [id, image?.file.split(".")[0] ?? null]))).toEqual(hashes);
  expect(tasks[0].prompt).toContain("Δv");
});

test("a file cut short is refused by name", async () => {
  const { path } = await writeParquet(9, 1000);
  truncateSync(path, 5000);
  await expect(readRubricTasks(path)).rejects.toThrow(`${path}: not readable as Parquet`);
});

test("a release-sized file in one row group reaches both models byte for byte, in under 1 GiB", async () => {
  const { path, hashes } = await writeParquet(1473, 1_700_000);
  expect(statSync(path).size).toBeGreaterThan(1.1e9);
  const received = { tutor: {}, judge: {} };
  const endpoint = await mockEndpoint({
    respond(body) {
      endpoint.requests.length = 0;
      const text = body.messages.flatMap(({ content }) => content).map((part) => part.text ?? part);
      const [image] = imagesIn(body);
      const id = text.join().match(/problem (\w{24})/)[1];
      received[body.model][id] = image ? createHash("sha256").update(image).digest("hex") : null;
    },
  });
  const out = join(scratchFolder(), "run");
  const report = "process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";
  const { code, stderr } = await tutorlab(
    [
      "run",
      "tutorbench",
      "--data",
      path,
      "--out",
      out,
      "--tutor",
      endpoint.model("tutor"),
      "--judge",
      endpoint.model("judge"),
    ],
    { NODE_OPTIONS: `--import=data:text/javascript,${report}` },
  );
  expect(code, stderr).toBe(0);
  expect(received).toEqual({ tutor: hashes, judge: hashes });
  expect(readdirSync(join(out, "images"))).toHaveLength(new Set(Object.values(hashes).filter(Boolean)).size);
  const mebibytes = Number(stderr.match(/peak (\d+)/)[1]) / 1024;
  console.log(`${statSync(path).size} bytes: peak ${Math.round(mebibytes)} MiB`);
  expect(mebibytes).toBeLessThan(1024);
}, 1_800_000);
