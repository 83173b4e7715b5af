import { statSync } from "node:fs";
import { groupBy } from "../../../support/collections.js";
import { InputError } from "../../../support/errors.js";
import { type Columns, foldId, simplify } from "../../tables/columns.js";
import { mergeColumns, type OtherColumns } from "../../tables/other-columns.js";
import { readTable, streamTable, type TableRow } from "../../tables/read-table.js";
import type { Role } from "../conversation.js";
import { CHAT_HEADINGS, type Fields, type Headings, LESSON_HEADINGS, severalValues, withHeadings } from "../fields.js";
import { detached, Gatherer, KEPT_BYTES } from "../gather.js";
import { evidentKind } from "../speakers.js";
import { leaveOut, type Message, stemOf, type Transcript } from "../transcript.js";
import { textOf } from "./chat-messages.js";

const SEQUENCE_HEADINGS = [
  ...["sequence", "seq", "utterance", "message", "line"].flatMap((word) =>
    ["number", "num", "no", "index", "idx", "order"].map((part) => `${word} ${part}`),
  ),
  ...["sequence id", "seq id", "seq", "turn order", "order", "position"],
];

const COLUMNS: Columns = {
  conversation: {
    heading: "lesson",
    aliases: LESSON_HEADINGS.filter((heading) => heading !== "dialogue"),
    fallbacks: [...CHAT_HEADINGS, "dialogue"],
    optional: true,
  },
  speaker: {
    aliases: ["role", "who"],
    fallbacks: ["is tutor", "sender", "author", "from", "speaker name", "sender type", "name", "user", "s"],
  },
  text: {
    aliases: ["utterance", "message", "content"],
    fallbacks: ["sentence", "message string", "message text", "body", "dialogue", "value"],
    mayBeAbsent: true,
    mayBeDamaged: true,
  },
  turn: { aliases: ["turn number", "turn no", "turn id", "turn index", "turn idx", "turn num"], optional: true },
  sequence: { aliases: SEQUENCE_HEADINGS, fallbacks: ["message sequence"], optional: true, anyHeading: true },
};

const STRAY_TAGS = 0.2;
const TIME_COLUMN = /^(time_?stamp|(created|sent)(_?at)?|date_?time|time)$/i;
/** A heading that may name conversations, in a table that has none of the usual ones. */
const MAY_NAME_CONVERSATIONS =
  /(id|ref|key|uuid)$|file|lesson|session|chat|thread|dialog|conv|call|meeting|student|learner/i;

/** The columns of a table with a row for each message, and the caller's fields. */
export function rowColumns(fields: Columns, headings: Headings): Columns {
  const { conversation, ...layout } = COLUMNS;
  const optional = Object.entries(fields).map(([name, column]) => [name, { ...column, optional: true }]);
  // The text has first choice of a heading such as "dialogue".
  return withHeadings({ ...layout, conversation, ...Object.fromEntries(optional) }, headings);
}

/** The conversations in a table with a row for each message or sentence. With no column for them, the file is one. */
export async function* readMessageRows(
  path: string,
  { fields, headings, sheet }: { fields: Columns; headings: Headings; sheet?: string },
): AsyncGenerator<Transcript> {
  const options = { columns: rowColumns(fields, headings), sheet, others: true };
  const kept =
    statSync(path).size <= KEPT_BYTES || /\.xls[xm]$/i.test(path) ? [await readTable(path, options)] : undefined;
  const textColumns = new Set<string>();
  const batches = (): AsyncIterable<TableRow[]> | TableRow[][] => kept ?? streamTable(path, options, textColumns);
  const gatherer = new Gatherer<TableRow>();
  const groups = new Map<string, number>();
  /** For each other column, its first value in each conversation. */
  const firstValues = new Map<string, string[]>();
  const perTurn = new Set<string>();
  let hasText = false;
  for await (const rows of batches()) {
    for (const row of rows) {
      const key = keyOf(row);
      const group = groups.get(key) ?? groups.size;
      if (group === groups.size) groups.set(detached(key), group);
      gatherer.expect(group);
      hasText ||= row.cells.text !== "" || row.damage("text") !== undefined;
      for (const name in row.others) {
        if (row.others[name] === null || perTurn.has(name)) continue;
        const value =
          typeof row.others[name] === "object" ? JSON.stringify(row.others[name]) : String(row.others[name]);
        const values = firstValues.get(name) ?? [];
        firstValues.set(name, values);
        values[group] ??= detached(value);
        if (values[group] !== value) perTurn.add(name);
      }
    }
  }
  if (!hasText) throw new InputError('the column "text" is empty; fill it in', { path });
  firstValues.clear();
  for await (const rows of batches()) {
    for (const row of rows) {
      for (const own of gatherer.add(groups.get(keyOf(row)) ?? -1, row)) {
        if (!row.headingOf("conversation") && !headings.has("conversation")) checkIsOne(own, perTurn);
        yield toTranscript(own, { path, fields, perTurn });
      }
    }
  }
}

/** "Mon" and "mon." are one conversation. */
function keyOf(row: TableRow): string {
  return row.headingOf("conversation") ? foldId(row.filled("conversation")).replace(/\.$/, "") : "";
}

/** Throws if some other column looks as if it parts the rows into conversations. */
function checkIsOne(rows: TableRow[], perTurn: ReadonlySet<string>): void {
  for (const name of perTurn) {
    if (!MAY_NAME_CONVERSATIONS.test(name) || /tag$|reasoning/i.test(name)) continue;
    const groups = [...groupBy(rows, ({ others }) => others?.[name]).values()];
    const dialogues = groups.filter((group) => group.some(({ cells }) => cells.speaker !== group[0]?.cells.speaker));
    if (dialogues.length < 2) continue;
    const remedy = `If "${name}" does, give \`column: "conversation=${name}"\`. If the file is one, give \`column: "conversation="\``;
    throw new InputError(`no column is known to name the conversations. ${remedy}`, rows[0]?.place);
  }
}

function toTranscript(
  rows: TableRow[],
  { path, fields, perTurn }: { path: string; fields: Fields; perTurn: ReadonlySet<string> },
): Transcript {
  const [first] = rows as [TableRow];
  const columnsOf = ({ others = {} }: TableRow, isPerTurn: boolean): OtherColumns => {
    const names = Object.keys(others).filter((name) => perTurn.has(name) === isPerTurn);
    return Object.fromEntries(names.map((name) => [name, others[name]]));
  };
  const transcript: Transcript = {
    id: detached(first.cells.conversation || stemOf(path)),
    messages: [],
    fields: {},
    otherColumns: mergeColumns(rows.map((row) => columnsOf(row, false))),
    leftOut: {},
    place: first.place,
  };
  const isFlag = simplify(first.headingOf("speaker") ?? "") === "istutor";
  const tagged = taggedRoles(rows);
  // TalkMoves' turn numbers have gaps and slips, and its rows are in order.
  const ordered = tagged ? rows : inOrder(rows, transcript.id);
  transcript.isReordered = ordered.some((row, index) => row !== rows[index]);
  for (const row of ordered) {
    const last = transcript.messages.at(-1);
    const flag = isFlag ? row.yesNo("speaker") : null;
    let speaker = flag === null ? (row.cells.speaker ?? "") : flag ? "tutor" : "student";
    if (!speaker && row.cells.turn && row.cells.turn === last?.row?.cells.turn) speaker = last.speaker;
    const [stored, damage] = [row.stored("text"), row.damage("text")];
    // Nobody can type a published sentence again.
    if (damage && !tagged) throw damage;
    if (damage) leaveOut(transcript, "damaged");
    const content = Array.isArray(stored) ? stored : tagged ? row.cells.text : row.undated("text");
    const message: Message = {
      speaker,
      text: damage ? "[unreadable]" : textOf(content, speaker, transcript),
      role: tagged?.(speaker, row),
      row,
    };
    if (row.others?.tool_calls) leaveOut(transcript, "tool", [row.others.tool_calls].flat().length);
    if (perTurn.size > 0) message.otherColumns = columnsOf(row, true);
    transcript.messages.push(message);
  }
  for (const field in fields) if (!fields[field]?.ofMessage) transcript.fields[field] = onlyValue(rows, field);
  return transcript;
}

/**
 * In TalkMoves, a speaker is whatever their sentences are tagged as. A few stray tags do not change that, but some
 * transcripts give the teacher and a student one label. Undefined for any other table.
 */
function taggedRoles(rows: readonly TableRow[]): ((speaker: string, row: TableRow) => Role | undefined) | undefined {
  const names = Object.keys(rows[0]?.others ?? {});
  const [teacher, student] = [/^(teacher ?)?tag$/i, /^student ?tag$/i].map((tag) =>
    names.find((name) => tag.test(name)),
  );
  if (!teacher || !student) return undefined;
  const tagOf = ({ others = {} }: TableRow): Role | undefined =>
    (others[teacher] === null) === (others[student] === null)
      ? undefined
      : others[teacher] === null
        ? "student"
        : "tutor";
  const shares = new Map<string | undefined, number>();
  for (const [speaker, own] of groupBy(rows.filter(tagOf), ({ cells }) => cells.speaker)) {
    shares.set(speaker, own.filter((row) => tagOf(row) === "tutor").length / own.length);
  }
  return (speaker, row) => {
    const share = shares.get(speaker);
    if (!speaker || share === undefined) return evidentKind(speaker) || shares.size === 0 ? undefined : "student";
    const usual = share > 0.5 ? "tutor" : "student";
    return Math.min(share, 1 - share) > STRAY_TAGS ? (tagOf(row) ?? usual) : usual;
  };
}

/** A conversation's rows by their turn, else their sequence number, else their date and time. Ties keep the file's order. */
function inOrder(rows: TableRow[], id: string): TableRow[] {
  const sorted = (keys: number[]): TableRow[] =>
    Array.from(rows.keys())
      .sort((a, b) => Number(keys[a]) - Number(keys[b]))
      .map((index) => rows[index] as TableRow);
  if (rows.some(({ cells }) => cells.turn !== "")) return sorted(turnNumbers(rows, id));
  if (rows.some(({ cells }) => cells.sequence !== "")) {
    const numbers = rows.map((row) => row.number("sequence"));
    const unplaced = rows[numbers.indexOf(null)];
    if (!unplaced) return sorted(numbers as number[]);
    if (numbers.some((number) => number !== null)) {
      throw new InputError('"sequence" orders the other rows, and is empty here; fill it in', unplaced.place);
    }
  }
  const column = Object.keys(rows[0]?.others ?? {}).find((name) => TIME_COLUMN.test(name.replaceAll(" ", "")));
  const times = column === undefined ? [Number.NaN] : rows.map(({ others }) => timeOf(others?.[column]));
  return times.some(Number.isNaN) ? rows : sorted(times);
}

/** Only a full date and time will do: a clock alone starts again at midnight, or with each recording. */
function timeOf(value: unknown): number {
  if (typeof value === "number") return value > 1e9 ? value : Number.NaN;
  return typeof value === "string" && /^\d{4}-\d\d-\d\d[T ]\d/.test(value) ? Date.parse(value) : Number.NaN;
}

/** Neighbouring rows may share a number, as a turn's sentences do. */
function turnNumbers(rows: readonly TableRow[], id: string): number[] {
  const used = new Set<number>();
  let last: number | undefined;
  return rows.map((row) => {
    const turn = row.integer("turn");
    if (turn === null || turn < 0) throw new InputError('"turn" needs a number from 0 up; fill it in', row.place);
    if (turn !== last && used.has(turn)) {
      throw new InputError(
        `lesson "${id}" has turn ${turn} twice; renumber it, or give each lesson its own name`,
        row.place,
      );
    }
    used.add(turn);
    last = turn;
    return turn;
  });
}

/** What a conversation's rows say of the whole conversation. One row is enough. */
function onlyValue(rows: readonly TableRow[], field: string): string | undefined {
  // A column such as "user_id" may hold the sender of each message.
  const isOwn = ({ cells }: TableRow): boolean => field !== "student" || evidentKind(cells.speaker ?? "") !== "tutor";
  const filled = rows.filter(({ cells }) => cells[field] !== "");
  const [first, ...others] = filled.some(isOwn) ? filled.filter(isOwn) : filled;
  const differing = others.find(({ cells }) => cells[field] !== first?.cells[field]);
  if (!first || (differing && field === "student")) return undefined;
  if (differing) throw severalValues(field, first.place, differing.place);
  return field === "answer" ? first.mathematics(field) : first.cells[field];
}
