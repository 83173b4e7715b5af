import { declaredMetrics } from "../definition/benchmark.js";
import { checkChoice, checkRange, toLabel } from "../stats/columns.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { listOf, type OneOrMore } from "../support/validate.js";
import { filterBy, groupsBy, readBy, splitOf, splitSeries, UNKNOWN } from "./groups.js";
import { rangeOf } from "./observations.js";
import type { ResolvedSource } from "./question.js";
import { openRunSource, type RunQuestion } from "./run-source.js";
import { readScoreTable } from "./score-table.js";
import { Codes, pickCodes, type Scale, type Series } from "./scores.js";
import { type Standing, tellApart } from "./several-sources.js";
import type { Source } from "./source.js";
import { tableSource } from "./table-source.js";

/** One metric in every source, with its series in each group of `by`. They are made only when asked for. */
export type Measured = { scale: Scale; groups(): Series[][] };

/** Any sources, ready for a question. */
export type OpenResults = {
  sources: Source[];
  codes: Codes;
  metrics: Measured[];
};

/** Reads runs and tables into series that share their codes, grouped, filtered and clustered as the question asks. */
export async function openResults(given: OneOrMore<ResolvedSource>, question: RunQuestion): Promise<OpenResults> {
  const { where = {}, cluster, range, better } = question;
  if (range) checkRange(range);
  if (better) checkChoice("better", better, ["higher", "lower"]);
  const sources: Source[] = [];
  for (const source of listOf(given) ?? []) {
    const isRun = "folder" in source;
    sources.push(
      isRun ? await openRunSource(source, question) : tableSource(await readScoreTable(source, question), question),
    );
  }
  const codes = new Codes().addClusters(
    sources.flatMap((source) => (source.run && cluster ? clusterNames(source, cluster) : [...source.clusters()])),
  );
  const columnsOf = (name: string, among = sources): ReturnType<Source["column"]>[] =>
    among.map((source) => source.column(name));
  const splitters = [
    ...Object.entries(where).map(([name, wanted]) => filterBy(name, wanted, columnsOf(name))),
    ...readBy(question).map((by) =>
      groupsBy(
        by,
        columnsOf(
          by.column,
          sources.filter(({ settled }) => !settled.has(by.column)),
        ),
      ),
    ),
  ];
  const standings = await tellApart(sources);
  const all = sources.flatMap((source, at) => {
    const { relabel, nameOf } = standings[at] as Standing;
    const start = sources.slice(0, at).reduce((sum, { cells }) => sum + cells.length, 0);
    const splits = splitters
      .filter(({ column }) => !source.settled.has(column))
      .map((own) => splitOf(own, source.column(own.column)));
    const recluster = source.run && cluster ? clusteredBy(source, cluster, codes) : (series: Series) => series;
    const place = (series: Series): Series => relabel(recluster({ ...series, position: start + series.position }));
    const seen = new Map<string, number>();
    return source.measures(codes, nameOf).map(({ scale, series }) => {
      // A benchmark may declare one name twice, for different tutors.
      const name = JSON.stringify([scale.name, scale.group]);
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return {
        key: `${name} ${seen.get(name)}`,
        scale,
        parts: () => series().flatMap((own) => splitSeries(place(own), splits)),
      };
    });
  });
  const metrics = [...groupBy(all, ({ key }) => key).values()].map((alike): Measured => {
    const groups = (): Series[][] => {
      const byGroup = groupBy(
        alike.flatMap(({ parts }) => parts()),
        ({ order }) => order,
      );
      return [...byGroup].sort(([a], [b]) => a - b).map(([, parts]) => parts.map(({ series }) => series));
    };
    return { scale: alike.map(({ scale }) => scale).reduce(widerScale), groups };
  });
  return { sources, codes, metrics };
}

/** Throws unless each metric that was asked for is among those `found`. */
export function checkMetricNames({ sources }: OpenResults, { metric }: RunQuestion, found: string[]): void {
  const unknown = listOf(metric)?.find((name) => !found.includes(name));
  if (unknown === undefined) return;
  const declared = sources.flatMap(({ run }) => [
    ...(run ? declaredMetrics(run) : []),
    ...(run?.benchmark?.gaps ?? []),
  ]);
  const names = [...new Set([...declared.map(({ name }) => name), ...found])];
  if (names.includes(unknown))
    throw new InputError(`the metric "${unknown}" cannot be given with this \`by\` or \`value\``);
  throw new InputError(`there is no metric "${unknown}". The metrics are: ${names.join(", ")}`);
}

/** What the data must hold for these metrics, where their benchmark says. */
export function hintsFor({ sources }: OpenResults, names: readonly string[] = []): string[] {
  return names.flatMap((name) => sources[0]?.run?.benchmark?.metricHints?.[name] ?? []);
}

/** For a question that names metrics or filters rows, and finds nothing. */
export function noRowsError(results: OpenResults, { metric, where }: RunQuestion): InputError {
  const names = listOf(metric);
  const subject = where && Object.keys(where).length > 0 ? "no row that passes `where`" : "no row";
  const causes = hintsFor(results, names).join(" ") || "The run may lack the scorer or condition that gives it";
  const remedy = names ? `. ${causes}` : "";
  return new InputError(`${subject} has ${names ? `the metric ${names.join(" or ")}` : "a score"}${remedy}`);
}

/** Two tables may each suggest their own range for one column. */
function widerScale(a: Scale, b: Scale): Scale {
  const [first, second] = [a, b].map((scale) => scale.extremes ?? rangeOf(scale));
  if (!first || !second) return { ...a, range: null, extremes: undefined };
  const span: [number, number] = [Math.min(first[0], second[0]), Math.max(first[1], second[1])];
  return a.extremes || b.extremes ? { ...a, range: null, extremes: span } : { ...a, range: span };
}

function clusterNames(source: Source, column: string): string[] {
  const names = source.column(column).cells.map((cell) => (cell === UNKNOWN ? null : toLabel(cell)));
  if (!names.includes(null)) return names as string[];
  throw new InputError(`"${column}" is empty in some rows, so it cannot name their clusters`, {
    path: source.path as string,
  });
}

function clusteredBy(source: Source, column: string, codes: Codes): (series: Series) => Series {
  const codeOf = Int32Array.from(clusterNames(source, column), (name) => codes.cluster(name));
  return (series) => {
    const clusters = pickCodes(codeOf, pickCodes(source.column(column).codes, series.rows()));
    return { ...series, unit: column, scores: { ...series.scores, clusters } };
  };
}
