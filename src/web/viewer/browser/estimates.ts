import { badge, type Child, element, muted, spread } from "../../browser/element.js";
import type { Figure, FigureTable } from "../replies.js";
import { changed, go, link } from "./address.js";
import { menu } from "./part.js";

export type Estimates = { table: FigureTable; breakdown: string; selected: string };

export function drawEstimates({ table, breakdown, selected }: Estimates): Child {
  const { columns, rows, intervalName, breakdowns } = table;
  const warnings = [...new Set(rows.flatMap(({ figures }) => figures.flatMap((figure) => figure?.warnings ?? [])))];
  const drawFigure = ({ id, value, interval, missing, warnings: own }: Figure): HTMLElement => {
    const content = [
      element("strong", {}, value),
      element("small", {}, interval),
      missing > 0 && element("small", { className: "warn" }, `${missing} missing`),
      own.length > 0 && element("small", {}, `warning ${own.map((text) => warnings.indexOf(text) + 1).join(", ")}`),
    ];
    if (!id) return element("span", { className: "figure", title: "This is not a mean over episodes." }, content);
    // Selecting an estimate drops the filters, so that the list is exactly its episodes.
    const address = (): string => changed({ breakdown, estimate: id === selected ? undefined : id }, "");
    return link(address, { id, className: "figure", ariaCurrent: id === selected ? "true" : null }, content);
  };
  const heading = (name: string): Child => {
    const [first = "", ...group] = name.split(" · ");
    return [first.replaceAll("_", "_\u200b"), group.map((text) => element("small", {}, text))];
  };
  const body = rows.map(({ name, source, figures }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, heading(name), badge(source)),
      figures.map((figure) => element("td", {}, figure && drawFigure(figure))),
    ),
  );
  const head = ["Tutor", ...columns].map((name) => element("th", { scope: "col" }, heading(name)));
  const choose = (name: string): void => go(changed({ breakdown: name, estimate: undefined, page: undefined }));
  return [
    spread(
      element("h2", {}, "Estimates ", element("span", { className: "muted" }, intervalName && `with ${intervalName}`)),
      breakdowns.length > 0 &&
        menu({ id: "breakdown", heading: "Show", value: breakdown, choose }, [
          ["", "Headline scores"],
          ...breakdowns.map((name) => [name, name] as const),
        ]),
    ),
    rows.length === 0
      ? muted("No estimates.")
      : element(
          "div",
          { id: "estimates", className: "scroll" },
          element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body)),
        ),
    warnings.length > 0 &&
      element(
        "details",
        { className: "muted" },
        element("summary", {}, `Warnings (${warnings.length})`),
        element(
          "ol",
          {},
          warnings.map((warning) => element("li", {}, warning)),
        ),
      ),
  ];
}
