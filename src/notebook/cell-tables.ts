// What a run or its estimates look like at a glance.
import { readableBuiltIn } from "../api/analysis.js";
import { builtInBenchmarkOf } from "../api/find-benchmark.js";
import type { Run } from "../definition/benchmark.js";
import { conditionKeys } from "../definition/run.js";
import { comparisonOverview } from "../figures/comparison-overview.js";
import { displayTable } from "../figures/display-table.js";
import type { DisplayTable } from "../figures/estimate-table.js";
import { summaryOverview } from "../figures/overview.js";
import { distinct, oneLine } from "../figures/text.js";
import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";

/** Whether the value is a loaded run. */
export function isRun(value: object): value is Run {
  return "manifest" in value && "rows" in value && "items" in value;
}

/** What a run holds: its episodes by tutor and condition, with those that are missing. */
export function runTable({ folder, manifest, items, rows }: Run): DisplayTable {
  const keys = ["tutor", ...conditionKeys(manifest), "judge"].filter((key) => rows.some((row) => row[key]));
  const counts = [...groupBy(rows, (row) => JSON.stringify(keys.map((key) => row[key]))).values()].map((own) => ({
    ...Object.fromEntries(keys.map((key) => [key, own[0]?.[key]])),
    episodes: own.length,
    missing: own.filter(({ missing }) => missing !== null).length,
  }));
  const reasons = groupBy(
    rows.filter(({ missing }) => missing !== null),
    ({ missing }) => missing,
  );
  const notes = [
    ...[...reasons].map(([reason, { length }]) => `Missing as ${reason}: ${length}.`),
    `Columns of its rows: ${distinct(rows.flatMap(Object.keys)).join(", ")}.`,
    "summarize(run) gives its estimates, and show(run.rows) its rows.",
  ];
  const title = `A run of ${manifest.benchmark} in ${folder}. Items: ${items.length}.`;
  return { ...displayTable(counts, Number.POSITIVE_INFINITY), title: oneLine(title), notes: notes.map(oneLine) };
}

/** As much of some estimates as fits on a screen, as `summary` and `compare` print them. */
export function estimateTables(estimates: readonly Estimate[]): DisplayTable[] {
  const overview = estimates.some(({ finding }) => finding) ? comparisonOverview : summaryOverview;
  const main = builtInBenchmarkOf(estimates)?.tables?.main;
  return overview(readableBuiltIn(estimates), { main, rest: "show(estimates, { limit }) lists them one to a line." });
}
