import type { Benchmark, Run } from "../definition/benchmark.js";
import { awaitsScorer, describeLeftOut, type Row } from "../definition/run.js";
import { type DisplayTable, estimateTable } from "../figures/estimate-table.js";
import { fullTables, summaryOverview } from "../figures/overview.js";
import { readable } from "../figures/readable.js";
import { oneLine } from "../figures/text.js";
import { printTable, SCREEN, tablesText } from "../figures/text-table.js";
import type { Estimate } from "../stats/estimate.js";
import { methodsSentence } from "../stats/methods.js";
import { groupBy } from "../support/collections.js";
import { inFlags } from "./command.js";

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** The table with flags in its notes, where the library names options. */
export const withFlags = (table: DisplayTable): DisplayTable => ({ ...table, notes: table.notes.map(inFlags) });

export function printEstimates(estimates: readonly Estimate[], { json }: { json?: boolean } = {}): void {
  if (json) printJson(estimates);
  else printTable(withFlags(estimateTable(estimates)));
}

export function printTables(tables: DisplayTable[]): void {
  console.log(tablesText(tables.map(withFlags), SCREEN.columns));
}

type Layout = {
  benchmark: Benchmark | undefined;
  /** Print a line for each estimate. */
  full?: boolean;
  /** The user has named the metrics, so none is left out. */
  isChosen?: boolean;
  overview?: typeof summaryOverview;
  rest?: string;
  notes?: string[];
};

/** Prints as much as fits on a screen, and how to see the rest. */
export function printOverview(estimates: readonly Estimate[], layout: Layout): void {
  const { benchmark, full, isChosen, overview = summaryOverview, rest = "Add --metric NAME, or --full." } = layout;
  const rows = readable(estimates, benchmark);
  const notes = [methodsSentence(estimates), ...(layout.notes ?? [])].filter(Boolean);
  const options = { main: benchmark?.tables?.main, rest, notes, ...(isChosen && { lines: Infinity }) };
  printTables(full ? fullTables(rows, notes) : overview(rows, options));
}

/** Says on standard error which items were skipped and why rows are missing, and returns whether any row is. */
export function reportMissing({ manifest, rows }: Run): boolean {
  for (const { id, reason } of manifest.skipped ?? []) console.error(oneLine(`Skipped ${id}: ${reason}`));
  if (manifest.leftOut) console.error(oneLine(`Not scored: ${describeLeftOut(manifest)}`));
  const incomplete = rows.filter(({ missing }) => missing !== null);
  // Nothing is still to come in an imported run.
  const isPending = ({ missing }: Row): boolean => missing === "not_run" && !manifest.imported;
  const stageOf = (row: Row): string => (awaitsScorer(row) ? `played, and each ${row.missingDetail}` : "not yet run");
  for (const [stage, { length }] of groupBy(incomplete.filter(isPending), stageOf)) {
    console.error(oneLine(`Pending: ${length} of ${rows.length} rows are ${stage}`));
  }
  const lacking = incomplete.filter((row) => !isPending(row));
  for (const [reason, [first, ...others]] of groupBy(lacking, ({ missing }) => missing)) {
    const example = first?.missingDetail ? `, such as ${first.item} at ${inFlags(first.missingDetail)}` : "";
    console.error(oneLine(`Missing: ${others.length + 1} of ${rows.length} rows are ${reason}${example}`));
  }
  return incomplete.length > 0;
}
