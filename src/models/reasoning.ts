import type { Reply } from "./model.js";

/** Moves inline `<think>` text out of the answer. Some chat templates open the tag themselves. */
export function separateReasoning(reply: Reply): Reply {
  const opening = reply.text.match(/^\s*<think>/)?.[0];
  const end = reply.text.indexOf("</think>");
  if (end < 0) return opening ? { ...reply, text: "", reasoning: reply.text, fault: "truncated" } : reply;
  const reasoning = reply.text.slice(opening?.length ?? 0, end);
  // A pair of tags further in is being quoted.
  if (!opening && reasoning.includes("<think>")) return reply;
  return {
    ...reply,
    text: reply.text.slice(end + "</think>".length).trimStart(),
    reasoning: (reply.reasoning ?? "") + reasoning.trim(),
  };
}
