import { extent } from "simple-statistics";
import type { Estimate } from "../stats/estimate.js";
import { type EstimateLabels, LABEL_OPTIONS, termEstimates } from "../stats/mixed/estimates.js";
import type { MixedModelFit } from "../stats/mixed/fit.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import type { Domain } from "./axis.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, planFigure, withDefaults } from "./figure.js";
import { CHART_OPTIONS, type Chart, type ChartOptions, contentWidth, displayName, frame } from "./frame.js";
import type { Histogram } from "./histogram.js";
import { drawRows } from "./row-marks.js";
import { capitalize, formatNumber } from "./text.js";

/** An estimate with the values or posterior draws behind it, where they are known. */
export type Distribution = Estimate & { values?: readonly number[] };

/** Options of {@link distributionChart}. */
export type DistributionChartOptions = DotChartOptions & {
  /** Bins of equal width across `domain`, or else across each estimate's own values. Default 30. */
  bins?: number;
};

const MOST_BINS = 500;
// Keeps a value such as 0.3 in the bin that it opens.
const ROUNDING = 1e-9;

/**
 * A `dotChart` with a histogram of each estimate's `values` behind its dot. Each series gets its own row.
 * Throws as `dotChart` does, and for a value that is not a number within `domain`.
 *
 * @example distributionChart([{ ...estimate, values: [0.1, 0.4, 0.5] }], { domain: [0, 1], bins: 10 })
 */
export function distributionChart(distributions: readonly Distribution[], given: DistributionChartOptions = {}): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "bins"]);
  const { bins = 30, ...options } = given;
  if (!Number.isInteger(bins) || bins < 1 || bins > MOST_BINS)
    throw new InputError(`bins is ${bins}; give a whole number from 1 to ${MOST_BINS}`);
  const rows = distributions.map(({ values = [], ...estimate }) =>
    values.length > 0 ? { ...estimate, histogram: histogramOf(values, bins, options.domain) } : estimate,
  );
  const own = withDefaults(options, { caption: ["Each histogram is scaled to its own peak."] });
  // Histograms in one row would overlap, and people keep theirs.
  return drawRows(planFigure(rows, own, { mostSeries: 1 }), "dots");
}

function histogramOf(values: readonly number[], bins: number, domain: Domain | undefined): Histogram {
  const [from, to] = domain ?? extent([...values]);
  const counts = new Array<number>(bins).fill(0);
  for (const value of values) {
    if (!(Number.isFinite(value) && value >= from && value <= to))
      throw new InputError(`the value ${value} does not lie from ${from} to ${to}; drop it or widen the domain`);
    (counts[Math.min(bins - 1, Math.floor(((value - from) / (to - from || 1)) * bins + ROUNDING))] as number)++;
  }
  return { from, to, counts };
}

const DRAWS_IN_A_TRACE = 250;
const AXIS_ROOM = 40;

/** A fit's terms as `termEstimates` gives them, each with its posterior draws as `values`. */
export function termPosteriors(fit: MixedModelFit, labels: EstimateLabels = {}): Distribution[] {
  checkOptions(labels, LABEL_OPTIONS);
  return termEstimates(fit, labels).map((row) => ({ ...row, values: fit.draws[row.group.term as string]?.flat() }));
}

/**
 * Posterior distributions with their means and credible intervals: a panel for each term, and a row for each `tutor`
 * label, which can name a model. Rows without draws, such as published ones, get a dot and interval alone.
 *
 * @example posteriorChart(termPosteriors(fit, { tutor: "With teacher effects" }))
 */
export function posteriorChart(posteriors: readonly Distribution[], options: DistributionChartOptions = {}): Chart {
  checkOptions(options, [...DOT_CHART_OPTIONS, "bins"]);
  const rows = posteriors.map(({ tutor }) => tutor);
  return distributionChart(posteriors, { panel: "term", ...options, order: { rows, ...options.order } });
}

/**
 * One term's draws in order, a line for each chain, thinned to 250 each. Chains that have mixed cannot be told apart.
 * Pass `source: "simulated"` for a fit to simulated rows. Throws an `InputError` for a term that the fit lacks.
 *
 * @example traceChart(fit, { term: "agent[llm]:condition[oracle]" })
 */
export function traceChart(
  fit: MixedModelFit,
  given: ChartOptions & Pick<EstimateLabels, "source"> & { term: string },
): Chart {
  checkOptions(given, [...CHART_OPTIONS, "source", "term"]);
  const { term, source = "measured", ...options } = given;
  const summary = fit.summary.find((row) => row.term === term);
  if (!summary) throw new InputError(`the fit has no term "${term}"; it has ${Object.keys(fit.draws).join(", ")}`);
  const step = Math.ceil(fit.sampler.draws / DRAWS_IN_A_TRACE);
  const values = (fit.draws[term] ?? []).flatMap((draws, chain) =>
    draws.flatMap((value, draw) => (draw % step === 0 ? { chain: `Chain ${chain + 1}`, draw, value, source } : [])),
  );
  const series = { field: "chain", type: "nominal", title: null, legend: { symbolType: "stroke" } } as const;
  const view = {
    width: contentWidth(options) - AXIS_ROOM,
    height: 110,
    mark: { type: "line", strokeWidth: 0.6, aria: false },
    encoding: {
      x: { field: "draw", type: "quantitative", title: "Draw after warm-up", axis: { grid: false, tickCount: 5 } },
      y: { field: "value", type: "quantitative", title: displayName("term", term, options), scale: { zero: false } },
      color: series,
    },
  } as const;
  const caption = [
    `${capitalize(source)}. Model: ${fit.formula}. n = ${fit.n}; missing: ${fit.missing}. One draw in ${step} is shown.`,
    `Over all draws: R-hat ${formatNumber(summary.rhat)}, bulk ESS ${Math.round(summary.essBulk)}, ` +
      `tail ESS ${Math.round(summary.essTail)}, divergences ${fit.divergences}.`,
    ...fit.warnings,
  ];
  const note = `${capitalize(source)}. R-hat ${formatNumber(summary.rhat)}.${fit.warnings.length > 0 ? " See warning in caption." : ""}`;
  return frame({ vconcat: [view] }, { values, note, caption }, options);
}
