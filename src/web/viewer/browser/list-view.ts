import { badge, type Child, card, element, muted, type Properties, row, spread, stack } from "../../browser/element.js";
import type { Facet, ListedEpisode, Listing } from "../replies.js";
import { changed, go, link, parameter } from "./address.js";
import { drawEstimates } from "./estimates.js";
import { field, menu, part } from "./part.js";

const estimates = part("card stack", drawEstimates);
const selection = part("selection", drawSelection);
const menus = part("menus", drawMenus);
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
  const { table, facets, selected, scoreName, total, matching, page, pages, episodes } = listing;
  for (const [name, input] of Object.entries(typed)) {
    // Half a number, such as "-", reads as empty, and must not be wiped while it is being typed.
    if (input.value !== parameter(name)) input.value = parameter(name);
  }
  const [top, caption, filters, list] = [
    estimates({ table, breakdown: parameter("breakdown"), selected: parameter("estimate") }),
    selection(selected),
    menus(facets.map((facet) => ({ ...facet, value: parameter(facet.parameter) }))),
    results({ isSelected: selected !== null, scoreName, total, matching, page, pages, episodes, at: location.search }),
  ];
  view ??= stack(
    top,
    card(
      element("h2", {}, "Episodes"),
      caption,
      element("search", { className: "filters" }, typedFields, filters),
      list,
    ),
  );
  return view;
}

function typedFilter(name: string, properties: Properties<"input">): HTMLInputElement {
  const oninput = (): void => go(changed({ [name]: input.value, page: undefined }), { replace: true });
  const input = element("input", { ...properties, id: name, oninput });
  return input;
}

function drawSelection(selected: Listing["selected"]): Child {
  if (!selected) return muted("Select an estimate to list the episodes behind it.");
  return element(
    "div",
    { className: "notice" },
    element("h3", {}, selected.name),
    element("p", {}, selected.figures),
    muted(selected.notes.join(" ")),
  );
}

function drawMenus(facets: (Facet & { value: string })[]): Child {
  return facets.map(({ parameter: id, heading, values, value }) => {
    const choose = (chosen: string): void => go(changed({ [id]: chosen, page: undefined }));
    const choices = [...new Set(["", ...values, value])].map((own) => [own, own || "All"] as const);
    return menu({ id, heading, value, choose }, choices);
  });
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
  return [
    spread(
      element("p", { id: "count", role: "status" }, summary),
      element(
        "nav",
        { className: "row", ariaLabel: "Pages" },
        (isSelected || matching < total) && link(everything, {}, "Show all"),
        turn("Previous", "p", page - 1),
        pages > 1 && element("span", { className: "muted" }, `Page ${page} of ${pages}`),
        turn("Next", "n", page + 1),
      ),
    ),
    element("p", { className: "muted score-name" }, `Score: ${scoreName}`),
    element("ul", { className: "episodes" }, episodes.map(drawEpisode)),
  ];
}

function drawEpisode({ item, episode, name, preview, labels, failures, score }: ListedEpisode): HTMLElement {
  return element(
    "li",
    {},
    element(
      "div",
      {},
      link(() => changed({ item, episode }), { id: `${episode} ${item}` }, item),
      muted(name),
    ),
    element(
      "div",
      { className: "about" },
      element("p", {}, preview),
      row(
        failures.map((reason) => badge(`Missing: ${reason}`, "warn")),
        labels.map((label) => badge(label)),
      ),
    ),
    element("strong", { className: "number" }, score),
  );
}
