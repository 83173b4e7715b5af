import { quantileSorted } from "simple-statistics";
import { normalProbability, normalQuantile } from "./quantiles.js";
import { total } from "./sample.js";

/** The replicates on which the statistic is defined, in ascending order. */
export function sortDefined(replicates: Float64Array): Float64Array {
  return replicates.filter(Number.isFinite).sort();
}

/** The sample standard deviation of the replicates. */
export function standardError(replicates: Float64Array): number {
  const mean = total(replicates) / replicates.length;
  const deviations = replicates.map((replicate) => replicate - mean);
  return Math.sqrt(total(deviations, 2) / Math.max(1, replicates.length - 1));
}

/** The percentile limits that lie `critical` normal deviates either side. */
export function percentileLimits(sorted: Float64Array, critical: number): [number, number] {
  return [atDeviate(sorted, -critical), atDeviate(sorted, critical)];
}

/** Efron's (1987) bias-corrected and accelerated limits, given each unit's jackknife influence. Ties count half. */
export function bcaLimits(
  sorted: Float64Array,
  critical: number,
  estimate: number,
  influences: Float64Array,
): [number, number] {
  const rounding = 1e-12 * Math.max(Math.abs(sorted[0]!), Math.abs(sorted.at(-1)!));
  let below = 0;
  for (const replicate of sorted)
    below += Math.abs(replicate - estimate) <= rounding ? 0.5 : Number(replicate < estimate);
  const bias = normalQuantile(Math.min(sorted.length - 0.5, Math.max(0.5, below)) / sorted.length);
  const acceleration = total(influences, 3) / (6 * total(influences, 2) ** 1.5) || 0;
  const limit = (deviate: number): number =>
    atDeviate(sorted, bias + (bias + deviate) / Math.max(1e-9, 1 - acceleration * (bias + deviate)));
  return [limit(-critical), limit(critical)];
}

/** Each unit's influence, from the statistic without it. Units without which it is undefined have none. */
export function jackknifeInfluences(leftOut: Float64Array): Float64Array {
  const defined = leftOut.filter(Number.isFinite);
  const mean = total(defined) / defined.length;
  return defined.map((value) => ((defined.length - 1) / defined.length) * (mean - value));
}

function atDeviate(sorted: Float64Array, deviate: number): number {
  return quantileSorted(sorted as unknown as number[], normalProbability(deviate));
}
