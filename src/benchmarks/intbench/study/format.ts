import { z } from "zod";

/** The layout of a study folder, as in docs/reference/study.md. Stored studies must open in every later release. */
export const STUDY_FORMAT_VERSION = 1;

export const STUDY_FILES = {
  design: "study.json",
  responses: "responses.jsonl",
  identities: "identities.jsonl",
} as const;

export const STUDY_CONDITIONS = ["standard", "oracle"] as const;
export const MAX_TEXT_LENGTH = 2000;

const text = z.string().trim().min(1, "it is empty");
const perCondition = <Schema extends z.ZodType>(schema: Schema): z.ZodObject<{ standard: Schema; oracle: Schema }> =>
  z.strictObject({ standard: schema, oracle: schema });
const distinctIds = [
  (questions: { id: string }[]): boolean => new Set(questions.map(({ id }) => id)).size === questions.length,
  "two questions have the same id",
] as const;

const question = z.strictObject({
  id: z.string().regex(/^[a-z]\w*$/i, "use letters, digits and underscores, starting with a letter"),
  text,
  choices: z.array(text).min(2).optional(),
});
const checkQuestion = question
  .extend({ choices: z.array(text).min(2), answer: text })
  .refine(({ choices, answer }) => choices.includes(answer), "the answer is not one of the choices");

/** Blank lines and spaces in a trace count towards positions, so it is stored as it is. */
const attempt = z.strictObject({
  question: text,
  reference: text,
  trace: z.string().min(1),
  answer: z.string(),
  correct: z.boolean(),
});

export const materialsSchema = z.strictObject({
  instructions: perCondition(text),
  practice: z.array(attempt),
  check: perCondition(
    z
      .array(checkQuestion)
      .min(1)
      .refine(...distinctIds),
  ),
  survey: z.array(question).refine(...distinctIds),
});

const stops = z.array(z.int().positive()).min(1);

export const designSchema = z.object({
  formatVersion: z.literal(STUDY_FORMAT_VERSION),
  id: text,
  simulated: z.boolean(),
  seed: z.int(),
  consent: text,
  completionUrl: z.string().nullable(),
  needsPlatformId: z.boolean(),
  idParameter: text.optional(),
  checkAttempts: z.int().positive(),
  ...materialsSchema.shape,
  practice: z.array(attempt.extend({ stops })),
  items: z.array(attempt.extend({ id: z.string(), stops, domain: z.string().optional() })),
  places: z.array(z.object({ condition: z.enum(STUDY_CONDITIONS), items: z.array(z.string()).min(1) })),
});

const answers = z.record(z.string(), z.string().trim().max(MAX_TEXT_LENGTH));

export const actionSchema: z.ZodType<Action> = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum(["consent", "begin", "acknowledge", "reveal", "stay_silent"]) }),
  z.strictObject({
    type: z.literal("intervene"),
    message: text.max(MAX_TEXT_LENGTH),
    position: z.int().positive().optional(),
  }),
  z.strictObject({ type: z.enum(["check", "survey"]), answers }),
]);

const stamp = { participant: text, at: z.iso.datetime() };

/** A line of responses.jsonl. A consent carries the `place` that it was given. */
export const recordSchema = z.union([
  z.object({ ...stamp, turn: z.int().min(0), action: actionSchema, place: z.int().min(0).optional() }),
  z.object({ ...stamp, excluded: text }),
]);

export type Materials = z.infer<typeof materialsSchema>;
export type Design = z.infer<typeof designSchema>;
export type StudyItem = Design["items"][number];
export type Place = Design["places"][number];
export type StudyRecord = z.infer<typeof recordSchema>;

/** What a participant's link says. Knowing all of it is what lets a browser act as that participant. */
export type Link = { sessionId: string; platformId?: string; platformStudyId?: string };

/** A line of identities.jsonl. */
export type Identity = Link & { participant: string };

// All that passes between a participant's browser and the server. Browser code imports these types.

export type StudyCondition = "standard" | "oracle";

/** Without `choices`, the answer is free text. */
export type Question = { id: string; text: string; choices?: string[] };

export type Answers = Record<string, string>;

export type TrialScreen = {
  kind: "trial";
  condition: StudyCondition;
  practice: boolean;
  /** Counted from 1, among the practice trials or the real ones. */
  number: number;
  of: number;
  question: string;
  reference: string;
  /** The reasoning revealed so far. Null until the problem is acknowledged. */
  shown: string | null;
  finished: boolean;
  hindsight: { answer: string; correct: boolean } | null;
  maxMessageLength: number;
};

export type Screen =
  | { kind: "consent" | "instructions"; text: string }
  | TrialScreen
  | { kind: "check"; instructions: string; questions: Question[]; attemptsLeft: number; isRetry: boolean }
  | { kind: "survey"; questions: Question[]; maxAnswerLength: number }
  /** `code` is for someone without a platform id, to claim their payment with. */
  | { kind: "finished"; completionUrl: string | null; code?: string }
  | { kind: "waiting" | "full" | "failed_check" | "excluded" };

/** `turn` counts the participant's stored actions. An action is sent with it, so that a repeat is known as one. */
export type Page = { screen: Screen; turn: number; simulated: boolean };

export type Action =
  | { type: "consent" | "begin" | "acknowledge" | "reveal" | "stay_silent" }
  /** `position` is given only in the Oracle condition. In Standard it is what the server has revealed. */
  | { type: "intervene"; message: string; position?: number }
  | { type: "check" | "survey"; answers: Answers };
