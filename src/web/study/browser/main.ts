import type { Action, Answers, Page, Question } from "../../../benchmarks/intbench/study/format.js";
import {
  alertBox,
  type Child,
  card,
  element,
  fill,
  form,
  RequestError,
  request,
  row,
  stack,
} from "../../browser/page.js";
import { richText } from "../../browser/rich-text.js";
import { draft, draftBox } from "./drafts.js";
import { type Act, button, showTrial, showUnder, titledCard } from "./trial.js";

const RETRY_MS = 2000;
const SLOW_MS = 3000;
const TIMEOUT_MS = 20_000;
const WAITING_MS = 15_000;

// The link is the participant's key. Someone who came from no platform gets one, which their browser keeps.
const link = new URLSearchParams(location.search);
if (!link.has("SESSION_ID") && !link.has("PROLIFIC_PID")) {
  const name = `session ${link}`;
  const session = localStorage.getItem(name) ?? crypto.getRandomValues(new BigUint64Array(2)).join("");
  localStorage.setItem(name, session);
  link.set("SESSION_ID", session);
  history.replaceState(null, "", `?${link}`);
}

const rehearsal = element("p", { className: "notice warn" }, "Rehearsal: results are marked as simulated.");
rehearsal.hidden = true;
const notice = alertBox("bad");
const content = stack();
fill(document.body, element("main", { className: "narrow stack" }, rehearsal, content, notice));

let turn = 0;

function show(page: Page): void {
  turn = page.turn;
  content.inert = false;
  rehearsal.hidden = !page.simulated;
  showScreen(content, page, (action) => void exchange(action));
  if (page.screen.kind === "waiting") setTimeout(exchange, WAITING_MS);
}

/** Sends an action, or with none just fetches the page. The server knows a repeat by its turn, so retrying is safe. */
async function exchange(action?: Action): Promise<void> {
  if (content.ariaBusy === "true") return;
  content.ariaBusy = "true";
  notice.textContent = "";
  // What is on its way can no longer be changed, so the page must not let it seem so.
  content.inert = action?.type !== "reveal";
  const slow = setTimeout(() => {
    notice.textContent ||= "The server is slow to answer. Please keep this page open: it will carry on by itself.";
  }, SLOW_MS);
  let body = action && { turn, action };
  let lasting = "";
  for (;;) {
    try {
      show(await request<Page>(`/api/page?${link}`, body, AbortSignal.timeout(TIMEOUT_MS)));
      break;
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      if (error.status === 0 || error.status === 429 || error.status >= 500) {
        notice.textContent = "The connection was interrupted. Please keep this page open: it will carry on by itself.";
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
        continue;
      }
      lasting = error.message;
      if (error.status !== 409) break;
      body = undefined;
    }
  }
  clearTimeout(slow);
  notice.textContent = lasting;
  content.inert = false;
  content.ariaBusy = "false";
}

// The second click of a double click, or a key held down, would otherwise answer the next screen unread.
addEventListener("click", (event) => event.detail > 1 && ignoreOnButton(event), true);
addEventListener("keydown", (event) => event.repeat && event.key !== "Tab" && ignoreOnButton(event), true);

function ignoreOnButton(event: Event): void {
  if (!(event.target as Element).closest("button:not(.repeatable)")) return;
  event.preventDefault();
  event.stopPropagation();
}

const RETURN = "If you came from Prolific, please return your submission there.";
const NOTES = {
  waiting: ["Please wait", "Every place is taken at the moment. This page will open the study if one comes free."],
  full: ["The study is full", `Thank you for your interest. ${RETURN}`],
  failed_check: [
    "The study ends here",
    `Some answers did not match the instructions. Thank you for your time. ${RETURN}`,
  ],
  excluded: [
    "The study ends here",
    "Your part in this study has been closed. Please contact the researcher to ask why.",
  ],
  declined: ["You are not taking part", `Nothing about you has been stored. ${RETURN}`],
} as const;

function showScreen(content: HTMLElement, { screen }: Page, act: Act): void {
  const show = (title: string, ...children: Child[]): void => showUnder(content, title, children);
  const note = (kind: keyof typeof NOTES): void => show(NOTES[kind][0], card(element("p", {}, NOTES[kind][1])));
  if (screen.kind === "trial") showTrial(content, screen, act);
  else if (screen.kind === "consent") {
    const agree = button("I agree to take part", () => act({ type: "consent" }), "primary");
    const decline = button("I do not agree", () => note("declined"));
    // Approved wording is shown exactly, with nothing read as mathematics.
    show("Consent", card(element("div", { className: "prose" }, screen.text)), row(agree, decline));
  } else if (screen.kind === "instructions") {
    show("Instructions", card(richText(screen.text)), row(button("Continue", () => act({ type: "begin" }), "primary")));
  } else if (screen.kind === "check") {
    const { isRetry, attemptsLeft, instructions, questions } = screen;
    const tries = `You have ${attemptsLeft} ${attemptsLeft === 1 ? "try" : "tries"} left to answer them all correctly.`;
    const warning = isRetry && "At least one answer was wrong. ";
    show(
      "Questions about the instructions",
      element("p", { className: isRetry ? "notice warn" : "notice" }, warning, tries),
      titledCard("Instructions", richText(instructions)),
      questionnaire(questions, { name: `check ${attemptsLeft}`, required: true }, (answers) =>
        act({ type: "check", answers }),
      ),
    );
  } else if (screen.kind === "survey") {
    const options = { name: "survey", required: false, maxLength: screen.maxAnswerLength };
    show(
      "Closing survey",
      element("p", {}, "You may skip any question. Please write nothing that identifies you."),
      questionnaire(screen.questions, options, (answers) => act({ type: "survey", answers })),
    );
  } else if (screen.kind === "finished") {
    const href = screen.completionUrl;
    const code = href && new URL(href).searchParams.get("cc");
    show(
      "Thank you",
      card(
        element("p", {}, "Your answers are saved.", !href && " You can close this page."),
        href && element("p", {}, element("a", { href }, "Complete your submission")),
        code && element("p", {}, "Your completion code is ", element("code", {}, code), "."),
        screen.code &&
          element(
            "p",
            {},
            "If you are owed a payment, give the researcher this code: ",
            element("code", {}, screen.code),
          ),
      ),
    );
  } else note(screen.kind);
}

function questionnaire(
  questions: Question[],
  { name: title, required, maxLength = 0 }: { name: string; required: boolean; maxLength?: number },
  submit: (answers: Answers) => void,
): HTMLElement {
  const ask = ({ id: name, text, choices }: Question): HTMLElement => {
    if (!choices) {
      const [box, tooLong] = draftBox(`${title} ${name}`, maxLength);
      box.name = name;
      return card(element("label", { className: "stack" }, element("strong", {}, text), box), tooLong);
    }
    const chosen = draft(`${title} ${name}`);
    const options = choices.map((value) => {
      const state = { checked: value === chosen.get(), onchange: () => chosen.set(value) };
      const radio = element("input", { type: "radio", name, value, required, ...state });
      return element("label", { className: "choice" }, radio, value);
    });
    const legend = element("legend", {}, element("strong", {}, text));
    return element("div", { className: "card" }, element("fieldset", {}, legend, options));
  };
  const whole: HTMLFormElement = form(
    "stack",
    () => submit(Object.fromEntries([...new FormData(whole)].filter(([, answer]) => answer !== "")) as Answers),
    questions.map(ask),
    row(element("button", { className: "primary" }, "Submit")),
  );
  return whole;
}

void exchange();
