import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { report, summarize } from "../../src/index.js";
import { runClassroom } from "../benchmarks/intbench/classroom.js";
import { scripted } from "../benchmarks/moments/fixtures.js";
import { quiz, runQuiz } from "../runner/quiz.js";
import { stoppedAfter } from "../runner/sorted-file.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFile } from "../support/scratch-folder.js";
import { runMoments, runTutorBench } from "./runs.js";

const page = async (run, options = {}) => readFileSync(await report(run.folder, options), "utf8");

test("the methods state what was really used, and missing rows are counted by reason", async () => {
  const endpoint = await mockEndpoint();
  const run = await runMoments({
    tutor: [`${endpoint.model("big")},temperature=0.3`, scripted("<script>x</script>", () => "")],
    mode: "plain",
    maxTurns: 3,
    prompt: { "tutor/order": scratchFile("order.txt", "Speak.") },
  });
  const html = await page(run, { method: "percentile", resamples: 99, level: 0.9 });
  for (const fact of [
    "4 items in 2 lessons, from moments.jsonl",
    "openai:big (served as mock, at its own endpoint, temperature 0.3)",
    "maxTurns 3, edition 2 and seed 1",
    "except for prompt tutor/order",
    "percentile bootstrap, 99 resamples, clustered by lesson (90% CI)",
    "Source of these results: simulated",
  ]) {
    expect(html).toContain(fact);
  }
  expect(html.replace(/<\/?t[dr][^>]*>/g, "|")).toMatch(/\|plain\|+judge\|+blank\|+4\|+4\|/);
  expect(html).not.toMatch(/<script|href=|src=|url\((?!data:)|What is 6|corrected interval/i);
});

test("a stopped run shows its progress, counts only failures as missing, and has the summary's numbers", async () => {
  let calls = 0;
  const tutor = [scripted("quiet", () => (++calls === 2 ? "Odd." : "Hint.")), scripted("other", () => "Hint.")];
  const judge = scripted("judge", (prompt) =>
    prompt.includes("Odd.") ? "no JSON" : `{"verdict": "${prompt.length % 2 ? "pass" : "fail"}"}`,
  );
  const stopped = await stoppedAfter(40, quiz(100), { tutor, judge, concurrency: 1 });
  const done = stopped.rows.filter(({ missing }) => missing !== "not_run");
  const html = await page(stopped);
  expect(html).toContain(`${done.length} of its 200 rows are done`);
  expect(html).toContain(`Of ${done.length} rows, 1 lacked`);
  expect(html).not.toMatch(/not_run|\d\d missing/);
  const { estimate, lower, n } = (await summarize(stopped)).find((row) => row.tutor === "quiet");
  const cells = html.replace(/(\s*<[^>]*>)+/g, "|");
  expect(cells).toMatch(
    new RegExp(`quiet\\|pass_rate\\|${estimate.toFixed(3)}\\|\\[${lower.toFixed(3)}, [\\d.]+\\]\\|${n}\\|1\\|`),
  );
});

test("every benchmark gets its figures, and the same run gives the same bytes", async () => {
  const own = await runQuiz(await mockEndpoint(), { benchmark: quiz(3), out: scratchFile("x", "").concat("-run") });
  for (const run of [await runTutorBench(), await runClassroom(), own]) {
    const html = await page(run);
    expect(html).toContain("<svg");
    expect(html).not.toContain("No figure");
    expect(await page(run)).toBe(html);
  }
  await expect(report(own, { out: "manifest.json" })).rejects.toThrow("must end in .html");
});
