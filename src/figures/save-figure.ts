import { extname } from "node:path";
import { toCsv } from "../data/write-table.js";
import { writeOutput } from "../store/outputs.js";
import { InputError } from "../support/errors.js";
import type { Contents } from "../support/write-whole.js";
import type { Chart } from "./frame.js";
import { latexText } from "./latex-text.js";
import { svgToPdf, svgToPng } from "./print.js";
import { drawChart, withOwnFonts } from "./svg.js";

type Encoder = (chart: Chart, svg: () => Promise<string>) => Promise<Contents>;

const ENCODERS: Record<string, Encoder> = {
  ".svg": async (_chart, svg) => withOwnFonts(await svg()),
  ".png": async (_chart, svg) => svgToPng(await svg()),
  ".pdf": async (_chart, svg) => svgToPdf(await svg()),
  ".csv": chartCsv,
};

/**
 * Writes a Vega-Lite chart as SVG, PNG (300 dpi) or vector PDF, or its data as CSV, by the extension of `path`.
 * Its caption goes beside it, as `NAME.caption.txt` and `NAME.caption.tex`. Makes the folder if need be.
 * The same chart gives the same bytes, on Node and on Deno.
 *
 * Throws for another extension or an invalid chart, for a font or a character that cannot be embedded, and rather
 * than replace any file but an unchanged figure.
 */
export async function saveFigure(chart: Chart, path: string): Promise<void> {
  await save(chart, [path], () => drawChart(chart));
}

/** Writes `stem.svg`, `stem.png`, `stem.pdf` and `stem.csv` as `saveFigure` would, drawing the chart once. */
export async function saveAllFormats(chart: Chart, stem: string): Promise<void> {
  await saveDrawn(chart, await drawChart(chart), stem);
}

/** `saveAllFormats` for a chart that is already drawn. */
export async function saveDrawn(chart: Chart, svg: string, stem: string): Promise<void> {
  const paths = Object.keys(ENCODERS).map((extension) => stem + extension);
  await save(chart, paths, async () => svg);
}

async function save(chart: Chart, paths: string[], svg: () => Promise<string>): Promise<void> {
  // All are encoded first, so that a refusal leaves no mix of old and new files.
  const files = new Map<string, Contents>();
  for (const path of paths) {
    const encode = ENCODERS[extname(path).toLowerCase()];
    if (!encode)
      throw new InputError(`a figure's name must end in one of ${Object.keys(ENCODERS).join(", ")}`, { path });
    files.set(path, await encode(chart, svg));
    const caption = chart.usermeta?.caption;
    if (typeof caption !== "string" || encode === chartCsv) continue;
    const stem = path.slice(0, -extname(path).length);
    files.set(`${stem}.caption.txt`, `${caption}\n`).set(`${stem}.caption.tex`, `${latexText(caption)}%\n`);
  }
  for (const [path, contents] of files) await writeOutput(path, contents, "figure");
}

/** The rows in a chart's top-level `data.values`, if it has them. */
export function chartRows({ data }: Chart): object[] | undefined {
  return data && "values" in data && Array.isArray(data.values) ? (data.values as object[]) : undefined;
}

async function chartCsv(chart: Chart): Promise<Contents> {
  const values = chartRows(chart);
  if (!values) throw new InputError("the chart has no rows to write as CSV; put them in its top-level data.values");
  return toCsv(values.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !name.startsWith("_")))));
}
