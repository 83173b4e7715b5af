import {
  alertBox,
  badge,
  card,
  element,
  fill,
  form,
  muted,
  onShortcut,
  pressByKey,
  request,
  row,
  stack,
  storedImage,
} from "../../browser/page.js";
import { richText } from "../../browser/rich-text.js";
import type { Question, Raters, Sheet } from "../replies.js";

/** What undoing an answer restores. */
type Step = { question: string; label: string | null };

const TIMEOUT_MS = 15_000;

const addressOf = (query: Record<string, string>): string => `/?${new URLSearchParams(query)}`;

/** With `settling`, the sheets are those on which raters disagree, and an answer settles its question. */
function labelAs(rater: string, settling: boolean): void {
  const view = settling ? "disagreements" : "own";
  let sheet: Sheet | undefined;
  let queue = Promise.resolve();
  let failed: (() => Promise<void>) | undefined;
  const steps: Step[] = [];
  const status = element("p", { className: "muted", role: "status" });
  const fault = alertBox("bad");
  const finished = element("p", { className: "notice good" });
  const material = element("div", {
    className: "card stack material",
    tabIndex: 0,
    role: "region",
    ariaLabel: "To read",
  });
  const questions = stack();
  const previous = action("Previous", "p", () => open((sheet?.position ?? 2) - 1));
  const next = action("Next", "n", goOn);
  const undo = action("Undo", "u", undoStep);

  const number = element("input", { type: "number", min: "1", required: true, ariaLabel: "Sheet number" });
  // What is typed replaces the present number.
  number.onclick = () => number.select();
  const jump = form("row jump", () => enqueue(() => open(number.valueAsNumber)), number, element("button", {}, "Go"));
  const again = element("button", { onclick: tryAgain, ariaKeyShortcuts: "r" }, "Try again ", element("kbd", {}, "r"));

  /**
   * Requests go one at a time, in the order asked. After a failure nothing is taken until the rater tries again,
   * since the keys that follow were meant for a page that never came.
   */
  function enqueue(work: () => Promise<void>): void {
    queue = queue.then(async () => {
      if (failed) return;
      try {
        await work();
      } catch (error) {
        failed = work;
        fill(fault, (error as Error).message, " Nothing more is taken until you try again or reload. ", again);
        questions.inert = true;
      }
    });
  }

  function tryAgain(): void {
    const work = failed;
    failed = undefined;
    fill(fault);
    questions.inert = false;
    if (work) enqueue(work);
  }

  /** A double click's second half would land on whatever the first brought there, such as the next question. */
  function onSingleClick(work: () => Promise<void>): (event: MouseEvent) => void {
    return ({ detail }) => (detail > 1 ? undefined : enqueue(work));
  }

  function action(text: string, key: string, work: () => Promise<void>): HTMLButtonElement {
    const properties = { onclick: onSingleClick(work), ariaKeyShortcuts: key, disabled: true };
    return element("button", properties, text, " ", element("kbd", {}, key));
  }

  function fetchSheet(which: Record<string, string>): Promise<Sheet | null> {
    const query = new URLSearchParams({ rater, view, ...which });
    return request(`/api/sheet?${query}`, undefined, AbortSignal.timeout(TIMEOUT_MS));
  }

  async function open(position?: number): Promise<void> {
    const found = await fetchSheet(position ? { position: String(position) } : {});
    if (found) show(found);
    else fill(main, card(element("p", {}, "Raters agree on every question that you can see so far.")));
  }

  function show(found: Sheet): void {
    sheet = found;
    const draw = (asked: Question): HTMLElement =>
      drawQuestion(asked, (choice) => onSingleClick(() => answer(asked, choice)));
    fill(questions, sheet.questions.map(draw));
    update(sheet);
    focusOn(Math.max(0, firstUnanswered(sheet)), { preventScroll: true });
    showMaterial(material, sheet);
  }

  /** After the last sheet comes the first that was passed over. */
  function goOn(): Promise<void> {
    return open(sheet && sheet.position < sheet.total ? sheet.position + 1 : undefined);
  }

  async function save(question: string, label: string | null): Promise<Sheet> {
    const body = { rater, view, question, label };
    return request<Sheet>("/api/label", body, AbortSignal.timeout(TIMEOUT_MS)).catch((error: Error) => {
      throw new Error(`That answer is not saved. ${error.message}`);
    });
  }

  /** Marks the answers that the server holds, which another tab may have changed. */
  function adopt(stored: Sheet): void {
    if (!sheet || String(sheet.questions.map(({ id }) => id)) !== String(stored.questions.map(({ id }) => id))) {
      show(stored);
      return;
    }
    const kept = sheet.questions.map((asked, index) => Object.assign(asked, stored.questions[index]));
    sheet = { ...stored, questions: kept };
    update(sheet);
  }

  async function answer(asked: Question, label: string): Promise<void> {
    if (!sheet?.questions.includes(asked)) return;
    const step = { question: asked.id, label: asked.label };
    adopt(await save(asked.id, label));
    if (step.label !== label) steps.push(step);
    update(sheet);
    const following = firstUnanswered(sheet);
    if (following >= 0) focusOn(following);
    else next.focus();
  }

  async function undoStep(): Promise<void> {
    const step = steps.at(-1);
    if (!step) return;
    const stored = await save(step.question, step.label);
    steps.pop();
    show(stored);
    focusOn(stored.questions.findIndex(({ id }) => id === step.question));
  }

  /** A tab that comes back into use catches up. If that fails, the next answer reports the fault. */
  async function refresh(): Promise<void> {
    const question = sheet?.questions[0]?.id;
    const stored = question && (await fetchSheet({ question }).catch(() => null));
    if (stored) adopt(stored);
  }
  addEventListener("focus", () => enqueue(refresh));

  function focusOn(index: number, options?: FocusOptions): void {
    (questions.children[index] as HTMLElement | undefined)?.focus(options);
  }

  function update({ position, total, done, firstOpen, questions: asked }: Sheet): void {
    for (const [index, { label }] of asked.entries()) {
      for (const button of questions.children[index]?.querySelectorAll("button") ?? []) {
        button.ariaPressed = String(button.value === label);
      }
    }
    status.textContent = `${rater} · number ${position} of ${total} · ${done} done`;
    finished.textContent =
      firstOpen === null ? `You have ${settling ? "settled" : "labelled"} everything. Thank you.` : "";
    Object.assign(number, { max: String(total), value: String(position) });
    previous.disabled = position === 1;
    next.disabled = position === total && (firstOpen ?? position) === position;
    next.className = asked.every(({ label }) => label !== null) ? "primary" : "";
    undo.disabled = steps.length === 0;
  }

  onShortcut((key) => {
    if (!CHOICE_KEYS.includes(key)) return pressByKey(key);
    // The question is found when the key's turn comes, so that quick presses answer successive questions.
    let asked: Question | undefined;
    enqueue(async () => {
      const focused = [...questions.children].findIndex((question) => question.contains(document.activeElement));
      asked ??= sheet?.questions[focused >= 0 ? focused : firstUnanswered(sheet)];
      const label = asked?.choices[CHOICE_KEYS.indexOf(key)];
      if (asked && label !== undefined) await answer(asked, label);
    });
    return true;
  });

  const controls = element("div", { className: "controls stack" }, fault, finished, row(previous, undo, next));
  const main = element("main", { className: "columns" }, material, stack(questions, controls));
  const otherView = settling
    ? element("a", { href: addressOf({ rater }) }, "Your own labels")
    : element("a", { href: addressOf({ rater, view: "disagreements" }) }, "Disagreements");
  const title = element("h1", {}, settling ? "Disagreements" : "Labelling");
  fill(
    document.body,
    element("header", {}, title, status, otherView, element("a", { href: "/" }, "Change rater"), jump),
    main,
  );
  enqueue(open);
}

const firstUnanswered = ({ questions }: Sheet): number => questions.findIndex(({ label }) => label === null);

/** A line in capitals that opens a paragraph. */
const HEADING = /(?:^|\n\n)([A-Z][A-Z' ]{3,30})\n/;

/** Shows what there is to read. Its last part is the one in question, so the end of a long lesson comes into view. */
function showMaterial(pane: HTMLElement, { material, images }: Sheet): void {
  const parts = material
    .split(HEADING)
    .map((text, index) => (index % 2 ? element("h3", {}, text) : text && richText(text)));
  fill(pane, images.map(storedImage), parts);
  pane.scrollTop = 0;
  scrollTo(0, 0);
  const last = pane.querySelector(":scope > h3:last-of-type");
  if (last && images.length === 0 && last.getBoundingClientRect().bottom > innerHeight) {
    const scroller = pane.scrollHeight > pane.clientHeight ? pane : window;
    scroller.scrollBy(0, last.getBoundingClientRect().top - innerHeight / 2);
  }
}

const CHOICE_KEYS = [..."1234567890"];

/** A question with a button for each choice. Where it has a line that describes each, the lines go on the buttons. */
function drawQuestion(
  { question, choices, votes }: Question,
  onChoice: (choice: string) => (event: MouseEvent) => void,
): HTMLElement {
  const lines = question.split("\n");
  const described = choices.map((choice) => lines.find((line) => line.startsWith(`${choice} (`)));
  const isDescribed = described.every((line) => line !== undefined);
  const buttons = choices.map((choice, index) => {
    const key = CHOICE_KEYS[index];
    const text = (isDescribed && described[index]?.slice(choice.length).replace(/^ \((.*?)\):/, "$1:")) || choice;
    const voters = votes?.flatMap(({ rater, label }) => (label === choice ? rater : [])).join(", ");
    const hint = key && element("kbd", { ariaHidden: "true" }, key);
    return element("button", { value: choice, onclick: onChoice(choice) }, hint, " ", text, voters && badge(voters));
  });
  const asked = isDescribed ? lines.filter((line) => !described.includes(line)).join("\n") : question;
  return element(
    "fieldset",
    { className: "card", tabIndex: -1 },
    element("legend", {}, richText(asked)),
    element("div", { className: isDescribed ? "described" : "row" }, buttons),
  );
}

async function askName(): Promise<void> {
  const { raters, begun } = await request<Raters>("/api/raters");
  const input = element("input", { id: "name", required: true, maxLength: 60, autocomplete: "off" });
  const start = (): void => location.assign(addressOf({ rater: input.value }));
  const links = (raters.length > 0 ? raters : begun).map((rater) =>
    element("li", {}, element("a", { href: addressOf({ rater }) }, rater)),
  );
  const nameField = [element("label", { htmlFor: "name" }, "Your name"), input];
  const button = element("button", { className: "primary" }, "Start");
  const chooser = [
    links.length > 0 && element("ul", {}, links),
    raters.length === 0 && form("row", start, nameField, button),
  ];
  const about =
    "You will read a random sample, and answer questions about each piece. You are not told who wrote it or how it " +
    "was scored. Work in order, and stop whenever you like: each answer is saved at once, under your name.";
  fill(
    document.body,
    element("header", {}, element("h1", {}, "Labelling")),
    element("main", { className: "narrow" }, card(element("h2", {}, "Who is labelling?"), chooser, muted(about))),
  );
  input.focus();
}

const query = new URLSearchParams(location.search);
const rater = query.get("rater");
if (rater) labelAs(rater, query.get("view") === "disagreements");
else askName();
