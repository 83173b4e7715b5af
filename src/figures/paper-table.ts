// What a paper's table holds. `latexTable` fits it to the page.
import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { OneOrMore } from "../support/validate.js";
import { displayTable, isEstimate } from "./display-table.js";
import { numberRemarks } from "./estimate-table.js";
import { type Field, labelFields, varies } from "./fields.js";
import { type ChartOptions, displayName, withShortLabels } from "./frame.js";
import { leaders } from "./leaders.js";
import { ABSENT, estimatePrinter, formatsFor, type NumberOptions, type Printed, printP } from "./number-format.js";
import type { PaperCell, PaperColumn, PaperGrid, PaperTable } from "./paper-grid.js";
import { comparabilityNotes, intervalName, readingNotes } from "./provenance.js";
import { capitalize, distinct, oneLine, sentence } from "./text.js";

/** How `saveTable` lays out `.tex` and `.md`. */
export type TableOptions = NumberOptions & {
  /** Names to print for tutors, metrics, conditions and headings. A metric's default is its name in plain words. */
  labels?: Record<string, string>;
  /** What to set side by side under each metric: "tutor", or keys of `group` such as "mode". Default: nothing. */
  columns?: OneOrMore<string>;
  /** What `compare` gives. In a column where some tutors are found to be behind, the others are bold. */
  comparison?: readonly Estimate[];
  /** The width to fit in LaTeX, as for a chart. Default: the line of a plain `article`, 121 mm. */
  width?: ChartOptions["width"];
  /** Sentences to open the notes with. With `false`, there are no notes. */
  notes?: boolean | string[];
};

export const TABLE_OPTIONS = ["labels", "columns", "comparison", "digits", "percent", "width", "notes"] as const;

const OVERALL = "Overall";

/** Lays out estimates with a column for each metric, or any other rows as they are. */
export function paperTable(rows: readonly object[], options: TableOptions): PaperTable {
  // The rows of `differences` hold more than an estimate's fields.
  const areEstimates = rows.every((row) => isEstimate(Object(row)) && !("contribution" in row));
  const { grids, notes } = areEstimates ? ofEstimates(rows as Estimate[], options) : ofRows(rows, options);
  const own = typeof options.notes === "boolean" ? [] : [options.notes ?? []].flat();
  return { grids, notes: options.notes === false ? [] : [...own, ...notes].map(oneLine) };
}

function ofRows(rows: readonly object[], options: TableOptions): PaperTable {
  if (options.columns ?? options.comparison)
    throw new InputError("`columns` and `comparison` are for estimates, as `summarize` gives them");
  const table = displayTable(rows, Number.POSITIVE_INFINITY);
  const valuesIn = (name: string): unknown[] => rows.map((row) => Object(row)[name] ?? null);
  const isNumber = (value: unknown): value is number => Number.isFinite(value);
  const isNamed = (name: string): boolean => [options.percent].flat().includes(name);
  const fractional = table.columns
    .map((name) => [name, valuesIn(name).filter(isNumber)] as const)
    .filter(([name, values]) => isNamed(name) || !values.every(Number.isInteger));
  const formats = formatsFor(new Map(fractional), options);
  const columns = table.columns.map((name, at): PaperColumn => {
    const [format, values] = [formats.get(name), valuesIn(name)];
    const isText = values.some((value) => value !== null && typeof value !== "number") || !values.some(isNumber);
    const texts = table.rows.map((cells, line) => {
      const [value, text = ""] = [values[line], cells[at]];
      if (!isNumber(value)) return displayName("", text, options);
      return format ? format.print(value) : text.replace(/^-/, "−");
    });
    const heading = displayName("", name, options) + (format?.isPercent ? " (%)" : "");
    return { heading, isText, cells: texts.map((text) => ({ text })) };
  });
  return { grids: [{ names: columns.slice(0, 1), values: columns.slice(1) }], notes: table.notes };
}

/** Repeats in each column the estimate of a tutor that has no conditions, such as the published human baseline. */
function inEachColumn(
  all: Estimate[],
  columns: TableOptions["columns"] = [],
): { estimates: Estimate[]; repeated: string[] } {
  const keys = [columns].flat().filter((key) => all.some(({ group }) => key in group));
  const hasKeys = ({ group }: Estimate): boolean => keys.some((key) => key in group);
  const placed = all.filter(hasKeys);
  const tutors = new Set(placed.map(({ tutor }) => tutor));
  const repeated = new Set<string>();
  const estimates = all.flatMap((row) => {
    const peers = tutors.has(row.tutor) ? [] : placed.filter(({ metric }) => metric === row.metric);
    if (peers.length === 0) return row;
    repeated.add(row.tutor);
    const places = distinct(peers.map(({ group }) => JSON.stringify(group, keys)));
    return places.map((place) => ({ ...row, group: { ...row.group, ...JSON.parse(place) } }));
  });
  return { estimates, repeated: [...repeated] };
}

function ofEstimates(all: Estimate[], given: TableOptions): PaperTable {
  const { estimates, repeated } = inEachColumn(all, given.columns);
  const options = withShortLabels<TableOptions & ChartOptions>(
    estimates.map(({ tutor }) => tutor),
    given,
  );
  const fields = labelFields(estimates);
  const across = [options.columns ?? []].flat().map((name) => {
    const known = fields.filter((field) => field.name !== "metric");
    const field = known.find((one) => one.name === name);
    if (field) return field;
    throw new InputError(`\`columns\` names "${name}", which is not one of ${known.map((one) => one.name).join(", ")}`);
  });
  // A contrast names both its sides, since its sign means nothing without them.
  const isSide = ({ name }: Field): boolean =>
    estimates.some(({ versus }) => versus !== undefined && (name === "versus" || versus.includes(`${name}=`)));
  const others = fields.filter((field) => field.name !== "metric" && !across.includes(field));
  const down = others.filter((field) => field.name === "tutor" || isSide(field) || varies(field, estimates));
  const nameIn = ({ name, read }: Field, row: Estimate): string =>
    (name === "versus" ? sidesOf(row) : [read(row) ?? ""]).map((one) => displayName(name, one, options)).join(", ");
  const headingOf = ({ name }: Field): string =>
    options.labels && Object.hasOwn(options.labels, name)
      ? displayName("", name, options)
      : capitalize(name.replace(/^group\./, "").replaceAll("_", " "));

  const print = estimatePrinter(estimates, options);
  const { isBold, notes: boldNotes } = leaders(estimates, options.comparison, options);
  const warned = new Map(
    estimates.map((row) => [row, { ...row, method: "", citation: undefined, reading: undefined }]),
  );
  const warnings = numberRemarks([...warned.values()]);
  const kinds = distinct(estimates.flatMap((row) => intervalName(row) ?? []));
  const cellOf = (row: Estimate, usualCount: number | null | undefined): PaperCell => {
    const { n, missing, p, adjustedP = p, level, finding } = row;
    const marks = options.notes !== false && warnings.column.read(warned.get(row) as Estimate);
    const remarks = [
      kinds.length > 1 && intervalName(row),
      finding,
      p !== undefined && `p ${printP(p, level)}`,
      adjustedP !== p && `Holm p ${printP(adjustedP as number, level)}`,
      (missing > 0 || n !== usualCount) && `n = ${n ?? ABSENT}${missing > 0 ? `/${(n ?? 0) + missing}` : ""}`,
    ];
    const { value, interval } = print(row);
    const said = remarks.flatMap((remark) => remark || []);
    if (marks) said.push(`${said.pop() ?? ""} (${marks})`.trim());
    return { text: value, interval, remarks: said, isBold: isBold(row) };
  };

  const gridOf = (own: Estimate[]): PaperGrid => {
    const columnKey = (row: Estimate): string => JSON.stringify([row.metric, ...across.map(({ read }) => read(row))]);
    // Estimates that would share a cell get a line each.
    const seen = new Map<string, number>();
    const lines = groupBy(own, (row) => {
      const names = JSON.stringify(down.map(({ read }) => read(row)));
      seen.set(names + columnKey(row), (seen.get(names + columnKey(row)) ?? 0) + 1);
      return names + seen.get(names + columnKey(row));
    });
    const names = down.map((field) => ({
      heading: headingOf(field),
      isText: true,
      cells: [...lines.values()].map(([row]) => ({ text: nameIn(field, row as Estimate) })),
    }));
    const byColumn = [...groupBy(own, ({ metric }) => metric).values()].flatMap((rows) => [
      ...groupBy(rows, columnKey).values(),
    ]);
    const values = byColumn.map((rows): PaperColumn => {
      const [first, held] = [rows[0] as Estimate, new Set(rows)];
      const counts = groupBy(rows, ({ n, missing }) => (n === null ? null : n + missing));
      const count = [...counts].find(([, { length }]) => length > rows.length / 2)?.[0];
      const under = across.map((field) => nameIn(field, first)).filter(Boolean);
      return {
        heading: displayName("metric", first.metric, options) + unitOf(print(first)),
        ...(across.length > 0 && { under: under.join(", ") || OVERALL }),
        isText: false,
        cells: [...lines.values()].map(
          (line) => line.filter((row) => held.has(row)).map((row) => cellOf(row, count))[0],
        ),
        n: count === undefined ? "varies" : String(count ?? ABSENT),
      };
    });
    return { names, values };
  };

  const listed = (label: string, read: (row: Estimate) => string | undefined): string[] => {
    const all = distinct(estimates.flatMap((row) => read(row) || []));
    return all.length > 0 ? [sentence(`${label}: ${all.join("; ")}`)] : [];
  };
  const shared = others.filter((field) => !down.includes(field));
  const notes = [
    ...shared.flatMap((field) => listed(headingOf(field), (row) => nameIn(field, row))),
    ...(estimates.some(({ versus }) => versus) ? ["Each difference is its line minus what stands under Versus."] : []),
    ...listed("In brackets", intervalName),
    estimates.some(({ missing }) => missing > 0)
      ? "An n of 9/10 has one unit missing."
      : `Missing: none${estimates.some(({ source }) => source === "published") ? " reported" : ""}.`,
    ...repeated.map((tutor) => `${displayName("tutor", tutor, options)}: one value stands for every condition.`),
    ...boldNotes,
    ...(options.caption ?? []).map(sentence),
    ...listed("Method", ({ method }) => method),
    ...listed("Citation", ({ citation }) => citation),
    ...distinct(estimates.flatMap(readingNotes)),
    ...warnings.notes,
    ...comparabilityNotes(estimates),
  ];
  return { grids: [...groupBy(estimates, ({ versus }) => versus === undefined).values()].map(gridOf), notes };
}

const unitOf = ({ unit }: Printed): string => (unit ? ` (${unit})` : "");

/** A tutor, or the values in a condition such as "mode=plain, prompt=short". */
function sidesOf({ versus = "", group }: Estimate): string[] {
  return Object.keys(group).some((key) => /^\w+$/.test(key) && versus.startsWith(`${key}=`))
    ? versus.split(/(?:^|, )\w+=/).slice(1)
    : [versus];
}
