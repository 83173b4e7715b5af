import { sharedDomain } from "../../figures/axis.js";
import { dotChart, pairChart } from "../../figures/dot-chart.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, withDefaults } from "../../figures/figure.js";
import { type Chart, displayName } from "../../figures/frame.js";
import { sortValue } from "../../figures/points.js";
import { selectEstimates, totalsOf } from "../../figures/select-estimates.js";
import { PEOPLE } from "../../figures/series-style.js";
import { capitalize, distinct } from "../../figures/text.js";
import { MOMENT_STRATEGIES } from "../../judging/codebooks/strategies.js";
import type { Estimate } from "../../stats/estimate.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { checkOptions } from "../../support/options.js";
import { MODES } from "./options.js";

const RANKING_METRICS = ["appropriate_scaffolding", "appropriate_rigor"];
const METRICS = [...RANKING_METRICS, "avoids_overscaffolding"];
const HELPS = "helps_at_all";
const SHARE_OF_MOMENTS: DotChartOptions = { domain: [0, 1], axisTitle: "Share of moments" };

const LABELS = {
  avoids_overscaffolding: "Avoids over-scaffolding",
  [HELPS]: "Helps at all",
  plain: "Plain prompt",
  aware: "Evaluation-aware prompt",
  oracle: "Oracle prompt",
  any: "Real lesson",
  human: "Human tutors",
};
const NAMES: DotChartOptions = { order: { panels: METRICS, series: MODES }, labels: LABELS };

/**
 * Of TutorMoments estimates, those of the three main metrics by tutor and mode, with no breakdown or contrast. Unlabelled
 * lessons have only `avoids_overscaffolding`, which silence would win, so `helps_at_all` then comes with it.
 */
export function momentsScores(estimates: readonly Estimate[]): Estimate[] {
  const wanted = estimates.some(({ metric }) => RANKING_METRICS.includes(metric)) ? METRICS : [...METRICS, HELPS];
  return totalsOf(
    estimates.filter(({ metric, versus }) => wanted.includes(metric) && versus === undefined),
    ["mode"],
  );
}

/**
 * Draws the three TutorMoments metrics for each tutor and mode, from published estimates, measured ones or both.
 * A tutor's modes are linked, and human tutors are a line over the models. Tutors are ordered as on the benchmark's website, by the mean of
 * scaffolding and rigor with the evaluation-aware prompt. Takes the options of `dotChart`.
 *
 * @example await saveFigure(momentsChart(published("moments")), "leaderboard.pdf");
 */
export function momentsChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const scores = momentsScores(estimates);
  const tutors = scores.filter(({ tutor, source }) => tutor !== PEOPLE || source !== "published");
  if (tutors.length === 0) throw new InputError(`the estimates hold no tutor's ${METRICS.join(", ")}`);
  const rank = (name: string): number => {
    const ranked = tutors.filter(
      ({ tutor, metric, group }) => tutor === name && group.mode === "aware" && RANKING_METRICS.includes(metric),
    );
    const values = ranked.filter(({ estimate }) => estimate !== null).map(sortValue);
    return values.length < RANKING_METRICS.length ? -1 : values.reduce((sum, value) => sum + value) / values.length;
  };
  // The chart's own order serves for tutors without these scores.
  const rows = distinct(tutors.map(({ tutor }) => tutor))
    .filter((name) => rank(name) >= 0)
    .sort((a, b) => rank(b) - rank(a));
  const isOrdered = options.sort !== undefined || options.order?.tutors !== undefined;
  const own = withDefaults(options, { ...SHARE_OF_MOMENTS, ...(!isOrdered && { sort: "value", order: { rows } }) });
  return pairChart(scores, withDefaults(own, NAMES));
}

/**
 * A `dotChart` of any TutorMoments estimates, with the modes in their usual order and under their full names. A
 * contrast of two modes is named after both.
 *
 * @example modesChart(selectEstimates(estimates, { metric: "discrimination", by: ["mode"] }))
 */
export function modesChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const named = withDefaults(options, NAMES);
  const nameOf = (mode: string): string => displayName("mode", mode, named);
  const rows = estimates.map((row) => {
    const { versus, ...rest } = row;
    if (!versus?.startsWith("mode=")) return row;
    const mode = `${nameOf(row.group.mode ?? "")} − ${nameOf(versus.slice("mode=".length))}`;
    return { ...rest, group: { ...row.group, mode } };
  });
  return dotChart(rows, named);
}

/**
 * Each tutor's profile over the 13 strategies, in a panel of its own on a shared axis, with human tutors marked in each. Takes
 * published estimates, measured ones or both, and the options of `dotChart`.
 *
 * @example await saveFigure(strategyChart(published("moments")), "strategies.pdf");
 */
export function strategyChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const shares = [["strategy"], ["strategy", "mode"]]
    .flatMap((by) => selectEstimates(estimates, { metric: "strategy_share", by }))
    .map((row) => ({ ...row, group: { mode: "recorded", ...row.group } }));
  const names = MOMENT_STRATEGIES.map(({ id, name }) => [id, name]);
  const own = {
    row: "strategy",
    panel: "tutor",
    domain: sharedDomain(shares),
    axisTitle: "Share of actions",
    order: { rows: MOMENT_STRATEGIES.map(({ id }) => id) },
    labels: { ...Object.fromEntries(names), recorded: "Real lesson" },
    caption: [...groupBy(MOMENT_STRATEGIES, ({ orientation }) => orientation)].map(
      ([orientation, own]) => `${capitalize(orientation)}: ${own.map(({ name }) => name).join("; ")}.`,
    ),
  };
  return modesChart(shares, withDefaults(options, own));
}

/**
 * The three main metrics as scored by a judge that is told what teachers wanted, and by the blind judge, which is not.
 * Takes the options of `dotChart`.
 */
export function blindingChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const rows = Object.entries({ told: "", blind: "blind_" }).flatMap(([scorer, prefix]) =>
    selectEstimates(estimates, { metric: METRICS.map((name) => prefix + name), by: ["mode"] }).map((row) => ({
      ...row,
      metric: row.metric.slice(prefix.length),
      tutor: `${displayName("tutor", row.tutor, options)}, ${row.group.mode}`,
      group: { scorer },
    })),
  );
  const labels = { told: "Judge told what teachers wanted", blind: "Blind judge" };
  return pairChart(rows, withDefaults(withDefaults(options, { ...SHARE_OF_MOMENTS, labels }), NAMES));
}
