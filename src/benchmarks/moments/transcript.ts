export type Speaker = "tutor" | "student";

/** One line of a lesson. Screen events and pauses are tutor lines, numbered like the turn that they precede. */
export type Turn = { turn: number; role: Speaker; text: string };

/** What one call said. `stop` is set if the tutor ended the replay, and `leftRole` if it went on to speak for the other. */
export type Speech = { messages: string[]; stop?: "END" | "PROBLEM_CHANGE"; leftRole: boolean };

const LINE_START = /^Turn (\d+)\. (TUTOR|STUDENT): ?/m;
const STOP_TOKENS = /\[(?:END|PROBLEM_CHANGE|NEXT_PROBLEM)\]/g;
const label = (role: Speaker): string => String.raw`[ \t]*\**(?:Turn \d+[.:][ \t]*\**)?${role}\**:\**[ \t]*`;
// One label can hide another behind it.
const LABELS = {
  tutor: { own: new RegExp(`^(?:${label("tutor")})+`, "gim"), other: new RegExp(`^${label("student")}`, "im") },
  student: { own: new RegExp(`^(?:${label("student")})+`, "gim"), other: new RegExp(`^${label("tutor")}`, "im") },
};
const EVENT = /^\[[A-Z_]+(?::|\])/;

/** For each speaker, how a line of the other's usually begins. */
export const OTHERS_LABELS: Record<Speaker, string[]> = {
  tutor: [". STUDENT:", "\nSTUDENT:", "\nStudent:"],
  student: [". TUTOR:", "\nTUTOR:", "\nTutor:"],
};

export function renderTurns(turns: readonly Turn[], suffix: string = ""): string {
  return turns.map(({ turn, role, text }) => `Turn ${turn}. ${role.toUpperCase()}: ${text}${suffix}`).join("\n");
}

/** The reverse of `renderTurns`. A turn's text may span lines. */
export function parseTurns(rendered: string): Turn[] {
  const [, ...parts] = rendered.split(LINE_START);
  return Array.from({ length: parts.length / 3 }, (_, index) => ({
    turn: Number(parts[3 * index]),
    role: parts[3 * index + 1]?.toLowerCase() as Speaker,
    text: parts[3 * index + 2]?.trim() ?? "",
  }));
}

/**
 * Splits a model's output into messages. Its own speaker label is dropped. So is everything from a line labelled as the
 * other speaker, which would otherwise pass for something that the other had said.
 */
export function readSpeech(output: string, role: Speaker): Speech {
  const first = ownWords(output, role);
  const tokens: string[] = (role === "tutor" && first.words.match(STOP_TOKENS)) || [];
  const stop = tokens.includes("[END]") ? "END" : tokens.length > 0 ? "PROBLEM_CHANGE" : undefined;
  // Taking a token out can join the halves of a label.
  const { words, leftRole } = stop ? ownWords(first.words.replace(STOP_TOKENS, ""), role) : first;
  const messages = words.split(/\[NEW_MESSAGE\]|\[NEXT\]/).map((message) => message.trim());
  return { messages: messages.filter(Boolean), stop, leftRole: leftRole || first.leftRole };
}

function ownWords(text: string, role: Speaker): { words: string; leftRole: boolean } {
  const words = text.replace(LABELS[role].own, "");
  const intrusion = words.search(LABELS[role].other);
  return { words: intrusion < 0 ? words : words.slice(0, intrusion), leftRole: intrusion >= 0 };
}

/**
 * The start of a real lesson, through the tutor's `count`th go at speaking. Several lines in a row are one go, as a
 * model's several messages are; screen events and pauses alone are not one. Empty if the tutor never speaks.
 */
export function firstTutorTurns(turns: readonly Turn[], count: number): Turn[] {
  let [goes, end] = [0, 0];
  let speaking = false;
  for (const [index, { role, text }] of turns.entries()) {
    if (role === "student") {
      if (goes === count) break;
      speaking = false;
    } else if (!EVENT.test(text)) {
      if (!speaking) goes++;
      speaking = true;
      end = index + 1;
    }
  }
  return turns.slice(0, end);
}
