import {
  type Conversation,
  type ConversationOptions,
  LEFT_OUT,
  type LeftOutReason,
} from "../../data/conversations/conversation.js";
import { readConversations } from "../../data/conversations/read-conversations.js";
import { standIns } from "../../data/conversations/stand-ins.js";
import type { WithOtherColumns } from "../../data/tables/other-columns.js";
import type { Configuration, LoadOptions, RecordedTutor } from "../../definition/benchmark.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { packageFile } from "../../support/package-file.js";

/** The name of a tutor that the data does not name. */
export const RECORDED = "recorded";

/** What a run keeps of a conversation. All of its turns' items share this one object. */
export type Dialogue = Pick<
  Conversation,
  "id" | "replies" | "problem" | "answer" | "solution" | "student" | "tutor" | "cluster"
> & {
  turns: { role: "tutor" | "student"; text: string }[];
  /** Set on the starter conversations, which a model wrote. */
  simulated?: true;
};

/** A point in a conversation at which the tutor spoke. */
export type AuditTurn = WithOtherColumns & {
  /** The conversation's id, "#" and `turn`. */
  id: string;
  /** Which of the tutor's turns it is, counted from 1. */
  turn: number;
  /** How many turns, of any speaker, come before it. */
  at: number;
  conversation: Dialogue;
};

const STARTER = "data/starter/audit.jsonl";

/** How the data is read. */
type Reading = ConversationOptions & { roster?: string };

/** The tutor's turns in a file or folder of conversations. With no path, those of the starter log. */
export async function readTurns(
  path: string | undefined,
  { settings = {}, onLeftOut = () => undefined }: LoadOptions = {},
  { roster, ...reading }: Reading = {},
): Promise<AuditTurn[]> {
  if (settings.hasRoster && roster === undefined) {
    throw new InputError("this run replaces the names on a roster, so give `roster` whenever you give `data`");
  }
  const hideNames = await standIns({ roster, keepNames: settings.keepNames === true });
  const items: AuditTurn[] = [];
  for await (const given of readConversations(path ?? packageFile(STARTER), reading)) {
    const read = hideNames(given);
    for (const [kind, count] of Object.entries(read.leftOut)) onLeftOut(LEFT_OUT[kind as LeftOutReason], count);
    // These are MathTutorBench's Bridge items. Their teachers saw a problem on a whiteboard, and its models did not.
    if (read.replies && !read.problem) {
      onLeftOut("sets of replies to a dialogue whose problem is not given", 1);
      continue;
    }
    const conversation = toDialogue(read, path === undefined);
    const points = read.turns.flatMap(({ role }, at) => (role === "tutor" ? at : []));
    if (read.replies) points.push(read.turns.length);
    if (points.length === 0) onLeftOut("conversations in which the tutor never speaks", 1);
    const first = read.replies || settings.turns === "last" ? Math.max(0, points.length - 1) : 0;
    if (first > 0 && !read.replies) onLeftOut("tutor turns before a conversation's last", first);
    const columns = read.student === undefined ? read.otherColumns : { student: read.student, ...read.otherColumns };
    for (let turn = first + 1; turn <= points.length; turn++) {
      const at = points[turn - 1] as number;
      const own = read.turns[at]?.otherColumns;
      items.push({
        id: `${read.id}#${turn}`,
        turn,
        at,
        conversation,
        otherColumns: own ? { ...columns, ...own } : columns,
      });
    }
  }
  if (items.length === 0) {
    throw new InputError("no tutor speaks in these conversations; name the tutor with `tutorSpeaker`", {
      path: `${path}`,
    });
  }
  return items;
}

/**
 * Replies made elsewhere, with the stand-ins of the conversations that they answer. Their ids may be the data's or the
 * run's. A run holds no name, so the data is read again; throws an `InputError` without it.
 */
export async function hideNamesInReplies(
  texts: Map<string, string>,
  { data, areHeld, settings }: Parameters<Required<Configuration<unknown>>["adaptReplies"]>[1],
  { roster, ...reading }: Reading,
): Promise<Map<string, string>> {
  if (settings.keepNames) return texts;
  if (areHeld) throw new InputError("give `data` too, so that the names in these replies can be replaced");
  const hideNames = await standIns({ roster });
  const byConversation = groupBy([...texts], ([id]) => id.replace(/#\d+$/, ""));
  const hidden = new Map(texts);
  for await (const given of readConversations(data ?? packageFile(STARTER), reading)) {
    const { id } = hideNames(given);
    const own = [...new Set([given.id, id])].flatMap((key) => byConversation.get(key) ?? []);
    if (own.length === 0) continue;
    const { replies = [] } = hideNames({ ...given, replies: own.map(([item, text]) => ({ tutor: item, text })) });
    for (const [item] of own) hidden.delete(item);
    for (const { tutor: item, text } of replies) hidden.set(id + (/#\d+$/.exec(item)?.[0] ?? ""), text);
  }
  return hidden;
}

function toDialogue(read: Conversation, isStarter: boolean): Dialogue {
  const { id, turns, replies, problem, answer, solution, tutor, student, cluster } = read;
  const known = Object.entries({ replies, problem, answer, solution, tutor, student, cluster });
  return {
    id,
    turns: turns.map(({ role, text }) => ({ role, text })),
    ...Object.fromEntries(known.filter(([, value]) => value !== undefined && value !== "")),
    ...(isStarter && { simulated: true }),
  };
}

/** The independent unit, if it is not the conversation: the student, or a published data set's problem or session. */
export function unitOf(items: readonly AuditTurn[]): string | undefined {
  if (items.some(({ conversation }) => conversation.student)) return "student";
  const clustered = items.find(({ conversation }) => conversation.cluster)?.conversation;
  return clustered && (clustered.problem ? "problem" : "session");
}

/** The turns before this one. */
export const historyOf = ({ conversation, at }: AuditTurn): Dialogue["turns"] => conversation.turns.slice(0, at);

/** The tutors whose words at this point are in the data. */
export function recordedTutors({ conversation: { replies, tutor = RECORDED } }: AuditTurn): readonly RecordedTutor[] {
  return replies ?? [{ tutor }];
}

/** Who speaks in an episode or its row. */
type Speaker = { tutor: string; prompt?: unknown; reply?: unknown };

/** What this tutor is recorded as saying here. Undefined for a tutor that the data does not hold. */
export function recordedReply({ conversation, at }: AuditTurn, { tutor, prompt }: Speaker): string | undefined {
  const { replies, turns, tutor: name = RECORDED } = conversation;
  if (!replies) return tutor === name ? turns[at]?.text : undefined;
  return replies.find((reply) => reply.tutor === tutor && (reply.prompt ?? prompt) === prompt)?.text;
}

/** A row's turn: another tutor's reply, which is on the row, or else the recorded one, which is in the item. */
export function replyOf(item: AuditTurn, row: Speaker): string | undefined {
  return typeof row.reply === "string" ? row.reply : recordedReply(item, row);
}
