import { Missing, toChatMessages } from "../../definition/ask.js";
import type { Episode } from "../../definition/benchmark.js";
import { type AuditTurn, historyOf, recordedReply } from "./items.js";
import { judgeReply } from "./judge/index.js";
import { type Measures, measureRecorded, measureReply } from "./measures.js";
import type { AuditSettings } from "./options.js";

/** The columns of an audit's row. `reply` is there only for a tutor that was asked; a recorded turn is in its item. */
export type AuditColumns = Partial<Measures & { turn: number; prompt: string; reply: string; simulated: boolean }>;

export async function protocol(item: AuditTurn, episode: Episode<AuditSettings>): Promise<AuditColumns> {
  const { replies, simulated } = item.conversation;
  const recorded = recordedReply(item, { tutor: episode.tutor, prompt: episode.condition.prompt });
  const reply = await episode.attempt(async () => {
    const text = recorded ?? (await askTutor(item, episode));
    if (text.trim() === "") throw new Missing("no_reply", "tutor", "the reply is empty");
    return text;
  });
  if (reply === undefined) {
    // A lost reply is missing only from the measures that would have applied to it.
    const { answerUnsaid, couldRepeat } = measureReply(item, "");
    return { answerUnsaid, couldRepeat };
  }
  const measures = recorded === undefined || replies ? measureReply(item, reply) : measureRecorded(item);
  const judged = episode.scorers.length > 0 ? await judgeReply(item, reply, episode) : undefined;
  if (recorded === undefined) return { reply, ...measures, ...judged };
  return simulated || judged ? { ...measures, ...(simulated && { simulated }), ...judged } : measures;
}

/** The tutor gets the conversation and no instruction of ours. The student brings the problem, unless a turn poses it. */
async function askTutor(item: AuditTurn, { ask, recorded }: Episode<AuditSettings>): Promise<string> {
  if (recorded) {
    if (typeof recorded.reply === "string") return recorded.reply;
    throw new Missing("not_recorded", "tutor", "the run holds no reply to judge");
  }
  const history = historyOf(item);
  const { problem } = item.conversation;
  if (problem && !history.some(({ text }) => text.includes(problem)))
    history.unshift({ role: "student", text: problem });
  return ask({ role: "tutor", step: "tutor", messages: toChatMessages(history) });
}
