import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ConversationOptions } from "../../../data/conversations/conversation.js";
import type { Fields } from "../../../data/conversations/fields.js";
import { joinTurns } from "../../../data/conversations/read-conversations.js";
import { readTranscripts } from "../../../data/conversations/read-transcripts.js";
import type { Message, Transcript } from "../../../data/conversations/transcript.js";
import { cachedDataset } from "../../../data/download/hub.js";
import { firstRecord, JSON_FILE, readRecords } from "../../../data/tables/json-records.js";
import { fieldsBeyond, mergeColumns } from "../../../data/tables/other-columns.js";
import { InputError } from "../../../support/errors.js";
import { isFolder } from "../../../support/folders.js";
import type { Lesson } from "./lesson.js";
import { fromRelease, isReleaseLesson } from "./release-lessons.js";
import { RELEASE } from "./release-manifest.js";
import type { Speaker } from "./transcript.js";

const FIELDS: Fields = { cut: { aliases: ["cut here"], ofMessage: true }, persona: {}, background: {} };

/** Where a folder in the release's layout keeps one kind of record: in a folder of files, one file, or both. */
export function partsOf(folder: string, kind: "transcripts" | "ground_truth"): string[] {
  return isFolder(folder) ? [kind, `${kind}.jsonl`].map((name) => join(folder, name)).filter(existsSync) : [];
}

/** Whether a file or folder holds lessons that are still to be cut into moments. */
export async function holdsLessons(path: string): Promise<boolean> {
  if (isFolder(path) || !JSON_FILE.test(path)) return true;
  const record = (await firstRecord(path)) ?? {};
  const isMoment = Array.isArray(record.context) || "rubric" in record || "dimension" in record;
  return !isMoment && Object.keys(record).some((key) => key !== "id" && key !== "context");
}

/** The lessons in a file or folder: the release's transcripts, or conversations in any layout. */
export async function readLessons(source: string, options: ConversationOptions = {}): Promise<Lesson[]> {
  const parts = partsOf(source, "transcripts");
  const lessons: Lesson[] = [];
  for (const path of parts.length > 0 ? parts : [source]) {
    const first = (await firstRecord(path)) ?? {};
    if (Array.isArray(first.context)) throw new InputError("holds moments already; give it to run as `data`", { path });
    if (isReleaseLesson(first)) {
      for await (const { value, place } of readRecords(path)) lessons.push(fromRelease(value, place));
    } else {
      for await (const transcript of readTranscripts(path, options, FIELDS)) lessons.push(toLesson(transcript));
    }
  }
  return lessons;
}

/** The path itself if it exists, or the downloaded release for "tutormoments". Throws an `InputError` otherwise. */
export async function locateData(path: string): Promise<string> {
  if (existsSync(path)) return path;
  if (path.toLowerCase() !== RELEASE.name) throw new InputError("no such file or folder", { path });
  const folder = await cachedDataset(RELEASE);
  if (!folder) throw new InputError(`the release is not downloaded; run "tutorlab data pull ${RELEASE.name}" first`);
  return folder;
}

/** A message with the number that labels know it by. */
type Line = Message & { turn: number };

const numbered = (messages: Message[]): Line[] => messages.map((message, index) => ({ ...message, turn: index + 1 }));

function toLesson(transcript: Transcript): Lesson {
  const { id, messages, fields, otherColumns, leftOut, place } = transcript;
  const { lines, renumbered } = messages[0]?.row ? linesOfTable(transcript) : linesOfLog(transcript);
  return {
    id,
    set: "lessons",
    turns: lines.map(({ turn, role, text }) => ({ turn, role: role as Speaker, text })),
    speakers: [...new Set(lines.map(({ speaker }) => speaker))],
    ...(renumbered && { renumbered }),
    cuts: lines.filter(isCut).map(({ turn }) => turn),
    background: fields.background ?? "",
    persona: fields.persona || null,
    otherColumns,
    turnColumns: new Map(lines.map(({ turn, otherColumns = {} }) => [turn, otherColumns])),
    leftOut,
    place,
    ...fromPublished(transcript),
  };
}

const isCut = ({ row }: Message): boolean =>
  Boolean(row && (/^(x|cut)$/i.test(row.cells.cut ?? "") || row.yesNo("cut")));

type Lines = { lines: Line[]; renumbered?: true };

/** A row is a turn, unless the table numbers its turns: then a speaker's rows with one number are joined. */
function linesOfTable({ messages: rows, isReordered }: Transcript): Lines {
  const lines: Line[] = [];
  const isNumbered = rows.some(({ row }) => row?.cells.turn);
  for (const [index, message] of rows.entries()) {
    if (!message.role) continue;
    const last = lines.at(-1);
    const turn = isNumbered ? (message.row?.integer("turn") ?? last?.turn ?? 0) : index + 1;
    if (last?.turn === turn && last.speaker === message.speaker && last.role === message.role) {
      last.text = [last.text, message.text].filter(Boolean).join("\n");
      last.otherColumns = mergeColumns([last.otherColumns, message.otherColumns]);
      if (isCut(message)) last.row = message.row;
    } else lines.push({ ...message, turn });
  }
  const rises = lines.every(({ turn }, index) => turn > (lines[index - 1]?.turn ?? -1));
  if (!rises) return { lines: numbered(lines), renumbered: true };
  const isOther = ({ row }: Message, index: number): boolean =>
    (row?.number("sequence") ?? (isReordered ? 0 : index + 1)) !== index + 1;
  return { lines, ...(!isNumbered && rows.some(isOther) && { renumbered: true }) };
}

/** A published data set keeps its own messages, between its problem and its teacher's reply. */
function linesOfLog(transcript: Transcript): Lines {
  const { messages, fields, replies = [], published } = transcript;
  if (!published) return { lines: numbered(joinTurns(transcript)) };
  const teachers = (text?: string): Message[] => (text ? [{ speaker: "Teacher", role: "tutor", text }] : []);
  const spoken = messages.filter(({ text }, index) => text || index === 0 || published.name === "bridge");
  const reply = replies.find(({ tutor }) => tutor === "teacher")?.text;
  const all = [...teachers(fields.problem), ...spoken, ...teachers(reply)];
  return { lines: numbered(all.map(({ speaker, role, text }) => ({ speaker, role, text }))) };
}

/** Each data set has one point at which its tutor is tested. */
function fromPublished({ published, cluster: unit, messages, fields }: Transcript): Partial<Lesson> {
  if (!published) return {};
  const { c_h, lesson_topic: topic } = published.record as { c_h: unknown[]; lesson_topic?: string };
  if (published.name === "bridge") {
    const background = topic ? `Lesson topic: ${topic}` : "";
    const columns = fieldsBeyond(published.record, ["c_id", "c_h", "c_r"]);
    return { set: "bridge", unit, cuts: [c_h.length], background, otherColumns: columns };
  }
  if (published.name === "mathdial") {
    const read = ["qid", "question", "student_incorrect_solution", "student_profile", "conversation"];
    return { set: "mathdial", unit, cuts: [2], otherColumns: fieldsBeyond(published.record, read) };
  }
  const history = messages.filter(({ text }) => text).length;
  return { set: "mathtutorbench", unit, cuts: [history + (fields.problem ? 1 : 0)] };
}
