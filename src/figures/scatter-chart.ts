import { readCells } from "../stats/columns.js";
import { extent } from "../stats/descriptive.js";
import type { Estimate } from "../stats/estimate.js";
import { fitLine } from "../stats/line-fit.js";
import { toObjects } from "../stats/rows.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import {
  axisDomain,
  between,
  type Domain,
  pixels,
  position,
  roundOutwards,
  shareOf,
  tickRoom,
  valueAxis,
  valuesOf,
  widest,
} from "./axis.js";
import { type ChartData, type RowOptions, rowEstimates } from "./chart-data.js";
import { isEstimate } from "./display-table.js";
import { describeFields, type Field, groupFields } from "./fields.js";
import { countLine, describe, missingLabel, warningMarks } from "./figure-notes.js";
import {
  CHART_OPTIONS,
  type Chart,
  type ChartOptions,
  contentWidth,
  displayName,
  frame,
  textStyles,
  type View,
  withShortLabels,
} from "./frame.js";
import { placeLabels } from "./place-labels.js";
import { nameSuffix } from "./points.js";
import { intervalName, readingSign } from "./provenance.js";
import { PEOPLE, PEOPLE_STYLE } from "./series-style.js";
import { distinct, formatNumber } from "./text.js";
import { type TextStyle, wrapText } from "./text-layout.js";
import { INK, LINE_HEIGHT, SERIES } from "./theme.js";

/** Options of {@link scatterChart}. */
export type ScatterChartOptions = ChartOptions &
  Pick<RowOptions, "source"> & {
    /** The metrics along each axis, or the columns of plain rows. */
    x: string;
    y: string;
    /** The column that names each plain row's dot. Default "tutor", if there is one. */
    label?: string;
    /** Adds the least-squares line with its 95% confidence band, if there are three dots or more. People are left out. */
    fit?: boolean;
    /** A logarithmic x axis, as suits costs. Default false. */
    logX?: boolean;
    /** The range of the y axis. By default it covers the values and, without `fit`, 0. */
    domain?: Domain;
    /** Prints the fractions on one axis, or on both, as percentages. */
    percent?: boolean | "x" | "y";
  };

type Known = Estimate & { estimate: number };
type Pair = { x: Known; y: Known };
type Axis = {
  title: string;
  shareOf(value: number): number;
  encoding(range: Domain, title: string[]): object;
  domain: Domain;
};

const MOST_LABELS = 200;
const INSET = 14;
const LOG_MARGIN = 2;
const LABEL_SHARE = 0.35;
const HEIGHTS = [0.5, 0.75, 1];
// Longer lines from dots to names would cross other names.
const NAME_REACH = 37;
const FIT_STEPS = 40;

/**
 * One metric against another, with a directly labelled dot for each tutor or plain row, and intervals on both axes.
 * Labels cover neither each other nor a dot. Where names would crowd, dots are numbered and keyed in the caption.
 *
 * Throws an `InputError` if no tutor has both metrics, if one has several estimates of either, or for a value off an axis.
 *
 * @example scatterChart(aware, { x: "cost_per_reply", y: "appropriate_rigor", logX: true, fit: true })
 */
export function scatterChart(data: ChartData, given: ScatterChartOptions): Chart {
  checkOptions(given, [...CHART_OPTIONS, "source", "x", "y", "label", "fit", "logX", "domain", "percent"]);
  const { pairs, absent } = pairUp(toObjects(data), given);
  const tutors = pairs.map(({ y }) => y.tutor);
  const options = withShortLabels(tutors, given);
  const type = textStyles(options);
  const drawn = pairs.flatMap(({ x, y }) => [x, y]);
  const across = axisOf(pairs, "x", [], options);
  const fit = options.fit ? fitOf(pairs, options) : undefined;
  const line = options.domain ? [] : (fit?.curve.map(({ estimate }) => estimate) ?? []);
  const up = axisOf(pairs, "y", line, options);
  const upTitle = wrapText(up.title, contentWidth(options) * 0.45, type.label);
  const width =
    contentWidth(options) -
    tickRoom([up.domain], isPercent("y", options), type.label) -
    upTitle.length * (LINE_HEIGHT + 1) +
    2;
  const mark = warningMarks(drawn);
  const mixesSources = distinct(drawn.map(({ source }) => source)).length > 1;
  const names = pairs.map(({ x, y }) => {
    const signs = readingSign(x) + readingSign(y) + (mark(x) || mark(y)) + missingLabel(Math.max(x.missing, y.missing));
    const suffixes = distinct([y, x].map((row) => nameSuffix(row, mixesSources, options)));
    return `${displayName("tutor", y.tutor, options)}${suffixes.join("")} ${signs.trim()}`.trim();
  });
  const { height, places, isNumbered } = arrange(pairs, names, { width, across, up, style: type.note });
  const values = pairs.map((pair, at) => ({ ...pair, ...places[at], _isPerson: pair.y.tutor === PEOPLE }));
  const x = across.encoding([INSET, width - INSET], wrapText(across.title, width, type.label));
  const y = up.encoding([height - INSET, INSET], upTitle);
  const counts = (["y", "x"] as const).flatMap((side) => {
    const count = countLine(pairs.map((pair) => pair[side]));
    return count ? `${displayName("metric", options[side], options)}: ${count}.` : [];
  });
  const account = describe(
    drawn,
    options,
    fit && !drawn.some(intervalName) ? "with a fit and its 95% confidence band" : undefined,
  );
  const named = absent.filter(Boolean);
  const caption = [
    isNumbered ? `${names.map((name, at) => `${at + 1}:\u00a0${name}`).join("; ")}.` : "",
    describeFields(
      groupFields(drawn).filter((field) => isShared(field, pairs)),
      drawn,
    ),
    ...counts,
    fit?.caption ?? (options.fit ? "There are too few dots for a fit." : ""),
    absent.length > 0
      ? `Not drawn, for want of an estimate: ${named.length > 0 ? named.join(", ") : absent.length}.`
      : "",
    ...account.caption,
  ];
  const subtitle = [
    fit?.label,
    absent.length > 0 && `${absent.length} not drawn`,
    isNumbered && "names in the caption",
  ];
  const title = {
    text: wrapText(subtitle.filter(Boolean).join("; "), width, type.note),
    fontSize: type.note.size,
    fontWeight: "normal",
    frame: "group",
  };
  const view = {
    width,
    height,
    ...(subtitle.some(Boolean) && { title }),
    layer: [...fitLayers(fit?.curve, up.domain), ...layersOf(x, y)],
  };
  return frame({ vconcat: [view] } as View, { values, note: account.note, caption }, options);
}

/** The flattest plot in which all labels fit: names if possible, or else numbers, or else none. */
function arrange(
  pairs: readonly Pair[],
  names: readonly string[],
  { width, across, up, style: font }: { width: number; style: TextStyle; across: Axis; up: Axis },
): { height: number; places: object[]; isNumbered: boolean } {
  const named = { texts: names.map((name) => wrapText(name, width * LABEL_SHARE, font)), reach: NAME_REACH };
  const numbered = { texts: names.map((_, at) => [String(at + 1)]), reach: undefined };
  for (const style of names.some(Boolean) && names.length <= MOST_LABELS ? [named, numbered] : []) {
    for (const height of HEIGHTS.map((share) => Math.round(Math.max(share * width, 170)))) {
      const dots = pairs.map(({ x, y }, at) => ({
        x: INSET + across.shareOf(x.estimate) * (width - 2 * INSET),
        y: height - INSET - up.shareOf(y.estimate) * (height - 2 * INSET),
        hasBars: [x, y].some(intervalName),
        width: widest(style.texts[at] as string[], font),
        height: (style.texts[at] as string[]).length * LINE_HEIGHT,
      }));
      const labels = placeLabels(dots, { width, height, reach: style.reach });
      const places = labels?.map((_label, at) => ({ _dot: dots[at], _label, _text: style.texts[at] }));
      if (places) return { height, places, isNumbered: style === numbered };
    }
  }
  return { height: Math.round(0.65 * width), places: [], isNumbered: false };
}

function pairUp(rows: readonly object[], options: ScatterChartOptions): { pairs: Pair[]; absent: string[] } {
  const both = rows.every(isEstimate) ? tutorPairs(rows as Estimate[], options) : rowPairs(rows, options);
  const isWhole = ({ x, y }: Partial<Record<"x" | "y", Estimate>>): boolean =>
    [x, y].every((row) => typeof row?.estimate === "number");
  const pairs = both.filter(isWhole) as Pair[];
  if (pairs.length === 0) throw new InputError(`0 tutors have both ${options.x} and ${options.y}; check the names`);
  const absent = both
    .filter((pair) => !isWhole(pair))
    .map(({ x, y }) => displayName("tutor", (x ?? y)?.tutor ?? "", options));
  return { pairs, absent };
}

function tutorPairs(estimates: Estimate[], options: ScatterChartOptions): Partial<Record<"x" | "y", Estimate>>[] {
  const wanted = estimates.filter(({ metric }) => metric === options.x || metric === options.y);
  return [...groupBy(wanted, (row) => row.tutor)].map(([tutor, own]) => {
    const [x, y] = [options.x, options.y].map((name) => {
      const [row, other] = own.filter(({ metric }) => metric === name);
      if (other) throw new InputError(`"${tutor}" has several estimates of ${name}; keep one, with selectEstimates`);
      return row;
    });
    return { x, y };
  });
}

function rowPairs(rows: readonly object[], options: ScatterChartOptions): Record<"x" | "y", Estimate>[] {
  const names = readCells(options.label ? rows : rows.map((row) => ({ tutor: "", ...row })), options.label ?? "tutor");
  // A `lower` or an `upper` column would not say which axis it belongs to.
  const [xs, ys] = [options.x, options.y].map((value) =>
    rowEstimates(rows, { value, keys: [], source: options.source }).map((row, at) => ({
      ...row,
      tutor: String(names[at] ?? ""),
      lower: null,
      upper: null,
    })),
  ) as [Estimate[], Estimate[]];
  return xs.map((x, at) => ({ x, y: ys[at] as Estimate }));
}

type Curve = { x: number; estimate: number; lower: number; upper: number }[];

function fitOf(
  pairs: readonly Pair[],
  { logX }: ScatterChartOptions,
): { curve: Curve; label: string; caption: string } | undefined {
  const models = pairs.filter(({ y }) => y.tutor !== PEOPLE);
  const xs = models.map(({ x }) => (logX ? Math.log10(x.estimate) : x.estimate));
  const ys = models.map(({ y }) => y.estimate);
  const line = fitLine(xs, ys);
  if (!line) return undefined;
  const [low, high] = extent(xs);
  const steps = Array.from({ length: FIT_STEPS + 1 }, (_, step) => low + ((high - low) * step) / FIT_STEPS);
  const curve = steps.map((x) => ({ x: logX ? 10 ** x : x, ...line.at(x) }));
  const correlation = Number.isFinite(line.correlation) ? `r = ${line.correlation.toFixed(2).replace("-", "−")}, ` : "";
  const label = `${correlation}n = ${models.length}`;
  const slope = `${formatNumber(line.slope)}${logX ? " for a tenfold rise" : ""}`;
  const caption = `The line is a least-squares fit${models.length < pairs.length ? " without people" : ""} (slope ${slope}, ${label}). Its 95% confidence band takes the dots as independent.`;
  return { curve, label, caption };
}

function fitLayers(curve: Curve | undefined, [low, high]: Domain): object[] {
  if (!curve) return [];
  const within = (value: number): number => Math.max(low, Math.min(high, value));
  const values = curve.map(({ x, estimate, lower, upper }) => ({
    ...{ x, lower: within(lower), upper: within(upper) },
    estimate: Math.abs(within(estimate) - estimate) < 1e-6 * (high - low) ? estimate : null,
  }));
  const [data, x] = [{ values }, position("x")];
  return [
    {
      data,
      mark: { type: "area", color: INK.text, opacity: 0.08, aria: false },
      encoding: { x, y: position("lower"), y2: { field: "upper" } },
    },
    {
      data,
      mark: { type: "line", color: INK.muted, strokeWidth: 1, aria: false },
      encoding: { x, y: position("estimate") },
    },
  ];
}

/** Whether each dot is of one group, such as one mode, on both axes. */
function isShared({ read }: Field, pairs: readonly Pair[]): boolean {
  return pairs.every(({ x, y }) => read(x) === read(y));
}

/** Such as " (mode: all)", for each group that the axes do not share. */
function scopeOf(pairs: readonly Pair[], side: "x" | "y"): string {
  const own = groupFields(pairs.flatMap(({ x, y }) => [x, y])).filter((field) => !isShared(field, pairs));
  const scopes = own.map(
    ({ name, read }) => `${name}: ${distinct(pairs.map((pair) => read(pair[side]) ?? "all")).join(", ")}`,
  );
  return scopes.length > 0 ? ` (${scopes.join("; ")})` : "";
}

function isPercent(side: "x" | "y", { percent }: ScatterChartOptions): boolean {
  return percent === true || percent === side;
}

/** An axis that holds the dots, their intervals and any `further` values. */
function axisOf(pairs: readonly Pair[], side: "x" | "y", further: number[], options: ScatterChartOptions): Axis {
  const values = [...valuesOf(pairs.map((pair) => pair[side])), ...further];
  const isLog = side === "x" && options.logX === true;
  const [least, most] = extent(values);
  if (isLog && least <= 0) throw new InputError(`${least} in ${options.x} lies off the axis; drop logX`);
  const given = (side === "y" ? options.domain : undefined) ?? (options.fit ? roundOutwards(values) : undefined);
  const domain = axisDomain(options[side], values, isLog ? [least / LOG_MARGIN, most * LOG_MARGIN] : given);
  const stretch = isLog ? Math.log10 : (value: number): number => value;
  return {
    domain,
    title: displayName("metric", options[side], options) + scopeOf(pairs, side) + (isLog ? " (log scale)" : ""),
    shareOf: (value) => shareOf(stretch(value), [stretch(domain[0]), stretch(domain[1])]),
    encoding: (range, title) => ({
      ...position(`${side}.estimate`),
      ...valueAxis(domain, range, isPercent(side, options), {
        title,
        labelFlush:
          side === "x" && tickRoom([domain], isPercent(side, options), textStyles(options).label) > 2 * INSET + 8,
        ticks: false,
        labelPadding: 0,
        offset: -INSET / 2,
        ...(isLog && { values: logTicks(...domain) }),
      }),
      ...(isLog && { scale: { type: "log", domain, range, nice: false } }),
    }),
  };
}

function logTicks(low: number, high: number): number[] {
  const first = Math.floor(Math.log10(low));
  const powers = Array.from({ length: Math.ceil(Math.log10(high)) - first + 1 }, (_, at) => first + at);
  const ticks = powers.flatMap((power) =>
    (powers.length > 5 ? [1] : [1, 3]).map((digit) => Number(`${digit}e${power}`)),
  );
  return ticks.filter((tick) => tick >= low && tick <= high);
}

function layersOf(x: object, y: object): object[] {
  const interval = (side: "x" | "y"): object => ({
    transform: [{ filter: `isValid(datum.${side}.lower) && isValid(datum.${side}.upper)` }],
    mark: { type: "rule", strokeWidth: 1, opacity: 0.45, color: SERIES.colors[0] },
    encoding: { x, y, [side]: { ...{ x, y }[side], field: `${side}.lower` }, [`${side}2`]: { field: `${side}.upper` } },
  });
  const forPeople = (channel: "color" | "shape"): object => ({
    condition: { test: "datum._isPerson", value: PEOPLE_STYLE[channel] },
    value: SERIES[`${channel}s`][0],
  });
  return [
    // Fades a fit or grid line that would strike a label through.
    {
      transform: [
        { filter: "datum._label" },
        { calculate: "datum._label.left + datum._label.width", as: "_right" },
        { calculate: "datum._label.top + datum._label.height", as: "_bottom" },
      ],
      mark: { type: "rect", color: "white", opacity: 0.75, cornerRadius: 2, aria: false },
      encoding: between("_label.left", "_right", "_label.top", "_bottom"),
    },
    interval("x"),
    interval("y"),
    {
      transform: [{ filter: "datum._label && datum._label.isFar" }],
      mark: { type: "rule", color: INK.muted, strokeWidth: 0.5, aria: false },
      encoding: between("_dot.x", "_label.anchor.x", "_dot.y", "_label.anchor.y"),
    },
    {
      mark: { type: "point", filled: true, size: 42, opacity: 1 },
      encoding: { x, y, color: forPeople("color"), shape: forPeople("shape") },
    },
    {
      transform: [{ filter: "datum._label" }],
      mark: { type: "text", align: "left", baseline: "top", dy: 1.5, lineHeight: LINE_HEIGHT },
      encoding: { x: pixels("_label.left"), y: pixels("_label.top"), text: { field: "_text" } },
    },
  ];
}
