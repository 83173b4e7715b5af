import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readRecords } from "../../data/tables/json-records.js";
import { fieldsBeyond, type WithOtherColumns, withOtherColumns } from "../../data/tables/other-columns.js";
import type { LoadOptions } from "../../definition/benchmark.js";
import { duplicateIdGuard } from "../../runner/items.js";
import { InputError, type Place } from "../../support/errors.js";
import { isFolder } from "../../support/folders.js";
import { packageFile } from "../../support/package-file.js";
import { readOptions, validate } from "../../support/validate.js";
import {
  type BuildOptions,
  buildMoments,
  describeDropped,
  type LessonOptions,
  lessonOptions,
} from "./lessons/build.js";
import { anyCase, GOLD_LABELS, type Gold, turnSchema } from "./lessons/lesson.js";
import { holdsLessons, locateData } from "./lessons/read-lessons.js";
import { verifyRelease } from "./lessons/release-manifest.js";
import type { Turn } from "./lessons/transcript.js";

/** A lesson, cut where the tutor has to choose between support and challenge. */
export type Moment = WithOtherColumns & {
  id: string;
  lesson: string;
  /** What teachers wanted here; null if nobody said. */
  gold: Gold | null;
  /** One teacher's reason. No model sees it. */
  hint: string | null;
  context: Turn[];
  cutTurn: number;
  /** What the tutor knows about the student. */
  background: string;
  persona: string | null;
  /** The rest of the real lesson, as rendered lines. Empty if it ended at the cut; null if it is not known. */
  reference: string | null;
};

const text = z.string().nullish();
const recordSchema = z.object({
  id: z.string().trim().min(1),
  context: z.array(turnSchema).min(1),
  dimension: anyCase(GOLD_LABELS).nullish(),
  rubric: z.object({ gold: anyCase(GOLD_LABELS).nullish(), hint: text }).nullish(),
  student: z.object({ reference: text, context: text, trait: z.object({ persona: text }).nullish() }).nullish(),
  provenance: z.object({ conv_id: text, cut_turn: z.int().nullish() }).nullish(),
  otherColumns: z.looseObject({}).nullish(),
});

/**
 * Reads moments in the TutorMoments release's layout, from a file or a folder with a `moments.jsonl`. Only `id` and
 * `context` are required. A folder with a manifest is verified, "tutormoments" is the downloaded release, and lessons
 * are cut as `buildMoments` does. With no path, reads the starter moments. Throws an `InputError` for a bad record.
 */
export async function readMoments(
  source: string = packageFile("data/starter"),
  { settings, onLeftOut, onSkip: _, ...reading }: LoadOptions & LessonOptions = {},
): Promise<Moment[]> {
  readOptions(reading, lessonOptions);
  if (settings?.hasRoster && reading.roster === undefined) {
    throw new InputError("this run replaces the names on a roster, so give `roster` whenever you give `data`");
  }
  const given = await locateData(source);
  const path = isFolder(given) ? join(given, "moments.jsonl") : given;
  const isBuilt = path !== given && existsSync(path);
  // Later releases have a manifest.json and no moments.jsonl, and are refused by name.
  if (existsSync(join(given, isBuilt ? "moments.manifest.json" : "manifest.json"))) await verifyRelease(given);
  if (!isBuilt && (await holdsLessons(given))) return cutLessons(given, reading, onLeftOut);
  const [unused] = Object.keys(reading).filter((name) => name !== "keepNames");
  if (unused) throw new InputError(`holds moments, which are read as they are; \`${unused}\` is for lessons`, { path });
  const guard = duplicateIdGuard();
  const moments: Moment[] = [];
  for await (const { value, place } of readRecords(path)) {
    const moment = toMoment(value, place);
    guard(moment.id, place);
    moments.push(moment);
  }
  return moments;
}

async function cutLessons(path: string, reading: BuildOptions, onLeftOut: LoadOptions["onLeftOut"]): Promise<Moment[]> {
  const { moments, dropped, leftOut } = await buildMoments(path, reading);
  for (const [what, count] of Object.entries(leftOut)) onLeftOut?.(what, count);
  const lost = dropped.filter(({ reason }) => reason !== "repeated_lesson");
  if (lost.length > 0) {
    const remedy = 'some lessons give no moment. Mend them, or keep the rest with "tutorlab data build"';
    throw new InputError([remedy, ...describeDropped(lost)].join("\n"), { path });
  }
  return moments.map((record) => toMoment(record, { path }));
}

/** The lesson named in an id of the form `set:lesson__hum_start_end`; any other id is a lesson of its own. */
export function lessonOf(id: string): string {
  return id.match(/^(?:[^:]*:)?(.+)__hum_\d+_\d+$/)?.[1] ?? id;
}

function toMoment(value: unknown, place: Place): Moment {
  const { id, context, dimension, rubric, student, provenance, otherColumns } = validate(value, recordSchema, place);
  if (dimension && rubric?.gold && dimension !== rubric.gold) {
    throw new InputError(`"dimension" is ${dimension} but "rubric.gold" is ${rubric.gold}; they must agree`, place);
  }
  return {
    id,
    lesson: provenance?.conv_id?.trim() || lessonOf(id),
    gold: dimension ?? rubric?.gold ?? null,
    hint: rubric?.hint ?? null,
    context,
    cutTurn: provenance?.cut_turn ?? context.at(-1)?.turn ?? 0,
    background: student?.context ?? "",
    persona: student?.trait?.persona?.trim() || null,
    reference: student?.reference ?? null,
    ...withOtherColumns(fieldsBeyond(value, Object.keys(recordSchema.shape)), fieldsBeyond(otherColumns, [])),
  };
}
