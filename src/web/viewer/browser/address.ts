// The address holds the whole state of the page, so every view can be linked to and the Back button works.
import { type Child, element, type Properties } from "../../browser/element.js";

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
  return parameters.size > 0 ? `/?${parameters}` : "/";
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
