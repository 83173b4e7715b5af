import { existsSync, statSync } from "node:fs";
import { relative } from "node:path";
import { InputError } from "../../support/errors.js";
import { filesIn, isFolder } from "../../support/folders.js";
import { listOf } from "../../support/validate.js";
import { ColumnMatcher, type Columns, type Header } from "../tables/columns.js";
import { headerOf } from "../tables/delimited.js";
import { firstRecord, JSON_FILE, type JsonRecord, readRecords } from "../tables/json-records.js";
import { streamTable } from "../tables/read-table.js";
import type { ConversationOptions } from "./conversation.js";
import { type Fields, type Headings, readHeadings, withHeadings } from "./fields.js";
import { KEPT_BYTES } from "./gather.js";
import { readChatLog } from "./layouts/chat-logs.js";
import { ChatRecordReader, ID_HEADINGS, MESSAGE_HEADINGS, RESPONSE_HEADINGS } from "./layouts/chat-records.js";
import { readMessageRows, rowColumns } from "./layouts/message-rows.js";
import { isMathTutorBench, publishedReader, readMathTutorBench } from "./layouts/published.js";
import { readSpoken } from "./layouts/spoken.js";
import { TutorFinder } from "./speakers.js";
import type { Transcript } from "./transcript.js";

const READABLE = /\.(jsonl?|ndjson|csv|tsv|xls[xm]|vtt|srt|txt|md)$/i;
const NO_LESSON = /(^|[\\/])(readme|sources|licen[cs]e|notice|changelog)[^\\/]*$/i;

type Reading = { fields: Columns; headings: Headings; named: string[]; sheet?: string };

/**
 * The conversations in a file or folder, message by message, each with its role. `fields` are the columns that describe
 * a whole conversation. Only a published data set may repeat an id. A doubt about the tutor is thrown at the end.
 */
export async function* readTranscripts(
  path: string,
  options: ConversationOptions,
  fields: Fields,
): AsyncGenerator<Transcript> {
  const named = listOf(options.tutorSpeaker) ?? [];
  const reading = { fields, named, headings: readHeadings(listOf(options.column) ?? [], fields), sheet: options.sheet };
  if (!existsSync(path)) throw new InputError("no such file or folder", { path });
  const files = isFolder(path)
    ? filesIn(path, READABLE, { recursive: true }).filter((file) => !NO_LESSON.test(relative(path, file)))
    : [path];
  const finder = new TutorFinder(named);
  const uses = new Map<string, number>();
  for await (const transcript of readFiles(path, files, reading)) {
    finder.assignRoles(transcript);
    const { id } = transcript;
    while (uses.has(transcript.id) && !transcript.published) {
      uses.set(id, (uses.get(id) ?? 1) + 1);
      transcript.id = `${id}~${uses.get(id)}`;
    }
    uses.set(transcript.id, 1);
    yield transcript;
  }
  if (uses.size === 0) throw new InputError("holds no conversation; docs/conversations.md lists the layouts", { path });
  finder.finish(path);
}

/** Each file's layout is told by its content. Logs are read together, since a conversation may go on in the next. */
async function* readFiles(path: string, files: readonly string[], reading: Reading): AsyncGenerator<Transcript> {
  const chats = new ChatRecordReader(reading.fields, reading.headings, reading.named);
  const [logs, generations]: [string[], string[]] = [[], []];
  for (const file of files) {
    if (!JSON_FILE.test(file)) {
      const layout = await layoutOf(file, reading);
      if (layout === "log") logs.push(file);
      else if (layout === "spoken") yield await readSpoken(file, reading.named);
      else yield* readMessageRows(file, reading);
      continue;
    }
    const first = await firstRecord(file);
    const readPublished = first && publishedReader(first);
    if (!first) continue;
    if (readPublished) for await (const { value, place } of readRecords(file)) yield readPublished(value, place);
    else if (isMathTutorBench(first)) generations.push(file);
    else if (!isMessage(Object.keys(first), first, reading) && chats.recognises(first)) logs.push(file);
    else yield* readMessageRows(file, reading);
  }
  yield* await readMathTutorBench(generations);
  if (logs.length === 0) return;
  const kept: JsonRecord[] = [];
  const isSmall = logs.reduce((bytes, file) => bytes + statSync(file).size, 0) <= KEPT_BYTES;
  if (isSmall) for await (const record of logRecords(logs, reading)) kept.push(record);
  yield* readChatLog(() => (isSmall ? kept : logRecords(logs, reading)), chats);
  chats.finish(path);
}

/** Whether a record has a speaker and a text, and no list of messages. */
function isMessage(keys: string[], record: Record<string, unknown>, { headings }: Reading): boolean {
  const { complete } = new ColumnMatcher(rowColumns({}, headings)).findHeader([keys]);
  return (
    complete && !keys.some((key) => key !== "content" && Array.isArray(record[key]) && MESSAGE_HEADINGS.includes(key))
  );
}

/** The columns of a table in which a row is a conversation or a call. Ids and answers are read as they are written. */
function logColumns({ fields, headings }: Reading): Columns {
  const columns: Columns = {
    messages: { fallbacks: MESSAGE_HEADINGS },
    response: { fallbacks: RESPONSE_HEADINGS, optional: true },
    conversation: { heading: "conversation id", fallbacks: ID_HEADINGS, optional: true },
    ...(fields.answer && { answer: { ...fields.answer, optional: true } }),
  };
  return withHeadings(columns, headings);
}

async function layoutOf(file: string, reading: Reading): Promise<"rows" | "log" | "spoken"> {
  if (/\.(vtt|srt|md)$/i.test(file)) return "spoken";
  if (!/\.(csv|tsv|txt)$/i.test(file)) return "rows";
  const headerFor = (columns: Columns): Promise<Header> => headerOf(file, new ColumnMatcher(columns));
  if ((await headerFor(rowColumns({}, reading.headings))).complete) return "rows";
  if (/\.txt$/i.test(file)) return "spoken";
  const log = await headerFor(logColumns(reading));
  const hasList = log.headings.some((heading) => /^messages$/i.test(heading)) || reading.headings.has("messages");
  const response = await headerFor({ response: { ...logColumns(reading).response, optional: false } });
  return log.complete && (hasList || response.complete) ? "log" : "rows";
}

async function* logRecords(files: readonly string[], reading: Reading): AsyncGenerator<JsonRecord> {
  const columns = logColumns(reading);
  for (const file of files) {
    if (JSON_FILE.test(file)) {
      yield* readRecords(file);
      continue;
    }
    for await (const rows of streamTable(file, { columns, others: true })) {
      for (const row of rows) {
        const found = Object.keys(columns).filter((name) => row.headingOf(name) !== undefined);
        const read = found.map((name) => [
          row.headingOf(name),
          name === "answer" ? row.mathematics(name) : row.undated(name),
        ]);
        yield { value: { ...row.others, ...Object.fromEntries(read) }, place: row.place };
      }
    }
  }
}
