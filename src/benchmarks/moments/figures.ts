import { type DotChartOptions, dotChart } from "../../figures/dot-chart.js";
import type { Chart } from "../../figures/frame.js";
import type { Estimate } from "../../stats/estimate.js";
import { InputError } from "../../tables/input-error.js";

const RANKING_METRICS = ["appropriate_scaffolding", "appropriate_rigor"];
const METRICS = [...RANKING_METRICS, "avoids_overscaffolding"];
const MODES = ["plain", "aware", "oracle"];

const LABELS = {
  avoids_overscaffolding: "Avoids over-scaffolding",
  plain: "Plain prompt",
  aware: "Evaluation-aware prompt",
  oracle: "Oracle prompt",
  human: "Human tutors",
};

/** Of TutorMoments estimates, those of the three main metrics by tutor and mode, with no breakdown or contrast. */
export function momentsScores(estimates: readonly Estimate[]): Estimate[] {
  return estimates.filter(
    ({ metric, group, versus }) =>
      METRICS.includes(metric) && versus === undefined && Object.keys(group).every((key) => key === "mode"),
  );
}

/**
 * Draws the three TutorMoments metrics for each tutor and mode, from published estimates, measured ones or both.
 * The published human baseline becomes a reference line. Tutors are ordered as on the benchmark's website, by the mean of
 * scaffolding and rigor with the evaluation-aware prompt. Takes the options of `dotChart`.
 *
 * @example await saveFigure(momentsChart(published("moments")), "leaderboard.pdf");
 */
export function momentsChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  const scores = momentsScores(estimates);
  const isBaseline = ({ tutor, source }: Estimate): boolean => tutor === "human" && source === "published";
  const tutors = scores.filter((row) => !isBaseline(row));
  if (tutors.length === 0) throw new InputError(`the estimates hold no tutor's ${METRICS.join(", ")}`);
  const rank = (name: string): number => {
    const ranked = tutors.filter(
      ({ tutor, metric, group }) => tutor === name && group.mode === "aware" && RANKING_METRICS.includes(metric),
    );
    const values = ranked.flatMap(({ estimate }) => estimate ?? []);
    return values.length < RANKING_METRICS.length ? -1 : values.reduce((sum, value) => sum + value) / values.length;
  };
  return dotChart(tutors, {
    references: scores.filter(isBaseline),
    domain: [0, 1],
    axisTitle: "Share of moments",
    ...options,
    order: {
      rows: [...new Set(tutors.map(({ tutor }) => tutor))].sort((a, b) => rank(b) - rank(a)),
      panels: METRICS,
      series: MODES,
      ...options.order,
    },
    labels: { ...LABELS, ...options.labels },
  });
}
