import pLimit, { type LimitFunction } from "p-limit";
import type { ZodType } from "zod";
import { CallError } from "../models/errors.js";
import type { Message, Model, ModelRequest, Reply } from "../models/model.js";
import { separateReasoning } from "../models/reasoning.js";
import { withRetries } from "../models/retry.js";
import { Missing } from "./ask.js";
import type { StoredCall } from "./format.js";
import { hashOf } from "./hash.js";
import type { ImageStore } from "./images.js";
import type { Journal } from "./journal.js";
import { whyUnreadable } from "./structured-reply.js";

const ATTEMPTS_AT_A_READABLE_REPLY = 3;

/** One call, ready to send. */
export type Call = Pick<StoredCall, "key" | "parts" | "item" | "role" | "step" | "sample" | "model"> & {
  request: Omit<ModelRequest, "seed" | "messages"> & { messages: Message[] };
  schema?: ZodType;
};

export type CallerOptions = {
  journal: Journal;
  images: ImageStore;
  /** The model to send a call to. Without one, only the journal answers. */
  modelFor(call: Call): Model | undefined;
  concurrency: number;
  seed: number;
  /** Ends the sending of new calls. */
  stop: AbortSignal;
  /** Gives up on calls in flight. */
  abandon: AbortSignal;
  /** Hears of a fault that must stop the run, before any other call can start. */
  onFatal(error: unknown): void;
  onCall(call: StoredCall): void;
};

/** Turns calls into journaled replies. Equal keys share one call. */
export class Caller {
  /** Calls in flight, and those that failed: a failure is tried again on resume, not by each episode. */
  private readonly unanswered = new Map<string, Promise<string>>();
  private readonly limits = new Map<string, LimitFunction>();

  constructor(private readonly options: CallerOptions) {}

  /** The usable text of the reply. Throws `Missing` when there is none. */
  async call(call: Call): Promise<string> {
    const stored = this.options.journal.find(call.key)?.text;
    // A schema's refinements are not in the key, so a stored reply may no longer meet them.
    if (stored !== undefined && !(call.schema && whyUnreadable(stored, call.schema))) return stored;
    const shared = this.unanswered.get(call.key);
    if (shared) return shared;
    const reply = this.obtain(call);
    this.unanswered.set(call.key, reply);
    const text = await reply;
    this.unanswered.delete(call.key);
    return text;
  }

  /** Waits until no call is in flight. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.unanswered.values());
  }

  private async obtain(call: Call): Promise<string> {
    const model = this.options.modelFor(call);
    if (!model) throw new Missing("not_recorded", call.step, `the run holds no such reply from the ${call.role}`);
    const limit = this.limits.get(model.endpoint) ?? pLimit(model.capacity ?? this.options.concurrency);
    this.limits.set(model.endpoint, limit);
    for (let attempt = 1; ; attempt++) {
      const { text = "", failure } = await limit(() => this.sendAndRecord(call, model));
      if (!failure) return text;
      const worthAnother = ["unreadable", "blank"].includes(failure.reason) && attempt < ATTEMPTS_AT_A_READABLE_REPLY;
      if (!worthAnother) throw new Missing(failure.reason, call.step, failure.detail);
    }
  }

  private async sendAndRecord(call: Call, model: Model): Promise<StoredCall> {
    const { request, schema, ...identity } = call;
    const started = performance.now();
    try {
      const outcome = await this.send(call, model);
      const stored = { ...identity, ...outcome, seconds: Math.round(performance.now() - started) / 1000 };
      this.options.journal.record(stored);
      this.options.onCall(stored);
      return stored;
    } catch (error) {
      this.options.onFatal(error);
      throw error;
    }
  }

  private async send({ key, request, schema }: Call, model: Model): Promise<Partial<StoredCall>> {
    const { journal, images, stop, abandon } = this.options;
    // A seeded model would repeat a spoiled reply forever, so each attempt has its own seed.
    const seed = Number.parseInt(hashOf([this.options.seed, key, journal.attempts(key)]).slice(0, 7), 16);
    try {
      stop.throwIfAborted();
      // Loaded this late, only the images of calls in flight are in memory.
      const { messages, scaled } = await images.attach(request.messages, model.imageLimits ?? {});
      const { fault, ...reply } = separateReasoning(
        await withRetries(
          () => model.complete({ ...request, messages, seed, id: `${key}-${journal.attempts(key)}` }, abandon),
          stop,
        ),
      );
      return { ...reply, scaledImages: scaled || undefined, failure: failureOf({ ...reply, fault }, schema) };
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      return { failure: { reason: error.reason, detail: error.message } };
    }
  }
}

function failureOf({ text, fault }: Reply, schema: ZodType | undefined): StoredCall["failure"] {
  if (fault === "truncated") return { reason: fault, detail: "the reply reached its token limit" };
  if (fault === "refused") return { reason: fault, detail: "the model or its provider declined to answer" };
  if (text.trim() === "") return { reason: "blank", detail: "the reply is empty" };
  const detail = schema && whyUnreadable(text, schema);
  return detail ? { reason: "unreadable", detail } : undefined;
}
