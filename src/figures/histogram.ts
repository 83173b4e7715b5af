import type { Estimate } from "../stats/estimate.js";
import { pixels, position } from "./axis.js";
import type { Layer } from "./frame.js";
import { SERIES } from "./theme.js";

/** Counts in bins of equal width. */
export type Histogram = { from: number; to: number; counts: number[] };

/** The height of a row that holds a histogram, in pixels. */
export const HISTOGRAM_HEIGHT = 36;
/** How far above its row's lower edge a histogram stands. */
export const HISTOGRAM_BASE = 7;

/** Whether the estimate carries the distribution of its values. */
export function hasHistogram<Row extends Estimate>(row: Row): row is Row & { histogram: Histogram } {
  return "histogram" in row;
}

/** Histograms that stand at the pixel `base`, each `height` pixels tall at its peak. */
export function histogramLayer(shapes: readonly (Histogram & { base: number })[], height: number): Layer {
  const values = shapes.flatMap(({ from, to, counts, base }, shape) =>
    // A step needs a closing point.
    [...counts, counts.at(-1) ?? 0].map((count, bin) => ({
      shape,
      edge: from + ((to - from) * bin) / counts.length,
      base,
      top: base - (height * count) / Math.max(...counts),
    })),
  );
  return {
    data: { values },
    mark: {
      type: "area",
      orient: "vertical",
      interpolate: "step-after",
      color: SERIES.colors[3],
      opacity: 0.6,
      aria: false,
    },
    encoding: {
      x: position("edge"),
      y: { ...pixels("top"), stack: null },
      y2: { field: "base" },
      detail: { field: "shape" },
    },
  };
}
