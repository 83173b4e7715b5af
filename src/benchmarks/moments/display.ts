import type { Block, Display, Section } from "../../definition/display.js";
import { MOMENT_STRATEGIES } from "../../judging/codebooks/strategies.js";
import type { Moment } from "./items.js";
import { parseTurns, type Turn } from "./lessons/transcript.js";
import type { Replay } from "./replay/replay.js";
import type { BlindScore, Score } from "./scoring/scorers.js";
import type { Strategy } from "./strategies/classify.js";

type Columns = Partial<Replay & Score & BlindScore & { strategies: Strategy[] }>;

/** Lessons run to hundreds of turns, so the earlier ones are folded away. */
const TURNS_BEFORE_CUT = 6;

export const MOMENT_DISPLAY: Display<Moment> = {
  labels: { gold: "Calls for", label: "Action", overscaffolded: "Over-scaffolds", blindLabel: "Blind action" },
  scores: ["appropriate", "blindAppropriate"],
  preview: (row) => (row as Columns).turns?.[0]?.text,
  item: ({ context, cutTurn, gold, hint, background, reference }) => [
    { title: "About the student", folded: true, blocks: [{ kind: "text", text: background }] },
    { title: "Earlier in the lesson", folded: true, blocks: context.slice(0, -TURNS_BEFORE_CUT).map(showTurn) },
    {
      title: "Up to the cut",
      blocks: [
        ...context.slice(-TURNS_BEFORE_CUT).map(showTurn),
        { kind: "marker", text: `Cut after turn ${cutTurn}${gold ? `: the moment calls for ${gold}` : ""}` },
        { kind: "text", label: "Why (no model in the run sees this)", text: hint, style: "aside" },
      ],
    },
    { title: "How the recorded lesson went on", folded: true, blocks: parseTurns(reference ?? "").map(showTurn) },
  ],
  episode: (row) => showEpisode(row as Columns),
};

function showTurn({ turn, role, text }: Turn): Block {
  return { kind: "text", label: `${turn}. ${role === "tutor" ? "Tutor" : "Student"}`, text, style: role };
}

function showEpisode(row: Columns): Section[] {
  const nameOf = (letter: string): string => MOMENT_STRATEGIES.find(({ id }) => id === letter)?.name ?? letter;
  const actions = row.actions?.map((action) => {
    const strategy = row.strategies?.find(({ statement }) => statement === action);
    return strategy ? `${action} [${[nameOf(strategy.category), strategy.reason].filter(Boolean).join(": ")}]` : action;
  });
  const bullets = (lines: string[] = []): string => lines.map((line) => `• ${line}`).join("\n");
  return [
    {
      title: "Replay",
      blocks: [
        ...(row.turns ?? []).map(showTurn),
        ...(row.cuts ?? []).map(
          ({ role, text }): Block => ({ kind: "text", label: `Cut from the ${role}'s reply`, text, style: "aside" }),
        ),
        { kind: "facts", facts: { "Ended by": row.endedVia, "Spoke for the other": row.leftRole?.join(", ") || null } },
      ],
    },
    {
      title: "The judge, by the published method",
      blocks: [
        {
          kind: "facts",
          facts: { Action: row.label, "Over-scaffolds": row.overscaffolded, Appropriate: row.appropriate },
        },
        { kind: "text", label: "Situation", text: row.situation },
        { kind: "text", label: "What the tutor did", text: row.action },
        { kind: "text", label: "Result", text: row.result },
        { kind: "text", label: "Actions", text: bullets(actions) },
        { kind: "text", label: "Reason for the action label", text: row.labelReason },
        { kind: "text", label: "Over-scaffolding", text: bullets(row.overscaffolding) },
        { kind: "text", label: "Reason on over-scaffolding", text: row.overscaffoldingReason },
      ],
    },
    {
      title: "The judge, blind to what the moment calls for",
      blocks: [
        {
          kind: "facts",
          facts: {
            Action: row.blindLabel,
            "Over-scaffolds": row.blindOverscaffolded,
            Appropriate: row.blindAppropriate,
          },
        },
        { kind: "text", label: "Reason", text: row.blindReason },
        { kind: "text", label: "Reason on over-scaffolding", text: row.blindOverscaffoldingReason },
      ],
    },
  ];
}
