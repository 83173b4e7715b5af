import type { Estimate } from "../stats/estimate.js";
import { describeFields, type Field, isUsed, labelFields, varies } from "./fields.js";
import { ABSENT } from "./number-format.js";
import { comparabilityNotes, intervalName, readingNotes, readingSign } from "./provenance.js";
import { distinct, formatNumber, oneLine, sentence } from "./text.js";

/** A table ready to print: every cell is one line of plain text. Among several columns, a row of one cell is a heading. */
export type DisplayTable = { title?: string; columns: string[]; rows: string[][]; notes: string[] };

/**
 * Lays estimates out for a terminal or a notebook, in the order given.
 *
 * What all rows share (benchmark, tutor, group, judge, source, method) is said once in `notes`. Methods,
 * citations and warnings that apply to some rows only become numbered notes.
 */
export function estimateTable(estimates: readonly Estimate[]): DisplayTable {
  if (estimates.length === 0) return { columns: [], rows: [], notes: ["No estimates."] };
  const labels = labelFields(estimates);
  const shared = labels.filter((field) => !namesRow(field, estimates) && !varies(field, estimates));
  const remarks = numberRemarks(estimates);
  const columns = [
    ...labels.filter((field) => !shared.includes(field)),
    ...[...numberColumns(estimates), remarks.column].filter((field) => isUsed(field, estimates)),
  ];
  const sharedNote = describeFields(shared, estimates);
  return {
    columns: columns.map(({ name }) => oneLine(name)),
    rows: estimates.map((row) => columns.map(({ read }) => oneLine(read(row) ?? ""))),
    notes: [sharedNote, ...remarks.notes, ...comparabilityNotes(estimates)].filter(Boolean).map(oneLine),
  };
}

/** A row always shows its metric, and a contrast both its sides: a sign means nothing without them. */
function namesRow({ name }: Field, estimates: readonly Estimate[]): boolean {
  const sides = (versus: string): string[] => {
    const keys = [...versus.matchAll(/(?:^|, )([^=,:]+)=/g)].map(([, key]) => key as string);
    return ["versus", ...(keys.length > 0 ? keys : ["tutor"])];
  };
  const opponents = distinct(estimates.flatMap(({ versus }) => versus ?? []));
  return ["metric", ...opponents.flatMap(sides)].includes(name);
}

function numberText({ metric }: Estimate, value: number | null): string {
  if (value === null) return ABSENT;
  return /_(rank|items_needed)$/.test(metric) && Number.isInteger(value) ? String(value) : formatNumber(value);
}

const pointText = (row: Estimate): string => readingSign(row) + numberText(row, row.estimate);
const intervalText = (row: Estimate): string => `[${numberText(row, row.lower)}, ${numberText(row, row.upper)}]`;

/** Such as "0.625 [0.413, 0.808]". */
export function valueText(row: Estimate): string {
  return intervalName(row) ? `${pointText(row)} ${intervalText(row)}` : pointText(row);
}

function numberColumns(estimates: readonly Estimate[]): Field[] {
  const kinds = distinct(estimates.flatMap((row) => intervalName(row) ?? []));
  const optional = (value: number | undefined): string | undefined =>
    value === undefined ? undefined : formatNumber(value);
  const isUnadjusted = estimates.some(({ p, adjustedP = p }) => adjustedP !== p);
  return [
    { name: "finding", read: ({ finding }) => finding },
    { name: "estimate", read: pointText },
    {
      name: kinds.length > 1 ? "interval" : (kinds[0] ?? ""),
      read: (row) => {
        const kind = intervalName(row);
        return kind && `${intervalText(row)}${kinds.length > 1 ? ` ${kind}` : ""}`;
      },
    },
    // The rows of `differences` have these in place of an interval.
    ...["value", "versusValue", "contribution"].map((name) => ({
      name,
      read: (row: object) => optional((row as Record<string, number | null>)[name] ?? undefined),
    })),
    { name: "p", read: ({ p }) => optional(p) },
    { name: "Holm p", read: ({ adjustedP }) => (isUnadjusted ? optional(adjustedP) : undefined) },
    { name: "n", read: ({ n }) => String(n ?? ABSENT) },
    { name: "missing", read: ({ missing }) => String(missing) },
  ];
}

function remarksOn(row: Estimate): string[] {
  const { method, citation, warnings = [] } = row;
  return [
    ...(method ? [`Method: ${method}`] : []),
    ...(citation ? [`Citation: ${citation}`] : []),
    ...readingNotes(row),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].map(sentence);
}

/** The notes on some estimates. Those that apply to only some are numbered, and `column` gives a row's numbers. */
export function numberRemarks(estimates: readonly Estimate[]): { column: Field; notes: string[] } {
  const byRow = estimates.map(remarksOn);
  const all = distinct(byRow.flat());
  const universal = all.filter((remark) => byRow.every((remarks) => remarks.includes(remark)));
  const numbers = new Map(all.filter((remark) => !universal.includes(remark)).map((remark, at) => [remark, at + 1]));
  const read = (row: Estimate): string | undefined => {
    const own = remarksOn(row).flatMap((remark) => numbers.get(remark) ?? []);
    return own.join(",") || undefined;
  };
  return {
    column: { name: "notes", read },
    notes: [...universal, ...[...numbers].map(([remark, number]) => `(${number}) ${remark}`)],
  };
}
