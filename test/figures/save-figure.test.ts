import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import sharp from "sharp";
import { expect, test } from "vitest";
import { dotChart, renderSvg, saveAllFormats, saveFigure } from "../../src/figures/index.js";
import { studyFolder } from "../notebook/notebooks.js";
import { estimate } from "./estimates.js";

test("PNG is 300 dpi and PDF is vector, both of the column's width", async () => {
  const stem = join(studyFolder(), "new", "model-1.7b");
  const chart = dotChart([estimate()], { width: "single" });
  const before = structuredClone(chart);
  await saveAllFormats(chart, stem);
  expect(chart).toStrictEqual(before);
  expect(readFileSync(`${stem}.png`).readUInt32BE(16)).toBe(Math.round((321 / 96) * 300));
  expect(await sharp(`${stem}.png`).metadata()).toMatchObject({ density: 300 });
  const pdf = readFileSync(`${stem}.pdf`, "latin1");
  expect(pdf).toContain(`/MediaBox [0 0 ${(321 / 96) * 72} `);
  expect(pdf).toContain("/FontFile2");
  expect(pdf).not.toContain("/Subtype /Image");
  await saveFigure(chart, `${stem}-again.PDF`);
  expect(readFileSync(`${stem}-again.PDF`, "latin1")).toBe(pdf);
});

test("the CSV holds whole estimates, with formulas as text and negative numbers as numbers", async () => {
  const path = join(studyFolder(), "data.csv");
  const row = estimate({
    tutor: "=1+1\n2",
    group: { mode: "@a" },
    estimate: -1 / 3,
    lower: null,
    warnings: ["x", "y"],
  });
  await saveFigure(dotChart([row], { references: [estimate({ tutor: "human" })] }), path);
  const { data, meta } = Papa.parse(readFileSync(path, "utf8").trim(), { header: true });
  expect(data).toMatchObject([
    { tutor: "'=1+1\n2", "group.mode": "'@a", estimate: "-0.3333333333", lower: "", warnings: '["x","y"]', n: "40" },
    { tutor: "human", source: "simulated" },
  ]);
  expect(meta.fields!.filter((name) => name.startsWith("_"))).toEqual([]);
});

test("charts drawn at once, with clip paths, come out as if drawn alone", async () => {
  const chart = {
    data: { values: [{ x: 1 }] },
    mark: { type: "bar", clip: true },
    encoding: { x: { field: "x" } },
  } as const;
  const alone = await renderSvg(chart);
  expect(alone).toContain("<clipPath");
  expect(await Promise.all([renderSvg(chart), renderSvg(chart)])).toEqual([alone, alone]);
});

test("a bad name or a broken chart writes nothing", async () => {
  const folder = join(studyFolder(), "notebooks");
  await expect(saveFigure(dotChart([estimate()]), join(folder, "a.jpg"))).rejects.toThrow(/must end in one of .svg/);
  const broken = { data: { values: [{}] }, transform: [{ calculate: "datum.a.b", as: "c" }], mark: "point" } as never;
  await expect(saveAllFormats(broken, join(folder, "a"))).rejects.toThrow(/reading 'b'/);
  expect(readdirSync(folder)).toEqual([]);
});

test("a caption is saved beside its figure, as text and as LaTeX", async () => {
  const stem = join(studyFolder(), "a");
  await saveFigure({ ...dotChart([estimate()]), usermeta: { caption: "95% of a_b ≥ 1†" } }, `${stem}.svg`);
  expect(readFileSync(`${stem}.caption.txt`, "utf8")).toBe("95% of a_b ≥ 1†\n");
  expect(readFileSync(`${stem}.caption.tex`, "utf8")).toBe("95\\% of a\\_b $\\geq$ 1\\dag{}%\n");
});

test.each([
  ["double", 672, 7],
  ["acl", 291, 7],
  ["acl-wide", 604, 7],
  ["neurips", 528, 7],
  ["apa", 624, 8],
] as const)("%s is at most %i pixels wide, with no type under %i pt", async (width, pixels, points) => {
  const svg = await renderSvg(dotChart([estimate(), estimate({ tutor: "b" })], { width, title: "A title" }));
  const [, printed = 0, drawn = 0] = svg.match(/ width="([\d.]+)".*? viewBox="0 0 ([\d.]+)/)!.map(Number);
  expect(pixels - printed).toSatisfy((spare: number) => spare >= 0 && spare < 3);
  const sizes = [...svg.matchAll(/font-size="([\d.]+)px"/g)].map(([, size]) => Number(size));
  expect((Math.min(...sizes) * 0.75 * printed) / drawn).toSatisfy((least: number) => least >= points && least < 14);
});
