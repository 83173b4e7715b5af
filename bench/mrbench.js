// `mrbench` and `test-judge` on synthetic labels of MRBench's size and ten times that, against a mock judge.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "tutorlab";
import { DIMENSIONS } from "../dist/judging/codebooks/dimensions.js";
import { measureTutorlab, scratch, startEndpoint } from "./calls/support.js";

const TUTORS = ["Expert", "Novice", "a", "b", "c", "d", "e", "f"];
const random = new Random(1);
const prose = (length) => Array.from({ length: length / 6 }, () => random.bits().toString(36).slice(0, 5)).join(" ");
const anyOf = (values) => values[random.below(values.length)];

function conversation(_, index) {
  const labelled = () => ({
    response: prose(180),
    annotation: Object.fromEntries(
      Object.entries(DIMENSIONS).map(([name, { labels }]) => [name, anyOf(Object.values(labels))]),
    ),
  });
  return {
    conversation_id: `c${index}`,
    conversation_history: `Tutor: ${prose(600)}\nStudent: ${prose(600)}`,
    ground_truth_solution: prose(240),
    tutor_responses: Object.fromEntries(TUTORS.map((tutor) => [tutor, labelled()])),
  };
}

const endpoint = await startEndpoint();
const table = {};
for (const count of [200, 2000]) {
  const data = join(scratch, `${count}.json`);
  writeFileSync(data, JSON.stringify(Array.from({ length: count }, conversation)));
  const judging = ["--data", data, "--out", join(scratch, `run-${count}`), "--judge", endpoint.model("judge")];
  table[`mrbench, ${count}`] = await measureTutorlab("mrbench", data);
  table[`test-judge, ${count}`] = await measureTutorlab("test-judge", ...judging, "--concurrency", 32);
}
console.table(table);
process.exit();
