import { join } from "node:path";
import { z } from "zod";
import { findSpelling, simplify } from "../../data/tables/columns.js";
import { fieldsBeyond, type WithOtherColumns, withOtherColumns } from "../../data/tables/other-columns.js";
import { readTable } from "../../data/tables/read-table.js";
import { DIMENSIONS } from "../../judging/codebooks/dimensions.js";
import { renameColumns } from "../../store/item-columns.js";
import { InputError, type Place } from "../../support/errors.js";
import { isFolder } from "../../support/folders.js";
import { validate } from "../../support/validate.js";

export const MRBENCH_FILES = {
  v3: "BEA_Shared_Task_2025_Datasets/mrbench_v3_devset.json",
  v2: "MRBench/MRBench_V2.json",
};

const HUMAN_TUTORS = ["expert", "novice"];
const NO_SOLUTION = /^(not available|n\/?a)?$/i;

/** One tutor's next reply in a conversation. */
type Reply = {
  /** The record's id. A second record with the same id gets "#2" after it. */
  conversation: string;
  /** The independent unit: the id of the first record with the same dialogue. */
  cluster: string;
  tutor: string;
  /** Whether a person wrote the reply. */
  human: boolean;
  history: string;
  response: string;
};

/** `solution` is the worked solution, which only some of V2 has. */
export type LabelledReply = Reply &
  WithOtherColumns & { id: string; labels: Record<string, string>; solution?: string };

/** The label that MRBench's annotators gave one reply on one dimension. `desired` says whether it is the good one. */
export type MrBenchLabel = Reply & { dimension: string; label: string; desired: boolean };

const repliesSchema = z.record(
  z.string(),
  z.looseObject({ response: z.string(), annotation: z.record(z.string(), z.string().nullable()) }),
);

/**
 * Reads MRBench V2 or V3 (Maurya et al., 2025) as one row for each reply and dimension, spelled as in the data. The
 * folder from `pullData("mrbench")` stands for its V3 file. Throws an `InputError` that names a bad record.
 *
 * @example (await readMrBench("mrbench_v3_devset.json")).filter((row) => row.tutor === "Expert")
 */
export async function readMrBench(path: string): Promise<MrBenchLabel[]> {
  return (await readReplies(path)).flatMap(({ id, labels, solution, otherColumns = {}, ...reply }) => {
    const ours = [...Object.keys(reply), "dimension", "label", "desired"];
    const others = renameColumns(otherColumns, ours);
    return Object.entries(labels).map(([dimension, label]) => ({
      ...reply,
      dimension,
      label,
      desired: label === DIMENSIONS[dimension]?.desired,
      ...others,
    }));
  });
}

export async function readReplies(source: string | undefined): Promise<LabelledReply[]> {
  if (source === undefined) throw new InputError('MRBench is not bundled; get it with "tutorlab data pull mrbench"');
  const path = isFolder(source) ? join(source, MRBENCH_FILES.v3) : source;
  const columns = {
    conversation_id: {},
    conversation_history: {},
    ground_truth_solution: { optional: true },
    tutor_responses: { aliases: ["anno_llm_responses"] },
  };
  const uses = new Map<string, number>();
  const clusters = new Map<string, string>();
  return (await readTable(path, { columns, others: true })).flatMap((record) => {
    const [id, history] = [record.filled("conversation_id"), record.filled("conversation_history")];
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    const conversation = use > 1 ? `${id}#${use}` : id;
    const cluster = clusters.get(history) ?? id;
    clusters.set(history, cluster);
    const solution = record.cells.ground_truth_solution;
    const replies = validate(record.json("tutor_responses"), repliesSchema, record.place);
    return Object.entries(replies).map(([tutor, { response, annotation, ...rest }]) => ({
      id: `${conversation}/${tutor}`,
      conversation,
      cluster,
      tutor,
      human: HUMAN_TUTORS.includes(simplify(tutor)),
      history,
      ...(!NO_SOLUTION.test(solution) && { solution }),
      response,
      labels: readAnnotation(annotation, tutor, record.place),
      ...withOtherColumns(record.others, fieldsBeyond(rest, [])),
    }));
  });
}

function readAnnotation(
  annotation: Record<string, string | null>,
  tutor: string,
  place: Place,
): Record<string, string> {
  const spelling = (typed: string, known: string[]): string => {
    const found = findSpelling(typed, known);
    if (found) return found;
    throw new InputError(`${tutor}'s annotation has "${typed}", which is not one of ${known.join(", ")}`, place);
  };
  const labels: Record<string, string> = {};
  for (const [name, label] of Object.entries(annotation)) {
    const dimension = spelling(name, Object.keys(DIMENSIONS));
    if (label?.trim()) labels[dimension] = spelling(label, Object.values(DIMENSIONS[dimension]?.labels ?? {}));
  }
  return labels;
}
