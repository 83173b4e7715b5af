import { badge, type Child, card, element, muted, type Properties, row, spread, stack } from "../../browser/page.js";
import type { Facet, Figure, FigureTable, ListedEpisode, Listing } from "../replies.js";
import { changed, field, go, link, menu, navigation, parameter, part } from "./controls.js";

const estimates = part("card stack", drawEstimates);
const selection = part("selection", drawSelection);
const menus = part("menus", drawMenus);
const order = part("menus", drawOrder);
const results = part("stack", drawResults);
const typed = {
  search: typedFilter("search", { type: "search", maxLength: 200, ariaKeyShortcuts: "/" }),
  min: typedFilter("min", { type: "number", step: "any" }),
  max: typedFilter("max", { type: "number", step: "any" }),
};
const typedFields = [field("Search", typed.search), field("Score from", typed.min), field("Score to", typed.max)];
let view: HTMLElement | undefined;

/** The estimates, the filters and the list. It is always the same element, brought up to date. */
export function listView(listing: Listing): HTMLElement {
  const { table, facets, orders, sortable, selected, scoreName, total, matching, page, pages, episodes } = listing;
  for (const [name, input] of Object.entries(typed)) {
    // Half a number, such as "-", reads as empty, and must not be wiped while it is being typed.
    if (input.value !== parameter(name)) input.value = parameter(name);
  }
  const [top, caption, filters, list] = [
    estimates({ table, breakdown: parameter("breakdown"), selected: parameter("estimate") }),
    selection(selected),
    [
      menus(facets.map((facet) => ({ ...facet, value: parameter(facet.parameter) }))),
      order({ orders, sortable, sort: parameter("sort"), sortBy: parameter("sortBy") }),
    ],
    results({ isSelected: selected !== null, scoreName, total, matching, page, pages, episodes, at: location.search }),
  ];
  if (view) return view;
  const search = element("search", { className: "filters" }, typedFields, filters);
  view = stack(top, card(element("h2", {}, "Episodes"), caption, search, list));
  return view;
}

function typedFilter(name: string, properties: Properties<"input">): HTMLInputElement {
  const oninput = (): void => go(changed({ [name]: input.value, page: undefined }), { replace: true });
  const input = element("input", { ...properties, id: name, oninput });
  return input;
}

function drawSelection(selected: Listing["selected"]): Child {
  if (!selected) return muted("Select an estimate to list the episodes behind it.");
  const { name, figures, notes } = selected;
  const about = [element("h3", {}, name), element("p", {}, figures), muted(notes.join(" "))];
  return element("div", { className: "notice" }, about);
}

function drawMenus(facets: (Facet & { value: string })[]): Child {
  return facets.map(({ parameter: id, heading, values, value }) => {
    const choose = (chosen: string): void => go(changed({ [id]: chosen, page: undefined }));
    const choices = [...new Set(["", ...values, value])].map((own) => [own, own || "All"] as const);
    return menu({ id, heading, value, choose }, choices);
  });
}

type Order = Pick<Listing, "orders" | "sortable"> & { sort: string; sortBy: string };

function drawOrder({ orders, sortable, sort, sortBy }: Order): Child {
  const value = sort || (sortBy ? "lowest" : (orders[0]?.[0] as string));
  const hasKey = (order: string): boolean => order === "lowest" || order === "highest";
  const chooseOrder = (order: string): void =>
    go(changed({ sort: order, sortBy: hasKey(order) ? sortBy : "", page: "" }));
  const chooseKey = (key: string): void =>
    go(changed({ sort: hasKey(value) ? value : "lowest", sortBy: key, page: "" }));
  const keys = ["", ...sortable].map((name) => [name, name || "The score"] as const);
  return [
    menu({ id: "sort", heading: "Sort", value, choose: chooseOrder }, orders),
    menu({ id: "sortBy", heading: "Sort by column", value: sortBy, choose: chooseKey }, keys),
  ];
}

type Results = Pick<Listing, "scoreName" | "total" | "matching" | "page" | "pages" | "episodes"> & {
  isSelected: boolean;
  /** The address, which the links depend on. */
  at: string;
};

function drawResults({ isSelected, scoreName, total, matching, page, pages, episodes }: Results): Child {
  const count = `${matching === total ? "" : `${matching.toLocaleString("en")} of `}${total.toLocaleString("en")}`;
  const summary = `${count} ${total === 1 ? "episode" : "episodes"}${isSelected ? " behind this estimate" : ""}`;
  const turn = (text: string, key: string, to: number): Child =>
    to >= 1 &&
    to <= pages &&
    link(() => changed({ page: String(to) }), { id: `page-${key}`, ariaKeyShortcuts: key }, text);
  const everything = (): string => changed({ breakdown: parameter("breakdown") }, "");
  const paging = [
    (isSelected || matching < total) && link(everything, {}, "Show all"),
    turn("Previous", "p", page - 1),
    pages > 1 && element("span", { className: "muted" }, `Page ${page} of ${pages}`),
    turn("Next", "n", page + 1),
  ];
  return [
    spread(element("p", { id: "count", role: "status" }, summary), navigation("Pages", paging)),
    element("p", { className: "muted score-name" }, scoreName === "score" ? "Score" : `Score: ${scoreName}`),
    element("ul", { className: "episodes" }, episodes.map(drawEpisode)),
  ];
}

function drawEpisode(listed: ListedEpisode): HTMLElement {
  const { item, episode, beside, name, preview, labels, failures, pending, score, concerns } = listed;
  const title = link(() => changed({ item, episode, beside }), { id: `${episode} ${item}` }, item);
  const faults = failures.map((reason) => badge(`Missing: ${reason}`, "warn"));
  const badges = row(
    faults,
    [...pending, ...labels].map((label) => badge(label)),
  );
  return element(
    "li",
    {},
    element("div", {}, title, muted(name)),
    element(
      "div",
      { className: "about" },
      element("p", {}, preview),
      concerns.map(({ fault, reason }) => element("p", { className: "muted" }, badge(fault, "bad"), " ", reason)),
      badges,
    ),
    element("strong", { className: "number" }, score),
  );
}

type Estimates = { table: FigureTable | null; breakdown: string; selected: string };

function drawEstimates({ table, breakdown, selected }: Estimates): Child {
  if (!table) return [element("h2", {}, "Estimates"), muted("They follow once the whole run has been read.")];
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
  const body = rows.map(({ name, source, figures }) => {
    const cells = figures.map((figure) => element("td", {}, figure && drawFigure(figure)));
    return element("tr", {}, element("th", { scope: "row" }, heading(name), " ", badge(source)), cells);
  });
  const head = ["Tutor", ...columns].map((name) => element("th", { scope: "col" }, heading(name)));
  const grid = element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, body));
  const choose = (name: string): void => go(changed({ breakdown: name, estimate: undefined, page: undefined }));
  return [
    spread(
      element("h2", {}, "Estimates ", element("span", { className: "muted" }, intervalName && `with ${intervalName}`)),
      breakdowns.length > 1 && menu({ id: "breakdown", heading: "Show", value: breakdown, choose }, breakdowns),
    ),
    rows.length === 0 ? muted("No estimates.") : element("div", { id: "estimates", className: "scroll" }, grid),
    warnings.length > 0 && drawWarnings(warnings),
  ];
}

function drawWarnings(warnings: string[]): HTMLElement {
  const summary = element("summary", {}, `Warnings (${warnings.length})`);
  const entries = warnings.map((warning) => element("li", {}, warning));
  return element("details", { id: "warnings", className: "muted" }, summary, element("ol", {}, entries));
}
