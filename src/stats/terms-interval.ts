import { correctedMargins, effectiveCount, jointInfluences, type Term } from "./corrected.js";
import { stratify } from "./design.js";
import { type Interval, type Settings, toInterval } from "./interval.js";
import { criticalValue } from "./quantiles.js";
import { bootstrapLimits } from "./replicates.js";
import { resampleRatios } from "./resample-ratios.js";
import { clamp, type Range, type Totals, total } from "./sample.js";

/** The interval for a signed sum of means taken from `rows`, of which `expected` should have had a value. */
export function termsInterval(
  terms: readonly Term[],
  rows: readonly object[],
  settings: Settings,
  expected: number = rows.length,
): Interval {
  const { level, method } = settings;
  const { ratios, origins } = alignUnits(terms);
  const n = total(terms.map(({ sample }) => sample.rows.values.length));
  const counts = { n, missing: expected - n, clusters: origins.length };
  const isResampled = method === "percentile" || method === "bca" || settings.strata !== undefined;
  if (terms.some(({ sample }) => sample.weight === 0)) return toInterval(null, counts, settings, isResampled);

  const range: Range = [
    total(terms.map(({ sample, sign }) => sign * sample.range[sign > 0 ? 0 : 1])),
    total(terms.map(({ sample, sign }) => sign * sample.range[sign > 0 ? 1 : 0])),
  ];
  const estimate = clamp(total(terms.map(({ sample, sign }) => sign * sample.mean)), range);
  const known = { estimate, effectiveCount: Math.min(...terms.map(({ sample }) => effectiveCount(sample))) };
  if (isResampled) {
    const strata = stratify(rows, origins, settings);
    const replicates = resampleRatios(ratios, strata, settings);
    const jackknife = (): Float64Array[] => strata.map((units) => leaveOneOut(ratios, units));
    const limits = bootstrapLimits({ ...known, replicates, jackknife, strata: strata.length, range }, settings);
    return toInterval(limits, counts, settings, true);
  }
  const se = Math.sqrt(total(jointInfluences(terms), 2));
  const [below, above] = method === "wald" ? Array(2).fill(criticalValue(level) * se) : correctedMargins(terms, level);
  const [lower, upper] = [clamp(estimate - below, range), clamp(estimate + above, range)];
  return toInterval({ ...known, lower, upper, se }, counts, settings, false);
}

/** Each term's signed totals over the units of all the terms, and one row of each unit. */
function alignUnits(terms: readonly Term[]): { ratios: Totals[]; origins: number[] } {
  const highestId = Math.max(...terms.map(({ sample }) => sample.ids.reduce((most, id) => Math.max(most, id), 0)));
  const positions = new Int32Array(highestId + 1).fill(-1);
  const origins: number[] = [];
  for (const { sample } of terms) {
    sample.ids.forEach((id, unit) => {
      if (positions[id]! < 0) positions[id] = origins.push(sample.origins[unit]!) - 1;
    });
  }
  const ratios = terms.map(({ sample, sign }) => {
    const totals = { values: new Float64Array(origins.length), weights: new Float64Array(origins.length) };
    sample.ids.forEach((id, unit) => {
      totals.values[positions[id]!] = sign * sample.units.values[unit]!;
      totals.weights[positions[id]!] = sample.units.weights[unit]!;
    });
    return totals;
  });
  return { ratios, origins };
}

function leaveOneOut(ratios: readonly Totals[], units: readonly number[]): Float64Array {
  const leftOut = new Float64Array(units.length);
  for (const { values, weights } of ratios) {
    const [value, weight] = [total(values), total(weights)];
    units.forEach((unit, index) => {
      leftOut[index]! += (value - values[unit]!) / (weight - weights[unit]!);
    });
  }
  return leftOut;
}
