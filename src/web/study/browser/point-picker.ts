import { element, stack } from "../../browser/element.js";

type PointPicker = { view: HTMLElement; slider: HTMLElement; position(): number };

/**
 * Lets a participant choose the end of a word, as a model's quote does, by pointer or keyboard. `position` gives code
 * points, and 0 until a choice is made: a point offered by default would pull the answers towards it.
 */
export function pointPicker(trace: string): PointPicker {
  // Chinese and Japanese have no spaces, so there each character is a word.
  const words = trace.match(/\s*(?:[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+)/gu) ?? [];
  const spans = words.map((word, index) => element("span", { onclick: () => slideTo(index + 1) }, word));
  const slider = element("input", { type: "range", min: "0", max: String(words.length), value: "0" });
  const slideTo = (count: number): void => {
    slider.valueAsNumber = count;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  };
  slider.oninput = () => {
    const count = slider.valueAsNumber;
    slider.ariaValueText = count === 0 ? "no point chosen" : `after: ${words.slice(0, count).slice(-5).join("")}`;
    for (const [index, span] of spans.entries()) span.classList.toggle("point", index === count - 1);
    spans[count - 1]?.scrollIntoView({ block: "nearest" });
  };
  slideTo(0);
  const prompt = "Select the last word that the student writes before your message arrives, or use the slider.";
  const view = stack(
    element("label", { className: "picker stack notice" }, prompt, slider),
    element("div", { className: "text words" }, spans),
  );
  return { view, slider, position: () => Array.from(words.slice(0, slider.valueAsNumber).join("")).length };
}
