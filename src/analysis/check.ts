import type { SummaryOptions } from "../definition/benchmark.js";
import { checkNumber } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { toSettings } from "../stats/intervals/interval.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { listOf } from "../support/validate.js";
import { contrastWarnings } from "./compare.js";
import { differenceOf } from "./contrast.js";
import { splitContrast, type UnitDifference } from "./differences.js";
import { toEstimate } from "./estimates.js";
import { type Match, matchSeries, nameSeries } from "./match-series.js";
import { UNBOUNDED, worseDirection } from "./missing-rows.js";
import { rangeOf } from "./observations.js";
import { pairSeries } from "./pairs.js";
import type { Question, ResolvedSource } from "./question.js";
import { checkMetricNames, hintsFor, type OpenResults, openResults } from "./results.js";
import { type Scale, type Series, someNames } from "./scores.js";

/** Options of `check`. For a run, `metric` or `value` is required. */
export type CheckOptions = Question &
  SummaryOptions & {
    /** The smallest loss that matters, in the metric's units. */
    margin: number;
    /** Let it pass with missing rows, if it would whatever values they had. Default false. */
    allowMissing?: boolean;
  };

/** What `check` concludes of the new results. */
export type CheckVerdict = "no worse" | "worse" | "cannot tell";

/** What `check` found. */
export type CheckResult = {
  verdict: CheckVerdict;
  margin: number;
  /** Why it did not pass, as sentences. */
  reasons: string[];
  /** New minus base, for each metric, tutor, condition and group. */
  contrasts: (Estimate & { verdict: CheckVerdict })[];
  /** The items whose value changed, the largest part of a contrast first. Losses come before gains of equal size. */
  moved: UnitDifference[];
  /** The items with an episode on one side only. */
  unpaired: string[];
};

type Checked = Pick<CheckResult, "moved" | "unpaired"> & {
  contrast: CheckResult["contrasts"][number];
  /** What the interval alone shows. */
  shown: CheckVerdict;
};

/** See `check`. */
export async function checkResults(sources: ResolvedSource[], options: CheckOptions): Promise<CheckResult> {
  const { margin, allowMissing } = options;
  checkNumber("margin", margin, "above 0, such as 0.05", (size) => size > 0);
  const question = { ...options, detail: false, gaps: true };
  const results = await openResults(sources, question);
  const names = results.metrics.map(({ scale }) => scale.name);
  checkMetricNames(results, question, names);
  if (!listOf(options.metric) && !listOf(options.value) && results.sources.some(({ run }) => run)) {
    throw new InputError(`name the metric to check with \`metric\`: ${[...new Set(names)].join(", ")}`);
  }
  if (results.sources.some(({ lacksItems }) => lacksItems)) {
    throw new InputError("the two are compared item by item, so name the column of item ids with `column`, as item");
  }
  const { matches, unmatched } = matchSeries(results);
  // A metric may apply to no episode of a condition, on either side.
  const applicable = matches.filter(({ base, next }) => base.scores.values.length + next.scores.values.length > 0);
  const checked = applicable.map((match) => checkMatch(match, applicable.length, results, options));
  const contrasts = checked.map(({ contrast }) => contrast);
  const unpaired = [...new Set(checked.flatMap((own) => own.unpaired))].sort();
  const missing = contrasts.reduce((sum, contrast) => sum + contrast.missing, 0);
  const byVerdict = groupBy(checked, ({ shown }) => shown);
  const share = (verdict: CheckVerdict): string =>
    contrasts.length > 1 ? ` (${byVerdict.get(verdict)?.length} of ${contrasts.length} contrasts)` : "";
  const reasons = [
    byVerdict.has("worse") && `The interval shows a loss, which may be ${margin} or more${share("worse")}.`,
    byVerdict.has("cannot tell") &&
      `The interval does not rule out a loss of ${margin}${share("cannot tell")}. More items would narrow it.`,
    missing > 0 &&
      !allowMissing &&
      `Pairs that lack a value: ${missing}. Finish the runs, or give them the worst values with \`allowMissing\`.`,
    unpaired.length > 0 && `Items with an episode on one side only: ${unpaired.length} (${someNames(unpaired)}).`,
    unmatched.length > 0 && `On one side only: ${someNames(unmatched.map(nameSeries))}. Choose rows with \`where\`.`,
    ...(contrasts.length === 0
      ? ["No item has a value on both sides.", ...hintsFor(results, listOf(options.metric))]
      : []),
  ].filter((reason) => typeof reason === "string");
  const harm = ({ contribution, better }: UnitDifference): number => worseDirection({ better }) * contribution;
  return {
    verdict: byVerdict.has("worse") ? "worse" : reasons.length > 0 ? "cannot tell" : "no worse",
    margin,
    reasons,
    contrasts,
    moved: checked
      .flatMap(({ moved }) => moved)
      .sort((a, b) => Math.abs(harm(b)) - Math.abs(harm(a)) || harm(b) - harm(a)),
    unpaired,
  };
}

/**
 * A pass needs every contrast to pass, so that end of each interval needs no correction (Berger, 1982). One contrast is
 * enough to fail, so the other end has Bonferroni's.
 */
function checkMatch(match: Match, count: number, { codes }: OpenResults, options: CheckOptions): Checked {
  const { margin, allowMissing, better = match.scale.better } = options;
  const { lone } = match;
  // The values that happen to have been seen set no limit to a missing one.
  const metric = { ...match.scale, better, extremes: undefined };
  const [low, high] = rangeOf(metric) ?? UNBOUNDED;
  if (margin >= high - low) {
    const remedy = "Give it in the metric's units, such as 0.05 for five points of a rate";
    throw new InputError(
      `\`margin\` is ${margin}, but ${metric.name} runs from ${low} to ${high}, so nothing could fail. ${remedy}`,
    );
  }
  const [next, base] = [match.next, match.base].map((series) => noneAtRandom(series, metric)) as [Series, Series];
  const paired = pairSeries("tutors", next, base, codes);
  paired.contrast.about.versus = match.versus;
  const moved = splitContrast(paired, metric, { per: "item", names: codes.itemNames }).filter((row) => row.estimate);
  // A judge whose labels differ between the two sides is not constant.
  const hasConstantJudge = moved.length === 0 && [next, base].every((series) => series.hasConstantJudge?.());
  const difference = differenceOf({ pairs: paired.pairs, metric, hasConstantJudge }, options);
  const { level } = toSettings(options);
  const [plain, corrected] = [difference.intervals(level), difference.intervals(1 - (1 - level) / count)];
  const [badEnd, goodEnd] = better === "lower" ? (["upper", "lower"] as const) : (["lower", "upper"] as const);
  const interval = { ...plain, [goodEnd]: corrected[goodEnd] };
  const lossAt = (end: number | null): number => worseDirection(metric) * (end ?? Number.NaN);
  const isWhole = lone.length === 0 && (interval.missing === 0 || allowMissing);
  const isLoss = lossAt(interval[goodEnd]) > 0;
  const shown = lossAt(interval[badEnd]) < margin ? "no worse" : isLoss ? "worse" : "cannot tell";
  const verdict = shown === "no worse" && !isWhole ? "cannot tell" : shown;
  const warnings = contrastWarnings(interval, { ...difference, metric, hasConstantJudge });
  const row = toEstimate(paired.contrast, metric, { ...interval, warnings });
  const correction = count > 1 ? `; its ${goodEnd} limit has Bonferroni's correction for ${count} contrasts` : "";
  return {
    contrast: {
      ...row,
      method: `paired difference, ${row.method}${correction}`,
      ...(better === "lower" && { better }),
      margin,
      verdict,
    },
    shown,
    moved,
    unpaired: lone.map((episode) => codes.itemNames[codes.itemOf[episode] as number] as string),
  };
}

/** A gate takes nothing on trust: a row that an outage lost could have had any value too. */
function noneAtRandom(series: Series, { isMean }: Scale): Series {
  const anything = { value: 0, per: 0, unknown: isMean ? 1 : Infinity };
  const absences = new Map(Array.from(series.scores.absences, ([at, { lost = anything }]) => [at, { lost }]));
  return { ...series, scores: { ...series.scores, absences } };
}
