import type { Episode } from "../../definition/benchmark.js";
import type { Fields } from "../../definition/run.js";
import { rateReply } from "../../judging/codebooks/dimensions.js";
import { InputError } from "../../support/errors.js";
import { type Edition, isFirstEdition } from "../edition.js";
import type { LabelledReply } from "./items.js";

/** The run's one tutor, which stands for whoever wrote each reply. */
export const RECORDED = "recorded";

/** The columns of an MRBench row. It also has the judge's label and reason for each dimension that people labelled. */
export type MrBenchColumns = Fields & { author?: string; matches?: number };

export async function protocol(
  { labels, ...reply }: LabelledReply,
  episode: Episode<Edition>,
): Promise<MrBenchColumns> {
  if (episode.tutor !== RECORDED)
    throw new InputError(`MRBench's replies are already written; use "tutorlab test-judge"`);
  const dimensions = Object.keys(labels);
  const rated = await rateReply(reply, episode, { dimensions, isBare: isFirstEdition(episode.settings) });
  const matched = dimensions.filter((name) => rated[name] === labels[name]);
  return { ...rated, matches: matched.length / dimensions.length };
}
