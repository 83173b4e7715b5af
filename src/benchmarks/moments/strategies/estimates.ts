import { toEstimate } from "../../../analysis/estimates.js";
import { allowForLost, lostShare } from "../../../analysis/missing-rows.js";
import { pairingKey, presenceOf } from "../../../analysis/observations.js";
import { type Observed, observeShared, setAsideNotes } from "../../../analysis/shared-items.js";
import type { ItemsOption, SummaryOptions } from "../../../definition/benchmark.js";
import type { Cell } from "../../../definition/cell.js";
import type { Row } from "../../../definition/run.js";
import { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
import type { Estimate } from "../../../stats/estimate.js";
import { entropy, klDivergence } from "../../../stats/information.js";
import { bootstrap } from "../../../stats/intervals/bootstrap.js";
import { meanInterval } from "../../../stats/intervals/mean-interval.js";
import { type DivergenceTest, divergenceTest } from "../../../stats/tests/divergence-test.js";
import { groupBy } from "../../../support/collections.js";
import { pickOptions } from "../../../support/options.js";
import type { Strategy } from "./classify.js";

/** Each letter's share of the actions taken in one moment, averaged over repeats and judges. */
type Profile = { item: string; cluster: string; gold: unknown; shares: number[] };
/** `lost` is the most that the share of episodes which are not missing at random could be. */
type Profiles = { cell: Cell; profiles: Profile[]; missing: number; lost: number };

const LETTERS = MOMENT_STRATEGIES.map(({ id }) => id);
const RESAMPLES = 999;
const MOST_BITS = Math.log2(LETTERS.length);
const CLASSIFIED = presenceOf("strategies", "strategies");
const UNTESTED = "There is no p-value, since rows that are not missing at random could have made the divergence.";

/** Strategy shares, their diversity, how they differ between situations, and their distance from the `human` tutor's. */
export function strategyEstimates(
  cells: Cell[],
  human: string,
  { items, ...options }: SummaryOptions & ItemsOption,
): Estimate[] {
  const all = observeShared(cells, CLASSIFIED, { items }).map((observed) => profilesOf(observed, options));
  const humans = all.filter(({ cell }) => cell.about.tutor === human);
  const resampling = { resamples: RESAMPLES, ...options };
  return all.flatMap((own) => {
    const sameJudge = humans.filter(({ cell }) => cell.about.judge === own.cell.about.judge);
    // The recorded tutor is the same in every mode.
    const reference = sameJudge.find(({ cell }) => cell.condition.mode === own.cell.condition.mode) ?? sameJudge[0];
    return [
      ...shares(own, options),
      ...diversity(own, resampling),
      ...situationDivergence(own, resampling),
      ...(reference && !humans.includes(own) ? distance(own, reference, resampling) : []),
    ];
  });
}

function profilesOf(observed: Observed, options: SummaryOptions): Profiles {
  const { cell, observations, setAside } = observed;
  const known = new Set(observations.filter(({ value }) => value !== null).map(pairingKey));
  const classified = cell.episodes.filter(([row]) => known.has(pairingKey(row as Row)));
  // As in the paper, a replay in which the tutor took no action has no shares.
  const acting = classified.flat().filter((row) => strategiesOf(row).length > 0);
  const profiles = Array.from(
    groupBy(acting, (row) => row.item),
    ([item, rows]) => {
      const sums = LETTERS.map(() => 0);
      for (const strategies of rows.map(strategiesOf)) {
        for (const { category } of strategies) (sums[LETTERS.indexOf(category)] as number) += 1 / strategies.length;
      }
      const { cluster, gold } = rows[0] as Row;
      return { item, cluster, gold, shares: sums.map((sum) => Math.min(1, sum / rows.length)) };
    },
  );
  // Replays with no action have no shares, so the lost ones could be a larger part of those that do.
  const counted = new Set(acting.map(pairingKey));
  const lost = lostShare(
    observations.map((own) => (own.lost || counted.has(pairingKey(own)) ? own : { ...own, value: null })),
    options,
  );
  const warnings = [...(cell.about.warnings ?? []), ...setAsideNotes(observed)];
  const about = {
    ...cell.about,
    ...(warnings.length > 0 && { warnings }),
    ...(setAside && { setAside: setAside.size }),
  };
  return { cell: { ...cell, about }, profiles, missing: observations.length - classified.length, lost };
}

const strategiesOf = (row: Row): Strategy[] => row.strategies as Strategy[];

function pooled(profiles: readonly { shares: number[] }[]): number[] {
  const sums = LETTERS.map(() => 0);
  for (const { shares } of profiles) {
    for (let letter = 0; letter < sums.length; letter++) (sums[letter] as number) += shares[letter] as number;
  }
  return sums;
}

function byLesson(profiles: Profile[]): { cluster: string; shares: number[] }[] {
  return Array.from(
    groupBy(profiles, ({ cluster }) => cluster),
    ([cluster, own]) => ({ cluster, shares: pooled(own) }),
  );
}

function shares({ cell, profiles, missing, lost }: Profiles, options: SummaryOptions): Estimate[] {
  const shareOf = (name: string, group: Record<string, string>, letters: number[]): Estimate => {
    const rows = profiles.map(({ cluster, shares }) => ({
      cluster,
      value: Math.min(
        1,
        letters.reduce((sum, letter) => sum + (shares[letter] as number), 0),
      ),
    }));
    const interval = meanInterval(rows, { ...options, value: "value", cluster: "cluster", range: [0, 1] });
    return toEstimate(cell, { name, group }, { ...allowForLost(interval, lost, [0, 1]), missing });
  };
  const orientations = groupBy(LETTERS.keys(), (letter) => `${MOMENT_STRATEGIES[letter]?.orientation}`);
  return [
    ...LETTERS.map((strategy, letter) => shareOf("strategy_share", { strategy }, [letter])),
    ...Array.from(orientations, ([orientation, letters]) => shareOf("orientation_share", { orientation }, letters)),
  ];
}

function diversity({ cell, profiles, missing, lost }: Profiles, options: SummaryOptions): Estimate[] {
  if (profiles.length === 0) return [];
  const interval = bootstrap(byLesson(profiles), {
    ...options,
    cluster: "cluster",
    statistic: (lessons) => entropy(pooled(lessons), { base: 2 }),
    range: [0, MOST_BITS],
  });
  const method = `entropy in bits; ${interval.method}`;
  // A mixture's entropy is at least the mean of its parts', and exceeds that by at most the entropy of the mixing.
  const widened = allowForLost(interval, lost, [0, MOST_BITS]);
  const mixing = Math.min(lost, 0.5);
  const upper = widened.upper && Math.min(MOST_BITS, widened.upper + entropy([mixing, 1 - mixing], { base: 2 }));
  return [toEstimate(cell, { name: "strategy_diversity" }, { ...widened, upper, method, n: profiles.length, missing })];
}

function situationDivergence(own: Profiles, options: SummaryOptions): Estimate[] {
  const labelled = own.profiles.filter(({ gold }) => gold !== null);
  if (labelled.length === 0) return [];
  const rows = labelled.map(({ gold, cluster, shares }) => ({ side: gold, cluster, ...shares }));
  const contrast = { ...pickOptions(options, PERMUTING), ...TEST_COLUMNS, a: "scaffolding", b: "rigor", smoothing: 1 };
  const test = divergenceTest(rows, { ...contrast, divergence: "mean-kl" });
  const method = "KL divergence in nats, with one moment added to each category";
  const [mean, floor] = withFloor(own, "situation_kl", method, test, options);
  const side = (wanted: string): number[] => pooled(labelled.filter(({ gold }) => gold === wanted));
  const oneWay = (from: string, to: string): Estimate => ({
    ...mean,
    group: { ...mean.group, direction: `${from}_to_${to}` },
    estimate: test.estimate === null ? null : klDivergence(side(from), side(to), { smoothing: 1 }),
    p: undefined,
  });
  const bothWays = [mean, floor].map((row) => ({ ...row, group: { ...row.group, direction: "mean" } }));
  return [oneWay("scaffolding", "rigor"), oneWay("rigor", "scaffolding"), ...bothWays];
}

/** Only moments that both have count. Each lesson is one row a side, so the permutations swap whole lessons. */
function distance(own: Profiles, human: Profiles, options: SummaryOptions): Estimate[] {
  const sharedWith = ({ profiles }: Profiles, other: Profiles): Profile[] => {
    const items = new Set(other.profiles.map(({ item }) => item));
    return profiles.filter(({ item }) => items.has(item));
  };
  const sides = { model: sharedWith(own, human), human: sharedWith(human, own) };
  const rows = Object.entries(sides).flatMap(([side, profiles]) =>
    byLesson(profiles).map(({ cluster, shares }) => ({ side, cluster, ...shares })),
  );
  const test = divergenceTest(rows, {
    ...pickOptions(options, PERMUTING),
    ...TEST_COLUMNS,
    a: "model",
    b: "human",
    base: 2,
  });
  const counted = { ...own, missing: own.missing + human.missing, lost: Math.max(own.lost, human.lost) };
  const method = "Jensen-Shannon divergence in bits";
  const { source, tutor } = human.cell.about;
  return withFloor(counted, "human_distance", method, { ...test, n: sides.model.length }, options).map((row) => ({
    ...row,
    versus: tutor,
    source: source === "simulated" ? source : row.source,
  }));
}

const PERMUTING = ["level", "resamples", "seed"] as const;
const TEST_COLUMNS = { categories: LETTERS.map((_, letter) => `${letter}`), group: "side", cluster: "cluster" };

/** A divergence is positive by chance alone, so it comes with that floor in place of an interval. */
function withFloor(
  { cell, missing, lost }: Profiles,
  metric: string,
  method: string,
  { estimate, baseline, p, n, clusters }: DivergenceTest,
  { resamples, level = 0.95 }: SummaryOptions,
): [Estimate, Estimate] {
  const common = { ...cell.about, n, missing, clusters };
  const permutations = `mean and central ${100 * level}% of ${resamples} permutations that respect lessons`;
  const test = p === null ? {} : lost > 0 ? { warnings: [...(common.warnings ?? []), UNTESTED] } : { p };
  return [
    { ...common, metric, estimate, lower: null, upper: null, method, ...test },
    {
      ...common,
      metric: `${metric}_floor`,
      estimate: baseline?.mean ?? null,
      lower: baseline?.lower ?? null,
      upper: baseline?.upper ?? null,
      method: `${method}; ${permutations}`,
    },
  ];
}
