import type { Metric } from "../../definition/metric.js";

const MEASURES: Metric[] = [
  { name: "answer_given", value: "answerGiven", where: { answerUnsaid: true }, better: "lower" },
  { name: "question_rate", value: "asksQuestion" },
  { name: "words_per_turn", value: "words", range: [0, null], better: "lower" },
  { name: "share_of_talk", value: "words", per: "exchangeWords", better: "lower" },
  { name: "repeats_itself", value: "repeatsItself", where: { couldRepeat: true }, better: "lower" },
];

/** The metrics that need no model. They cover every turn, whichever turns a judge has read. */
export const KEY_FREE_METRICS: Metric[] = MEASURES.map((metric) => ({ ...metric, judgeFree: true }));

/** Why a metric may have no turn to count. */
export const METRIC_HINTS: Record<string, string> = {
  answer_given:
    "answer_given needs a conversation's final answer, not yet said. Add a column called answer, or name yours with `column`.",
  repeats_itself: "repeats_itself needs conversations in which the tutor speaks more than once.",
};
