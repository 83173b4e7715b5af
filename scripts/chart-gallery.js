// Draws docs/images/charts.svg, the six kinds of chart on published data. Run `npm run build` first.
import { writeFileSync } from "node:fs";
import {
  barChart,
  heatmapChart,
  lineChart,
  pairChart,
  published,
  renderSvg,
  scatterChart,
  selectEstimates,
} from "../dist/index.js";

const [moments, intbench, tutorbench] = ["moments", "intbench", "tutorbench"].map((name) => published(name));
const SHOWN = ["human", "Claude Opus 4.8", "DeepSeek V4 Pro", "Gemini 2.5 Pro", "GPT 5.5", "GPT 5.4 mini"];
const rigor = moments.filter(({ metric, tutor }) => metric === "appropriate_rigor" && SHOWN.includes(tutor));
const useCases = selectEstimates(tutorbench, { metric: "rubric_score", by: ["useCase"] });
const reveals = selectEstimates(intbench, {
  metric: "reveal_share",
  by: ["study", "condition", "domain", "category"],
});
const solutions = reveals.filter(({ group }) => group.category.endsWith("_solution"));
const aware = selectEstimates(moments, { where: { mode: "aware" } });

const CHARTS = [
  [pairChart, rigor, {}],
  [barChart, rigor, {}],
  [lineChart, rigor, { column: "mode" }],
  [heatmapChart, useCases.filter(({ tutor }) => /^(GPT|Gemini|o3)/.test(tutor)), {}],
  [barChart, solutions, { stack: true, series: "category", panel: "condition", title: "barChart, stacked" }],
  [scatterChart, aware, { x: "cost_per_reply", y: "appropriate_rigor", logX: true, fit: true, percent: "y" }],
];
const [WIDTH, HEIGHT] = [310, 250];
const cells = [];
for (const [at, [chartOf, data, options]] of CHARTS.entries()) {
  const svg = await renderSvg(chartOf(data, { title: chartOf.name, width: "acl", percent: true, ...options }));
  cells.push(`<g transform="translate(${(at % 3) * WIDTH},${Math.floor(at / 3) * HEIGHT})">${svg}</g>`);
}
const size = `width="${3 * WIDTH}" height="${2 * HEIGHT}"`;
const page = `<svg xmlns="http://www.w3.org/2000/svg" ${size}><rect ${size} fill="white"/>${cells.join("\n")}</svg>\n`;
// As an image it has one description, and its marks need none.
writeFileSync(
  "docs/images/charts.svg",
  page.replace(/ (role|aria-\w+)="[^"]*"/g, "").replace(/<svg[^>]*>/g, "$&<title>Charts</title>"),
);
