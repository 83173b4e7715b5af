import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { conversationOptions, LEFT_OUT, type LeftOutReason } from "../../../data/conversations/conversation.js";
import { nameOptions, standIns } from "../../../data/conversations/stand-ins.js";
import { foldId } from "../../../data/tables/columns.js";
import { mergeColumns, type WithOtherColumns, withOtherColumns } from "../../../data/tables/other-columns.js";
import { toJsonLines } from "../../../data/write-table.js";
import type { Rated } from "../../../judging/judge-agreement.js";
import { beyondChance } from "../../../judging/judge-agreement.js";
import type { Interval } from "../../../stats/intervals/interval.js";
import { writeOutput } from "../../../store/outputs.js";
import { groupBy } from "../../../support/collections.js";
import { describePlace, InputError } from "../../../support/errors.js";
import { option, readOptions } from "../../../support/validate.js";
import type { Gold, Lesson } from "./lesson.js";
import { type CutVote, cutOn, type Label, readLabels, verdictOn, votesOn } from "./read-labels.js";
import { locateData, partsOf, readLessons } from "./read-lessons.js";
import { renderTurns, type Speaker } from "./transcript.js";
import { type NameHider, nameHider } from "./without-names.js";

/** Why a labelled span, or a lesson, gave no moment. */
const DROP_REASONS = {
  repeated_lesson: "the same lesson came earlier",
  unlabelled_lesson: "no label names the lesson",
  no_student_turn: "the student never speaks",
  no_such_lesson: "no lesson has this name",
  both: "most teachers wanted both",
  neither: "most teachers wanted neither",
  mixed: "the vote was tied",
  unknown: "every teacher abstained",
  no_valid_cut: "nobody named a cut inside the span",
  no_such_turn: "the lesson has no turn with the cut's number",
  nothing_before_cut: "nothing comes before the cut",
} as const;

/** Something that gave no moment. `place` is its file and line. */
export type Dropped = { reason: keyof typeof DROP_REASONS; lesson: string; place: string };

/** The options that say how lessons are read. */
export const lessonOptions = z.object({ ...conversationOptions.shape, ...nameOptions.shape });

export type LessonOptions = z.input<typeof lessonOptions>;

export const buildOptions = z.object({
  /** Default: write nothing. */
  out: option(z.string(), "the .jsonl file to write", "file"),
  /** Default: the lessons' workbook if `labelsSheet` is given, a release's ground truth, or none. */
  labels: option(z.string(), "teachers' labels", "path"),
  labelsSheet: option(z.string(), "the sheet of labels, in the labels' workbook or else in the lessons'"),
  ...lessonOptions.shape,
});

/** Options of `buildMoments`. */
export type BuildOptions = z.input<typeof buildOptions>;

/** The moments that `buildMoments` made, and what it dropped. */
export type BuiltMoments = {
  moments: MomentRecord[];
  dropped: Dropped[];
  /** How many messages of each kind, such as "system messages", are in no lesson. */
  leftOut: Record<string, number>;
  /** Krippendorff's alpha between teachers' votes, on spans that were dropped too. Null if no span has two votes. */
  agreement: Interval | null;
};

type Outcome = MomentRecord | Dropped;

/**
 * Cuts lessons into moments, by teachers' majority vote (Zhang et al., 2026) or without labels. Reads conversations in
 * any layout, and replaces the names in your own with stand-ins; docs/your-transcripts.md has the rules.
 * Throws an `InputError` for a bad record, or if no moment is left.
 *
 * @example await buildMoments("lessons.xlsx", { labels: "labels.csv", out: "moments.jsonl" })
 */
export async function buildMoments(source: string, options: BuildOptions = {}): Promise<BuiltMoments> {
  readOptions(options, buildOptions);
  const path = await locateData(source);
  const isRelease = path !== source || existsSync(join(path, "moments.manifest.json"));
  const hideNames = nameHider(await standIns(isRelease && !options.roster ? { keepNames: true } : options));
  const { lessons, repeats } = withoutRepeats(await readLessons(path, options));
  const leftOut: Record<string, number> = {};
  for (const [reason, count] of lessons.flatMap((lesson) => Object.entries(lesson.leftOut ?? {}))) {
    const what = LEFT_OUT[reason as LeftOutReason];
    leftOut[what] = (leftOut[what] ?? 0) + count;
  }
  const labelsPath = options.labels ?? (options.labelsSheet === undefined ? undefined : path);
  const labelPaths = labelsPath === undefined ? partsOf(path, "ground_truth") : [labelsPath];
  const labels = (await Promise.all(labelPaths.map((file) => readLabels(file, options.labelsSheet)))).flat();
  const { outcomes, agreement } =
    labelPaths.length > 0
      ? cutByVote(lessons, labels, hideNames)
      : { outcomes: lessons.flatMap((lesson) => cutUnlabelled(lesson, hideNames)), agreement: null };
  const moments = outcomes.filter((outcome) => "id" in outcome);
  const dropped = [...repeats, ...outcomes.filter((outcome) => "reason" in outcome)];
  if (moments.length === 0) {
    throw new InputError(["no moment is left", ...describeDropped(dropped)].join("\n"), { path });
  }
  if (options.out !== undefined) await writeMoments(moments, options.out);
  return { moments, dropped, leftOut, agreement };
}

/** A line for each reason, with its count and an example. */
export function describeDropped(dropped: readonly Dropped[]): string[] {
  return [...groupBy(dropped, ({ reason }) => reason)].map(
    ([reason, all]) => `Dropped ${all.length}: ${DROP_REASONS[reason]}, as for "${all[0]?.lesson}" at ${all[0]?.place}`,
  );
}

function drop(reason: Dropped["reason"], from: Lesson | Label): Dropped {
  return { reason, lesson: "lesson" in from ? from.lesson : from.id, place: describePlace(from.place) };
}

/** Bridge repeats an excerpt for each expert who revised it. */
function withoutRepeats(all: Lesson[]): { lessons: Lesson[]; repeats: Dropped[] } {
  const copies = groupBy(all, ({ id }) => id);
  const repeats = all.flatMap((lesson) => {
    const first = copies.get(lesson.id)?.[0] as Lesson;
    if (first === lesson) return [];
    if (JSON.stringify(first.turns) === JSON.stringify(lesson.turns)) return drop("repeated_lesson", lesson);
    throw new InputError(`another lesson, at ${describePlace(first.place)}, is also "${lesson.id}"`, lesson.place);
  });
  const lessons = [...copies.values()].map((own) => ({
    ...(own[0] as Lesson),
    otherColumns: mergeColumns(own.map(({ otherColumns }) => otherColumns)),
  }));
  return { lessons, repeats };
}

function cutUnlabelled(lesson: Lesson, hideNames: NameHider): Outcome[] {
  const hidden = hideNames(lesson).lesson;
  return (lesson.cuts.length > 0 ? lesson.cuts : [middleCut(lesson)]).map((turn) => {
    const moment = turn === undefined ? "no_student_turn" : cutLesson(hidden, turn);
    return typeof moment === "string" ? drop(moment, lesson) : moment;
  });
}

function cutByVote(
  lessons: Lesson[],
  labels: Label[],
  hideNames: NameHider,
): { outcomes: Outcome[]; agreement: Interval | null } {
  const byName = new Map<string, Lesson>();
  for (const lesson of lessons) for (const name of [lesson.alias, lesson.id]) byName.set(foldId(name ?? ""), lesson);
  const byLesson = groupBy(labels, ({ lesson }) => byName.get(foldId(lesson)) ?? lesson);
  const outcomes: Outcome[] = lessons.flatMap((lesson) =>
    byLesson.has(lesson) ? [] : drop("unlabelled_lesson", lesson),
  );
  const ballots: Rated[] = [];
  for (const [named, given] of byLesson) {
    const { lesson, labels: own } =
      typeof named === "string" ? { lesson: named, labels: given } : hideNames(named, given);
    for (const span of groupBy(own, ({ start, end }) => `${start} ${end}`).values()) {
      const moment = typeof lesson === "string" ? "no_such_lesson" : cutSpan(lesson, span);
      outcomes.push(typeof moment === "string" ? drop(moment, span[0] as Label) : moment);
      ballots.push({
        cluster: typeof lesson === "string" ? lesson : (lesson.unit ?? lesson.id),
        labels: votesOn(span),
      });
    }
  }
  const hasPairs = ballots.some(({ labels }) => labels.length > 1);
  return {
    outcomes,
    agreement: hasPairs ? beyondChance(ballots, { statistic: "krippendorff" }, { cluster: "cluster" }) : null,
  };
}

function cutSpan(lesson: Lesson, labels: Label[]): MomentRecord | Dropped["reason"] {
  const gold = verdictOn(labels);
  if (gold !== "scaffolding" && gold !== "rigor") return gold;
  const vote = cutOn(labels);
  return vote ? cutLesson(lesson, vote.turn, { gold, vote, labels }) : "no_valid_cut";
}

async function writeMoments(moments: readonly MomentRecord[], path: string): Promise<void> {
  if (!/\.jsonl$/i.test(path)) throw new InputError("moments are JSON Lines; end the name in .jsonl", { path });
  await writeOutput(path, toJsonLines(moments), "moments");
}

/** A line of `moments.jsonl`. Null stands where the release would have a label, continuation or persona. */
export type MomentRecord = WithOtherColumns & {
  id: string;
  context: { turn_number: number; role: Speaker; text: string }[];
  dimension: Gold | null;
  rubric: { gold: Gold | null; hint: string | null };
  student: { mode: "oracle"; reference: string | null; context: string; trait: { persona: string } | null };
  provenance: Record<"cut_turn" | "chosen_cut_turn" | "turn_start" | "turn_end" | "cluster_size", number> &
    Record<"moment_id" | "annotator_id", string | null> & { conv_id: string; cut_votes: CutVote["tally"] };
};

/** What teachers made of a span. */
type Labelling = { gold: Gold; vote: CutVote; labels: Label[] };

/** Cuts after a student's turn, or before a tutor's so that the model replaces it. Gives the reason if it cannot. */
function cutLesson(
  lesson: Lesson,
  chosen: number,
  labelling?: Labelling,
): MomentRecord | "no_such_turn" | "nothing_before_cut" {
  if (labelling && lesson.renumbered) {
    const fault = `the sequence numbers or times of "${lesson.id}" are not 1, 2, 3 in order, so a label's turn has two readings`;
    throw new InputError(`${fault}; give the numbers that the labels use the heading "turn"`, lesson.place);
  }
  const { turns, persona } = lesson;
  const role = turns.findLast(({ turn, event }) => turn === chosen && !event)?.role;
  if (!role) return "no_such_turn";
  const cut = role === "tutor" ? chosen - 1 : chosen;
  const context = turns.filter(({ turn }) => turn <= cut);
  if (context.length === 0) return "nothing_before_cut";
  const rest = renderTurns(turns.filter(({ turn }) => turn > cut));
  const { gold = null, vote, labels = [] } = labelling ?? {};
  const { start = chosen, end = chosen, reason, teacher, momentId } = vote?.spokesperson ?? {};
  return {
    id: `${lesson.set}:${lesson.id}__hum_${start}_${end}`,
    context: context.map(({ turn, role, text }) => ({ turn_number: turn, role, text })),
    dimension: gold,
    rubric: { gold, hint: reason ?? null },
    student: {
      mode: "oracle",
      // An empty continuation tells the simulated student that the lesson is over, which an excerpt does not show.
      reference: rest || (lesson.whole ? "" : null),
      context: lesson.background,
      trait: persona === null ? null : { persona },
    },
    provenance: {
      conv_id: lesson.unit ?? lesson.id,
      cut_turn: cut,
      chosen_cut_turn: chosen,
      turn_start: start,
      turn_end: end,
      cut_votes: vote?.tally ?? [],
      cluster_size: labels.length,
      moment_id: momentId ?? null,
      annotator_id: teacher || null,
    },
    ...withOtherColumns(
      lesson.otherColumns,
      lesson.turnColumns?.get(chosen),
      ...labels.map((label) => label.otherColumns),
    ),
  };
}

/** The middle one of the student's turns that the tutor answers; failing that, the student's last turn. */
function middleCut({ turns }: Lesson): number | undefined {
  const spoken = turns.filter(({ event, text }) => !event && text.trim());
  const answered = spoken.filter(({ role }, index) => role === "student" && spoken[index + 1]?.role === "tutor");
  return (answered[Math.floor((answered.length - 1) / 2)] ?? spoken.findLast(({ role }) => role === "student"))?.turn;
}
