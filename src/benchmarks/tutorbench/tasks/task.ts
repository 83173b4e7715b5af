import type { WithOtherColumns } from "../../../data/tables/other-columns.js";
import type { Image } from "../../../models/model.js";
import type { Severity } from "./score.js";

export type UseCase = "adaptive" | "assessment" | "active_learning";

/** One line of a rubric. A tag is null, or its list empty, where none applies. */
export type Criterion = {
  /** Its place in the rubric as written, from 1, with deleted criteria counted. */
  position: number;
  text: string;
  severity: Exclude<Severity, "deleted">;
  dimension: string[];
  skill: string | null;
  explicitness: string | null;
  objectivity: string | null;
};

/** A conversation that waits for one reply from the tutor, and the rubric for that reply. */
export type RubricTask = WithOtherColumns & {
  id: string;
  /** Names the problem. Tasks that share one are not independent. */
  problem: string;
  useCase: UseCase;
  subject: string | null;
  bloom: string | null;
  prompt: string;
  image: Image | null;
  /** The tutor's earlier answer, in an adaptive task. */
  explanation: string;
  /** The student's question, solution or work so far. Blank if the image holds it. */
  followUp: string;
  /** Without the deleted ones. */
  criteria: Criterion[];
};

/** A criterion with the judge's answer: true if the reply meets it or obeys it, null if there is no answer. */
export type Verdict = Omit<Criterion, "text"> & { reason?: string; passed: boolean | null };

/** Unanswered criteria stay listed, so that each breakdown counts just the missing rows that bear on it. */
export function toVerdicts({ criteria }: RubricTask, answers: readonly (Partial<Verdict> | undefined)[]): Verdict[] {
  return criteria.map(({ text, ...tags }, at) => ({
    ...tags,
    reason: answers[at]?.reason,
    passed: answers[at]?.passed ?? null,
  }));
}
