import { element } from "../../browser/element.js";

export type PointPicker = { view: HTMLElement; slider: HTMLElement; position(): number };

/**
 * Lets a participant choose the end of a word, as a model's quote does, by pointer or keyboard. `position` gives code
 * points, and 0 until a choice is made: a point offered by default would pull the answers towards it.
 */
export function pointPicker(trace: string): PointPicker {
  // Chinese and Japanese have no spaces, so there each character is a word.
  const words = trace.match(/\s*(?:[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+)/gu) ?? [];
  const spans = words.map((word, index) => element("span", { onclick: () => choose(index + 1) }, word));
  const slider = element("input", { type: "range", min: "0", max: String(words.length), value: "0" });
  slider.oninput = () => choose(slider.valueAsNumber);
  const choose = (count: number): void => {
    slider.valueAsNumber = count;
    slider.ariaValueText = count === 0 ? "no point chosen" : `after: ${words.slice(0, count).slice(-5).join("")}`;
    for (const [index, span] of spans.entries()) span.classList.toggle("point", index === count - 1);
  };
  choose(0);
  const prompt = "Select the last word that the student writes before your message arrives, or use the slider.";
  const view = element(
    "div",
    { className: "stack" },
    element("div", { className: "text words" }, spans),
    element("label", { className: "stack notice" }, prompt, slider),
  );
  return { view, slider, position: () => Array.from(words.slice(0, slider.valueAsNumber).join("")).length };
}
