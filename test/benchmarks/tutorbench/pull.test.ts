import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readRubricTasks } from "../../../src/benchmarks/tutorbench/items.js";
import { tutorlab } from "../../support/cli.js";
import { startHubMirror } from "../../support/hub-mirror.js";

test("data pull prints a folder whose two files are both read", async () => {
  const part = readFileSync("test/fixtures/tutorbench.parquet");
  const files = { "data/train-00000-of-00002.parquet": part, "data/train-00001-of-00002.parquet": part };
  await startHubMirror({
    "datasets/ScaleAI/TutorBench": { commit: "c70d2311cdca7129cab9376ba22eaa97c3cff3d7", files },
  });
  const { code, stdout } = await tutorlab(["data", "pull", "tutorbench"]);
  expect(code).toBe(0);
  // The two files are the same, so each id turns up twice.
  await expect(readRubricTasks(stdout.trim())).rejects.toThrow(/00000-of-00002.*used again at .*00001-of-00002/);
});
