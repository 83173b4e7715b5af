import { readOptions } from "../../support/validate.js";
import { foldId } from "../tables/columns.js";
import { mergeColumns, type OtherColumns } from "../tables/other-columns.js";
import {
  type Conversation,
  type ConversationOptions,
  type ConversationTurn,
  conversationOptions,
} from "./conversation.js";
import { CONVERSATION_FIELDS } from "./fields.js";
import { readTranscripts } from "./read-transcripts.js";
import { leaveOut, type Transcript } from "./transcript.js";

/**
 * Streams the conversations in a file or folder: chat logs, captions, `Name: text` transcripts, tables of messages or a
 * published data set. See docs/conversations.md. Throws an `InputError` that names the file, line and remedy. If the
 * tutor is not evident, that error comes after the last conversation, so read to the end before using any.
 *
 * @example for await (const { id, turns } of readConversations("lessons", { tutorSpeaker: "Ms. Okafor" })) {}
 */
export async function* readConversations(
  path: string,
  options: ConversationOptions = {},
): AsyncGenerator<Conversation> {
  readOptions(options, conversationOptions);
  const published = new Set<string>();
  // Each conversation waits for the next, so that there is always one on which to count a repeat.
  let waiting: Conversation | undefined;
  for await (const transcript of readTranscripts(path, options, CONVERSATION_FIELDS)) {
    const { id, replies, cluster, otherColumns, leftOut, place, fields } = transcript;
    // Bridge repeats an excerpt for each expert who revised it.
    if (waiting && published.has(id)) {
      leaveOut(waiting, "repeated", transcript.messages.length);
      continue;
    }
    if (transcript.published) published.add(id);
    if (waiting) yield waiting;
    const { problem, answer, solution, student, tutor } = fields;
    const turns = joinTurns(transcript);
    waiting = { id, turns, replies, problem, answer, solution, student, tutor, cluster, otherColumns, leftOut, place };
  }
  if (waiting) yield waiting;
}

/** A speaker's consecutive messages are one turn. Empty messages are counted as left out. */
export function joinTurns(transcript: Transcript): ConversationTurn[] {
  const turns: ConversationTurn[] = [];
  const joinedColumns = new Map<ConversationTurn, (OtherColumns | undefined)[]>();
  for (const { role, speaker, text, otherColumns } of transcript.messages) {
    if (!role) continue;
    const last = turns.at(-1);
    if (text === "") leaveOut(transcript, "empty");
    else if (last?.role === role && (last.speaker === speaker || foldId(last.speaker) === foldId(speaker))) {
      last.text += `\n${text}`;
      if (otherColumns && !joinedColumns.has(last)) joinedColumns.set(last, [last.otherColumns]);
      joinedColumns.get(last)?.push(otherColumns);
    } else turns.push(otherColumns ? { role, speaker, text, otherColumns } : { role, speaker, text });
  }
  for (const [turn, columns] of joinedColumns) turn.otherColumns = mergeColumns(columns);
  return turns;
}
