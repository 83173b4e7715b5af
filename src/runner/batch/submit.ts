import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { BatchTooLarge, orTooLarge } from "../../models/batch-api.js";
import type { Upload } from "../../models/model.js";
import { collect } from "./collect.js";
import type { Batch } from "./log.js";
import { type Context, countCalls, statusOf, type Unanswered, type Waiting } from "./waiting.js";

/** How much larger a wave may be than the last that the provider took. */
const GROWTH = 1.25;
const PART_LENGTH = 2 ** 16;

/** A batch's bytes are held until it is submitted, so batches are built one at a time. */
const inTurn = new PQueue({ concurrency: 1 });

/** The first of some calls, as many as fit one batch: either submitted, or turned away with an error. */
type Submission = { calls: Waiting[] } & ({ batch: Batch } | { error: Error });

/**
 * Settles one model's calls. They all go at once if the provider's queue has room. Its size cannot be asked for, and a
 * refusal is free, so otherwise they go in waves that halve until they fit.
 */
export async function sendInWaves(calls: Waiting[], context: Context): Promise<void> {
  let [rest, size] = [calls, calls.length];
  while (rest.length > 0) {
    const wave = rest.splice(0, size);
    const refused = await sendWave(wave, context);
    if (!refused[0]) {
      size = Math.ceil(size * GROWTH);
      continue;
    }
    if (wave.length === 1 && rest.every((call) => lengthOf(call) >= lengthOf(wave[0] as Waiting))) {
      // Not even the shortest call fits: other work fills the queue.
      await sleep(context.waits.patience, undefined, { signal: context.signal });
      for (const call of [...wave, ...rest]) call.reject(refused[0].error);
      return;
    }
    size = Math.ceil(wave.length / 2);
    // A call that is too long by itself must not hold up the others.
    rest = [...refused.map(({ call }) => call), ...rest].sort((left, right) => lengthOf(left) - lengthOf(right));
  }
}

function lengthOf({ request }: Waiting): number {
  return request.messages.reduce((sum, { content }) => sum + content.length, 0);
}

/** Settles the calls, except those that the provider had no room for, which it returns. */
async function sendWave(wave: Waiting[], context: Context): Promise<Unanswered[]> {
  const outcomes: Promise<Unanswered[]>[] = [];
  for (let start = 0; start < wave.length; ) {
    const sent = await inTurn.add(() => submit(wave.slice(start), context));
    start += sent.calls.length;
    outcomes.push(context.track(settle(sent, context)));
  }
  return (await Promise.all(outcomes)).flat();
}

async function settle(sent: Submission, context: Context): Promise<Unanswered[]> {
  const unanswered =
    "batch" in sent
      ? await collect(sent.batch, sent.calls, context)
      : sent.calls.map((call) => ({ call, error: sent.error }));
  for (const { call, error } of unanswered) if (!(error instanceof BatchTooLarge)) call.reject(error);
  return unanswered.filter(({ error }) => error instanceof BatchTooLarge);
}

async function submit(waiting: Waiting[], { log, signal, notify }: Context): Promise<Submission> {
  signal.throwIfAborted();
  const { api, model } = waiting[0] as Waiting;
  const name = randomBytes(8).toString("hex");
  const { calls, encoded } = encodeWithinLimits(name, waiting);
  const explain = (thrown: unknown): Error => {
    const error = orTooLarge(api.explain(thrown), statusOf(thrown));
    notify(`${model}: a batch of ${countCalls(calls)} was not taken (${error.message})`);
    return Object.assign(error, { unbilled: true });
  };
  let upload: Upload;
  try {
    upload = await api.upload(name, encoded, signal);
  } catch (thrown) {
    signal.throwIfAborted();
    return { calls, error: explain(thrown) };
  }
  const groups = calls.flatMap(({ request }) => (request.parts ? [request.parts] : []));
  const batch: Batch = { name, model, since: upload.since, calls: calls.map(({ id }) => id), groups };
  log.intend(batch);
  try {
    batch.id = (await upload.start())?.id;
  } catch (thrown) {
    signal.throwIfAborted();
    // After any other fault the batch may be running, and is looked for.
    if (isRefusal(statusOf(thrown))) {
      log.end(batch);
      return { calls, error: explain(thrown) };
    }
  }
  if (batch.id) {
    log.confirm(batch, batch.id);
    notify(`${model}: submitted batch ${batch.id}, of ${countCalls(calls)}`);
  }
  return { calls, batch };
}

function isRefusal(status: number): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 409;
}

/** As many of the calls as one batch may hold, and at least one. */
function encodeWithinLimits(name: string, calls: Waiting[]): { calls: Waiting[]; encoded: Blob } {
  // A blob of blobs is no copy, so the batch is in memory once.
  const parts: Blob[] = [];
  let [count, bytes, text] = [0, 0, ""];
  for (const { api, id, request } of calls) {
    const call = (count === 0 ? "" : api.separator) + api.encode(`${name}-${id}`, request);
    bytes += Buffer.byteLength(call);
    if (count > 0 && (bytes > api.limits.bytes || count === api.limits.calls)) break;
    count++;
    text += call;
    if (text.length < PART_LENGTH) continue;
    parts.push(new Blob([text]));
    text = "";
  }
  return { calls: calls.slice(0, count), encoded: new Blob([...parts, text]) };
}
