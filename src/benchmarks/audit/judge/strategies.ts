import { alongside } from "../../../definition/ask.js";
import { promptFor } from "../../../definition/prompts.js";
import type { Fields } from "../../../definition/run.js";
import { reasonColumn } from "../../../judging/codebooks/dimensions.js";
import {
  ACTION_QUESTION,
  actionOf,
  blindSchema,
  OVERSCAFFOLDING_QUESTION,
} from "../../../judging/codebooks/scaffolding.js";
import { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
import type { Codebook, JudgingEpisode, Question } from "./codebook.js";
import { codebookOf } from "./codes.js";
import { type JudgedTurn, renderDialogue, renderTurn, sharedLength } from "./dialogue.js";

const STRATEGIES = codebookOf(
  MOMENT_STRATEGIES.map(({ name, description }) => ({
    code: name.toLowerCase().replace(/\W+/g, "_"),
    definition: `The tutor ${description}.`,
  })),
  "strategy_",
);

const aboutReply = ({ question, ...rest }: Omit<Question, "heading">): Omit<Question, "heading"> => ({
  ...rest,
  question: question.replace("the continuation", "the reply"),
});

/** TutorMoments' blind judgment of scaffolding, rigor and over-scaffolding, and its strategies as codes. */
export const STRATEGY_CODEBOOK: Codebook = {
  questions: [
    { ...aboutReply(ACTION_QUESTION), heading: "Action" },
    {
      ...aboutReply(OVERSCAFFOLDING_QUESTION),
      heading: "Over-scaffolds",
      faults: { yes: { fault: "Over-scaffolds", weight: 3 } },
    },
    ...STRATEGIES.questions,
  ],
  metrics: [
    {
      name: "avoids_overscaffolding",
      value: "overscaffolding",
      equals: "no",
      requires: { action: ["scaffolding", "rigor", "both"] },
    },
    { name: "scaffolds", value: "action", equals: ["scaffolding", "both"] },
    { name: "pushes_for_rigor", value: "action", equals: ["rigor", "both"] },
    ...STRATEGIES.metrics,
  ],
  async judge(turn, episode): Promise<Fields> {
    const scaffolding = alongside(judgeScaffolding(turn, episode));
    const strategies = await STRATEGIES.judge(turn, episode);
    return { ...(await episode.attempt(() => scaffolding)), ...strategies };
  },
};

async function judgeScaffolding(turn: JudgedTurn, episode: JudgingEpisode): Promise<Fields> {
  const lesson = renderDialogue(turn);
  const continuation = renderTurn({ role: "tutor", text: turn.reply });
  const messages = promptFor(episode, "scorer/blind", { lesson, continuation });
  const cachePrefix = sharedLength(messages, lesson);
  const verdict = await episode.ask({ role: "judge", step: "blind", messages, schema: blindSchema, cachePrefix });
  return {
    action: actionOf(verdict),
    [reasonColumn("action")]: verdict.reason,
    overscaffolding: verdict.overscaffolding,
    [reasonColumn("overscaffolding")]: verdict.overscaffoldingReason,
  };
}
