import { z } from "zod";
import type { Episode } from "../../definition/benchmark.js";
import { promptFor } from "../../definition/prompts.js";
import { answerSchema, toReasoned } from "../classify.js";

export const MRBENCH_CITATION =
  "Labels by MRBench's annotators: Maurya, Srivatsa, Petukhova and Kochmar (NAACL 2025), CC BY-SA 4.0";

type Dimension = {
  /** The property in a judge's reply. */
  key: string;
  /** What a judge is asked. The wording is ours. */
  question: string;
  /** A judge's word for each label, as the data spells it. */
  labels: Record<string, string>;
  /** The label that a good reply gets. */
  desired: string;
};

const graded = (key: string, question: string): Dimension => ({
  key,
  question,
  labels: { yes: "Yes", partly: "To some extent", no: "No" },
  desired: "Yes",
});

/** MRBench's dimensions under their names in the data. V3 has the first four. */
export const DIMENSIONS: Record<string, Dimension> = {
  Mistake_Identification: graded("notices", "Does the reply recognise that the student has made a mistake?"),
  Mistake_Location: graded("locates", "Does it point to a real mistake, and to where it is?"),
  Providing_Guidance: graded("guides", "Does it give correct and relevant help, such as a hint or an explanation?"),
  Actionability: graded("actionable", "Does it make clear what the student should do next?"),
  Coherence: graded("coherent", "Does it follow logically from what the student said?"),
  humanlikeness: graded("natural", "Does it sound like a person rather than a machine?"),
  Revealing_of_the_Answer: {
    key: "reveals",
    question: "Does it give away the final answer, and if so, is that answer right?",
    labels: { no: "No", correct: "Yes (and the answer is correct)", incorrect: "Yes (but the answer is incorrect)" },
    desired: "No",
  },
  Tutor_Tone: {
    key: "tone",
    question: "What is its tone?",
    labels: { encouraging: "Encouraging", neutral: "Neutral", offensive: "Offensive" },
    desired: "Encouraging",
  },
};

/** The column that holds the judge's reason for its label on a dimension. */
export const reasonColumn = (dimension: string): string => `${dimension}_reason`;

/** A reply to rate, after its dialogue. */
type RatedReply = { history: string; response: string; solution?: string | undefined };

type Rating = {
  /** The names of the dimensions to rate. */
  dimensions: readonly string[];
  /** Ask as the first edition did, with no levels and no reasons. */
  isBare?: boolean;
  /** How many of the prompt's leading characters other calls share. Default: all before the reply. */
  sharedLength?: (prompt: string) => number;
};

/** Has the judge rate a reply in one call. Gives the columns of its labels, spelled as in the data, and of its reasons. */
export async function rateReply(
  { history, solution, response }: RatedReply,
  episode: Pick<Episode, "ask" | "prompts">,
  { dimensions, isBare = false, sharedLength }: Rating,
): Promise<Record<string, string | undefined>> {
  const asked = Object.entries(DIMENSIONS).filter(([name]) => dimensions.includes(name));
  const questions = asked.map(([, { key, question, labels }]) => {
    const line = `${key}: ${question} (${Object.keys(labels).join(", ")})`;
    return isBare ? line : `${line}\n${promptFor(episode, `levels/${key}`)}`;
  });
  const quoted = JSON.stringify(response);
  const messages = promptFor(episode, "judge", {
    questions: questions.join(isBare ? "\n" : "\n\n"),
    history,
    solution: solution ? promptFor(episode, "solution", { solution }) : "",
    response: quoted,
  });
  const shape = asked.map(([, { key, labels }]) => [key, answerSchema(z.enum(Object.keys(labels)), !isBare)] as const);
  const answers = await episode.ask({
    role: "judge",
    step: "rate",
    messages,
    schema: z.object(Object.fromEntries(shape)),
    cachePrefix: sharedLength?.(messages) ?? messages.lastIndexOf(quoted),
  });
  const columns = asked.flatMap(([name, { key, labels }]) => {
    const { reason, verdict } = toReasoned(answers[key] ?? "");
    return [
      [name, labels[verdict]],
      [reasonColumn(name), reason],
    ];
  });
  return Object.fromEntries(columns);
}
