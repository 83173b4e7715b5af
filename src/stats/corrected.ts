import { criticalValue, exactUpperLimit } from "./quantiles.js";
import { type Sample, type Totals, total } from "./sample.js";

/** A mean that is added to a statistic, or subtracted from it. The samples of one statistic may share clusters. */
export type Term = { sample: Sample; sign: 1 | -1 };

/** A standard error, and how far the interval reaches below and above the estimate. */
export type Margins = { se: number; below: number; above: number };

/** Kish's effective number of units: their number if they are of equal size, and fewer otherwise. */
export function effectiveCount({ units, weight }: Sample): number {
  return weight ** 2 / total(units.weights, 2);
}

/**
 * Each unit's pull on the mean, scaled so that the squares sum to its variance. The scaling is that of CR2 (Bell and
 * McCaffrey, 2002) for clusters whose rows move together, which stays right when one cluster dwarfs the rest.
 */
function influences({ values, weights }: Totals, { mean, weight }: Sample): Float64Array {
  const concentration = total(weights, 2) / weight ** 2;
  return values.map((value, unit) => {
    const residual = value - mean * weights[unit]!;
    const kept = 1 - (2 * weights[unit]!) / weight + concentration;
    const isRounding = Math.abs(residual) <= 1e-12 * Math.abs(value);
    return isRounding || kept <= 0 ? 0 : residual / weight / Math.sqrt(kept);
  });
}

/** Each independent unit's pull on the signed sum of means. */
export function jointInfluences(terms: readonly Term[]): Float64Array {
  const byUnit = new Map<number, number>();
  for (const { sample, sign } of terms) {
    influences(sample.units, sample).forEach((pull, unit) => {
      byUnit.set(sample.ids[unit]!, (byUnit.get(sample.ids[unit]!) ?? 0) + sign * pull);
    });
  }
  return new Float64Array(byUnit.values());
}

/** How far one unseen unit of average size could move the mean: to the range's end, or else the furthest value seen. */
function unseenPull({ rows, units, mean, range }: Sample, direction: number): number {
  let distance = Math.abs(range[direction > 0 ? 1 : 0] - mean);
  if (distance === Infinity) {
    distance = rows.values.reduce((furthest, value, row) => {
      const weight = rows.weights[row]!;
      return weight > 0 ? Math.max(furthest, direction * (value / weight - mean)) : furthest;
    }, 0);
  }
  return distance / units.weights.reduce((count, weight) => count + Math.sign(weight), 0);
}

/** The margin in the worst case, where every cluster is a single coin toss between the ends of the range. */
function widestMargin(sample: Sample, direction: number, level: number): number {
  const [low, high] = sample.range;
  const distance = Math.abs((direction > 0 ? high : low) - sample.mean);
  if (high - low === Infinity) return distance;
  const share = Math.max(0, 1 - distance / (high - low));
  return (exactUpperLimit(share, effectiveCount(sample), level) - share) * (high - low);
}

/**
 * The default interval for a signed sum of means. Like Wilson's (1927), it holds the values that a test would not
 * reject, given the variance that each value implies. docs/statistics.md gives the method and its measured coverage.
 */
export function correctedMargins(terms: readonly Term[], level: number): Margins {
  const pulls = jointInfluences(terms);
  const [variance, thirdMoment] = [total(pulls, 2), total(pulls, 3)];
  const rowVariance = total(terms.map(({ sample }) => total(influences(sample.rows, sample), 2)));
  const degrees = Math.min(...terms.map(({ sample }) => effectiveCount(sample))) - 1;
  const critical = criticalValue(level, Math.max(1, degrees));
  // Clusters that happen to agree must not make the interval narrower than independent rows would.
  const squaredMargin = Math.max(critical ** 2 * variance, criticalValue(level) ** 2 * rowVariance);

  const margin = (direction: number): number => {
    const widest = total(terms.map(({ sample, sign }) => widestMargin(sample, direction * sign, level)));
    const unseen = Math.max(...terms.map(({ sample, sign }) => unseenPull(sample, direction * sign)));
    const isConstant = rowVariance === 0 && terms.some(({ sample }) => sample.range[1] - sample.range[0] === Infinity);
    if (degrees < 1e-9 || isConstant || variance + unseen === 0) return widest;
    // The rate at which the variance grows as the mean moves this way, with one unseen unit counted in.
    const growth = (direction * thirdMoment + unseen ** 3) / (variance + unseen ** 2);
    // In full, a shrinking variance gives Wilson's dips in coverage near the ends; two thirds tracks the exact limit.
    const shift = (critical ** 2 * (growth < 0 ? (2 / 3) * growth : growth)) / 2;
    return Math.min(widest, shift + Math.sqrt(shift ** 2 + squaredMargin));
  };
  return { se: Math.sqrt(variance), below: margin(-1), above: margin(1) };
}
