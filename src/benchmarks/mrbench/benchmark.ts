import type { Benchmark, LoadOptions } from "../../definition/benchmark.js";
import { DIMENSION_PROMPTS } from "../../judging/codebooks/dimension-prompts.js";
import { DIMENSIONS } from "../../judging/codebooks/dimensions.js";
import { CURRENT_EDITION, type Edition, FIRST_EDITION, isFirstEdition } from "../edition.js";
import { MRBENCH_DISPLAY } from "./display.js";
import { type LabelledReply, readReplies } from "./items.js";
import { cachedMrBench, MRBENCH_SOURCE, pullMrBench } from "./labels/download.js";
import { type MrBenchColumns, protocol, RECORDED } from "./protocol.js";
import { MRBENCH_VERDICTS } from "./verdicts.js";

/** A judge rates MRBench's recorded replies, seeing neither their author nor their labels. */
export const mrbench: Benchmark<LabelledReply, Edition, MrBenchColumns, unknown> = {
  name: "mrbench",
  unit: "conversation",
  roles: ["judge"],
  loadItems,
  describe: ({ cluster, tutor }) => ({ cluster, stratum: tutor, facts: { author: tutor } }),
  prompts: DIMENSION_PROMPTS,
  promptPack: { optionalPlaceholders: ["{solution}"] },
  noWrittenReplies: "it tests a judge on the replies that people have labelled",
  settings: CURRENT_EDITION,
  formerSettings: FIRST_EDITION,
  modelFreeTutors: { [RECORDED]: {} },
  protocol,
  reservedColumns: Object.keys(DIMENSIONS),
  metrics: [{ name: "matches_people", value: "matches" }],
  display: MRBENCH_DISPLAY,
  verdicts: MRBENCH_VERDICTS,
  datasets: [
    {
      name: "mrbench",
      description: "people's ratings of expert, novice and model tutors' replies",
      licence: "CC BY-SA 4.0",
      ...MRBENCH_SOURCE,
      elsewhere: { pull: pullMrBench, cached: cachedMrBench },
    },
  ],
};

/** A run's items may not change, and those of the first edition hold no solution. */
async function loadItems(path: string | undefined, { settings }: LoadOptions = {}): Promise<LabelledReply[]> {
  const labelled = (await readReplies(path)).filter(({ labels }) => Object.keys(labels).length > 0);
  return settings && isFirstEdition(settings) ? labelled.map(({ solution, ...reply }) => reply) : labelled;
}
