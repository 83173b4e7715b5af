import { criticalValue, exactUpperLimit } from "../descriptive.js";
import { clamp, type Sample, total } from "./sample.js";

/** A mean that is added to a statistic, or subtracted from it. The samples of one statistic may share clusters. */
export type Term = { sample: Sample; sign: 1 | -1 };

/** Kish's effective number of units: their number if they are of equal size, and fewer otherwise. */
export function effectiveCount({ units, weight }: Sample): number {
  return weight ** 2 / total(units.weights, 2);
}

/**
 * Each unit's pull on the mean, scaled so that the squares sum to its variance. The scaling is that of CR2 (Bell and
 * McCaffrey, 2002) for clusters whose rows move together, which stays right when one cluster dwarfs the rest.
 */
function influences({ units: { values, weights }, mean, weight }: Sample): Float64Array {
  const concentration = total(weights, 2) / weight ** 2;
  const pulls = new Float64Array(values.length);
  for (let unit = 0; unit < values.length; unit++) {
    const kept = 1 - (2 * weights[unit]!) / weight + concentration;
    pulls[unit] = kept <= 0 ? 0 : residualOf(values[unit]!, mean * weights[unit]!) / weight / Math.sqrt(kept);
  }
  return pulls;
}

/** A difference that is only rounding is 0. */
function residualOf(value: number, expected: number): number {
  return Math.abs(value - expected) <= 1e-12 * Math.abs(value) ? 0 : value - expected;
}

/** The sum of the squared `influences` if each row were a unit. Rows are many, and mostly of one weight. */
function varianceByRow({ rows: { values, weights }, mean, weight, squaredWeights }: Sample): number {
  let variance = 0;
  for (let row = 0; row < values.length; ) {
    const own = weights[row]!;
    let squares = 0;
    do {
      const residual = residualOf(values[row]!, mean * own);
      squares += residual * residual;
    } while (++row < values.length && weights[row] === own);
    const kept = 1 - (2 * own) / weight + squaredWeights / weight ** 2;
    if (kept > 0) variance += squares / kept;
  }
  return variance / weight ** 2;
}

/** The variance of a mean if the clusters are independent, and if every row is. */
type Variances = { byUnit: number; byRow: number };

export function variances(sample: Sample): Variances {
  return { byUnit: total(influences(sample), 2), byRow: varianceByRow(sample) };
}

/** Satterthwaite's degrees of freedom at the estimated within-cluster correlation (Imbens and Kolesár, 2016). */
export function degreesOfFreedom(sample: Sample, { byUnit, byRow }: Variances): number {
  const rowSize = sample.squaredWeights / sample.weight;
  const clusterSize = total(sample.units.weights, 2) / sample.weight;
  const correlation = clamp((byUnit / byRow - 1) / (clusterSize / rowSize - 1) || 0, [0, 1]);
  const shares = sample.units.weights.map((size) => size * ((1 - correlation) * rowSize + correlation * size));
  return total(shares) ** 2 / total(shares, 2) - 1;
}

/** The independent units of all the terms: one row of each, and where each term's own units stand among them. */
export function alignUnits(terms: readonly Term[]): { origins: ArrayLike<number>; places: Int32Array[] } {
  if (terms.length === 1) {
    const { origins } = terms[0]!.sample;
    const places = new Int32Array(origins.length);
    for (let unit = 0; unit < places.length; unit++) places[unit] = unit;
    return { origins, places: [places] };
  }
  const highestId = Math.max(...terms.map(({ sample }) => sample.ids.reduce((most, id) => Math.max(most, id), 0)));
  const placeOfId = new Int32Array(highestId + 1).fill(-1);
  const origins: number[] = [];
  const places = terms.map(({ sample }) =>
    sample.ids.map((id, unit) => {
      if (placeOfId[id]! < 0) placeOfId[id] = origins.push(sample.origins[unit]!) - 1;
      return placeOfId[id]!;
    }),
  );
  return { origins, places };
}

/** Adds a term's `values`, times `sign`, to the entries of `sums` that belong to its units. */
export function addAt(sums: Float64Array, places: Int32Array, values: Float64Array, sign: number): Float64Array {
  for (let unit = 0; unit < places.length; unit++) sums[places[unit]!]! += sign * values[unit]!;
  return sums;
}

/** Each independent unit's pull on the signed sum of means. */
export function jointInfluences(terms: readonly Term[]): Float64Array {
  if (terms.length === 1 && terms[0]!.sign === 1) return influences(terms[0]!.sample);
  const { origins, places } = alignUnits(terms);
  const pulls = new Float64Array(origins.length);
  for (const [at, { sample, sign }] of terms.entries()) addAt(pulls, places[at]!, influences(sample), sign);
  return pulls;
}

/** The distance from the mean to the end of its range. */
function room({ mean, range }: Sample, direction: number): number {
  return Math.max(0, direction * (range[direction > 0 ? 1 : 0] - mean));
}

/**
 * How far one unseen unit could move the mean: to the range's end. With no end, it is as extreme as the furthest unit
 * seen, and holds one more row like the furthest row. A whole lesson of rows like that one would be implausible.
 */
function unseenPull(sample: Sample, direction: number): number {
  const distance = room(sample, direction);
  if (distance < Infinity) return distance / effectiveCount(sample);
  const furthest = ({ values, weights }: Sample["rows"]): number =>
    values.reduce((most, value, at) => {
      const weight = weights[at]!;
      return weight > 0 ? Math.max(most, direction * (value / weight - sample.mean)) : most;
    }, 0);
  const [ofUnit, ofRow] = [furthest(sample.units), furthest(sample.rows)];
  return ofUnit / effectiveCount(sample) + ((ofRow - ofUnit) * sample.squaredWeights) / sample.weight ** 2;
}

/** The margin at a level in the worst case, where every cluster is a single coin toss between the ends of the range. */
function widestMargin(sample: Sample, direction: number): (level: number) => number {
  const [low, high] = sample.range;
  const distance = room(sample, direction);
  if (high - low === Infinity) return () => distance;
  const [share, count] = [Math.max(0, 1 - distance / (high - low)), effectiveCount(sample)];
  return (level) => (exactUpperLimit(share, count, level) - share) * (high - low);
}

/** The continuity correction: half of what one row could move the mean. */
function halfStep(sample: Sample, direction: number): number {
  return (room(sample, direction) * sample.squaredWeights) / sample.weight ** 2 / 2;
}

/** Set by simulation, as is the power in `unseenShare` (docs/internals/interval.md). */
const UNSEEN_WEIGHT = 0.75;
const FALL = 0.6;

/** What the margin below the estimate, or above it, depends on at every level. */
type Side = { direction: number; limits: ((level: number) => number)[]; unseen: number; step: number; fall: number };

function sideOf(terms: readonly Term[], direction: number): Side {
  const each = <Result>(measure: (sample: Sample, direction: number) => Result): Result[] =>
    terms.map(({ sample, sign }) => measure(sample, direction * sign));
  return {
    direction,
    limits: each(widestMargin),
    unseen: Math.max(...each(unseenPull)),
    step: Math.max(...each(halfStep)),
    // A FALL of 1 gives Wilson's limits for 0/1 rows, and their dips in coverage.
    fall: FALL / total(each(room)),
  };
}

/**
 * How far the default interval for a signed sum of means reaches down and up at a level, given their
 * `jointInfluences`. Like Wilson's (1927), it holds the values that a test would not reject, given the variance that
 * each value implies. Both margins grow with the level.
 */
export function correctedMargins(terms: readonly Term[], pulls: Float64Array): (level: number) => number[] {
  const variance = total(pulls, 2);
  const tilt = variance > 0 ? total(pulls, 3) / variance : 0;
  const spreads = terms.map(({ sample }) => variances(sample));
  const rowVariance = total(spreads.map(({ byRow }) => byRow));
  const isBounded = terms.every(({ sample }) => sample.range[1] - sample.range[0] < Infinity);
  const isUninformative =
    terms.some(({ sample }) => effectiveCount(sample) < 1 + 1e-9) || (rowVariance === 0 && !isBounded);
  // Within a range, the unseen unit allows for a variance that is too low by chance. Student's t would do so again.
  const degrees = isBounded
    ? Infinity
    : Math.max(1, Math.min(...terms.map(({ sample }, at) => degreesOfFreedom(sample, spreads[at]!))));
  const sides = [sideOf(terms, -1), sideOf(terms, 1)];

  return (level) => {
    const normal = criticalValue(level) ** 2;
    const critical = isBounded ? normal : criticalValue(level, degrees) ** 2;
    // Clusters that happen to agree must not make the interval narrower than independent rows would.
    const squaredMargin = Math.max(critical * variance, normal * rowVariance);
    // Wilson's slope is `critical`. This one tracks the exact Poisson limits at every level, one-sided ones included.
    const slope = (2 / 3) * (critical + 2);
    return sides.map(({ direction, limits, unseen, step, fall }) => {
      const widest = total(limits.map((limit) => limit(level)));
      if (isUninformative || variance + unseen === 0 || widest === 0) return widest;
      // The margin h solves h² = (squaredMargin + rise * h) * (1 - fall * h). The rise averages what the units' skewness
      // implies and what an unseen unit does.
      const seen = Math.max(0, slope * direction * tilt + squaredMargin * fall);
      const unseenShare = (1 + variance / (UNSEEN_WEIGHT * unseen ** 2)) ** -2;
      const rise = (1 - unseenShare) * seen + unseenShare * slope * unseen;
      const [square, linear] = [1 + rise * fall, rise - squaredMargin * fall];
      const margin = (linear + Math.sqrt(linear ** 2 + 4 * square * squaredMargin)) / (2 * square);
      return Math.min(widest, isBounded ? margin + step : margin);
    });
  };
}
