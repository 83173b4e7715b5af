import { parseIfJson } from "../support/text-file.js";
import type { Reply } from "./model.js";

/** What open models put before and after their reasoning, where the server does not take it out. */
const MARKS: [opening: string, closing: string][] = [
  ...["think", "thinking", "thought", "seed:think"].map((tag): [string, string] => [`<${tag}>`, `</${tag}>`]),
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|begin_of_thought|>", "<|end_of_thought|>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis<|message|>", "<|channel|>final"],
];
/** gpt-oss, from a server that drops special tokens. "analysis" alone is an ordinary word. */
const BARE_CHANNELS = /^\s*analysis(?=[A-Z])(.*?)assistantfinal(.*)/s;
const BEFORE_ANSWER =
  /^\s*(<\|start\|>assistant)?(<\|channel\|>final)?( ?<\|constrain\|>\w+)?(<\|message\|>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)/;
const AFTER_ANSWER = /(<\|return\|>|<\|end\|>|<\|end_of_solution\|>|<\|END_RESPONSE\|>)\s*$/;

type Split = { thought: string; rest?: string };

/** Moves inline reasoning out of the answer. Reasoning that never ends makes the reply truncated. */
export function separateReasoning(reply: Reply): Reply {
  const thoughts: string[] = [];
  let { text } = reply;
  // A server that has taken reasoning out has found the end of it too.
  let split = afterOpening(text) ?? (reply.reasoning ? undefined : withoutOpening(text));
  while (split) {
    if (split.rest === undefined)
      return { ...reply, text: "", reasoning: reply.text, fault: reply.fault ?? "truncated" };
    thoughts.push(split.thought.replace(/<\|end\|>(<\|start\|>assistant)?\s*$/, "").trim());
    text = split.rest.trimStart();
    split = afterOpening(text);
  }
  if (BEFORE_ANSWER.test(text)) text = text.replace(BEFORE_ANSWER, "").replace(AFTER_ANSWER, "").trim();
  if (text === reply.text) return reply;
  return { ...reply, text, reasoning: [reply.reasoning, ...thoughts].filter(Boolean).join("\n") || undefined };
}

function afterOpening(whole: string): Split | undefined {
  const text = whole.trimStart().replace(/^<\|start\|>assistant/, "");
  const [opening, closing = ""] = MARKS.find(([mark]) => text.startsWith(mark)) ?? [];
  if (!opening) return undefined;
  const end = endOfThought(text, closing) ?? text.indexOf(closing);
  return end < 0
    ? { thought: text }
    : { thought: text.slice(opening.length, end), rest: text.slice(end + closing.length) };
}

/** Some chat templates write the opening mark themselves, so the reply has only the closing one. */
function withoutOpening(text: string): Split | undefined {
  const [, thought, rest] = text.match(BARE_CHANNELS) ?? [];
  if (thought !== undefined) return { thought, rest };
  for (const [opening, closing] of MARKS) {
    const end = endOfThought(text, closing);
    // A pair of marks further in is being quoted.
    if (end === undefined || text.slice(0, end).includes(opening)) continue;
    return { thought: text.slice(0, end), rest: text.slice(end + closing.length) };
  }
  return undefined;
}

/** Where the first closing mark is that ends a thought, as against one that a sentence, code or JSON mentions. */
function endOfThought(text: string, closing: string): number | undefined {
  for (let at = text.indexOf(closing); at >= 0; at = text.indexOf(closing, at + 1)) {
    const [before, after] = [text.slice(0, at), text.slice(at + closing.length)];
    const isQuoted = /[`"'“‘(]$/.test(before) && /^[`"'”’)]/.test(after);
    const isInSentence =
      /\S[ \t]+$/.test(before.slice(-40)) && !/^[ \t]*\r?\n\s*\n/.test(after) && !/[.!?}]\s+$/.test(before.slice(-40));
    const isInCode = before.split("```").length % 2 === 0 && after.split("```").length % 2 === 0;
    if (!(isQuoted || isInSentence || isInCode || parseIfJson(text) !== undefined)) return at;
  }
  return undefined;
}
