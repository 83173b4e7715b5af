import { setTimeout as sleep } from "node:timers/promises";
import { CallError } from "./errors.js";

const ATTEMPTS = 5;
const FIRST_WAIT_SECONDS = 0.25;
const LONGEST_WAIT_SECONDS = 300;

/** Sends again, a bounded number of times, while the provider is unavailable. `signal` ends the wait. */
export async function withRetries<Result>(send: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof CallError) || error.reason !== "unavailable" || attempt === ATTEMPTS) throw error;
      const seconds = error.retryAfterSeconds ?? FIRST_WAIT_SECONDS * 2 ** (attempt - 1) * (1 + Math.random());
      if (seconds > LONGEST_WAIT_SECONDS) throw error;
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}
