import { extname } from "node:path";
import type { ColumnTable } from "arquero";
import { type CompareOptions, compareRun } from "../analysis/compare.js";
import { testOf } from "../analysis/groups.js";
import { sourcesOf } from "../analysis/observations.js";
import type { Question, ResolvedSource } from "../analysis/question.js";
import { unknownColumn } from "../analysis/source.js";
import { type SummarizeOptions, summarizeRun } from "../analysis/summarize.js";
import { columnsIn, type Records, scalarAt, toCsv, toJsonLines, toParquet } from "../data/write-table.js";
import type { Run } from "../definition/benchmark.js";
import type { ChartLayout, Charts } from "../definition/resources.js";
import type { Fields, Row } from "../definition/run.js";
import { dotChart } from "../figures/dot-chart.js";
import type { Chart } from "../figures/frame.js";
import { latexTable } from "../figures/latex-table.js";
import { paperTable, TABLE_OPTIONS, type TableOptions } from "../figures/paper-table.js";
import { readable } from "../figures/readable.js";
import { chartRows, saveFigure } from "../figures/save-figure.js";
import { checkChoice } from "../stats/columns.js";
import type { Estimate, Source } from "../stats/estimate.js";
import { type Rows, toObjects } from "../stats/rows.js";
import { LeanRun } from "../store/lean-run.js";
import { type OutputKind, writeOutput } from "../store/outputs.js";
import { loadRun } from "../store/read-run.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { requireOptional } from "../support/package-file.js";
import { listOf } from "../support/validate.js";
import type { Contents } from "../support/write-whole.js";
import { markdownTable } from "./markup.js";

const TABLES = ["estimates", "comparisons", "rows"] as const;
const FIGURE_FORMATS = [".pdf", ".svg", ".png"];

/** Options of {@link exportRun}. The others are those of `summarize`, or for comparisons those of `compare`, and the layout of `saveTable`. */
export type ExportOptions = Omit<
  Question & SummarizeOptions & CompareOptions & TableOptions,
  "detail" | "comparison"
> & {
  /** In a table of estimates, bold the tutors that `compare` does not find to be behind another. Default false. */
  bold?: boolean;
  /** The file. Its extension chooses the format, as in `saveTable`; `.pdf`, `.svg` and `.png` give a figure. */
  out: string;
  /** Default "estimates". */
  table?: (typeof TABLES)[number];
  /** Include breakdowns. Default: true for estimates in CSV, JSON Lines and Parquet, unless `by` is given; otherwise false. */
  detail?: boolean;
};

type Encoder = (rows: Records, options: TableOptions) => Promise<Contents> | Contents;

const DATA_FORMATS: Record<string, (rows: Records) => Promise<Contents> | Contents> = {
  ".csv": toCsv,
  ".jsonl": toJsonLines,
  ".parquet": toParquet,
};
const FORMATS: Record<string, Encoder> = {
  ...DATA_FORMATS,
  ".md": (rows, options) => markdownTable(paperTable([...rows], options)),
  ".tex": (rows, options) => latexTable(paperTable([...rows], options), options),
};

/**
 * Writes rows or estimates as `.csv`, `.jsonl` or `.parquet` in full, or laid out by `options` as `.md` or `.tex`
 * (booktabs). Text stays text in each. Throws an `InputError` for another extension, for no rows, and rather than
 * replace any file but an unchanged one that it wrote.
 *
 * @example await saveTable(momentsScores(await summarize(run)), "scores.tex", { columns: "mode", percent: true });
 */
export async function saveTable(rows: Rows<object>, path: string, options: TableOptions = {}): Promise<void> {
  checkOptions(options, TABLE_OPTIONS);
  const given = TABLE_OPTIONS.find((name) => options[name] !== undefined);
  if (given && extname(path).toLowerCase() in DATA_FORMATS)
    throw new InputError(`this format holds the data in full; \`${given}\` is for .tex and .md`, { path });
  await writeTable(toObjects(rows), path, "table", options);
}

async function writeTable(rows: Records, path: string, kind: OutputKind, options: TableOptions = {}): Promise<void> {
  const encode = FORMATS[extname(path).toLowerCase()];
  if (!encode) throw new InputError(`a table's name must end in one of ${Object.keys(FORMATS).join(", ")}`, { path });
  const [first] = rows;
  if (!first) throw new InputError("there are no rows to write", { path });
  await writeOutput(path, await encode(rows, options), kind);
}

/** The options that would have no effect on each table. */
const UNUSED: Record<(typeof TABLES)[number], (keyof ExportOptions)[]> = {
  estimates: ["versus", "margin", "between", "adjust"],
  comparisons: ["bold"],
  rows: [
    "metric",
    "by",
    "cluster",
    "value",
    "column",
    "baseline",
    "missingWhere",
    "versus",
    "margin",
    "between",
    "bold",
  ],
};

/** See `exportRun`. */
export async function writeExport(sources: ResolvedSource[], options: ExportOptions): Promise<number> {
  const { out, table = "estimates", width, labels, notes, columns, percent, digits, bold, ...question } = options;
  checkChoice("table", table, TABLES);
  const extension = extname(out).toLowerCase();
  const formats = [...Object.keys(FORMATS), ...(table === "rows" ? [] : FIGURE_FORMATS)];
  if (!formats.includes(extension))
    throw new InputError(`the name must end in one of ${formats.join(", ")}`, { path: out });
  const unused = UNUSED[table].find((name) => options[name] !== undefined);
  if (unused) throw new InputError(`${table} take no ${unused}; \`${unused}\` goes with another \`table\``);
  const isData = extension in DATA_FORMATS;
  const isFigure = FIGURE_FORMATS.includes(extension);
  const [forCharts, forTables] = [
    { width, labels, notes },
    { columns, percent, digits },
  ];
  const unusable = { ...(isData && forCharts), ...((isData || isFigure) && { ...forTables, bold }) };
  const [idle] = Object.entries(unusable).find(([, value]) => value !== undefined) ?? [];
  if (idle) throw new InputError(`\`${idle}\` has no effect on ${extension}; it lays out .tex and .md`, { path: out });
  const layout = { ...forCharts, ...forTables };
  if (table === "rows") return writeRows(sources, options, layout);
  const { detail = table === "estimates" && isData && !question.by } = question;
  const all = await (table === "estimates"
    ? summarizeRun(sources, { ...question, detail })
    : comparisons(sources, question));
  const benchmark = sources.find((source) => "folder" in source)?.benchmark;
  const estimates = isData ? all : readable(all, benchmark);
  if (!isFigure) {
    const { items, ...asked } = question;
    const comparison = bold
      ? readable(await compareRun(sources, { ...asked, between: "tutors" }), benchmark)
      : undefined;
    await writeTable(estimates, out, "export", { ...layout, comparison });
    return estimates.length;
  }
  const chart = chartOf(estimates, !question.metric && table === "estimates", forCharts, benchmark?.charts);
  await saveFigure(chart, out);
  return chartRows(chart)?.length ?? 0;
}

/** A metric's name gives its contrasts, and `<metric>_rank` its ranks. */
async function comparisons(sources: ResolvedSource[], options: Question & CompareOptions): Promise<Estimate[]> {
  const names = listOf(options.metric);
  const all = await compareRun(sources, { ...options, metric: names?.map((name) => name.replace(/_rank$/, "")) });
  return all.filter(({ metric }) => !names || names.some((name) => [name, `${name}_interaction`].includes(metric)));
}

async function writeRows(
  [source, ...others]: ResolvedSource[],
  { out, where = {} }: ExportOptions,
  layout: TableOptions,
): Promise<number> {
  if (!source || !("folder" in source) || others.length > 0) throw new InputError("rows are exported from one run");
  const lean = await LeanRun.read(source, { columns: Object.keys(where), withoutItems: true });
  const { run } = lean;
  const tests = Object.entries(where).map(([name, wanted]) => {
    if (!run.rows.some((row) => name in row))
      throw unknownColumn(name, new Set(run.rows.flatMap(Object.keys)), run.folder);
    return { name, passes: testOf(wanted) };
  });
  const chosen = run.rows.filter((row) => tests.every(({ name, passes }) => passes(row[name])));
  const sources = sourcesOf(run);
  // Each row's texts are read as it is written.
  function* rows(): Generator<Fields> {
    for (const row of chosen) yield withSource(lean.whole(row), sources.get(row));
  }
  await writeTable({ [Symbol.iterator]: rows }, out, "export", layout);
  return chosen.length;
}

function chartOf(
  estimates: Estimate[],
  mainOnly: boolean,
  layout: ChartLayout,
  { main, other = dotChart }: Charts = {},
): Chart {
  // Each judge of a panel is in the tables, and so are the ranks beside contrasts.
  const hasContrasts = estimates.some(({ finding }) => finding);
  const overall = estimates.filter(({ group, finding }) => group.judge === undefined && (finding || !hasContrasts));
  const draw = mainOnly && main && main.select(overall).length > 0 ? main.draw : other;
  return draw(overall, layout);
}

/** A run's row, beginning with its `source`, which stands for `simulated`. The run's own `source` becomes `row.source`. */
function withSource({ source: own, simulated, ...columns }: Row, source: Source | undefined): Fields {
  return { source, ...columns, ...(own !== undefined && { "row.source": own }) };
}

/** Rows, estimates or an Arquero table; or a run or its folder, for its rows. */
export type TableSource = Rows<object> | Run | string;

/**
 * An Arquero table with every column that any row has. An absent value is null, and nested objects become columns
 * such as `group.mode`. A run's rows gain a `source` column.
 *
 * @example (await toArquero("runs/pilot")).groupby("tutor", "missing").count()
 */
export async function toArquero(source: TableSource): Promise<ColumnTable> {
  const { table } = await import("arquero");
  const rows = await rowsOf(source);
  return table(new Map(columnsIn(rows).map(({ name, read }) => [name, rows.map(read)])));
}

/**
 * A Danfo.js `DataFrame` with the columns that `toArquero` gives; lists become JSON text. For its type, call
 * `toDanfo<DataFrame>(rows)`. Throws an `InputError` with the command that adds `danfojs-node` if it is absent.
 *
 * @example (await toDanfo(run.rows)).describe().print()
 */
// biome-ignore lint/suspicious/noExplicitAny: the package's types must load without its optional peer.
export async function toDanfo<Frame = any>(rows: TableSource): Promise<Frame> {
  const { DataFrame } = requireOptional<{ DataFrame: new (cells: unknown[][], options: object) => Frame }>(
    "danfojs-node",
  );
  const records = await rowsOf(rows);
  const columns = columnsIn(records);
  const cells = records.map((row) => columns.map((column) => scalarAt(column, row)));
  return new DataFrame(cells, { columns: columns.map(({ name }) => name) });
}

async function rowsOf(source: TableSource): Promise<readonly object[]> {
  const run = typeof source === "string" ? await loadRun(source) : source;
  if (!("manifest" in run)) return toObjects(run);
  const sources = sourcesOf(run);
  return run.rows.map((row) => withSource(row, sources.get(row)));
}
