import { readCodes, readNumbers } from "./columns.js";
import { correctedMargins, effectiveCount, jointInfluences, type Term } from "./corrected.js";
import { type Interval, type IntervalOptions, intervalWarnings, type Settings, toSettings } from "./interval.js";
import { criticalValue } from "./quantiles.js";
import { Random } from "./random.js";
import { bcaLimits, jackknifeInfluences, percentileLimits, sortDefined, standardError } from "./replicates.js";
import { type Rows, toObjects } from "./rows.js";
import { clamp, type Range, type Totals, toSample, total } from "./sample.js";

export { INTERVAL_METHODS, type Interval, type IntervalMethod, type IntervalOptions } from "./interval.js";

/** Options of {@link meanInterval}. */
export type MeanOptions = IntervalOptions & {
  /** The column to average. */
  value: string;
  /** A column of denominators, none negative: the estimate is then sum(value) / sum(per). */
  per?: string;
  /** The possible values of the mean, such as [0, 1] for a score. Values that are all 0/1 or -1/0/1 imply it. */
  range?: Range;
};

/**
 * The mean of a column, or a ratio of sums, with a confidence interval. The default method does not resample, does
 * not depend on the order of the rows, and stays wide enough for rare outcomes, equal values and few clusters.
 * Rows with an empty cell are counted in `missing`. Throws on an unknown column or a value that is not a number.
 *
 * @example meanInterval(rows, { value: "passed", cluster: "lesson", range: [0, 1] })
 */
export function meanInterval(rows: Rows<object>, options: MeanOptions): Interval {
  const objects = toObjects(rows);
  const { value, per, range } = options;
  const sample = toSample({
    values: readNumbers(objects, value, per === undefined ? range : undefined),
    weights: per === undefined ? undefined : readNumbers(objects, per, [0, Infinity]),
    clusters: readClusters(objects, options),
    range,
  });
  if (sample.weight > 0 && Math.abs(clamp(sample.mean, sample.range) - sample.mean) > 1e-9) {
    throw new RangeError(
      `sum(${value}) / sum(${per}) is ${sample.mean}, outside the range [${range}]. Correct either.`,
    );
  }
  return termsInterval([{ sample, sign: 1 }], objects.length, toSettings(options));
}

/** The codes of the `cluster` column, if there is one. */
export function readClusters(rows: readonly object[], { cluster }: IntervalOptions): Int32Array | undefined {
  return cluster === undefined ? undefined : readCodes(rows, cluster);
}

/** The interval for a signed sum of means that were taken from `rowCount` rows. */
export function termsInterval(terms: readonly Term[], rowCount: number, settings: Settings): Interval {
  const { level, method, cluster, resamples } = settings;
  const n = total(terms.map(({ sample }) => sample.rows.values.length));
  const aligned = alignUnits(terms);
  const description = {
    corrected: "corrected score interval",
    wald: "Wald interval",
    percentile: `percentile bootstrap, ${resamples} resamples`,
    bca: `BCa bootstrap, ${resamples} resamples`,
  }[method];
  const about = {
    n,
    missing: rowCount - n,
    clusters: aligned[0]!.values.length,
    method: cluster === undefined ? description : `${description}, clustered by ${cluster}`,
    level,
  };
  if (terms.some(({ sample }) => sample.weight === 0)) {
    return { estimate: null, lower: null, upper: null, se: null, ...about, warnings: [] };
  }
  const range: Range = [
    total(terms.map(({ sample, sign }) => sign * sample.range[sign > 0 ? 0 : 1])),
    total(terms.map(({ sample, sign }) => sign * sample.range[sign > 0 ? 1 : 0])),
  ];
  const estimate = clamp(total(terms.map(({ sample, sign }) => sign * sample.mean)), range);
  const critical = criticalValue(level);
  let se: number;
  let limits: [number, number];
  if (method === "corrected") {
    const margins = correctedMargins(terms, level);
    se = margins.se;
    limits = [estimate - margins.below, estimate + margins.above];
  } else if (method === "wald") {
    se = Math.sqrt(total(jointInfluences(terms), 2));
    limits = [estimate - critical * se, estimate + critical * se];
  } else {
    const sorted = sortDefined(resampleRatios(aligned, settings));
    se = standardError(sorted);
    limits =
      method === "bca"
        ? bcaLimits(sorted, critical, estimate, jackknifeInfluences(leaveOneOut(aligned)))
        : percentileLimits(sorted, critical);
  }
  const [lower, upper] = [clamp(limits[0], range), clamp(limits[1], range)];
  const count = Math.min(...terms.map(({ sample }) => effectiveCount(sample)));
  return { estimate, lower, upper, se, ...about, warnings: intervalWarnings(lower, upper, count, settings) };
}

/** Each term's signed totals over the units of all the terms. */
function alignUnits(terms: readonly Term[]): Totals[] {
  const positions = new Map<number, number>();
  for (const { sample } of terms) for (const id of sample.ids) positions.set(id, positions.get(id) ?? positions.size);
  return terms.map(({ sample, sign }) => {
    const totals = { values: new Float64Array(positions.size), weights: new Float64Array(positions.size) };
    sample.ids.forEach((id, unit) => {
      totals.values[positions.get(id)!] = sign * sample.units.values[unit]!;
      totals.weights[positions.get(id)!] = sample.units.weights[unit]!;
    });
    return totals;
  });
}

function resampleRatios(ratios: readonly Totals[], { resamples, seed }: Settings): Float64Array {
  const replicates = new Float64Array(resamples);
  for (const { values, weights } of ratios) {
    const random = new Random(seed);
    for (let replicate = 0; replicate < resamples; replicate++) {
      let [value, weight] = [0, 0];
      for (let draw = 0; draw < values.length; draw++) {
        const unit = random.below(values.length);
        value += values[unit]!;
        weight += weights[unit]!;
      }
      replicates[replicate]! += value / weight;
    }
  }
  return replicates;
}

function leaveOneOut(ratios: readonly Totals[]): Float64Array {
  const leftOut = new Float64Array(ratios[0]!.values.length);
  for (const { values, weights } of ratios) {
    const [value, weight] = [total(values), total(weights)];
    for (let unit = 0; unit < leftOut.length; unit++)
      leftOut[unit]! += (value - values[unit]!) / (weight - weights[unit]!);
  }
  return leftOut;
}
