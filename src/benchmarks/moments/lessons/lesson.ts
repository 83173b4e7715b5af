import { z } from "zod";
import type { Conversation } from "../../../data/conversations/conversation.js";
import type { OtherColumns } from "../../../data/tables/other-columns.js";
import type { Place } from "../../../support/errors.js";
import type { Turn } from "./transcript.js";

export const GOLD_LABELS = ["scaffolding", "rigor"] as const;
export type Gold = (typeof GOLD_LABELS)[number];

/** A transcript, whatever file it came from. */
export type Lesson = {
  id: string;
  /** Another id that labels may know it by. */
  alias?: string;
  /** The start of its moments' ids. */
  set: "lessons" | "bridge" | "mathdial" | "mathtutorbench";
  /** The independent unit, where that is more than this transcript. */
  unit?: string;
  /** `event` marks a screen event or pause. */
  turns: (Turn & { event?: true })[];
  /** The speakers' own names, which no moment holds. */
  speakers?: string[];
  /** Whether the lesson is known to end where the transcript does. */
  whole?: true;
  /** Whether its file gives the turns other numbers: in a column such as `sequence_id`, or one number to two speakers. */
  renumbered?: true;
  /** The turns at which its own file cuts it. */
  cuts: number[];
  background: string;
  persona: string | null;
  /** The other columns of its file that describe the whole lesson. */
  otherColumns?: OtherColumns;
  /** Those that differ between the turns of a lesson, by turn. */
  turnColumns?: Map<number, OtherColumns>;
  leftOut?: Conversation["leftOut"];
  place: Place;
};

/** One of these words, whatever its case. */
export const anyCase = <const Word extends string>(words: readonly [Word, ...Word[]]): z.ZodType<Word> =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(words));

const speakerSchema = anyCase(["tutor", "student"]);

/** A turn as the TutorMoments release and run folders write it. */
export const turnSchema: z.ZodType<Turn> = z
  .object({ turn_number: z.int(), role: speakerSchema, text: z.string() })
  .transform(({ turn_number, role, text }) => ({ turn: turn_number, role, text }));
