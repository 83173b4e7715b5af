import { readFile } from "node:fs/promises";
import { basename, extname, resolve } from "node:path";
import { type CompareOptions, compareRun } from "../analysis/compare.js";
import type { Question } from "../analysis/question.js";
import { columnsFor } from "../analysis/run-source.js";
import { summarizeRun } from "../analysis/summarize.js";
import { formatCost, usage } from "../cost/usage.js";
import {
  type Benchmark,
  declaredMetrics,
  type ItemsOption,
  type Run,
  type RunSource,
} from "../definition/benchmark.js";
import { comparisonOverview } from "../figures/comparison-overview.js";
import { displayTable, escapeHtml, tableHtml } from "../figures/display-table.js";
import { dotChart } from "../figures/dot-chart.js";
import { type DisplayTable, estimateTable } from "../figures/estimate-table.js";
import { fontFile } from "../figures/fonts.js";
import { type Chart, chartCaption } from "../figures/frame.js";
import { fullTables, type OverviewOptions, summaryOverview } from "../figures/overview.js";
import { readable } from "../figures/readable.js";
import { renderSvg } from "../figures/svg.js";
import { distinct } from "../figures/text.js";
import type { Estimate } from "../stats/estimate.js";
import { methodsSentence } from "../stats/methods.js";
import { LeanRun } from "../store/lean-run.js";
import { writeOutput } from "../store/outputs.js";
import { folderOf } from "../store/read-run.js";
import { StandingFailures } from "../store/standing-failures.js";
import { groupBy } from "../support/collections.js";
import { asInputError, InputError } from "../support/errors.js";
import { listOf } from "../support/validate.js";
import { describeQuestion, methodsParagraph } from "./report-methods.js";
import { countingFailures, describeProgress, finishedPart, missingHtml, pendingHtml } from "./report-progress.js";
import { READING_STYLE, readingHtml } from "./report-reading.js";

/** Options of {@link report}. The others are those of `summarize` and `compare`. */
export type ReportOptions = Pick<Question, "metric" | "by" | "where" | "cluster"> &
  Omit<CompareOptions, "detail"> &
  ItemsOption & {
    /** The HTML file. Default: beside the run's folder, and named after it. */
    out?: string;
  };

const METRICS_TO_A_FIGURE = 3;
/** The lines of the opening table, which with the title fill a laptop's window. */
const OPENING_LINES = 26;
const REST = "The full table is below.";

const STYLE = `
body { font: 16px/1.55 Arimo, sans-serif; color: #1b1b1b; background: #fff; max-width: 62rem; margin: 1.5rem auto; padding: 0 1.25rem; }
h1 { font-size: 1.7rem; margin-bottom: .25rem; }
h2 { font-size: 1.2rem; margin-top: 2.5rem; border-bottom: 1px solid #ccc; }
h1, p, small { overflow-wrap: anywhere; }
p { max-width: 48rem; }
figure { max-width: 54rem; margin: 1.5rem 0; break-inside: avoid; }
figure > svg { width: 100%; height: auto; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums; margin: .75rem 0 .5rem; border-block: 1.5px solid; }
caption { text-align: left; font-weight: bold; }
th, td { padding: .15rem .5rem; line-height: 1.35; overflow-wrap: anywhere; }
th { border-bottom: 1px solid; }
tbody tr:nth-child(even) { background: #f5f5f5; }
small { color: #555; }
summary { cursor: pointer; margin: .5rem 0; }
@media print {
  body { font-size: 10pt; margin: 0; padding: 0; }
  h2, summary { break-after: avoid; }
  div { overflow: visible; }
  table { font-size: 7.5pt; }
  th, td { padding: .1rem .3rem; }
  tr { break-inside: avoid; }
  details::details-content { content-visibility: visible; }
  footer details:not([open])::details-content { content-visibility: hidden; }
}
`;

/** See `report`. */
export async function writeReport(source: RunSource, options: ReportOptions = {}): Promise<string> {
  const { out, ...question } = options;
  const lean = await LeanRun.read(source, { columns: await columnsFor(source, { ...question, detail: true }) });
  const { run } = lean;
  // The methods and the usage come from the folder.
  const folder = resolve(folderOf(source));
  const path = out ?? `${folder}.html`;
  if (!/^\.html?$/i.test(extname(path))) throw new InputError("a report's name must end in .html", { path });
  const { benchmark } = run;
  const summary = async (detail: boolean): Promise<Estimate[]> =>
    readable(await countingFailures(run, (part) => summarizeRun(part, { ...question, detail })), benchmark);
  const headline = await summary(false);
  const estimates = question.by ? headline : await summary(true);
  const contrasts = await countingFailures(run, (part) => contrastsOf(part, question));
  const keyOf = ({ metric, tutor, group }: Estimate): string => JSON.stringify([metric, tutor, group]);
  const shown = new Set(headline.map(keyOf));
  const further = estimates.filter((row) => !shown.has(keyOf(row)));
  const breakdowns = byMetric(further).map((rows) => folded(`${rows[0]?.metric}`, [estimateTable(rows)]));
  const title = escapeHtml(`${run.manifest.benchmark}: ${basename(folder)}`);
  const sources = distinct(estimates.map((row) => row.source)).join(" and ") || "none yet";
  const layout = (rows: Estimate[]): OverviewOptions => ({
    main: benchmark?.tables?.main,
    rest: REST,
    notes: [methodsSentence(rows)].filter(Boolean),
  });
  const reading = readingHtml(lean, question);
  const body = [
    `<header><h1>${title}</h1>`,
    paragraph([`A tutorlab report. Source of these results: ${sources}.`, ...describeQuestion(question)].join(" ")),
    ...describeProgress(run).map((text) => `<p><b>${text}</b></p>`),
    ...(reading.length > 0 ? [...reading, "<h2>Summary</h2>"] : []),
    ...summaryOverview(headline, { ...layout(headline), lines: OPENING_LINES }).map(tableHtml),
    "</header>",
    ...section("Results", [...(await figures(headline, benchmark)), folded("Every estimate", fullTables(headline))]),
    ...section(
      "Comparisons",
      contrasts.length === 0
        ? []
        : [
            ...comparisonOverview(contrasts, layout(contrasts)).map(tableHtml),
            folded("Every comparison", fullTables(contrasts)),
          ],
    ),
    ...section("Methods", [
      paragraph([await methodsParagraph(finishedPart(run), estimates, contrasts), ...describeProgress(run)].join(" ")),
    ]),
    ...section("Still to come", pendingHtml(run)),
    ...section("Missing rows", [
      missingHtml(finishedPart(run)),
      ...(await StandingFailures.read(folder)).notes().map(paragraph),
    ]),
    ...section("Usage", await usageHtml(run)),
    // Paper has nothing to unfold, so it shows all but the breakdowns, which would fill dozens of pages.
    `<footer>${section("Breakdowns", breakdowns).join("\n")}</footer>`,
  ];
  const head = [
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; font-src data:; style-src 'unsafe-inline'">`,
    `<title>${title}</title><style>${await fontFaces()}${STYLE}${READING_STYLE}</style>`,
  ];
  const page = ['<!doctype html><html lang="en"><head>', ...head, "</head><body>", ...body, "</body></html>\n"];
  await writeOutput(path, page.join("\n"), "report");
  return path;
}

/** A benchmark's own estimates, such as its shares of strategies, have no contrasts. */
async function contrastsOf(run: Run, question: ReportOptions): Promise<Estimate[]> {
  const declared = [...declaredMetrics(run), ...(run.benchmark?.gaps ?? [])];
  const metric = listOf(question.metric)?.filter((name) => declared.some((own) => own.name === name));
  return metric?.length === 0 ? [] : readable(await compareRun(run, { ...question, metric }), run.benchmark);
}

/** Figures are laid out for these widths, and a wider stand-in would clip their labels. */
async function fontFaces(): Promise<string> {
  const faces = ["400Regular", "700Bold"].map(async (face) => {
    const font = await readFile(fontFile(face), "base64");
    return `@font-face { font-family: Arimo; font-weight: ${face.slice(0, 3)}; src: url(data:font/ttf;base64,${font}); }`;
  });
  return (await Promise.all(faces)).join("\n");
}

async function figures(
  headline: Estimate[],
  { charts: { main } = {}, tables }: Partial<Benchmark> = {},
): Promise<string[]> {
  // Each judge of a panel is in the table.
  const overall = headline.filter(({ group }) => group.judge === undefined);
  const first = new Set(main?.select(overall));
  const leading = (tables?.main ?? []).flatMap((name) => overall.filter(({ metric }) => metric === name));
  const rest = byMetric(distinct([...leading, ...overall]).filter((row) => !first.has(row)));
  const drawn = main && first.size > 0 ? [await figure([...first], main.draw)] : [];
  while (rest.length > 0) drawn.push(await figure(rest.splice(0, METRICS_TO_A_FIGURE).flat(), dotChart));
  const [lead = "", ...others] = drawn;
  return others.length === 0 ? drawn : [lead, details(`More figures (${others.length})`, others)];
}

async function figure(estimates: Estimate[], chartOf: (estimates: Estimate[]) => Chart): Promise<string> {
  const metrics = distinct(estimates.map(({ metric }) => metric)).join(", ");
  try {
    const chart = chartOf(estimates);
    const svg = await renderSvg(chart);
    const description = escapeHtml(`Chart of ${metrics}. The table of estimates has its values.`);
    return `<figure role="img" aria-label="${description}">${svg}</figure>${details("Caption", [paragraph(chartCaption(chart))])}`;
  } catch (error) {
    return paragraph(`No figure of ${metrics}: ${asInputError(error).message}.`);
  }
}

async function usageHtml(run: Run): Promise<string[]> {
  const rows = (await usage(run)).byModel.map((own) => ({
    role: own.role,
    model: own.model,
    calls: own.calls,
    failed: own.failedCalls,
    "input tokens": own.inputTokens,
    "output tokens": own.outputTokens,
    "calls without token counts": own.uncountedCalls,
    cost: formatCost(own),
  }));
  return rows.length === 0 ? [] : [tableHtml(displayTable(rows, rows.length))];
}

function folded(heading: string, tables: DisplayTable[]): string {
  const count = tables.reduce((sum, { rows }) => sum + rows.length, 0);
  return details(`${heading} (${count})`, tables.map(tableHtml));
}

const details = (heading: string, parts: string[]): string =>
  `<details><summary>${escapeHtml(heading)}</summary>\n${parts.join("\n")}</details>`;
const section = (heading: string, parts: string[]): string[] =>
  parts.length > 0 ? [`<h2>${heading}</h2>`, ...parts] : [];
const byMetric = (estimates: Estimate[]): Estimate[][] => [...groupBy(estimates, ({ metric }) => metric).values()];
const paragraph = (text: string): string => `<p>${escapeHtml(text)}</p>`;
