import type { ItemsOption, SummaryOptions } from "../definition/benchmark.js";
import type { Cell } from "../definition/cell.js";
import type { Estimate } from "../stats/estimate.js";
import { METHOD_OPTIONS } from "../stats/intervals/interval.js";
import { pickOptions } from "../support/options.js";
import { listOf, type OneOrMore } from "../support/validate.js";
import { estimateSeries } from "./estimates.js";
import { readBy } from "./groups.js";
import type { Question, ResolvedSource } from "./question.js";
import { checkMetricNames, noRowsError, openResults } from "./results.js";
import { eachTurnOnce } from "./scores.js";
import { shareItems } from "./shared-items.js";
import type { Source } from "./source.js";

/** Options of `summarize`, besides its {@link Question}. */
export type SummarizeOptions = SummaryOptions &
  ItemsOption & {
    /** Include breakdowns, such as the confusion matrix and strategy shares. Default true, unless `metric` or `by` is given. */
    detail?: boolean;
  };

/** See `summarize`. */
export async function summarizeRun(
  given: OneOrMore<ResolvedSource>,
  options: SummarizeOptions & Question = {},
): Promise<Estimate[]> {
  const names = listOf(options.metric);
  const { detail = !names && !listOf(options.by), items, where = {} } = options;
  const intervals = pickOptions(options, METHOD_OPTIONS);
  const isWhole = listOf(given)?.length === 1 && !listOf(options.by) && !options.cluster && !listOf(options.value);
  const question = { ...options, detail, gaps: true };
  const results = await openResults(given, question);
  const { run, cells, settled } = results.sources[0] as Source;
  // A benchmark's own estimates, its gaps among them, are of one run's whole cells.
  const hasOwn = isWhole && run?.benchmark?.estimates && Object.keys(where).every((name) => settled.has(name));
  const gaps = hasOwn ? run.benchmark?.gaps?.map(({ name }) => name) : [];
  const lacksItems = results.sources.some((source) => source.lacksItems);
  const byCell: Estimate[][] = [];
  for (const { scale, groups } of results.metrics.filter(({ scale }) => !gaps?.includes(scale.name))) {
    for (const series of groups().flatMap((group) =>
      shareItems(group, results.codes, { items: lacksItems ? "all" : items }),
    )) {
      byCell[series.position] ??= [];
      byCell[series.position]?.push(estimateSeries(eachTurnOnce(series), scale, intervals));
    }
  }
  const found = results.metrics.map(({ scale }) => scale.name);
  const needsDetail = detail || names?.some((name) => !found.includes(name)) === true;
  const own =
    (hasOwn && run.benchmark?.estimates?.(cells as Cell[], { ...intervals, items, detail: needsDetail })) || [];
  checkMetricNames(results, question, [...found, ...own.map(({ metric }) => metric)]);
  // A `by` column appears in `group` even if it names the judge, or the tutor under another heading.
  const by = readBy(options).map(({ column }) => column);
  const tutorHeading = by.find(
    (name) => name !== "tutor" && results.sources.some(({ tutorColumn }) => tutorColumn === name),
  );
  for (const { group, tutor, judge } of byCell.flat()) {
    if (tutorHeading) group[tutorHeading] = tutor;
    if (judge && by.includes("judge")) group.judge = judge;
  }
  const estimates = [...byCell.flat(), ...own.filter(({ metric }) => names?.includes(metric) ?? true)];
  if (estimates.length === 0 && (names || options.where)) throw noRowsError(results, question);
  return estimates;
}
