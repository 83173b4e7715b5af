// Estimates with a line for each tutor and condition, and the metrics side by side.

import type { Estimate } from "../stats/estimate.js";
import { groupBy, runsOf } from "../support/collections.js";
import { type DisplayTable, valueText } from "./estimate-table.js";
import { labelFields, varies } from "./fields.js";
import { countRange } from "./figure-notes.js";
import { distinct, oneLine } from "./text.js";
import { widthOf } from "./text-table.js";

/** One metric in one of its own groups, such as "transfer (problem_context)". */
export type GridColumn = { heading: string; isMain: boolean; estimates: Estimate[] };

/** Columns with the most important first, and the keys of `group` that their headings already give. */
export type Grid = { columns: GridColumn[]; across: string[] };

/** Gives the numbers of an estimate's notes, such as "(1,2)". */
export type Marks = (row: Estimate) => string;

/** The metric that a rank or an interaction is about. */
const baseMetric = (metric: string): string => metric.replace(/_(rank|interaction)$/, "");

/** The `main` metrics come first, and parts of a total, such as one judge of a panel, come last. */
export function gridOf(estimates: readonly Estimate[], main: readonly string[] = []): Grid {
  const metricsIn = (rows: readonly Estimate[]): string[] => distinct(rows.map(({ metric }) => baseMetric(metric)));
  const metrics = distinct([...main, ...metricsIn(estimates)]);
  const scores = estimates.filter(({ metric }) => !metric.endsWith("_interaction"));
  const half = metricsIn(scores).length / 2;
  // A key makes lines only if most metrics have each of its values, which keeps the grid full.
  const across = distinct(estimates.flatMap(({ group }) => Object.keys(group))).filter((key) =>
    [...groupBy(scores, ({ group }) => group[key])].some(
      ([value, own]) => value === undefined || metricsIn(own).length <= half,
    ),
  );
  const partOf = ({ group }: Estimate): string[] => across.flatMap((key) => group[key] ?? []);
  const byHeading = groupBy(
    estimates,
    (row) => row.metric + (partOf(row).length ? ` (${partOf(row).join(", ")})` : ""),
  );
  const columns = [...byHeading].map(([heading, own]) => {
    const first = own[0] as Estimate;
    const isPart = estimates.some((row) => row.metric === first.metric && partOf(row).length < partOf(first).length);
    const isSecondary = isPart || own.every(({ estimate, missing }) => estimate === null && missing === 0);
    const place = metrics.indexOf(baseMetric(first.metric));
    const isMain = !isSecondary && place < (main.length || 3);
    return { heading: oneLine(heading), isMain, estimates: own, order: place + (isSecondary ? metrics.length : 0) };
  });
  return { columns: columns.sort((a, b) => a.order - b.order), across };
}

/** The grid as blocks of at most `width` characters, each with its own headings and a last line of counts. */
export function gridTables({ columns, across }: Grid, width: number, marks: Marks): DisplayTable[] {
  const estimates = columns.flatMap((column) => column.estimates);
  const inHeadings = ["metric", ...across, ...across.map((key) => `group.${key}`)];
  const labels = labelFields(estimates).filter(
    (field) => field.name === "tutor" || (!inHeadings.includes(field.name) && varies(field, estimates)),
  );
  const labelsOf = (row: Estimate): string[] => labels.map(({ read }) => oneLine(read(row) ?? ""));
  const cellOf = (row: Estimate | undefined): string =>
    row ? [valueText(row), row.missing > 0 && `${row.missing} missing`, marks(row)].filter(Boolean).join(" ") : "";
  const block = (own: GridColumn[]): DisplayTable => {
    const lines = groupBy(
      own.flatMap(({ estimates }, at) => estimates.map((row) => ({ row, at }))),
      ({ row }) => JSON.stringify(labelsOf(row)),
    );
    const counts = own.map(({ estimates }) => `n = ${countRange(estimates.map(({ n }) => n)) ?? "–"}`);
    return {
      columns: [...labels.map(({ name }) => oneLine(name)), ...own.map(({ heading }) => heading)],
      rows: [
        ...[...lines].map(([line, cells]) => [
          ...JSON.parse(line),
          ...own.map((_, column) => cellOf(cells.find(({ at }) => at === column)?.row)),
        ]),
        [...labels.map(() => ""), ...counts],
      ],
      notes: [],
    };
  };
  return runsOf(columns, (run, column) => widthOf(block([...run, column])) <= width).map(block);
}
