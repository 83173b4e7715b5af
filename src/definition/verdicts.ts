import type { Cell } from "./cell.js";
import type { Metric } from "./metric.js";
import type { Fields, Manifest, Row } from "./run.js";

export const YES_OR_NO = ["yes", "no"] as const;

/** A row's true or false as a label; undefined for anything else. */
export function toYesOrNo(value: unknown): string | undefined {
  return typeof value === "boolean" ? YES_OR_NO[value ? 0 : 1] : undefined;
}

/** The reverse of `toYesOrNo`. */
export function isYes(label: string | undefined): boolean | undefined {
  return label === undefined ? undefined : label === "yes";
}

/** One question that a judge answers about a case, and that a person can answer too. */
export type Verdict = {
  /** Its name in a label, unique within the episode, such as "criterion 3". */
  name: string;
  /** The name under which its agreement is pooled, such as "criterion". Default: `name`. */
  kind?: string;
  question: string;
  choices: readonly string[];
  /** Makes it a score between these ends. Labels are then numbers, and people's are averaged in place of a vote. */
  range?: readonly [number, number];
  /** The judge's choice; undefined if it is missing. */
  label: string | undefined;
  /** The judge's earlier answers left no need to ask it. Its label is then not missing, and people may still give one. */
  notAsked?: boolean;
  /** Where several scorers answer the same question: which one this is. */
  scorer?: string;
  /** People's label, where the data set comes with one. */
  known?: string;
  /** A yes-or-no check with no judge to compare. The share of people who say yes is reported instead. */
  peopleOnly?: boolean;
};

/** One thing to judge in an episode, such as a reply or a final answer. */
export type Case = {
  /** The model's output that is judged. A label stays tied to it. */
  subject: unknown;
  /** Whether the item's episodes share one judgment of it, which agreement must then count once. */
  shared?: boolean;
  verdicts: Verdict[];
  /** What a rater reads, with no sign of the tutor's name or the judge's verdict. Images are paths in the run folder. */
  show(): { material: string; images?: string[] };
};

/** What a benchmark's judge decides, and how its headline scores follow. */
export type VerdictDeclaration<Item = unknown> = {
  casesOf(row: Row, item: Item, manifest: Manifest): Case[];
  /** The row's columns that follow from verdicts, given other labels. One that lacks a label must be undefined. */
  rescore?(row: Row, labelOf: (verdict: string) => string | undefined, item: Item, manifest: Manifest): Fields;
  /** The names of the metrics that follow from verdicts. Default: all. Breakdowns and ratios of sums are left out. */
  headlines?: string[];
  /** Those of them in which a judge could favour a tutor. Default: all. */
  favourable?: string[];
  /** Why people's labels cannot correct this metric in this cell, if they cannot. */
  whyUncorrectable?(metric: Metric, cell: Cell): string | undefined;
  /** Whom the `known` labels are credited to. */
  citation?: string;
};

/** What a rater reads: each text under its heading. One that is absent or empty is left out. */
export function underHeadings(parts: Record<string, string | null | undefined>): string {
  const given = Object.entries(parts).filter(([, text]) => text);
  return given.map(([heading, text]) => `${heading}\n${text}`).join("\n\n");
}
