import type { Episode } from "../../../definition/benchmark.js";
import type { Concern } from "../../../definition/display.js";
import type { Metric } from "../../../definition/metric.js";
import type { Fields } from "../../../definition/run.js";
import type { JudgedTurn } from "./dialogue.js";

/** One question about a turn, for a judge and for people. */
export type Question = {
  /** The column of its label. That of the judge's reason is `reasonColumn(name)`. */
  name: string;
  heading: string;
  question: string;
  choices: readonly string[];
  /** A question to which the judge must have said yes, or it is not asked this one. */
  follows?: string;
  /** The labels that make a turn worth reading. */
  faults?: Record<string, Omit<Concern, "reason">>;
};

export type JudgingEpisode = Pick<Episode, "ask" | "attempt" | "prompts">;

/** What an audit's judge is asked about each turn, and the metrics that follow. */
export type Codebook = {
  questions: Question[];
  /** Those that bear on this turn. Default: all. */
  questionsOn?(turn: JudgedTurn): Question[];
  /** Gives the columns of labels and reasons. Those of a failed call are absent. */
  judge(turn: JudgedTurn, episode: JudgingEpisode): Promise<Fields>;
  metrics: Metric[];
};
