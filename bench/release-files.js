// Synthetic files shaped like the TutorMoments release: 7,280 replays at scale 1.
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../dist/stats/random.js";

const WORDS = "the student adds both sides and checks why one fraction is larger — than another 3/8 step".split(" ");
const random = new Random(1);
const pick = (list) => list[random.below(list.length)];
export const prose = (length) => Array.from({ length: length / 5 }, () => pick(WORDS)).join(" ");
const uuid = (number) => `${String(number).padStart(8, "0")}-9f7b-5cda-9370-269452f8d083`;

/** Lengths follow a real moment's replays: a persona of 3,200 characters, 8 turns of 110, and 5 or 6 actions. */
function replayOf(moment, lessons, cell, persona) {
  const lesson = [0, 0, moment % lessons].map(uuid).join("_");
  const tutorAndMode = { tutor_model: `model-${cell >> 1}`, prompt_mode: cell % 2 ? "scaffolding_rigor" : "plain" };
  const turns = Array.from({ length: 8 }, (_, turn) => ({
    turn_number: 51 + turn,
    role: turn % 3 === 2 ? "STUDENT" : "TUTOR",
    text: prose(110),
  }));
  const annotation = {
    ...{ situation: prose(400), action: prose(500), result: prose(600) },
    action_decomposed: Array.from({ length: 5 + (moment % 2) }, () => `The tutor ${prose(80)}`),
    overscaffold_decomposed: random.uniform() < 0.4 ? [prose(120), prose(120)] : [],
    action_label: pick(["scaffolding", "rigor", "both", "neither"]),
  };
  return {
    ...{ ...tutorAndMode, scenario_id: `${lesson}__hum_${moment}_${moment + 9}`, conv_id: lesson, cut_turn: 50 },
    detection: { situation_label_agg: moment % 4 < 2 ? "rigor" : "scaffolding", situation: prose(250) },
    student_trait: { persona },
    exchange: { generated_turns: turns },
    annotation: { annotations: [annotation] },
  };
}

export function writeRelease(folder, scale) {
  const append = (name, records) =>
    appendFileSync(join(folder, name), records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  mkdirSync(folder, { recursive: true });
  for (let moment = 0; moment < 520 * scale; moment++) {
    const persona = prose(3200);
    const replays = Array.from({ length: 14 }, (_, cell) => replayOf(moment, 112 * scale, cell, persona));
    const statements = replays.flatMap(({ tutor_model, prompt_mode, scenario_id, detection, annotation }) =>
      annotation.annotations[0].action_decomposed.map((statement, statement_index) => ({
        ...{ source: "benchmark_520", tutor_model, prompt_mode, moment_id: `balanced_520:${scenario_id}` },
        ...{ situation_label: detection.situation_label_agg, statement_index, statement },
        category: pick("ABCDEFGHIJKLM"),
      })),
    );
    append("benchmark_520.jsonl", replays);
    append("action_taxonomy.jsonl", statements);
  }
}
