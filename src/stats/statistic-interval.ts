import { groupIndices, readClusters, stratify } from "./design.js";
import { type Interval, type Settings, toInterval } from "./interval.js";
import { Random } from "./random.js";
import { bootstrapLimits } from "./replicates.js";
import { type Range, total } from "./sample.js";

/** Beyond this many units, the jackknife leaves them out in batches, so that its time stays linear. */
const JACKKNIFE_BATCHES = 1000;

/** A statistic of any form, as a function of how often each row is counted. */
export type Statistic = {
  /** NaN where the statistic is undefined. `counts` is reused between calls. */
  compute(counts: Float64Array): number;
  isUsable(row: number): boolean;
  range: Range;
  /** The statistic after adding this many of the least, and of the most, favourable rows. */
  extremes?(counts: Float64Array, added: number): number[];
};

/** The bootstrap interval of any statistic. The estimate is null where the statistic is undefined. */
export function statisticInterval(rows: readonly object[], statistic: Statistic, settings: Settings): Interval {
  const { compute, range, extremes } = statistic;
  const clusters = readClusters(rows, settings);
  const units = groupIndices(rows.map((_, row) => (statistic.isUsable(row) ? (clusters?.[row] ?? row) : -1)));
  const sizes = units.map((members) => members.length);
  const n = total(sizes);
  const used = { n, missing: rows.length - n, clusters: units.length };

  const counts = new Float64Array(rows.length);
  const unitOfRow = new Int32Array(rows.length).fill(units.length);
  for (const [unit, members] of units.entries()) for (const row of members) unitOfRow[row] = unit;
  // The last entry is that of the unusable rows, and stays 0.
  const draws = new Int32Array(units.length + 1);
  const rowCounts = (): Float64Array => {
    for (let row = 0; row < counts.length; row++) counts[row] = draws[unitOfRow[row]!]!;
    return counts;
  };
  const without = (leftOut: readonly number[]): Float64Array => {
    draws.fill(1, 0, units.length);
    for (const unit of leftOut) draws[unit] = 0;
    return rowCounts();
  };
  const estimate = n === 0 ? Number.NaN : compute(without([]));
  if (!Number.isFinite(estimate)) return toInterval(null, used, settings, true);

  const strata = stratify(
    rows,
    units.map((members) => members[0]!),
    settings,
  );
  const random = new Random(settings.seed);
  const replicates = new Float64Array(settings.resamples).map(() => {
    draws.fill(0);
    for (const members of strata) {
      for (let draw = 0; draw < members.length; draw++) draws[members[random.below(members.length)]!]!++;
    }
    return compute(rowCounts());
  });
  const jackknife = (): Float64Array[] =>
    strata.map((members) => {
      const isBatched = members.length > JACKKNIFE_BATCHES;
      const batches = groupIndices(members.map((_, index) => (isBatched ? random.below(JACKKNIFE_BATCHES) : index)));
      return Float64Array.from(batches, (batch) =>
        batch.length === units.length ? Number.NaN : compute(without(batch.map((index) => members[index]!))),
      );
    });
  const limits = bootstrapLimits(
    {
      estimate,
      replicates,
      jackknife,
      strata: strata.length,
      effectiveCount: n ** 2 / total(sizes, 2),
      range,
      extremes: extremes && ((share) => extremes(without([]), (n * share) / (1 - share))),
    },
    settings,
  );
  const interval = toInterval(limits, used, settings, true);
  const dropped = replicates.filter((value) => !Number.isFinite(value)).length;
  if (dropped > 0.01 * replicates.length) {
    interval.warnings.push(
      `The statistic is undefined in ${dropped} of ${replicates.length} resamples, which are left out.`,
    );
  }
  return interval;
}
