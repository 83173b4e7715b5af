import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dotChart, renderSvg, saveAllFormats, saveFigure } from "../../src/figures/index.js";
import { shapeLine } from "../../src/figures/shape-text.js";
import { textWidth } from "../../src/figures/text-layout.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { estimate } from "./estimates.js";

const MONOSPACE = "node_modules/katex/dist/fonts/KaTeX_Typewriter-Regular.ttf";
const bars = (label: string, font?: string) =>
  ({
    data: { values: [{ label, x: 1 }] },
    mark: "bar",
    encoding: { y: { field: "label" }, x: { field: "x" } },
    config: font ? { axis: { labelFont: font } } : {},
  }) as const;

test("a font of the user's is embedded in a PDF, drawn in an SVG, and gives the widths", async () => {
  const path = join(scratchFolder(), "a.pdf");
  await saveFigure(bars("iiii", MONOSPACE), path);
  expect(readFileSync(path, "latin1")).toMatch(/FontName \/\w+\+KaTeX_Typewriter/);
  const svg = await renderSvg(bars("iiii", MONOSPACE));
  expect(svg).toMatch(/aria-label="iiii"><path d="M/);
  expect(svg).not.toContain("KaTeX");
  expect(textWidth("iiii", { size: 10, font: MONOSPACE })).toBeCloseTo(21, 1);
  const widthOf = (drawn: string) => Number(drawn.match(/ width="(\d+)"/)![1]);
  expect(widthOf(svg) - widthOf(await renderSvg(bars("iiii")))).toBeGreaterThanOrEqual(11);
});

test.each([
  ["an absent font", () => dotChart([estimate()], { font: "No Such Sans" }), /"No Such Sans" is not installed/],
  ["one in a config, before a stand-in", () => bars("a", "No Such Sans, sans-serif"), /"No Such Sans" is not/],
  ["an absent file", () => bars("a", "fonts/none.ttf"), /"fonts\/none.ttf" is absent/],
  ["a character that the font lacks", () => bars("中", MONOSPACE), /lacks 中 \(U\+4E2D\).*sans-serif/],
  ["a character that no font has", () => bars("\u{10fffd}"), /no font on this machine has .* \(U\+10FFFD\).*`font`/],
])("%s is refused, and nothing is written", { tags: ["slow"] }, async (_, chart, message) => {
  const folder = scratchFolder();
  await expect(async () => saveAllFormats(chart(), join(folder, "a"))).rejects.toThrow(message);
  expect(readdirSync(folder)).toEqual([]);
});

test("a right-to-left line is ordered by word, with its numbers forwards and its brackets mirrored", () => {
  const runs = shapeLine("שלום (GPT-4) 12 עולם", {}).map(({ text }) => text);
  expect(runs.join("")).toBe("עולם 12 (GPT-4) שלום");
});

test("Poppler finds a font embedded for each of Chinese, Arabic and Hindi", { tags: ["slow"] }, async () => {
  const path = join(scratchFolder(), "a.pdf");
  await saveFigure(dotChart(["通义千问", "المعلم", "शिक्षक"].map((tutor) => estimate({ tutor }))), path);
  const fonts = execFileSync("pdffonts", [path], { encoding: "utf8" });
  for (const script of ["CJK", "Arabic", "Devanagari"])
    expect(fonts).toMatch(new RegExp(`NotoSans${script}.* yes yes yes`));
  expect(execFileSync("pdftotext", [path, "-"], { encoding: "utf8" })).toContain("通义千问");
});
