import { buffer } from "node:stream/consumers";
import { escapeXml } from "../support/xml.js";
import { ARIMO_FACES, type Face, fontFile, themeFace } from "./fonts.js";
import { asOutline, setText } from "./svg-text.js";

const PIXELS_PER_INCH = 96;
const POINTS_PER_INCH = 72;
const PNG_DOTS_PER_INCH = 300;
/** PNG's pHYs chunk for 300 dots to the inch: length, name, 11,811 dots to the metre each way, unit and checksum. */
const PNG_RESOLUTION = Buffer.from("00000009" + "70485973" + "00002e23" + "00002e23" + "01" + "78a53f76", "hex");
const PNG_HEADER_BYTES = 33;

/** An SVG figure as a PNG with 300 dots to each inch of its printed size, which it records. */
export async function svgToPng(svg: string): Promise<Uint8Array> {
  const { Resvg } = await import("@resvg/resvg-js");
  const renderer = new Resvg(setText(svg, asOutline), {
    font: {
      fontFiles: ARIMO_FACES.map(fontFile),
      loadSystemFonts: false,
      defaultFontFamily: "Arimo",
      sansSerifFamily: "Arimo",
    },
    fitTo: { mode: "zoom", value: PNG_DOTS_PER_INCH / PIXELS_PER_INCH },
  });
  const png = renderer.render().asPng();
  return Buffer.concat([png.subarray(0, PNG_HEADER_BYTES), PNG_RESOLUTION, png.subarray(PNG_HEADER_BYTES)]);
}

/** An SVG figure as a one-page vector PDF of its own size, with embedded fonts and selectable text. */
export async function svgToPdf(svg: string): Promise<Uint8Array> {
  // First, since Node cannot require the font reader while PDFKit's import of it is under way.
  const regular = themeFace({});
  const faces = new Map<string, Face>();
  const set = setText(svg, (run) => {
    const { text, face, x, y, size } = run;
    const name = `face-${face.font.postscriptName}`;
    faces.set(name, face);
    const place = `x="${x.toFixed(3)}" y="${y}" font-size="${size}px"`;
    const live = `<text ${place} font-family="${escapeXml(name)}">${escapeXml(text)}</text>`;
    // The converter drops glyphs of no width, such as vowel signs. Such a word is drawn, over unseen text to select.
    const hasMarks = face.font.layout(text).glyphs.some(({ advanceWidth }) => advanceWidth === 0);
    return hasMarks ? `<g fill-opacity="0">${live}</g>${asOutline(run)}` : live;
  });
  const { default: PDFDocument } = await import("pdfkit");
  const { default: drawSvg } = await import("svg-to-pdfkit");
  const points = (name: string): number =>
    (Number(svg.match(` ${name}="([\\d.]+)"`)?.[1]) * POINTS_PER_INCH) / PIXELS_PER_INCH;
  const document = new PDFDocument({
    size: [points("width"), points("height")],
    margin: 0,
    font: regular.path,
    // A clock, or a runtime's own zlib, would change the bytes.
    compress: false,
    info: { CreationDate: new Date(0), Creator: "tutorlab" },
  });
  // A face of a collection needs a name. Others go by path: PDFKit parses a font again for every label if it has two names.
  for (const [name, { path, font, isInCollection }] of faces) {
    if (isInCollection) document.registerFont(name, path, font.postscriptName ?? undefined);
  }
  drawSvg(document, set, 0, 0, {
    fontCallback(family, bold, italic) {
      const { path, isInCollection } = faces.get(family) ?? themeFace({ bold, italic });
      return isInCollection ? family : path;
    },
  });
  document.end();
  return buffer(document);
}
