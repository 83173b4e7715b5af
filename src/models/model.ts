import type { PullProgress } from "../data/download/hub.js";
import type { ImageBytes, ImageLimits } from "./images.js";

/** An image of a run. `file` is its SHA-256 and format, and its name in the run's images folder. */
export type Image = { file: string };

/** One turn of a prompt. */
export type Message<Picture = Image> = {
  role: "system" | "user" | "assistant";
  content: string;
  /** Shown before the text. Only a user message may have any. */
  images?: Picture[];
};

export type JsonSchema = Record<string, unknown>;

/** One call, as a model or a function in its place receives it. */
export type ModelRequest = {
  messages: Message<ImageBytes>[];
  /** For a function: the id of the item that the call is about, unless it is about several. */
  item?: string;
  /** The part that the model is playing. */
  role?: "tutor" | "student" | "judge";
  /** The shape that the reply must have. */
  schema?: JsonSchema;
  /** How many leading characters of the messages other calls share. */
  cachePrefix?: number;
  /** The caller ignores whatever follows any of these texts, so a model may stop once it has written one. */
  discardAfter?: string[];
  /** The protocol's temperature. A model's own setting overrides it. */
  temperature?: number;
  /** Differs between samples and between attempts. */
  seed: number;
  /** Names this call. It is the same after a restart, and changes once a reply has been recorded as unusable. */
  id?: string;
  /** For a call about several texts, the key of each, in order. */
  parts?: string[];
  /** A limit on the reply that overrides the model's own. */
  maxTokens?: number;
  /** True for the request that proves a model before a run. It is never batched, and its reply is not kept. */
  test?: true;
};

/** The parts of a request that a model may not support, and that a benchmark can do without. */
export type Feature = "temperature" | "schema" | "system";

/** `inputTokens` includes those read from and written to a cache, and `outputTokens` the reasoning. */
export type TokenCounts = {
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens: number;
  /** Absent when there were none. */
  cacheWriteTokens?: number;
  reasoningTokens: number;
};

export type Reply = {
  text: string;
  reasoning?: string;
  /** Set when the model answered, and was paid, but the text must not be used. */
  fault?: "truncated" | "refused" | "unfinished";
  /** For an unfinished reply: the provider's reason, which is not known to mean that the reply is whole. */
  finishReason?: string;
  /** Absent when the provider reports none. */
  tokens?: TokenCounts;
  /** The model that really answered, as the provider names it. */
  servedBy?: string;
  /** What the request had and the model does not take: a temperature was not sent, the others went in the prompt. */
  unsupported?: Feature[];
  /** True for a reply from a batch API, which is billed at its own rate. */
  batched?: true;
  /** For a reply that was read from a file: the file and its line. */
  origin?: string;
  /** How long the model took, without any wait for a turn. */
  seconds?: number;
};

export type CheckOptions = {
  signal: AbortSignal;
  onDownload?: (progress: PullProgress) => void;
};

/** One line of a batch's results, in the provider's own shape. */
export type BatchResult = { custom_id: string };

/** What is known of a batch before it is submitted, and enough to find it by. */
export type Draft = {
  /** Unique to this batch. Each `custom_id` in it starts with this. */
  name: string;
  size: number;
  /** A time before the submission, in milliseconds by the provider's clock. */
  since: number;
};

/** A batch that is ready to start. Nothing has been paid for yet. */
export type Upload = Pick<Draft, "since"> & { start(): Promise<{ id?: string } | null> };

export type EndedBatch = {
  /** How many results the provider says that there are. */
  count: number;
  results(): AsyncIterable<BatchResult>;
  /** Why the call at this position has no result, if the batch as a whole gives a reason. */
  faultAt?(position: number): Error | undefined;
};

/** A provider's batch API. Methods that reach the provider throw its client's errors, which `explain` restates. */
export type BatchApi = {
  /** For one batch. */
  limits: { calls: number; bytes: number };
  /** One call as the text that a batch holds. */
  encode(customId: string, request: ModelRequest): string;
  /** What stands between two encoded calls. */
  separator: string;
  /** The reply in a result. Throws as `Model.complete` would. */
  read(result: BatchResult, request?: ModelRequest): Reply;
  explain(error: unknown): Error;
  /** Costs nothing, and so shows whether the endpoint has this API. */
  ping(signal: AbortSignal): Promise<unknown>;
  upload(name: string, calls: Blob, signal: AbortSignal): Promise<Upload>;
  /** The id of the draft's batch. `undecided` means that a running batch may yet prove to be it. */
  find(draft: Draft, signal: AbortSignal): Promise<{ id?: string; undecided?: boolean }>;
  /** Undefined while the batch runs. */
  ended(id: string, signal: AbortSignal): Promise<EndedBatch | undefined>;
};

/**
 * How a model's calls reach it: sent now, run in this process, left in a provider's batch, written to files, or handed
 * to workers. Only a direct call has a timeout. The last three keep their calls for the next session.
 */
export type Delivery = "direct" | "local" | "batch" | "files" | "queue";

export type Model = {
  delivery: Delivery;
  /** Models with the same endpoint share one limit on concurrent calls. */
  endpoint: string;
  /** A fixed number of calls at once, in place of the user's limit. */
  maxConcurrency?: number;
  /** Larger images are scaled down before they reach `complete`. */
  imageLimits?: ImageLimits;
  /** Present if the provider takes calls in batches. */
  batches?: BatchApi;
  /** Present for a model that answers through files: how their lines are written and read. */
  files?: Pick<BatchApi, "encode" | "read">;
  /** Finds the model, at no cost. Returns a fingerprint of the weights where there is one. */
  check(options: CheckOptions): Promise<string | undefined>;
  /** Throws a `CallError` when this call fails, or a `ModelError` when every call would. A cap serves greater priority first. */
  complete(request: ModelRequest, signal: AbortSignal, priority?: number): Promise<Reply>;
  /** For a model behind a queue: whether an earlier session's call is still there, so that asking costs no more. */
  holds?(request: ModelRequest, signal: AbortSignal): Promise<boolean>;
  close?(): Promise<void>;
};

/** Names a model within a run, such as "judge openai:gpt-5.5". One label may play several roles. */
export type ModelRef = `${NonNullable<ModelRequest["role"]>} ${string}`;

export const modelRef = (role: NonNullable<ModelRequest["role"]>, label: string): ModelRef => `${role} ${label}`;

/** Whether a model's requests are written to files, where a round is slow and a spare request costs little. */
export function answersThroughFiles({ model }: { model: string }): boolean {
  return model.startsWith("files:");
}
