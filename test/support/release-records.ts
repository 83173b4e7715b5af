import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./scratch-folder.js";

/** A folder for one test. Text is written as it is, an array as JSON Lines, and anything else as JSON. */
export function scratch(files = {}) {
  const folder = scratchFolder();
  const at = (name = "") => join(folder, name);
  at.write = (name, content) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    const lines = [content].flat().map((record) => `${JSON.stringify(record)}\n`);
    writeFileSync(at(name), typeof content === "string" ? content : lines.join(""));
    return at(name);
  };
  for (const [name, content] of Object.entries(files)) at.write(name, content);
  return at;
}

export const GENERATED = [{ turn_number: 3, role: "TUTOR", text: "How do you know?" }];

export const score = (changes = {}) => ({
  annotation_type: "scaffolding",
  situation: "The student has answered.",
  action: "The tutor asks why.",
  result: "The student explains.",
  action_decomposed: ["The tutor asks why."],
  overscaffold_decomposed: [],
  action_label: "rigor",
  ...changes,
});

/** A line of benchmark_520.jsonl. */
export const replayRecord = (id, gold, annotation = score(), changes = {}) => ({
  tutor_model: "model-a",
  prompt_mode: "plain",
  scenario_id: id,
  conv_id: id.split("__hum")[0],
  cut_turn: 2,
  detection: { situation_label_agg: gold },
  exchange: { generated_turns: GENERATED },
  annotation: { annotations: annotation ? [annotation] : [] },
  ...changes,
});
