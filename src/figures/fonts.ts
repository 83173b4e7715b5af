// Finds the font that draws each character: the theme's, the user's, or one of the machine's.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Font } from "fontkit";
import { memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { filesIn, isFolder } from "../support/folders.js";

/** One weight and slant of a font, and its file. */
export type Face = { font: Font; path: string; isInCollection: boolean };

/** A list of fonts as in CSS, and the wanted weight and slant. */
export type FontStyle = { font?: string; bold?: boolean; italic?: boolean };

/** Arimo comes with tutorlab. Arial and Helvetica share its widths, and stand in for it in a browser. */
export const THEME_FONT = "Arimo, Arial, Helvetica, sans-serif";

const require = createRequire(import.meta.url);

const FONT_FILE = /\.(ttf|otf|ttc|otc)$/i;
export const ARIMO_FACES = ["400Regular", "700Bold", "400Regular_Italic", "700Bold_Italic"];
/** Where other scripts are sought, by file name: sans-serif fonts of Linux, macOS and Windows, and then any font. */
const FALLBACKS = [
  /^NotoSans(CJK|Arabic|Devanagari)-/i,
  /^(Hiragino Sans GB|GeezaPro|Kohinoor\.|msyh|segoeui|Nirmala)/i,
  /^NotoSans/i,
  /./,
];

const opened = memo<Face[]>();
const chosen = memo<Face | undefined>();
const listed = memo<string[]>();

/** The path of one face of Arimo, such as "700Bold". */
export function fontFile(face: string): string {
  return require.resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`);
}

/** Arimo in this weight and slant. */
export function themeFace({ bold, italic }: FontStyle): Face {
  return facesIn(fontFile(ARIMO_FACES[(bold ? 1 : 0) + (italic ? 2 : 0)] as string))[0] as Face;
}

/** Whether the list asks for no font of the user's own. */
export function isThemeFont(font: string = THEME_FONT): boolean {
  return font === THEME_FONT || font === "sans-serif";
}

/**
 * The first of the style's fonts that has all these characters. "sans-serif" stands for Arimo and then for any font of
 * the machine. Throws an `InputError` if a named font is absent, even where another would do.
 */
export function faceWith(characters: string, style: FontStyle): Face | undefined {
  const needed = [...characters.replace(/\p{Default_Ignorable_Code_Point}/gu, "")];
  const covers = ({ font }: Face): boolean => needed.every((one) => font.hasGlyphForCodePoint(one.codePointAt(0) ?? 0));
  const names = namesIn(style.font);
  const named = names.map((name) => namedFace(name, style)).find(covers);
  if (named || !names.includes("sans-serif")) return named;
  return chosen(`with ${characters} ${style.bold} ${style.italic}`, () => {
    for (const pattern of FALLBACKS) {
      const files = machineFonts().filter((path) => pattern.test(basename(path)));
      const face = nearest(files.flatMap(facesIn).filter(covers), style);
      if (face) return face;
    }
    return undefined;
  });
}

function namesIn(font: string = THEME_FONT): string[] {
  if (isThemeFont(font)) return ["sans-serif"];
  return font.split(",").map((name) => name.trim().replace(/^(["'])(.*)\1$/, "$2"));
}

function namedFace(name: string, style: FontStyle): Face {
  if (/^(arimo|sans-serif)$/i.test(name)) return themeFace(style);
  const face = chosen(`named ${name} ${style.bold} ${style.italic}`, () => {
    const isFile = FONT_FILE.test(name);
    const family = isFile ? existsSync(name) && facesIn(name)[0]?.font.familyName : name;
    if (!family) return undefined;
    // A file's bold and italic faces lie beside it.
    const files = isFile ? [name, ...filesIn(dirname(name), FONT_FILE)] : machineFonts();
    const isOfFamily = ({ font }: Face): boolean => font.familyName?.toLowerCase() === family.toLowerCase();
    return nearest(files.flatMap(facesIn).filter(isOfFamily), style);
  });
  if (face) return face;
  const fault = FONT_FILE.test(name) ? "is absent, or is no font with outlines" : "is not installed";
  throw new InputError(
    `the font "${name}" ${fault}. Give \`font\` an installed family, or the path of a .ttf, .otf or .ttc file`,
  );
}

/** The face closest in slant, weight and width. A collection's Han characters take their Simplified Chinese forms. */
function nearest(faces: Face[], { bold, italic }: FontStyle): Face | undefined {
  const distance = ({ font }: Face): number => {
    const { usWeightClass = 400, usWidthClass = 5 } = font["OS/2"] ?? {};
    return (
      ((font.italicAngle !== 0) === Boolean(italic) ? 0 : 1000) +
      Math.abs(usWeightClass - (bold ? 700 : 400)) +
      Math.abs(usWidthClass - 5) * 10 +
      (/ SC$/.test(font.familyName ?? "") ? 0 : 1)
    );
  };
  return faces.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** The faces in a file that can be embedded, which excludes those of coloured pictures. */
function facesIn(path: string): Face[] {
  return opened(path, () => {
    // Charts are laid out synchronously, and most never need a font file.
    const { openSync } = require("fontkit") as typeof import("fontkit");
    try {
      const file = openSync(path);
      const isInCollection = "fonts" in file;
      const isDrawable = (font: Font): boolean =>
        ["glyf", "CFF "].some((table) => table in font) && !["COLR", "sbix"].some((table) => table in font);
      return (isInCollection ? file.fonts : [file]).filter(isDrawable).map((font) => ({ font, path, isInCollection }));
    } catch {
      return []; // One damaged file must not hide the machine's other fonts.
    }
  });
}

function machineFonts(): string[] {
  const { WINDIR, LOCALAPPDATA } = process.env;
  const folders = [
    ...[".fonts", ".local/share/fonts", "Library/Fonts"].map((folder) => join(homedir(), folder)),
    ...["/usr/local/share/fonts", "/usr/share/fonts", "/Library/Fonts", "/System/Library/Fonts"],
    ...(WINDIR ? [join(WINDIR, "Fonts"), join(LOCALAPPDATA ?? WINDIR, "Microsoft/Windows/Fonts")] : []),
  ];
  return folders.flatMap((folder) =>
    listed(folder, () => (isFolder(folder) ? filesIn(folder, FONT_FILE, { recursive: true }) : [])),
  );
}
