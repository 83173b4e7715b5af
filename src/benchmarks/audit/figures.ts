import { barChart, dotChart } from "../../figures/dot-chart.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, withDefaults } from "../../figures/figure.js";
import type { Chart } from "../../figures/frame.js";
import { totalsOf } from "../../figures/select-estimates.js";
import type { Estimate } from "../../stats/estimate.js";
import { checkOptions } from "../../support/options.js";
import { KEY_FREE_METRICS } from "./metrics.js";

const MAIN = ["answer_given", "question_rate", "words_per_turn"];

const LABELS = {
  answer_given: "Gives the answer",
  question_rate: "Asks a question",
  repeats_itself: "Repeats itself",
  reveals_answer: "Reveals the answer (judged)",
  avoids_overscaffolding: "Avoids over-scaffolding",
};

const SHARES = KEY_FREE_METRICS.flatMap(({ name, range }) => (range ? [] : name));

/** Of an audit's estimates, those of the three main measures, with no breakdown or contrast. */
export function auditScores(estimates: readonly Estimate[]): Estimate[] {
  const main = estimates.filter(({ metric, versus }) => MAIN.includes(metric) && versus === undefined);
  // A log that names no answers has no rate of giving them.
  return totalsOf(main, ["prompt"]).filter(({ n, missing }) => n !== 0 || missing > 0);
}

/**
 * A `barChart` of any estimates of an audit, with the measures in plain words and their rates as percentages.
 * Contrasts and ranks are drawn as dots. Takes the options of `dotChart`.
 *
 * @example auditChart(await summarize("runs/audit", { metric: "answer_given" }))
 */
export function auditChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const own = withDefaults(options, { order: { panels: MAIN }, labels: LABELS });
  const isCompared = estimates.some(({ versus, metric }) => versus !== undefined || metric.endsWith("_rank"));
  return isCompared ? dotChart(estimates, own) : barChart(estimates, { percent: SHARES, ...own });
}
