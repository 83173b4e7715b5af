import { element, stack } from "../../browser/page.js";
import { richText } from "../../browser/rich-text.js";
import type { Draft } from "./drafts.js";

type PointPicker = { view: HTMLElement; slider: HTMLElement; position(): number };

/** Chinese and Japanese have no spaces, so there each character is a word. */
const WORD = /([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+)/u;

/**
 * Lets a participant choose the end of a word or formula, as a model's quote does, by pointer or keyboard. `position`
 * gives code points, and 0 until a choice is made: a point offered by default would pull the answers towards it.
 */
export function pointPicker(trace: string, point: Draft): PointPicker {
  const shown = richText(trace);
  shown.classList.add("words");
  const words = locate(wordsIn(shown), trace);
  const slider = element("input", { type: "range", min: "0", max: String(words.length), value: "0" });
  const before = (): string => trace.slice(0, words[slider.valueAsNumber - 1]?.end ?? 0);
  const slideTo = (count: number): void => {
    slider.valueAsNumber = count;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  for (const [index, { word }] of words.entries()) word.onclick = () => slideTo(index + 1);
  slider.oninput = () => {
    const count = slider.valueAsNumber;
    point.set(slider.value);
    slider.ariaValueText = count === 0 ? "no point chosen" : `after: ${before().split(/\s+/).slice(-5).join(" ")}`;
    for (const [index, { word }] of words.entries()) {
      word.classList.toggle("point", index === count - 1);
      word.classList.toggle("unwritten", count > 0 && index >= count);
    }
    words[count - 1]?.word.scrollIntoView({ block: "nearest" });
  };
  slideTo(Number(point.get()));
  const prompt = "Select the last word that the student writes before your message arrives, or use the slider.";
  const view = stack(element("label", { className: "picker stack notice" }, prompt, slider), shown);
  return { view, slider, position: () => Array.from(before()).length };
}

/** Gives each word an element of its own, and returns those and the formulas in order. */
function wordsIn(node: ChildNode): HTMLElement[] {
  if (node instanceof HTMLElement) return node.dataset.source ? [node] : [...node.childNodes].flatMap(wordsIn);
  const parts = (node.textContent ?? "").split(WORD).map((part, at) => (at % 2 ? element("span", {}, part) : part));
  node.replaceWith(...parts);
  return parts.filter((part) => typeof part !== "string");
}

/** Where each word ends in the trace as it was written. A word that only the page has, such as a bullet, is left out. */
function locate(words: HTMLElement[], trace: string): { word: HTMLElement; end: number }[] {
  let from = 0;
  return words.flatMap((word) => {
    let end = from;
    for (const part of (word.dataset.source ?? word.textContent).trim().split(/\s+/)) {
      const start = trace.indexOf(part, end);
      // Typesetting drops only marks, and the name of a code's language.
      if (start < 0 || /[\p{L}\p{N}]/u.test(trace.slice(end, start).replace(/(```|~~~).*|<br ?\/?>/g, ""))) return [];
      end = start + part.length;
    }
    from = end;
    word.classList.add("word");
    // The marks that close an emphasis go with its last word.
    return { word, end: end + (/^[*_`]+(?![\p{L}\p{N}])/u.exec(trace.slice(end))?.[0].length ?? 0) };
  });
}
