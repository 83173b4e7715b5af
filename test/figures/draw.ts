import { parse, View } from "vega";
import { compile } from "vega-lite";
import { type Chart, chartCaption, renderSvg } from "../../src/figures/index.js";

/** A chart as drawn: its SVG, texts and caption, and the places of its marks. */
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
  return {
    svg,
    texts,
    note: texts.findLast((text) => /^(Measured|Published|Simulated)[ ,.]/.test(text)),
    caption: chartCaption(chart),
    words: texts.join(" "),
    marks,
    places,
    width: Number(svg.match(/ width="(\d+)"/)![1]),
  };
}

/** The marks inside a chart's panels, as Vega lays them out, and whether each lies within its panel. */
export async function scene(chart: Chart) {
  const view = await new View(parse(compile(structuredClone(chart)).spec), { renderer: "none" }).runAsync();
  const within = (value, size) => value === undefined || (value > -0.01 && value < size + 0.01);
  const walk = ({ marktype: type, role, items }, panel) => {
    if (type === "group")
      return /axis|legend|title/.test(role)
        ? []
        : items.flatMap((group) => group.items.flatMap((mark) => walk(mark, group)));
    return items.map(({ x, x2, y, y2, width, fill, text, datum, defined }) => {
      // Names stand beside a panel, and a reference's line runs up to its name.
      const isLabel = type === "text" || datum.far !== undefined;
      const isInside =
        within(x, panel.width) &&
        within(x2, panel.width) &&
        within(y2, panel.height) &&
        (datum.top < 0 || within(y, panel.height));
      return { type, x, y, width, fill, text, tutor: datum.tutor, isInside: isLabel || defined === false || isInside };
    });
  };
  return walk(view.scenegraph().root, undefined);
}
