import { expect, onTestFinished, test, vi } from "vitest";
import { reportMissing } from "../../src/cli/print.js";
import { loadRun, run } from "../../src/index.js";
import { stratifiedOrder } from "../../src/store/plan.js";
import { momentsFile, scripted, scriptedJudge, student } from "../benchmarks/moments/fixtures.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { coverageWhenStopped, sortedFile, stoppedAfter, TRUTH } from "./sorted-file.js";

const played = ({ rows }) => rows.filter(({ missing }) => !missing);
const tutors = (...labels) => labels.map((label) => ({ label, reply: () => "Hint." }));

test("a run stopped early on an easy-to-hard file estimates the whole file", { tags: "slow" }, async () => {
  const { covered, estimate } = await coverageWhenStopped({ trials: 20, lessons: 60, calls: 200, concurrency: 8 });
  expect(covered).toBeGreaterThanOrEqual(0.85);
  expect(Math.abs(estimate - TRUTH)).toBeLessThan(0.06);
});

test("a stop keeps the sample that a limit would choose, not the short episodes, and rows stay in the file's order", async () => {
  const benchmark = sortedFile(1, 60);
  const stopped = await stoppedAfter(300, benchmark, { concurrency: 32 });
  const kept = played(stopped).map(({ item }) => item);
  const limited = await run(benchmark, { out: scratchFolder(), tutor: tutors("tutor"), limit: kept.length });
  expect(kept.length).toBeGreaterThan(0);
  expect(kept).toEqual(limited.rows.map(({ item }) => item));
  expect(stopped.rows.map(({ item }) => item)).toEqual(benchmark.loadItems().map(({ id }) => id));
});

test("tutors and conditions advance together, also when they were added one at a time", async () => {
  const benchmark = { ...sortedFile(1, 60), conditions: [{ mode: "plain" }, { mode: "aware" }] };
  const out = scratchFolder();
  await stoppedAfter(1, benchmark, { out, tutor: tutors("a") });
  const rows = played(await stoppedAfter(400, benchmark, { out, tutor: tutors("a", "b") }));
  const counts = ["a", "b"].flatMap((tutor) =>
    ["plain", "aware"].map((mode) => rows.filter((row) => row.tutor === tutor && row.mode === mode).length),
  );
  expect(Math.min(...counts)).toBeGreaterThan(10);
  expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
});

test("many small strata get their share of an early stop", () => {
  const items = Array.from({ length: 400 }, (_, index) => ({ id: `${index}`, stratum: index < 200 ? "" : `${index}` }));
  const first = stratifiedOrder(items, { seed: 1, stratumOf: ({ stratum }) => stratum }).slice(0, 100);
  expect(Math.abs(first.filter(({ stratum }) => stratum).length - 50)).toBeLessThan(10);
});

test("an episode that awaits only the last stage says so", async () => {
  const stop = new AbortController();
  const models = { tutor: scripted("a", () => "Why?"), student: student(), judge: scriptedJudge() };
  const options = { out: scratchFolder(), data: momentsFile(4), mode: "plain", ...models };
  const onProgress = ({ done }) => done === 4 && stop.abort();
  await expect(run("moments", { ...options, onProgress, signal: stop.signal })).rejects.toThrow(/abort/);
  const stopped = await loadRun(options.out);
  expect(stopped.rows).toMatchObject(Array(4).fill({ missing: "not_run", missingDetail: "awaits strategies" }));
  const printed = vi.spyOn(console, "error").mockImplementation(() => undefined);
  onTestFinished(() => printed.mockRestore());
  stopped.rows[3].missingDetail = null;
  expect(reportMissing(stopped)).toBe(true);
  expect(printed.mock.calls.flat()).toEqual([
    "Pending: 3 of 4 rows are played, and each awaits strategies",
    "Pending: 1 of 4 rows are not yet run",
  ]);
});
