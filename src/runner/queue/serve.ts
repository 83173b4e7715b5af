import { once, setMaxListeners } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "bullmq";
import { createModel } from "../../models/create-model.js";
import { CallError, ModelError } from "../../models/errors.js";
import type { Model } from "../../models/model.js";
import { identityOf, type LabelledSpec, resolveSpec, type Sampling } from "../../models/spec.js";
import { type Throttle, Throttles } from "../../models/throttle.js";
import { withTimeout } from "../../models/timeout.js";
import { InputError } from "../../support/errors.js";
import { canonicalJson } from "../../support/hash.js";
import type { ExecutionOptions } from "../options.js";
import { fromWire, type JobData, type JobResult, loadBullMq, queueNameOf, reachServer, routeOf } from "./jobs.js";

/** A silent worker's jobs fail after about this long. They are not run again here: the run counts each attempt. */
const STALLING = { lockDuration: 15_000, stalledInterval: 5000, maxStalledCount: 0 };
const CLOSING_MS = 2000;

type WorkerOptions = ExecutionOptions & { queue: string };
type Ready = { model: Model; weights?: string };

/** Answers jobs for some models until the signal aborts. */
export async function serve(specs: LabelledSpec[], options: WorkerOptions): Promise<void> {
  const { queue, concurrency, signal, onNotice } = options;
  const server = await reachServer(queue, onNotice);
  const fault = new AbortController();
  const stop = AbortSignal.any(signal ? [signal, fault.signal] : [fault.signal]);
  setMaxListeners(0, stop);
  const throttles = new Throttles([], concurrency);
  const workerModels = specs.map((spec) => new WorkerModel(spec, { ...options, signal: stop }));
  const { Worker } = loadBullMq();
  const workers: Worker<JobData, JobResult>[] = [];
  const inFlight = new Set<Promise<unknown>>();
  try {
    for (const workerModel of workerModels) await workerModel.ready({});
    for (const workerModel of workerModels) {
      const throttle = throttles.of({ spec: workerModel.spec, model: (await workerModel.ready({})).model });
      const answer = async ({ data }: { data: JobData }): Promise<JobResult> => {
        const result = workerModel.answer(data, throttle).catch((error): JobResult => {
          if (!stop.aborted) fault.abort(error);
          return { failure: { reason: "unavailable", message: "the worker stopped" } };
        });
        inFlight.add(result);
        return result.finally(() => {
          inFlight.delete(result);
          // A throttled worker leaves the jobs to others.
          worker.concurrency = throttle.limit;
        });
      };
      const settings = { ...server.options, ...STALLING, concurrency: throttle.limit };
      const worker = new Worker(queueNameOf(workerModel.route), answer, settings).on("error", server.onError);
      workers.push(worker);
    }
    onNotice?.(`Serving ${workerModels.map(({ route }) => route).join(" and ")}.`);
    if (!stop.aborted) await once(stop, "abort");
    fault.signal.throwIfAborted();
  } finally {
    const closed = Promise.allSettled(workers.map((worker) => worker.close()));
    await Promise.all(inFlight);
    // A server that is down must not keep the worker from ending.
    if (!(await Promise.race([closed, sleep(CLOSING_MS, false, { ref: false })]))) {
      await Promise.allSettled(workers.map((worker) => worker.disconnect()));
    }
    for (const workerModel of workerModels) await workerModel.close();
  }
}

/** One model at a worker. The worker says where it is, and each job says how to sample from it. */
class WorkerModel {
  readonly route: string;
  private readonly models = new Map<string, Promise<Ready>>();
  private readonly never = new AbortController().signal;

  constructor(
    readonly spec: LabelledSpec,
    private readonly options: WorkerOptions & { signal: AbortSignal },
  ) {
    const { model, ownEndpoint, ...settings } = identityOf(spec);
    const [setting] = Object.keys(settings);
    if (setting) throw new InputError(`${spec.label}: "${setting}" is the run's to set; leave it out of \`model\``);
    this.route = routeOf(spec, true);
  }

  async answer({ settings, request }: JobData, throttle: Throttle): Promise<JobResult> {
    try {
      const { model, weights } = await this.ready(settings);
      if (!request) return { weights, imageLimits: model.imageLimits };
      // An attempt that may be billed goes back to the run, which holds the spending cap.
      const sending = { stop: this.options.signal, retryIf: ({ unbilled }: CallError) => unbilled === true };
      return { weights, reply: await throttle.send(() => model.complete(fromWire(request), this.never), sending) };
    } catch (error) {
      if (error instanceof CallError)
        return { failure: { reason: error.reason, message: error.message, unbilled: error.unbilled } };
      if (!(error instanceof ModelError)) throw error;
      return { fatal: `${error.message.slice(error.label.length + 2)} (at the worker on ${hostname()})` };
    }
  }

  ready(settings: Sampling): Promise<Ready> {
    const key = canonicalJson(settings);
    const known = this.models.get(key) ?? this.load(settings);
    this.models.set(key, known);
    known.catch(() => this.models.delete(key));
    return known;
  }

  async close(): Promise<void> {
    for (const ready of this.models.values()) await (await ready).model.close?.();
  }

  private async load(settings: Sampling): Promise<Ready> {
    const { timeout, signal, onDownload } = this.options;
    // The worker's own fields come last, so that no job can say where a call or a key goes.
    const { model: name, label, baseUrl, apiKeyEnv, threads, contextTokens, images } = this.spec;
    const spec = resolveSpec({ images, ...settings, model: name, label, baseUrl, apiKeyEnv, threads, contextTokens });
    const model = withTimeout(await createModel(spec), timeout);
    return { model, weights: await model.check({ signal, onDownload }) };
  }
}
