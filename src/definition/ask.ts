import type { ZodType } from "zod";
import type { Message } from "../models/model.js";
import type { Failure, Role } from "./run.js";

/** One call that a protocol makes with `ask`. */
export type AskRequest = {
  role: Role;
  /** Names this call within its item, such as "tutor-2". */
  step: string;
  /** A string is one user message. */
  messages: string | Message[];
  /** Calls that differ in sample are drawn separately. Default: the episode's repeat. */
  sample?: number;
  /** How many leading characters other calls share, for providers' caches. */
  cachePrefix?: number;
  /** The caller ignores whatever follows any of these texts, so a model may stop once it has written one. */
  discardAfter?: string[];
  /** Used unless the model has a temperature of its own. */
  temperature?: number;
};

/** Asks a model, or answers from the run's journal. Throws `Missing` when no usable reply can be had. */
export type Ask = {
  (request: AskRequest & { schema?: undefined }): Promise<string>;
  /** The schema must describe an object whose properties are all required. */
  <Value>(request: AskRequest & { schema: ZodType<Value> }): Promise<Value>;
  /** Whether the model in this role can be shown images. Asking one that cannot throws `Missing`. */
  seesImages(role: Role): boolean;
  /** Whether the model in this role answers through files, so that a request that may be needed is best made now. */
  answersThroughFiles(role: Role): boolean;
  /** Whether the model in this role has instructions of its own, and should be given the conversation alone. */
  isDeployed(role: Role): boolean;
};

/** Stands for a student who has said nothing. */
const SILENCE: Message = { role: "user", content: "..." };

/**
 * A conversation as a chat tutor would receive it. The student speaks first and last, since providers refuse an opening
 * by the assistant, or go on with its last message in place of replying.
 */
export function toChatMessages(turns: readonly { role: "tutor" | "student"; text: string }[]): Message[] {
  const messages: Message[] = turns[0]?.role === "student" ? [] : [{ ...SILENCE }];
  for (const { role: speaker, text } of turns) {
    const [role, last] = [speaker === "tutor" ? "assistant" : "user", messages.at(-1)] as const;
    if (last?.role === role) last.content += `\n${text}`;
    else messages.push({ role, content: text });
  }
  return messages.at(-1)?.role === "user" ? messages : [...messages, SILENCE];
}

/** Marks work that runs beside other calls, and so shares their round. Its failure is met where it is awaited. */
export function alongside<Value>(work: Promise<Value>): Promise<Value> {
  work.catch(() => undefined);
  return work;
}

export type AskEachRequest<Value> = Pick<AskRequest, "role" | "step" | "temperature"> & {
  parts: Iterable<string>;
  /** Parts per call. */
  size: number;
  /** The prompt for one batch. It must number the parts from 1; the reply has a property for each number. */
  messages: (batch: string[]) => string | Message[];
  /** The answer for one part. */
  schema: ZodType<Value>;
};

/** Asks about many texts in batches. A text is paid for once, whichever batch it later falls in. */
export type AskEach = <Value>(request: AskEachRequest<Value>) => Promise<Map<string, Value | Missing>>;

/** A result that cannot be had. It is counted and never scored. A resume tries again, unless it is a model's own doing. */
export class Missing extends Error {
  readonly failure: Failure;

  constructor(reason: string, step: string, detail: string) {
    super(`${step}: ${reason}: ${detail}`);
    this.failure = { reason, step, detail };
  }
}
