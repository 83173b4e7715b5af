import PQueue from "p-queue";
import type { Chart } from "./frame.js";
import { asOutline, isBold, setText } from "./svg-text.js";
import { textWidth } from "./text-layout.js";
import { figureTheme } from "./theme.js";

type TextItem = { fontSize?: number; fontWeight?: string | number; fontStyle?: string; font?: string };
type VegaInternals = { textMetrics: { width: (item: TextItem, text: unknown) => number }; resetSVGDefIds: () => void };

// Vega numbers clip paths and gradients from one shared counter.
const oneAtATime = new PQueue({ concurrency: 1 });

/**
 * Draws any Vega-Lite specification as SVG, in the theme where its own `config` is silent. Text in a font of your own
 * becomes outlines, so that no viewer replaces it. Throws if the chart is invalid, or if that font is absent.
 */
export async function renderSvg(chart: Chart): Promise<string> {
  return withOwnFonts(await drawChart(chart));
}

/** A drawn chart that needs no font but the theme's. */
export function withOwnFonts(svg: string): string {
  return setText(svg, asOutline, { allScripts: false });
}

/** The chart as Vega draws it, with its fonts only named. */
export function drawChart(chart: Chart): Promise<string> {
  const copy = structuredClone(chart); // Vega writes into its data
  return oneAtATime.add(async () => {
    const vega = await import("vega");
    const { compile } = await import("vega-lite");
    const { textMetrics, resetSVGDefIds } = vega as unknown as VegaInternals;
    textMetrics.width = ({ fontSize = 11, fontWeight, fontStyle, font }, text) =>
      textWidth(String(text ?? ""), {
        size: fontSize,
        bold: isBold(fontWeight),
        italic: fontStyle === "italic",
        font,
      });
    resetSVGDefIds();
    // Left to itself, Vega logs an error and returns a figure with parts left out.
    const errors: unknown[] = [];
    const logger = Object.assign(vega.logger(vega.Warn), { error: (error: unknown) => errors.push(error) });
    const view = new vega.View(vega.parse(compile(copy, { config: figureTheme() }).spec), { renderer: "none", logger });
    const svg = await view
      .toSVG(Number(chart.usermeta?.scale ?? 1))
      .catch((error: unknown) => Promise.reject(errors[0] ?? error)) // The first fault, such as an absent font, is the cause.
      .finally(() => view.finalize());
    if (errors.length > 0) throw errors[0];
    return svg.replace(/<[^>]*>/g, roundPositions);
  });
}

// Runtimes differ in the last bits of a logarithm, which would change the bytes of a figure with a log scale.
function roundPositions(tag: string): string {
  const round = (attribute: string): string =>
    attribute.replace(/\d+\.\d{7,}(?:e-\d+)?/g, (number) => String(Number(Number(number).toFixed(6))));
  return tag.replace(/ (?:transform|x2|y2)="[^"]*"/g, round);
}

/**
 * Holds each line of a drawn chart to the width that it was laid out for. A browser with none of the theme's fonts
 * would otherwise print wider text, and cut it off at the figure's edge.
 */
export function pinTextWidths(svg: string): string {
  return svg.replace(/<text [^>]*>.*?<\/text>/g, (element) => {
    const tag = element.slice(0, element.indexOf(">"));
    const style = { size: Number(tag.match(/ font-size="([\d.]+)/)?.[1]), bold: tag.includes(' font-weight="bold"') };
    if (!tag.includes(`font-family="${figureTheme().font}"`) || !style.size) return element;
    // Only these characters' widths are known, and an entity is not as wide as its spelling.
    return element.replace(/>([ -%'-;=?-~–−†≈≤≥]+)(?=<\/)/g, (_whole, line: string) => {
      return ` textLength="${textWidth(line, style).toFixed(1)}" lengthAdjust="spacingAndGlyphs">${line}`;
    });
  });
}
