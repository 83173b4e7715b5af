import { type Chart, renderSvg } from "../../src/figures/index.js";

/** A chart as drawn: its SVG, texts, and the places of its marks. */
export async function draw(chart: Chart) {
  const svg = await renderSvg(chart);
  const texts = [...svg.matchAll(/<text[^>]*>(.*?)<\/text>/g)].map(([, text]) =>
    text!.replace(/<\/tspan><tspan[^>]*>/g, " ").replace(/<[^>]*>/g, ""),
  );
  const marks = (role: string) => svg.match(new RegExp(`<[^>]*aria-roledescription="${role}"[^>]*>`, "g")) ?? [];
  const places = (role: string) =>
    marks(role).map((tag) =>
      tag
        .match(/translate\((.*?),(.*?)\)/)!
        .slice(1)
        .map(Number),
    );
  return { svg, texts, words: texts.join(" "), marks, places, width: Number(svg.match(/ width="(\d+)"/)![1]) };
}
