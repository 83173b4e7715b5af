import type { Config } from "vega-lite";
import { THEME_FONT } from "./fonts.js";

/**
 * Printed widths in CSS pixels (96 to the inch). Journals: 85, 140 and 178 mm. ACL: a column of 77 mm, and both at
 * 160 mm. NeurIPS: 5.5 in. An APA manuscript: 6.5 in.
 */
export const FIGURE_WIDTHS = {
  single: 321,
  wide: 529,
  double: 672,
  acl: 291,
  "acl-wide": 604,
  neurips: 528,
  apa: 624,
} as const;

/** How much a style enlarges a figure's type and marks. APA asks for 8 to 14 pt. */
export const TYPE_SCALES: Record<string, number> = { apa: 1.125 };

/** The margin inside a figure's edges, in pixels. */
export const PADDING = 4;

/** Text styles in pixels: 9 pt titles, 7.5 pt labels and 7.1 pt notes in print. */
export const TEXT = {
  title: { size: 12, bold: true },
  heading: { size: 10, bold: true },
  label: { size: 10 },
  note: { size: 9.5 },
} as const;

/** The height of a line of labels or notes, in pixels. */
export const LINE_HEIGHT = 11;

/** Neutral colours. */
export const INK = { text: "#1a1a1a", muted: "#555555", grid: "#e0e0e0" } as const;

/**
 * Series differ in shape as well as colour, and neighbours in lightness, so they survive colour blindness and
 * greyscale. The colours come from Paul Tol's schemes and Okabe and Ito's palette. Black is kept for people.
 */
export const SERIES = {
  colors: ["#004488", "#e69f00", "#bb5566", "#56b4e9", "#117733", "#661144", "#44aa99", "#999933"],
  shapes: ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left"],
};

/** The Vega-Lite `config` of every figure. Give it to your own charts to match them. */
export function figureTheme(): Config {
  const guide = {
    labelColor: INK.text,
    labelFontSize: TEXT.label.size,
    labelLimit: 0,
    titleColor: INK.text,
    titleFontSize: TEXT.label.size,
    titleFontWeight: "normal",
  } as const;
  return {
    font: THEME_FONT,
    background: "white",
    padding: PADDING,
    view: { stroke: null },
    mark: { color: SERIES.colors[0] },
    text: { color: INK.text, fontSize: TEXT.note.size },
    range: { category: [...SERIES.colors], symbol: [...SERIES.shapes] },
    title: {
      anchor: "start",
      color: INK.text,
      fontSize: TEXT.title.size,
      subtitleColor: INK.muted,
      subtitleFontSize: TEXT.note.size,
    },
    axis: {
      ...guide,
      domainColor: INK.muted,
      tickColor: INK.muted,
      tickSize: 3,
      gridColor: INK.grid,
      gridWidth: 0.5,
      tickRound: false,
      translate: 0,
    },
    legend: { ...guide, orient: "top", offset: 6, symbolSize: 45, symbolOpacity: 1 },
  };
}
