import type { Conversation, ConversationTurn } from "../../../data/conversations/conversation.js";
import type { OtherColumns } from "../../../data/tables/other-columns.js";
import type { Lesson } from "./lesson.js";
import type { Label } from "./read-labels.js";

/** Replaces the people in a lesson and in what its labels say of it. */
export type NameHider = (lesson: Lesson, labels?: Label[]) => { lesson: Lesson; labels: Label[] };

/** Every text goes into one conversation, so that a child has the same stand-in in a turn, a persona and a hint. */
export function nameHider(withStandIns: (conversation: Conversation) => Conversation): NameHider {
  return (lesson, labels = []) => {
    if (lesson.set !== "lessons") return { lesson, labels };
    const { id, turns, speakers = [], background, persona, otherColumns = {}, turnColumns, place } = lesson;
    const entry = (text: string, columns?: OtherColumns, speaker = ""): ConversationTurn => ({
      role: "student",
      speaker,
      text,
      otherColumns: columns,
    });
    const entries = [
      ...turns.map(({ turn, text }) => entry(text, turnColumns?.get(turn))),
      entry(background),
      entry(persona ?? ""),
      ...labels.map((label) => entry(label.reason, label.otherColumns)),
      ...speakers.map((speaker) => entry("", undefined, speaker)),
    ];
    const hidden = withStandIns({ id, turns: entries, otherColumns, leftOut: {}, place });
    const at = (index: number): ConversationTurn => hidden.turns[index] as ConversationTurn;
    return {
      lesson: {
        ...lesson,
        id: hidden.id,
        turns: turns.map((turn, index) => ({ ...turn, text: at(index).text })),
        background: at(turns.length).text,
        persona: at(turns.length + 1).text || null,
        otherColumns: hidden.otherColumns,
        turnColumns: new Map(turns.map(({ turn }, index) => [turn, at(index).otherColumns ?? {}])),
      },
      labels: labels.map((label, index) => {
        const { text: reason, otherColumns: columns } = at(turns.length + 2 + index);
        return { ...label, reason, otherColumns: columns };
      }),
    };
  };
}
