import { readCells, readNumbers, toLabel } from "./columns.js";
import { type Interval, type IntervalOptions, toSettings } from "./interval.js";
import { readClusters, termsInterval } from "./mean-interval.js";
import { type Rows, toObjects } from "./rows.js";
import { type Range, type Sample, toSample } from "./sample.js";

/** Options of {@link pairedDifference}. */
export type PairedOptions = IntervalOptions & {
  a: string;
  /** The column that is subtracted. */
  b: string;
  /** The possible values of `a` and of `b` (not of their difference), such as [0, 1]. 0/1 values imply it. */
  range?: Range;
};

/** Options of {@link groupDifference}. */
export type GroupOptions = IntervalOptions & {
  /** The column to average. */
  value: string;
  /** The column that says which group a row is in. Rows of other groups are ignored. */
  group: string;
  a: string | number | boolean;
  /** The group that is subtracted. */
  b: string | number | boolean;
  /** The possible values of `value` (not of the difference), such as [0, 1]. 0/1 values imply it. */
  range?: Range;
};

/** The differences a - b of the rows that have both. */
export function pairedSample(rows: readonly object[], options: PairedOptions): Sample {
  const a = readNumbers(rows, options.a, options.range);
  const b = readNumbers(rows, options.b, options.range);
  const [low, high] = options.range ?? toSample({ values: new Float64Array([...a, ...b]) }).range;
  const values = a.map((value, row) => value - b[row]!);
  return toSample({ values, clusters: readClusters(rows, options), range: [low - high, high - low] });
}

/**
 * The mean of column `a` minus column `b`, with the interval of `meanInterval`. A row that lacks either is missing.
 *
 * @example pairedDifference(rows, { a: "after", b: "before", cluster: "lesson", range: [0, 1] })
 */
export function pairedDifference(rows: Rows<object>, options: PairedOptions): Interval {
  const objects = toObjects(rows);
  return termsInterval([{ sample: pairedSample(objects, options), sign: 1 }], objects.length, toSettings(options));
}

/**
 * The mean of group `a` minus that of group `b`, with the interval of `meanInterval`. The groups may share clusters.
 * The estimate is null if either has no usable row.
 *
 * @example groupDifference(rows, { value: "helped", group: "label", a: "scaffolding", b: "rigor", cluster: "lesson" })
 */
export function groupDifference(rows: Rows<object>, options: GroupOptions): Interval {
  const objects = toObjects(rows);
  const [a, b] = [toLabel(options.a), toLabel(options.b)];
  if (a === b) throw new RangeError(`a and b are both "${a}"; name two different groups.`);
  const values = readNumbers(objects, options.value, options.range);
  const groups = readCells(objects, options.group).map(toLabel);
  const clusters = readClusters(objects, options);
  const range = options.range ?? toSample({ values }).range;
  const sampleOf = (group: string | null): Sample =>
    toSample({ values: values.map((value, row) => (groups[row] === group ? value : Number.NaN)), clusters, range });
  return termsInterval(
    [
      { sample: sampleOf(a), sign: 1 },
      { sample: sampleOf(b), sign: -1 },
    ],
    groups.filter((group) => group === a || group === b || group === null).length,
    toSettings(options),
  );
}
