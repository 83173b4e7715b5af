import type { Action } from "../../../benchmarks/intbench/study/screens.js";
import { type Child, card, element, fill } from "../../browser/element.js";

export type Act = (action: Action) => void;

export function titledCard(title: string, ...children: Child[]): HTMLElement {
  return card(element("h2", {}, title), children);
}

export function button(label: Child, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", className, onclick }, label);
}

/** Shows a new screen from its top, and tells a screen reader so. */
export function showUnder(content: HTMLElement, title: string, ...children: Child[]): void {
  const heading = element("h1", { tabIndex: -1 }, title);
  fill(content, heading, children);
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** A text box whose unsent words outlast a reload of this tab. */
export function draftBox(key: string, maxLength: number): HTMLTextAreaElement {
  const name = `${location.search} ${key}`;
  const box = element("textarea", { rows: 3, maxLength, value: sessionStorage.getItem(name) ?? "" });
  box.addEventListener("input", () => sessionStorage.setItem(name, box.value));
  return box;
}
