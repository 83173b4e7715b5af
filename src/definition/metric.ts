import { InputError } from "../support/errors.js";

type Scalar = string | number | boolean;

/** A mean over rows, stated as data so that any run can be summarised without running its benchmark's code. */
export type Metric = {
  name: string;
  /** The column to average. A row without a value in it is missing. */
  value: string;
  /** Average whether the column equals this, or one of these, instead. */
  equals?: Scalar | Scalar[];
  /** Report sum(value) / sum(per) instead. */
  per?: string;
  /** Use only rows with these values. Null in such a column means "does not apply"; an absent one is missing. */
  where?: Record<string, Scalar>;
  /** Like `where`, for a condition or an item's facts: with no such row there is no estimate, not even a null one. */
  only?: Record<string, string>;
  /** Average over the records listed in this column instead. `value`, `where` and `by` then name their fields. */
  over?: string;
  /** Give one estimate for each text in this column, named in its `group`. A list counts under each of its texts. */
  by?: string;
  /** Report it only for a tutor with some row that is true in this column. */
  onlyIfAny?: string;
  /** Report it only for a tutor with no row that is true in this column. */
  unlessAny?: string;
  /** The least and greatest possible mean. Default [0, 1]; null for none, and [0, null] for a count. */
  range?: [number, number | null] | null;
  /** Which end of the range is good. Missing rows never help a tutor towards it, and ranks start there. Default "higher". */
  better?: "higher" | "lower";
  /**
   * For a metric that doing nothing would win: what a row must have, by column, to earn its value. The estimate is
   * unchanged, but ranks and findings must also hold with the worst value in every other row.
   */
  requires?: Record<string, Scalar | Scalar[]>;
  /**
   * The `columns` of a judge's labels, and the column `of` what it reads. A row in which that is empty was scored by
   * rule. A judge whose labels never vary on the other rows yields no finding.
   */
  labels?: { columns: string[]; of: string };
  /** Added to the `group` of its estimates. */
  group?: Record<string, string>;
  /** Use only rows that this scorer was asked to score. */
  scorer?: string;
  /** No judge has a part in it, so it counts each episode once, whether or not a judge has read that episode. */
  judgeFree?: true;
  /** Leave it out of the short summary and of comparisons unless asked for. */
  detail?: boolean;
};

const METRIC_FIELDS: Record<keyof Metric, true> = {
  name: true,
  value: true,
  equals: true,
  per: true,
  where: true,
  only: true,
  over: true,
  by: true,
  onlyIfAny: true,
  unlessAny: true,
  range: true,
  better: true,
  group: true,
  scorer: true,
  judgeFree: true,
  detail: true,
  requires: true,
  labels: true,
};

/** The columns that every row has. */
export const OWN_COLUMNS = ["item", "cluster", "tutor", "judge", "repeat", "scorers", "missing", "missingDetail"];

/** Either mistake would go unnoticed, and give the mean of something else. */
export function checkMetric(metric: Metric): void {
  const unknown = Object.keys(metric).find((field) => !Object.hasOwn(METRIC_FIELDS, field));
  if (unknown) {
    throw new InputError(
      `metric ${metric.name} has no field "${unknown}". It has ${Object.keys(METRIC_FIELDS).join(", ")}`,
    );
  }
  const { better = "higher", range } = metric;
  if (better !== "higher" && better !== "lower") {
    throw new InputError(`metric ${metric.name} has better: ${JSON.stringify(better)}; give "higher" or "lower"`);
  }
  if (metric.requires && (range === null || (better === "lower" && range?.[1] === null))) {
    const worst = better === "lower" ? "highest" : "lowest";
    throw new InputError(`metric ${metric.name} has "requires", which needs a ${worst} value; give it a range`);
  }
  const taken = [metric.value, metric.per].find((column) => !metric.over && OWN_COLUMNS.includes(column ?? ""));
  if (taken)
    throw new InputError(`metric ${metric.name} reads "${taken}", which every row has already; rename your column`);
}
