import type { TopLevelSpec } from "vega-lite";
import { forCell } from "../support/cell-value.js";
import { InputError } from "../support/errors.js";
import { PEOPLE } from "./series-style.js";
import { capitalize, distinct, oneLine, sentence } from "./text.js";
import { type TextStyle, wrapText } from "./text-layout.js";
import { FIGURE_WIDTHS, figureTheme, INK, LINE_HEIGHT, PADDING, TEXT, TYPE_SCALES } from "./theme.js";

/** A Vega-Lite specification: plain data, which can be altered before it is shown or saved. */
export type Chart = TopLevelSpec;

/** One view of a chart, or several side by side. */
export type View = Extract<Chart, { vconcat: unknown }>["vconcat"][number];

/** One layer of a view. */
export type Layer = Extract<View, { layer: unknown }>["layer"][number];

/** Options that every chart takes. */
export type ChartOptions = {
  title?: string;
  /**
   * "single" (85 mm), "wide" (140 mm), "double" (178 mm, the default), or CSS pixels from 240 up. "acl" (one column),
   * "acl-wide", "neurips" and "apa" give that style's width and type size.
   */
  width?: keyof typeof FIGURE_WIDTHS | number;
  /** An installed font's family, or the path of a .ttf, .otf or .ttc file. Default Arimo. */
  font?: string;
  /** Names to print for tutors, metrics and group values. A metric's default is its name in plain words. */
  labels?: Record<string, string>;
  /** Sentences to print under the figure, above its own line. With `false`, nothing is printed there. */
  notes?: boolean | string[];
  /** Sentences to open the caption with. */
  caption?: string[];
};

export const CHART_OPTIONS = ["title", "width", "font", "labels", "notes", "caption"] as const;

const MINIMUM_WIDTH = 240;
const SIGNIFICANT_DIGITS = 10;
const LONG_NAME = 26;
const PROVIDER_AND_OWNER = /^[a-z][a-z-]*:([^\s/]+\/)*(?=\p{L})/u;

/** The pixels that a chart's views may fill. */
export function contentWidth({ width = "double" }: ChartOptions): number {
  const pixels = typeof width === "number" ? width : FIGURE_WIDTHS[width];
  if (Number.isFinite(pixels) && pixels >= MINIMUM_WIDTH)
    return Math.floor(pixels / (TYPE_SCALES[width] ?? 1)) - 2 * PADDING;
  const names = Object.keys(FIGURE_WIDTHS).join(", ");
  throw new InputError(`the width "${width}" is not one of ${names}, or a number of pixels from ${MINIMUM_WIDTH} up`);
}

/** The theme's text styles in the chart's font, for measuring and wrapping. */
export function textStyles({ font }: ChartOptions): Record<keyof typeof TEXT, TextStyle> {
  const { title, heading, label, note } = TEXT;
  return {
    title: { ...title, font },
    heading: { ...heading, font },
    label: { ...label, font },
    note: { ...note, font },
  };
}

/** The name to print for a field's value. */
export function displayName(field: string, value: string, { labels = {} }: ChartOptions): string {
  if (Object.hasOwn(labels, value)) return labels[value] ?? value;
  if (field === "metric") return capitalize(value.replaceAll("_", " "));
  if (field === "tutor" || field === "versus") return value === PEOPLE ? "People" : value;
  // Free text, and the names of judges and of terms, are printed as they are.
  if (["", "judge", "term"].includes(field)) return value;
  return /^[a-z]+(_[a-z]+)+$/.test(value) ? value.replaceAll("_", " ") : value;
}

/** Where a tutor's name is long, all lose their provider and owner, unless two would become one. The caption keeps them. */
export function withShortLabels<Options extends ChartOptions>(tutors: readonly string[], given: Options): Options {
  const names = distinct(tutors);
  // People label a tutor by the short name that they saw printed.
  const byShortName = Object.entries(given.labels ?? {}).flatMap(([key, label]) => {
    const [name, rival] = names.filter((name) => name.replace(PROVIDER_AND_OWNER, "") === key);
    return name && !rival ? [[name, label]] : [];
  });
  const options = { ...given, labels: { ...Object.fromEntries(byShortName), ...given.labels } };
  const own = names.filter((name) => !Object.hasOwn(options.labels ?? {}, name) && PROVIDER_AND_OWNER.test(name));
  const short = own.map((name) => [name, name.replace(PROVIDER_AND_OWNER, "")]);
  const shortened = { ...options, labels: { ...options.labels, ...Object.fromEntries(short) } };
  const areApart = distinct(names.map((name) => displayName("tutor", name, shortened))).length === names.length;
  if (!areApart || !own.some((name) => name.length > LONG_NAME)) return options;
  return { ...shortened, caption: [...(options.caption ?? []), `Full names: ${own.join(", ")}`] };
}

/** Gives a view the theme, its title above, its note below and its caption. `values` is the data that `saveFigure` exports. */
export function frame(
  view: View,
  { values, note, caption }: { values: object[]; note: string; caption: string[] },
  options: ChartOptions,
): Chart {
  const width = contentWidth(options);
  const notes = typeof options.notes === "boolean" ? [] : [options.notes ?? []].flat();
  const sentences = [options.title ?? [], options.caption ?? [], notes, caption]
    .flat()
    .map((line) => oneLine(line).trim());
  const { font } = options;
  // `renderSvg` prints the figure at this scale.
  const scale = TYPE_SCALES[options.width ?? "double"];
  const footer = {
    text: [...notes, note].flatMap((line) => wrapText(line, width, textStyles(options).note)),
    orient: "bottom",
    frame: "bounds",
    offset: 9,
    color: INK.muted,
    fontSize: TEXT.note.size,
    fontWeight: "normal",
    lineHeight: LINE_HEIGHT,
  } as const;
  return forCell<Chart>({
    $schema: "https://vega.github.io/schema/vega-lite/v6.json",
    ...(options.title && {
      title: { text: wrapText(options.title, width, textStyles(options).title), frame: "bounds", offset: 6 },
    }),
    data: { values: settled(values) },
    vconcat: [{ ...settled(view), ...(options.notes !== false && { title: footer }) }],
    config: { ...figureTheme(), ...(font && { font }) },
    usermeta: { ...(scale && { scale }), caption: sentences.filter(Boolean).map(sentence).join(" ") },
  });
}

/**
 * A chart's full account as plain text: sources, n, missing units, judge, intervals, method and warnings. `saveFigure`
 * writes it beside the figure. It is empty for a chart that tutorlab did not make.
 */
export function chartCaption({ usermeta }: Chart): string {
  return typeof usermeta?.caption === "string" ? usermeta.caption : "";
}

// Runtimes differ in the last bits of an interval's ends, which would change a saved figure's bytes.
function settled<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data), (_key, value) =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(SIGNIFICANT_DIGITS)) : value,
  );
}
