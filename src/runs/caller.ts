import type { ZodType } from "zod";
import { CallError } from "../models/errors.js";
import type { Message, ModelRequest, Reply } from "../models/model.js";
import type { Paces } from "../models/pace.js";
import { separateReasoning } from "../models/reasoning.js";
import { Missing } from "./ask.js";
import type { Player } from "./cast.js";
import type { StoredCall } from "./format.js";
import { hashOf } from "./hash.js";
import type { ImageStore } from "./images.js";
import type { Journal } from "./journal.js";
import { PrefixOrder } from "./prefix-order.js";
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
  /** The models that may be called. For any other, only the journal answers. */
  players: readonly Player[];
  paces: Paces;
  seed: number;
  /** Ends the sending of new calls. */
  stop: AbortSignal;
  /** Gives up on calls in flight. */
  abandon: AbortSignal;
  /** Hears of a fault that must stop the run, before any other call can start. */
  onFatal(error: unknown): void;
  onCall(call: StoredCall): void;
};

type Outcome = Omit<StoredCall, keyof Call>;

/** Turns calls into journaled replies. Equal keys share one call. */
export class Caller {
  /** Calls in flight, and those that failed: a failure is tried again on resume, not by each episode. */
  private readonly unanswered = new Map<string, Promise<string>>();
  private readonly prefixOrder = new PrefixOrder();

  constructor(private readonly options: CallerOptions) {}

  /** The usable text of the reply. Throws `Missing` when there is none. Calls of greater priority are sent first. */
  async call(call: Call, priority: number = 0): Promise<string> {
    const stored = this.options.journal.find(call.key)?.text;
    // A schema's refinements are not in the key, so a stored reply may no longer meet them.
    if (stored !== undefined && !(call.schema && whyUnreadable(stored, call.schema))) return stored;
    const shared = this.unanswered.get(call.key);
    if (shared) return shared;
    const reply = this.obtain(call, priority);
    this.unanswered.set(call.key, reply);
    const text = await reply;
    this.unanswered.delete(call.key);
    return text;
  }

  /** Waits until no call is in flight. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.unanswered.values());
  }

  private async obtain(call: Call, priority: number): Promise<string> {
    const { players, paces, stop } = this.options;
    const player = players.find(({ role, spec }) => role === call.role && spec.label === call.model);
    if (!player) throw new Missing("not_recorded", call.step, `the run holds no such reply from the ${call.role}`);
    const pace = paces.of(player);
    const send = (): Promise<StoredCall> => pace.send(() => this.attempt(call, player), { priority, stop });
    for (let attempt = 1; ; attempt++) {
      const started = performance.now();
      // Waiting for a batch would add a round of hours.
      const sent = player.model.capacity ? send() : this.prefixOrder.send(call, send);
      const { text = "", failure } = await sent.catch((error) => {
        if (!(error instanceof CallError)) throw this.fatal(error);
        return this.record(call, { failure: { reason: error.reason, detail: error.message }, seconds: since(started) });
      });
      if (!failure) return text;
      const worthAnother = ["unreadable", "blank"].includes(failure.reason) && attempt < ATTEMPTS_AT_A_READABLE_REPLY;
      if (!worthAnother) throw new Missing(failure.reason, call.step, failure.detail);
    }
  }

  private async attempt(call: Call, { model }: Player): Promise<StoredCall> {
    const { journal, images, stop, abandon } = this.options;
    const { key, request, schema } = call;
    const spoiled = journal.attempts(key);
    // A seeded model would repeat a spoiled reply forever, so each attempt has its own seed.
    const seed = Number.parseInt(hashOf([this.options.seed, key, spoiled]).slice(0, 7), 16);
    const started = performance.now();
    try {
      stop.throwIfAborted();
      // Loaded this late, only the images of calls in flight are in memory.
      const { messages, scaled } = await images.attach(request.messages, model.imageLimits ?? {});
      const answer = await model.complete(
        { ...request, messages, seed, parts: call.parts, id: `${key}-${spoiled}` },
        abandon,
      );
      const { fault, seconds = since(started), ...reply } = separateReasoning(answer);
      const failure = failureOf({ text: reply.text, fault }, schema);
      return this.record(call, { ...reply, scaledImages: scaled || undefined, failure, seconds });
    } catch (error) {
      throw error instanceof CallError ? error : this.fatal(error);
    }
  }

  private record({ request, schema, ...identity }: Call, outcome: Outcome): StoredCall {
    const stored = Object.assign(identity, outcome);
    this.options.journal.record(stored);
    this.options.onCall(stored);
    return stored;
  }

  private fatal(error: unknown): unknown {
    this.options.onFatal(error);
    return error;
  }
}

const since = (started: number): number => Math.round(performance.now() - started) / 1000;

function failureOf({ text, fault }: Reply, schema: ZodType | undefined): StoredCall["failure"] {
  if (fault === "truncated") return { reason: fault, detail: "the reply reached its token limit" };
  if (fault === "refused") return { reason: fault, detail: "the model or its provider declined to answer" };
  if (text.trim() === "") return { reason: "blank", detail: "the reply is empty" };
  const detail = schema && whyUnreadable(text, schema);
  return detail ? { reason: "unreadable", detail } : undefined;
}
