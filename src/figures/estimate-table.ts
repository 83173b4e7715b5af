import type { Estimate } from "../stats/estimate.js";
import { comparabilityNotes, intervalName } from "./provenance.js";
import { capitalize, distinct, formatNumber, oneLine, sentence } from "./text.js";

/** A table ready to print: every cell is one line of plain text. */
export type DisplayTable = { columns: string[]; rows: string[][]; notes: string[] };

type Column = { name: string; cell: (row: Estimate) => string | undefined };

const ABSENT = "–";
const READING_SIGNS = { lower_bound: "≥", upper_bound: "≤", chart: "≈" };

/**
 * Lays estimates out for a terminal or a notebook, in the order given.
 *
 * What all rows share (benchmark, tutor, group, judge, source, method) is said once in `notes`. Methods,
 * citations and warnings that apply to some rows only become numbered notes.
 */
export function estimateTable(estimates: readonly Estimate[]): DisplayTable {
  if (estimates.length === 0) return { columns: [], rows: [], notes: ["No estimates."] };
  const valuesOf = ({ cell }: Column): (string | undefined)[] => distinct(estimates.map(cell));
  const isUsed = (column: Column): boolean => valuesOf(column).some((value) => value !== undefined);
  const labels = labelColumns(estimates).filter(isUsed);
  const shared = labels.filter((column) => column.name !== "metric" && valuesOf(column).length === 1);
  const remarks = numberRemarks(estimates);
  const columns = [
    ...labels.filter((column) => !shared.includes(column)),
    ...[...numberColumns(estimates), remarks.column].filter(isUsed),
  ];
  const sharedNote = shared.map((column) => `${capitalize(column.name)}: ${valuesOf(column)[0]}.`).join(" ");
  return {
    columns: columns.map(({ name }) => oneLine(name)),
    rows: estimates.map((row) => columns.map(({ cell }) => oneLine(cell(row) ?? ""))),
    notes: [sharedNote, ...remarks.notes, ...comparabilityNotes(estimates)].filter(Boolean).map(oneLine),
  };
}

function labelColumns(estimates: readonly Estimate[]): Column[] {
  const field = (name: "benchmark" | "tutor" | "versus" | "judge" | "metric" | "source"): Column => ({
    name,
    cell: (row) => row[name],
  });
  const groups = distinct(estimates.flatMap(({ group }) => Object.keys(group)));
  return [
    field("benchmark"),
    field("tutor"),
    field("versus"),
    ...groups.map((name): Column => ({ name, cell: (row) => row.group[name] })),
    ...(groups.includes("judge") ? [] : [field("judge")]),
    field("metric"),
    field("source"),
  ];
}

function numberColumns(estimates: readonly Estimate[]): Column[] {
  const kinds = distinct(estimates.flatMap((row) => intervalName(row) ?? []));
  const end = (value: number | null): string => (value === null ? ABSENT : formatNumber(value));
  const optional = (value: number | undefined): string | undefined => (value === undefined ? undefined : end(value));
  return [
    { name: "estimate", cell: ({ estimate, reading }) => (reading ? READING_SIGNS[reading] : "") + end(estimate) },
    {
      name: kinds.length > 1 ? "interval" : (kinds[0] ?? ""),
      cell: (row) => {
        const kind = intervalName(row);
        return kind && `[${end(row.lower)}, ${end(row.upper)}]${kinds.length > 1 ? ` ${kind}` : ""}`;
      },
    },
    { name: "p", cell: ({ p }) => optional(p) },
    { name: "Holm p", cell: ({ adjustedP }) => optional(adjustedP) },
    { name: "n", cell: ({ n }) => String(n ?? ABSENT) },
    { name: "missing", cell: ({ missing }) => String(missing) },
  ];
}

function remarksOn({ method, citation, reading, warnings = [] }: Estimate): string[] {
  return [
    ...(method ? [`Method: ${method}`] : []),
    ...(citation ? [`Citation: ${citation}`] : []),
    ...(reading === "chart" ? ["≈ marks a value read off a chart"] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].map(sentence);
}

function numberRemarks(estimates: readonly Estimate[]): { column: Column; notes: string[] } {
  const byRow = estimates.map(remarksOn);
  const all = distinct(byRow.flat());
  const universal = all.filter((remark) => byRow.every((remarks) => remarks.includes(remark)));
  const numbers = new Map(all.filter((remark) => !universal.includes(remark)).map((remark, at) => [remark, at + 1]));
  const cell = (row: Estimate): string | undefined => {
    const own = remarksOn(row).flatMap((remark) => numbers.get(remark) ?? []);
    return own.join(",") || undefined;
  };
  return {
    column: { name: "notes", cell },
    notes: [...universal, ...[...numbers].map(([remark, number]) => `(${number}) ${remark}`)],
  };
}
