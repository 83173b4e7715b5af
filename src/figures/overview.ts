// What `summary`, `compare` and a report open with: as much as fits on one screen, and a note of what does not.

import type { Estimate } from "../stats/estimate.js";
import { firstFew } from "../support/words.js";
import { type Grid, type GridColumn, gridOf, gridTables, type Marks } from "./estimate-grid.js";
import { type DisplayTable, estimateTable, numberRemarks } from "./estimate-table.js";
import { describeFields, labelFields, varies } from "./fields.js";
import { comparabilityNotes, intervalName } from "./provenance.js";
import { distinct, oneLine } from "./text.js";
import { SCREEN, tablesText, widthOf } from "./text-table.js";

/** Options of an overview. */
export type OverviewOptions = {
  /** The metrics to put first. */
  main?: readonly string[] | undefined;
  /** The most lines of text. Default: a screen, less a line for the prompt. */
  lines?: number | undefined;
  /** A sentence on where to find what is left out. */
  rest: string;
  /** Notes to end with. */
  notes?: string[];
};

const LINES = SCREEN.lines - 1;
const LONGEST_NAME = 26;
const MOST_REMARKS = 4;
const MOST_NAMED = 6;
export const DIFFERENCES = 'Differences: each row minus its "versus"';

/** Every estimate on a line of its own, with contrasts apart from their ranks. */
export function fullTables(estimates: readonly Estimate[], notes: string[] = []): DisplayTable[] {
  const [ranks, others] = splitRanks(estimates);
  const first = estimateTable(others);
  return [
    {
      ...first,
      ...(others.some(({ finding }) => finding) && { title: DIFFERENCES }),
      notes: [...first.notes, ...notes],
    },
    ...(ranks.length > 0 ? [{ ...estimateTable(ranks), title: "Ranks" }] : []),
  ];
}

/** Scores by tutor and condition, with as many metrics as fit. */
export function summaryOverview(estimates: readonly Estimate[], options: OverviewOptions): DisplayTable[] {
  const full = fullTables(estimates, options.notes);
  if (fits(full, options)) return full;
  const { columns, across } = gridOf(withShortNames(estimates, LONGEST_NAME), options.main);
  const tablesOf = (count: number): DisplayTable[] => {
    const shown = columns.slice(0, count);
    const { marks, notes } = remarksOn(shown.flatMap((column) => column.estimates));
    const kinds = distinct(estimates.flatMap((row) => intervalName(row) ?? []));
    const title = kinds.length > 0 ? `Estimates [${kinds.join(" or ")}]` : "Estimates";
    const [first, ...blocks] = gridTables({ columns: shown, across }, SCREEN.columns, marks);
    const hidden = columns.slice(count).map(({ heading }) => heading);
    const omitted = hidden.length > 0 ? [`Not shown: ${firstFew(hidden, MOST_NAMED)}. ${options.rest}`] : [];
    return [{ ...(first as DisplayTable), title }, ...blocks, notesOnly([...notes, ...omitted], options)];
  };
  // One block is shown however long it is, as no tutor or group may go unseen.
  const least = firstBlock({ columns, across }).length;
  return mostThatFit(least, columns.length, tablesOf, options);
}

export function splitRanks(estimates: readonly Estimate[]): [ranks: Estimate[], others: Estimate[]] {
  const compared = new Set(estimates.flatMap(({ metric, finding }) => (finding ? `${metric}_rank` : [])));
  return [
    estimates.filter(({ metric }) => compared.has(metric)),
    estimates.filter(({ metric }) => !compared.has(metric)),
  ];
}

/** What the estimates share, and their first few warnings. Methods are left to the overview's closing notes. */
export function remarksOn(estimates: Estimate[]): { marks: Marks; notes: string[] } {
  const plain = (row: Estimate): Estimate => ({ ...row, method: "" });
  const { column, notes } = numberRemarks(estimates.map(plain));
  const totals = estimates.filter(({ group }) => group.judge === undefined);
  const shared = labelFields(totals).filter(
    (field) => !["tutor", "metric", "versus"].includes(field.name) && !varies(field, totals),
  );
  const missing = estimates.some((row) => row.missing > 0) ? "" : " Missing: none.";
  const further = notes.splice(MOST_REMARKS).length;
  return {
    marks: (row) => column.read(plain(row))?.replace(/.+/, "($&)") ?? "",
    notes: [
      describeFields(shared, totals) + missing,
      ...notes,
      ...(further > 0 ? [`Further notes, which the full table has: ${further}.`] : []),
      ...comparabilityNotes(estimates),
    ].map(oneLine),
  };
}

export function notesOnly(own: string[], { notes = [] }: OverviewOptions): DisplayTable {
  return { columns: [], rows: [], notes: [...own, ...notes] };
}

export function firstBlock(grid: Grid): GridColumn[] {
  const { marks } = remarksOn(grid.columns.flatMap((column) => column.estimates));
  const headings = gridTables(grid, SCREEN.columns, marks)[0]?.columns ?? [];
  return grid.columns.filter(({ heading }) => headings.includes(heading));
}

export function fits(tables: DisplayTable[], { lines = LINES }: OverviewOptions): boolean {
  if (tables.some((table) => table.rows.length > lines || widthOf(table) > SCREEN.columns)) return false;
  return tablesText(tables, SCREEN.columns).split("\n").length <= lines;
}

export function mostThatFit(
  least: number,
  all: number,
  tablesOf: (count: number) => DisplayTable[],
  options: OverviewOptions,
): DisplayTable[] {
  if (options.lines === Infinity) return tablesOf(all);
  for (let count = Math.min(all, SCREEN.lines); count > least; count--) {
    const tables = tablesOf(count);
    if (fits(tables, options)) return tables;
  }
  return tablesOf(least);
}

/** Long names lose their provider and owner, and then their middle, unless two would become one. */
export function withShortNames(estimates: readonly Estimate[], length: number): Estimate[] {
  const names = distinct(estimates.flatMap(({ tutor, versus }) => [tutor, versus ?? tutor]));
  const bare = (name: string): string => name.replace(/^[\w-]+:([^\s/]+\/)*(?=.)/, "");
  const cut = (name: string): string =>
    name.length > length ? `${name.slice(0, length / 2)}…${name.slice(1 - length / 2)}` : name;
  const ways = names.some((name) => name.length > length) ? [(name: string) => cut(bare(name)), cut, bare] : [];
  const shorten = ways.find((way) => distinct(names.map(way)).length === names.length) ?? String;
  return estimates.map((row) => ({ ...row, tutor: shorten(row.tutor), versus: row.versus && shorten(row.versus) }));
}
