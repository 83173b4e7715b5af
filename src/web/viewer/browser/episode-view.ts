import { type Child, element, spread } from "../../browser/element.js";
import type { EpisodeLink, EpisodePage, ShownEpisode } from "../replies.js";
import { changed, go, link, parameter } from "./address.js";
import { menu, part } from "./part.js";
import { drawSection } from "./sections.js";

const navigation = part("row spread", drawNavigation);
const item = part("card stack", ({ item, shared }: Pick<EpisodePage, "item" | "shared">) => [
  element("h2", {}, item),
  shared.map(drawSection),
]);
const comparison = part("row", drawComparison);
const columns = part("columns", ({ episodes, scoreName }: Pick<EpisodePage, "episodes" | "scoreName">) =>
  episodes.map((episode) => drawEpisode(episode, scoreName)),
);
let view: HTMLElement | undefined;

/** An item with one or two of its episodes. It is always the same element, brought up to date. */
export function episodeView(page: EpisodePage): HTMLElement {
  const parts = [
    navigation({ previous: page.previous, next: page.next, at: location.search }),
    item({ item: page.item, shared: page.shared }),
    comparison({ others: page.others, beside: parameter("beside") }),
    columns({ episodes: page.episodes, scoreName: page.scoreName }),
  ];
  view ??= element("div", { className: "stack reading" }, parts);
  return view;
}

function drawNavigation({ previous, next }: Pick<EpisodePage, "previous" | "next"> & { at: string }): Child {
  const step = (text: string, key: string, to: Partial<EpisodeLink> | undefined): Child => {
    const address = (): string => changed({ item: to?.item, episode: to?.episode, beside: undefined });
    return to && link(address, { id: `step-${key}`, ariaKeyShortcuts: key }, text, " ", element("kbd", {}, key));
  };
  return [
    step("Back to the list", "b", {}),
    element(
      "nav",
      { className: "row", ariaLabel: "Episodes" },
      step("Previous", "p", previous),
      step("Next", "n", next),
    ),
  ];
}

function drawComparison({ others, beside }: Pick<EpisodePage, "others"> & { beside: string }): Child {
  const choose = (episode: string): void => go(changed({ beside: episode }), { replace: true });
  return (
    others.length > 0 &&
    menu({ id: "beside", heading: "Side by side with", value: beside, choose }, [
      ["", "Nothing"],
      ...others.map(({ episode, name }) => [episode, name] as const),
    ])
  );
}

function drawEpisode({ name, score, failures, sections }: ShownEpisode, scoreName: string): HTMLElement {
  return element(
    "article",
    { className: "card stack" },
    spread(element("h2", {}, name), element("p", {}, `${scoreName}: ${score}`)),
    failures.map((failure) => element("p", { className: "notice warn" }, failure)),
    sections.map(drawSection),
  );
}
