// Builds elements. A string child is always text, never markup; false, null and undefined are left out:
//
//   element("button", { className: "primary", onclick: save, ariaPressed: "true" }, "Save ", count > 0 && `(${count})`)
//   fill(document.body, element("main", {}, rows.map(showRow)));

export type Child = Node | string | number | false | null | undefined | readonly Child[];

/** An element's own properties, such as `className`, `onclick` or `ariaLabel`, except those that take markup. */
export type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML" | "srcdoc" | "style">
>;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Properties<Tag> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const created = document.createElement(tag);
  // Children first: a select takes its value only once it has options.
  fill(created, children);
  return Object.assign(created, properties);
}

/** Replaces what an element holds. */
export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  append(parent, children);
}

function append(parent: Element, child: Child): void {
  if (child === false || child === null || child === undefined) return;
  if (typeof child !== "object") parent.append(String(child));
  else if (child instanceof Node) parent.append(child);
  else for (const each of child) append(parent, each);
}
