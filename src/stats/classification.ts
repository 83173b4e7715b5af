import { checkChoice, isMissing, readCells } from "./columns.js";
import { readClusters } from "./design.js";
import { type Interval, type IntervalOptions, toSettings } from "./interval.js";
import { type CodedRatings, codeRatings } from "./ratings.js";
import { type Rows, toObjects } from "./rows.js";
import { toSample, total } from "./sample.js";
import { statisticInterval } from "./statistic-interval.js";
import { termsInterval } from "./terms-interval.js";

/** The columns of true and predicted classes, and the classes: by default, those that occur in either. */
export type ClassificationOptions = { truth: string; predicted: string; classes?: readonly unknown[] };

/** Precision, recall and their harmonic mean. */
export type ClassScores = { precision: number; recall: number; f1: number };

/** The result of {@link classificationScores}. `macro` is the plain mean over classes, `weighted` that by support. */
export type Classification = Record<"macro" | "micro" | "weighted", ClassScores> & {
  accuracy: number;
  perClass: Record<string, ClassScores & { support: number }>;
  n: number;
  missing: number;
};

/** Options of {@link classificationInterval}. */
export type ClassificationIntervalOptions = ClassificationOptions &
  IntervalOptions & {
    metric: keyof ClassScores | "accuracy";
    /** The class to score. Without it, the classes are averaged. */
    positive?: string | number | boolean;
    /** Default `"macro"`. */
    average?: "macro" | "micro" | "weighted";
  };

/** How much a true case, and a prediction, of a class adds to each score's denominator. */
const DENOMINATORS = { precision: [0, 1], recall: [1, 0], f1: [0.5, 0.5] } as const;

/** For each class: its correct predictions, true cases and predictions. */
type Tallies = { hits: Float64Array; cases: Float64Array; calls: Float64Array };

/**
 * Accuracy, and precision, recall and F1 by class and averaged. A score with an empty denominator is 0, as in
 * scikit-learn. Rows that lack either class are counted in `missing`; throws if all do.
 */
export function classificationScores(rows: Rows<object>, options: ClassificationOptions): Classification {
  const coded = readClasses(toObjects(rows), options);
  const tallies = tally(coded, new Float64Array(coded.units.length).fill(1));
  const n = total(tallies.cases);
  if (n === 0) throw new RangeError(`No row has both "${options.truth}" and "${options.predicted}".`);
  const scores = (score: (metric: keyof ClassScores) => number): ClassScores => ({
    precision: score("precision"),
    recall: score("recall"),
    f1: score("f1"),
  });
  const accuracy = total(tallies.hits) / n;
  const perClass = coded.labels.map((label, code) => [
    label,
    { ...scores((metric) => classScore(tallies, metric, code)), support: tallies.cases[code] },
  ]);
  return {
    accuracy,
    perClass: Object.fromEntries(perClass),
    macro: scores((metric) => averageScore(tallies, metric, "macro")),
    micro: scores(() => accuracy),
    weighted: scores((metric) => averageScore(tallies, metric, "weighted")),
    n,
    missing: coded.units.length - n,
  };
}

/**
 * One score of {@link classificationScores} with its interval. A class's score is null if its denominator is empty.
 *
 * @example classificationInterval(rows, { truth: "teacher", predicted: "judge", metric: "f1", positive: "hint" })
 */
export function classificationInterval(rows: Rows<object>, options: ClassificationIntervalOptions): Interval {
  const objects = toObjects(rows);
  const { metric, positive, average = "macro" } = options;
  checkChoice("metric", metric, [...Object.keys(DENOMINATORS), "accuracy"]);
  checkChoice("average", average, ["macro", "micro", "weighted"]);
  const settings = toSettings(options);
  const coded = readClasses(objects, options);
  const isUsable = (row: number): boolean => coded.units[row]!.every((code) => code >= 0);
  const ratioInterval = (weightOf: (truth: number, predicted: number) => number): Interval => {
    const weights = Float64Array.from(coded.units, ([a, b], row) => (isUsable(row) ? weightOf(a!, b!) : Number.NaN));
    const values = weights.map((weight, row) => (coded.units[row]![0] === coded.units[row]![1] ? weight : 0));
    const sample = toSample({ values, weights, clusters: readClusters(objects, options), range: [0, 1] });
    return termsInterval([{ sample, sign: 1 }], objects, settings);
  };
  if (metric === "accuracy" || (positive === undefined && average === "micro")) return ratioInterval(() => 1);
  if (positive !== undefined) {
    const code = coded.labels.indexOf(codeRatings([[positive]], "unordered").labels[0]!);
    const [ofCase, ofCall] = DENOMINATORS[metric];
    const interval = ratioInterval((a, b) => ofCase * Number(a === code) + ofCall * Number(b === code));
    if (code < 0) interval.warnings.push(`No row has the class "${positive}". There are: ${coded.labels.join(", ")}.`);
    return interval;
  }

  // An average is most sensitive to its rarest class.
  const extremes = (counts: Float64Array, added: number): number[] => {
    const { cases } = tally(coded, counts);
    const order = [...cases.keys()].sort((a, b) => cases[a]! - cases[b]!);
    const [rarest, commonest] = [order[0]!, order.at(-1)!];
    if (rarest === commonest) return [total(cases) / (total(cases) + added)];
    return [
      [rarest, commonest],
      [commonest, rarest],
      [rarest, rarest],
    ].map((pair) =>
      averageScore(tally({ ...coded, units: [...coded.units, pair] }, [...counts, added]), metric, average),
    );
  };
  const compute = (counts: Float64Array): number => averageScore(tally(coded, counts), metric, average);
  return statisticInterval(objects, { compute, isUsable, extremes, range: [0, 1] }, settings);
}

function readClasses(rows: readonly object[], { truth, predicted, classes }: ClassificationOptions): CodedRatings {
  const predictions = readCells(rows, predicted);
  // A class that occurs only in an incomplete row must not count in an average.
  const pairs = readCells(rows, truth).map((cell, row) => [cell, predictions[row]]);
  const complete = pairs.map((pair) => (pair.some(isMissing) ? [null, null] : pair));
  return codeRatings(
    complete,
    "unordered",
    classes,
    (row, side) => `Column "${side ? predicted : truth}", row ${row + 1}`,
  );
}

function tally({ units, labels }: CodedRatings, counts: ArrayLike<number>): Tallies {
  const [hits, cases, calls] = [
    new Float64Array(labels.length),
    new Float64Array(labels.length),
    new Float64Array(labels.length),
  ];
  for (let row = 0; row < units.length; row++) {
    const pair = units[row]!;
    if (pair[0]! < 0) continue;
    cases[pair[0]!]! += counts[row]!;
    calls[pair[1]!]! += counts[row]!;
    if (pair[0] === pair[1]) hits[pair[0]!]! += counts[row]!;
  }
  return { hits, cases, calls };
}

function classScore({ hits, cases, calls }: Tallies, metric: keyof ClassScores, code: number): number {
  const [ofCase, ofCall] = DENOMINATORS[metric];
  return hits[code]! / (ofCase * cases[code]! + ofCall * calls[code]!) || 0;
}

function averageScore(tallies: Tallies, metric: keyof ClassScores, average: string): number {
  const weights = tallies.cases.map((support) => (average === "weighted" ? support : 1));
  return total(weights.map((weight, code) => weight * classScore(tallies, metric, code))) / total(weights);
}
