import { checkChoice } from "../stats/columns.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import type { ChartData } from "./chart-data.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, type Figure, planFigure } from "./figure.js";
import type { Chart } from "./frame.js";
import type { Line } from "./references.js";
import { drawRows } from "./row-marks.js";
import { stackedBars } from "./stacked-bars.js";

/** Options of {@link barChart}. */
export type BarChartOptions = DotChartOptions & {
  /** Stacks each row's series. "ordinal" shades them from light to dark, in the order of `order.series`. */
  stack?: boolean | "ordinal";
};

const MOST_LINES = 3;

/**
 * Draws each estimate as a dot with its interval: tutors down the side, a panel for each metric, and a colour and
 * shape for each mode or other group. More than six series get a row each. People are drawn over the models.
 *
 * Throws an `InputError` for no estimates, two estimates in one place, or a value outside `domain`.
 *
 * @example await saveFigure(dotChart(await summarize(run), { title: "Pilot" }), "pilot.pdf");
 */
export function dotChart(data: ChartData, options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  return drawRows(planRows(data, options), "dots");
}

/**
 * A `dotChart` in which each row's dots are linked, to show a change: from one prompt to another, or before and after.
 *
 * @example pairChart(estimates, { series: "mode", order: { series: ["plain", "aware"] } })
 */
export function pairChart(data: ChartData, options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  return drawRows(planRows(data, options), "pairs");
}

/**
 * Bars with their values and intervals, grouped by row or, with `stack`, laid end to end. Throws as `dotChart` does,
 * and for a `domain` without 0.
 *
 * @example barChart(ratings, { series: "label", stack: "ordinal", order: { series: ["No", "Partly", "Yes"] } })
 */
export function barChart(data: ChartData, given: BarChartOptions = {}): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "stack"]);
  const { stack = false, ...options } = given;
  checkChoice("`stack`", stack, [false, true, "ordinal"]);
  const figure = stack ? planFigure(data, options, { mostSeries: Infinity }) : planRows(data, options);
  if (figure.domains.some(([low, high]) => low > 0 || high < 0))
    throw new InputError("bars start at 0, so `domain` must hold it; for a narrower range use `dotChart`");
  return stack ? stackedBars(figure, stack === "ordinal") : drawRows(figure, "bars");
}

/** Plans a chart with names down the side. */
function planRows(data: ChartData, options: DotChartOptions): Figure {
  // People with a value in every row are a series like the models', where colour tells tutors apart.
  const areTutorsApart = (options.row ?? "tutor") === "tutor" || options.panel === "tutor";
  const overlays = (lines: Line[]): boolean => {
    const across = lines.filter(({ rows }) => !rows).length;
    return across === lines.length ? across <= MOST_LINES : across === 0 && areTutorsApart;
  };
  return planFigure(data, options, { overlays });
}
