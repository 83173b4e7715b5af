import type { SummaryOptions } from "../definition/benchmark.js";
import type { Cell, DerivedContrast } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import { checkRange } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import type { Term } from "../stats/intervals/corrected.js";
import { type Interval, toSettings } from "../stats/intervals/interval.js";
import { impliedRange, type Range, toSample } from "../stats/intervals/sample.js";
import { type Intervals, termsIntervals } from "../stats/intervals/terms-interval.js";
import {
  countLost,
  type Direction,
  hullOf,
  itemWeights,
  lacksCredit,
  lostWarnings,
  type Scenario,
  type Shares,
  sharesIn,
  UNBOUNDED,
  weighShares,
  worseDirection,
} from "./missing-rows.js";
import { rangeOf } from "./observations.js";
import { Codes, type Scale, type Scores, type Series, subjectsOf, toScores } from "./scores.js";
import { type Observed, type SetAside, setAsideNotes } from "./shared-items.js";

/** An interval as an `Estimate` of a cell. Compute it with `cluster: "cluster"`; the unit's name is filled in here. */
export function toEstimate(
  { about, unit }: Pick<Cell, "about" | "unit">,
  metric: Pick<Metric, "name" | "group">,
  { estimate, lower, upper, n, missing, clusters, level, method, warnings }: Interval,
): Estimate {
  const { benchmark, tutor, group, warnings: cautions = [], ...rest } = about;
  // JSON has no infinity, and an unbounded limit is no limit.
  const finite = (limit: number | null): number | null => (Number.isFinite(limit) ? limit : null);
  return {
    benchmark,
    metric: metric.name,
    tutor,
    group: { ...group, ...metric.group },
    estimate,
    lower: finite(lower),
    upper: finite(upper),
    n,
    missing,
    method: method.replace(/by cluster$/, `by ${unit}`),
    ...rest,
    interval: "confidence",
    level,
    clusters,
    ...(cautions.length + warnings.length > 0 && { warnings: [...cautions, ...warnings] }),
  };
}

/** A metric or a gap as a scale. */
export function toScale(metric: Metric | DerivedContrast): Scale {
  return { ...metric, isMean: "value" in metric && !metric.per && !metric.over };
}

/** `estimateSeries` for a cell's observations. */
export function estimateMean(observed: Observed, metric: Metric | DerivedContrast, options: SummaryOptions): Estimate {
  const { cell, observations, ...setAside } = observed;
  const codes = new Codes().addClusters(observations.map(({ cluster }) => cluster));
  return estimateSeries(
    { ...cell, ...setAside, scores: toScores(observations, subjectsOf(observations, codes)) },
    toScale(metric),
    options,
  );
}

/**
 * A metric's or a gap's estimate. Items weigh the same, and the interval is clustered by the independent unit. It
 * reaches as far as it would if the episodes that are not missing at random had all been the worst, or the best.
 */
export function estimateSeries(
  series: Pick<Series, "about" | "unit" | "scores"> & SetAside,
  scale: Scale,
  options: SummaryOptions,
): Estimate {
  const { scores } = series;
  const { level } = toSettings(options);
  const range = rangeOf(scale);
  const intervalsIn = (scenario: Scenario): Intervals | undefined =>
    intervalsOf(termsIn(scores, scale, scenario), options, scores.values.length);
  const complete = intervalsIn({}) as Intervals;
  const lost = countLost(scores);
  const extreme = (direction: Direction): Intervals | undefined => (lost > 0 ? intervalsIn({ direction }) : complete);
  const [low, high] = [extreme(-1), extreme(1)];
  const limits = scores.sides ? differenceRange(range) : (range ?? UNBOUNDED);
  const interval = (lost > 0 ? hullOf(complete, { worst: [low], best: [high] }, limits) : complete)(level);
  const warnings = [...interval.warnings, ...lostWarnings(interval, lost, scale), ...setAsideNotes(series)];
  const direction = worseDirection(scale);
  const [worst, limit] = direction < 0 ? [low, limits[0]] : [high, limits[1]];
  const cautious = lacksCredit(scores) ? intervalsIn({ direction, earned: true }) : worst;
  const worstCase = cautious === complete ? undefined : (cautious?.(level).estimate ?? limit);
  const hasWorstCase = interval.estimate !== null && worstCase !== undefined;
  return {
    ...toEstimate(series, scale, { ...interval, warnings }),
    ...(interval.missing > 0 && scale.isMean && boundsOf(scores, range)),
    ...(hasWorstCase && { worstCase: Number.isFinite(worstCase) ? worstCase : null }),
    ...(scale.better === "lower" && { better: scale.better }),
    ...(series.setAside && { setAside: series.setAside.size }),
  };
}

/** For a plain mean with a range: its value if every missing episode, whatever the reason, were the worst or the best. */
function boundsOf(scores: Scores, range: Range | undefined): Pick<Estimate, "bounds"> {
  if (!range || range[1] === Infinity || scores.pers?.some((per) => !isOne(per))) return {};
  const weights = itemWeights(scores, () => false);
  const meanWith = (fill: number): number => {
    let [sum, weight] = [0, 0];
    for (const [at, value] of scores.values.entries()) {
      const { value: known = 0, per = 0 } = scores.absences.get(at)?.lost ?? {};
      sum += (weights?.[at] ?? 1) * (Number.isNaN(value) ? known + fill * (1 - per) : value);
      weight += weights?.[at] ?? 1;
    }
    return sum / weight;
  };
  return { bounds: { low: meanWith(range[0]), high: meanWith(range[1]) } };
}

/** A panel's denominators are sums of fractions. */
export const isOne = (per: number): boolean => Math.abs(per - 1) <= 1e-9;

/** The possible differences between two values in a range. */
export function differenceRange([low, high]: Range = UNBOUNDED): Range {
  return [low - high, high - low];
}

/** The values that a mean can take or, if that is not known, the lowest and highest that were seen. */
export type Limits = Record<"range" | "extremes", Range | undefined>;

export function limitsOf(scale: Scale): Limits {
  return { range: rangeOf(scale), extremes: scale.extremes };
}

/** Without a range, values of 0 and 1 imply one. It must not be narrower than the column that they are from. */
function rangeFor({ range, extremes }: Limits, values: () => Float64Array): Range {
  if (range) return checkRange(range);
  const implied = impliedRange(values());
  if (!extremes || implied[1] === Infinity) return implied;
  return [Math.min(implied[0], extremes[0]), Math.max(implied[1], extremes[1])];
}

/** The shares' mean, or side "a" less side "b", as terms of a sum. Undefined if some share could be of any size. */
export function termsOf(
  { values, pers, isFilled }: Shares,
  { clusters, sides, isOrdered }: Pick<Scores, "clusters" | "sides" | "isOrdered">,
  limits: Limits,
  sign: Direction = 1,
): Term[] | undefined {
  if (isFilled && (values.includes(Infinity) || values.includes(-Infinity))) return undefined;
  const weights = pers?.every(isOne) ? undefined : pers;
  const range = rangeFor(limits, () => (weights ? values.map((own, at) => own / (weights[at] as number)) : values));
  return (sides ? [1, -1] : [1]).map((side) => {
    const own = sides ? values.map((value, at) => (sides[at] === side ? value : Number.NaN)) : values;
    return { sample: toSample({ values: own, weights, clusters, range, isOrdered }), sign: (sign * side) as Direction };
  });
}

/** `termsOf` the scores as they count in a scenario, with each item weighing the same. */
export function termsIn(scores: Scores, scale: Scale, scenario: Scenario, sign: Direction = 1): Term[] | undefined {
  const shares = sharesIn(scores, scale.extremes ?? rangeOf(scale) ?? UNBOUNDED, scenario);
  const weights = itemWeights(scores, (at) => Number.isNaN(shares.values[at]));
  return termsOf(weighShares(shares, weights), scores, limitsOf(scale), sign);
}

/** The intervals of the terms' sum, for which `expected` rows should have had a value. */
export function intervalsOf(
  terms: Term[] | undefined,
  options: SummaryOptions,
  expected: number,
): Intervals | undefined {
  const { level, method, resamples, seed } = options;
  return (
    terms && termsIntervals(terms, [], toSettings({ level, method, resamples, seed, cluster: "cluster" }), expected)
  );
}
