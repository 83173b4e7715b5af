import { type DotChartOptions, dotChart } from "../../figures/dot-chart.js";
import type { Chart } from "../../figures/frame.js";
import type { Estimate } from "../../stats/estimate.js";
import { InputError } from "../../tables/input-error.js";

const LABELS = {
  net_accuracy_gain: "Accuracy gained over placebo",
  frequency_correct: "Interrupts correct work",
  answer_leakage: "Gives the answer away",
};

/**
 * Draws what each teacher or policy gains beside what it costs, in one condition (default "standard"). The gain is over
 * all episodes, so that teachers who speak rarely and often can be compared. Takes the options of `dotChart`.
 *
 * @example await saveFigure(tradeOffChart(await summarize("runs/policies")), "trade-off.pdf");
 */
export function tradeOffChart(
  estimates: readonly Estimate[],
  { condition = "standard", ...options }: DotChartOptions & { condition?: string } = {},
): Chart {
  const panels = Object.keys(LABELS);
  const rows = estimates.filter(
    ({ metric, group, versus }) =>
      panels.includes(metric) && !versus && group.condition === condition && Object.keys(group).length === 1,
  );
  if (rows.length === 0)
    throw new InputError(`the estimates hold no ${panels.join(", ")} in the ${condition} condition`);
  return dotChart(rows, { ...options, order: { panels, ...options.order }, labels: { ...LABELS, ...options.labels } });
}
