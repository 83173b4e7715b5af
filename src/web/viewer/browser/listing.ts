// Answers an address from a catalog. It runs on the server, and in the page of an exported folder.
import type { EpisodeLink, EpisodePage, ListedEpisode, Listing, ShownEpisode } from "../replies.js";
import { type Catalog, compareLabels, type Query, Refusal, type Scores, type Selection } from "./catalog.js";

export const PAGE_SIZE = 50;
const LONGEST_SEARCH = 200;
/** Keeps a score that is exactly at a limit from falling outside it by rounding. */
const TOLERANCE = 1e-9;

/** The estimates, and one page of the episodes that the address asks for. */
export async function listing(catalog: Catalog, query: Query): Promise<Listing> {
  const { selected, scores, all, matching } = await selectEpisodes(catalog, query);
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(query.page)) || 1));
  const keys = query.sortBy ? catalog.column(query.sortBy) : undefined;
  const toListed = (at: number): ListedEpisode => {
    const { labels, ...listed } = catalog.listed(at);
    const key = keys?.[at] ?? "–";
    const sorted = keys ? [`${query.sortBy}: ${typeof key === "number" ? rounded(key) : key}`] : [];
    const pair = pairOf(catalog, at);
    const score = pair.map((one) => describeScore(scores, one)).join(" → ");
    const alone = catalog.partners && pair.length === 1 ? ["not in the other run"] : [];
    return {
      ...linkTo(catalog, at),
      name: catalog.nameOf(at),
      ...listed,
      labels: [...alone, ...sorted, ...labels],
      score,
    };
  };
  return {
    ...catalog.header,
    page,
    pages,
    table: await catalog.table(query.breakdown),
    facets: catalog.facets.flatMap(({ parameter, heading, values }) =>
      values.length > 1 || query[parameter] || parameter === "by.missing" ? { parameter, heading, values } : [],
    ),
    orders: ordersOf(catalog),
    sortable: catalog.sortable,
    selected,
    scoreName: scores.name,
    total: all.length,
    matching: matching.length,
    episodes: matching.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(toListed),
  };
}

/** One episode in full, and beside it the item's episode that `beside` names, if the item has it. */
export async function episodePage(catalog: Catalog, query: Query): Promise<EpisodePage> {
  const { item = "", episode = "", beside = "" } = query;
  const ofItem = new Map<string, number>();
  for (let at = 0; at < catalog.starts.length - 1; at++)
    if (catalog.itemOf(at) === item) ofItem.set(catalog.idOf(at), at);
  const opened = ofItem.get(episode);
  if (opened === undefined) throw new Refusal("This run has no such episode. The link may be to another run.");
  const other = beside === episode ? undefined : ofItem.get(beside);
  const { scores, matching } = await selectEpisodes(catalog, query);
  // A comparison of the reader's choosing moves on to the same pair in the next item.
  const partner = catalog.partners?.[opened];
  const isChosen = other !== undefined && other !== partner;
  const name = catalog.nameOf(opened);
  const path = isChosen ? matching.filter((at) => catalog.nameOf(at) === name) : matching;
  const position = path.findIndex((at) => at === opened || at === partner);
  const step = (by: number): EpisodeLink | undefined => {
    const to = position < 0 ? undefined : path[position + by];
    return to === undefined ? undefined : isChosen ? { ...linkTo(catalog, to), episode, beside } : linkTo(catalog, to);
  };
  const show = async (at: number): Promise<ShownEpisode> => ({
    name: catalog.nameOf(at),
    score: describeScore(scores, at),
    ...(await catalog.shown(at)),
  });
  return {
    ...catalog.header,
    scoreName: scores.name,
    item,
    episodes: await Promise.all((other === undefined ? [opened] : [opened, other]).map(show)),
    shared: await catalog.shared(opened),
    others: [...ofItem].flatMap(([id, at]) => (id === episode ? [] : { episode: id, name: catalog.nameOf(at) })),
    previous: step(-1),
    next: step(1),
  };
}

/** The episode, with its counterpart in the other run if it has one. The first run's comes first. */
function pairOf({ partners }: Catalog, at: number): number[] {
  const partner = partners?.[at] ?? -1;
  return partner < 0 ? [at] : [Math.min(at, partner), Math.max(at, partner)];
}

function linkTo(catalog: Catalog, at: number): EpisodeLink {
  const [episode = "", beside] = pairOf(catalog, at).map((one) => catalog.idOf(one));
  return { item: catalog.itemOf(at), episode, ...(beside && { beside }) };
}

/** The episodes behind the selected estimate, or else all of them, and those that pass the filters, in order. */
async function selectEpisodes(
  catalog: Catalog,
  query: Query,
): Promise<Selection & Record<"all" | "matching", number[]>> {
  const selection = await catalog.select(query);
  if (!selection) throw new Refusal("This run has no such estimate. The link may be to another run.");
  const { starts, facets, partners } = catalog;
  const { scores } = selection;
  const [least, most] = [limitIn(query, "min"), limitIn(query, "max")];
  const wanted = facets.flatMap(({ parameter, labels, codes }) => {
    const label = query[parameter];
    return label ? { codes, passes: labels.map((own) => own.includes(label)) } : [];
  });
  const hasLabels = (at: number): boolean => {
    for (let row = starts[at] as number; row < (starts[at + 1] as number); row++) {
      if (wanted.every(({ codes, passes }) => passes[codes[row] as number])) return true;
    }
    return false;
  };
  const all = Array.from(selection.episodes);
  let matching = all.filter(
    (at) =>
      (least === undefined || scoreOf(scores, at) >= least - TOLERANCE) &&
      (most === undefined || scoreOf(scores, at) <= most + TOLERANCE) &&
      (hasLabels(at) || hasLabels(partners?.[at] ?? -1)),
  );
  const words = query.search?.trim() ?? "";
  if (words.length > LONGEST_SEARCH) throw new Refusal(`Search for at most ${LONGEST_SEARCH} characters.`);
  if (words) {
    const keep = await catalog.search(words);
    const found = partners && new Set(keep(matching.flatMap((at) => pairOf(catalog, at))));
    matching = found ? matching.filter((at) => found.has(at) || found.has(partners[at] as number)) : keep(matching);
  }
  return { ...selection, all, matching: sorted(matching, catalog, scores, query) };
}

/** The orders that a catalog allows, each with its name in the menu. The first is the default. */
function ordersOf({ partners, priorities }: Catalog): Listing["orders"] {
  const orders = {
    ...(partners && { change: "Largest change" }),
    ...(priorities && { priority: "Gravest first" }),
    ...{ item: "By item", lowest: "Lowest first", highest: "Highest first" },
  };
  return Object.entries(orders);
}

/** Episodes with no value come last either way. */
function sorted(episodes: number[], catalog: Catalog, scores: Scores, { sort, sortBy }: Query): number[] {
  const orders = ordersOf(catalog).map(([name]) => name);
  const order = sort || (sortBy ? "lowest" : (orders[0] as string));
  if (!orders.includes(order)) throw new Refusal(`Sort by one of ${orders.join(", ")}, not "${order}".`);
  if (sortBy && !catalog.sortable.includes(sortBy)) throw new Refusal(`There is no column "${sortBy}" to sort by.`);
  if (order === "item") return episodes;
  const column = sortBy ? catalog.column(sortBy) : undefined;
  const keyOf = (at: number): number | string | null | undefined => {
    if (order === "priority") return catalog.priorities?.[at];
    if (order === "change") return Math.abs(scoreOf(scores, at) - scoreOf(scores, catalog.partners?.[at] ?? -1));
    return column ? column[at] : scoreOf(scores, at);
  };
  const keys = episodes.map(keyOf).map((key) => (Number.isNaN(key) ? null : (key ?? null)));
  const sign = order === "lowest" ? 1 : -1;
  const compare = (left: number | string | null = null, right: number | string | null = null): number =>
    left === null || right === null
      ? Number(left === null) - Number(right === null)
      : sign * compareLabels(left, right);
  return [...keys.keys()].sort((left, right) => compare(keys[left], keys[right])).map((at) => episodes[at] as number);
}

function limitIn(query: Query, name: string): number | undefined {
  const text = query[name]?.trim();
  if (text && !Number.isFinite(Number(text))) throw new Refusal(`A score must be a number, not "${text}".`);
  return text ? Number(text) : undefined;
}

/** NaN, which passes no comparison, where there is no score. */
function scoreOf({ values, pers }: Scores, at: number): number {
  return (values[at] ?? Number.NaN) / (pers?.[at] ?? 1);
}

const rounded = (value: number): number => Number(Math.abs(value) < 0.001 ? value.toPrecision(2) : value.toFixed(3));

function describeScore({ values, pers }: Scores, at: number): string {
  const [value, per] = [rounded(values[at] ?? Number.NaN), rounded(pers?.[at] ?? 1)];
  return Number.isNaN(value) ? "–" : per === 1 ? `${value}` : `${value} of ${per}`;
}
