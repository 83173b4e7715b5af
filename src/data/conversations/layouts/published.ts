import { z } from "zod";
import { InputError, type Place } from "../../../support/errors.js";
import { hashOf } from "../../../support/hash.js";
import { validate } from "../../../support/validate.js";
import { readRecords } from "../../tables/json-records.js";
import { fieldsBeyond } from "../../tables/other-columns.js";
import { type Message, stemOf, type Transcript } from "../transcript.js";

const name = z.union([z.string().trim().min(1), z.number().transform(String)]);
const line = z
  .object({ user: z.string().regex(/^\s*(tutor|teacher|student)\s*$/i), text: z.string() })
  .transform(({ user, text }): Message => ({ speaker: user.trim(), text }));

/** A worked solution that ends with its answer on a line of its own. */
function solved(problem: string, solution?: string | null): Transcript["fields"] {
  const answer = solution?.trim().split("\n").at(-1)?.trim();
  return { problem: problem.trim(), solution: solution?.trim(), answer };
}

const bridgeSchema = z.object({ c_id: name, c_h: z.array(line).min(1), c_r: z.array(line) });

/** Bridge (Wang et al., 2024): four turns that end at a student's mistake, and what the real tutor said next. */
function fromBridge(record: unknown, place: Place): Transcript {
  const { c_id, c_h, c_r } = validate(record, bridgeSchema, place);
  return {
    id: c_id,
    // An id is the session and then the excerpt's place in it.
    cluster: c_id.replace(/_\d+$/, ""),
    messages: [...c_h, ...c_r.filter(({ text }) => text.trim())],
    fields: {},
    otherColumns: fieldsBeyond(record, ["c_id", "c_h", "c_r", "c_r_", "c_revision"]),
    leftOut: {},
    published: { name: "bridge", record },
    place,
  };
}

const mathDialSchema = z.object({
  qid: name,
  question: z.string(),
  ground_truth: z.string().nullish(),
  student_incorrect_solution: z.string(),
  student_profile: z.string().nullish(),
  conversation: z.string(),
});

/** MathDial (Macina et al., 2023). The teacher had read the student's wrong solution, so that comes first. */
function fromMathDial(record: unknown, place: Place): Transcript {
  const read = validate(record, mathDialSchema, place);
  const dialogue = read.conversation.split("|EOM|").map((said): Message => {
    const [label, move] = /^\s*Teacher:\s*(?:\((focus|probing|generic|telling)\))?/i.exec(said) ?? [];
    if (label === undefined) return { speaker: "Student", text: said.replace(/^\s*\p{L}+:/u, "").trim() };
    return { speaker: "Teacher", text: said.slice(label.length).trim(), otherColumns: { move: move ?? null } };
  });
  return {
    // No field tells the dialogues on one problem apart, and a line number would change with the file.
    id: `${read.qid}_${hashOf(read.conversation).slice(0, 8)}`,
    cluster: read.qid,
    messages: [{ speaker: "Student", text: read.student_incorrect_solution.trim() }, ...dialogue],
    fields: { ...solved(read.question, read.ground_truth), persona: read.student_profile?.trim() },
    otherColumns: fieldsBeyond(record, Object.keys(mathDialSchema.shape)),
    leftOut: {},
    published: { name: "mathdial", record },
    place,
  };
}

/** The reader for a file whose first record is this one, if that is Bridge's or MathDial's. */
export function publishedReader(first: object): ((record: unknown, place: Place) => Transcript) | undefined {
  if ("c_h" in first) return fromBridge;
  return "student_incorrect_solution" in first ? fromMathDial : undefined;
}

const mathTutorBenchSchema = z.object({
  problem: z.string(),
  reference_solution: z.string(),
  dialog_history: z.array(line),
  dialog_formatted: z.unknown().optional(),
  ground_truth_response: line.optional(),
  generated_teacher_utterance: z.string().optional(),
});

export const isMathTutorBench = (first: object): boolean => "dialog_history" in first && "reference_solution" in first;

/**
 * MathTutorBench (Macina et al., 2025). Each file holds one model's replies to the same items, and is named
 * `generations-MODEL-PROMPT.json`. An item becomes one conversation, with the teacher's reply and every file's.
 */
export async function readMathTutorBench(files: readonly string[]): Promise<Transcript[]> {
  const items = new Map<string, Transcript>();
  for (const file of files) {
    const stem = stemOf(file);
    const [, tutor = stem, prompt] = /^generations-(.+)-([^-]+)$/.exec(stem) ?? [];
    for await (const { value, place } of readRecords(file)) {
      const read = validate(value, mathTutorBenchSchema, place);
      const { problem, generated_teacher_utterance: generated } = read;
      // The data set's own files end each history with the teacher's reply.
      const isAsked = read.ground_truth_response !== undefined || read.dialog_history.at(-1)?.speaker !== "Teacher";
      const messages = isAsked ? read.dialog_history : read.dialog_history.slice(0, -1);
      const teacher = isAsked ? read.ground_truth_response : read.dialog_history.at(-1);
      const id = hashOf([problem, messages, teacher]).slice(0, 12);
      const item: Transcript = items.get(id) ?? {
        id,
        cluster: problem ? hashOf(problem.trim()).slice(0, 12) : undefined,
        messages,
        replies: teacher ? [{ tutor: "teacher", text: teacher.text.trim() }] : [],
        fields: problem ? solved(problem, read.reference_solution) : {},
        otherColumns: fieldsBeyond(value, Object.keys(mathTutorBenchSchema.shape)),
        leftOut: {},
        published: { name: "mathtutorbench", record: value },
        place,
      };
      items.set(id, item);
      if (generated === undefined) continue;
      if (item.replies?.some((reply) => reply.tutor === tutor && reply.prompt === prompt)) {
        throw new InputError(`"${tutor}" has replied to this item already; delete one reply`, place);
      }
      item.replies?.push({ tutor, ...(prompt && { prompt }), text: generated.trim() });
    }
  }
  return [...items.values()];
}
