import type { JsonRecord } from "../../tables/json-records.js";
import type { LeftOutReason } from "../conversation.js";
import { severalValues } from "../fields.js";
import { Gatherer } from "../gather.js";
import { leaveOut, type Message, type Transcript } from "../transcript.js";
import { type ChatRecord, type ChatRecordReader, digestOf, idOf } from "./chat-records.js";

/**
 * The conversations in a log. An application that logs each call writes the history again every time, so records
 * that share a conversation's id, or that go on from an earlier record, are joined. `records` is called twice.
 */
export async function* readChatLog(
  records: () => AsyncIterable<JsonRecord> | Iterable<JsonRecord>,
  reader: ChatRecordReader,
): AsyncGenerator<Transcript> {
  const gatherer = new Gatherer<ChatRecord>();
  const groups: number[] = [];
  let groupOf: ((record: ChatRecord) => number) | undefined = conversationFinder();
  for await (const record of records()) {
    const group = groupOf(reader.read(record));
    groups.push(group);
    gatherer.expect(group);
  }
  // Its digests are no longer needed.
  groupOf = undefined;
  let index = 0;
  for await (const record of records()) {
    if (index === groups.length) break;
    for (const parts of gatherer.add(groups[index++] as number, reader.read(record))) yield joinRecords(parts);
  }
}

/** Finds the conversation that a record goes on from, if its history was cut to the latest messages. */
class Tails {
  /** By the digest of a last message: each conversation that ends with it, and the lengths of its latest messages. */
  readonly #open = new Map<string, { group: number; lengths: number[] }[]>();

  add(group: number, messages: readonly Message[], seed: string): void {
    const digest = digestOf(messages.slice(-1), seed);
    const tail = { group, lengths: messages.map(({ text }) => text.length) };
    if (!this.#open.get(digest)?.push(tail)) this.#open.set(digest, [tail]);
  }

  /** The latest conversation that ends with this history. It is then no longer open at that point. */
  take(history: readonly Message[], seed: string): number | undefined {
    const digest = digestOf(history.slice(-1), seed);
    const tails = this.#open.get(digest) ?? [];
    const at = tails.findLastIndex(({ lengths }) =>
      history.every(({ text }, index) => text.length === lengths.at(index - history.length)),
    );
    if (at < 0) return undefined;
    if (tails.length === 1) this.#open.delete(digest);
    return tails.splice(at, 1)[0]?.group;
  }
}

/** Numbers each record's conversation. With no id for it, a record belongs with the one whose dialogue it goes on from. */
function conversationFinder(): (record: ChatRecord) => number {
  const byId = new Map<string, number>();
  /** By the digest of a dialogue: the conversations that still end with it, and the last one that went on from it. */
  const endings = new Map<string, { open: number[]; continued?: number }>();
  /** The lengths of the messages say cheaply which starts of a dialogue are worth a digest. */
  const shapes = new Set<number>();
  const tails = new Tails();
  let count = 0;
  return ({ conversation, ownId, isCall, messages, fields, otherColumns }) => {
    if (conversation !== undefined) return byId.get(conversation) ?? (byId.set(conversation, count) && count++);
    // No two calls have one id, unless it is their conversation's.
    const callId = isCall && ownId !== undefined ? `\0${ownId}` : undefined;
    if (callId && byId.has(callId)) return byId.get(callId) as number;
    const id = isCall ? undefined : ownId;
    const seed = `${id} ${fields.student ?? otherColumns.user} ${fields.problem}`;
    const known: number[] = [];
    let shape = 0;
    for (const [index, { text }] of messages.entries()) {
      shape = (Math.imul(shape, 31) + text.length + 1) & 0x3fffffff;
      if (shapes.has(shape)) known.push(index + 1);
    }
    // Two students may have the very same short conversation. A call that only used a tool adds no message.
    const mayRepeat = id !== undefined || (isCall && messages.at(-1)?.speaker !== "assistant");
    let group: number | undefined;
    for (const length of known.reverse()) {
      const ending =
        length < messages.length || mayRepeat ? endings.get(digestOf(messages.slice(0, length), seed)) : undefined;
      // A second call from the same point is a retry.
      group = ending?.open.shift() ?? (isCall && length > 1 ? ending?.continued : undefined);
      if (ending && group !== undefined) {
        ending.continued = group;
        break;
      }
    }
    const continued = isCall && messages.length > 2 ? tails.take(messages.slice(0, -2), seed) : undefined;
    group ??= continued ?? count++;
    if (isCall) tails.add(group, messages, seed);
    if (callId) byId.set(callId, group);
    const digest = digestOf(messages, seed);
    const ending = endings.get(digest);
    if (ending) ending.open.push(group);
    else endings.set(digest, { open: [group] });
    shapes.add(shape);
    return group;
  };
}

const isSame = (left?: Message, right?: Message): boolean =>
  left?.text === right?.text && left?.speaker === right?.speaker;

/** Where in the dialogue so far a record's messages start, and how many of them are there already. */
function overlapOf(held: readonly Message[], { messages, isCall }: ChatRecord): { start: number; shared: number } {
  // A call with no history repeats nothing, though the student and the tutor may both repeat themselves.
  const most = isCall && messages.length === 2 ? 1 : messages.length;
  // The history is whole, or is cut to its latest messages.
  for (let start = 0; start < held.length; start = Math.max(start + 1, held.length - messages.length)) {
    let shared = 0;
    while (shared < most && isSame(held[start + shared], messages[shared])) shared++;
    const goesOn = start + shared === held.length && (start === 0 || shared < messages.length);
    // A reply was made again, or a message was edited.
    const goesBack = shared > 1 && (start === 0 || start + shared === held.length - 1);
    if (goesOn || goesBack) return { start, shared };
  }
  return { start: held.length, shared: 0 };
}

function joinRecords(records: readonly ChatRecord[]): Transcript {
  const [first, ...later] = records as [ChatRecord, ...ChatRecord[]];
  const { messages, fields, leftOut, place } = first;
  const joined: Transcript = { id: idOf(first), messages, fields, otherColumns: first.otherColumns, leftOut, place };
  if (later.length === 0) return joined;
  const columns = Object.entries(first.otherColumns);
  const agreed = columns.filter(([name, value]) =>
    later.every(({ otherColumns }) => JSON.stringify(otherColumns[name]) === JSON.stringify(value)),
  );
  joined.otherColumns = Object.fromEntries(agreed);
  // What differs between calls, such as the time taken, describes each call's reply.
  for (const { messages: own, otherColumns } of records) {
    const reply = own.at(-1);
    const differing = Object.entries(otherColumns).filter(([name]) => !Object.hasOwn(joined.otherColumns, name));
    if (reply && differing.length > 0) reply.otherColumns = { ...Object.fromEntries(differing), ...reply.otherColumns };
  }
  for (const record of later) {
    const { start, shared } = overlapOf(messages, record);
    for (const [reason, count] of Object.entries(record.leftOut) as [LeftOutReason, number][]) {
      leaveOut(joined, reason, shared > 0 ? count - (leftOut[reason] ?? 0) : count);
    }
    if (shared < record.messages.length) leaveOut(joined, "replaced", messages.splice(start + shared).length);
    leaveOut(joined, "repeated", shared);
    for (const message of record.messages.slice(shared)) messages.push(message);
    for (const [field, value] of Object.entries(record.fields)) {
      fields[field] ??= value;
      if (value === undefined || fields[field] === value || field === "student") continue;
      throw severalValues(field, place, record.place);
    }
  }
  return joined;
}
