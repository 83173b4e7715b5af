import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { duplicateIdGuard } from "../../runs/items.js";
import { InputError, type Place } from "../../tables/input-error.js";
import { readJsonLines } from "../../tables/json-lines.js";
import { packageFile } from "../../tables/package-file.js";
import { validate } from "../../tables/validate.js";
import type { Turn } from "./transcript.js";

export const GOLD_LABELS = ["scaffolding", "rigor"] as const;
export type Gold = (typeof GOLD_LABELS)[number];

/** A lesson, cut where the tutor has to choose between support and challenge. */
export type Moment = {
  id: string;
  lesson: string;
  /** What teachers wanted here; null if nobody said. */
  gold: Gold | null;
  /** One teacher's reason. No model sees it. */
  hint: string | null;
  context: Turn[];
  cutTurn: number;
  /** What the tutor knows about the student. */
  background: string;
  persona: string | null;
  /** The rest of the real lesson, as rendered lines. Empty if it ended at the cut; null if it is not known. */
  reference: string | null;
};

const anyCase = <const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(words));
const text = z.string().nullish();
const recordSchema = z.object({
  id: z.string().trim().min(1),
  context: z.array(z.object({ turn_number: z.int(), role: anyCase(["tutor", "student"]), text: z.string() })).min(1),
  dimension: anyCase(GOLD_LABELS).nullish(),
  rubric: z.object({ gold: anyCase(GOLD_LABELS).nullish(), hint: text }).nullish(),
  student: z.object({ reference: text, context: text, trait: z.object({ persona: text }).nullish() }).nullish(),
  provenance: z.object({ conv_id: text, cut_turn: z.int().nullish() }).nullish(),
});

/**
 * Reads a `moments.jsonl` in the TutorMoments release's layout, or the folder that holds one. Only `id` and `context`
 * are required. With no path, reads the starter moments. Throws an `InputError` with the line of a bad record.
 */
export async function readMoments(source: string = packageFile("data/starter")): Promise<Moment[]> {
  const path = statSync(source, { throwIfNoEntry: false })?.isDirectory() ? join(source, "moments.jsonl") : source;
  const guard = duplicateIdGuard();
  const moments: Moment[] = [];
  for await (const { value, line } of readJsonLines(path)) {
    const moment = toMoment(value, { path, line });
    guard(moment.id, { path, line });
    moments.push(moment);
  }
  return moments;
}

/** The lesson named in an id of the form `set:lesson__hum_start_end`; any other id is a lesson of its own. */
export function lessonOf(id: string): string {
  return id.match(/^(?:[^:]*:)?(.+)__hum_\d+_\d+$/)?.[1] ?? id;
}

function toMoment(value: unknown, place: Place): Moment {
  const { id, context, dimension, rubric, student, provenance } = validate(value, recordSchema, place);
  if (dimension && rubric?.gold && dimension !== rubric.gold) {
    throw new InputError(`"dimension" is ${dimension} but "rubric.gold" is ${rubric.gold}; they must agree`, place);
  }
  const turns = context.map(({ turn_number, role, text }) => ({ turn: turn_number, role, text }));
  return {
    id,
    lesson: provenance?.conv_id?.trim() || lessonOf(id),
    gold: dimension ?? rubric?.gold ?? null,
    hint: rubric?.hint ?? null,
    context: turns,
    cutTurn: provenance?.cut_turn ?? turns.at(-1)?.turn ?? 0,
    background: student?.context ?? "",
    persona: student?.trait?.persona?.trim() || null,
    reference: student?.reference ?? null,
  };
}
