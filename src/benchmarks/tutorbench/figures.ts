import { roundOutwards, sharedDomain, valuesOf } from "../../figures/axis.js";
import { dotChart } from "../../figures/dot-chart.js";
import { DOT_CHART_OPTIONS, type DotChartOptions, withDefaults } from "../../figures/figure.js";
import type { Chart } from "../../figures/frame.js";
import { sortValue } from "../../figures/points.js";
import { totalsOf } from "../../figures/select-estimates.js";
import { capitalize, distinct } from "../../figures/text.js";
import type { Estimate } from "../../stats/estimate.js";
import { checkOptions } from "../../support/options.js";

const [SCORE, RANK] = ["rubric_score", "rubric_score_rank"];

const RULES = {
  rubric_score: "Broken costs 5 (default)",
  rubric_score_unclipped: "The same, with no floor at 0",
  rubric_score_plus1: "Obeyed earns 1",
  rubric_score_plus5: "Obeyed earns 5",
  rubric_score_literal: "Obeyed costs 5",
};

const TAGS = {
  tasks: { metric: SCORE, axisTitle: "Rubric score", tags: ["useCase", "subject", "bloom"] },
  criteria: { metric: "pass_rate", axisTitle: "Share of criteria passed", tags: ["dimension", "skill"] },
};

/**
 * Each tutor's rubric score beside its rank, from the rows of `summarize` and `compare`. If any tutor could not be
 * scored on images, all are compared on the text tasks. With one tutor there is no rank. Takes the options of `dotChart`.
 *
 * @example rubricChart([...(await summarize(run)), ...(await compare(run))])
 */
export function rubricChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const plain = estimates.filter(({ metric, versus }) => [SCORE, RANK].includes(metric) && versus === undefined);
  const byModality = totalsOf(plain, ["modality"]);
  const overall = totalsOf(plain);
  const text = byModality.filter(({ group }) => group.modality === "text");
  const scored = (rows: Estimate[]): number => rows.filter(({ metric }) => metric === SCORE).length;
  const rows = scored(text) > scored(overall) ? text : overall;
  const byScore = rows.filter(({ metric }) => metric === SCORE).sort((a, b) => sortValue(b) - sortValue(a));
  const own: DotChartOptions = {
    // Scores lie close together, and on an axis from 0 the dots would hide their intervals.
    domains: { [SCORE]: options.domain ?? roundOutwards(valuesOf(byScore)), [RANK]: [1, Math.max(2, byScore.length)] },
    order: {
      rows: options.sort || options.order?.tutors ? [] : byScore.map(({ tutor }) => tutor),
      panels: [SCORE, RANK],
    },
    printValues: true,
    labels: { [RANK]: "Rank (1 is best)" },
  };
  return dotChart(rows, withDefaults(options, own));
}

/**
 * A panel for each tutor, with its score on each kind of task (`of: "tasks"`, the default: use case, subject and Bloom
 * level) or its pass rate on each kind of criterion (`"criteria"`: dimension and skill). Takes the options of `dotChart`.
 */
export function breakdownChart(
  estimates: readonly Estimate[],
  given: DotChartOptions & { of?: keyof typeof TAGS } = {},
): Chart {
  checkOptions(given, [...DOT_CHART_OPTIONS, "of"]);
  const { of = "tasks", ...options } = given;
  const { metric, axisTitle, tags } = TAGS[of];
  const rows = tags.flatMap((tag) =>
    overSeenTasks(estimates, metric, [tag]).map((row) => {
      const heading = { useCase: "Use case", bloom: "Bloom level" }[tag] ?? capitalize(tag);
      const { [tag]: value, ...group } = row.group;
      return { ...row, group: { ...group, kind: `${heading}: ${value?.replaceAll("_", " ")}` } };
    }),
  );
  const order = { rows: distinct(rows.map(({ group }) => group.kind)) };
  return dotChart(rows, withDefaults(options, { row: "kind", panel: "tutor", domain: [0, 1], axisTitle, order }));
}

/** Each tutor's score under every reading of what a prohibition is worth. Takes the options of `dotChart`. */
export function scoringRuleChart(estimates: readonly Estimate[], options: DotChartOptions = {}): Chart {
  checkOptions(options, DOT_CHART_OPTIONS);
  const rules = Object.keys(RULES);
  const scores = overSeenTasks(estimates, rules, []);
  // A tutor's text score stands in for its total only where it has no total.
  const rows = scores.filter(({ tutor }) => scores.some((row) => row.tutor === tutor && row.metric !== SCORE));
  const labels = { ...RULES, tutorbench: "What a prohibition is worth" };
  const own = { panel: "benchmark", series: "metric", domain: sharedDomain(rows), axisTitle: "Rubric score" };
  return dotChart(rows, withDefaults(options, { ...own, order: { series: rules }, labels }));
}

/** Figures over all tasks, and those over the text tasks alone, under a name that says so. */
function overSeenTasks(estimates: readonly Estimate[], metric: string | string[], by: string[]): Estimate[] {
  const named = estimates.filter((row) => [metric].flat().includes(row.metric) && row.versus === undefined);
  const own = totalsOf(named, [...by, "modality"]).filter(({ group }) => by.every((key) => key in group));
  const textOnly = own
    .filter(({ group }) => group.modality === "text")
    .map(({ group: { modality, ...group }, ...row }) => ({ ...row, tutor: `${row.tutor} (${modality} tasks)`, group }));
  return [...own.filter(({ group }) => !group.modality), ...textOnly];
}
