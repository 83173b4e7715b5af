import type { Benchmark } from "../definition/benchmark.js";
import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";

/** The condition of a tutor that plays all conditions alike. */
const ANY = "any";

/**
 * Estimates as people should read them: categories under their names, and one estimate in place of those that a tutor
 * which ignores conditions has in each. Data files and JSON keep the ids, and every row.
 */
export function readable(estimates: readonly Estimate[], benchmark: Benchmark | undefined): Estimate[] {
  const { tables: { names = {} } = {}, conditions = [], modelFreeTutors } = benchmark ?? {};
  const keys = new Set(conditions.flatMap(Object.keys));
  const renamed = (row: Estimate, nameOf: (key: string, value: string) => string): Estimate => ({
    ...row,
    group: Object.fromEntries(Object.entries(row.group).map(([key, value]) => [key, nameOf(key, value)])),
  });
  const inAny = (row: Estimate): Estimate =>
    row.ignoresConditions
      ? { ...row, group: Object.assign({ prompt: ANY }, row.group, { prompt: ANY }) }
      : renamed(row, (key, value) => (keys.has(key) ? ANY : value));
  // A contrast or a rank depends on the other tutors, whose conditions do matter.
  const isRepeated = ({ tutor, versus, metric, ignoresConditions }: Estimate): boolean =>
    (ignoresConditions ?? modelFreeTutors?.[tutor]?.ignoresConditions) === true &&
    versus === undefined &&
    !metric.endsWith("_rank");
  // Only the condition that was played first may have had items set aside.
  const alike = groupBy(estimates, (row) =>
    isRepeated(row) ? JSON.stringify({ ...inAny(row), warnings: undefined, setAside: undefined }) : row,
  );
  return [...alike.values()]
    .map(([first, ...others]) =>
      (others.length > 0 || first?.ignoresConditions) && isRepeated(first as Estimate)
        ? inAny(first as Estimate)
        : first,
    )
    .map((row) =>
      renamed(row as Estimate, (key, value) => new Map(Object.entries(names[key] ?? {})).get(value) ?? value),
    );
}
