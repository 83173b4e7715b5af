import type { Block, Display } from "../../definition/display.js";
import { DIMENSIONS, reasonColumn } from "../../judging/codebooks/dimensions.js";
import type { LabelledReply } from "./items.js";

export const MRBENCH_DISPLAY: Display<LabelledReply> = {
  labels: { author: "Author", ...Object.fromEntries(Object.keys(DIMENSIONS).map((name) => [name, name])) },
  scores: ["matches"],
  preview: (row) => row[reasonColumn("Mistake_Identification")] as string | undefined,
  item: ({ history, solution, response, tutor }) => [
    { title: "Worked solution", folded: true, blocks: [{ kind: "text", text: solution }] },
    {
      title: "Dialogue",
      blocks: [
        { kind: "text", text: history },
        { kind: "text", label: `Next reply, by ${tutor}`, text: response, style: "tutor" },
      ],
    },
  ],
  episode: (row, { labels = {} }) => [
    {
      title: "The judge's labels",
      blocks: Object.entries(labels).map(
        ([name, known]): Block => ({
          kind: "verdict",
          text: `${name} (MRBench's annotators: ${known})`,
          passed: row[name] === undefined ? null : row[name] === known,
          answer: row[name] as string | undefined,
          note: row[reasonColumn(name)] as string | undefined,
        }),
      ),
    },
  ],
};
