import { quantileSorted } from "simple-statistics";
import type { Limits, Settings } from "./interval.js";
import { criticalValue, exactUpperLimit, normalProbability, normalQuantile } from "./quantiles.js";
import { clamp, type Range, total } from "./sample.js";

/** A statistic that has been bootstrapped. */
export type Resampled = {
  estimate: number;
  replicates: Float64Array;
  /** The statistic without each unit, stratum by stratum. */
  jackknife(): Float64Array[];
  strata: number;
  effectiveCount: number;
  range: Range;
  /** What the statistic would be if a `share` of the population, missed by the sample, were as bad or good as can be. */
  extremes?(share: number): number[];
};

/** Limits from bootstrap replicates. Those on which the statistic is undefined are left out. */
export function bootstrapLimits(resampled: Resampled, { method, level }: Settings): Limits {
  const { estimate, range, effectiveCount, strata } = resampled;
  const sorted = resampled.replicates.filter(Number.isFinite).sort();
  if (sorted.length < 2) throw new RangeError("The statistic is undefined on the resamples. It needs more data.");
  const mean = total(sorted) / sorted.length;
  const isConstant = sorted.at(-1)! - sorted[0]! <= rounding(sorted);
  const se = isConstant
    ? 0
    : Math.sqrt(
        total(
          sorted.map((value) => value - mean),
          2,
        ) /
          (sorted.length - 1),
      );
  const wald = (critical: number): number[] => [estimate - critical * se, estimate + critical * se];
  const critical = criticalValue(level);
  const degrees = effectiveCount - strata;
  let held: readonly number[];
  if (method === "percentile") held = [atDeviate(sorted, -critical), atDeviate(sorted, critical)];
  else if (method === "bca") held = bcaLimits(sorted, critical, resampled);
  else if (method === "wald") held = wald(critical);
  else if (degrees < 1 - 1e-9 || (isConstant && range[1] - range[0] === Infinity)) held = range;
  else {
    // Hesterberg's (2015) expansion makes up for the bootstrap's narrowness in small samples.
    const expanded = criticalValue(level, degrees) * Math.sqrt(effectiveCount / degrees);
    const unseen = exactUpperLimit(0, effectiveCount, level);
    const extremes = resampled.extremes?.(unseen) ?? range.map((end) => estimate + unseen * (end - estimate));
    held = [...wald(expanded), ...bcaLimits(sorted, expanded, resampled), ...extremes.filter(Number.isFinite)];
  }
  return {
    estimate,
    lower: clamp(Math.min(...held), range),
    upper: clamp(Math.max(...held), range),
    se,
    effectiveCount,
  };
}

/** Efron's (1987) bias-corrected and accelerated limits. Replicates that tie with the estimate count half. */
function bcaLimits(sorted: Float64Array, critical: number, { estimate, jackknife }: Resampled): number[] {
  const tie = rounding(sorted);
  const below = total(sorted.map((value) => (Math.abs(value - estimate) <= tie ? 0.5 : Number(value < estimate))));
  const bias = normalQuantile(clamp(below, [0.5, sorted.length - 0.5]) / sorted.length);
  const influences = jackknife().map((leftOut) => {
    const defined = leftOut.filter(Number.isFinite);
    const mean = total(defined) / defined.length;
    return defined.map((value) => (1 - 1 / defined.length) * (mean - value));
  });
  const moment = (power: 2 | 3): number => total(influences.map((stratum) => total(stratum, power)));
  const acceleration = moment(3) / (6 * moment(2) ** 1.5) || 0;
  return [bias - critical, bias + critical].map((deviate) =>
    atDeviate(sorted, bias + deviate / Math.max(1e-9, 1 - acceleration * deviate)),
  );
}

function rounding(sorted: Float64Array): number {
  return 1e-12 * Math.max(Math.abs(sorted[0]!), Math.abs(sorted.at(-1)!));
}

function atDeviate(sorted: Float64Array, deviate: number): number {
  return quantileSorted(sorted as unknown as number[], normalProbability(deviate));
}
