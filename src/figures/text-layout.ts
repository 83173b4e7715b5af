import { runsOf } from "../support/collections.js";
import { type FontStyle, isThemeFont } from "./fonts.js";
import { graphemes, shapeLine } from "./shape-text.js";
import { oneLine } from "./text.js";

/** A font size in pixels, its weight, and the font where that is not the theme's. */
export type TextStyle = FontStyle & { size: number };

// Widths in hundredths of an em, rounded up, that Arimo shares with Arial and Helvetica. With them most charts
// can be laid out without reading a font, and come out the same everywhere.
// biome-ignore format: a table
const REGULAR = byCharacter({
  20: "'", 23: "ijl", 26: "|", 28: " !,./:;I[\\]ft", 34: "()-`r{}", 36: '"', 39: "*", 47: "^", 50: "Jcksvxyz",
  56: "#$0123456789?L_abdeghnopqu–†≈≤≥", 59: "+<=>~−", 62: "FTZ", 67: "&ABEKPSVXY", 73: "CDHNRUw", 78: "GOQ",
  84: "Mm", 89: "%", 95: "W", 102: "@",
});
// biome-ignore format: a table
const BOLD = byCharacter({
  24: "'", 28: " ,./I\\ijl|", 34: "!()-:;[]`ft", 39: "*r{}", 48: '"', 50: "z", 56: "#$0123456789J_aceksvxy",
  59: "+<=>^~", 62: "?FLTZbdghnopqu", 67: "EPSVXY", 73: "&ABCDHKNRU", 78: "GOQw", 84: "M", 89: "%m", 95: "W", 98: "@",
});
const FULL_EM = 100;
const ACCENTS = /[\u0300-\u036f]/g;

function byCharacter(widths: Record<number, string>): Map<string, number> {
  const pairs = Object.entries(widths).flatMap(([width, all]) => [...all].map((one) => [one, Number(width)] as const));
  return new Map(pairs);
}

/** The trimmed text's width in pixels. Throws an `InputError` if the style names a font that is absent. */
export function textWidth(text: string, style: TextStyle): number {
  const widths = style.bold ? BOLD : REGULAR;
  let total = isThemeFont(style.font) ? 0 : Number.NaN;
  for (const character of text.trim().normalize("NFD").replace(ACCENTS, ""))
    total += widths.get(character) ?? Number.NaN;
  if (!Number.isNaN(total)) return (total * style.size) / FULL_EM;
  return shapeLine(text.trim(), style).reduce((sum, { width }) => sum + width, 0) * style.size;
}

/** Breaks text into lines that fit `width`: at spaces, else after a separator in a name, else anywhere. */
export function wrapText(text: string, width: number, style: TextStyle): string[] {
  const fits = (part: string): boolean => textWidth(part, style) <= width;
  const pieces = oneLine(text)
    .split(/(?<= )/)
    .flatMap((word) => (fits(word) ? [word] : word.split(/(?<=[/:_-])/)))
    .flatMap((part) => (fits(part) ? [part] : graphemes(part)));
  const lines = runsOf(pieces, (line, piece) => fits(line.join("") + piece));
  // Vega keys plain objects by its text, and fails on a bare "constructor". It does not print the space.
  return lines.map((line) => `${line.join("").trim()} `);
}
