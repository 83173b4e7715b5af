import { z } from "zod";
import { fieldsBeyond } from "../../../data/tables/other-columns.js";
import { InputError, type Place } from "../../../support/errors.js";
import { validate } from "../../../support/validate.js";
import { type Lesson, turnSchema } from "./lesson.js";
import type { Turn } from "./transcript.js";

const text = z.string().nullish();
const name = z.union([z.string().trim().min(1), z.number().transform(String)]);

const eventSchema = z.object({ type: z.string(), label: text, content: text, before_turn: z.int().nullish() });
const transcriptSchema = z.object({
  conversation_id: name.nullish(),
  transcript_id: name.nullish(),
  session: z.object({ tutor_id: text, student_id: text }).nullish(),
  source: text,
  context: text,
  persona: text,
  demographics: z.object({ student: z.object({ grade: name.nullish(), subject: text }).nullish() }).nullish(),
  turns: z.array(turnSchema),
  enrichments: z.array(eventSchema).nullish(),
});

/** A whole lesson in one record, as in the TutorMoments release. */
export function fromRelease(value: unknown, place: Place): Lesson {
  const record = validate(value, transcriptSchema, place);
  const own = record.conversation_id ?? record.transcript_id;
  if (!own) throw new InputError('the lesson needs a "transcript_id" or a "conversation_id"', place);
  const { tutor_id, student_id } = record.session ?? {};
  const { grade, subject } = record.demographics?.student ?? {};
  const known = record.context || [grade && `Grade ${grade}`, subject].filter(Boolean).join(", ");
  return {
    id: tutor_id && student_id && !own.includes(tutor_id) ? `${tutor_id}_${student_id}_${own}` : own,
    alias: record.transcript_id ?? own,
    set: "lessons",
    turns: withEvents(record.turns, record.enrichments ?? []),
    whole: true,
    cuts: [],
    background: known || (record.source ? `Platform: ${record.source}` : ""),
    persona: record.persona?.trim() || null,
    otherColumns: fieldsBeyond(value, [
      "conversation_id",
      "transcript_id",
      "context",
      "persona",
      "turns",
      "enrichments",
    ]),
    place,
  };
}

/** An event is a tutor's line, numbered like the turn that it precedes. Those after the last turn take its number. */
function withEvents(turns: Turn[], events: z.infer<typeof eventSchema>[]): Lesson["turns"] {
  const last = turns.reduce((most, { turn }) => Math.max(most, turn), 0);
  const lines = events.map(({ type, label, content, before_turn }) => ({
    turn: Math.min(before_turn || 1, last + 1),
    role: "tutor" as const,
    text: `[${type.toUpperCase().replaceAll(" ", "_")}${label ? `: ${label}` : ""}]${content ? ` ${content}` : ""}`,
    event: true as const,
  }));
  const merged = [...lines, ...turns].sort((left, right) => left.turn - right.turn);
  return merged.map((line) => (line.turn > last ? { ...line, turn: last } : line));
}

/** Whether a record is a lesson in the release's layout, whose turns are numbered. */
export function isReleaseLesson({ turns }: Record<string, unknown>): boolean {
  return Array.isArray(turns) && turns.some((turn) => "turn_number" in Object(turn));
}
