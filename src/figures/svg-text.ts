// Sets the text of a drawn chart where a renderer would choose another font, or misplace a script.

import { InputError } from "../support/errors.js";
import { firstFew } from "../support/words.js";
import { decodeEntities, escapeXml } from "../support/xml.js";
import { type Face, isThemeFont, themeFace } from "./fonts.js";
import { outlineOf, shapeLine } from "./shape-text.js";
import { distinct } from "./text.js";

/** Some characters in one font, with the left end of their baseline and their size in pixels. */
type PlacedRun = { text: string; face: Face; x: number; y: number; size: number };

const ANCHORS: Record<string, number> = { middle: 0.5, end: 1 };
const MOST_NAMED = 12;

const decoded = (text: string): string => decodeEntities(text).replace(/[\t\n\r]/g, " ");
const attributeOf = (tag: string, name: string): string => decoded(tag.match(` ${name}="([^"]*)"`)?.[1] ?? "");

/** Whether a CSS font weight is bold. */
export function isBold(weight: string | number | undefined): boolean {
  return weight === "bold" || Number(weight) >= 600;
}

/** Draws a run as a shape, which looks the same wherever it is opened. */
export function asOutline({ text, face, ...place }: PlacedRun): string {
  return `<path d="${outlineOf(text, face, place)}"/>`;
}

/**
 * Replaces each text in a user's font by what `draw` makes of its runs. With `allScripts`, so too each text that Arimo
 * cannot set from left to right. Throws an `InputError` that names any characters which no font has.
 */
export function setText(svg: string, draw: (run: PlacedRun) => string, { allScripts = true } = {}): string {
  const lacking = new Map<string, string>();
  const result = svg.replace(/<text( [^>]*[^/])>(.*?)<\/text>/gs, (element, tag: string, content: string) => {
    const font = attributeOf(tag, "font-family");
    if (isThemeFont(font) && (!allScripts || /^[ -~]*$/.test(content))) return element;
    const style = {
      font,
      bold: isBold(attributeOf(tag, "font-weight")),
      italic: /italic|oblique/.test(attributeOf(tag, "font-style")),
    };
    const spans = content.startsWith("<tspan") ? content.split(/(?=<tspan)/) : [content];
    const texts = spans.map((span) => decoded(span.replace(/<[^>]*>/g, "")).trim());
    const lines = texts.map((text) => shapeLine(text, style));
    const isPlain = lines.flat().every(({ face, isRightToLeft }) => face === themeFace(style) && !isRightToLeft);
    if (isThemeFont(font) && isPlain) return element;

    const size = Number.parseFloat(attributeOf(tag, "font-size"));
    let y = 0;
    const drawn = lines.flatMap((runs, at) => {
      y += Number(attributeOf(spans[at]?.match(/^<[^>]*/)?.[0] ?? "", "dy"));
      const shift = runs.reduce((sum, { width }) => sum + width, 0) * (ANCHORS[attributeOf(tag, "text-anchor")] ?? 0);
      return runs.flatMap(({ text, face, start }) => {
        if (!face) for (const character of text) lacking.set(character, font);
        return face && text.trim() ? draw({ text, face, x: (start - shift) * size, y, size }) : [];
      });
    });
    const label = tag.includes(" aria-label=") ? "" : ` aria-label="${escapeXml(texts.join(" "))}"`;
    return `<g${tag.replace(/ (?:font-family|font-weight|font-style|text-anchor)="[^"]*"/g, "")}${label}>${drawn.join("")}</g>`;
  });
  if (lacking.size > 0) throw lackOfFont(lacking);
  return result;
}

/** Takes each character with the list of fonts that lacks it. */
function lackOfFont(lacking: Map<string, string>): InputError {
  const codeOf = (one: string): string => `U+${one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  const named = [...lacking.keys()].map((one) => `${one} (${codeOf(one)})`);
  const [own] = distinct(lacking.values()).filter((font) => !isThemeFont(font));
  return new InputError(
    own
      ? `the font "${own}" lacks ${firstFew(named, MOST_NAMED)}. Add a font that has them, as in \`font\`: "${own}, sans-serif"`
      : `no font on this machine has ${firstFew(named, MOST_NAMED)}. Install one, such as Noto Sans for that script, or give its file, ` +
          'as in `font`: "Arimo, fonts/mine.ttf". Or rename the text with `labels`',
  );
}
