import { type Child, element, fill } from "../../browser/element.js";

/** A part of the page that is drawn again only when its data differs, and that keeps focus and scrolling by `id`. */
export function part<Data>(className: string, draw: (data: Data) => Child): (data: Data) => HTMLElement {
  const container = element("div", { className });
  let drawn: string | undefined;
  return (data) => {
    const text = JSON.stringify(data);
    if (text === drawn) return container;
    drawn = text;
    const focused = container.contains(document.activeElement) ? document.activeElement : null;
    const scrolled = [...container.querySelectorAll(".scroll[id]")].map(({ id, scrollLeft, scrollTop }) => ({
      id,
      place: { left: scrollLeft, top: scrollTop },
    }));
    fill(container, draw(data));
    for (const { id, place } of scrolled) document.getElementById(id)?.scrollTo(place);
    if (focused) document.getElementById(focused.id)?.focus({ preventScroll: true });
    return container;
  };
}

/** A menu with its label. Each choice is a value and its text. */
export function menu(
  { id, heading, value, choose }: { id: string; heading: string; value: string; choose: (value: string) => void },
  choices: (readonly [value: string, text: string])[],
): HTMLElement {
  const options = choices.map(([own, text]) => element("option", { value: own }, text));
  const select = element("select", { id, value, onchange: () => choose(select.value) }, options);
  return field(heading, select);
}

export function field(heading: string, control: HTMLElement): HTMLElement {
  return element("div", { className: "field" }, element("label", { htmlFor: control.id }, heading), control);
}
