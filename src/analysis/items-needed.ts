import type { Estimate } from "../stats/estimate.js";
import { type PowerOptions, sampleSize } from "../stats/tests/power.js";
import type { OneOrMore } from "../support/validate.js";
import { type Pairs, pairsIn } from "./contrast.js";
import { toEstimate } from "./estimates.js";
import { UNBOUNDED } from "./missing-rows.js";
import { openContrasts } from "./open-contrasts.js";
import type { PairingOptions } from "./pairs.js";
import type { Question, ResolvedSource } from "./question.js";
import { positionsWhere } from "./scores.js";

/** Options of {@link itemsNeeded}. `difference` defaults to 0.05. */
export type ItemsNeededOptions = Partial<PowerOptions> & PairingOptions & Question;

/** See `itemsNeeded`. */
export async function itemsNeededFrom(
  source: OneOrMore<ResolvedSource>,
  options: ItemsNeededOptions = {},
): Promise<Estimate[]> {
  const { difference = 0.05, power = 0.8, level = 0.95 } = options;
  const method =
    `items for power ${power} to detect a difference of ${difference} at p < ${Number((1 - level).toFixed(10))}, ` +
    "counting those that the metric applies to, clustered and repeated as in the pilot";
  const estimates: Estimate[] = [];
  for (const { scale: metric, pairings } of (await openContrasts(source, options)).byMetric) {
    for (const pairing of pairings) {
      const { contrast, pairs, unpaired } = pairing.pair();
      // The least variance that `sampleSize` assumes of a small pilot holds for means only.
      if (pairs.a.sides) continue;
      const values = asMeans(pairs);
      const size = sampleSize(values, { a: "a", b: "b", cluster: "cluster", difference, power, level });
      const items = new Set(values.map(({ item }) => item)).size;
      const toItems = (rows: number | null): number | null => rows && Math.ceil((rows * items) / values.length);
      const interval = {
        estimate: toItems(size.needed),
        lower: toItems(size.lower),
        upper: toItems(size.upper),
        se: null,
      };
      const missing = new Set([...pairs.a.absences.keys(), ...pairs.b.absences.keys()]).size;
      const named = { ...metric, name: `${metric.name}_items_needed` };
      const warnings = unpaired ? ["The number of items is worked out only for a paired contrast."] : size.warnings;
      estimates.push(toEstimate(contrast, named, { ...size, ...interval, warnings, missing, method, level: 0.95 }));
    }
  }
  return estimates;
}

/** The complete pairs, as values whose mean difference is the contrast. Ratios are linearised about their pooled value. */
function asMeans(pairs: Pairs): Record<"item" | "cluster" | "a" | "b", number>[] {
  const { a, b, differences, labels, isPlainMean } = pairsIn(pairs, UNBOUNDED);
  const positions = positionsWhere(labels.values.length, (at) => !Number.isNaN(differences.values[at]));
  const known = Array.from(positions, (at) => ({
    item: labels.items[at] as number,
    cluster: labels.clusters[at] as number,
    a: a.values[at] as number,
    b: b.values[at] as number,
    perA: a.pers?.[at] ?? 1,
    perB: b.pers?.[at] ?? 1,
  }));
  if (isPlainMean && positions.every((at) => (differences.pers?.[at] ?? 1) === 1)) return known;
  const mean = (column: "a" | "b" | "perA" | "perB"): number =>
    known.reduce((sum, pair) => sum + pair[column], 0) / known.length;
  const [perA, perB] = [mean("perA"), mean("perB")];
  if (perA * perB === 0) return [];
  const pooled = (mean("a") + mean("b")) / (perA + perB);
  return known.map((pair) => ({
    ...pair,
    a: (pair.a - pooled * pair.perA) / perA,
    b: (pair.b - pooled * pair.perB) / perB,
  }));
}
