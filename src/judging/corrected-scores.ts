import type { SummaryOptions } from "../runs/benchmark.js";
import { estimateMean, rangeOf, toEstimate } from "../runs/estimates.js";
import type { Fields, Metric } from "../runs/format.js";
import type { Row } from "../runs/load-run.js";
import { type Cell, type Observation, observe } from "../runs/observations.js";
import { sampleItems } from "../runs/plan.js";
import type { Estimate, Source } from "../stats/estimate.js";
import { type Interval, toInterval, toSettings } from "../stats/interval.js";
import { predictionPoweredMean } from "../stats/prediction-powered.js";
import { clamp, type Range, total } from "../stats/sample.js";
import { type JudgedRun, verdictKey } from "./cases.js";
import { type Ballots, leadingLabels } from "./labels.js";

/** An episode's numerator and denominator. It has zero for both where the metric does not apply to it. */
type Share = { value: number; per: number };

/** An episode as the judge and as people score it. */
type Pair = { id: string; cluster: string; judged?: Share; labelled?: Share };

const idOf = ({ item, repeat }: Pick<Row, "item" | "repeat">): string => `${repeat} ${item}`;

/** Each headline score as judged, and beside it the score that people would give, by prediction-powered inference. */
export function correctedScores(
  run: JudgedRun,
  cell: Cell,
  metrics: Metric[],
  ballots: Ballots,
  { simulated, ...options }: SummaryOptions & { simulated?: boolean },
): Estimate[] {
  return metrics.flatMap((metric) => {
    const observations = observe(cell, metric);
    const paired = observations && pairScores(run, cell, metric, ballots);
    if (!paired) return [];
    const { pairs, partial } = paired;
    const uncorrectable = run.declaration.whyUncorrectable?.(metric, cell);
    const obstacle =
      uncorrectable ??
      (pairs.some(({ judged, labelled }) => judged && labelled) ? undefined : "No episode is fully labelled.");
    const interval = obstacle
      ? withoutEstimate(obstacle, options)
      : correct(pairs, rangeOf(metric) ?? [-Infinity, Infinity], options);
    if (partial > 0 && !uncorrectable)
      interval.warnings.push(`${partial} partly labelled episodes count as unlabelled.`);
    const source: Source = simulated || cell.about.source === "simulated" ? "simulated" : "measured";
    const about = { ...cell.about, source };
    const corrected = toEstimate({ ...cell, about }, { ...metric, name: `corrected_${metric.name}` }, interval);
    return [estimateMean(cell, metric, observations, options), corrected];
  });
}

/** Undefined if no verdict bears on the metric in this cell. */
function pairScores(
  run: JudgedRun,
  cell: Cell,
  metric: Metric,
  ballots: Ballots,
): { pairs: Pair[]; partial: number } | undefined {
  const rescore = (row: Row, labelOf: (verdict: string) => string | undefined): Fields =>
    run.declaration.rescore?.(row, labelOf, run.itemsById.get(row.item), run.manifest) ?? {};
  const shareOf = (rows: Row[]): Share | undefined => {
    const { value, per } = observe({ ...cell, episodes: [rows] }, metric)?.[0] ?? { value: 0, per: 0 };
    return value === null || per === null ? undefined : { value, per };
  };
  const pairs: Pair[] = [];
  const exact: Pair[] = [];
  let partial = 0;
  for (const rows of cell.episodes) {
    const unlabelled = rows.map((row) => ({ ...row, ...rescore(row, () => undefined) }));
    // With its verdicts blanked, an episode stays in if any labels at all could bring it under the metric.
    const blank: Observation | undefined = observe({ ...cell, episodes: [unlabelled] }, metric)?.[0];
    if (!blank) continue;
    const pair: Pair = { id: idOf(blank), cluster: blank.cluster, judged: shareOf(rows) };
    pairs.push(pair);
    if (blank.value !== null) {
      exact.push(pair);
      continue;
    }
    const votes = rows.map((row) => votesOn(run, row, ballots));
    if (votes.every(({ size }) => size === 0)) continue;
    // Dropping tied votes would drop the hard cases, so each side of a tie gets equal weight.
    const ties = new Set(votes.flatMap((own) => [...own.values()].map(({ length }) => length)));
    const shares = Array.from({ length: [...ties].reduce((product, size) => product * size) }, (_, turn) =>
      shareOf(
        rows.map((row, judge) => {
          const labelOf = (verdict: string): string | undefined => {
            const leaders = votes[judge]?.get(verdict);
            return leaders?.[turn % leaders.length];
          };
          return { ...row, ...rescore(row, labelOf) };
        }),
      ),
    );
    const mean = (part: keyof Share): number => total(shares.map((share) => share?.[part] ?? 0)) / shares.length;
    if (shares.includes(undefined)) partial++;
    else pair.labelled = { value: mean("value"), per: mean("per") };
  }
  const judged = pairs.filter((pair) => pair.judged).length - exact.length;
  if (judged === 0 && exact.length > 0) return undefined;
  // Episodes that need no judge join the labelled ones at the same rate, which keeps those a sample of the whole.
  const limit = Math.round((exact.length * pairs.filter((pair) => pair.judged && pair.labelled).length) / judged);
  for (const pair of sampleItems(exact, { limit, seed: 1, stratumOf: () => "" })) pair.labelled = pair.judged;
  return { pairs, partial };
}

/** People's leading labels for each of a row's verdicts that has any. */
function votesOn({ cases }: JudgedRun, row: Row, ballots: Ballots): Map<string, string[]> {
  const votes = new Map<string, string[]>();
  for (const found of cases.get(row) ?? []) {
    for (const verdict of found.verdicts) {
      const ballot = ballots.get(verdictKey(found, verdict));
      if (ballot) votes.set(verdict.name, leadingLabels(ballot));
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
