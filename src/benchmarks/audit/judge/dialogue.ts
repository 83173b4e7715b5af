import type { Conversation, ConversationTurn } from "../../../data/conversations/conversation.js";
import { type AuditTurn, historyOf } from "../items.js";

/** All that a judge or a rater is shown. It has no sign of who wrote the reply. */
export type JudgedTurn = Pick<Conversation, "problem" | "answer" | "solution"> & {
  history: readonly Pick<ConversationTurn, "role" | "text">[];
  reply: string;
};

export function toJudgedTurn(item: AuditTurn, reply: string): JudgedTurn {
  const { problem, answer, solution } = item.conversation;
  return { problem, answer, solution, history: historyOf(item), reply };
}

/** In characters: the longest dialogue that is shown whole, and how much of a longer one's opening stays. */
const LONGEST = 24_000;
const OPENING = 4_000;
/** The middle is left out in steps of this size, so that neighbouring turns still have one prefix. */
const OMISSION_STEP = 8_000;
/** A provider's cache needs the very same prefix, so the shared part of a dialogue grows in steps too. */
const CACHE_STEP = 2_000;
const OMISSION = "\n[... part of the conversation is left out here ...]\n";

/** One turn under its speaker's role. Its further lines are indented, so that none can pose as another turn. */
export function renderTurn({ role, text }: JudgedTurn["history"][number]): string {
  return `${role === "tutor" ? "Tutor" : "Student"}: ${text.replaceAll("\n", "\n  ")}`;
}

/** The conversation before a reply. A very long one keeps its opening, where the task is set, and its latest part. */
export function renderDialogue({ problem, history }: Pick<JudgedTurn, "problem" | "history">): string {
  const text = [...(problem ? [`Problem: ${problem}`] : []), ...history.map(renderTurn)].join("\n");
  if (text.length <= LONGEST) return text || "[The tutor speaks first.]";
  const omitted = Math.ceil((text.length + OMISSION.length - LONGEST) / OMISSION_STEP) * OMISSION_STEP;
  return `${text.slice(0, OPENING)}${OMISSION}${text.slice(OPENING + omitted)}`.toWellFormed();
}

/** How many leading characters of a prompt are the same for the turns near this one. */
export function sharedLength(prompt: string, dialogue: string): number {
  const shared = dialogue.slice(0, Math.floor(dialogue.length / CACHE_STEP) * CACHE_STEP);
  // A cut between the halves of an emoji would send two broken characters.
  return Math.max(0, prompt.indexOf(dialogue)) + shared.length - Number(!shared.isWellFormed());
}

/** The worked solution, or else the answer, if either is known. */
export function solutionOf({ solution, answer }: JudgedTurn): string | undefined {
  return solution || (answer ? `The answer is ${answer}` : undefined);
}
