import { z } from "zod";
import { Missing } from "../../runs/ask.js";
import { promptFor } from "../prompt-for.js";
import type { Gold, Moment } from "./items.js";
import type { MomentEpisode } from "./prompts.js";
import { renderTurns, type Turn } from "./transcript.js";

export const ACTION_LABELS = ["scaffolding", "rigor", "both", "neither"] as const;
export type ActionLabel = (typeof ACTION_LABELS)[number];

/** Where each scorer puts the same three verdicts. */
export const SCORER_COLUMNS = {
  published: { label: "label", overscaffolded: "overscaffolded", appropriate: "appropriate" },
  blind: { label: "blindLabel", overscaffolded: "blindOverscaffolded", appropriate: "blindAppropriate" },
};

type Annotation = z.infer<typeof annotationSchema>;

/** The columns that the paper's three-pass scorer gives a row. */
export type Score = Annotation & {
  actions: string[];
  overscaffolding: string[];
  label: ActionLabel;
  overscaffolded: boolean;
  /** Null without a gold label. */
  appropriate: boolean | null;
};

/** The same verdicts from a judge that reads the lesson and is not told the gold label. */
export type BlindScore = {
  blindReason: string;
  blindLabel: ActionLabel;
  blindOverscaffolded: boolean;
  blindAppropriate: boolean | null;
};

const yesOrNo = z.enum(["yes", "no"]);
// A blank note or an empty list of actions is the judge giving up, and would score as "neither" and clean.
const wordsOrNothing = z
  .string()
  .trim()
  .refine((text) => text === "" || /[\p{L}\p{N}]/u.test(text), "punctuation alone says nothing");
const words = wordsOrNothing.min(1);
const annotationSchema = z.object({ situation: z.string(), action: words, result: z.string() });
const actionsSchema = z.object({ actions: z.array(words).min(1) });
const passagesSchema = z.object({ passages: z.array(wordsOrNothing) });
const structureSchema = z.object({ scaffolding: yesOrNo, rigor: yesOrNo });
const blindSchema = z.object({ reason: z.string(), ...structureSchema.shape, overscaffolding: yesOrNo });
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
  const actions = isJunk(action) ? [] : (await judge("actions", actionsSchema, { action })).actions;
  const overscaffolding =
    isJunk(action) && isJunk(result)
      ? []
      : withoutBlanks((await judge("overscaffolding", passagesSchema, annotation)).passages);
  const bullets = actions.map((text) => `- ${text}`).join("\n");
  const label = bullets ? labelOf(await judge("structure", structureSchema, { action_list: bullets })) : "neither";
  return toScore(gold, { ...annotation, actions, overscaffolding, label });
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
  const verdict =
    turns.length > 0
      ? await episode.ask({ role: "judge", step: "blind", schema: blindSchema, messages, cachePrefix })
      : ({ reason: "", scaffolding: "no", rigor: "no", overscaffolding: "no" } as const);
  const [blindLabel, blindOverscaffolded] = [labelOf(verdict), verdict.overscaffolding === "yes"];
  const blindAppropriate = isAppropriate(gold, blindLabel, blindOverscaffolded);
  return { blindReason: verdict.reason, blindLabel, blindOverscaffolded, blindAppropriate };
}

function labelOf({ scaffolding, rigor }: z.infer<typeof structureSchema>): ActionLabel {
  if (scaffolding === "yes") return rigor === "yes" ? "both" : "scaffolding";
  return rigor === "yes" ? "rigor" : "neither";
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
