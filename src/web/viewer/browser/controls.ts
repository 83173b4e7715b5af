import { type Child, element, fill, type Properties } from "../../browser/page.js";

// The address holds the whole state of the page, so every view can be linked to and the Back button works.

/** Parameters to set, or with undefined or "", to remove. */
type Changes = Record<string, string | undefined>;

export function parameter(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** The present address with some changes. */
export function changed(changes: Changes, from: string = location.search): string {
  const parameters = new URLSearchParams(from);
  for (const [name, value] of Object.entries(changes)) {
    if (value) parameters.set(name, value);
    else parameters.delete(name);
  }
  return parameters.size > 0 ? `${location.pathname}?${parameters}` : location.pathname;
}

export function go(address: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** A link within the viewer. Its address is worked out again when it is used, since filters change in between. */
export function link(address: () => string, properties: Properties<"a">, ...children: Child[]): HTMLAnchorElement {
  const onclick = (event: MouseEvent): void => {
    anchor.href = address();
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(address());
  };
  const anchor = element("a", { ...properties, href: address(), onclick }, children);
  return anchor;
}

/** A part of the page that is drawn again only when its data differs, and that keeps focus, folds and scrolling by `id`. */
export function part<Data>(className: string, draw: (data: Data) => Child): (data: Data) => HTMLElement {
  const container = element("div", { className });
  let drawn: string | undefined;
  return (data) => {
    const text = JSON.stringify(data);
    if (text === drawn) return container;
    drawn = text;
    const focused = container.contains(document.activeElement) ? document.activeElement : null;
    const scrolled = [...container.querySelectorAll(".scroll[id]")];
    const places = scrolled.map(({ id, scrollLeft: left, scrollTop: top }) => ({ id, left, top }));
    const unfolded = new Set([...container.querySelectorAll("details[open]")].map(({ id }) => id));
    fill(container, draw(data));
    for (const details of container.querySelectorAll("details")) if (unfolded.has(details.id)) unfold(details);
    for (const { id, left, top } of places) document.getElementById(id)?.scrollTo(left, top);
    if (focused) document.getElementById(focused.id)?.focus({ preventScroll: true });
    return container;
  };
}

/** The browser's own event would come only after the page has shrunk and lost its place. */
function unfold(details: HTMLDetailsElement): void {
  details.open = true;
  details.dispatchEvent(new Event("toggle"));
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

export function navigation(ariaLabel: string, links: Child): HTMLElement {
  return element("nav", { className: "row", ariaLabel }, links);
}
