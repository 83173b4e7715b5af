import { z } from "zod";
import type { Place } from "../../support/errors.js";
import { oneOrMore, option } from "../../support/validate.js";
import type { OtherColumns } from "../tables/other-columns.js";

export type Role = "tutor" | "student";

/** What one speaker said before another spoke. Consecutive messages are joined by a line break. */
export type ConversationTurn = {
  role: Role;
  /** The name as the file writes it, such as "assistant" or "Ms. Okafor". */
  speaker: string;
  text: string;
  /** The file's other columns that differ between the turns of a conversation. */
  otherColumns?: OtherColumns;
};

/** One of several replies that a file records for the same point: the end of the conversation's turns. */
export type AlternativeReply = { tutor: string; prompt?: string; text: string };

/** The kinds of message, or of part of one, that are no part of the dialogue. */
export type LeftOutReason =
  "system" | "tool" | "thinking" | "attachment" | "empty" | "no_speaker" | "repeated" | "replaced" | "damaged";

/** What a report calls each. */
export const LEFT_OUT: Record<LeftOutReason, string> = {
  system: "system messages",
  tool: "tool calls and their results",
  thinking: "passages of a model's reasoning",
  attachment: "attachments",
  empty: "empty messages",
  no_speaker: "lines with no speaker",
  damaged: "sentences that a spreadsheet turned into a date or an error",
  repeated: "messages that the data repeats",
  replaced: "messages that a retry or an edit replaced",
};

/** A conversation between a tutor and one or more students, whatever file it came from. */
export type Conversation = {
  /** The file's own id, or else one that stays the same each time the data is read. No two conversations share one. */
  id: string;
  turns: ConversationTurn[];
  /** Alternative next turns, as in MathTutorBench. The turns are then only their history. */
  replies?: AlternativeReply[];
  problem?: string;
  /** The problem's final answer. */
  answer?: string;
  solution?: string;
  /** Who was tutored, if the data says. */
  student?: string;
  /** Who or what tutored, if the data says. */
  tutor?: string;
  /** In a published data set, the independent unit that holds this conversation: its problem or session. */
  cluster?: string;
  /** The file's other columns that describe the whole conversation. */
  otherColumns: OtherColumns;
  /** How many messages, or parts of one, are in no turn. */
  leftOut: Partial<Record<LeftOutReason, number>>;
  place: Place;
};

/** The options of everything that reads conversations. */
export const conversationOptions = z.object({
  /** Default: speakers such as "tutor", "teacher" and "assistant". */
  tutorSpeaker: option(oneOrMore(z.string()), "a speaker who is the tutor; all others are students", "name"),
  /** Such as "text=Body". Default: the usual headings. */
  column: option(oneOrMore(z.string()), "the heading that holds a field, such as text=Body", "field=heading"),
  /** Default: the only one that has the required columns. */
  sheet: option(z.string(), "the workbook's sheet of turns"),
});

/** Options of `readConversations`. */
export type ConversationOptions = z.input<typeof conversationOptions>;
