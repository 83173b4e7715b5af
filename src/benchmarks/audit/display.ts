import type { Block, Display, Section } from "../../definition/display.js";
import { type AuditTurn, historyOf, replyOf } from "./items.js";
import type { AuditColumns } from "./protocol.js";

const SPEAKERS = { tutor: "Tutor", student: "Student" };

const toFilter = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);

export const AUDIT_DISPLAY: Display<AuditTurn> = {
  labels: {},
  filters: {
    "Gives the answer": (row) => toFilter(row.answerGiven),
    "Asks a question": (row) => toFilter(row.asksQuestion),
    "Repeats itself": (row) => toFilter(row.repeatsItself),
  },
  scores: ["words"],
  preview: (row) => row.reply as string | undefined,
  item: (item) => [
    {
      title: "Problem",
      blocks: [
        { kind: "text", text: item.conversation.problem },
        { kind: "text", label: "Answer", text: item.conversation.answer, style: "aside" },
      ],
    },
    {
      title: "The conversation so far",
      blocks: historyOf(item).map(
        ({ role, text }): Block => ({ kind: "text", label: SPEAKERS[role], text, style: role }),
      ),
    },
  ],
  episode(row, item): Section[] {
    const { words, asksQuestion, answerGiven, repeatsItself } = row as AuditColumns;
    const facts = {
      Words: words,
      "Asks a question": asksQuestion,
      "Gives the answer": answerGiven,
      "Repeats itself": repeatsItself,
    };
    const said: Block = { kind: "text", label: row.tutor, text: replyOf(item, row), style: "tutor" };
    return [{ title: `The tutor's turn ${item.turn}`, blocks: [said, { kind: "facts", facts }] }];
  },
};
