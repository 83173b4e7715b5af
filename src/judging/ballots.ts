import type { Verdict } from "../definition/verdicts.js";
import { groupBy } from "../support/collections.js";
import type { Place } from "../support/errors.js";

/** Each rater's label for one question. It is empty if raters passed the question over. */
export class Ballot extends Map<string, string> {
  /** The label that raters agreed on afterwards. It is nobody's vote. */
  settled?: string;
}

/** The ballot of each `verdictKey` that raters reached. The cases that share a question share its ballot. */
export type LabelsByQuestion = Map<string, Ballot>;

/** The settled label, or else those with the most votes, in the order of their raters' names. */
export function leadingLabels(ballot: Ballot): string[] {
  if (ballot.settled) return [ballot.settled];
  const labels = [...ballot.keys()].sort().map((rater) => ballot.get(rater) as string);
  const votes = groupBy(labels, (label) => label);
  const most = Math.max(...[...votes.values()].map(({ length }) => length));
  return [...votes].flatMap(([label, { length }]) => (length === most ? label : []));
}

/** The labels that share a question's weight equally: each rating of a score, or else the leading ones. */
export function decidingLabels(ballot: Ballot, { range }: Verdict): string[] {
  return range && !ballot.settled ? [...ballot.values()].sort() : leadingLabels(ballot);
}

/** A name without its case, spacing and punctuation. Marks stay, since many scripts write their vowels with them. */
export function spellingOf(name: string): string {
  const folded = name.normalize("NFKD").toLowerCase();
  return folded.replace(/[^\p{L}\p{M}\p{N}]/gu, "") || name.trim();
}

/** What the spellings of one rater's name have in common. People often leave the accents off Latin letters. */
export function raterKey(name: string): string {
  return spellingOf(name).replace(/(?<=\p{sc=Latin})\p{M}+/gu, "");
}

/** Stand in an entry's `rater`. No `raterKey` starts with a space. */
export const [DATA_SET, SETTLEMENT, NOBODY] = ["", " settlement", " nobody"];

/** A rater's label on one case. */
export type Entry = {
  case: string;
  verdict: string;
  /** A `raterKey`, or one of the three above. */
  rater: string;
  /** The rater's name as it was typed. */
  name?: string;
  label: string | null;
  /** A rating on its rater's own scale. */
  given?: string | number;
  /** The label is null, and its rater answered a later question. */
  isPassedOver?: boolean;
  /** Where it was read, and the times between which it was given. */
  origin?: { place: Place; earliest: number; latest: number };
};

/** All that people have said, by `questionKey`, oldest first. */
export class LabelBook {
  readonly questions = new Map<string, Entry[]>();

  /** Replaces the rater's entry on the same case. */
  record(question: string, entry: Entry): void {
    const others = this.entriesOn(question).filter((old) => old.rater !== entry.rater || old.case !== entry.case);
    this.questions.set(question, [...others, entry]);
  }

  entriesOn(question: string): Entry[] {
    return this.questions.get(question) ?? [];
  }

  /** The rater's latest label, on whichever of the cases that share the question. */
  answerOf(question: string, rater: string): Entry | undefined {
    return this.entriesOn(question).findLast((entry) => entry.rater === rater && entry.label !== null);
  }

  ballotOn(question: string): Ballot {
    const ballot = new Ballot();
    for (const { rater, label } of this.entriesOn(question)) {
      if (label === null) continue;
      if (rater === SETTLEMENT) ballot.settled = label;
      else ballot.set(rater, label);
    }
    return ballot;
  }
}
