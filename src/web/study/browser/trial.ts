import type { Action, TrialScreen } from "../../../benchmarks/intbench/study/format.js";
import { alertBox, badge, type Child, card, element, fill, form, row } from "../../browser/page.js";
import { richText } from "../../browser/rich-text.js";
import { type Draft, draft, draftBox } from "./drafts.js";
import { pointPicker } from "./point-picker.js";

export function showTrial(content: HTMLElement, trial: TrialScreen, act: Act): void {
  const title = `${trial.practice ? "Practice" : "Problem"} ${trial.number} of ${trial.of}`;
  let work = content.querySelector<HTMLElement>(".work");
  // Within a trial only the work changes, so the page keeps its place.
  if (!work || work.dataset.trial !== title) {
    work = element("div", { className: "work stack" });
    const problem = titledCard("Problem", richText(trial.question));
    const solution = titledCard("Solution", richText(trial.reference));
    const beside = element("div", { className: "problem stack", tabIndex: 0 }, problem, solution);
    showUnder(content, title, element("div", { className: "trial stack" }, beside, work));
  }
  work.dataset.trial = title;
  if (trial.shown === null) {
    fill(work, row(button("I have read the problem and the solution", () => act({ type: "acknowledge" }), "primary")));
  } else if (openDraft(work).get() === String(trial.shown.length)) {
    showMessageBox(work, { ...trial, shown: trial.shown }, act);
  } else showReasoning(work, { ...trial, shown: trial.shown }, act);
}

/** While the message box is open, the length of the reasoning that its author saw. */
const openDraft = (work: HTMLElement): Draft => draft(`${work.dataset.trial} open`);

const isWaiting = (work: HTMLElement): boolean => work.closest("[aria-busy=true]") !== null;

type Reading = TrialScreen & { shown: string };

function showReasoning(work: HTMLElement, trial: Reading, act: Act): void {
  const { condition, finished } = trial;
  openDraft(work).set("");
  const isStandard = condition === "standard";
  const reveal = (): void => act({ type: "reveal" });
  const write = (): void => showMessageBox(work, trial, act);
  const key = (name: string): Child => isStandard && element("kbd", { ariaHidden: "true" }, name);
  const reasoning = Object.assign(reasoningCard(trial, richText(trial.shown)), { tabIndex: -1 });
  const more = !finished && button(["Show more", key("→")], reveal, "repeatable");
  const controls = row(
    more,
    // In the place of "Show more" stands the harmless choice, for a click too many.
    button(["Write a message", key("Space")], write),
    finished && button("Send no message", () => act({ type: "stay_silent" })),
  );
  fill(work, reasoning, controls);
  document.onkeydown = (event) => {
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey);
    if (!isStandard || !controls.isConnected || !isPlain) return;
    // Space still presses any other button that has the focus.
    const opens = event.key === " " && (event.target === more || !(event.target instanceof HTMLButtonElement));
    if (!opens && event.key !== "ArrowRight") return;
    event.preventDefault();
    // A message written while more is on its way would arrive at a point that its author has not seen.
    if (event.repeat || isWaiting(work)) return;
    if (opens) write();
    else if (!finished) reveal();
  };
  reasoning.focus({ preventScroll: true });
  (isStandard ? controls : reasoning).scrollIntoView({ block: "nearest" });
}

function showMessageBox(work: HTMLElement, trial: Reading, act: Act): void {
  openDraft(work).set(String(trial.shown.length));
  const point = draft(`${work.dataset.trial} point`);
  const picker = trial.condition === "oracle" ? pointPicker(trial.shown, point) : undefined;
  const [box, tooLong] = draftBox(`${work.dataset.trial} message`, trial.maxMessageLength);
  const hint = alertBox("warn");
  work.oninput = () => fill(hint);
  const cancel = (): void => showReasoning(work, trial, act);
  const send = (): void => {
    const [message, position] = [box.value.trim(), picker?.position()];
    if (position === 0) hint.textContent = "Choose the point at which the student receives your message.";
    else if (message === "") hint.textContent = "Write a message, or go back.";
    else act({ type: "intervene", message, position });
  };
  const message = form(
    "stack",
    send,
    element("label", { className: "stack" }, element("strong", {}, "Your message to the student"), box),
    tooLong,
    hint,
    row(element("button", { className: "primary" }, "Send message"), button("Go back", cancel)),
  );
  fill(work, reasoningCard(trial, picker?.view ?? richText(trial.shown)), message);
  document.onkeydown = ({ key }) => void (key === "Escape" && message.isConnected && !isWaiting(work) && cancel());
  (picker?.slider ?? box).focus();
}

function reasoningCard({ finished, hindsight }: Reading, body: HTMLElement): HTMLElement {
  const verdict = hindsight?.correct ? badge("Correct", "good") : badge("Incorrect", "bad");
  return titledCard(
    "The student's reasoning",
    body,
    hindsight
      ? [row(element("h3", {}, "Final answer"), verdict), richText(hindsight.answer || "(none given)")]
      : finished && element("p", { className: "notice" }, "The student has finished."),
  );
}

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
