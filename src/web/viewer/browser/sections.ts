import type { Block, Section } from "../../../runs/blocks.js";
import { type Child, element } from "../../browser/element.js";
import { codeBlock, richText } from "../../browser/rich-text.js";

export function drawSection({ title, blocks, folded }: Section): HTMLElement {
  const content = (): HTMLElement => element("div", { className: "blocks" }, blocks.map(drawBlock));
  if (!folded) return element("section", {}, element("h3", {}, title), content());
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

function drawBlock(block: Block): Child {
  switch (block.kind) {
    case "text": {
      const { label, text, style = "plain" } = block;
      const body = (style === "code" ? codeBlock : richText)(String(text));
      return element("div", { className: `said ${style}` }, label && element("p", { className: "muted" }, label), body);
    }
    case "marker":
      return element("p", { className: "marker" }, block.text);
    case "image":
      return element("img", { src: `/images/${encodeURIComponent(block.file)}`, alt: "The image in this item" });
    case "verdict": {
      const { text, passed, answer = passed ? "yes" : "no", note } = block;
      const [tone, word] = passed === null ? ["warn", "no verdict"] : [passed ? "good" : "bad", answer];
      return element(
        "div",
        { className: "verdict" },
        element("span", { className: `badge ${tone}` }, word),
        element("div", {}, text && richText(text), note && element("div", { className: "muted" }, richText(note))),
      );
    }
    case "facts":
      return element(
        "div",
        { className: "row" },
        Object.entries(block.facts).map(([name, value]) =>
          element(
            "span",
            { className: "badge" },
            `${name}: ${value === true ? "yes" : value === false ? "no" : value}`,
          ),
        ),
      );
  }
}
