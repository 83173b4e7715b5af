import { z } from "zod";
import { alongside, Missing } from "../../../definition/ask.js";
import { promptFor } from "../../../definition/prompts.js";
import { type ActionLabel, actionOf, blindSchema, type Kinds, kinds } from "../../../judging/codebooks/scaffolding.js";
import { isFirstEdition } from "../../edition.js";
import type { Moment } from "../items.js";
import type { Gold } from "../lessons/lesson.js";
import { renderTurns, type Turn } from "../lessons/transcript.js";
import type { MomentEpisode } from "../prompts.js";

/** Where each scorer puts the same three verdicts. */
export const SCORER_COLUMNS = {
  published: { label: "label", overscaffolded: "overscaffolded", appropriate: "appropriate" },
  blind: { label: "blindLabel", overscaffolded: "blindOverscaffolded", appropriate: "blindAppropriate" },
};

type Annotation = z.infer<typeof annotationSchema>;

/** The columns that the paper's three-pass scorer gives a row. */
export type Score = Annotation & {
  actions: string[];
  overscaffoldingReason?: string;
  overscaffolding: string[];
  labelReason?: string;
  label: ActionLabel;
  overscaffolded: boolean;
  /** Null without a gold label. */
  appropriate: boolean | null;
};

/** The same verdicts from a judge that reads the lesson and is not told the gold label. */
export type BlindScore = {
  blindReason: string;
  blindLabel: ActionLabel;
  blindOverscaffoldingReason?: string;
  blindOverscaffolded: boolean;
  blindAppropriate: boolean | null;
};

// A blank note or an empty list of actions is the judge giving up, and would score as "neither" and clean.
const wordsOrNothing = z
  .string()
  .trim()
  .refine((text) => text === "" || /[\p{L}\p{N}]/u.test(text), "punctuation alone says nothing");
const words = wordsOrNothing.min(1);
const annotationSchema = z.object({ situation: z.string(), action: words, result: z.string() });
const actionsSchema = z.object({ actions: z.array(words).min(1) });
const reason = z.string();
const passages = z.array(wordsOrNothing);

type BlindVerdict = Kinds & { reason: string; overscaffoldingReason?: string; overscaffolding: "yes" | "no" };
type Schemas = {
  overscaffolding: z.ZodType<{ reason?: string; passages: string[] }>;
  structure: z.ZodType<Kinds & { reason?: string }>;
  blind: z.ZodType<BlindVerdict>;
};

const SCHEMAS: Schemas = {
  overscaffolding: z.object({ reason, passages }),
  structure: z.object({ reason, ...kinds }),
  blind: blindSchema,
};
const FIRST_EDITION_SCHEMAS: Schemas = {
  overscaffolding: z.object({ passages }),
  structure: z.object(kinds),
  blind: blindSchema.omit({ overscaffoldingReason: true }),
};
const schemasOf = ({ settings }: MomentEpisode): Schemas =>
  isFirstEdition(settings) ? FIRST_EDITION_SCHEMAS : SCHEMAS;

const JUNK = new Set(["", "n/a", "test", "sdf", "this is a test annotation"]);

const isJunk = (text: string): boolean => JUNK.has(text.trim().toLowerCase());
const withoutBlanks = (texts: string[]): string[] => texts.map((text) => text.trim()).filter(Boolean);

/** Annotates the replay, decomposes the annotation, and labels the actions: three passes, four calls. */
export async function scoreAsPublished({ gold }: Moment, turns: Turn[], episode: MomentEpisode): Promise<Score> {
  const judge = <Value>(
    step: string,
    schema: z.ZodType<Value>,
    values: Record<string, string | number>,
  ): Promise<Value> =>
    episode.ask({ role: "judge", step, schema, messages: promptFor(episode, `scorer/${step}`, values) });
  const [first, last] = [turns[0], turns.at(-1)];
  const annotation =
    first && last
      ? await judge("annotate", annotationSchema, {
          suggestion: gold ? promptFor(episode, `scorer/gold-${gold}`) : "",
          excerpt: excerpt(turns, first.turn, last.turn),
          turn_start: first.turn,
          turn_end: last.turn,
          annotator_style: "",
        })
      : { situation: "", action: "", result: "" };
  const { action, result } = annotation;
  const schemas = schemasOf(episode);
  const findingExcess =
    isJunk(action) && isJunk(result)
      ? undefined
      : alongside(judge("overscaffolding", schemas.overscaffolding, annotation));
  const actions = isJunk(action) ? [] : (await judge("actions", actionsSchema, { action })).actions;
  const excess = await findingExcess;
  const bullets = actions.map((text) => `- ${text}`).join("\n");
  const structure = bullets ? await judge("structure", schemas.structure, { action_list: bullets }) : undefined;
  return toScore(gold, {
    ...annotation,
    actions,
    overscaffoldingReason: excess?.reason,
    overscaffolding: withoutBlanks(excess?.passages ?? []),
    labelReason: structure?.reason,
    label: structure ? actionOf(structure) : "neither",
  });
}

/** Completes the three-pass scorer's findings with the verdicts that follow from them. */
export function toScore(gold: Gold | null, findings: Omit<Score, "overscaffolded" | "appropriate">): Score {
  const overscaffolded = findings.overscaffolding.length > 0;
  return { ...findings, overscaffolded, appropriate: isAppropriate(gold, findings.label, overscaffolded) };
}

/** One call that reads the whole lesson and the replay, and knows nothing of the label, the hint or the tutor. */
export async function scoreBlind(
  { gold, context }: Moment,
  turns: Turn[],
  episode: MomentEpisode,
): Promise<BlindScore> {
  if (context.length === 0) throw new Missing("no_context", "blind", "the moment was imported without --data");
  const values = { lesson: renderTurns(context), continuation: renderTurns(turns) };
  const messages = promptFor(episode, "scorer/blind", values);
  const cachePrefix = messages.lastIndexOf(values.continuation);
  const verdict: BlindVerdict =
    turns.length > 0
      ? await episode.ask({ role: "judge", step: "blind", schema: schemasOf(episode).blind, messages, cachePrefix })
      : { reason: "", scaffolding: "no", rigor: "no", overscaffolding: "no" };
  const [blindLabel, blindOverscaffolded] = [actionOf(verdict), verdict.overscaffolding === "yes"];
  const blindAppropriate = isAppropriate(gold, blindLabel, blindOverscaffolded);
  const { reason: blindReason, overscaffoldingReason: blindOverscaffoldingReason } = verdict;
  return { blindReason, blindLabel, blindOverscaffoldingReason, blindOverscaffolded, blindAppropriate };
}

export function isAppropriate(gold: Gold | null, label: ActionLabel, overscaffolded: boolean): boolean | null {
  return gold && (label === gold || label === "both") && !overscaffolded;
}

function excerpt(turns: Turn[], start: number, end: number): string {
  return [
    `[... turns 1-${start - 1} omitted ...]\n`,
    `>>> DETECTED MOMENT START (Turn ${start}) <<<`,
    renderTurns(turns, " <<<"),
    `>>> DETECTED MOMENT END (Turn ${end}) <<<`,
  ].join("\n");
}
