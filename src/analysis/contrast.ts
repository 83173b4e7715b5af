import type { SummaryOptions } from "../definition/benchmark.js";
import type { Term } from "../stats/intervals/corrected.js";
import { toSettings } from "../stats/intervals/interval.js";
import type { Range } from "../stats/intervals/sample.js";
import type { Intervals } from "../stats/intervals/terms-interval.js";
import { differenceRange, intervalsOf, isOne, type Limits, limitsOf, termsIn, termsOf } from "./estimates.js";
import {
  countLost,
  type Direction,
  hullOf,
  itemWeights,
  lacksCredit,
  type Scenario,
  type Shares,
  sharesIn,
  UNBOUNDED,
  weighShares,
  worseDirection,
} from "./missing-rows.js";
import { rangeOf } from "./observations.js";
import type { Scale, Scores } from "./scores.js";

/** The episodes that two sides share, in one order. `a` holds their labels, and its `repeats` count shared episodes. */
export type Pairs = Record<"a" | "b", Scores>;

/** What a contrast rests on: its pairs or, if it has `unpaired` sides, those. */
type Sides = { pairs: Pairs; unpaired?: Pairs | undefined };

/** The metric on side a minus that on side b. */
export type Difference = {
  /** `n` and `missing` count pairs, or the episodes of both sides if those are unpaired. */
  intervals: Intervals;
  /** The difference between the two sides' worst cases, by which they are ranked. */
  lead: number;
  /** How many values are not missing at random. */
  lost: number;
  /** Whether some episode lacks what the metric `requires`. */
  isUnearned: boolean;
};

type Contrast = Sides & {
  /** For a difference of differences: the same sides in the group whose difference is subtracted. */
  less?: Sides;
  metric: Scale;
  hasConstantJudge?: boolean;
};

/**
 * The difference over the episodes that both sides have. Its interval also covers the worst for one side against the best
 * for the other, in episodes that are not missing at random, and the difference in what the two sides earned.
 */
export function differenceOf(contrast: Contrast, options: SummaryOptions): Difference {
  const { unpaired, metric, hasConstantJudge } = contrast;
  const [pairs, less] = [unpaired ?? contrast.pairs, contrast.less?.[unpaired ? "unpaired" : "pairs"]];
  const range = rangeOf(metric);
  // To subtract a - b is to add b - a.
  const parts = less ? [pairs, { a: { ...less.b, ...(!unpaired && labelsOf(less.a)) }, b: less.a }] : [pairs];
  const sides = parts.flatMap(({ a, b }) => [a, b]);
  const intervalsIn = (first: Scenario, second: Scenario): Intervals | undefined =>
    unpaired
      ? unpairedIntervals(parts, metric, [first, second], options)
      : contrastIntervals(
          parts.map((part) => pairsIn(part, metric.extremes ?? range ?? UNBOUNDED, first, second)),
          limitsOf(metric),
          options,
        );
  const observed = intervalsIn({}, {}) as Intervals;
  const lost = sides.reduce((sum, side) => sum + countLost(side), 0);
  const isUnearned = sides.some(lacksCredit);
  const credits = isUnearned ? [false, true] : [false];
  const extremes = (direction: Direction): (Intervals | undefined)[] =>
    credits.map((earned) =>
      lost > 0 || earned
        ? intervalsIn({ direction, earned }, { direction: -direction as Direction, earned })
        : observed,
    );
  const within = pairs.a.sides ? differenceRange(differenceRange(range)) : differenceRange(range);
  const limits = less ? differenceRange(within) : within;
  const hull = hullOf(observed, { worst: extremes(-1), best: extremes(1) }, limits);
  const anything = hullOf(observed, { worst: [undefined], best: [undefined] }, limits);

  const { level, method, resamples } = toSettings(options);
  // Resamples say nothing of tails thinner than one of them.
  const surest = method === "percentile" || method === "bca" ? 1 - 2 / resamples - 1e-9 : 1;
  const worse = worseDirection(metric);
  const cautious = { direction: worse, earned: true };
  const worstCases = lost > 0 || isUnearned ? intervalsIn(cautious, cautious) : observed;
  // Without a worst value, the side that lost fewer episodes comes first.
  const fewerLost = countLost(pairs.b) - countLost(pairs.a);
  return {
    intervals: switchAt(hasConstantJudge ? 0 : surest, hull, anything),
    lead: hasConstantJudge
      ? 0
      : (worstCases?.(level).estimate ?? (-worse * fewerLost || (observed(level).estimate ?? 0))),
    lost,
    isUnearned,
  };
}

/** A function of its own, so that the intervals do not keep the pairs in memory. */
function switchAt(surest: number, usual: Intervals, beyond: Intervals): Intervals {
  return (level) => (level > surest ? beyond : usual)(level);
}

export function labelsOf({
  items,
  clusters,
  repeats,
  sides,
}: Scores): Pick<Scores, "items" | "clusters" | "repeats" | "sides"> {
  return { items, clusters, repeats, sides };
}

/** Both sides' shares, with each item weighing the same. `differences` is NaN for a pair that is left out. */
export type Counted = Record<"a" | "b", Shares> & {
  labels: Scores;
  differences: Shares;
  /** Whether the metric is a plain mean on both sides, rather than a ratio whose denominators may differ. */
  isPlainMean: boolean;
};

/** The pairs as they count with each side in its scenario. */
export function pairsIn(pairs: Pairs, range: Range, first: Scenario = {}, second: Scenario = {}): Counted {
  const [a, b] = [sharesIn(pairs.a, range, first), sharesIn({ ...pairs.b, sides: pairs.a.sides }, range, second)];
  const values = subtract(a.values, b.values);
  const isLeftOut = (at: number): boolean => Number.isNaN(values[at]);
  const isPlainMean = [a, b].every(({ pers }) => pers?.every((per, at) => isOne(per) || isLeftOut(at)) ?? true);
  const weights = itemWeights(pairs.a, isLeftOut);
  return {
    a: weighShares(a, weights),
    b: weighShares(b, weights),
    differences: weighShares({ values, isFilled: a.isFilled || b.isFilled }, weights),
    labels: pairs.a,
    isPlainMean,
  };
}

/** Two values of any size differ by any amount, which must not pass for a pair that is left out. */
function subtract(a: Float64Array, b: Float64Array): Float64Array {
  const differences = new Float64Array(a.length);
  for (let at = 0; at < a.length; at++) {
    const left = a[at] as number;
    const right = b[at] as number;
    differences[at] = left === right && !Number.isFinite(left) ? Infinity : left - right;
  }
  return differences;
}

function contrastIntervals(parts: Counted[], limits: Limits, options: SummaryOptions): Intervals | undefined {
  const { range, extremes } = limits;
  const isPlainMean = parts.every((part) => part.isPlainMean);
  const terms = parts.flatMap(({ a, b, differences, labels }) => {
    if (isPlainMean)
      return [
        termsOf(differences, labels, {
          range: range && differenceRange(range),
          extremes: extremes && differenceRange(extremes),
        }),
      ];
    const paired = ({ values, ...rest }: Shares): Shares => ({
      values: values.map((value, at) => (Number.isNaN(differences.values[at]) ? Number.NaN : value)),
      ...rest,
    });
    return [termsOf(paired(a), labels, limits), termsOf(paired(b), labels, limits, -1)];
  });
  if (terms.includes(undefined)) return undefined;
  const rowsEach = isPlainMean ? 1 : 2;
  const expected = parts.reduce((sum, { labels }) => sum + rowsEach * labels.values.length, 0);
  return countPairs(intervalsOf(terms.flat() as Term[], options, expected) as Intervals, rowsEach);
}

/** Each side's own mean, as in `groupDifference`. A cluster may be on both sides. */
function unpairedIntervals(
  parts: Pairs[],
  metric: Scale,
  [first, second]: [Scenario, Scenario],
  options: SummaryOptions,
): Intervals | undefined {
  const terms = parts.flatMap(({ a, b }) => [termsIn(a, metric, first), termsIn(b, metric, second, -1)]);
  const expected = parts.reduce((sum, { a, b }) => sum + a.values.length + b.values.length, 0);
  return terms.includes(undefined) ? undefined : intervalsOf(terms.flat() as Term[], options, expected);
}

function countPairs(intervals: Intervals, rowsEach: number): Intervals {
  return (level) => {
    const interval = intervals(level);
    return rowsEach === 1 ? interval : { ...interval, n: interval.n / rowsEach, missing: interval.missing / rowsEach };
  };
}
