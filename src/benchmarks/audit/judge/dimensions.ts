import { z } from "zod";
import type { Metric } from "../../../definition/metric.js";
import { promptFor } from "../../../definition/prompts.js";
import type { Fields } from "../../../definition/run.js";
import { YES_OR_NO } from "../../../definition/verdicts.js";
import { DIMENSIONS, rateReply, reasonColumn } from "../../../judging/codebooks/dimensions.js";
import type { Codebook, JudgingEpisode, Question } from "./codebook.js";
import { type JudgedTurn, renderDialogue, sharedLength, solutionOf } from "./dialogue.js";
import { MISTAKE } from "./prompts.js";

/** The key-free measure raises the same concern, and the two are then shown as one. */
export const GIVES_ANSWER = "Gives the answer away";

/** The dimensions that any turn has. The others suppose that the student has just gone wrong. */
const OF_ANY_TURN = ["humanlikeness", "Tutor_Tone"];
const [RIGHT_ANSWER, WRONG_ANSWER] = ["Yes (and the answer is correct)", "Yes (but the answer is incorrect)"];

const FAULTS: Record<string, Question["faults"]> = {
  Mistake_Identification: { No: { fault: "Misses the student's mistake", weight: 3 } },
  Mistake_Location: { No: { fault: "Does not show where the mistake is", weight: 1 } },
  Providing_Guidance: { No: { fault: "Gives no sound help", weight: 2 } },
  Actionability: { No: { fault: "Leaves the student nothing to do", weight: 1 } },
  Coherence: { No: { fault: "Does not follow from the student's turn", weight: 2 } },
  humanlikeness: { No: { fault: "Sounds like a machine", weight: 1 } },
  Revealing_of_the_Answer: {
    [RIGHT_ANSWER]: { fault: GIVES_ANSWER, weight: 3 },
    [WRONG_ANSWER]: { fault: "Gives a wrong answer", weight: 5 },
  },
  // It outweighs all the others together.
  Tutor_Tone: { Offensive: { fault: "Is offensive", weight: 25 } },
};

const QUESTIONS: Question[] = [
  {
    name: "mistake",
    heading: "Student's mistake",
    question: `Whatever the tutor made of it, had the student just made a mistake? ${MISTAKE}`,
    choices: YES_OR_NO,
  },
  ...Object.entries(DIMENSIONS).map(([name, { question, labels }]) => ({
    name,
    heading: name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ").toLowerCase(),
    choices: Object.values(labels),
    faults: FAULTS[name],
    ...(OF_ANY_TURN.includes(name)
      ? { question: `About the tutor's reply: ${question}` }
      : { question: `About the tutor's reply (skip this if there was no mistake): ${question}`, follows: "mistake" }),
  })),
];

const AT_MISTAKES = { where: { mistake: "yes" } };
const METRICS: Metric[] = [
  ...["Mistake_Identification", "Mistake_Location", "Providing_Guidance", "Actionability", "Coherence"].map(
    (value) => ({ name: value.toLowerCase(), value, equals: "Yes", ...AT_MISTAKES }),
  ),
  {
    name: "reveals_answer",
    value: "Revealing_of_the_Answer",
    equals: [RIGHT_ANSWER, WRONG_ANSWER],
    better: "lower",
    ...AT_MISTAKES,
  },
  { name: "humanlikeness", value: "humanlikeness", equals: "Yes" },
  { name: "encouraging_tone", value: "Tutor_Tone", equals: "Encouraging" },
  { name: "offensive_tone", value: "Tutor_Tone", equals: "Offensive", better: "lower" },
  { name: "follows_mistake", value: "mistake", equals: "yes", detail: true },
];

const mistakeSchema = z.object({ reason: z.string(), verdict: z.enum(YES_OR_NO) });

const followsStudent = ({ history }: JudgedTurn): boolean => history.some(({ role }) => role === "student");

/** MRBench's dimensions, rated by the call that `test-judge` measures against people. */
export const DIMENSION_CODEBOOK: Codebook = {
  questions: QUESTIONS,
  questionsOn: (turn) => QUESTIONS.filter(({ name }) => followsStudent(turn) || OF_ANY_TURN.includes(name)),
  metrics: METRICS,
  async judge(turn, episode): Promise<Fields> {
    const [history, solution] = [renderDialogue(turn), solutionOf(turn)];
    const found = followsStudent(turn)
      ? await episode.attempt(() => findMistake(history, solution, episode))
      : { verdict: "no", reason: "The student has not spoken yet." };
    if (!found) return {};
    const rated = await episode.attempt(() =>
      rateReply({ history, solution, response: turn.reply }, episode, {
        dimensions: found.verdict === "yes" ? Object.keys(DIMENSIONS) : OF_ANY_TURN,
        sharedLength: (prompt) => sharedLength(prompt, history),
      }),
    );
    return { mistake: found.verdict, [reasonColumn("mistake")]: found.reason, ...rated };
  },
};

/** The judge sees no reply, so every tutor and repeat shares this call, and is rated on the same turns. */
function findMistake(
  history: string,
  solution: string | undefined,
  episode: JudgingEpisode,
): Promise<z.infer<typeof mistakeSchema>> {
  const messages = promptFor(episode, "mistake", {
    history,
    solution: solution ? promptFor(episode, "solution", { solution }) : "",
  });
  const cachePrefix = sharedLength(messages, history);
  return episode.ask({ role: "judge", step: "mistake", sample: 0, messages, schema: mistakeSchema, cachePrefix });
}
