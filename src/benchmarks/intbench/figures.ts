import { pairingKey } from "../../analysis/observations.js";
import type { Run } from "../../definition/benchmark.js";
import { sharedDomain } from "../../figures/axis.js";
import { type DistributionChartOptions, distributionChart } from "../../figures/distribution-chart.js";
import { dotChart } from "../../figures/dot-chart.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, withDefaults } from "../../figures/figure.js";
import { type Chart, displayName } from "../../figures/frame.js";
import { selectEstimates } from "../../figures/select-estimates.js";
import { distinct } from "../../figures/text.js";
import type { Estimate } from "../../stats/estimate.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { checkOptions } from "../../support/options.js";
import { TAXONOMIES } from "./categories/taxonomy.js";
import type { IntBenchRow } from "./episode/row.js";

const CONDITIONS = {
  standard: "Standard",
  oracle: "Oracle",
  oracle_minus_standard: "Oracle minus standard",
  stop_and_answer: "Stop and answer",
  problem_context: "After the attempt alone",
  intervention_context: "After the taught episode",
};

const LABELS = {
  ...CONDITIONS,
  frequency: "Steps in",
  frequency_correct: "Steps in on correct work",
  frequency_incorrect: "Steps in on wrong work",
  relative_timing: "Share of work seen first",
  helpful_rate: "Helped: wrong to right",
  harmful_rate: "Harmed: right to wrong",
  helpfulness: "Helped less harmed",
  placebo_helpfulness: "The same with no message",
  net_helpfulness: "The message's own effect",
  transfer: "Accuracy gained on a new problem",
  "all models": "All models",
  none: "No teacher",
  teaser: "teasers",
  human_comparison: "people and models on the same problems",
};

const NAMES = { order: { panels: Object.keys(LABELS), series: Object.keys(CONDITIONS) }, labels: LABELS };

const TRADE_OFF = {
  net_accuracy_gain: "Accuracy gained over placebo",
  frequency_correct: "Interrupts correct work",
  answer_leakage: "Gives the answer away",
};

// More teachers than this are hard to tell apart within a row.
const MOST_SERIES = 3;

/**
 * A `dotChart` of Int-Bench estimates, with metrics and conditions in plain words. Estimates of several domains get a
 * row for each teacher and domain.
 *
 * @example intbenchChart(selectEstimates(estimates, { metric: ["frequency", "relative_timing"], by: ["condition"] }))
 */
export function intbenchChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const named = withDefaults(options, NAMES);
  if (distinct(estimates.map(({ group }) => group.domain)).length === 1) return dotChart(estimates, named);
  const rows = estimates.map(({ group: { domain, ...group }, ...row }) => {
    const names = [displayName("tutor", row.tutor, named), displayName("domain", domain ?? "", named)];
    return { ...row, group, ...(domain !== undefined && { tutor: names.join(", ") }) };
  });
  return dotChart(rows, { ...named, order: { rows: rows.map(({ tutor }) => tutor).sort(), ...named.order } });
}

/**
 * When each teacher speaks: a histogram of its anchored messages over the student's work, in each condition, behind
 * the mean from `estimates`, which are the run's own. Takes the options of `distributionChart`.
 *
 * @example timingChart(await summarize(run), { run })
 */
export function timingChart(estimates: readonly Estimate[], given: DistributionChartOptions & { run: Run }): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "bins", "run"]);
  const { run, ...options } = given;
  const cells = groupBy(run.rows as IntBenchRow[], ({ tutor, condition }) => JSON.stringify([tutor, condition]));
  const rows = selectEstimates(estimates, { metric: "relative_timing", by: ["condition"] }).map((row) => {
    const timed = cells.get(JSON.stringify([row.tutor, row.group.condition]))?.filter(({ anchored }) => anchored) ?? [];
    // Several judges give an episode several rows.
    const episodes = groupBy(timed, pairingKey);
    return { ...row, values: [...episodes.values()].flatMap(([first]) => first?.relativeTiming ?? []) };
  });
  const axisTitle = "Share of the student's work seen before speaking";
  return distributionChart(
    rows,
    withDefaults(options, { ...NAMES, panel: "condition", domain: [0, 1], bins: 10, axisTitle }),
  );
}

/**
 * The share of messages in each category of a taxonomy: `"strategy"` (the default) or `"reveal"`. It takes a run's
 * estimates, or the published ones of the study with people. Takes the options of `dotChart`.
 *
 * @example messageChart(published("intbench"), { taxonomy: "reveal" })
 */
export function messageChart(
  estimates: readonly Estimate[],
  given: DotChartOptions & { taxonomy?: keyof typeof TAXONOMIES } = {},
): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "taxonomy"]);
  const { taxonomy = "strategy", ...options } = given;
  const [metric, by] = [`${taxonomy}_share`, ["condition", "category"]];
  const all = [
    ...selectEstimates(estimates, { metric, by }),
    ...selectEstimates(estimates, { metric, by, where: { study: "human_comparison", domain: "teaser" } }),
  ];
  const isSilent = ({ n, missing }: Estimate): boolean => n === 0 && missing === 0;
  const rows = all.filter((row) => !isSilent(row));
  const silent = distinct(all.filter(isSilent).map(({ tutor, group }) => `${tutor} (${group.condition})`));
  const areFew = distinct(rows.map(({ tutor }) => tutor)).length <= MOST_SERIES;
  const names = Object.fromEntries(TAXONOMIES[taxonomy].categories.map(({ id, name }) => [id, name]));
  const own = {
    ...NAMES,
    row: "category",
    sort: "value" as const,
    panel: areFew ? "condition" : "tutor",
    domain: sharedDomain(rows),
    axisTitle: "Share of messages",
    labels: { ...LABELS, ...names },
    caption: silent.length > 0 ? [`Sent no message: ${silent.join(", ")}.`] : [],
  };
  return dotChart(rows, withDefaults(options, own));
}

/**
 * Draws what each teacher or policy gains beside what it costs, in one condition (default "standard"). The gain is over
 * all episodes, so that teachers who speak rarely and often can be compared. Takes the options of `dotChart`.
 *
 * @example await saveFigure(tradeOffChart(await summarize("runs/policies")), "trade-off.pdf");
 */
export function tradeOffChart(
  estimates: readonly Estimate[],
  given: DotChartOptions & { condition?: string } = {},
): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "condition"]);
  const { condition = "standard", ...options } = given;
  const panels = Object.keys(TRADE_OFF);
  const rows = selectEstimates(estimates, { metric: panels, where: { condition } }).filter(({ versus }) => !versus);
  if (rows.length === 0)
    throw new InputError(`the estimates hold no ${panels.join(", ")} in the ${condition} condition`);
  return dotChart(rows, withDefaults(options, { order: { panels }, labels: TRADE_OFF }));
}
