import { filesIn, isFolder } from "../../support/folders.js";
import { hashOf } from "../../support/hash.js";
import { readOptions } from "../../support/validate.js";
import { firstRecord, readRecords } from "../tables/json-records.js";
import { fieldsBeyond } from "../tables/other-columns.js";
import { type Conversation, type ConversationOptions, conversationOptions } from "./conversation.js";
import { isMathTutorBench, readMathTutorBench } from "./layouts/published.js";

type Message = { role: string; content: string };

/** Streams the conversations in a file: OpenAI message lists, or MathDial. */
export async function* readConversations(
  path: string,
  options: ConversationOptions = {},
): AsyncGenerator<Conversation> {
  readOptions(options, conversationOptions);
  if (isMathTutorBench((await firstRecord(path)) ?? {})) {
    for (const read of await readMathTutorBench(isFolder(path) ? filesIn(path, /\.json$/i) : [path])) {
      const { messages, fields, published: _, ...rest } = read;
      const turns: Conversation["turns"] = [];
      for (const { speaker, text } of messages) {
        const last = turns.at(-1);
        if (last?.speaker === speaker) last.text += `\n${text.trim()}`;
        else turns.push({ role: speaker === "Teacher" ? "tutor" : "student", speaker, text: text.trim() });
      }
      yield { ...rest, ...fields, turns };
    }
    return;
  }
  for await (const { value, place } of readRecords(path)) {
    const record = value as Record<string, string | undefined>;
    const isMathDial = "student_incorrect_solution" in record;
    const messages: Message[] = isMathDial
      ? [`Student: ${record.student_incorrect_solution}`, ...String(record.conversation).split("|EOM|")].map(
          (line) => ({
            role: line.startsWith("Teacher:") ? "assistant" : "user",
            content: line.replace(/^\p{L}+:\s*(\((focus|probing|generic|telling)\))?/u, ""),
          }),
        )
      : (value as { messages: Message[] }).messages;
    const conversation: Conversation = {
      id: String(record.id ?? hashOf(value).slice(0, 12)),
      turns: [],
      problem: record.problem ?? record.question,
      answer: record.answer ?? record.ground_truth?.split("\n").at(-1)?.trim(),
      student: record.student,
      tutor: record.tutor,
      cluster: isMathDial ? String(record.qid) : undefined,
      otherColumns: fieldsBeyond(value, ["id", "messages", "conversation", "problem", "question", "answer"]),
      leftOut: {},
      place,
    };
    for (const { role: speaker, content } of messages) {
      const [text, last] = [content.trim(), conversation.turns.at(-1)];
      const reason = speaker === "system" ? "system" : text ? undefined : "empty";
      if (reason) conversation.leftOut[reason] = (conversation.leftOut[reason] ?? 0) + 1;
      else if (last?.speaker === speaker) last.text += `\n${text}`;
      else conversation.turns.push({ role: speaker === "assistant" ? "tutor" : "student", speaker, text });
    }
    yield conversation;
  }
}
