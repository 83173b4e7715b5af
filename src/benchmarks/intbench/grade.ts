import { z } from "zod";
import { Missing } from "../../runs/ask.js";
import { promptFor } from "../prompt-for.js";
import { compareAnswers } from "./answers/index.js";
import { type IntBenchEpisode, referenceOf } from "./episode.js";
import type { Problem } from "./items.js";

export type Grade = { correct: boolean; reason: string };

const verdictSchema = z.object({ reason: z.string(), verdict: z.enum(["correct", "incorrect"]) });

/** Compares a mathematical answer symbolically, and has the judge read any other. Code is never executed. */
export async function grade(problem: Omit<Problem, "id">, answer: string, episode: IntBenchEpisode): Promise<Grade> {
  if (answer === "") return { correct: false, reason: "No answer was given." };
  if (problem.domain === "math" && problem.answer) {
    const outcome = await compareAnswers(problem.answer, answer);
    if (outcome === "undecided") throw new Missing(outcome, "grade", "comparing the answers reached its time limit");
    const correct = outcome === "equivalent";
    return { correct, reason: `The answer ${correct ? "matches" : "does not match"} the reference.` };
  }
  const values = { problem: problem.question, reference: referenceOf(problem), answer };
  const messages = promptFor(episode, "judge/grade", values);
  // One step and one sample, so that an answer gets the same verdict wherever it turns up.
  const request = { role: "judge", step: "grade", sample: 0, temperature: 0, messages } as const;
  const cachePrefix = Math.max(0, messages.lastIndexOf(answer));
  const { verdict, reason } = await episode.ask({ ...request, cachePrefix, schema: verdictSchema });
  return { correct: verdict === "correct", reason };
}

export const verdictOf = ({ correct }: Pick<Grade, "correct">): string => (correct ? "correct" : "incorrect");
