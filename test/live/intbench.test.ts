import { expect, test } from "vitest";
import { run } from "../../src/index.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";

test("a real model attempts, monitors, updates and judges a teaser with no key", async () => {
  const model = "local:HuggingFaceTB/SmolLM2-135M-Instruct,threads=1";
  const out = scratchFolder();
  const teaser = { id: "keys", domain: "teaser", question: "What has keys but opens no lock?", answer: "a piano" };
  const variant = { question: "What has teeth but cannot bite?", answer: "a comb" };
  const { rows } = await run("intbench", {
    ...{ out, tutor: [model, "fixed-time"], judge: model, condition: "standard", maxLength: 80 },
    data: scratchFile("problems.jsonl", [teaser]),
    variants: scratchFile("variants.jsonl", [{ id: teaser.id, variant }]),
  });
  expect(readRecords(out, "calls.jsonl").filter(({ step }) => step === "poll-1")).not.toEqual([]);
  const gain = expect.toBeOneOf([-1, 0, 1]);
  expect(rows.find(({ tutor }) => tutor === "fixed-time")).toMatchObject({
    ...{ missing: null, gain, stopGain: gain, placeboGain: gain, interventionContextGain: gain },
    strategy: expect.any(String),
  });
});
