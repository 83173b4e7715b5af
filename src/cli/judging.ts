import { z } from "zod";
import { checkJudges, writeLabelSheet } from "../api/judging.js";
import { checkJudgesOptions, labelSheetOptions } from "../api/options.js";
import type { Estimate } from "../stats/estimate.js";
import { option } from "../support/validate.js";
import { defineCommand, json, RUN_FOLDER } from "./command.js";
import { printEstimates } from "./print.js";
import { questionFlags, readQuestion } from "./question.js";

export const judgesCommand = defineCommand({
  arguments: RUN_FOLDER,
  options: {
    ...checkJudgesOptions.shape,
    scale: option(z.string(), "the ratings that people could give, worst first, such as 1,2,3,4,5", "list"),
    range: questionFlags.range,
    json,
  },
  async action({ json, scale, ...options }, folder: string) {
    const levels = scale?.split(",").map((level) => level.trim());
    printChecks(await checkJudges(folder, { ...readQuestion(options), scale: levels }), json);
  },
});

export const labelSheetCommand = defineCommand({
  arguments: RUN_FOLDER,
  options: labelSheetOptions.shape,
  async action(options, folder: string) {
    const { length } = await writeLabelSheet(folder, options);
    console.log(
      `Wrote ${length} questions to ${options.out}. Fill in "label", then give it to "tutorlab judges --labels".`,
    );
  },
});

export function printChecks(estimates: Estimate[], json?: boolean): void {
  printEstimates(estimates, { json });
  if (estimates.length > 0) return;
  console.error(`A check needs a second judge ("tutorlab rejudge") or people's labels ("tutorlab label-sheet").`);
}
