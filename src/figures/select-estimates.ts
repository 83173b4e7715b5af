import type { Estimate } from "../stats/estimate.js";
import { forCell } from "../support/cell-value.js";
import { groupBy } from "../support/collections.js";
import { checkOptions } from "../support/options.js";

/** Which estimates {@link selectEstimates} keeps. */
export type Selection = {
  /** One metric or several. Default: all. */
  metric?: string | readonly string[];
  /** Keys that `group` must have, with any value. */
  by?: readonly string[];
  /** Keys that `group` must have, with these values. */
  where?: Record<string, string>;
};

/**
 * The estimates of some metrics whose `group` has just the keys named, so that no breakdown, and no single judge of a
 * panel, slips in beside a total.
 *
 * @example selectEstimates(estimates, { metric: "frequency", by: ["condition"], where: { domain: "math" } })
 */
export function selectEstimates(estimates: readonly Estimate[], options: Selection = {}): Estimate[] {
  checkOptions(options, ["metric", "by", "where"]);
  const { metric, by = [], where = {} } = options;
  const metrics = metric === undefined ? undefined : [metric].flat();
  const keys = new Set([...by, ...Object.keys(where)]);
  const kept = estimates.filter(
    ({ metric: name, group }) =>
      (metrics?.includes(name) ?? true) &&
      Object.keys(group).length === keys.size &&
      Object.keys(group).every((key) => keys.has(key) && group[key] === (where[key] ?? group[key])),
  );
  return forCell(kept);
}

/** The keys of `group` that all these estimates have, such as a prompt, a run or a column given to `by`. */
function sharedKeys(estimates: readonly Estimate[]): string[] {
  return Object.keys(estimates[0]?.group ?? {}).filter((key) => estimates.every(({ group }) => key in group));
}

/** Each source's estimates without their breakdowns, which have keys that others lack. `spared` keys do not count. */
export function totalsOf(estimates: readonly Estimate[], spared: readonly string[] = []): Estimate[] {
  const keys = new Map(
    [...groupBy(estimates, ({ source }) => source)].map(([source, own]) => [source, sharedKeys(own)]),
  );
  return estimates.filter(({ group, source }) =>
    Object.keys(group).every((key) => spared.includes(key) || keys.get(source)?.includes(key)),
  );
}
