// The options of the functions that read a run. The compiler holds each schema's names to those of the function's type,
// and the command of the same name takes its flags and help from the schema.
import { z } from "zod";
import type { Binned, Filters, Question } from "../analysis/question.js";
import type { Benchmark } from "../definition/benchmark.js";
import type { VerdictDeclaration } from "../definition/verdicts.js";
import type { TutorSpec } from "../runner/policies.js";
import { INTERVAL_METHODS } from "../stats/intervals/interval.js";
import { oneOrMore, option, required, textOr } from "../support/validate.js";

export const benchmarkOption = z.object({
  benchmark: option(textOr<Benchmark>(), "the file that defines your own benchmark", "file"),
});

export const intervalOptions = z.object({
  method: option(z.enum(INTERVAL_METHODS), "interval method: corrected (default), percentile, bca or wald"),
  level: option(z.number(), "interval coverage (default: 0.95)", "fraction"),
  resamples: option(z.int(), "for methods that resample (default: 10000)"),
  seed: option(z.int(), "for methods that resample (default: 1)"),
});

const estimating = { ...intervalOptions.shape, ...benchmarkOption.shape };
const detail = option(z.boolean(), "include breakdowns");
const items = option(
  z.enum(["shared", "all"]),
  "shared (default): the items that every tutor has; all: each tutor's own",
  "which",
);
const between = option(z.enum(["tutors", "conditions"]), "tutors or conditions (default: both)", "what");
const adjust = option(z.enum(["holm", "none"]), "holm (default), or none for one contrast chosen beforehand", "method");
const verdicts = z.custom<VerdictDeclaration>().optional();

const versus = option(z.string(), "subtract only this tutor, or a condition such as mode=plain", "tutor");

export const questionOptions = z.object({
  metric: option(oneOrMore(z.string()), "only this metric"),
  by: option(
    oneOrMore(textOr<Binned>()),
    "a result for each value; words/4 makes quartiles, words:100,200 cuts",
    "column",
  ),
  where: z.custom<Filters>().optional(),
  cluster: option(z.string(), "the column that names the independent unit", "column"),
  value: option(oneOrMore(z.string()), "the column of scores (default for a table: score)", "column"),
  column: z.custom<Question["column"]>().optional(),
  baseline: option(z.string(), "a table's column to subtract from the value, such as a pre-test", "column"),
  missingWhere: z.custom<Filters>().optional(),
  range: z.custom<Question["range"]>().optional(),
  better: option(z.enum(["higher", "lower"]), "which end of the value is good: higher (default) or lower", "end"),
});

export const summarizeOptions = z.object({ ...questionOptions.shape, detail, items, ...estimating });

const contrasting = {
  versus,
  margin: option(z.number(), "the largest difference that does not matter; within it is equivalent", "size"),
  between,
  adjust,
};

export const compareOptions = z.object({ ...questionOptions.shape, ...contrasting, detail, ...estimating });

export const checkCommandOptions = z.object({
  ...questionOptions.shape,
  metric: option(oneOrMore(z.string()), "the metric that must not get worse"),
  margin: required(z.number(), "the smallest loss that matters, such as 0.05", "size"),
  allowMissing: option(z.boolean(), "pass with missing rows, if it would whatever values they had"),
  ...estimating,
});

export const differencesOptions = z.object({
  ...questionOptions.shape,
  per: option(z.enum(["item", "cluster"]), "a row for each item (default) or cluster", "unit"),
  versus,
  between,
  detail,
  ...benchmarkOption.shape,
});

export const itemsNeededOptions = z.object({
  difference: option(z.number(), "the smallest difference that matters (default: 0.05)", "size"),
  power: option(z.number(), "the chance of detecting it (default: 0.8)", "fraction"),
  level: option(z.number(), "one minus the test's error rate (default: 0.95)", "fraction"),
  ...questionOptions.shape,
  versus,
  between,
  detail,
  ...benchmarkOption.shape,
});

export const loadLabelsOptions = z.object({
  labels: option(oneOrMore(z.string()), "people's labels, besides the run's labels.jsonl", "file"),
  verdict: option(z.string(), "the verdict or score that the labels are about, if they do not say"),
  rater: option(oneOrMore(z.string()), "a column that holds one rater's labels", "column"),
  column: option(z.record(z.string(), z.string()), "the heading for item, tutor, rater or label", "part=heading"),
  scale: z.custom<(string | number)[]>().optional(),
  range: questionOptions.shape.range,
  verdicts,
  ...benchmarkOption.shape,
});

export const checkJudgesOptions = z.object({
  ...loadLabelsOptions.omit({ benchmark: true }).shape,
  simulated: z.custom<boolean>().optional(),
  ...estimating,
});

export const sampleOptions = z.object({
  size: option(z.int(), "episodes in the sample (default: 100)"),
  seed: option(z.int(), "fixes the sample (default: 1)"),
  verdict: option(z.string(), "ask only for this verdict or score (default: all)"),
  verdicts,
  ...benchmarkOption.shape,
});

export const labelSheetOptions = z.object({
  out: required(z.string(), "a new .csv file", "file"),
  ...sampleOptions.shape,
});

export const verifyOptions = z.object({
  tutor: option(oneOrMore(textOr<TutorSpec>()), "a tutor that is your own policy, as it was given to run", "policy"),
  estimates: option(
    z.string(),
    "also check the estimates in this exported .jsonl file, made with the options below",
    "file",
  ),
  items,
  adjust,
  ...estimating,
});

export const exportOptions = z.object({
  out: required(z.string(), "a .csv, .jsonl, .parquet, .md or .tex table, or a .pdf, .svg or .png figure", "path"),
  table: option(z.enum(["estimates", "comparisons", "rows"]), "estimates (default), comparisons or rows"),
  ...questionOptions.shape,
  ...contrasting,
  detail: option(z.boolean(), "include breakdowns in .md and .tex, and in comparisons"),
  items,
  width: option(
    z.union([z.number(), z.string()]),
    "fit a .tex table or a figure to acl, acl-wide, neurips, apa or pixels",
  ),
  labels: option(z.record(z.string(), z.string()), "what to print for a tutor, metric or condition", "name=text"),
  notes: z.custom<boolean | string[]>().optional(),
  columns: option(oneOrMore(z.string()), "what a table sets side by side: tutor, or a key such as mode", "key"),
  percent: option(z.boolean(), "print a table's fractions as percentages"),
  digits: option(z.int(), "decimal places in a table"),
  bold: option(z.boolean(), "in a table, bold the tutors that are not found to be behind another"),
  ...estimating,
});

export const withoutTextOptions = z.object({
  out: required(z.string(), "a new folder", "dir"),
  keepIds: option(z.boolean(), "in the copy without text, keep the ids of items, lessons and participants"),
  ...benchmarkOption.shape,
});

export const reportOptions = z.object({
  out: option(z.string(), "the .html file (default: beside the run folder)", "file"),
  ...questionOptions.pick({ metric: true, by: true, where: true, cluster: true }).shape,
  ...contrasting,
  items,
  ...estimating,
});

export const importOptions = z.object({
  out: required(z.string(), "the run folder; importing into it again adds what is new", "dir"),
  data: option(z.string(), "the items that the results are about", "path"),
  ...benchmarkOption.shape,
});
