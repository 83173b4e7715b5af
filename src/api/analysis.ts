import { extname } from "node:path";
import { type CheckOptions, type CheckResult, checkResults } from "../analysis/check.js";
import { type CompareOptions, compareRun } from "../analysis/compare.js";
import { type DifferencesOptions, differencesIn, type UnitDifference } from "../analysis/differences.js";
import { type ItemsNeededOptions, itemsNeededFrom } from "../analysis/items-needed.js";
import type { Question, ResolvedSource, Results, ScoreRows } from "../analysis/question.js";
import { type SummarizeOptions, summarizeRun } from "../analysis/summarize.js";
import type { Run } from "../definition/benchmark.js";
import { readable } from "../figures/readable.js";
import type { Estimate } from "../stats/estimate.js";
import { forCell } from "../support/cell-value.js";
import { InputError } from "../support/errors.js";
import { isFolder } from "../support/folders.js";
import { checkOptions } from "../support/options.js";
import { namesOf } from "../support/validate.js";
import { type BenchmarkSource, builtInBenchmarkOf } from "./find-benchmark.js";
import { type BenchmarkOption, resolveRun } from "./open-run.js";
import {
  checkCommandOptions,
  compareOptions,
  differencesOptions,
  itemsNeededOptions,
  summarizeOptions,
} from "./options.js";

/**
 * Every metric of some runs or tables of scores, for each tutor and condition, with 95% intervals clustered by lesson or problem. Missing rows
 * are counted beside each estimate and never scored. Unless they are still to come or met an outage, the interval allows
 * for the best and the worst that they could have been. Tutors are scored on the items that they share.
 *
 * Throws an `InputError` that lists the known ones for an unknown column or metric. See docs/analysis.md.
 *
 * @example await summarize("runs/pilot", { metric: "rubric_score", by: "subject" })
 * @example await summarize("scores.csv", { value: "passed", cluster: "lesson" })
 */
export async function summarize(
  source: Results,
  options: Question & SummarizeOptions & BenchmarkOption = {},
): Promise<Estimate[]> {
  checkOptions(options, namesOf(summarizeOptions));
  const { benchmark, ...rest } = options;
  return forCell(await summarizeRun(await resolveResults(source, benchmark), rest));
}

/**
 * Paired differences between tutors within each condition, and between the conditions of each tutor, on the episodes
 * that both sides have. Each is `tutor` (in `group`) minus `versus`. Its `finding`, `p` and interval come from one
 * procedure, clustered by lesson or problem and with Holm's correction over one metric's contrasts of one kind under
 * one judge. Tutor "all tutors" has a condition's pooled effect. With `by`, rows named `<metric>_interaction` say whether
 * a contrast differs between the groups. Rows named `<metric>_rank` follow, where rank 1 has the best value. The result
 * is empty if there is nothing to compare. Throws an `InputError` for runs that share no judge.
 *
 * @example await compare(["runs/old", "runs/new"], { metric: "rubric_score", margin: 0.02 })
 */
export async function compare(
  source: Results,
  options: Question & CompareOptions & BenchmarkOption = {},
): Promise<Estimate[]> {
  checkOptions(options, namesOf(compareOptions));
  const { benchmark, ...rest } = options;
  return forCell(await compareRun(await resolveResults(source, benchmark), rest));
}

/**
 * For each contrast of means in a pilot run, how many items it takes to detect `difference`, in rows named
 * `<metric>_items_needed`. They count the items that the metric applies to, with the pilot's repeats and as many items
 * to a lesson or problem. The interval shows how uncertain the pilot leaves that number.
 *
 * @example await itemsNeeded("runs/pilot", { difference: 0.1, power: 0.9 })
 */
export async function itemsNeeded(
  source: Results,
  options: ItemsNeededOptions & BenchmarkOption = {},
): Promise<Estimate[]> {
  checkOptions(options, namesOf(itemsNeededOptions));
  const { benchmark, ...rest } = options;
  return forCell(await itemsNeededFrom(await resolveResults(source, benchmark), rest));
}

/**
 * Each item's or cluster's part in each contrast that `compare` makes, the largest part first. The rows have no interval.
 *
 * @example (await differences("runs/pilot", { metric: "rubric_score", per: "cluster" })).slice(0, 5)
 */
export async function differences(
  source: Results,
  options: DifferencesOptions & BenchmarkOption = {},
): Promise<UnitDifference[]> {
  checkOptions(options, namesOf(differencesOptions));
  const { benchmark, ...rest } = options;
  return differencesIn(await resolveResults(source, benchmark), rest);
}

/**
 * Whether `next` is worse than `base`, paired by item. The verdict is "no worse" if every interval rules out a loss of
 * `margin`, and no row is missing or unpaired. It is "worse" if some interval shows a loss that may reach the margin,
 * and otherwise "cannot tell". Throws an `InputError` for an unknown metric, or for results with different judges.
 *
 * @example (await check("runs/main", "runs/branch", { metric: "rubric_score", margin: 0.05 })).verdict
 */
export function check(
  base: Run | string | ScoreRows,
  next: Run | string | ScoreRows,
  options: CheckOptions & BenchmarkOption,
): Promise<CheckResult>;
/** Whether the tutors that an audit asked are worse than its recorded turns. */
export function check(run: Run | string, options: CheckOptions & BenchmarkOption): Promise<CheckResult>;
export async function check(...given: unknown[]): Promise<CheckResult> {
  const results = given.slice(0, given.length > 2 ? 2 : 1) as (Run | string | ScoreRows)[];
  const options = given[results.length] as CheckOptions & BenchmarkOption;
  checkOptions(options, namesOf(checkCommandOptions));
  const { benchmark, ...rest } = options;
  const sources = (await Promise.all(results.map((one) => resolveResults(one, benchmark)))).flat();
  if (sources.length > results.length)
    throw new InputError("check takes one base and one new result, not lists of them");
  return checkResults(sources, rest);
}

/** Estimates of one built-in benchmark as people should read them. */
export function readableBuiltIn(estimates: readonly Estimate[]): Estimate[] {
  return readable(estimates, builtInBenchmarkOf(estimates));
}

/** Tells runs from tables, and a list of sources from a list of rows. Reads only a run's manifest. */
export async function resolveResults(given: Results, benchmark?: BenchmarkSource): Promise<ResolvedSource[]> {
  const isList = Array.isArray(given) && given.length > 0 && given.every((one) => kindOf(one) !== undefined);
  const resolveOne = async (source: unknown): Promise<ResolvedSource> => {
    const kind = kindOf(source);
    if (kind === "run") return resolveRun(source as Run | string, benchmark);
    if (kind) return kind === "file" ? { path: source as string } : { records: source as ScoreRows };
    throw new InputError("give a run, the path of a run or a table, an array of rows, or a list of those");
  };
  return Promise.all((isList ? given : [given]).map(resolveOne));
}

function kindOf(source: unknown): "run" | "file" | "rows" | undefined {
  if (typeof source === "string") return extname(source) && !isFolder(source) ? "file" : "run";
  const { manifest, rows, objects, columns, values } = Object(source);
  if (manifest && rows) return "run";
  return Array.isArray(source) || typeof objects === "function" || (Array.isArray(columns) && Array.isArray(values))
    ? "rows"
    : undefined;
}
