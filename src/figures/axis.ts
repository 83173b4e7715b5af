import type { Estimate } from "../stats/estimate.js";
import { InputError } from "../support/errors.js";
import { type TextStyle, textWidth, wrapText } from "./text-layout.js";
import { LINE_HEIGHT } from "./theme.js";

/** The low and the high end of an axis. */
export type Domain = readonly [number, number];

/** A value with the limits of its interval. */
export type Limits = Pick<Estimate, "estimate" | "lower" | "upper">;

// A share of an axis, below which a difference is rounding error.
const ROUNDING = 1e-9;

/** A Vega expression for the lines of a wrapped label. */
export const SPLIT_LABEL = "split(datum.label, '\\n')";
const CENTRED = { labelOffset: { expr: `(1 - length(${SPLIT_LABEL})) * ${LINE_HEIGHT / 2}` } };

/** The values and limits that an axis must hold. */
export function valuesOf(rows: readonly Limits[]): number[] {
  return rows
    .flatMap(({ estimate, lower, upper }) => [estimate, lower, upper])
    .filter((one) => typeof one === "number");
}

/** One axis that holds all the estimates and their intervals, so that panels can be compared. */
export function sharedDomain(estimates: readonly Estimate[]): Domain {
  return roundOutwards([0, ...valuesOf(estimates)]);
}

/** The round numbers that enclose the values. */
export function roundOutwards(values: readonly number[]): Domain {
  const sorted = values.filter(Number.isFinite).sort((a, b) => a - b);
  const [low = 0, high = 0] = [sorted[0], sorted.at(-1)];
  if (high - low < 1e-12 + ROUNDING * Math.abs(high)) return Math.abs(high) < 1e-9 ? [0, 1] : roundOutwards([0, high]);
  const step = Number(`1e${Math.floor(Math.log10((high - low) / 2) + ROUNDING)}`);
  const ends = [Math.floor(low / step + ROUNDING), Math.ceil(high / step - ROUNDING)];
  return ends.map((steps) => Number((steps * step).toPrecision(12)) + 0) as [number, number];
}

/** The given domain, or one that covers the values and 0. Throws if a value of `name` would lie off the axis. */
export function axisDomain(name: string, values: readonly number[], given?: Domain): Domain {
  const [low, high] = given ?? roundOutwards([0, ...values]);
  if (!(low < high)) throw new InputError(`the domain [${low}, ${high}] must go from low to high`);
  const slack = 2 * ROUNDING * (high - low);
  const stray = values.find((value) => !(value >= low - slack && value <= high + slack));
  if (stray === undefined) return [low, high];
  const remedy = Number.isFinite(stray) ? `widen the domain [${low}, ${high}]` : "use null for an absent value";
  throw new InputError(`${stray} in "${name}" lies off the axis; ${remedy}`);
}

/** Where a value lies on an axis, from 0 to 1. */
export function shareOf(value: number, [low, high]: Domain): number {
  return (value - low) / (high - low);
}

/** An interval's ends as drawn. With one limit it runs to the end of the axis: to stop at the dot claims certainty. */
export function drawnLimits(
  { estimate, lower, upper }: Limits,
  [low, high]: Domain,
): Record<"_lower" | "_upper", number | null> {
  if (lower === null && upper === null) return { _lower: estimate, _upper: estimate };
  return { _lower: lower ?? low, _upper: upper ?? high };
}

/** The encoding of a numeric field. */
export function position(field: string): { field: string; type: "quantitative" } {
  return { field, type: "quantitative" };
}

/** The encoding of a field that holds pixels. */
export function pixels(field: string): { field: string; type: "quantitative"; scale: null } {
  return { ...position(field), scale: null };
}

/** The encoding of a mark that runs from one pixel to another. The fields go in the order x, x2, y, y2. */
export function between(x: string, x2: string, y: string, y2: string): object {
  return { x: pixels(x), x2: { field: x2 }, y: pixels(y), y2: { field: y2 } };
}

/** A linear axis over `range`, in pixels, with a light grid. `axis` is laid over its defaults. */
export function valueAxis(domain: Domain, range: Domain, percent: boolean | undefined, axis: object = {}): object {
  const tickCount = Math.max(2, Math.min(6, Math.floor(Math.abs(range[1] - range[0]) / (percent ? 38 : 30))));
  const format = percent ? ",.6~p" : ",.6~r";
  return {
    scale: { domain, range, nice: false, zero: false },
    axis: { tickCount, format, labelSeparation: 4, labelFlush: false, domain: false, grid: true, ...axis },
  };
}

/** The most pixels that a tick label at an axis's low end, and at its high end, can take. */
export function tickWidths([low, high]: Domain, percent: boolean | undefined, style: TextStyle): Domain {
  const [scale, sign] = percent ? [100, "%"] : [1, ""];
  const minimumFractionDigits = Math.min(20, Math.max(0, -Math.floor(Math.log10(((high - low) * scale) / 8))));
  const widthAt = (end: number): number => {
    const digits = end === 0 ? "0" : (end * scale).toLocaleString("en", { minimumFractionDigits });
    return widest([digits.replace("-", "−") + sign], style);
  };
  return [widthAt(low), widthAt(high)];
}

/** The pixels that the tick labels of a vertical axis need. */
export function tickRoom(domains: readonly Domain[], percent: boolean | undefined, style: TextStyle): number {
  return Math.max(...domains.flatMap((domain) => tickWidths(domain, percent, style))) + 8;
}

/** The encoding of an axis of wrapped names, down the side. `room` is for the names; without it they are not printed. */
export function nameAxis(field: string, names: Iterable<string>, room: number | undefined): object {
  const axis = {
    title: null,
    domain: false,
    ticks: false,
    labelPadding: 5,
    labelExpr: SPLIT_LABEL,
    labelLineHeight: LINE_HEIGHT,
    ...CENTRED,
    minExtent: room,
  };
  const scale = { type: "band", domain: [...names], padding: 0 };
  return { field, type: "nominal", scale, axis: room === undefined ? null : axis };
}

/** Names across the page, `step` pixels apart: wrapped where their words fit, and otherwise turned on their side. */
export function columnNames(
  names: readonly string[],
  step: number,
  style: TextStyle,
): { labels: Map<string, string>; axis: object } {
  const words = names.flatMap((name) => name.split(/ |(?<=[/:_-])/));
  const fits = widest(words, style) <= step - 3;
  const labels = wrapNames(names, fits ? step - 3 : step < 3 * LINE_HEIGHT ? 300 : 120, style);
  const axis = { domain: false, labelExpr: SPLIT_LABEL, labelLineHeight: LINE_HEIGHT, labelAngle: 0 };
  return { labels, axis: { ...axis, ...(!fits && { labelAngle: -90, ...CENTRED }) } };
}

/** Each name's label. Long names wrap and are never cut, as models often differ only in their last characters. */
export function wrapNames(names: readonly string[], width: number, style: TextStyle): Map<string, string> {
  const taken = new Set<string>();
  return new Map(
    names.map((name) => {
      let label = wrapText(name, width, style).join("\n");
      while (taken.has(label)) label += " "; // names that print alike keep their own rows
      taken.add(label);
      return [name, label];
    }),
  );
}

/** Names down the side of `room` pixels. They take more of it where that keeps each on one line. */
export function rowNames(names: readonly string[], room: number, style: TextStyle): Map<string, string> {
  const most = Math.min(room * 0.52, 200);
  return wrapNames(names, widest(names, style) <= most ? most : room * 0.38, style);
}

/** The width of the longest line, in whole pixels. */
export function widest(labels: Iterable<string>, style: TextStyle): number {
  const lines = [...labels].flatMap((label) => label.split("\n"));
  return Math.ceil(lines.reduce((most, line) => Math.max(most, textWidth(line, style)), 0));
}

/** The height of the label with the most lines. */
export function tallest(labels: Iterable<string>): number {
  return Math.max(1, ...[...labels].map((label) => label.split("\n").length)) * LINE_HEIGHT;
}
