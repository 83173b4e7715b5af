import { estimateMean, toEstimate } from "../analysis/estimates.js";
import { allowForLost, lostShare, UNBOUNDED, weighItems } from "../analysis/missing-rows.js";
import { observe, pairingKey, rangeOf } from "../analysis/observations.js";
import { type Observed, observeShared, setAsideNotes } from "../analysis/shared-items.js";
import type { SummaryOptions } from "../definition/benchmark.js";
import type { Cell, Observation } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import type { Row } from "../definition/run.js";
import type { Estimate, Source } from "../stats/estimate.js";
import { type Interval, toInterval, toSettings } from "../stats/intervals/interval.js";
import { predictionPoweredMean } from "../stats/intervals/prediction-powered.js";
import { clamp, type Range, total } from "../stats/intervals/sample.js";
import { sampleItems } from "../store/plan.js";
import { decidingLabels, type LabelsByQuestion } from "./ballots.js";
import { type JudgedRun, verdictKey } from "./cases.js";

/** An episode's numerator and denominator. It has zero for both where the metric does not apply to it. */
type Share = { value: number; per: number };

/** An episode as the judge and as people score it. */
type Pair = Pick<Observation, "item" | "cluster" | "repeats"> & {
  id: string;
  judged?: Share;
  labelled?: Share;
  isPassedOver?: boolean;
};

/** A cell with its verdicts blanked, and its labelled episodes by id, once for each way of settling their tied votes. */
type Rescored = { blank: Cell; labelled: Map<string, Cell[]>; passedOver: Set<string> };

/** Each headline score as judged, and beside it the score that people would give, by prediction-powered inference. */
export function correctedScores(
  run: JudgedRun,
  cells: Cell[],
  metrics: Metric[],
  ballots: LabelsByQuestion,
  { simulated, ...options }: SummaryOptions & { simulated?: boolean },
): Estimate[] {
  const all = metrics.flatMap((metric) => observeShared(cells, metric).map((observed) => ({ metric, observed })));
  return cells.flatMap((cell) => {
    const rescored = rescoreCell(run, cell, ballots);
    const source: Source = simulated || cell.about.source === "simulated" ? "simulated" : "measured";
    return all.flatMap(({ metric, observed }) => {
      const interval = observed.cell === cell && correctedInterval(run, observed, rescored, metric, options);
      if (!interval) return [];
      const about = { ...cell.about, source };
      const corrected = toEstimate({ ...cell, about }, { ...metric, name: `corrected_${metric.name}` }, interval);
      return [estimateMean(observed, metric, options), corrected];
    });
  });
}

function correctedInterval(
  run: JudgedRun,
  observed: Observed,
  rescored: Rescored,
  metric: Metric,
  options: SummaryOptions,
): Interval | undefined {
  const paired = pairScores(observed, rescored, metric);
  if (!paired) return undefined;
  const { pairs, partial } = paired;
  const uncorrectable = run.declaration.whyUncorrectable?.(metric, observed.cell);
  const obstacle =
    uncorrectable ??
    (pairs.some(({ judged, labelled }) => judged && labelled) ? undefined : "No episode is fully labelled.");
  const range = rangeOf(metric) ?? UNBOUNDED;
  const interval = obstacle
    ? withoutEstimate(obstacle, options)
    : allowForLost(allowForPassedOver(pairs, range, options), lostShare(observed.observations, options), range);
  if (partial > 0 && !uncorrectable) interval.warnings.push(`${partial} partly labelled episodes count as unlabelled.`);
  interval.warnings.push(...setAsideNotes(observed));
  return interval;
}

/**
 * Raters pass over the hard episodes, so the rest are no random sample. The interval therefore runs from the worst
 * labels that those episodes could have to the best (Manski, 1989). If they could move the estimate further than
 * sampling does, there is no estimate.
 */
function allowForPassedOver(pairs: Pair[], range: Range, options: SummaryOptions): Interval {
  const answered = correct(weighEqually(pairs), range, options);
  const count = pairs.filter(({ isPassedOver }) => isPassedOver).length;
  if (count === 0 || answered.estimate === null) return answered;
  const passed = `Raters passed over ${count} of the sample's episodes`;
  const remedy = "Label them. Delete an empty row only if it was never in the sample.";
  const refusal = withoutEstimate(`${passed}, which could decide this score. ${remedy}`, options);
  if (!range.every(Number.isFinite)) return refusal;
  const [worst, best] = range.map((value) => {
    const filled = pairs.map((pair) => (pair.isPassedOver ? { ...pair, labelled: { value, per: 1 } } : pair));
    return correct(weighEqually(filled), range, options);
  }) as [Interval, Interval];
  const [lower, upper] = [answered.lower ?? range[0], answered.upper ?? range[1]];
  if ([worst, best].some(({ estimate }) => estimate === null || estimate < lower || estimate > upper)) return refusal;
  return {
    ...answered,
    lower: Math.min(lower, worst.lower ?? range[0]),
    upper: Math.max(upper, best.upper ?? range[1]),
    warnings: [...answered.warnings, `${passed}. The interval allows for any labels on them.`],
  };
}

/** Makes each item count the same, whatever its repeats. */
function weighEqually(pairs: Pair[]): Pair[] {
  const weights = weighItems(pairs, (at) => !pairs[at]?.judged);
  if (!weights) return pairs;
  return pairs.map((pair, at) => {
    const weight = weights[at] as number;
    const weigh = (share?: Share): Share | undefined =>
      share && { value: weight * share.value, per: weight * share.per };
    return { ...pair, judged: weigh(pair.judged), labelled: weigh(pair.labelled) };
  });
}

function rescoreCell(run: JudgedRun, cell: Cell, ballots: LabelsByQuestion): Rescored {
  const rescore = (row: Row, labelOf: (verdict: string) => string | undefined): Row => ({
    ...row,
    ...run.declaration.rescore?.(run.withTexts(row), labelOf, run.itemsById.get(row.item), run.manifest),
  });
  const labelled: Rescored["labelled"] = new Map();
  const passedOver = new Set<string>();
  for (const rows of cell.episodes) {
    const votes = rows.map((row) => votesOn(run, row, ballots));
    const ties = new Set(votes.flatMap((own) => [...own.values()].map(({ length }) => length)));
    if (ties.delete(0)) passedOver.add(pairingKey(rows[0] as Row));
    if (ties.size === 0) continue;
    // Dropping tied votes would drop the hard cases, so each side of a tie gets equal weight.
    const outcomes = Array.from({ length: [...ties].reduce((product, size) => product * size) }, (_, turn) => {
      const pick = (leaders?: string[]): string | undefined => leaders?.[turn % leaders.length];
      return { ...cell, episodes: [rows.map((row, judge) => rescore(row, (name) => pick(votes[judge]?.get(name))))] };
    });
    labelled.set(pairingKey(rows[0] as Row), outcomes);
  }
  const episodes = cell.episodes.map((rows) => rows.map((row) => rescore(row, () => undefined)));
  return { blank: { ...cell, episodes }, labelled, passedOver };
}

function shareOf({ value, per }: Pick<Observation, keyof Share> = { value: 0, per: 0 }): Share | undefined {
  return value === null || per === null ? undefined : { value, per };
}

/** Undefined if no verdict bears on the metric in this cell. */
function pairScores(
  { observations, setAside }: Observed,
  { blank, labelled, passedOver }: Rescored,
  { onlyIfAny, unlessAny, ...metric }: Metric,
): { pairs: Pair[]; partial: number } | undefined {
  const asJudged = new Map(observations.map((seen) => [pairingKey(seen), seen]));
  const exact: Pair[] = [];
  let partial = 0;
  // With its verdicts blanked, an episode stays in if any labels at all could bring it under the metric.
  const kept = (observe(blank, metric) ?? []).filter(
    (own) => asJudged.has(pairingKey(own)) || !setAside?.has(own.item),
  );
  const pairs = kept.map((unlabelled) => {
    const id = pairingKey(unlabelled);
    const { item, cluster, repeats } = unlabelled;
    const pair: Pair = { id, item, cluster, repeats, judged: shareOf(asJudged.get(id)) };
    const shares = labelled.get(id)?.map((outcome) => shareOf(observe(outcome, metric)?.[0])) ?? [];
    const mean = (part: keyof Share): number => total(shares.map((share) => share?.[part] ?? 0)) / shares.length;
    if (unlabelled.value !== null) exact.push(pair);
    else if (shares.length > 0 && !shares.includes(undefined))
      pair.labelled = { value: mean("value"), per: mean("per") };
    else if (passedOver.has(id)) pair.isPassedOver = pair.judged !== undefined;
    else if (shares.length > 0) partial++;
    return pair;
  });
  const judged = pairs.filter((pair) => pair.judged).length - exact.length;
  if (judged === 0 && exact.length > 0) return undefined;
  // Episodes that need no judge join the labelled ones at the same rate, which keeps those a sample of the whole.
  const sampled = pairs.filter((pair) => pair.judged && (pair.labelled || pair.isPassedOver));
  const limit = Math.round((exact.length * sampled.length) / judged);
  for (const pair of sampleItems(exact, { limit, seed: 1, stratumOf: () => "" })) pair.labelled = pair.judged;
  return { pairs, partial };
}

/** People's deciding labels for each of a row's verdicts that they reached. One that they passed over has none. */
function votesOn({ cases }: JudgedRun, row: Row, ballots: LabelsByQuestion): Map<string, string[]> {
  const votes = new Map<string, string[]>();
  for (const found of cases.get(row) ?? []) {
    for (const verdict of found.verdicts) {
      const ballot = ballots.get(verdictKey(found, verdict));
      if (ballot) votes.set(verdict.name, decidingLabels(ballot, verdict));
    }
  }
  return votes;
}

function correct(pairs: Pair[], range: Range, options: SummaryOptions): Interval {
  const meanOf = (term: (share: Share) => number, range: Range): ReturnType<typeof predictionPoweredMean> =>
    predictionPoweredMean(
      pairs.map(({ cluster, judged, labelled }) => ({
        cluster,
        prediction: judged && term(judged),
        label: labelled && term(labelled),
      })),
      { ...options, label: "label", prediction: "prediction", cluster: "cluster", range },
    );
  const described = ({ labelled, ...interval }: ReturnType<typeof meanOf>): Interval => ({
    ...interval,
    method: `${labelled} labelled episodes, taken to be a random sample; ${interval.method}`,
  });
  const [low, high] = range;
  const isMean = pairs.every(({ judged, labelled }) => [judged, labelled].every((own) => (own?.per ?? 1) > 1 - 1e-9));
  if (isMean) return described(meanOf(({ value }) => value, range));

  // Verdicts also decide which episodes count, so this is a ratio of two means. The delta method makes it one.
  const denominator = meanOf(({ per }) => per, [0, 1]).estimate as number;
  if (!pairs.some(({ judged, labelled }) => judged && labelled?.per) || denominator === 0) {
    return withoutEstimate("No labelled episode falls under this metric.", options);
  }
  const numerator = meanOf(({ value }) => value, [Math.min(low, 0), Math.max(high, 0)]).estimate as number;
  const ratio = clamp(numerator / denominator, range);
  const linear = ({ value, per }: Share): number => ratio + (value - ratio * per) / denominator;
  const interval = described(meanOf(linear, [linear({ value: low, per: 1 }), linear({ value: high, per: 1 })]));
  for (const part of ["estimate", "lower", "upper"] as const) interval[part] = clamp(interval[part] as number, range);
  return interval;
}

function withoutEstimate(reason: string, options: SummaryOptions): Interval {
  const empty = toInterval(null, { n: 0, missing: 0, clusters: 0 }, toSettings(options), false);
  return { ...empty, method: "not corrected", warnings: [reason] };
}
