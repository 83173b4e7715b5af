import { setMaxListeners } from "node:events";
import { SpendingLog } from "../cost/spending-log.js";
import { Missing } from "../definition/ask.js";
import type { Prepared } from "../definition/benchmark.js";
import type { Manifest } from "../definition/run.js";
import type { ConnectedParticipant } from "../models/call.js";
import { Throttles } from "../models/throttle.js";
import { addRecords, readRecords } from "../store/append-log.js";
import type { StoredResult } from "../store/files.js";
import { episodesByItem, episodesIn, type PlannedEpisode } from "../store/plan.js";
import { isWhole, type RunFolder } from "../store/run-folder.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { ReplySource } from "./ask.js";
import { openGroups } from "./batch/log.js";
import { CallDispatcher } from "./call-dispatcher.js";
import { orderOfPlay } from "./items.js";
import type { ExecutionOptions, Progress } from "./options.js";
import type { Job } from "./plan-job.js";
import { playInWaves } from "./scheduler.js";
import {
  type Amend,
  type Build,
  type Play,
  type Played,
  playStages,
  protocolScorers,
  type Records,
  ROWS_AT_ONCE,
} from "./stages.js";
import { inNeedOfTest, testModels } from "./test-models.js";

/** Calls in flight are paid for, so a stopped run gives them this long to land. */
const GRACE_MS = 10_000;
/** Each open episode holds its prompt, so many endpoints together get no more than this, or than the widest one. */
const CALLS_AT_ONCE = 1024;

export type Session = {
  job: Job;
  manifest: Manifest;
  folder: RunFolder;
  participants: ConnectedParticipant[];
  /** Aborts when the user stops the run, or when `fault` does. */
  stop: AbortSignal;
  fault: AbortController;
};

/** Takes a job's open episodes through the benchmark's stages, with live models. The first fault stops it, and is thrown. */
export async function runSession(session: Session, options: ExecutionOptions): Promise<void> {
  const { job, manifest, folder, participants, stop, fault } = session;
  const { benchmark, recorded } = job;
  const { concurrency, askAgain, onProgress, onNotice } = options;
  const abandon = new AbortController();
  setMaxListeners(0, abandon.signal);
  const abandonSoon = (): unknown => setTimeout(() => abandon.abort(), GRACE_MS).unref();
  stop.addEventListener("abort", abandonSoon);
  const signals = { stop, abandon: abandon.signal };
  const orStop = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
    work.catch((error) => void fault.abort(error));

  const order = orderOfPlay(benchmark, job.items, { seed: manifest.seed, hasCalls: job.participants.length > 0 });
  const requested = (): Iterable<PlannedEpisode> => episodesByItem(order, manifest.plans, job.requested.plans);
  function* unplayed(episodes: Iterable<PlannedEpisode> = requested()): Generator<PlannedEpisode> {
    for (const episode of episodes) {
      if (!folder.isDone(episode, protocolScorers(benchmark, episode.scorers))) yield episode;
    }
  }
  const progress: Progress = { episodes: 0, done: 0, calls: 0, tokens: 0, failedCalls: 0 };
  const judges = new Set<string | null>();
  for (const { judge } of unplayed()) {
    progress.episodes++;
    judges.add(judge);
  }
  const { journal, images } = folder;
  const throttles = new Throttles(participants, concurrency);
  const dispatcher = new CallDispatcher({
    journal,
    images,
    participants,
    throttles,
    seed: manifest.seed,
    askAgain,
    ...signals,
    onFatal: (error) => fault.abort(error),
    onCall({ tokens, failure, origin }): void {
      progress.calls++;
      progress.tokens += tokens ? tokens.inputTokens + tokens.outputTokens : 0;
      if (failure) progress.failedCalls++;
      if (failure && origin) onNotice?.(`${origin}: ${failure.detail}`);
      onProgress?.({ ...progress });
    },
  });
  const [find, groups] = [journal.find.bind(journal), await openGroups(folder.path)];
  const replies: ReplySource = { call: (call) => dispatcher.call(call), find, groups };

  async function prepare(build: Build, file: string): Promise<Records> {
    // Judging again builds nothing: the recorded rows hold what was prepared for them.
    if (recorded) return new Map();
    // This stage keeps all of its records or none, and `verify` plays it again in the plans' order.
    const episodes = unplayed(episodesIn(manifest.plans, job.requested.plans));
    return (await orStop(buildAndKeep(job, file, (held) => build(episodes, held, replies)))) ?? new Map();
  }
  async function play(playOne: Play): Promise<void> {
    // One episode at a time keeps a local model's prompt cache warm. Otherwise spare ones cover the waits on shared calls.
    const isSerial = participants.every(({ model }) => model.delivery === "local");
    const playWith = async (episode: PlannedEpisode, call: ReplySource["call"]): Promise<StoredResult> =>
      playOne(episode, { call, find, groups }, { recorded: recorded?.(episode) });
    await playInWaves(unplayed(), (episode, call) => orStop(playWith(episode, call)), {
      count: progress.episodes,
      lanes: isSerial ? 1 : 2 * callsAtOnce(throttles.ceilings),
      // A cap should buy whole rows, not the first steps of many.
      strictlyInOrder: isSerial || (await SpendingLog.read(folder.path)).cap < Infinity,
      dispatcher,
      stop,
      keep,
    });
  }
  function keep(results: StoredResult[]): void {
    try {
      folder.addResults(results);
      progress.done += results.length;
      onProgress?.({ ...progress });
    } catch (error) {
      fault.abort(error);
    }
  }
  async function finish(amend: Amend, scorer: string): Promise<void> {
    const amendAndKeep = async (judged: Played[]): Promise<void> => {
      folder.addResults(await amend(judged, replies));
    };
    for (const lot of stop.aborted ? [] : lotsToAmend(requested(), scorer, folder)) {
      await Promise.all(Array.from(groupBy(lot, ({ episode }) => episode.judge).values(), amendAndKeep));
    }
  }

  onProgress?.({ ...progress });
  await orStop(testModels(await inNeedOfTest(participants, folder, judges), folder.path, signals));
  await orStop(playStages({ ...job, manifest }, { prepare, play, finish }));
  await dispatcher.drain();
  // Node keeps a combined signal for as long as it has a listener, and this one would keep the whole job.
  stop.removeEventListener("abort", abandonSoon);
  stop.throwIfAborted();
}

/** The first stage's records: those that the run has, then those that the user gave, then those that are built. */
async function buildAndKeep(
  { out, items, prepared: given = [] }: Job,
  file: string,
  build: (held: Prepared[]) => Promise<Records>,
): Promise<Records> {
  const ids = new Set(items.map(({ id }) => id));
  if (given.length > 0 && !given.some(({ id }) => ids.has(id))) {
    throw new InputError(`no record given for ${file} has the id of an item in this run, such as ${items[0]?.id}`);
  }
  const held = await readRecords(out, file);
  const count = held.size;
  for (const record of given) if (!held.has(record.id)) held.set(record.id, record);
  await addRecords(out, file, [...held.values()].slice(count));
  const built = await build([...held.values()]);
  const made = [...built.values()].filter((record): record is Prepared => !(record instanceof Missing));
  await addRecords(out, file, made);
  return new Map([...held, ...built]);
}

/**
 * Those of these episodes that have been played and await the last stage's `scorer`. The rows of one lot may share a
 * prompt, so lots are cut at the same episodes whether or not the run uses batches, and wherever it was stopped.
 */
function* lotsToAmend(episodes: Iterable<PlannedEpisode>, scorer: string, folder: RunFolder): Generator<Played[]> {
  const lot: Played[] = [];
  let seen = 0;
  for (const episode of episodes) {
    if (seen++ % ROWS_AT_ONCE === 0) yield lot.splice(0);
    const result = episode.scorers.includes(scorer) && folder.latestResult(episode);
    if (result && !isWhole(result, episode.scorers)) lot.push({ episode, result });
  }
  yield lot;
}

function callsAtOnce(ceilings: number[]): number {
  const total = ceilings.reduce((sum, ceiling) => sum + ceiling, 0);
  return Math.max(...ceilings, Math.min(total, CALLS_AT_ONCE));
}
