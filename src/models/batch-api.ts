import { parseIfJson } from "../support/text-file.js";
import { CallError } from "./errors.js";
import type { BatchResult } from "./model.js";

const QUEUE_FULL = /token_limit_exceeded|enqueued token|request_json_values_limit_exceeded/i;

/** Well below the providers' own limits, since a batch is in memory twice while it goes up. A round may have many. */
export const BATCH_BYTES = 32_000_000;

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
  const result = parseIfJson(line) as BatchResult | undefined;
  return typeof result?.custom_id === "string" ? [result] : [];
}
