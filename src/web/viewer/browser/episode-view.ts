import type { Block, Section } from "../../../definition/display.js";
import { badge, type Child, element, muted, row, spread, storedImage } from "../../browser/page.js";
import { codeBlock, richText } from "../../browser/rich-text.js";
import { resumeText } from "../../browser/text-pieces.js";
import type { EpisodeLink, EpisodePage, ShownEpisode } from "../replies.js";
import { changed, go, link, menu, navigation, parameter, part } from "./controls.js";

const steps = part("row spread", drawNavigation);
const item = part("card stack", ({ item, shared }: Pick<EpisodePage, "item" | "shared">) => [
  element("h2", {}, item),
  shared.map((section) => drawSection(section, "item")),
]);
const comparison = part("row", drawComparison);
const columns = part("columns", ({ episodes, scoreName }: Pick<EpisodePage, "episodes" | "scoreName">) =>
  episodes.map((episode, place) => drawEpisode(episode, scoreName, place)),
);
let view: HTMLElement | undefined;

/** An item with one or two of its episodes. It is always the same element, brought up to date. */
export function episodeView(page: EpisodePage): HTMLElement {
  const parts = [
    steps({ previous: page.previous, next: page.next, at: location.search }),
    item({ item: page.item, shared: page.shared }),
    comparison({ others: page.others, beside: parameter("beside") }),
    columns({ episodes: page.episodes, scoreName: page.scoreName }),
  ];
  view ??= element("div", { className: "stack reading" }, parts);
  return view;
}

function drawNavigation({ previous, next }: Pick<EpisodePage, "previous" | "next"> & { at: string }): Child {
  const step = (text: string, key: string, to: Partial<EpisodeLink> | undefined): Child => {
    const address = (): string => changed({ item: to?.item, episode: to?.episode, beside: to?.beside });
    return to && link(address, { id: `step-${key}`, ariaKeyShortcuts: key }, text, " ", element("kbd", {}, key));
  };
  const neighbours = [step("Previous", "p", previous), step("Next", "n", next)];
  return [step("Back to the list", "b", {}), navigation("Episodes", neighbours)];
}

function drawComparison({ others, beside }: Pick<EpisodePage, "others"> & { beside: string }): Child {
  const choose = (episode: string): void => go(changed({ beside: episode }), { replace: true });
  const choices = others.map(({ episode, name }) => [episode, name] as const);
  const properties = {
    id: "beside",
    heading: "Side by side with",
    value: others.some(({ episode }) => episode === beside) ? beside : "",
    choose,
  };
  return others.length > 0 && menu(properties, [["", "Nothing"], ...choices]);
}

function drawEpisode(
  { name, score, failures, pending, sections }: ShownEpisode,
  scoreName: string,
  place: number,
): HTMLElement {
  return element(
    "article",
    { className: "card stack" },
    spread(element("h2", {}, name), element("p", {}, `${scoreName}: ${score}`)),
    failures.map((failure) => element("p", { className: "notice warn" }, failure)),
    pending.map((state) => element("p", { className: "notice" }, `This episode ${state.replace(/^not/, "has not")}.`)),
    sections.map((section) => drawSection(section, `episode ${place}`)),
  );
}

function drawSection({ title, blocks, folded }: Section, owner: string): HTMLElement {
  const content = (): HTMLElement => element("div", { className: "blocks" }, blocks.map(drawBlock));
  if (!folded) return element("section", {}, element("h3", {}, title), content());
  const details = element("details", { id: `${owner} ${title}` }, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

/** An image that fills the window when it is pressed, until a click or Escape. */
function enlargeable(file: string): HTMLElement {
  const onclick = (): void => {
    const dialog = element("dialog", { className: "enlarged", ariaLabel: "The image, enlarged" }, storedImage(file));
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    // The page's own keys would move on behind it.
    dialog.onkeydown = (event) => event.stopPropagation();
    document.body.appendChild(dialog).showModal();
  };
  return element("button", { className: "enlarge", title: "Enlarge the image", onclick }, storedImage(file));
}

function drawBlock(block: Block): Child {
  switch (block.kind) {
    case "text": {
      const { label, text, preceding, style = "plain" } = block;
      const body = (style === "code" ? codeBlock : richText)(
        preceding ? resumeText(preceding, String(text)) : String(text),
      );
      return element("div", { className: `said ${style}` }, label && muted(label), body);
    }
    case "marker":
      return element("p", { className: "marker" }, block.text);
    case "image":
      return enlargeable(block.file);
    case "verdict": {
      const { text, passed, answer = passed ? "yes" : "no", note } = block;
      const [tone, word] = passed === null ? ["warn", "no verdict"] : [passed ? "good" : "bad", answer];
      const words = [text && richText(text), note && element("div", { className: "muted" }, richText(note))];
      return element("div", { className: "verdict" }, badge(word, tone), element("div", {}, words));
    }
    case "facts": {
      const inWords = (value: unknown): unknown => (value === true ? "yes" : value === false ? "no" : value);
      return row(Object.entries(block.facts).map(([name, value]) => badge(`${name}: ${inWords(value)}`)));
    }
  }
}
