import { type Coded, toCoded } from "../data/tables/read-columns.js";
import { declaredMetrics, type Run, type RunSource } from "../definition/benchmark.js";
import type { Cell, DerivedContrast, Measure } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import { conditionKeys, RECORDED_MODEL, type Row } from "../definition/run.js";
import { readNumbers } from "../stats/columns.js";
import { readManifest } from "../store/manifest.js";
import { columnsRead, readRun } from "../store/read-run.js";
import { StandingFailures } from "../store/standing-failures.js";
import { groupBy, memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { listOf } from "../support/validate.js";
import { toScale } from "./estimates.js";
import { readBy, testOf, UNKNOWN } from "./groups.js";
import { breakDown, cellsOf, observe, observeLazily, pairingKey } from "./observations.js";
import type { Question } from "./question.js";
import {
  type Codes,
  type Observations,
  pickCodes,
  type Scale,
  type Series,
  type Subjects,
  subjectsOf,
  toScores,
} from "./scores.js";
import { selectorOf } from "./selection.js";
import { scopeOf, subjectsIn } from "./shared-items.js";
import { type Source, scaleOfValues, unknownColumn } from "./source.js";

/** `gaps` adds the benchmark's differences between kinds of item to its metrics. */
export type RunQuestion = Question & { detail: boolean; gaps: boolean };

/** The run itself, or as much of the one in that folder as the question needs. */
export async function openForMetrics(source: RunSource, question: Question & { detail?: boolean }): Promise<Run> {
  if ("rows" in source) return source;
  const columns = await columnsFor(source, question);
  return { ...(await readRun(source.folder, { columns, withoutItems: true })), benchmark: source.benchmark };
}

/** The columns that the question needs. Undefined if it may need any. */
export async function columnsFor(
  source: RunSource,
  question: Question & { detail?: boolean },
): Promise<(string | undefined)[] | undefined> {
  const { folder, benchmark } = source;
  const run = "rows" in source ? source : { benchmark, manifest: await readManifest(folder) };
  const by = readBy(question).map(({ column }) => column);
  const asked = [...by, ...Object.keys(question.where ?? {}), question.cluster, ...(listOf(question.value) ?? [])];
  const detail = Boolean(question.detail || listOf(question.metric) || by.length > 0);
  const own = benchmark?.estimates || benchmark?.gaps ? benchmark.estimateColumns?.({ detail }) : [];
  return own && [...columnsRead(declaredMetrics(run).filter((metric) => detail || !metric.detail)), ...own, ...asked];
}

/** A run's metrics. Without its definition, they come from its manifest. */
export function metricsOf({ manifest, rows, benchmark }: Run, { detail = true }: { detail?: boolean } = {}): Metric[] {
  const declared = declaredMetrics({ benchmark, manifest });
  return breakDown(
    declared.filter((metric) => detail || !metric.detail),
    rows,
  );
}

/** A run as a source. Its `cells` are whole, for the benchmark's own estimates. */
export async function openRunSource(given: RunSource, question: RunQuestion): Promise<Source & { cells: Cell[] }> {
  const whole = await openForMetrics(given, question);
  const path = whole.folder;
  const design = ["tutor", "judge", ...conditionKeys(whole.manifest)];
  const hasColumn = (name: string): boolean => whole.rows.some((row) => name in row);
  // What was fixed before an episode was played can drop its row. An outcome cannot, since a failed row has none.
  const isFixed = (name: string): boolean =>
    [...design, "item", "cluster", "repeat", ...(whole.otherColumns ?? [])].includes(name) ||
    whole.items.some(({ facts }) => name in Object(facts));
  const filters = Object.entries(question.where ?? {}).filter(([name]) => isFixed(name));
  const tests = filters.map(([name, wanted]) => ({ name, passes: testOf(wanted) }));
  const isKept = (row: Row): boolean => tests.every(({ name, passes }) => passes(row[name]));
  const run = tests.length > 0 ? { ...whole, rows: whole.rows.filter(isKept) } : whole;
  const standing = await StandingFailures.read(path);
  const cells = cellsOf(run).map((cell) => {
    const warnings = [...(cell.about.warnings ?? []), ...standing.notes([cell.about.tutor])];
    return warnings.length > 0 ? { ...cell, about: { ...cell.about, warnings } } : cell;
  });
  const metrics = chooseMetrics(run, question, hasColumn);
  for (const cell of cells) selectorOf(cell).preload(metrics.filter((metric) => "value" in metric));
  const by = readBy(question).map(({ column }) => column);
  const ofRecords = by.filter((name) => !hasColumn(name) && metrics.some((metric) => metric.group?.[name]));
  const settled = new Set([...by.filter((name) => design.includes(name)), ...ofRecords]);
  const columns = memo<Coded>();
  return {
    path,
    run,
    cells,
    settled: new Set([...settled, ...filters.map(([name]) => name).filter((name) => !by.includes(name))]),
    clusters: () => run.rows.map(({ cluster }) => cluster),
    column: (name) =>
      columns(name, () => {
        if (!hasColumn(name)) throw unknownColumn(name, new Set(whole.rows.flatMap(Object.keys)), path);
        const isKnown = isFixed(name);
        const own = cells.flatMap(({ episodes }) => episodes.map((rows) => cellOf(rows, name, isKnown)));
        const coded = toCoded(own);
        // The values that a filter dropped are still the column's, and a misspelt filter must be told them.
        const isFiltered = tests.some((test) => test.name === name);
        return isFiltered
          ? { ...coded, cells: [...coded.cells, ...new Set(whole.rows.map((row) => row[name]))] }
          : coded;
      }),
    measures(codes, nameOf): ReturnType<Source["measures"]> {
      const seriesOf = seriesMaker(run, cells, codes, nameOf);
      return metrics.map((metric) => ({ scale: toScale(metric), series: () => seriesOf(metric) }));
    },
  };
}

function cellOf(rows: Row[], name: string, isFixed: boolean): unknown {
  if (!isFixed && rows.some((row) => row.missing && row[name] === undefined)) return UNKNOWN;
  const [first, ...others] = rows.map((row) => row[name]);
  return others.every((other) => JSON.stringify(other) === JSON.stringify(first)) ? first : "(judges differ)";
}

function chooseMetrics(
  run: Run,
  question: RunQuestion,
  hasColumn: (name: string) => boolean,
): (Metric | DerivedContrast)[] {
  const { manifest, rows, benchmark } = run;
  const tableOnly = (["baseline", "missingWhere"] as const).find((name) => question[name] !== undefined);
  if (tableOnly) throw new InputError(`\`${tableOnly}\` is for tables, and this is a run`, { path: run.folder });
  const declared = declaredMetrics({ benchmark, manifest });
  const values = listOf(question.value);
  if (values) {
    return values.map((value): Metric & Scale => {
      if (!hasColumn(value)) throw unknownColumn(value, new Set(rows.flatMap(Object.keys)), run.folder);
      // Null means "does not apply" in a run, and would otherwise count as a lost row.
      const hasNulls = rows.some((row) => row[value] === null && !row.missing);
      const scorer = declared.find((metric) => metric.value === value)?.scorer;
      const isJudgeFree =
        declared.some((metric) => metric.judgeFree && metric.value === value) ||
        rows.some((row) => row.judge === null && value in row);
      return {
        ...scaleOfValues(value, [readNumbers(rows, value)], question),
        value,
        scorer,
        ...(isJudgeFree && { judgeFree: true }),
        ...(hasNulls && { skipsNull: true }),
      };
    });
  }
  const names = listOf(question.metric);
  const by = readBy(question).map(({ column }) => column);
  const ofRecords = ({ by: own, over }: Metric): boolean => over !== undefined && by.includes(own as string);
  const isHeadline = (name: string): boolean => declared.some((metric) => metric.name === name && !metric.detail);
  const isWanted = (metric: Metric): boolean =>
    (names?.includes(metric.name) ?? true) &&
    (question.detail || !metric.detail || ofRecords(metric) || (names !== undefined && !isHeadline(metric.name)));
  // With `by`, the user's groups stand in place of the benchmark's own breakdowns of a total.
  const isTotal = ({ group, by, unlessAny }: Metric): boolean =>
    !group && !by && !rows.some((row) => row[unlessAny ?? ""]);
  const isBreakdown = (metric: Metric): boolean =>
    metric.by !== undefined
      ? !ofRecords(metric) && declared.some(({ name, by }) => name === metric.name && by === undefined)
      : metric.group !== undefined &&
        JSON.stringify(metric.group) === JSON.stringify(metric.only) &&
        declared.some((total) => total.name === metric.name && isTotal(total));
  const chosen = declared.filter((metric) => isWanted(metric) && !(by.length > 0 && isBreakdown(metric)));
  const gaps = (question.gaps ? (benchmark?.gaps ?? []) : []).filter(({ name }) => names?.includes(name) ?? true);
  const fields = chosen.filter((metric) => ofRecords(metric) && !hasColumn(metric.by as string));
  return fields.length > 0 ? breakDown(fields, rows) : [...breakDown(chosen, rows), ...gaps];
}

/** Gives a metric's series in each cell that it bears on. What many metrics share is worked out once. */
function seriesMaker(
  run: Run,
  cells: Cell[],
  codes: Codes,
  nameOf: (item: string) => string,
): (metric: Metric | DerivedContrast) => Series[] {
  const coded = memo<Subjects>();
  const subjectsAt = (position: number): Subjects =>
    coded(String(position), () => subjectsIn(cells[position] as Cell, codes, nameOf));
  const subjectsFor = (observations: Observations, position: number): Subjects => {
    const [{ positions }, all] = [observations, subjectsAt(position)];
    if (!positions) return subjectsOf(observations, codes, nameOf);
    const pick = (name: keyof Subjects): Int32Array => pickCodes(all[name], positions);
    return { episodes: pick("episodes"), items: pick("items"), clusters: pick("clusters") };
  };
  const [scopes, places, constantJudges] = [memo<Int32Array>(), memo<Int32Array>(), memo<Set<unknown>>()];
  const placesIn = (position: number): Int32Array => {
    const start = cells.slice(0, position).reduce((sum, { episodes }) => sum + episodes.length, 0);
    const { episodes } = subjectsAt(position);
    const rowOf = new Int32Array(codes.itemOf.length);
    for (const [at, episode] of episodes.entries()) rowOf[episode] = start + at;
    return rowOf;
  };
  return (metric) =>
    cells.flatMap((cell, position): Series | [] => {
      const observations = observeColumn(cell, metric);
      if (!observations) return [];
      const scores = toScores(observations, subjectsFor(observations, position));
      const scopeKey = JSON.stringify([position, metric.scorer, "where" in metric && metric.where?.repeat]);
      const constant = (): Set<unknown> =>
        constantJudges(JSON.stringify([metric.labels]), () => judgesWithOneLabel(run.rows, metric));
      const { about, unit, hasOwnUnit, condition } = cell;
      const isUnread = observations.length > 0 && scores.absences.size === observations.length && "value" in metric;
      const hint = observations.length === 0 && run.benchmark?.metricHints?.[metric.name];
      const notes = isUnread ? mistypedColumn(cell, metric) : hint && [hint];
      return {
        about: notes ? { ...about, warnings: [...(about.warnings ?? []), ...notes] } : about,
        unit,
        hasOwnUnit,
        condition,
        position,
        scores,
        scope: scopes(scopeKey, () => scopeOf(cell, metric, subjectsAt(position))),
        // A group or the shared items are a copy with fewer scores.
        rows(this: Series): Int32Array {
          const rowOf = places(String(position), () => placesIn(position));
          return pickCodes(rowOf, this.scores.episodes);
        },
        modelFree: modelFreeIn(run, about.tutor),
        isRecorded: run.manifest.models.tutor[about.tutor]?.model === RECORDED_MODEL,
        hasConstantJudge: () => cell.episodes[0]?.every(({ judge }) => constant().has(judge)) ?? false,
      };
    });
}

function modelFreeIn({ manifest, benchmark }: Run, tutor: string): Series["modelFree"] {
  const { deployed, ignoresConditions } = manifest.models.tutor[tutor] ?? {};
  if (ignoresConditions) return { ignoresConditions };
  return deployed ? benchmark?.deployedTutors : benchmark?.modelFreeTutors?.[tutor];
}

function observeColumn(cell: Cell, metric: Metric | DerivedContrast): Observations | undefined {
  if (!("skipsNull" in metric && "value" in metric)) return observeLazily(cell, metric);
  const isNull = (row: Row): boolean => row[metric.value] === null;
  const skipped = new Set(cell.episodes.flatMap((rows) => (rows.every(isNull) ? pairingKey(rows[0] as Row) : [])));
  return observe(cell, metric)?.filter((observation) => !skipped.has(pairingKey(observation)));
}

function mistypedColumn({ episodes }: Cell, { over, value }: Metric): string[] {
  const column = over ?? value;
  const isMistyped = episodes.flat().every((row) => !row.missing && !(column in row));
  return isMistyped ? [`No row has a column "${column}", though no call failed.`] : [];
}

/** The judges whose labels never vary on the rows that they read. */
function judgesWithOneLabel(rows: Row[], { labels }: Measure): Set<unknown> {
  if (!labels) return new Set();
  const { columns, of } = labels;
  const isEmpty = (subject: unknown): boolean => (subject as { length?: number } | null | undefined)?.length === 0;
  const wasRead = (row: Row): boolean => !isEmpty(row[of]);
  const read = rows.filter((row) => wasRead(row) && columns.some((column) => row[column] !== undefined));
  const isConstant = (own: Row[]): boolean => own.every((row) => columns.every((name) => row[name] === own[0]?.[name]));
  return new Set([...groupBy(read, ({ judge }) => judge)].flatMap(([judge, own]) => (isConstant(own) ? [judge] : [])));
}
