import { CallError } from "./errors.js";
import type { ModelRequest, Reply } from "./model.js";

const QUEUE_FULL = /token_limit_exceeded|enqueued token|request_json_values_limit_exceeded/i;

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
  upload(name: string, calls: Buffer<ArrayBuffer>, signal: AbortSignal): Promise<Upload>;
  /** The id of the draft's batch. `undecided` means that a running batch may yet prove to be it. */
  find(draft: Draft, signal: AbortSignal): Promise<{ id?: string; undecided?: boolean }>;
  /** Undefined while the batch runs. */
  ended(id: string, signal: AbortSignal): Promise<EndedBatch | undefined>;
};

/** The provider would not take this much at once, and ran none of it. */
export class BatchTooLarge extends CallError {
  constructor(message: string) {
    super("unavailable", message, { unbilled: true, retryAfterSeconds: 0 });
  }
}

/** The error of a whole batch, as a `BatchTooLarge` if a smaller one might pass. */
export function orTooLarge(error: Error, status?: number): Error {
  return status === 413 || QUEUE_FULL.test(error.message) ? new BatchTooLarge(error.message) : error;
}

/** The error of a call that a batch did not run. It is free, and the wait for the next batch is pause enough. */
export function notRun(error: Error): Error {
  return error instanceof CallError
    ? new CallError(error.reason, error.message, { unbilled: true, retryAfterSeconds: 0 })
    : error;
}

/** Someone meant to stop the batch, so its calls are not sent again until the run is resumed. */
export function cancelled(): CallError {
  return new CallError("rejected", "the batch was cancelled before this call ran", { unbilled: true });
}

/** An SDK's options for one request. It gets a signal of its own, since a client leaves its listener there. */
export function within(minutes: number, signal: AbortSignal): { signal: AbortSignal; timeout: number } {
  return { signal: AbortSignal.any([signal]), timeout: minutes * 60_000 };
}

/** Streams a file of results. Unreadable lines are passed over: the count of the rest shows that some are lost. */
export async function* resultsIn({ body }: Response, signal: AbortSignal): AsyncGenerator<BatchResult> {
  let unfinished = "";
  for await (const text of body?.pipeThrough(new TextDecoderStream(), { signal }) ?? []) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    yield* lines.flatMap(parseResult);
  }
  yield* parseResult(unfinished);
}

function parseResult(line: string): BatchResult[] {
  try {
    const result = JSON.parse(line);
    return typeof result.custom_id === "string" ? [result] : [];
  } catch {
    return [];
  }
}
