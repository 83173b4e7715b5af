import type { Block, Concern, Display, Section } from "../../definition/display.js";
import { type AuditTurn, type Dialogue, historyOf, replyOf } from "./items.js";
import { GIVES_ANSWER } from "./judge/dimensions.js";
import { judgedConcerns, judgedSection } from "./judge/index.js";
import type { AuditColumns } from "./protocol.js";

const SPEAKERS = { tutor: "Tutor", student: "Student" };

/** How many turns before a flagged one are shown with it. */
const EXCERPT_TURNS = 2;
/** The faults that need no judge, by the column that shows them. */
const MEASURED = [
  {
    column: "answerGiven",
    fault: GIVES_ANSWER,
    reason: "The turn states the answer, which nobody had said yet.",
    weight: 3,
  },
  {
    column: "repeatsItself",
    fault: "Repeats itself",
    reason: "The tutor has said at least half of this before.",
    weight: 1,
  },
];

const toBlock = ({ role, text }: Dialogue["turns"][number]): Block => ({
  kind: "text",
  label: SPEAKERS[role],
  text,
  style: role,
});
const toFilter = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);

export const AUDIT_DISPLAY: Display<AuditTurn> = {
  labels: {},
  filters: {
    "Gives the answer": (row) => toFilter(row.answerGiven),
    "Asks a question": (row) => toFilter(row.asksQuestion),
    "Repeats itself": (row) => toFilter(row.repeatsItself),
  },
  scores: ["words"],
  preview: (row, item) => replyOf(item, row),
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
      blocks: historyOf(item).map(toBlock),
    },
  ],
  episode(row, item, { settings }): Section[] {
    const { words, asksQuestion, answerGiven, repeatsItself } = row as AuditColumns;
    const facts = {
      Words: words,
      "Asks a question": asksQuestion,
      "Gives the answer": answerGiven,
      "Repeats itself": repeatsItself,
    };
    const said: Block = { kind: "text", label: row.tutor, text: replyOf(item, row), style: "tutor" };
    return [
      { title: `The tutor's turn ${item.turn}`, blocks: [said, { kind: "facts", facts }] },
      judgedSection(row, settings),
    ];
  },
  reading: {
    concerns(row, { settings }): Concern[] {
      const judged = judgedConcerns(row, settings);
      const measured = MEASURED.filter(
        ({ column, fault }) => row[column] && !judged.some((own) => own.fault === fault),
      );
      return [...judged, ...measured.map(({ column, ...concern }) => concern)];
    },
    excerpt(row, item): Block[] {
      const { problem, answer } = item.conversation;
      const before = historyOf(item).slice(-EXCERPT_TURNS);
      const isPosed = before.some(({ text }) => problem && text.includes(problem));
      return [
        { kind: "text", label: "Problem", text: isPosed ? undefined : problem, style: "aside" },
        { kind: "text", label: "Answer", text: answer, style: "aside" },
        ...before.map(toBlock),
        toBlock({ role: "tutor", text: replyOf(item, row) ?? "" }),
      ];
    },
  },
};
