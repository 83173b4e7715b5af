import { InputError } from "../tables/input-error.js";

export type CallFault = "context_overflow" | "refused" | "rejected" | "unavailable";

/** One call failed. Only an `unavailable` one is worth sending again at once. */
export class CallError extends Error {
  constructor(
    readonly reason: CallFault,
    message: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(message);
  }
}

/** No call to this model can succeed until the user mends something: its name, key, settings or credit. */
export class ModelError extends InputError {
  constructor(
    readonly label: string,
    message: string,
  ) {
    super(`${label}: ${message}`);
  }
}
