import type { VerdictDeclaration } from "../../definition/verdicts.js";
import { DIMENSIONS, MRBENCH_CITATION } from "../../judging/codebooks/dimensions.js";
import type { LabelledReply } from "./items.js";

/** Each dimension of a reply, with the label that MRBench's annotators gave it. */
export const MRBENCH_VERDICTS: VerdictDeclaration<LabelledReply> = {
  citation: MRBENCH_CITATION,
  casesOf: (row, { history, response, labels: known }) => [
    {
      subject: response,
      show: () => ({ material: `${history}\n\nThe tutor's next reply:\n${response}` }),
      verdicts: Object.entries(DIMENSIONS)
        .filter(([name]) => name in known)
        .map(([name, { question, labels }]) => ({
          name,
          question,
          choices: Object.values(labels),
          label: row[name] as string | undefined,
          known: known[name],
        })),
    },
  ],
};
