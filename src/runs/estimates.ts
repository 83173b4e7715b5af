import { groupDifference } from "../stats/differences.js";
import type { Estimate } from "../stats/estimate.js";
import type { Interval } from "../stats/interval.js";
import { meanInterval } from "../stats/mean-interval.js";
import type { SummaryOptions } from "./benchmark.js";
import type { Metric } from "./format.js";
import { type Cell, type Observation, rangeOf } from "./observations.js";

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
  const column = metric.over ?? metric.value;
  if (n === 0 && missing > 0 && cell.episodes.flat().every((row) => !row.missing && !(column in row))) {
    interval.warnings.push(`No row has a column "${column}", though no call failed.`);
  }
  const ifMissingWere = (value: number): number => ((estimate ?? 0) * n + value * missing) / (n + missing);
  return {
    ...toEstimate(cell, metric, interval),
    ...(missing > 0 &&
      range &&
      range[1] < Infinity &&
      !per && { bounds: { low: ifMissingWere(range[0]), high: ifMissingWere(range[1]) } }),
  };
}

/** The mean of the values on side "a" less that on side "b". */
export function gapInterval(
  rows: Pick<Observation, "cluster" | "value" | "side">[],
  range: [number, number],
  options: SummaryOptions,
): Interval {
  return groupDifference(rows, {
    ...options,
    value: "value",
    group: "side",
    a: "a",
    b: "b",
    cluster: "cluster",
    range,
  });
}
