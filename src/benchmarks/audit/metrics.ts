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
