import type { Benchmark, Run } from "../definition/benchmark.js";
import type { Cell, DerivedContrast, Observation } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import {
  type Condition,
  conditionKeys,
  conditionOf,
  type Manifest,
  type RecordedModel,
  type Row,
} from "../definition/run.js";
import { groupBy, memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { UNBOUNDED } from "./missing-rows.js";
import type { Observations } from "./scores.js";
import { isInScope, recordsOf, rulesOut, selectorOf } from "./selection.js";

/** A tutor that exists only in memory, whose rows are those of the tutors that it `pools`. */
export type PooledModel = RecordedModel & { pools: string[] };

/** The only reasons that depend on neither the item nor the reply: the episode is still to come, or met an outage. */
export const AT_RANDOM = new Set<unknown>(["not_run", "unavailable"]);

/** What pairs an episode with another tutor's, condition's or judge's. */
export function pairingKey({ item, repeat }: Pick<Row, "item" | "repeat">): string {
  return `${repeat} ${item}`;
}

/** The least and greatest possible value of a metric, if it has them. */
export function rangeOf({ range = [0, 1] }: Pick<Metric, "range">): [number, number] | undefined {
  return range ? [range[0], range[1] ?? Infinity] : undefined;
}

/** A run's cells. Where several judges scored a cell, the panel's comes first, then each judge's with `group.judge`. */
export function cellsOf({ manifest, rows, benchmark }: Run): Cell[] {
  const columns = conditionKeys(manifest);
  const hasJudgeFree = manifest.metrics.some(({ judgeFree }) => judgeFree);
  const keyOf = (row: Row): string => JSON.stringify([row.tutor, ...columns.map((column) => row[column])]);
  const grouped = groupBy(rows, columns.length > 0 ? keyOf : ({ tutor }) => tutor);
  return [...grouped.values()].flatMap((cellRows) => {
    const first = cellRows[0] as Row;
    const condition = conditionOf(first, columns);
    const unit = manifest.models.tutor[first.tutor]?.unit ?? manifest.unit;
    const { ignoresConditions } = manifest.models.tutor[first.tutor] ?? {};
    const standsIn = columns.length > 0 && ignoresConditions && { ignoresConditions };
    const cell = (judged: Row[], judges: string[], group: Condition): Cell => ({
      about: { ...describe(manifest, judged, judges, benchmark), group, ...standsIn },
      condition,
      unit,
      hasOwnUnit: unit !== manifest.unit,
      episodes: judges.length > 1 ? [...groupBy(judged, pairingKey).values()] : judged.map((row) => [row]),
      judges: Math.max(1, judges.length),
    });
    const byJudge = groupBy(cellRows, ({ judge }) => judge);
    const judges = [...byJudge.keys()].filter((judge) => judge !== null);
    const separate = judges.length > 1 ? judges : [];
    const judged = hasJudgeFree && judges.length > 0 ? cellRows.filter(({ judge }) => judge !== null) : cellRows;
    const cells = [
      cell(judged, judges, condition),
      ...separate.map((judge) => cell(byJudge.get(judge) ?? [], [judge], { ...condition, judge })),
    ];
    if (judged === cellRows) return cells;
    const played = (own: Row[]): Row => own.find(({ missing }) => missing !== "not_run") ?? (own[0] as Row);
    const once = judges.length > 1 ? Array.from(groupBy(cellRows, pairingKey).values(), played) : cellRows;
    return [
      ...cells.map((own) => ({ ...own, isJudgeFree: false })),
      { ...cell(once, [], condition), isJudgeFree: true },
    ];
  });
}

/** Whether each of a run's rows is measured, published or simulated. */
export function sourcesOf(run: Run): Map<Row, Cell["about"]["source"]> {
  // A judge's own cell comes after its panel's, and so has the last word.
  return new Map(
    cellsOf(run).flatMap(({ episodes, about }) => episodes.flat().map((row) => [row, about.source] as const)),
  );
}

/**
 * The observations behind a metric, or undefined if the metric has no bearing on the cell. A panel's value is the mean
 * of its judges', and is missing unless all of them gave one. Throws an `InputError` for a value that the metric cannot
 * take.
 */
export function observe(cell: Cell, metric: Metric | DerivedContrast): Observation[] | undefined {
  const observations = observeLazily(cell, metric);
  return observations && Array.from({ length: observations.length }, (_, at) => observations.at(at) as Observation);
}

/** The same observations, each made when it is asked for. */
export function observeLazily(cell: Cell, metric: Metric | DerivedContrast): Observations | undefined {
  if ("observe" in metric) {
    const observations = metric.observe(cell);
    return observations.length > 0 ? observations : undefined;
  }
  const { judges, isJudgeFree } = cell;
  if (isJudgeFree !== undefined && isJudgeFree !== Boolean(metric.judgeFree)) return undefined;
  const selection = selectorOf(cell).select(metric);
  if (!selection) return undefined;
  const { table, positions } = selection;
  const values = table.column(metric.value);
  const weights = metric.per === undefined ? undefined : table.column(metric.per);
  const required =
    metric.requires &&
    Object.entries(metric.requires).map(([column, wanted]) => ({ cells: table.column(column), wanted }));
  const worst = (rangeOf(metric) ?? UNBOUNDED)[metric.better === "lower" ? 1 : 0];
  const [low, high] = (!metric.per && !metric.over && rangeOf(metric)) || UNBOUNDED;
  const at = (index: number): Observation => {
    const { item, repeat, cluster, rows, start, end, isPlaced, repeats } = selection.episodeAt(index);
    let value = 0;
    let per = 0;
    let earned = 0;
    for (let next = start; next < end; next++) {
      const position = positions[next] as number;
      const part = toNumber(values[position], metric.value, item, metric.equals) / judges;
      const weight = (weights ? toNumber(weights[position], metric.per as string, item) : 1) / judges;
      value += part;
      per += weight;
      if (!required) continue;
      const qualifies = required.every(({ cells, wanted }) => matches(cells[position], wanted));
      earned += qualifies ? part : worst * weight;
    }
    if (per < 0)
      throw new InputError(`column "${metric.per}" of item ${item} is ${per}. A denominator cannot be negative`);
    if (per > 0 && (value / per < low - 1e-9 || value / per > high + 1e-9)) {
      const remedy = "Give the metric its range, such as [1, 5], or null for none, and run the same command again";
      throw new InputError(`${metric.name} is ${value / per} for item ${item}, outside ${low} to ${high}. ${remedy}`);
    }
    if (isPlaced && !Number.isNaN(value + per)) {
      return { item, repeat, cluster, value, per, repeats, earned: required && earned };
    }
    // A judge that was never given the episode is as good as still to come.
    const isUnplanned = rows.length < judges;
    const lost = isUnplanned ? undefined : lostPart(rows, metric);
    const isPending = !lost && (isUnplanned || rows.some(({ missing }) => missing === "not_run"));
    return { item, repeat, cluster, value: null, per: null, repeats, isPending, lost };
  };
  return { length: selection.episodes.length, at, positions: selection.episodes };
}

/** A metric of 0 wherever a column has a value. Its observations say which episodes lack one, and why. */
export function presenceOf(column: string, scorer?: string): Metric {
  return { name: column, value: column, equals: [], scorer };
}

/** What is known of a missing episode. Undefined if every row that lacks its value is missing at random. */
function lostPart(rows: Row[], metric: Metric): Observation["lost"] {
  if (rows.every(({ missing }) => AT_RANDOM.has(missing))) return undefined;
  const filters = Object.entries(metric.where ?? {});
  const lost = { value: 0, per: 0, unknown: 0 };
  let isAtRandom = true;
  for (const row of rows) {
    const hasUnknownLength = metric.over !== undefined && !row[metric.over];
    for (const record of recordsOf(row, metric)) {
      if (filters.some(([column, wanted]) => rulesOut(record[column], wanted))) continue;
      const value = toNumber(record[metric.value], metric.value, row.item, metric.equals) / rows.length;
      const per = (metric.per === undefined ? 1 : toNumber(record[metric.per], metric.per, row.item)) / rows.length;
      const isKnown = !Number.isNaN(value + per) && filters.every(([column]) => record[column] !== undefined);
      isAtRandom &&= isKnown || AT_RANDOM.has(row.missing);
      if (isKnown && !metric.requires) {
        lost.value += value;
        lost.per += per;
      } else lost.unknown += hasUnknownLength || Number.isNaN(per) ? Infinity : per;
    }
  }
  return isAtRandom ? undefined : lost;
}

/** Each metric with `by` as one metric for each value that the rows have, in alphabetical order. */
export function breakDown(metrics: readonly Metric[], rows: readonly Row[]): Metric[] {
  const valuesFor = memo<string[]>();
  return metrics.flatMap(({ by, ...metric }) => {
    if (by === undefined) return metric;
    const values = valuesFor(JSON.stringify([by, metric.only, metric.over]), () => {
      const seen = new Set<unknown>();
      for (const row of rows.filter((row) => isInScope(row, metric))) {
        for (const { [by]: cell } of recordsOf(row, metric)) {
          if (Array.isArray(cell)) for (const value of cell) seen.add(value);
          else seen.add(cell);
        }
      }
      return [...seen].filter((value) => typeof value === "string").sort();
    });
    return values.map((value) => ({
      ...metric,
      where: { ...metric.where, [by]: value },
      group: { ...metric.group, [by]: value },
    }));
  });
}

function matches(cell: unknown, wanted: Metric["equals"]): boolean {
  return Array.isArray(wanted) ? (wanted as unknown[]).includes(cell) : cell === wanted;
}

function toNumber(cell: unknown, column: string, item: string, equals?: Metric["equals"]): number {
  if (cell === undefined || cell === null) return Number.NaN;
  if (equals !== undefined) return Number(matches(cell, equals));
  if (typeof cell === "number" || typeof cell === "boolean") return Number(cell);
  const remedy = 'Return a number or true or false there, or give the metric "equals"';
  throw new InputError(`column "${column}" of item ${item} holds ${JSON.stringify(cell)}. ${remedy}`);
}

/** Whether a judge and a tutor are one model, whichever provider serves it. */
export function isOwnJudge(models: Manifest["models"], judge: string, tutor: string): boolean {
  const [judging, tutoring] = [models.judge[judge]?.model, models.tutor[tutor]?.model].map((model) =>
    model?.replace(/^[^:]*:(.*\/)?/, "").toLowerCase(),
  );
  return judging === tutoring && (judging !== "function" || judge === tutor);
}

function describe(
  { benchmark: name, models, imported, skipped = [] }: Manifest,
  rows: Row[],
  judges: string[],
  benchmark: Benchmark | undefined,
): Omit<Cell["about"], "group"> {
  const { tutor } = rows[0] as Row;
  const tutorModel = models.tutor[tutor];
  const judgeModels = judges.map((judge) => models.judge[judge]);
  // A protocol sets the column `simulated` when it knows that no real tutor was behind the episode.
  const isSimulated = [tutorModel, ...rows, ...judgeModels, ...Object.values(models.student)].some(
    (model) => model?.simulated,
  );
  const warningsOn = (label: string): (string | undefined)[] => [
    imported?.warnings?.[label] ?? benchmark?.modelFreeTutors?.[label]?.warning,
    models.tutor[label]?.model !== "function" && judges.some((judge) => isOwnJudge(models, judge, label))
      ? "The tutor's own model judged it, and may favour it."
      : undefined,
  ];
  const pooled = (tutorModel as PooledModel | undefined)?.pools ?? [];
  const warnings = [
    ...warningsOn(tutor),
    ...pooled.flatMap((label) => warningsOn(label).map((warning) => warning && `Pooled from ${label}: ${warning}`)),
    skipped.length > 0 ? `Items that could not be read are left out: ${skipped.length}.` : undefined,
  ].filter((warning) => warning !== undefined);
  return {
    benchmark: name,
    tutor,
    source: isSimulated ? "simulated" : (imported?.source ?? "measured"),
    ...(judges.length > 0 && { judge: judges.join(" + ") }),
    ...(imported?.citation && { citation: imported.citation }),
    ...(warnings.length > 0 && { warnings }),
  };
}
