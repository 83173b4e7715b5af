import { checkChoice, readCells, readNumbers, toLabel, toNumber } from "../stats/columns.js";
import { mean } from "../stats/descriptive.js";
import { type Estimate, SOURCES, type Source, sourceOfRow } from "../stats/estimate.js";
import { type Rows, toObjects } from "../stats/rows.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { isEstimate } from "./display-table.js";
import { distinct } from "./text.js";

/** What a chart draws: estimates, or plain rows as an array or an Arquero table. */
export type ChartData = Rows<object>;

/** How plain rows are read. */
export type RowOptions = {
  /** The column whose mean is drawn. Without it, rows are counted, and drawn as shares of each row of the chart. */
  value?: string;
  /** Where plain rows come from. Default: what their `source` or `simulated` column says, or else "measured". */
  source?: Source;
};

/** An estimate made by counting rows, with its numerator. */
export type Share = Estimate & { count: number };

type Row = Record<string, unknown>;

const OWN_FIELDS = ["benchmark", "tutor", "metric", "source"];
const NO_LABEL = "(none)";

/** Orders names as people do: "2" before "10", and in no machine's own locale. */
export function byName(a: string, b: string): number {
  return Number(a) - Number(b) || NAMES.compare(a, b) || (a < b ? -1 : Number(a > b));
}
const NAMES = new Intl.Collator("en", { numeric: true });

/**
 * The data as estimates. Plain rows give one for each combination of the columns in `by` and `across`: the mean of
 * `value`, or without it the share of rows that have each label in `across`. Empty cells are counted as missing.
 */
export function toEstimates(
  data: ChartData,
  { by, across, ...options }: RowOptions & { by: readonly string[]; across: string | undefined },
): Estimate[] {
  const rows = toObjects(data) as Row[];
  if (options.value === undefined && rows.every(isEstimate)) return rows as Row[] as Estimate[];
  const value = options.value ?? (rows.some((row) => "estimate" in row) ? "estimate" : undefined);
  if (value === undefined && across === undefined)
    throw new InputError("name the column to draw with `value`, or the column whose labels to count with `series`");
  const columns = distinct([...by, ...(rows.some((row) => "metric" in row) ? ["metric"] : []), across ?? []].flat());
  for (const column of columns) readCells(rows, column);
  const keys = columns.filter((column) => value !== undefined || column !== across);
  const each = rowEstimates(rows, { ...options, value, keys });
  const cells = groupBy(rows.keys(), (at) => {
    const { benchmark, tutor, metric, group, source } = each[at] as Estimate;
    return JSON.stringify([benchmark, tutor, metric, group, source]);
  });
  if (value !== undefined) return [...cells.values()].map((cell) => meanOf(cell.map((at) => each[at] as Estimate)));
  const labels = rows.map((row) => toLabel(row[across as string]));
  const found = distinct(labels.filter((label) => label !== null));
  // A confusion matrix stays square when one rater never gives a label.
  const others = distinct(rows.flatMap((row) => toLabel(row[by[0] as string]) ?? []));
  const categories = distinct([...found, ...(others.some((label) => found.includes(label)) ? others : [])]).sort(
    byName,
  );
  return [...cells.values()].flatMap((cell) => {
    const known = cell.flatMap((at) => labels[at] ?? []);
    return categories.map((category): Share => {
      const count = known.filter((label) => label === category).length;
      const whole = { ...(each[cell[0] as number] as Estimate), lower: null, upper: null, method: "share of rows" };
      const estimate = known.length > 0 ? count / known.length : null;
      const counts = { count, estimate, n: known.length, missing: cell.length - known.length };
      return { ...labelled(whole, across as string, category), ...counts };
    });
  });
}

/** Each plain row as an estimate of its own, with the `lower`, `upper`, `n` and `missing` that it states. */
export function rowEstimates(
  rows: readonly object[],
  { value, keys, source }: { value: string | undefined; keys: readonly string[]; source?: Source | undefined },
): Estimate[] {
  if (source !== undefined) checkChoice("`source`", source, SOURCES);
  const values = value === undefined ? undefined : readNumbers(rows, value);
  const [lower, upper, n] = ["lower", "upper", "n"].map((name) =>
    rows.some((row) => name in row) ? readNumbers(rows, name) : undefined,
  );
  return (rows as Row[]).map((row, at) => {
    const cell = (column?: Float64Array): number | null =>
      Number.isFinite(column?.[at]) ? (column?.[at] as number) : null;
    const estimate: Estimate = {
      benchmark: "",
      metric: value ?? "share",
      tutor: "",
      group: {},
      estimate: cell(values),
      lower: cell(lower),
      upper: cell(upper),
      n: cell(n),
      // In a run's rows, `missing` holds a reason.
      missing: toNumber(row.missing) || Number(cell(values) === null),
      method: "",
      source: source ?? sourceOfRow(row),
    };
    return keys.reduce((own, key) => labelled(own, key, toLabel(row[key]) ?? NO_LABEL), estimate);
  });
}

function labelled(estimate: Estimate, key: string, label: string): Estimate {
  const isOwn = OWN_FIELDS.includes(key) && (key !== "source" || label === estimate.source);
  return isOwn ? { ...estimate, [key]: label } : { ...estimate, group: { ...estimate.group, [key]: label } };
}

// No interval is made up here: only `summarize` knows which rows are independent.
function meanOf(cell: Estimate[]): Estimate {
  const first = cell[0] as Estimate;
  if (cell.length === 1) return first;
  const known = cell.flatMap(({ estimate }) => estimate ?? []);
  const counts = { n: known.length, missing: cell.length - known.length };
  const estimate = known.length > 0 ? mean(known) : null;
  return { ...first, ...counts, estimate, lower: null, upper: null, method: "mean of rows" };
}
