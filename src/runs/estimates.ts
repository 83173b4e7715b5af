import type { Estimate } from "../stats/estimate.js";
import type { Interval } from "../stats/interval.js";
import { meanInterval } from "../stats/mean-interval.js";
import type { SummaryOptions } from "./benchmark.js";
import type { Metric } from "./format.js";
import type { Cell, Observation } from "./observations.js";

/** An interval as an `Estimate` of a cell. Compute it with `cluster: "cluster"`; the unit's name is filled in here. */
export function toEstimate(
  { about, unit }: Pick<Cell, "about" | "unit">,
  metric: Pick<Metric, "name" | "group">,
  { estimate, lower, upper, n, missing, clusters, level, method, warnings }: Interval,
): Estimate {
  const { benchmark, tutor, group, warnings: cautions = [], ...rest } = about;
  // JSON has no infinity, and an unbounded limit is no limit.
  const finite = (limit: number | null): number | null => (Number.isFinite(limit) ? limit : null);
  return {
    benchmark,
    metric: metric.name,
    tutor,
    group: { ...group, ...metric.group },
    estimate,
    lower: finite(lower),
    upper: finite(upper),
    n,
    missing,
    method: method.replace(/by cluster$/, `by ${unit}`),
    ...rest,
    interval: "confidence",
    level,
    clusters,
    ...(cautions.length + warnings.length > 0 && { warnings: [...cautions, ...warnings] }),
  };
}

export function rangeOf({ range = [0, 1] }: Metric): [number, number] | undefined {
  return range ? [range[0], range[1] ?? Infinity] : undefined;
}

/** A metric's estimate in a cell, with its interval clustered by the independent unit. */
export function estimateMean(
  cell: Cell,
  metric: Metric,
  observations: Observation[],
  options: SummaryOptions,
): Estimate {
  const range = rangeOf(metric);
  const per = observations.some(({ per }) => per !== null && Math.abs(per - 1) > 1e-9) ? "per" : undefined;
  const interval = meanInterval(observations, { ...options, value: "value", per, cluster: "cluster", range });
  const { estimate, n, missing } = interval;
  const ifMissingWere = (value: number): number => ((estimate ?? 0) * n + value * missing) / (n + missing);
  return {
    ...toEstimate(cell, metric, interval),
    ...(missing > 0 &&
      range &&
      range[1] < Infinity &&
      !per && { bounds: { low: ifMissingWere(range[0]), high: ifMissingWere(range[1]) } }),
  };
}
