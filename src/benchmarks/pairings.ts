import { gapInterval } from "../runs/estimates.js";
import type { Metric } from "../runs/format.js";
import type { Row, Run } from "../runs/load-run.js";
import {
  type Cell,
  cellsOf,
  type Gap,
  type Observation,
  observe,
  pairingKey,
  rangeOf,
  scoredBy,
} from "../runs/observations.js";
import { checkChoice } from "../stats/columns.js";
import { groupDifference, pairedDifference } from "../stats/differences.js";
import type { Interval, IntervalOptions } from "../stats/interval.js";
import { groupBy } from "../tables/group-by.js";
import { builtInBenchmark } from "./index.js";
import { metricsOf, openForMetrics } from "./summarize.js";

const KINDS = ["tutors", "conditions"] as const;

export type PairingOptions = {
  /** Tutors within each condition, or the conditions of each tutor. Default: both. */
  between?: (typeof KINDS)[number];
  /** Include breakdowns, such as the confusion matrix. Default false. */
  detail?: boolean;
};

/** One episode on both sides. A side where the metric does not apply has `per` 0; both values are null if one is. */
export type Pair = Pick<Observation, "item" | "cluster" | "side"> & {
  a: number | null;
  b: number | null;
  perA: number;
  perB: number;
};

type Known = Pair & { a: number; b: number };

/** What a contrast needs to know of a metric or a gap. */
type Measure = Pick<Metric, "name" | "group" | "range">;

/** One metric of two cells that differ only in tutor, or only in condition. The contrast is a minus b. */
export type Pairing = {
  kind: (typeof KINDS)[number];
  metric: Measure;
  a: Cell;
  b: Cell;
  /** Describes the contrast as if it were a cell. */
  contrast: Cell & { about: { versus: string } };
  pairs: Pair[];
};

/** A cell's observations by episode, with null for an episode to which the metric does not apply. */
type Side = { cell: Cell; episodes: Map<string, Observation | null> };

/** Every contrast that a run allows: each tutor or condition minus each one that the run lists before it. */
export async function* pairingsOf(
  source: Run | string,
  { between, detail = false }: PairingOptions,
): AsyncGenerator<Pairing> {
  if (between !== undefined) checkChoice("between", between, KINDS);
  const run = await openForMetrics(source, { detail });
  const benchmark = builtInBenchmark(run.manifest.benchmark);
  // People's episodes depend on both participant and item, and a paired test that clusters by one would be too sure.
  const cells = cellsOf(run, benchmark).filter(({ unit }) => unit === run.manifest.unit);
  for (const metric of [...metricsOf(run, { detail }), ...(benchmark?.gaps ?? [])]) {
    const sides = cells.flatMap((cell) => sideOf(cell, metric) ?? []);
    for (const kind of between ? [between] : KINDS) {
      // Scores from different judges are never subtracted: the difference could be the judges'.
      const heldFixed = ({ cell }: Side): string =>
        JSON.stringify([cell.about.judge, kind === "tutors" ? cell.condition : cell.about.tutor]);
      const takesPart = ({ cell }: Side): boolean =>
        kind === "tutors" || !benchmark?.modelFreeTutors?.[cell.about.tutor]?.ignoresConditions;
      for (const members of groupBy(sides.filter(takesPart), heldFixed).values()) {
        for (const [position, a] of members.entries()) {
          for (const b of members.slice(0, position)) yield pairSides(kind, metric, a, b);
        }
      }
    }
  }
}

function sideOf(cell: Cell, metric: Metric | Gap): Side | undefined {
  const observations = "observe" in metric ? metric.observe(cell) : observe(cell, metric);
  if (!observations || ("observe" in metric && observations.length === 0)) return undefined;
  const episodes: Side["episodes"] = new Map();
  for (const [row] of scoredBy(cell, metric.scorer)) episodes.set(pairingKey(row as Row), null);
  for (const observation of observations) episodes.set(pairingKey(observation), observation);
  return { cell, episodes };
}

function pairSides(kind: Pairing["kind"], metric: Measure, a: Side, b: Side): Pairing {
  const pairs: Pair[] = [];
  for (const [key, first] of a.episodes) {
    const second = b.episodes.get(key);
    const either = first ?? second;
    if (second === undefined || !either) continue;
    const isKnown = first?.value !== null && second?.value !== null;
    pairs.push({
      item: either.item,
      cluster: either.cluster,
      side: either.side,
      a: isKnown ? (first?.value ?? 0) : null,
      b: isKnown ? (second?.value ?? 0) : null,
      perA: first?.per ?? 0,
      perB: second?.per ?? 0,
    });
  }
  const unshared = countUnshared(a, b) + countUnshared(b, a);
  const [own, other] = [a.cell.about, b.cell.about];
  const warnings = new Set([...(own.warnings ?? []), ...(other.warnings ?? [])]);
  if (unshared > 0) warnings.add(`${unshared} episodes were run on one side only, and are left out.`);
  const judge = own.group.judge ?? other.group.judge;
  const about = {
    ...own,
    group: { ...own.group, ...(judge && { judge }) },
    versus: kind === "tutors" ? other.tutor : nameCondition(b.cell, a.cell),
    source: other.source === "simulated" ? other.source : own.source,
    warnings: [...warnings],
  };
  return { kind, metric, a: a.cell, b: b.cell, contrast: { ...a.cell, about }, pairs };
}

function countUnshared(own: Side, other: Side): number {
  let count = 0;
  for (const [key, observation] of own.episodes) if (observation && !other.episodes.has(key)) count++;
  return count;
}

/** What sets a cell's condition apart from another's, such as "mode=plain". */
function nameCondition({ condition }: Cell, other: Cell): string {
  return Object.keys({ ...condition, ...other.condition })
    .filter((key) => condition[key] !== other.condition[key])
    .map((key) => `${key}=${condition[key] ?? ""}`)
    .join(", ");
}

/** Whether the metric is a plain mean on both sides, rather than a ratio whose denominators may differ. */
function isPlainMean(pairs: readonly Pair[]): boolean {
  return pairs.every(({ a, perA, perB }) => a === null || Math.abs(perA - 1) + Math.abs(perB - 1) < 1e-9);
}

/** The metric on side a minus that on side b, over the episodes that both have. `n` and `missing` count pairs. */
export function differenceOf(pairs: readonly Pair[], metric: Measure, options: IntervalOptions): Interval {
  if (pairs[0]?.side) {
    const changes = pairs.map(({ cluster, side, a, b }) => ({
      cluster,
      side,
      value: a === null ? a : a - (b as number),
    }));
    return gapInterval(changes, [-1, 1], options);
  }
  const common = { ...options, a: "a", b: "b", cluster: "cluster", range: rangeOf(metric) };
  if (isPlainMean(pairs)) return pairedDifference(pairs, common);
  const rows = pairs.flatMap(({ cluster, a, b, perA, perB }) => [
    { cluster, side: "a", value: a, per: perA },
    { cluster, side: "b", value: b, per: perB },
  ]);
  const interval = groupDifference(rows, { ...common, group: "side", value: "value", per: "per" });
  return { ...interval, n: interval.n / 2, missing: interval.missing / 2 };
}

/** The complete pairs, as values whose mean difference is the contrast. Ratios are linearised about their pooled value. */
export function asMeans(pairs: readonly Pair[]): Known[] {
  const known = pairs.filter((pair): pair is Known => pair.a !== null);
  const mean = (column: "a" | "b" | "perA" | "perB"): number =>
    known.reduce((sum, pair) => sum + pair[column], 0) / known.length;
  if (known[0]?.side) {
    // Centring keeps a tutor that is merely higher on both sides from adding to the variance.
    const shift = mean("a") - mean("b");
    const share = known.filter(({ side }) => side === "a").length / known.length;
    const weigh = ({ a, b, side }: Known): number => (a - b - shift) / (side === "a" ? share : share - 1);
    return share === 0 || share === 1 ? [] : known.map((pair) => ({ ...pair, a: weigh(pair), b: 0 }));
  }
  if (isPlainMean(known)) return known;
  const [perA, perB] = [mean("perA"), mean("perB")];
  if (perA * perB === 0) return [];
  const pooled = (mean("a") + mean("b")) / (perA + perB);
  return known.map((pair) => ({
    ...pair,
    a: (pair.a - pooled * pair.perA) / perA,
    b: (pair.b - pooled * pair.perB) / perB,
  }));
}
