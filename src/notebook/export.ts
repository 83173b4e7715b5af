import { extname } from "node:path";
import { compare } from "../benchmarks/compare.js";
import { type SummarizeOptions, summarize } from "../benchmarks/summarize.js";
import type { DisplayTable } from "../figures/estimate-table.js";
import type { Fields } from "../runs/format.js";
import { loadRun, type Row, type Run } from "../runs/load-run.js";
import { cellsOf } from "../runs/observations.js";
import { checkChoice } from "../stats/columns.js";
import { type Rows, toObjects } from "../stats/rows.js";
import { toCsv, toJsonLines, toParquet } from "../tables/export-data.js";
import { toLatex, toMarkdown } from "../tables/export-markup.js";
import { InputError } from "../tables/input-error.js";
import { writeOutput } from "../tables/write-output.js";
import { displayTable } from "./display-table.js";
import { refuseRunFile } from "./output-path.js";

const TABLES = ["estimates", "comparisons", "rows"] as const;

/** Options of {@link exportRun}. The interval options are those of `summarize`. */
export type ExportOptions = Omit<SummarizeOptions, "detail"> & {
  /** The file. Its extension chooses the format, as in `saveTable`. */
  out: string;
  /** Default "estimates". */
  table?: (typeof TABLES)[number];
  /** Include breakdowns. Default: true for estimates in CSV, JSON Lines and Parquet; otherwise false. */
  detail?: boolean;
};

type Encoder = (rows: Rows<object>) => Promise<string | Uint8Array> | string | Uint8Array;

const forPrint = (rows: Rows<object>): DisplayTable => displayTable(rows, Number.POSITIVE_INFINITY);
const DATA_FORMATS: Record<string, Encoder> = { ".csv": toCsv, ".jsonl": toJsonLines, ".parquet": toParquet };
const FORMATS: Record<string, Encoder> = {
  ...DATA_FORMATS,
  ".md": (rows) => toMarkdown(forPrint(rows)),
  ".tex": (rows) => toLatex(forPrint(rows)),
};

/**
 * Writes rows or estimates as `.csv`, `.jsonl` or `.parquet` in full, or laid out for print as `.md` or `.tex`
 * (booktabs). Text stays text in each. Throws an `InputError` for another extension or no rows.
 *
 * @example await saveTable(momentsScores(await summarize("runs/pilot")), "tables/scores.tex");
 */
export async function saveTable(rows: Rows<object>, path: string): Promise<void> {
  const encode = encoderFor(path);
  const records = toObjects(rows);
  if (records.length === 0) throw new InputError("there are no rows to write", { path });
  refuseRunFile(path);
  await writeOutput(path, await encode(records));
}

/**
 * Writes a run's estimates, comparisons or rows with `saveTable`, and returns how many. Each says its source.
 *
 * @example await exportRun("runs/pilot", { table: "rows", out: "pilot.parquet" });
 */
export async function exportRun(source: Run | string, options: ExportOptions): Promise<number> {
  const { out, table = "estimates", ...rest } = options;
  checkChoice("table", table, TABLES);
  encoderFor(out);
  const run = typeof source === "string" ? await loadRun(source) : source;
  const detail = rest.detail ?? (table === "estimates" && extname(out).toLowerCase() in DATA_FORMATS);
  const analyse = table === "estimates" ? summarize : compare;
  const rows = table === "rows" ? sourcedRows(run) : await analyse(run, { ...rest, detail });
  await saveTable(rows, out);
  return rows.length;
}

/** A run's rows, each beginning with its `source`. A column of that name in the run becomes `row.source`. */
export function sourcedRows(run: Run): Fields[] {
  // A judge's own cell comes after its panel's, and so has the last word.
  const sources = new Map<Row, string>(
    cellsOf(run).flatMap(({ episodes, about }) => episodes.flat().map((row) => [row, about.source] as const)),
  );
  return run.rows.map((row) => {
    const { source: own, ...columns } = row;
    return { source: sources.get(row), ...columns, ...(own !== undefined && { "row.source": own }) };
  });
}

function encoderFor(path: string): Encoder {
  const encode = FORMATS[extname(path).toLowerCase()];
  if (!encode) throw new InputError(`a table's name must end in one of ${Object.keys(FORMATS).join(", ")}`, { path });
  return encode;
}
