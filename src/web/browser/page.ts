// What every page uses: elements, keys and requests. A string child is always text, never markup.
// False, null and undefined are left out:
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

/** Makes elements that differ only in their children. */
const withClass =
  (tag: "div" | "p", className: string) =>
  (...children: Child[]): HTMLElement =>
    element(tag, { className }, children);

export const stack = withClass("div", "stack");
export const row = withClass("div", "row");
export const spread = withClass("div", "row spread");
export const card = withClass("div", "card stack");
export const muted = withClass("p", "muted");

export function badge(text: string, tone: string = ""): HTMLElement {
  return element("span", { className: `badge ${tone}` }, text);
}

/** A place for messages, which a screen reader announces. It is hidden while it is empty. */
export function alertBox(tone: "bad" | "warn", ...children: Child[]): HTMLElement {
  return element("p", { className: `notice ${tone}`, role: "alert" }, children);
}

/** A form that calls `submit` and stays on the page. */
export function form(className: string, submit: () => void, ...children: Child[]): HTMLFormElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit();
  };
  return element("form", { className, onsubmit }, children);
}

export function storedImage(file: string): HTMLElement {
  return element("img", { src: `./images/${encodeURIComponent(file)}`, alt: "The image in this item" });
}

/** Runs `act` for a plain key press outside a field. It returns whether it took the key. */
export function onShortcut(act: (key: string) => boolean): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, select, textarea");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (act(event.key.toLowerCase())) event.preventDefault();
  });
}

/** Presses the enabled element whose `ariaKeyShortcuts` is this key, and returns whether there is one. */
export function pressByKey(key: string): boolean {
  const candidates = document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]:enabled, a[aria-keyshortcuts]");
  const target = [...candidates].find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === key);
  if (target instanceof HTMLInputElement) target.focus();
  else target?.click();
  return target !== undefined;
}

/** The message is for the person at the page. `status` is 0 if the server could not be reached. */
export class RequestError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Asks the page's own server: `await request<Reply>("/api/next")`, or with a second argument, a POST of JSON. */
export async function request<Reply>(path: string, body?: unknown, signal?: AbortSignal): Promise<Reply> {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response: Response;
  let reply: unknown;
  try {
    response = await fetch(path, { ...(body !== undefined && post), signal });
    reply = await response.json();
  } catch {
    throw new RequestError("The server cannot be reached.", 0);
  }
  if (!response.ok) throw new RequestError((reply as { error: string }).error, response.status);
  return reply as Reply;
}
