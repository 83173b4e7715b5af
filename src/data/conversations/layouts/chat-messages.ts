import { InputError, type Place } from "../../../support/errors.js";
import { fieldsBeyond } from "../../tables/other-columns.js";
import type { LeftOutReason } from "../conversation.js";
import type { Headings } from "../fields.js";
import { evidentKind } from "../speakers.js";
import { leaveOut, type Message, type Transcript } from "../transcript.js";

type Json = Record<string, unknown>;
type Counts = Pick<Transcript, "leftOut">;

const SPEAKER_KEYS = ["role", "from", "speaker", "sender", "author", "user", "Role", "Speaker", "type"];
const TEXT_KEYS = ["content", "text", "value", "parts", "message", "utterance", "refusal", "Content", "Text"];
const CALL_KEYS = ["tool_calls", "function_call"];
const THINKING_KEYS = ["reasoning", "reasoning_content"];
const READ_KEYS = [...SPEAKER_KEYS, ...TEXT_KEYS, ...CALL_KEYS, ...THINKING_KEYS, "name"];
/** Where OpenAI, Anthropic, Gemini, Bedrock and batch files keep a reply, outermost first. */
const REPLY_KEYS = ["body", "choices", "candidates", "message", "output", "content", "completion", "text"];
const THOUGHT = /^\s*<(think|thinking)>.*?<\/\1>/s;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isGiven = (value: unknown): boolean => value !== undefined && value !== null;

/** Why a part of a message is no text of the dialogue. */
function kindOf(part: Json): LeftOutReason | undefined {
  const type = typeof part.type === "string" ? part.type : Object.keys(part).join();
  if (part.thought || /thinking|reasoning/i.test(type)) return "thinking";
  if (/tool|function|_call/i.test(type)) return "tool";
  return typeof (part.text ?? part.refusal) === "string" ? undefined : "attachment";
}

/** The words of a message's content, which may be a list of parts. Whatever else it holds is counted. */
export function textOf(content: unknown, speaker: string, counts: Counts): string {
  if (typeof content === "string" && !content.includes("<think")) return content.trim();
  const texts: string[] = [];
  let hasAttachment = false;
  for (const part of [isObject(content) ? (content.parts ?? content) : (content ?? [])].flat()) {
    const kind = isObject(part) ? kindOf(part) : undefined;
    const text = String((isObject(part) ? (part.text ?? part.refusal) : part) ?? "");
    if (kind ?? THOUGHT.test(text)) leaveOut(counts, kind ?? "thinking");
    if (!kind) texts.push(text.replace(THOUGHT, "").trim());
    hasAttachment ||= kind === "attachment";
  }
  // A student who sends only a photograph has still taken a turn.
  return texts.filter(Boolean).join("\n") || (hasAttachment && evidentKind(speaker) !== "tutor" ? "[attachment]" : "");
}

const total = ({ leftOut }: Counts): number => Object.values(leftOut).reduce((sum, count) => sum + count, 0);

/** Reads lists of messages in the shapes of OpenAI, Anthropic, Gemini, LangChain and ShareGPT. */
export class MessageReader {
  readonly #speakerKeys: string[];
  readonly #textKeys: string[];
  readonly #readKeys: string[];

  constructor(headings: Headings) {
    const keys = (field: string, usual: string[]): string[] => [headings.get(field) || [], usual].flat();
    this.#speakerKeys = keys("speaker", SPEAKER_KEYS);
    this.#textKeys = keys("text", TEXT_KEYS);
    this.#readKeys = [...this.#speakerKeys, ...this.#textKeys, ...READ_KEYS];
  }

  /** The dialogue in a list. System messages, tools and empty messages are counted in `counts`. */
  read(list: readonly unknown[], counts: Counts, place: Place): Message[] {
    const messages: Message[] = [];
    for (const [index, value] of list.entries()) {
      const message = this.#readOne(value, counts);
      if (message === undefined) {
        const remedy =
          'give it a "role" and a "content", or name yours with `column: "speaker=KEY"` and `column: "text=KEY"`';
        throw new InputError(`message ${index + 1} has no speaker or no text; ${remedy}`, place);
      }
      if (message) messages.push(message);
    }
    return messages;
  }

  /** The tutor's messages in a logged response. A call that failed has none. */
  readResponse(response: unknown, counts: Counts, place: Place): Message[] {
    if (Array.isArray(response) && response.some((item) => isObject(item) && item.role)) {
      return this.read(response, counts, place);
    }
    if (!isObject(response) || response.error) {
      return this.read([{ role: "assistant", content: isObject(response) ? "" : response }], counts, place);
    }
    if (response.role) return this.read([response], { leftOut: counts.leftOut }, place).map(withoutColumns);
    const key = REPLY_KEYS.find((name) => name in response);
    if (key === undefined) {
      throw new InputError(
        'the response holds no reply; say where it is, as with `column: "response=result.text"`',
        place,
      );
    }
    const inner = response[key];
    const isChoice = Array.isArray(inner) && (key === "choices" || key === "candidates");
    return this.readResponse(isChoice ? inner[0] : inner, counts, place);
  }

  /** Null for a message that is no part of the dialogue, and undefined for a value that is no message. */
  #readOne(given: unknown, counts: Counts): Message | null | undefined {
    if (!isObject(given)) return undefined;
    const value = isObject(given.data) && "content" in given.data ? { type: given.type, ...given.data } : given;
    const speakerKey = this.#speakerKeys.find((key) => isGiven(value[key]));
    const who = value[speakerKey ?? ""];
    const speaker = String((isObject(who) ? (who.role ?? who.name) : who) ?? "").trim();
    // The Responses API lists calls and reasoning beside the messages.
    const kind = (speakerKey === "type" && kindOf({ type: who, text: "" })) || evidentKind(speaker);
    if (kind === "no_speaker") return undefined;
    if (kind && kind !== "tutor" && kind !== "student") return leaveOut(counts, kind) ?? null;
    const textKey = this.#textKeys.find((key) => isGiven(value[key]) && value[key] !== "");
    const content = value[textKey ?? ""];
    const keys = Object.keys(value).length;
    const isPlain = keys === 2 && typeof content === "string" && content.trim() !== "";
    const before = isPlain ? 0 : total(counts);
    const message: Message = { speaker, text: textOf(content, speaker, counts) };
    if (isPlain) return message.text ? message : null;
    for (const key of CALL_KEYS) leaveOut(counts, "tool", [value[key] ?? []].flat().length);
    for (const key of THINKING_KEYS) if (value[key]) leaveOut(counts, "thinking");
    if (message.text === "") {
      if (total(counts) > before) return null;
      return this.#textKeys.some((key) => key in value) ? (leaveOut(counts, "empty") ?? null) : undefined;
    }
    if (kind === "student" && typeof value.name === "string" && value.name.trim()) {
      Object.assign(message, { speaker: value.name.trim(), role: kind });
    }
    return keys > 2 ? { ...message, otherColumns: fieldsBeyond(value, this.#readKeys) } : message;
  }
}

const withoutColumns = ({ speaker, text }: Message): Message => ({ speaker, text });
