import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";

const require = createRequire(import.meta.url);

const FACES = ["400Regular", "700Bold", "400Regular_Italic", "700Bold_Italic"] as const;
const PIXELS_PER_INCH = 96;
const POINTS_PER_INCH = 72;
const PNG_DOTS_PER_INCH = 300;

/** An SVG figure as a PNG with 300 dots to each inch of its printed size. */
export async function svgToPng(svg: string): Promise<Uint8Array> {
  const { Resvg } = await import("@resvg/resvg-js");
  const renderer = new Resvg(svg, {
    font: { fontFiles: FACES.map(fontFile), loadSystemFonts: false, defaultFontFamily: "Arimo" },
    fitTo: { mode: "zoom", value: PNG_DOTS_PER_INCH / PIXELS_PER_INCH },
  });
  return renderer.render().asPng();
}

/** An SVG figure as a one-page vector PDF of its own size, with embedded fonts and selectable text. */
export async function svgToPdf(svg: string): Promise<Uint8Array> {
  const { default: PDFDocument } = await import("pdfkit");
  const { default: drawSvg } = await import("svg-to-pdfkit");
  const points = (name: string): number =>
    (Number(svg.match(` ${name}="([\\d.]+)"`)?.[1]) * POINTS_PER_INCH) / PIXELS_PER_INCH;
  const document = new PDFDocument({
    size: [points("width"), points("height")],
    margin: 0,
    font: fontFile(FACES[0]),
    // A clock, or a runtime's own zlib, would change the bytes.
    compress: false,
    info: { CreationDate: new Date(0), Creator: "tutorlab" },
  });
  // By path, like the first: PDFKit would parse a font again for every label if it had two names.
  const files = FACES.map(fontFile);
  drawSvg(document, svg, 0, 0, {
    fontCallback: (_family, bold, italic) => files[(bold ? 1 : 0) + (italic ? 2 : 0)] as string,
  });
  document.end();
  return buffer(document);
}

/** The path of one face of Arimo, such as "700Bold". */
export function fontFile(face: string): string {
  return require.resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`);
}
