import { setTimeout as sleep } from "node:timers/promises";
import { readableBuiltIn } from "../api/analysis.js";
import { displayTable, escapeHtml, isEstimate, tableHtml } from "../figures/display-table.js";
import type { DisplayTable } from "../figures/estimate-table.js";
import { type Chart, chartCaption } from "../figures/frame.js";
import { chartRows, saveDrawn } from "../figures/save-figure.js";
import { drawChart, pinTextWidths, withOwnFonts } from "../figures/svg.js";
import { printable } from "../figures/text.js";
import { printTable, SCREEN, tablesText } from "../figures/text-table.js";
import type { Estimate } from "../stats/estimate.js";
import { setCellHooks } from "../support/cell-value.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { estimateTables, isRun, runTable } from "./cell-tables.js";

type Display = (type: string, content: string) => Promise<void> | void;
type KernelGlobals = {
  Deno?: { jupyter: { broadcast(type: string, content: object): Promise<void> } };
  __tslab__?: { require(name: "tslab"): { display: { raw: Display } } };
};

/** Options of {@link show}. */
export type ShowOptions = {
  /** The most rows of a table to show. Default 100. */
  limit?: number;
  /** Also saves a chart as `saveAllFormats` does, at this path without an extension. */
  saveAs?: string;
};

const LIMIT = 100;
const VIEW_KEYS = ["layer", "concat", "hconcat", "vconcat", "spec"];
// Under load Deno can send a display after it reports the cell done, and some front ends then drop it.
const DENO_GRACE_MILLISECONDS = 10;

/**
 * Displays a Vega-Lite chart, a table or a paragraph of text under a notebook cell, in Deno or tslab. Await it.
 *
 * A table is an array of objects, an Arquero table, estimates, a run, or a fit with `summary` rows and `warnings`;
 * any other object is one row. At most `limit` rows (default 100) are shown. Outside a kernel it prints the table, or
 * the chart's data, as text.
 */
export async function show(value: Chart | object | string, options: ShowOptions = {}): Promise<void> {
  checkOptions(options, ["limit", "saveAs"]);
  const { limit = LIMIT, saveAs } = options;
  const display = kernelDisplay();
  if (typeof value === "string" && saveAs === undefined)
    return display ? display("text/html", `<p>${escapeHtml(value)}</p>`) : console.log(printable(value));
  if (typeof value !== "object" || value === null || value instanceof Promise) {
    const given = value instanceof Promise ? "a promise; await it first" : String(value);
    throw new InputError(`show takes a chart or a table, not ${given}`);
  }
  if (!(limit >= 1)) throw new InputError(`limit is ${limit}; give 1 or more`);
  if (!isChart(value)) {
    if (saveAs !== undefined) throw new InputError("saveAs is for charts; save a table with saveTable");
    const table = tableOf(value, limit);
    return display ? display("text/html", tableHtml(table)) : printTable(table);
  }
  const svg = await drawChart(value);
  if (saveAs !== undefined) await saveDrawn(value, svg, saveAs);
  if (display) {
    for (const [type, content] of chartOutputs(value, svg)) await display(type, content);
    return;
  }
  const table = displayTable(chartRows(value) ?? [], limit);
  printTable({ ...table, notes: [...table.notes, "This is a chart's data; saveFigure(chart, path) draws it."] });
}

/** The drawing, and its caption if it points there for a warning or a key. */
function chartOutputs(chart: Chart, svg: string): [type: string, content: string][] {
  const drawing: [string, string] = ["image/svg+xml", pinTextWidths(withOwnFonts(svg))];
  const caption = /caption\.?</.test(svg) && escapeHtml(chartCaption(chart));
  return caption ? [drawing, ["text/html", `<details><summary>Caption</summary>${caption}</details>`]] : [drawing];
}

function areEstimates(value: object): value is Estimate[] {
  return Array.isArray(value) && value.length > 0 && value.every((row) => isEstimate(Object(row)));
}

function tableOf(value: object, limit: number): DisplayTable {
  return isRun(value) ? runTable(value) : displayTable(areEstimates(value) ? readableBuiltIn(value) : value, limit);
}

const atAGlance = (value: object): DisplayTable[] =>
  areEstimates(value) ? estimateTables(value) : [tableOf(value, LIMIT)];

/** Deno asks a cell's last value for its display. */
async function displayInDeno(this: object): Promise<Record<string, string>> {
  if (!isChart(this)) return { "text/html": atAGlance(this).map(tableHtml).join("\n") };
  // A cell has one result, so a drawing that needs its caption is displayed before it.
  const outputs = chartOutputs(this, await drawChart(this));
  for (const [type, content] of outputs.slice(0, -1)) await kernelDisplay()?.(type, content);
  return Object.fromEntries(outputs.slice(-1));
}

/** tslab only prints a cell's last value, and does not wait for a drawing. */
function printInTslab(this: object): string {
  if (!isChart(this)) return tablesText(atAGlance(this), SCREEN.columns);
  return printable(`A chart, which \`await show(chart)\` draws. ${chartCaption(this)}`);
}

if (kernelDisplay()) {
  const [name, value] =
    "Deno" in globalThis ? ["Jupyter.display", displayInDeno] : ["nodejs.util.inspect.custom", printInTslab];
  setCellHooks({ [Symbol.for(name)]: { value } });
}

function isChart(value: object): value is Chart {
  const fields = value as Record<string, unknown>;
  return ("mark" in value && "data" in value) || VIEW_KEYS.some((key) => typeof fields[key] === "object");
}

function kernelDisplay(): Display | undefined {
  const { Deno, __tslab__ } = globalThis as KernelGlobals;
  if (__tslab__) return (type, content) => __tslab__.require("tslab").display.raw(type, content);
  try {
    const jupyter = Deno?.jupyter;
    if (!jupyter) return undefined;
    return async (type, content) => {
      await jupyter.broadcast("display_data", { data: { [type]: content }, metadata: {}, transient: {} });
      await sleep(DENO_GRACE_MILLISECONDS);
    };
  } catch {
    return undefined; // Deno.jupyter throws outside a kernel
  }
}
