import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ConnectedParticipant, Participant } from "../../models/call.js";
import { CallError, ModelError } from "../../models/errors.js";
import type { Model, ModelRequest, Reply } from "../../models/model.js";
import { identityOf, type LabelledSpec } from "../../models/spec.js";
import { hashOf } from "../../support/hash.js";
import type { ExecutionOptions } from "../options.js";
import { type JobResult, type QueueServer, reachServer, routeOf, toWire } from "./jobs.js";
import { QueueClient } from "./queue-client.js";

const FIRST_NOTICE_MS = 3000;

type Dispatch = ExecutionOptions & { server: QueueServer; run: string; workerCommand: string };

const routeFor = (spec: LabelledSpec): string => routeOf(spec, identityOf(spec).ownEndpoint === true);

/** Participants whose calls are made by workers. This machine needs no key for them. */
export async function queuedModels(
  participants: readonly (Participant & { spec: LabelledSpec })[],
  out: string,
  options: ExecutionOptions & { queue: string },
): Promise<ConnectedParticipant[]> {
  const routes = new Set(participants.map(({ spec }) => `--model ${routeFor(spec)}`));
  const dispatch = {
    ...options,
    server: await reachServer(options.queue, options.onNotice),
    // Two runs of the same calls are replications, and must not share replies.
    run: hashOf([hostname(), resolve(out)]).slice(0, 12),
    workerCommand: `tutorlab worker --queue URL ${[...routes].join(" ")}`,
  };
  return participants.map((participant) => ({ ...participant, model: queuedModel(participant.spec, dispatch) }));
}

function queuedModel(spec: LabelledSpec, { server, run, workerCommand, onNotice, signal: stop }: Dispatch): Model {
  const route = routeFor(spec);
  const { model, ownEndpoint, simulated, ...settings } = identityOf(spec);
  const imageLimits = {};
  let client: QueueClient | undefined;
  let weights: string | undefined;
  const withdraw = (): unknown => client?.withdraw();
  const openClient = (): QueueClient => (client ??= new QueueClient(route, server));
  const jobIdOf = (request?: ModelRequest): string =>
    `${run}-${request ? `${request.id}-${request.seed}` : randomUUID()}`;

  async function submit(request: ModelRequest | undefined, signal: AbortSignal): Promise<JobResult> {
    const result = await openClient().submit(
      jobIdOf(request),
      { settings: { ...settings, images: spec.images }, request: request && toWire(request) },
      signal,
    );
    if (result.fatal) throw new ModelError(spec.label, result.fatal);
    return result;
  }

  return {
    delivery: "queue",
    endpoint: `queue:${route}`,
    imageLimits,
    async check({ signal }): Promise<string | undefined> {
      stop?.addEventListener("abort", withdraw);
      const notice = setTimeout(
        () => onNotice?.(`Waiting for a worker for ${route}: ${workerCommand}`),
        FIRST_NOTICE_MS,
      );
      try {
        let result: JobResult;
        do result = await submit(undefined, signal);
        while (result.failure && (await sleep(FIRST_NOTICE_MS, true, { signal })));
        Object.assign(imageLimits, result.imageLimits);
        weights = result.weights;
        return weights;
      } finally {
        clearTimeout(notice);
      }
    },
    async complete(request, signal): Promise<Reply> {
      const result = await submit(request, signal);
      if (result.failure) {
        const { reason, message, unbilled } = result.failure;
        throw new CallError(reason, message, { unbilled });
      }
      if (result.weights !== weights) throw new ModelError(spec.label, "the workers do not all have the same weights");
      return result.reply as Reply;
    },
    holds: (request, signal) => openClient().has(jobIdOf(request), signal),
    async close(): Promise<void> {
      stop?.removeEventListener("abort", withdraw);
      await client?.close();
    },
  };
}
