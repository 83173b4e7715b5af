import { hash } from "node:crypto";
import { InputError, type Place } from "../../../support/errors.js";
import { parseJson } from "../../../support/text-file.js";
import { type Columns, simplify } from "../../tables/columns.js";
import type { JsonRecord } from "../../tables/json-records.js";
import { columnsFrom, type OtherColumns } from "../../tables/other-columns.js";
import { CHAT_HEADINGS, type Headings, LESSON_HEADINGS, withHeadings } from "../fields.js";
import { leaveOut, type Message, stemOf, type Transcript } from "../transcript.js";
import { isObject, MessageReader } from "./chat-messages.js";
import { parseTranscript } from "./spoken.js";

const said = (people: string[]): string[] =>
  people.flatMap((who) => ["message", "text", "input", "reply", "response"].map((what) => `${who} ${what}`));

/** Where a record keeps its messages, best first. Text in place of a list is a transcript, or else the student's message. */
export const MESSAGE_HEADINGS: string[] = [
  ...["messages", "conversations", "conversation", "turns", "dialogue", "dialog", "chat", "transcript", "utterances"],
  ...["history", "chat history", "contents", "input", "prompt", "request", ...said(["user", "student"])],
];
/** Where a record of one call keeps the tutor's reply. */
export const RESPONSE_HEADINGS: string[] = [
  ...["response", "output", "completion", "reply", "choices", ...said(["assistant", "tutor", "bot", "ai", "model"])],
];
export const ID_HEADINGS: string[] = [...LESSON_HEADINGS.filter((name) => name.endsWith(" id")), ...CHAT_HEADINGS];
/** What wraps the fields of a request. */
const WRAPPER = /^(?:(?:request|body|params|input|kwargs|metadata)\.)+/;
const SYSTEM = /^(system|systemprompt|instructions|systeminstruction(parts)?)$/;
const NEVER_KEPT =
  /authori[sz]ation|api.?key|secret|password|cookie|headers|(^|[^a-z]|access|auth|bearer)token$|(^|\.)(tools|functions|response_format)($|\.)/i;

/** A record of a log: a whole conversation, or one call in it. */
export type ChatRecord = Transcript & {
  /** Whether it holds a response, and so is one call, whose `id` is the call's. */
  isCall: boolean;
  /** The id of its conversation, which other records may share. */
  conversation?: string;
  /** Its field `id`. */
  ownId?: string;
};

type Meaning = { field: string; rank: number };
type Found = Map<string, Meaning & { key: string; value: unknown }>;

/** Finds the messages, response, ids and fields of records, under whatever keys they have. */
export class ChatRecordReader {
  readonly #wanted = new Map<string, Meaning>();
  readonly #meanings = new Map<string, Meaning | undefined>();
  readonly #messages: MessageReader;
  readonly #unseen: Map<string, string>;

  constructor(
    readonly fields: Columns,
    readonly headings: Headings,
    readonly named: readonly string[],
  ) {
    const columns: Columns = {
      ...fields,
      conversation: { heading: "conversation id", fallbacks: [...ID_HEADINGS, "lesson", "session"] },
      id: {},
      messages: { fallbacks: MESSAGE_HEADINGS },
      response: { fallbacks: RESPONSE_HEADINGS },
    };
    // The user's headings come last, and so win.
    const all = Object.entries(withHeadings(columns, headings)).sort(([a], [b]) => +headings.has(a) - +headings.has(b));
    for (const [field, { heading = field, fallbacks = [] }] of all) {
      for (const [rank, text] of [...[heading, ...fallbacks].entries()].reverse())
        this.#wanted.set(simplify(text), { field, rank });
    }
    this.#messages = new MessageReader(headings);
    this.#unseen = new Map([...headings].filter(([field, heading]) => heading && field in columns));
  }

  /** Whether a file that starts with this record has a conversation or a call in each record, and not a message. */
  recognises(record: unknown): boolean {
    if (Array.isArray(record)) return true;
    const { found } = this.#sort(record);
    const messages = found.get("messages")?.value;
    if (typeof messages !== "string") return Array.isArray(messages);
    return found.has("response") || this.headings.has("messages") || this.#spoken(messages) !== undefined;
  }

  read({ value, place }: JsonRecord): ChatRecord {
    const { found, others, systems } = this.#sort(Array.isArray(value) ? { messages: value } : value);
    const textOf = (field: string): string | undefined => String(found.get(field)?.value ?? "").trim() || undefined;
    const record: ChatRecord = {
      id: "",
      messages: [],
      fields: {},
      otherColumns: others,
      leftOut: {},
      place,
      isCall: found.has("response"),
      conversation: textOf("conversation"),
      ownId: textOf("id"),
    };
    for (const field in this.fields) if (found.has(field)) record.fields[field] = textOf(field);
    leaveOut(record, "system", systems);
    if (!found.has("messages")) {
      throw new InputError('the record has no list of messages; name its key with `column: "messages=KEY"`', place);
    }
    record.messages = this.#history(found.get("messages")?.value, record);
    // A log may keep the history and the student's new message apart.
    const latest = Object.keys(others).find((key) => this.#meaningOf(key)?.field === "messages" && record.isCall);
    const asked = latest === undefined ? undefined : others[latest];
    if (typeof asked === "string" && /history/i.test(found.get("messages")?.key ?? "")) {
      if (record.messages.at(-1)?.text !== asked.trim()) record.messages.push(...this.#history(asked, record));
      delete others[latest as string];
    }
    if (record.isCall) {
      const response = parsed(found.get("response")?.value, /^\s*\{\s*"(id|choices|role|candidates)"/, place);
      record.messages.push(...this.#messages.readResponse(response, record, place));
    }
    return record;
  }

  /** Throws if no record had a heading that the user gave. */
  finish(path: string): void {
    for (const [field, heading] of this.#unseen)
      throw new InputError(`no record has "${heading}", which \`column\` gives for ${field}`, { path });
  }

  #history(given: unknown, record: ChatRecord): Message[] {
    const value = parsed(given, /^\s*\[\s*(\{|\]\s*$)/, record.place);
    const spoken = typeof value === "string" ? this.#spoken(value, !record.isCall) : undefined;
    return (
      spoken ??
      this.#messages.read(Array.isArray(value) ? value : [{ role: "user", content: value }], record, record.place)
    );
  }

  #spoken(text: string, isWhole: boolean = true): Message[] | undefined {
    const messages = isWhole ? parseTranscript(text, this.named) : [];
    return messages[0]?.speaker && messages.length > 1 ? messages : undefined;
  }

  #meaningOf(key: string): Meaning | undefined {
    if (!this.#meanings.has(key)) {
      const inner = simplify(key.replace(WRAPPER, ""));
      const dropped = SYSTEM.test(inner) ? "system" : NEVER_KEPT.test(key) ? "dropped" : undefined;
      const meaning = this.#wanted.get(simplify(key)) ?? this.#wanted.get(inner);
      this.#meanings.set(key, meaning ?? (dropped && { field: dropped, rank: 0 }));
    }
    return this.#meanings.get(key);
  }

  /** Parts a record's keys, nested ones included, into the best for each field and the other columns. */
  #sort(record: unknown): { found: Found; others: OtherColumns; systems: number } {
    const found: Found = new Map();
    const rest: [string, unknown][] = [];
    let systems = 0;
    const visit = (object: Record<string, unknown>, prefix: string): void => {
      for (const name of Object.keys(object)) {
        const [key, value] = [prefix + name, object[name]];
        const meaning = this.#meaningOf(key);
        if (meaning?.field === "system" && value) systems++;
        if (meaning?.field === "system" || meaning?.field === "dropped") continue;
        if (isObject(value) && meaning?.field !== "response") {
          visit(value, `${key}.`);
          continue;
        }
        rest.push([key, value]);
        if (!meaning || (value === null && meaning.field !== "response" && meaning.field !== "messages")) continue;
        // A list of messages wins over text, and text over a number.
        const penalty =
          meaning.field !== "messages" || Array.isArray(value) ? 0 : typeof value === "string" ? 100 : 200;
        const rank = meaning.rank + penalty;
        if (rank < (found.get(meaning.field)?.rank ?? Infinity))
          found.set(meaning.field, { field: meaning.field, rank, key, value });
      }
    };
    if (isObject(record)) visit(record, "");
    const read = new Set<string>();
    for (const { field, key } of found.values()) {
      this.#unseen.delete(field);
      if (!this.fields[field]?.kept) read.add(key);
    }
    return { found, others: columnsFrom(rest.filter(([key]) => !read.has(key))), systems };
  }
}

/** A database's export holds JSON as text. */
function parsed(value: unknown, start: RegExp, place: Place): unknown {
  return typeof value === "string" && start.test(value) ? parseJson(value, "mend the cell", () => place) : value;
}

/** The same for the same dialogue. */
export function digestOf(messages: readonly Message[], seed: string = ""): string {
  let text = seed;
  for (const message of messages) text += `\0${message.speaker}\0${message.text}`;
  return hash("sha256", text).slice(0, 20);
}

/** A record's own id. Failing that, the name of a file that holds nothing else, or a digest of the dialogue. */
export function idOf({ conversation, ownId, messages, place }: ChatRecord): string {
  const isWholeFile = place.line === undefined && /\.json$/i.test(place.path);
  return conversation ?? ownId ?? (isWholeFile ? stemOf(place.path) : digestOf(messages).slice(0, 12));
}
