import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../tables/group-by.js";
import type { Benchmark } from "./benchmark.js";
import type { Condition, Fields, Manifest, Metric } from "./format.js";
import { conditionKeys, conditionOf, type Row, type Run } from "./load-run.js";

/** One tutor in one condition, as seen by one judge or by the whole panel. */
export type Cell = {
  /** What every estimate of this cell says about itself. */
  about: Pick<Estimate, "benchmark" | "tutor" | "group" | "source" | "judge" | "citation" | "warnings">;
  condition: Condition;
  /** What the independent unit is called. */
  unit: string;
  /** Each episode's rows, one per judge. */
  episodes: Row[][];
  judges: number;
};

/** One episode's part in a metric, which is sum(value) / sum(per). Both are null when the episode is missing. */
export type Observation = { item: string; repeat: number; cluster: string; value: number | null; per: number | null };

/** A run's cells. Where several judges scored a cell, the panel's comes first, then each judge's with `group.judge`. */
export function cellsOf({ manifest, rows }: Run, benchmark?: Benchmark): Cell[] {
  const columns = conditionKeys(manifest);
  const grouped = groupBy(rows, (row) => JSON.stringify([row.tutor, ...columns.map((column) => row[column])]));
  return [...grouped.values()].flatMap((cellRows) => {
    const first = cellRows[0] as Row;
    const condition = conditionOf(first, columns);
    const cell = (judged: Row[], judges: string[], group: Condition): Cell => ({
      about: { ...describe(manifest, judged, judges, benchmark), group },
      condition,
      unit: manifest.models.tutor[first.tutor]?.unit ?? manifest.unit,
      episodes:
        judges.length > 1
          ? [...groupBy(judged, ({ item, repeat }) => `${repeat} ${item}`).values()]
          : judged.map((row) => [row]),
      judges: Math.max(1, judges.length),
    });
    const byJudge = groupBy(cellRows, ({ judge }) => judge);
    const judges = [...byJudge.keys()].filter((judge) => judge !== null);
    const separate = judges.length > 1 ? judges : [];
    return [
      cell(cellRows, judges, condition),
      ...separate.map((judge) => cell(byJudge.get(judge) ?? [], [judge], { ...condition, judge })),
    ];
  });
}

/** The cell's episodes that a scorer was asked to score. */
export function scoredBy({ episodes }: Cell, scorer: string | undefined): Row[][] {
  return scorer === undefined ? episodes : episodes.filter((rows) => rows.some((row) => row.scorers.includes(scorer)));
}

/**
 * The observations behind a metric, or undefined if the metric has no bearing on the cell. A panel's value is the mean
 * of its judges', and is missing unless all of them gave one.
 */
export function observe(cell: Cell, metric: Metric): Observation[] | undefined {
  const filters = Object.entries(metric.where ?? {});
  const anyRow = (column: string): boolean => cell.episodes.some((rows) => rows.some((row) => row[column]));
  if (metric.unlessAny && anyRow(metric.unlessAny)) return undefined;
  if (metric.onlyIfAny && !anyRow(metric.onlyIfAny)) return undefined;
  const episodes = scoredBy(cell, metric.scorer).filter(([row]) => isInScope(row as Row, metric));
  const bears = (row: Row): boolean => filters.every(([column]) => row[column] !== null);
  if (!episodes.some((rows) => rows.some(bears))) return undefined;
  const observations: Observation[] = [];
  for (const rows of episodes) {
    let [value, per, applicable] = [0, 0, 0];
    let known = rows.length === cell.judges;
    for (const row of metric.over ? rows.flatMap((whole) => recordsOf(whole, metric)) : rows) {
      if (filters.some(([column, wanted]) => row[column] !== undefined && !holds(row[column], wanted))) continue;
      applicable++;
      const own = numberIn(row, metric.value, metric.equals);
      const weight = metric.per === undefined ? 1 : numberIn(row, metric.per);
      known &&= !Number.isNaN(own + weight) && filters.every(([column]) => row[column] !== undefined);
      value += own / cell.judges;
      per += weight / cell.judges;
    }
    if (applicable === 0) continue;
    const { item, repeat, cluster } = rows[0] as Row;
    observations.push({ item, repeat, cluster, value: known ? value : null, per: known ? per : null });
  }
  return observations;
}

/** A metric with `by` as one metric for each value that the rows have, in alphabetical order. */
export function breakDown({ by, ...metric }: Metric, rows: readonly Row[]): Metric[] {
  if (by === undefined) return [metric];
  const records = rows.filter((row) => isInScope(row, metric)).flatMap((row) => recordsOf(row, metric));
  const values = [...new Set(records.flatMap((record) => record[by]))].filter((value) => typeof value === "string");
  return values.sort().map((value) => ({
    ...metric,
    where: { ...metric.where, [by]: value },
    group: { ...metric.group, [by]: value },
  }));
}

function isInScope(row: Row, { only }: Metric): boolean {
  return !only || Object.entries(only).every(([column, wanted]) => row[column] === wanted);
}

/** What a metric averages in a row. An absent list stands as one empty record, which is missing. */
function recordsOf(row: Row, { over }: Metric): Fields[] {
  return over === undefined ? [row] : ((row[over] as Fields[] | undefined) ?? [{}]);
}

function holds(cell: unknown, wanted: unknown): boolean {
  return Array.isArray(cell) ? cell.includes(wanted) : cell === wanted;
}

function numberIn(row: Fields, column: string, equals?: Metric["equals"]): number {
  const cell = row[column];
  if (cell === undefined || cell === null) return Number.NaN;
  if (equals !== undefined) return Number(cell === equals);
  if (typeof cell === "number" || typeof cell === "boolean") return Number(cell);
  throw new TypeError(`column "${column}" of item ${row.item} holds ${JSON.stringify(cell)}, which is not a number`);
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
  const judgesItself = judgeModels.some((judge) => judge?.model === tutorModel?.model && judge?.model !== "function");
  const warnings = [
    benchmark?.modelFreeTutors?.[tutor]?.warning,
    judgesItself ? "The tutor's own model judged it, and may favour it." : undefined,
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
