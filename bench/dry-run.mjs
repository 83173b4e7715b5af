// The error of dry runs against the recorded real runs: with nothing measured, and after a pilot on a third of the items.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dryRun, loadRun, usage } from "tutorlab";

const large = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct,label=SmolLM2-1.7B-Instruct";
const small = "local:HuggingFaceTB/SmolLM2-360M-Instruct";
const teachers = [`${small},label=SmolLM2-360M-Instruct`, `${small},policy=fixed-time,label=fixed-time`, "never"];
const RUNS = [
  ["test/fixtures/recorded/moments-smollm2-1.7b", "moments", { tutor: large }],
  ["test/fixtures/recorded/tutorbench-smollm2-1.7b", "tutorbench", { tutor: large }],
  ["test/fixtures/recorded/intbench-smollm2-360m", "intbench", { tutor: teachers, limit: 9, pairs: 1, maxLength: 400 }],
];
const KINDS = ["calls", "inputTokens", "outputTokens"];

/** Cuts a copy of a run down to every third item. Calls that span items go, but for those of the first stage. */
async function cutToPilot(folder) {
  const ids = new Set((await loadRun(folder)).items.filter((_, index) => index % 3 === 0).map(({ id }) => id));
  for (const name of ["calls.jsonl", "results.jsonl"]) {
    const stays = ({ item, step = "" }) => ids.has(item) || /skills|variant/.test(step);
    const lines = readFileSync(join(folder, name), "utf8").split(/(?<=\n)/);
    writeFileSync(join(folder, name), lines.filter((line) => stays(JSON.parse(line))).join(""));
  }
}

function compare(estimate, actual) {
  const cell = (kind) => {
    const error = Math.round(100 * (estimate[kind] / actual[kind] - 1));
    const isInside = estimate.low[kind] <= actual[kind] && actual[kind] <= estimate.high[kind];
    const range = `${estimate.low[kind]} to ${estimate.high[kind]}${isInside ? "" : ", MISSED"}`;
    return `${actual[kind]}: ${error > 0 ? "+" : ""}${error}% (${range})`;
  };
  return Object.fromEntries(KINDS.map((kind) => [kind, cell(kind)]));
}

const scratch = mkdtempSync(join(tmpdir(), "dry-run-"));
const table = {};
for (const [recorded, benchmark, options] of RUNS) {
  const out = join(scratch, benchmark);
  const whole = await usage(recorded);
  table[benchmark] = compare(await dryRun(benchmark, { ...options, out }), whole);
  cpSync(recorded, out, { recursive: true });
  await cutToPilot(out);
  const pilot = await usage(out);
  const rest = Object.fromEntries(KINDS.map((kind) => [kind, whole[kind] - pilot[kind]]));
  table[`${benchmark} after a pilot`] = compare(await dryRun(benchmark, { ...options, out }), rest);
}
rmSync(scratch, { recursive: true });
console.table(table);
