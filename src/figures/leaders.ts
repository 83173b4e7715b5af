import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { type ChartOptions, displayName } from "./frame.js";
import { distinct } from "./text.js";

/** Marks the tutors that no finding puts behind another. The highest value alone would claim more than the data show. */
export function leaders(
  estimates: Estimate[],
  comparison: readonly Estimate[] | undefined,
  options: ChartOptions,
): { isBold: (row: Estimate) => boolean; notes: string[] } {
  if (!comparison) return { isBold: () => false, notes: [] };
  const fieldOf = ({ benchmark, metric, group, judge, source }: Estimate): string =>
    JSON.stringify([
      benchmark,
      metric.replace(/_rank$/, ""),
      Object.entries(group).sort(),
      judge,
      source === "published",
    ]);
  const ranks = groupBy(
    comparison.filter(({ metric, lower }) => metric.endsWith("_rank") && lower !== null),
    fieldOf,
  );
  const rankOf = (row: Estimate): Estimate | undefined =>
    ranks.get(fieldOf(row))?.find(({ tutor }) => tutor === row.tutor);
  const scores = estimates.filter(({ versus, estimate }) => versus === undefined && estimate !== null);
  const rivals = [...groupBy(scores, fieldOf).values()].filter(({ length }) => length > 1);
  if (rivals.length === 0) return { isBold: () => false, notes: [] };
  if (!scores.some(rankOf)) {
    throw new InputError(
      "`comparison` ranks none of these estimates. Give all that `compare` returns for the same source, `metric` and " +
        "`by`, without `versus`",
    );
  }
  const isBehind = (row: Estimate): boolean => (rankOf(row)?.lower ?? 1) > 1;
  const bold = new Set(
    rivals.filter((own) => own.some(isBehind)).flatMap((own) => own.filter((row) => rankOf(row) && !isBehind(row))),
  );
  const ranked = new Set(scores.filter(rankOf).map(({ metric }) => metric));
  const apart = distinct(
    scores
      .filter((row) => !rankOf(row))
      .map(({ source, metric, tutor }) => {
        if (!ranked.has(metric)) return displayName("metric", metric, options);
        return source === "published" ? "published scores" : displayName("tutor", tutor, options);
      }),
  );
  return {
    isBold: (row) => bold.has(row),
    notes: [
      "Bold: not found to be behind another tutor. Where no tutors are found to differ, none is bold.",
      ...(apart.length > 0 ? [`Not compared: ${apart.join(", ")}.`] : []),
    ],
  };
}
