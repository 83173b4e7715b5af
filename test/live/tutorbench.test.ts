import { expect, test } from "vitest";
import { run, summarize } from "../../src/index.js";
import { pick, tutor } from "../benchmarks/tutorbench/support.js";
import { scratchFolder } from "../support/scratch-folder.js";

const MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct,threads=1";

test("a real model replies and judges every criterion of the text tasks, and its score is named text-only", async () => {
  const result = await run("tutorbench", { out: scratchFolder(), limit: 4, tutor: [MODEL, tutor], judge: MODEL });
  const text = result.rows.filter(({ modality }) => modality === "text");
  expect(result.rows.filter(({ unseenImage }) => unseenImage)).toHaveLength(2);
  // So small a model can ramble to its token limit, and that reply is missing.
  const judged = text.filter(({ missing }) => missing !== "truncated");
  expect(new Set(judged.map((row) => row.tutor)).size).toBe(2);
  for (const { verdicts } of judged) expect(verdicts.every(({ passed }) => typeof passed === "boolean")).toBe(true);
  const estimates = await summarize(result);
  expect(pick(estimates, "rubric_score")).toEqual([]);
  expect(pick(estimates, "rubric_score", { modality: "text" })[0].source).toBe("measured");
});
