import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkJudges, loadLabels, writeLabelSheet } from "../../src/api/judging.js";
import { importResults } from "../../src/api/sharing.js";
import { cellMeans, fitMixedModel } from "../../src/index.js";
import { krippendorffAlpha } from "../../src/stats/agreement/agreement.js";
import { predictionPoweredMean } from "../../src/stats/intervals/prediction-powered.js";
import { tutorlab } from "../support/cli.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";

const LOG = JSON.parse(readFileSync("test/fixtures/imports/inspect/large.json", "utf8"));
const IDS = Array.from({ length: 40 }, (_, at) => at + 1);
const RATED = IDS.slice(0, 20);
const clip = (value) => Math.max(1, Math.min(5, value));
const ana = (id) => 1 + ((id * 7) % 5);
const ben = (id) => clip(ana(id) + (id % 3) - 1);
const lenient = (id) => clip(ana(id) + (id % 2));
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** A run from a log as Inspect writes it, with the scores that `scoresOf` gives each sample. */
async function imported(scoresOf, { epochs = 1 } = {}) {
  const samples = IDS.flatMap((id) =>
    Array.from({ length: epochs }, (_, at) => {
      const scores = Object.entries(scoresOf(id)).map(([name, value]) => [name, { value }]);
      return { ...LOG.samples[0], id, epoch: at + 1, scores: Object.fromEntries(scores) };
    }),
  );
  const spec = { ...LOG.eval, config: { epochs }, dataset: { sample_ids: IDS } };
  const log = scratchFile("log.json", JSON.stringify({ ...LOG, eval: spec, samples, reductions: [] }));
  return (await importResults(log, { out: scratchFolder() })).folder;
}

const sheet = (heading, lines) => scratchFile("ratings.csv", [heading, ...lines].join("\n"));
const long = (typed: (rating: number) => unknown = String) =>
  sheet(
    "Sample ID,Model,Rater,Rating,Notes",
    RATED.flatMap((id) => [`${id},larger,Ana,${typed(ana(id))},`, `${id},mockllm/larger,Ben,${typed(ben(id))},`]),
  );
const wide = () =>
  sheet(
    "sample_id,model,score,Ana,Ben",
    RATED.map((id) => [id, "larger", lenient(id), ana(id), ben(id)].join()),
  );
const byMetric = (estimates) => Object.fromEntries(estimates.map((row) => [row.metric, row]));
const people = (id) => (ana(id) + ben(id)) / 2;

test("ratings by sample id and model check an imported score, whether long or with a column for each rater", async () => {
  const folder = await imported((id) => ({ quality: lenient(id) }));
  const estimates = await checkJudges(folder, { labels: long() });
  const found = byMetric(estimates);
  const alpha = (units) => krippendorffAlpha(units, { metric: "interval" });
  expect(found.human_alpha.estimate).toBeCloseTo(alpha(RATED.map((id) => [ana(id), ben(id)])), 12);
  const pairs = RATED.flatMap((id) => [ana, ben].map((rater) => [rater(id), lenient(id)]));
  expect(found.human_judge_alpha).toMatchObject({ estimate: expect.closeTo(alpha(pairs), 12), clusters: 20 });
  expect(found.human_judge_gap.estimate).toBeCloseTo(mean(RATED.map((id) => lenient(id) - people(id))), 12);
  const rows = IDS.map((id) => ({ judge: lenient(id), people: id <= 20 ? people(id) : null }));
  const expected = predictionPoweredMean(rows, { label: "people", prediction: "judge" });
  expect(found.corrected_quality.estimate).toBeCloseTo(expected.estimate as number, 12);
  expect(found.human_judge_kappa).toBeUndefined();

  const { stdout } = await tutorlab(["judges", folder, "--labels", wide(), "--rater=Ana", "--rater=Ben", "--json"]);
  expect(JSON.parse(stdout)).toEqual(JSON.parse(JSON.stringify(estimates)));
  await expect(checkJudges(folder, { labels: wide() })).rejects.toThrow('among "score", "Ana", "Ben"');
});

test("ratings on another scale than the judge's are refused until the scale is given", async () => {
  const folder = await imported((id) => ({ graded: lenient(id) > 3 ? "C" : "I" }));
  await expect(checkJudges(folder, { labels: long() })).rejects.toThrow(
    /line 2: "3" is not a score for graded.*0 to 1/,
  );
  const { stdout } = await tutorlab(["judges", folder, "--labels", long(), "--scale", "1,2,3,4,5", "--json"]);
  const gaps = RATED.map((id) => Number(lenient(id) > 3) - (people(id) - 1) / 4);
  expect(byMetric(JSON.parse(stdout)).human_judge_gap.estimate).toBeCloseTo(mean(gaps), 12);

  const scale = ["awful", "poor", "fair", "good", "great"];
  const inWords = { labels: long((rating) => scale[rating - 1]?.toUpperCase()), scale };
  expect(JSON.parse(JSON.stringify(await checkJudges(folder, inWords)))).toEqual(JSON.parse(stdout));
  const labels = await loadLabels(folder, inWords);
  expect(labels).toHaveLength(40);
  expect(labels.find(({ item, rater }) => item === "hints/1" && rater === "Ana")).toMatchObject({
    tutor: "mockllm/larger",
    topic: "a",
    verdict: "graded",
    graded: 1,
    label: "fair",
  });
});

test("the ratings go straight into an ordinal model, which knows that a mock model's run is simulated", async () => {
  const rows = await loadLabels(await imported((id) => ({ quality: lenient(id) })), { labels: long() });
  const fit = await fitMixedModel(rows, { formula: "label ~ rater", family: "ordinal", chains: 1, draws: 200 });
  expect(fit.n).toBe(40);
  const [first] = cellMeans(fit);
  expect(first).toMatchObject({ group: { rater: "Ana" }, source: "simulated", estimate: expect.closeTo(3, 0) });
});

test("a score of unknown range is not squeezed into a scale that it exceeds", async () => {
  const folder = await imported((id) => ({ quality: 2 * ana(id) }));
  const options = { labels: long(), scale: [1, 2, 3, 4, 5] };
  expect(byMetric(await checkJudges(folder, { labels: long() })).human_judge_gap.warnings.join()).toContain(
    "People gave 1 to 5, and the judge 2 to 10",
  );
  await expect(checkJudges(folder, options)).rejects.toThrow("give their `range`");
  await expect(checkJudges(folder, { ...options, range: [1, 5] })).rejects.toThrow("runs from 2 to 10");
  const found = byMetric(await checkJudges(folder, { ...options, range: [2, 10] }));
  expect(found.human_judge_gap.estimate).toBeCloseTo(mean(RATED.map((id) => ana(id) - ben(id))), 12);
});

test("passes and fails get kappa and F1, and a failed grade is missing", async () => {
  const folder = await imported((id) => ({ graded: id === 1 ? null : id <= 12 ? "C" : "I" }));
  const lines = RATED.map((id) => `${id},${id <= 10 ? "Pass" : "I"}`);
  const found = byMetric(await checkJudges(folder, { labels: sheet("id,ok", lines), column: { label: "ok" } }));
  expect(found.human_judge_agreement).toMatchObject({ estimate: expect.closeTo(17 / 19, 12), n: 19, missing: 1 });
  expect(found.human_judge_f1.estimate).toBeCloseTo(18 / 20, 12);
  expect(found.human_judge_gap).toMatchObject({ estimate: expect.closeTo(2 / 19, 12), missing: 1 });
});

test("a rating must single out its score, model and epoch, which counts from 1", async () => {
  const folder = await imported((id) => ({ quality: ana(id), brief: id % 2 }), { epochs: 2 });
  await expect(checkJudges(folder, { labels: long() })).rejects.toThrow("`verdict` which of quality, brief");
  const verdict = "quality";
  await expect(checkJudges(folder, { labels: long(), verdict })).rejects.toThrow('give its "epoch"');
  const stranger = sheet("sample,model,epoch,rating", ["1,large,1,3"]);
  await expect(checkJudges(folder, { labels: stranger, verdict })).rejects.toThrow("its tutors are mockllm/larger");
  const labels = sheet("sample,epoch,rating", ["1,2,3", "2,1,4"]);
  expect(await loadLabels(folder, { labels, verdict })).toMatchObject([
    { item: "hints/1", repeat: 1, label: 3 },
    { item: "hints/2", repeat: 0, label: 4 },
  ]);
  const metrics = (await checkJudges(folder, { labels, verdict })).map(({ metric }) => metric);
  expect(metrics.filter((name) => name.startsWith("corrected"))).toEqual(["corrected_quality"]);
});

test("an imported run gives a blind sheet, whose answers come back", async () => {
  const folder = await imported((id) => ({ quality: ana(id), brief: id % 2 }));
  const tasks = await writeLabelSheet(folder, { out: join(scratchFolder(), "ana.csv"), size: 5, verdict: "quality" });
  expect(tasks).toHaveLength(5);
  expect(tasks[0]).toMatchObject({ choices: ["1", "2", "3", "4", "5"], material: expect.stringContaining("Reply:") });
  const labels = tasks.map((task, id) => ({ id, case: task.case, verdict: task.verdict, label: 2 }));
  expect(await loadLabels(folder, { labels })).toHaveLength(5);
});
