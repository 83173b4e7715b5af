import { CallError } from "./errors.js";
import type { Model, Reply } from "./model.js";

/** The SDKs are told to wait this long, so that the limits below come first. */
export const MAX_TIMEOUT_SECONDS = 3600;

const LONGEST_DEFAULT_SECONDS = 600;
const SHORTEST_DEFAULT_SECONDS = 60;
const REPLIES_TO_LEARN_FROM = 50;
/** So wide that a reply is hardly ever dropped for being long, which would bias the sample. */
const MARGIN = 10;
const GROWTH_ON_RETRY = 4;

type Waiting = { id: string; started: number; end(reason: unknown): void };

/**
 * The model with its replies timed, and with calls that hang ended as `unavailable`. Without `seconds`, the limit is
 * ten minutes until the model's pace is known, and then ten times its slowest reply, but at least a minute.
 */
export function withTimeout(model: Model, seconds?: number): Model {
  if (model.capacity) return model;
  const waiting = new Map<Waiting, AbortSignal>();
  const timeouts = new Map<string, number>();
  const watched = new WeakSet<AbortSignal>();
  let [replies, slowest] = [0, 0];
  let sweeper: NodeJS.Timeout | undefined;

  function patienceFor(id: string): number {
    if (seconds !== undefined || replies < REPLIES_TO_LEARN_FROM) return seconds ?? LONGEST_DEFAULT_SECONDS;
    const learnt = Math.max(SHORTEST_DEFAULT_SECONDS, MARGIN * slowest);
    return Math.min(LONGEST_DEFAULT_SECONDS, learnt * GROWTH_ON_RETRY ** (timeouts.get(id) ?? 0));
  }

  // One timer for all calls lets those sent before the pace was known gain from it too.
  function sweep(): void {
    for (const { id, started, end } of waiting.keys()) {
      const patience = patienceFor(id);
      if (performance.now() - started < patience * 1000) continue;
      timeouts.set(id, (timeouts.get(id) ?? 0) + 1);
      end(new CallError("unavailable", `no reply in ${Number(patience.toPrecision(3))} seconds; see --timeout`));
    }
  }

  function watch(signal: AbortSignal): void {
    watched.add(signal);
    signal.addEventListener("abort", () => {
      for (const [{ end }, own] of waiting) if (own === signal) end(signal.reason);
    });
  }

  const complete: Model["complete"] = (request, signal) =>
    new Promise<Reply>((resolve, reject) => {
      signal.throwIfAborted();
      if (!watched.has(signal)) watch(signal);
      sweeper ??= setInterval(sweep, Math.min(1000, (seconds ?? Infinity) * 100));
      const attempt = new AbortController();
      const call: Waiting = {
        id: request.id ?? "",
        started: performance.now(),
        // A function cannot be aborted, so the caller is not left waiting for the model to notice.
        end(reason): void {
          waiting.delete(call);
          reject(reason);
          attempt.abort(reason);
        },
      };
      waiting.set(call, signal);
      model.complete(request, attempt.signal).then((reply) => {
        const taken = Math.round(performance.now() - call.started) / 1000;
        waiting.delete(call);
        timeouts.delete(call.id);
        replies++;
        slowest = Math.max(slowest, taken);
        resolve({ ...reply, seconds: taken });
      }, call.end);
    });

  return {
    ...model,
    complete,
    async close(): Promise<void> {
      clearInterval(sweeper);
      await model.close?.();
    },
  };
}
