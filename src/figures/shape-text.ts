// Sets a line in any script: which font draws each part, in what order, and where.
import bidiModule from "bidi-js";
import { type Face, type FontStyle, faceWith } from "./fonts.js";

/** Characters in one font and one direction. `start` and `width` are in ems. With no `face`, no font has them. */
export type TextRun = { text: string; face?: Face; isRightToLeft: boolean; start: number; width: number };

/** Letters whose forms depend on their neighbours. Arabic digits are not among them: they run left to right. */
const JOINING = /^[\p{L}\p{M}]/u;
const VISIBLE_ASCII = /^[!-~]+$/;

// Its types put the function under `default`, where its CommonJS build has none.
const bidiFactory = bidiModule as unknown as typeof bidiModule.default;
let bidi: ReturnType<typeof bidiFactory> | undefined;
let segmenter: Intl.Segmenter | undefined;

/** The text's characters as a reader counts them, so that an accent or a vowel sign stays with its letter. */
export function graphemes(text: string): string[] {
  segmenter ??= new Intl.Segmenter("en");
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** A line's runs from left to right, by Unicode's bidirectional algorithm. A character that no font has is an em wide. */
export function shapeLine(line: string, style: FontStyle): TextRun[] {
  bidi ??= bidiFactory();
  const text = line.normalize("NFC").replace(/\s/g, " ");
  const embedding = bidi.getEmbeddingLevels(text);
  const order = bidi.getReorderedIndices(text, embedding);
  const runs: (TextRun & { place: number; isWord: boolean })[] = [];
  let at = 0;
  for (const character of graphemes(text)) {
    const isRightToLeft = (embedding.levels[at] as number) % 2 === 1;
    const shown = (isRightToLeft && bidi.getMirroredCharacter(character)) || character;
    const face = faceWith(shown, style);
    // A font reverses a run by its script, so a sign or a digit of a right-to-left line is placed on its own.
    const isWord = JOINING.test(shown) || (!isRightToLeft && VISIBLE_ASCII.test(shown));
    const last = runs.at(-1);
    if (isWord && last?.isWord && last.face === face && last.isRightToLeft === isRightToLeft) last.text += shown;
    else runs.push({ text: shown, face, isRightToLeft, isWord, place: order.indexOf(at), start: 0, width: 0 });
    at += character.length;
  }
  let start = 0;
  for (const run of runs.sort((a, b) => a.place - b.place)) {
    const font = run.face?.font;
    run.start = start;
    run.width = font ? font.layout(run.text).advanceWidth / font.unitsPerEm : graphemes(run.text).length;
    start += run.width;
  }
  return runs;
}

/** A run's shaped glyphs as SVG path data, for type of this size with its baseline at `x`, `y`. */
export function outlineOf(text: string, { font }: Face, { x, y, size }: Record<"x" | "y" | "size", number>): string {
  const { glyphs, positions } = font.layout(text);
  const scale = size / font.unitsPerEm;
  let advance = 0;
  const outlines = glyphs.map(({ path }, at) => {
    const { xOffset = 0, yOffset = 0, xAdvance = 0 } = positions[at] ?? {};
    const outline = path.transform(scale, 0, 0, -scale, x + (advance + xOffset) * scale, y - yOffset * scale);
    advance += xAdvance;
    return outline.toSVG();
  });
  return outlines.join("");
}
