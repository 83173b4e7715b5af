import type { Run } from "../definition/benchmark.js";
import {
  type CheckJudgesOptions,
  checkJudgesOf,
  type LabelledRow,
  type LabelsOptions,
  labelledRows,
  openSample,
  type SampleOptions,
} from "../judging/check-judges.js";
import { askOnce, type LabelTask, writeSheet } from "../judging/label-sample.js";
import type { Estimate } from "../stats/estimate.js";
import { checkOptions } from "../support/options.js";
import { namesOf } from "../support/validate.js";
import { type BenchmarkOption, resolveRun } from "./open-run.js";
import { checkJudgesOptions, labelSheetOptions, loadLabelsOptions, sampleOptions } from "./options.js";

/**
 * Checks a run's judges: their agreement, whether one favours its own model and, given people's labels, agreement with
 * people and the headline scores corrected for judge error. The correction holds only if the labelled episodes are a
 * random sample, such as `sampleForLabelling` gives. Throws an `InputError` for a label that does not fit the run.
 * See docs/judges.md.
 *
 * @example await checkJudges("runs/pilot", { labels: ["ana.csv", "ben.csv"] })
 */
export async function checkJudges(
  source: Run | string,
  options: CheckJudgesOptions & BenchmarkOption = {},
): Promise<Estimate[]> {
  checkOptions(options, namesOf(checkJudgesOptions));
  const { benchmark, ...rest } = options;
  return checkJudgesOf(await resolveRun(source, benchmark), rest);
}

/**
 * A row for each label that a person gave: the columns of its episode, with `verdict`, `rater` and `label`. A rating stays
 * on its rater's own scale. It reads labels as `checkJudges` does, and throws an `InputError` if there are none.
 *
 * @example
 * const rows = await loadLabels("runs/hints", { labels: "ratings.xlsx" });
 * await fitMixedModel(rows, { formula: "label ~ tutor + (1 | item / tutor) + (1 | rater)", family: "ordinal" });
 */
export async function loadLabels(
  source: Run | string,
  options: LabelsOptions & BenchmarkOption = {},
): Promise<LabelledRow[]> {
  checkOptions(options, namesOf(loadLabelsOptions));
  const { benchmark, ...rest } = options;
  return labelledRows(await resolveRun(source, benchmark), rest);
}

/**
 * A seeded random sample of a run's episodes, as questions for a rater that show neither the tutor's name nor the
 * judge's verdict. Throws an `InputError` if the run holds nothing to judge.
 *
 * @example await sampleForLabelling("runs/pilot", { size: 60 })
 */
export async function sampleForLabelling(
  source: Run | string,
  options: SampleOptions & BenchmarkOption = {},
): Promise<LabelTask[]> {
  checkOptions(options, namesOf(sampleOptions));
  const { benchmark, ...rest } = options;
  return (await openSample(await resolveRun(source, benchmark), rest)).tasks;
}

/**
 * Writes the questions of `sampleForLabelling` to a CSV file with empty `label` and `rater` columns, and returns them.
 * A question that several episodes share has one row. No cell can act as a formula.
 * Throws an `InputError` rather than replace a file, which may hold someone's labels.
 */
export async function writeLabelSheet(
  source: Run | string,
  options: SampleOptions & { out: string } & BenchmarkOption,
): Promise<LabelTask[]> {
  checkOptions(options, namesOf(labelSheetOptions));
  const { benchmark, ...rest } = options;
  const sample = await openSample(await resolveRun(source, benchmark), rest);
  const tasks = askOnce(sample.run, sample.tasks);
  await writeSheet(tasks, options.out);
  return tasks;
}
