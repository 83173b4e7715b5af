import { checkOptions } from "../../support/options.js";
import type { Estimate } from "../estimate.js";
import { type DrawSummary, summarizeDraws } from "./draws.js";
import { FAMILIES } from "./families.js";
import type { MixedModelFit } from "./fit.js";
import { flagged } from "./warnings.js";

/** How to label the rows made from a fit. Defaults: "mixed model", the response's name, "all" and the fit's source. */
export type EstimateLabels = Partial<Pick<Estimate, "benchmark" | "metric" | "tutor" | "source">>;

export const LABEL_OPTIONS = ["benchmark", "metric", "tutor", "source"] as const;

/** One level's departure from the fixed effects, on the scale of the link. */
export type GroupEffect = { group: string; level: string; term: string; warning?: string } & DrawSummary;

/** One posterior quantity as an `Estimate` that carries the fit's warnings. */
export function toEstimate(
  fit: MixedModelFit,
  { mean, lower, upper }: DrawSummary,
  group: Record<string, string>,
  quantity: string,
  labels: EstimateLabels,
): Estimate {
  return {
    benchmark: labels.benchmark ?? "mixed model",
    metric: labels.metric ?? fit.design.responseName,
    tutor: labels.tutor ?? "all",
    group,
    estimate: mean,
    lower,
    upper,
    n: fit.n,
    missing: fit.missing,
    method: `${quantity}, from the ${fit.family} model ${fit.formula}`,
    source: labels.source ?? fit.source ?? "measured",
    interval: "credible",
    level: fit.level,
    warnings: [...fit.warnings],
  };
}

/** A fit's terms as `Estimate` rows, named in `group.term`. Each carries the fit's warnings. */
export function termEstimates(fit: MixedModelFit, labels: EstimateLabels = {}): Estimate[] {
  checkOptions(labels, LABEL_OPTIONS);
  const quantity = `posterior mean of the term (${FAMILIES[fit.family].link} link)`;
  return fit.summary.map((row) => toEstimate(fit, row, { term: row.term }, quantity, labels));
}

/** Each group level's effects, such as every item's difficulty, summarised from `fit.effectDraws`. */
export function groupEffects(fit: MixedModelFit): GroupEffect[] {
  const labels = fit.design.groupings.flatMap(({ name: group, levels, columns }) =>
    levels.flatMap((level) => columns.map(({ name: term }) => ({ group, level, term }))),
  );
  const rows = labels.map((label, at) => {
    const draws = fit.effectDraws.map(({ effects }) => effects[at]!);
    return { ...label, ...summarizeDraws(draws, fit.level) };
  });
  return flagged(rows, fit.converged);
}
