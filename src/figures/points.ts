import { checkChoice } from "../stats/columns.js";
import { mean } from "../stats/descriptive.js";
import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { byName } from "./chart-data.js";
import { describeFields, type Field, groupFields, labelFields, varies } from "./fields.js";
import { type ChartOptions, displayName } from "./frame.js";
import { PEOPLE, type Style, seriesStyles } from "./series-style.js";
import { distinct } from "./text.js";

/** Which field goes where. Each names "tutor", "metric", "judge", "source", a key of `group` or a plain row's column. */
export type Placement = {
  /** One row for each value. Default "tutor". */
  row?: string;
  /** One panel for each value. Default "metric". */
  panel?: string;
  /** One colour and shape for each value. By default, whatever else varies among tutor, metric and `group`. */
  series?: string;
  /** Values to put first. One list of `tutors` for all figures also fixes each tutor's colour, whichever are drawn. */
  order?: Partial<Record<"tutors" | "rows" | "columns" | "panels" | "series", readonly string[]>>;
  /** "value" puts the best rows first, by mean estimate or `worstCase`. By default tutors go by name, in every figure. */
  sort?: "value" | "name";
};

/** An estimate with its printed place. Names that begin with "_" are for drawing, and are not exported. */
export type Point = Estimate & { _row: string; _panel: string; _series: string };

/** The points, the names of their rows, panels and series in order, and sentences on what they all share. */
export type Plan = Record<"rows" | "panels" | "series" | "shared", string[]> & {
  points: Point[];
  styles: Style[];
  /** The fields behind each part of a place. They read printed names. */
  fields: Record<"row" | "panel" | "series", Field[]>;
};

/** Places each estimate. More than `mostSeries` series go down the side. Throws if two would be in one place. */
export function placePoints(estimates: readonly Estimate[], options: Placement & ChartOptions, mostSeries = 6): Plan {
  if (options.sort !== undefined) checkChoice("`sort`", options.sort, ["value", "name"]);
  const all = labelFields(estimates);
  const raw = (wanted: string): Field => {
    const hidden = all.find(({ name }) => name === `group.${wanted}`);
    const field = all.find(({ name }) => name === wanted);
    if (!field) throw new InputError(`the estimates have no "${wanted}"; they have ${namesOf(all)}`);
    return hidden && !varies(field, estimates) && estimates.every(({ benchmark }) => !benchmark) ? hidden : field;
  };
  const named = (wanted: string): Field => {
    const { name, read } = raw(wanted);
    return { name, read: (estimate) => read(estimate) && displayName(name, read(estimate) as string, options) };
  };
  const row = named(options.row ?? "tutor");
  const isMetricPlaced = [row.name, options.series].includes("metric");
  const panel = options.panel || !isMetricPlaced ? [named(options.panel ?? "metric")] : [];
  const chosen = options.series ? [named(options.series)] : [];
  // A group that only repeats the row's name tells nothing apart.
  const isRowName = ({ read }: Field): boolean => estimates.every((estimate) => read(estimate) === row.read(estimate));
  const others = ["tutor", "metric", ...groupFields(estimates).map(({ name }) => name)]
    .filter((name) => ![row, ...panel, ...chosen].some((field) => field.name === name))
    .map(named)
    .filter((field) => !isRowName(field) && estimates.some(field.read));
  const wanted = options.series ? chosen : others.filter((field) => varies(field, estimates));
  const isCrowded = new Set(estimates.map((own) => labelIn(wanted, own))).size > mostSeries;
  const { order = {} } = options;
  const tutors = distinct(estimates.map(({ tutor }) => tutor)).length;
  // A few tutors under many prompts: the prompts go down the side, and each tutor's name is printed once.
  if (isCrowded && !options.row && wanted.length === 1 && tutors > 1 && tutors <= mostSeries) {
    const turned = {
      row: wanted[0]?.name,
      series: "tutor",
      order: { ...order, rows: order.series, series: order.rows },
    };
    const { read } = wanted[0] as Field;
    if (estimates.every(read) && estimates.every(({ versus }) => versus === undefined))
      return placePoints(estimates, { ...options, ...turned }, mostSeries);
  }
  const fields = { row: isCrowded ? [row, ...wanted] : [row], panel, series: isCrowded ? [] : wanted };
  const placed = Object.values(fields).flat();
  const hidesSource = !placed.some(({ name }) => name === "source") && varies(raw("source"), estimates);
  // What a tutor's name must add goes wherever that name is.
  const isTutor = ({ name }: Field): boolean => name === "tutor";
  const suffixed = fields.series.some(isTutor) ? "series" : panel.some(isTutor) ? "panel" : "row";
  // People who were given no prompt of the models' are a series of their own.
  const modelSeries = new Set(estimates.flatMap((own) => (own.tutor === PEOPLE ? [] : labelIn(fields.series, own))));
  const peopleSeries = distinct(estimates.flatMap((own) => (own.tutor === PEOPLE ? labelIn(fields.series, own) : [])));
  const hasOwnSeries =
    mostSeries < Infinity && isTutor(row) && peopleSeries.length === 1 && !modelSeries.has(peopleSeries[0] as string);
  const isApart = ({ tutor }: Estimate): boolean => hasOwnSeries && tutor === PEOPLE;
  const points = estimates.map((estimate): Point => {
    const label = (part: keyof typeof fields, otherwise: string): string => {
      const [first = "", ...rest] = fields[part].flatMap(({ read }) => read(estimate) || []);
      const suffix = part === suffixed ? nameSuffix(estimate, hidesSource, options) : "";
      return [(first || otherwise) + suffix, ...rest].join(", ");
    };
    const _panel = label("panel", panel.length > 0 ? "Overall" : "");
    const _series = isApart(estimate) ? displayName("tutor", PEOPLE, options) : label("series", "overall");
    return { ...estimate, _row: label("row", "overall"), _panel, _series };
  });
  refuseOverlaps(points, all);

  const inOrder = (part: keyof typeof fields, first: readonly string[] = []): Point[] => {
    const ranks = fields[part].map(({ name }, at) => {
      const isByValue = part === "row" && at === 0 && options.sort === "value";
      const read = raw(name).read;
      const listed = [...(at === 0 ? first : isCrowded ? (order.series ?? []) : [])];
      if (name === "tutor") listed.push(...(isByValue ? [] : [...(order.tutors ?? []), PEOPLE]));
      const found = distinct((isByValue ? byMeanEstimate(points) : points).map((point) => read(point) ?? ""));
      const isByName = name === "tutor" || (part === "row" && options.sort === "name") || found.every(isNumeric);
      const values = distinct([...listed, ...(isByName && !isByValue ? found.sort(byName) : found)]);
      const places = new Map(values.map((value, place) => [value, place]));
      return (point: Point): number => places.get(read(point) ?? "") as number;
    });
    const sorted = points.toSorted((a, b) => ranks.reduce((gap, rank) => gap || rank(a) - rank(b), 0));
    return [...groupBy(sorted, (point) => point[`_${part}`]).values()].map(([point]) => point as Point);
  };
  const unplaced = others.filter((field) => !placed.includes(field));
  const series = inOrder("series", order.series);
  const areTutors = fields.series.length === 1 && fields.series.some(isTutor);
  const keyFields = fields.series.map(({ name }) => raw(name));
  const keys = series.map((point) => (isApart(point) ? PEOPLE : labelIn(keyFields, point)));
  // One tutor in two contrasts, or from two sources, is two series.
  const names = keys.map((key, at) => (keys.indexOf(key) === at ? key : (series[at] as Point)._series));
  return {
    points,
    rows: inOrder("row", order.rows).map(({ _row }) => _row),
    panels: inOrder("panel", order.panels).map(({ _panel }) => _panel),
    series: series.map(({ _series }) => _series),
    styles: seriesStyles(names, (areTutors ? order.tutors : order.series) ?? [], areTutors),
    fields,
    shared: [describeFields(unplaced, estimates)].filter(Boolean),
  };
}

/** The fields' values, joined. */
export function labelIn(fields: readonly Field[], estimate: Estimate): string {
  return fields.flatMap(({ read }) => read(estimate) || []).join(", ");
}

/** Whether a label is a number. */
export function isNumeric(label: string): boolean {
  return label.trim() !== "" && Number.isFinite(Number(label));
}

/** What a name must add to be true: the other side of a contrast and, where sources are mixed, any but "published". */
export function nameSuffix({ versus, source }: Estimate, mixesSources: boolean, options: ChartOptions): string {
  const contrast = versus === undefined ? "" : ` − ${displayName("versus", versus, options)}`;
  return contrast + (mixesSources && source !== "published" ? ` (${source})` : "");
}

/** What a chart orders by, from the highest down. Failing on hard items, or not helping at all, must not move a tutor up. */
export function sortValue({ estimate, worstCase = estimate, better }: Estimate): number {
  if (worstCase === null) return -Number.MAX_VALUE;
  return better === "lower" ? -worstCase : worstCase;
}

function byMeanEstimate(points: readonly Point[]): Point[] {
  // A published row does not say its direction, and follows the measured ones beside it.
  const directions = new Map(points.flatMap(({ metric, better }) => (better ? [[metric, better]] : [])));
  const means = new Map<string, number>();
  for (const [name, own] of groupBy(points, ({ _row }) => _row)) {
    const values = own.flatMap((point) =>
      point.estimate === null ? [] : sortValue({ ...point, better: directions.get(point.metric) }),
    );
    if (values.length > 0) means.set(name, mean(values));
  }
  const meanOf = ({ _row }: Point): number => means.get(_row) ?? -Number.MAX_VALUE;
  return points.toSorted((a, b) => meanOf(b) - meanOf(a));
}

function refuseOverlaps(points: readonly Point[], fields: readonly Field[]): void {
  const taken = new Map<string, Point>();
  for (const point of points) {
    const place = JSON.stringify([point._row, point._panel, point._series]);
    const other = taken.get(place);
    if (other) {
      const differing = namesOf(fields.filter((field) => varies(field, [point, other])));
      const remedy = differing ? `they differ in ${differing}: filter on that, or make it the series` : "drop one";
      throw new InputError(`two estimates of "${point._row}" fall on one line of "${point._panel}"; ${remedy}`);
    }
    taken.set(place, point);
  }
}

function namesOf(fields: readonly Field[]): string {
  return fields.map(({ name }) => name).join(", ");
}
