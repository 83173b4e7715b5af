import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { createModel } from "../models/create-model.js";
import { ModelError } from "../models/errors.js";
import type { CheckOptions } from "../models/model.js";
import { inBatches } from "./batch/index.js";
import type { Benchmark, Episode, Prepared } from "./benchmark.js";
import { Caller } from "./caller.js";
import { checkCast, type Member, type Player } from "./cast.js";
import { type CostOptions, withinBudget } from "./cost/budget.js";
import { extendManifest, withoutModel } from "./extend.js";
import { RunFolder } from "./folder.js";
import type { Manifest, StoredItem } from "./format.js";
import { loadRun, type Row, type Run } from "./load-run.js";
import { episodeKey, type PlannedEpisode, plannedEpisodes } from "./plan.js";
import { finishEpisodes, playEpisode, protocolScorers, type Stage } from "./play.js";
import { prepareItems } from "./prepare.js";

const DEFAULT_CONCURRENCY = 8;
/** Calls in flight are paid for, so a stopped run gives them this long to land. */
const GRACE_MS = 10_000;

/** Counts for this sitting; episodes finished earlier are not included. */
export type Progress = { episodes: number; done: number; calls: number; tokens: number; failedCalls: number };

export type Controls = CostOptions & {
  /** Calls at once to each endpoint. Default 8. */
  concurrency?: number;
  /** Seconds to wait for one reply. */
  timeout?: number;
  /** Send calls through the providers' batch APIs, at half the price and within a day for each step. */
  batch?: boolean;
  /** The URL of a Valkey or Redis server, through which workers make the calls. */
  queue?: string;
  /** Hears of things that the user should know while waiting, such as a submitted batch. */
  onNotice?: (message: string) => void;
  /** Stops the run, keeping what is finished. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Follows the download of a local model's weights. */
  onDownload?: CheckOptions["onDownload"];
};

/** Work to add to a run folder. */
export type Job = {
  benchmark: Benchmark;
  out: string;
  wanted: Manifest;
  items: StoredItem[];
  /** The models that may be called. Any other role is answered from the journal alone. */
  cast: Member[];
  policies?: Stage["policies"];
  /** Records that stand in for the first stage's. */
  prepared?: Prepared[];
  recorded?: (episode: PlannedEpisode) => Row | undefined;
  /** Runs once the folder is locked and the job is known to fit it. */
  prepare?: (folder: RunFolder) => Promise<void>;
};

/** Plays whatever episodes of a job the folder lacks, and returns the whole run. */
export async function execute(job: Job, controls: Controls): Promise<Run> {
  let players: Player[] = await Promise.all(
    job.cast.map(async (member) => ({ ...member, model: await createModel(member.spec) })),
  );
  return RunFolder.write(job.out, job.wanted, async (folder) => {
    const hasResults = folder.hasResults.bind(folder);
    const manifest = folder.held ? extendManifest(folder.held, job.wanted, hasResults) : job.wanted;
    const requested = plannedEpisodes(job.wanted.plans);
    const open = [...plannedEpisodes(manifest.plans)].flatMap(([key, episode]) =>
      requested.has(key) && !isDone(folder, key, episode.scorers) ? episode : [],
    );
    try {
      const { signal = new AbortController().signal, onDownload } = controls;
      if (controls.batch) players = await inBatches(players, folder, controls);
      players = await withinBudget(players, folder, controls);
      if (open.length > 0) await checkCast(players, manifest.models, { signal, onDownload });
      await folder.images.add(job.items);
      folder.save(manifest, job.items);
      await job.prepare?.(folder);
      await playAll(open, job, players, manifest, folder, controls).catch((error) => {
        // A model that could never be used must not leave the run waiting for it.
        const unused = job.cast.filter(
          ({ role, spec }) =>
            error instanceof ModelError && error.label === spec.label && !hasResults(role, spec.label),
        );
        if (unused.length > 0) {
          folder.save(
            unused.reduce((rest, { role, spec }) => withoutModel(rest, role, spec.label), manifest),
            [],
          );
        }
        throw error;
      });
    } finally {
      for (const { model } of players) await model.close?.();
    }
    return loadRun(job.out);
  });
}

function isDone(folder: RunFolder, key: string, scorers: readonly string[]): boolean {
  const status = folder.status(key);
  return status?.missing === null && scorers.every((scorer) => status.scorers.includes(scorer));
}

async function playAll(
  open: PlannedEpisode[],
  { benchmark, items, recorded, policies, prepared: given }: Job,
  cast: Player[],
  manifest: Manifest,
  folder: RunFolder,
  { concurrency = DEFAULT_CONCURRENCY, signal, onProgress }: Controls,
): Promise<void> {
  const [fault, abandon] = [new AbortController(), new AbortController()];
  const stop = AbortSignal.any(signal ? [signal, fault.signal] : [fault.signal]);
  setMaxListeners(0, stop, abandon.signal);
  stop.addEventListener("abort", () => setTimeout(() => abandon.abort(), GRACE_MS).unref());
  const queue = open.filter(
    (episode) => !isDone(folder, episodeKey(episode), protocolScorers(benchmark, episode.scorers)),
  );
  const progress: Progress = { episodes: queue.length, done: 0, calls: 0, tokens: 0, failedCalls: 0 };
  const caller = new Caller({
    journal: folder.journal,
    images: folder.images,
    modelFor: (call) => cast.find(({ role, spec }) => role === call.role && spec.label === call.model)?.model,
    concurrency,
    seed: manifest.seed,
    stop,
    abandon: abandon.signal,
    onFatal: (error) => fault.abort(error),
    onCall({ tokens, failure }): void {
      progress.calls++;
      progress.tokens += tokens ? tokens.inputTokens + tokens.outputTokens : 0;
      if (failure) progress.failedCalls++;
      onProgress?.({ ...progress });
    },
  });
  const backing = { caller, journal: folder.journal, models: manifest.models };
  const stage = { benchmark, manifest, backing, policies };
  const itemsById = new Map(items.map(({ id, item }) => [id, item as { id: string }]));
  const waiting = queue.values();
  let prepared = new Map<string, Episode["prepared"]>();
  const prepare = async (): Promise<void> => {
    prepared = await prepareItems({ episodes: queue, items: itemsById, folder: folder.path, given }, stage);
  };
  const lane = async (): Promise<void> => {
    for (const episode of waiting) {
      if (stop.aborted) return;
      const item = itemsById.get(episode.item) as { id: string };
      const earlier = { recorded: recorded?.(episode), prepared: prepared.get(item.id) };
      folder.addResult(await playEpisode(episode, item, stage, earlier));
      progress.done++;
      onProgress?.({ ...progress });
      // Episodes answered from the journal never wait, and would keep a Ctrl-C from being heard.
      await nextTurn();
    }
  };
  const orStop = (work: Promise<void>): Promise<void> => work.catch((error) => fault.abort(error));
  onProgress?.({ ...progress });
  // Judging again builds nothing: the recorded rows hold what was prepared for them.
  if (!recorded) await orStop(prepare());
  await Promise.all(Array.from({ length: laneCount(cast, concurrency) }, () => orStop(lane())));
  if (!stop.aborted) await orStop(finishEpisodes(new Set(open.map(episodeKey)), folder, stage));
  await caller.drain();
  stop.throwIfAborted();
}

/**
 * Episodes at once. Each goes from replay to judging on its own, so the two overlap. Twice an endpoint's limit keeps it
 * busy while episodes wait on shared calls; a serial model gets one, which keeps its prompt cache warm.
 */
function laneCount(cast: readonly Player[], concurrency: number): number {
  const lanes = new Map(cast.map(({ model }) => [model.endpoint, model.capacity ?? 2 * concurrency]));
  return Math.max(
    1,
    [...lanes.values()].reduce((sum, count) => sum + count, 0),
  );
}
