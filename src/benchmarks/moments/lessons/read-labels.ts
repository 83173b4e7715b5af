import { z } from "zod";
import { LESSON_HEADINGS } from "../../../data/conversations/fields.js";
import { foldId, RATER_COLUMN, raterRemedy, simplify } from "../../../data/tables/columns.js";
import { firstRecord, readRecords } from "../../../data/tables/json-records.js";
import type { OtherColumns } from "../../../data/tables/other-columns.js";
import { readTable, type TableRow } from "../../../data/tables/read-table.js";
import { groupBy } from "../../../support/collections.js";
import { describePlace, InputError, type Place } from "../../../support/errors.js";
import { compareText } from "../../../support/hash.js";
import { validate } from "../../../support/validate.js";
import { anyCase } from "./lesson.js";

export const VOTES = ["scaffolding", "rigor", "both", "neither"] as const;
/** The outcomes that nobody can vote for: a tie, and no votes. */
export const VERDICTS = ["mixed", "unknown"] as const;

export type Vote = (typeof VOTES)[number];
export type Verdict = Vote | (typeof VERDICTS)[number];

/** One teacher's view of a span of turns. */
export type Label = {
  lesson: string;
  /** Empty if unnamed. Each such label counts as another teacher's. */
  teacher: string;
  start: number;
  end: number;
  cut: number | null;
  /** Null for an abstention. */
  vote: Vote | null;
  /** The outcome of the vote, where the file has counted it already. */
  settled?: Verdict;
  reason: string;
  momentId?: string;
  otherColumns?: OtherColumns;
  place: Place;
};

/** Null stands for no mention. Two abstain, and a single one means no. */
export function voteOf(scaffolding: boolean | null, rigor: boolean | null): Vote | null {
  if (scaffolding === null && rigor === null) return null;
  if (scaffolding) return rigor ? "both" : "scaffolding";
  return rigor ? "rigor" : "neither";
}

/** The votes on one span: each teacher's first entry, unless that abstains. */
export function votesOn(labels: readonly Label[]): Vote[] {
  return firstOfEachTeacher(labels).flatMap(({ vote }) => vote ?? []);
}

/** The commonest vote on one span (Zhang et al., 2026). */
export function verdictOn(labels: readonly Label[]): Verdict {
  const settled = labels.find((label) => label.settled)?.settled;
  if (settled) return settled;
  const [first, second] = [...groupBy(votesOn(labels), (vote) => vote)].sort(([, a], [, b]) => b.length - a.length);
  if (!first) return "unknown";
  return first[1].length === second?.[1].length ? "mixed" : first[0];
}

/** The turn to cut at, the tally, and the label whose reason becomes the hint. */
export type CutVote = { turn: number; tally: { cut_turn: number; votes: number }[]; spokesperson: Label };

/** The commonest cut inside the span, ties going to the earliest turn. Undefined if nobody named one. */
export function cutOn(labels: readonly Label[]): CutVote | undefined {
  const valid = labels.filter(({ cut, start, end }) => cut !== null && cut >= start && cut <= end);
  const byTurn = [...groupBy(firstOfEachTeacher(valid), ({ cut }) => cut as number)].sort(([a], [b]) => a - b);
  const [turn, voters] = byTurn.toSorted(([, a], [, b]) => b.length - a.length)[0] ?? [];
  const spokesperson = voters?.toSorted((a, b) => compareText(a.teacher, b.teacher))[0];
  if (turn === undefined || !spokesperson) return undefined;
  return { turn, tally: byTurn.map(([cut_turn, { length }]) => ({ cut_turn, votes: length })), spokesperson };
}

function firstOfEachTeacher(labels: readonly Label[]): Label[] {
  const entries = groupBy(labels, (label) => simplify(label.teacher) || label);
  return [...entries.values()].flatMap((own) => own.slice(0, 1));
}

const COLUMNS = {
  lesson: { aliases: LESSON_HEADINGS },
  cut: { aliases: ["cut turn", "turn", "turn number"] },
  teacher: RATER_COLUMN,
  start: { aliases: ["turn start", "start turn", "turn number start", "from"], optional: true },
  end: { aliases: ["turn end", "end turn", "turn number end", "to"], optional: true },
  label: { aliases: ["gold", "dimension", "vote"], optional: true },
  scaffolding: { aliases: ["scaffold"], optional: true },
  rigor: { aliases: ["rigour"], optional: true },
  reason: { aliases: ["situation", "hint", "comment", "note", "notes"], optional: true },
};
const NO_MENTION = /^(no.?mention|unclear)$/i;

const text = z.string().nullish();
const answer = anyCase(["yes", "no", "no_mention", "unclear"]).nullish();
const groundTruthSchema = z.object({ conversation_id: z.string(), key_moments: z.array(z.unknown()) });
const keyMomentSchema = z.object({
  turn_start: z.int(),
  turn_end: z.int(),
  cut_turn: z.int().nullish(),
  annotator_id: text,
  moment_id: text,
  situation: text,
  situation_label: z.object({ scaffolding: answer, rigor: answer }).nullish(),
  situation_label_agg: anyCase([...VOTES, ...VERDICTS]).nullish(),
});

/** Teachers' labels, from a table with one row for each or from the release's ground truth. */
export async function readLabels(path: string, sheet?: string): Promise<Label[]> {
  if (!(await firstRecord(path))?.key_moments) {
    const rows = await readTable(path, { columns: COLUMNS, sheet, others: true });
    const labels = rows.map(fromRow);
    checkVoters(labels, [...new Set(rows.flatMap(({ unread }) => unread))]);
    if (labels.some(({ vote }) => vote)) return labels;
    throw new InputError('no row has a label; fill in a "label" column, or "scaffolding" and "rigor" columns', {
      path,
    });
  }
  const labels: Label[] = [];
  for await (const { value, place } of readRecords(path)) {
    const { conversation_id, key_moments } = validate(value, groundTruthSchema, place);
    for (const entry of key_moments) {
      // Notes on rapport share the file.
      if ((Object(entry).annotation_type ?? "scaffolding") !== "scaffolding") continue;
      labels.push(fromKeyMoment(conversation_id, entry, place));
    }
  }
  return labels;
}

/** Unnamed votes on one span count as several teachers' only if nothing in the table could say otherwise. */
function checkVoters(labels: Label[], unread: string[]): void {
  const remedy = labels.some(({ teacher }) => teacher) ? 'fill in "teacher"' : raterRemedy(unread, "teacher");
  if (!remedy) return;
  for (const span of groupBy(labels, ({ lesson, start, end }) => `${start} ${end} ${foldId(lesson)}`).values()) {
    const unnamed = span.find(({ teacher, vote }) => !teacher && vote);
    const other = span.find((label) => label !== unnamed && label.vote);
    if (!unnamed || !other) continue;
    const fault = `cannot tell whether this vote and another (${describePlace(other.place)}) are one teacher's`;
    throw new InputError(`${fault}; ${remedy}`, unnamed.place);
  }
}

function fromKeyMoment(lesson: string, value: unknown, place: Place): Label {
  const entry = validate(value, keyMomentSchema, place);
  const said = (question: "scaffolding" | "rigor"): boolean | null => {
    const word = entry.situation_label?.[question];
    return word === "yes" || word === "no" ? word === "yes" : null;
  };
  return {
    lesson,
    teacher: entry.annotator_id ?? "",
    start: entry.turn_start,
    end: entry.turn_end,
    cut: entry.cut_turn ?? null,
    vote: voteOf(said("scaffolding"), said("rigor")),
    settled: entry.situation_label_agg ?? undefined,
    reason: entry.situation ?? "",
    momentId: entry.moment_id ?? undefined,
    place,
  };
}

function fromRow(row: TableRow<keyof typeof COLUMNS>): Label {
  const { cells, place } = row;
  const cut = row.integer("cut");
  const [from, to] = [row.integer("start"), row.integer("end")];
  const [start, end] = from === null && to === null ? [cut, cut] : [from, to];
  if (start === null || end === null) throw new InputError('fill in both "start" and "end", or "cut" alone', place);
  if (start > end || start < 0) throw new InputError(`turns ${start} to ${end} are not a span; correct them`, place);
  const said = (question: "scaffolding" | "rigor"): boolean | null =>
    NO_MENTION.test(cells[question]) ? null : row.yesNo(question);
  const fromPair = voteOf(said("scaffolding"), said("rigor"));
  const named = NO_MENTION.test(cells.label)
    ? null
    : row.choice("label", { scaffolding: ["scaffold"], rigor: ["rigour", "push for rigor"], both: [], neither: [] });
  if (named && fromPair && named !== fromPair) {
    throw new InputError(`"label" is ${named} but the yes/no columns say ${fromPair}; they must agree`, place);
  }
  const lesson = row.filled("lesson");
  const { teacher, reason } = cells;
  return { lesson, teacher, start, end, cut, vote: named ?? fromPair, reason, otherColumns: row.others, place };
}
