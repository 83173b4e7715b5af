import type { SummaryOptions } from "../definition/benchmark.js";
import { checkChoice, checkNumber } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { toSettings } from "../stats/intervals/interval.js";
import { rankAmong } from "../stats/tests/ranks.js";
import { type Tested, testDifferences } from "../stats/tests/significance.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { OneOrMore } from "../support/validate.js";
import { type Difference, differenceOf } from "./contrast.js";
import { toEstimate } from "./estimates.js";
import { lostWarnings, worseDirection } from "./missing-rows.js";
import { openContrasts } from "./open-contrasts.js";
import type { Paired, Pairing, PairingOptions } from "./pairs.js";
import type { Question, ResolvedSource } from "./question.js";
import type { Scale } from "./scores.js";

/** Options of `compare`, besides its {@link Question}. */
export type CompareOptions = SummaryOptions &
  PairingOptions & {
    /** `"holm"` (default) corrects for the number of contrasts. `"none"` suits one contrast that was chosen beforehand. */
    adjust?: "holm" | "none";
    /** The largest difference that does not matter. A contrast whose interval lies within it is "equivalent". */
    margin?: number;
  };

type Contrasted = Pairing &
  Pick<Paired, "contrast"> &
  Difference & { metric: Scale; hasConstantJudge: boolean; procedure: string };
type Decided = Contrasted & { row: Estimate };

const CONSTANT_JUDGE = "The judge gave the same labels to everything that it read, so no difference can be found.";
const UNEARNED = "Some rows lack what this metric requires, so the interval also covers giving them no credit.";
const PROCEDURES = {
  tutors: "paired difference",
  conditions: "paired difference",
  pooled: "paired difference over all tutors",
};

/** See `compare`. */
export async function compareRun(
  given: OneOrMore<ResolvedSource>,
  options: CompareOptions & Question = {},
): Promise<Estimate[]> {
  const { adjust = "holm", margin, versus } = options;
  checkChoice("adjust", adjust, ["holm", "none"]);
  if (margin !== undefined) checkNumber("margin", margin, "above 0, such as 0.05", (size) => size > 0);
  const settings = { level: toSettings(options).level, adjust: adjust === "holm", margin };
  const { byMetric, sources } = await openContrasts(given, options);
  if (sources.some(({ lacksItems }) => lacksItems)) {
    throw new InputError(
      "tutors are compared on the items that they share, so name the column of item ids with `column`, as item",
    );
  }
  const [contrasts, interactions, ranks]: [Estimate[], Estimate[], Estimate[]] = [[], [], []];
  for (const { scale: metric, pairings } of byMetric) {
    const contrasted = pairings.map((pairing): Contrasted => {
      const { contrast, ...sides } = pairing.pair();
      const hasConstantJudge = pairing.a.hasConstantJudge?.() ?? false;
      const difference = differenceOf({ ...sides, metric, hasConstantJudge }, options);
      const procedure = sides.unpaired ? "unpaired difference" : PROCEDURES[pairing.kind];
      return { ...pairing, ...difference, contrast, metric, hasConstantJudge, procedure };
    });
    const decided = decide(contrasted, settings);
    for (const { row } of decided) contrasts.push(row);
    const acrossGroups = groupBy(decided, ({ kind, a, b }) => `${kind} ${a.position} ${b.position}`);
    const widest = [...acrossGroups.values()].flatMap((own) => interactionOf(own, options) ?? []);
    for (const { row } of decide(widest, { ...settings, margin: undefined })) interactions.push(row);
    // A rank needs every pair.
    const ofTutors = decided.filter(({ kind }) => kind === "tutors" && versus === undefined);
    for (const set of groupBy(ofTutors, ({ row }) => JSON.stringify([row.group, row.judge])).values())
      ranks.push(...rankTutors(set));
  }
  return [...contrasts, ...interactions, ...ranks];
}

/** Tests one metric's contrasts. Those of one kind under one judge are a family, over all groups. */
function decide(contrasted: Contrasted[], settings: Parameters<typeof testDifferences>[1]): Decided[] {
  return [...groupBy(contrasted, ({ kind, a }) => `${kind} ${a.about.judge}`).values()].flatMap((family) => {
    const tests = testDifferences(
      family.map(({ intervals }) => intervals),
      settings,
    );
    const isAdjusted = settings.adjust && tests.filter(({ p }) => p !== undefined).length > 1;
    return family.map((own, at) => {
      const row = toContrast(own, tests[at] as Tested, isAdjusted);
      const difference = excludesZero(row) ? (row.estimate as number) : own.lead;
      return { ...own, row, lead: -worseDirection(own.metric) * difference };
    });
  });
}

const excludesZero = ({ lower, upper }: Estimate): boolean => (lower ?? 0) > 0 || (upper ?? 0) < 0;

/** What a reader should know about a contrast's interval. */
export function contrastWarnings(
  interval: Tested["interval"],
  own: Pick<Contrasted, "lost" | "metric" | "isUnearned" | "hasConstantJudge">,
): string[] {
  return [
    ...interval.warnings,
    ...lostWarnings(interval, own.lost, own.metric),
    ...(own.isUnearned ? [UNEARNED] : []),
    ...(own.hasConstantJudge ? [CONSTANT_JUDGE] : []),
  ];
}

function toContrast(own: Contrasted, { interval, ...test }: Tested, isAdjusted: boolean): Estimate {
  const warnings = contrastWarnings(interval, own);
  const row = toEstimate(own.contrast, own.metric, { ...interval, warnings });
  const procedure = `p-value by inverting the interval${isAdjusted ? ", both with Holm's correction" : ""}`;
  return {
    ...row,
    ...(row.estimate !== null && { method: `${own.procedure}, ${row.method}; ${procedure}` }),
    ...(own.metric.better === "lower" && { better: own.metric.better }),
    ...test,
  };
}

/**
 * Whether a contrast differs between groups: its difference between the two groups in which it differs most clearly.
 * Bonferroni's correction for every pair of groups allows for that choice.
 */
function interactionOf(groups: Decided[], options: SummaryOptions): Contrasted | undefined {
  const usable = groups.filter(({ row }) => row.estimate !== null);
  const width = ({ row }: Decided): number => (row.upper ?? Infinity) - (row.lower ?? -Infinity);
  const candidates = usable.flatMap((first, at) =>
    usable.slice(0, at).map((second) => {
      const gap = Math.abs((first.row.estimate as number) - (second.row.estimate as number));
      return { first, second, clarity: gap / Math.hypot(width(first), width(second)) || 0 };
    }),
  );
  if (candidates.length === 0) return undefined;
  const { first, second } = candidates.reduce((best, next) => (next.clarity > best.clarity ? next : best));
  const sides = first.pair();
  const { intervals, ...difference } = differenceOf({ ...first, ...sides, less: second.pair() }, options);
  const { about, unit } = first.contrast;
  const differing = Object.entries(second.a.slice ?? {}).filter(([key, label]) => about.group[key] !== label);
  const labels = Object.fromEntries(differing.map(([key, label]) => [key, `${about.group[key]} minus ${label}`]));
  const count = candidates.length;
  return {
    ...first,
    ...difference,
    intervals: (level) => ({ ...intervals(1 - (1 - level) / count), level }),
    contrast: { unit, about: { ...about, group: { ...about.group, ...labels } } },
    metric: { ...first.metric, name: `${first.metric.name}_interaction` },
    procedure: `difference of ${sides.unpaired ? "unpaired" : "paired"} differences${count > 1 ? ` (the clearest of ${count} pairs of groups, with Bonferroni's correction)` : ""}`,
  };
}

/** The ranks of the tutors that one judge scored in one condition. Only findings narrow a rank's interval. */
function rankTutors(rankingSet: Decided[]): Estimate[] {
  const usable = rankingSet.filter(({ row }) => row.estimate !== null);
  const best = rankingSet[0]?.metric.better === "lower" ? "lowest" : "highest";
  const ranked = new Set(usable.flatMap(({ a, b }) => [a, b]));
  return [...new Set(rankingSet.flatMap(({ a, b }) => [b, a]))].map((cell): Estimate => {
    const own = (ranked.has(cell) ? usable : rankingSet).filter(({ a, b }) => a === cell || b === cell);
    const leadsIn = (contrasts: Decided[]): number[] => contrasts.map(({ a, lead }) => (a === cell ? lead : -lead));
    const found = own.filter(({ row }) => excludesZero(row));
    const rank = ranked.has(cell) ? rankAmong(ranked.size, leadsIn(own), leadsIn(found)) : undefined;
    const rows = own.map(({ row }) => row);
    // Its least informed contrast says how much data a rank rests on.
    const { metric, group, n, missing, clusters, level } = rows.reduce((a, b) => ((b.n ?? 0) < (a.n ?? 0) ? b : a));
    return {
      ...cell.about,
      metric: `${metric}_rank`,
      group,
      estimate: rank?.rank ?? null,
      lower: rank?.lower ?? null,
      upper: rank?.upper ?? null,
      n,
      missing,
      method: `rank among the tutors with results (1 is the ${best} value), limited by the paired findings`,
      source: rows.some(({ source }) => source === "simulated") ? "simulated" : cell.about.source,
      interval: "confidence",
      level,
      clusters,
    };
  });
}
