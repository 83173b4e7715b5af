import type { Run } from "../definition/benchmark.js";
import { awaitsScorer, conditionKeys, type Row } from "../definition/run.js";
import { displayTable, tableHtml } from "../figures/display-table.js";
import type { DisplayTable } from "../figures/estimate-table.js";
import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";

/** The run without its rows that are still to come. Nothing is still to come in an imported run. */
export function finishedPart(run: Run): Run {
  const rows = run.manifest.imported ? run.rows : run.rows.filter(({ missing }) => missing !== "not_run");
  return rows.length === run.rows.length ? run : { ...run, rows };
}

/** How far a stopped run has got. Nothing for a finished one. */
export function describeProgress(run: Run): string[] {
  const [done, planned] = [finishedPart(run), run].map(({ rows }) => rows.length.toLocaleString("en"));
  if (done === planned) return [];
  return [`This run is unfinished: ${done} of its ${planned} rows are done. The rest are not counted as missing here.`];
}

/** The estimates of the whole run, in which `missing` counts only what has failed, and not what is still to come. */
export async function countingFailures(run: Run, estimate: (run: Run) => Promise<Estimate[]>): Promise<Estimate[]> {
  const [whole, finished] = [await estimate(run), finishedPart(run)];
  if (finished === run) return whole;
  const keyOf = ({ metric, tutor, group, versus }: Estimate): string => JSON.stringify([metric, tutor, group, versus]);
  try {
    const failures = new Map((await estimate(finished)).map((row) => [keyOf(row), row.missing]));
    return whole.map((row) => ({ ...row, missing: failures.get(keyOf(row)) ?? (row.n ? row.missing : 0) }));
  } catch (error) {
    // The question names a tutor, metric or value that the run has not reached.
    if (error instanceof InputError) return whole;
    throw error;
  }
}

/** The rows that have failed, by reason. */
export function missingHtml(run: Run): string {
  if (run.rows.every(({ missing }) => missing === null)) return "<p>No row is missing.</p>";
  const note = "A row counts under its first failure. Its other values are used, so an estimate may miss fewer rows.";
  return tableHtml({ ...countRows(run, ({ missing }) => missing), notes: [note] });
}

/** What a stopped run has yet to do. Nothing for a finished one. */
export function pendingHtml(run: Run): string[] {
  const stageOf = (row: Row): string => (awaitsScorer(row) ? `played; ${row.missingDetail}` : "not yet run");
  if (finishedPart(run) === run) return [];
  return [tableHtml(countRows(run, (row) => (row.missing === "not_run" ? stageOf(row) : null)))];
}

/** For each tutor, condition and judge, how many rows have each reason. */
function countRows({ manifest, rows }: Run, reasonOf: (row: Row) => string | null): DisplayTable {
  const columns = ["tutor", ...conditionKeys(manifest), ...(rows.some(({ judge }) => judge) ? ["judge"] : [])];
  const cells = groupBy(rows, (row) => JSON.stringify(columns.map((column) => row[column])));
  const counts = [...cells.values()].flatMap((cell) =>
    [...groupBy(cell, reasonOf)].flatMap(([reason, alike]) => {
      const about = Object.fromEntries(columns.map((column) => [column, alike[0]?.[column]]));
      return reason === null ? [] : { ...about, reason, rows: alike.length, "out of": cell.length };
    }),
  );
  return displayTable(counts, counts.length);
}
