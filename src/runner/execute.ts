import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { withinBudget } from "../cost/budget.js";
import { Missing } from "../definition/ask.js";
import type { Run } from "../definition/benchmark.js";
import type { Manifest } from "../definition/run.js";
import { ModelError } from "../models/errors.js";
import { readRecords } from "../store/append-log.js";
import { extendManifest, withoutModel } from "../store/manifest.js";
import { episodesIn, type PlannedEpisode } from "../store/plan.js";
import { loadRun } from "../store/read-run.js";
import { RunFolder } from "../store/run-folder.js";
import { groupBy } from "../support/collections.js";
import type { ReplySource } from "./ask.js";
import { recordedText } from "./call-dispatcher.js";
import { connect, WRAPPERS } from "./call-path.js";
import type { ExecutionOptions } from "./options.js";
import { reopenedResults } from "./outdated.js";
import type { Job } from "./plan-job.js";
import { ownPolicyTutors } from "./replay/episodes.js";
import { recompute } from "./replay/recompute.js";
import { runSession, type Session } from "./session.js";
import { OUTAGE, type Played, playStages, type Records, type StageDriver } from "./stages.js";
import { checkParticipants } from "./test-models.js";
import { withdrawFrom } from "./withdraw.js";

/** Plays whatever episodes of a job its folder lacks. A job with nothing to ask needs no key, and loads no provider. */
export async function executeJob(job: Job, given: ExecutionOptions): Promise<void> {
  // One signal tells batches, workers and the cap of a fault as well as of the user's stop.
  const fault = new AbortController();
  const signal = AbortSignal.any(given.signal ? [given.signal, fault.signal] : [fault.signal]);
  setMaxListeners(0, signal);
  const options = { ...given, signal };
  const { onNotice, onDownload, askAgain, maxCost } = options;
  // An absent key must not leave a new folder behind.
  const connected = existsSync(job.out) ? undefined : await connect(job.participants, job.out, options);
  await RunFolder.write(job.out, job.requested, async (folder) => {
    const held = folder.existing && (await withdrawFrom(job.out, folder.existing, job.isUnwanted));
    const manifest = held ? extendManifest(held, job.requested, folder.hasResults.bind(folder)) : job.requested;
    let participants = connected ?? [];
    try {
      const isOpen = !openEpisodes(job, manifest, folder).next().done;
      const reopened = isOpen ? await reopenedResults(job, folder.existing, options) : [];
      if (isOpen && (askAgain || reopened.length > 0 || (await mayCall(job, manifest, folder)))) {
        participants = connected ?? (await connect(job.participants, job.out, options));
        // One at a time, so that whatever has been opened is closed if the next fails.
        for (const wrap of WRAPPERS) participants = await wrap(participants, folder, options);
        await checkParticipants(participants, manifest.models, { signal, onDownload });
      } else if (maxCost !== undefined) await withinBudget([], folder, options);
      await folder.images.add(job.items);
      const changed = held && job.benchmark.userDefined ? await recompute(job, manifest, folder) : 0;
      if (changed > 0) onNotice?.(`The benchmark has changed. Rows scored again from their replies: ${changed}.`);
      folder.save(manifest, job.items);
      folder.redescribe(job.described ?? []);
      folder.addResults(reopened);
      if (held !== folder.existing)
        onNotice?.("The work that is no longer asked for is withdrawn. Every result is kept.");
      await job.beforePlay?.(folder);
      if (!isOpen && !job.prepared) return;
      const session = { job, manifest, folder, participants, stop: signal, fault };
      await runSession(session, options).catch((error) => {
        if (error instanceof ModelError) dropIfUnused(error.label, session);
        throw error;
      });
    } finally {
      for (const { model } of participants) await model.close?.();
    }
  });
}

/** Executes a job, and returns the whole run. */
export async function runJob(job: Job, options: ExecutionOptions): Promise<Run> {
  await executeJob(job, options);
  return { ...(await loadRun(job.out)), benchmark: job.benchmark };
}

function* openEpisodes({ requested }: Job, { plans }: Manifest, folder: RunFolder): Generator<PlannedEpisode> {
  for (const episode of episodesIn(plans, requested.plans)) if (!folder.isDone(episode, episode.scorers)) yield episode;
}

/** False if the open episodes can be played from the journal alone, as when their only gaps are failures that stand. */
async function mayCall(job: Job, manifest: Manifest, folder: RunFolder): Promise<boolean> {
  if (job.prepared) return true;
  // The user's own function may decide otherwise each time.
  const unpredictable = ownPolicyTutors(manifest, job.benchmark);
  const open: PlannedEpisode[] = [];
  for (const episode of openEpisodes(job, manifest, folder)) {
    const missing = folder.latestResult(episode)?.missing;
    if (!missing || missing.reason === OUTAGE || unpredictable.includes(episode.tutor)) return true;
    open.push(episode);
  }
  const { journal } = folder;
  let lacksReply = false;
  const replies: ReplySource = {
    find: (key) => journal.find(key),
    async call(call): Promise<string> {
      const text = recordedText(call, journal);
      if (text !== undefined) return text;
      const standing = journal.standing.of(call.key);
      lacksReply ||= !standing;
      throw new Missing(standing?.reason ?? "not_recorded", call.step, standing?.detail ?? "it is yet to be asked");
    },
  };
  const played: Played[] = [];
  const driver: StageDriver = {
    async prepare(build, file): Promise<Records> {
      if (job.recorded) return new Map();
      const held = await readRecords(folder.path, file);
      return new Map([...held, ...(await build(open, [...held.values()], replies))]);
    },
    async play(play): Promise<void> {
      for (const episode of open) {
        if (lacksReply) return;
        played.push({ episode, result: await play(episode, replies, { recorded: job.recorded?.(episode) }) });
      }
    },
    async finish(amend, scorer): Promise<void> {
      const scored = played.filter(({ episode }) => episode.scorers.includes(scorer));
      for (const judged of groupBy(scored, ({ episode }) => episode.judge).values()) await amend(judged, replies);
    },
  };
  // An error is for the session to meet, and to report.
  return playStages({ ...job, manifest }, driver).then(
    () => lacksReply,
    () => true,
  );
}

/** A model that could never be used must not leave the run waiting for it. */
function dropIfUnused(label: string, { job, manifest, folder }: Session): void {
  const unused = job.participants.filter(({ role, spec }) => spec.label === label && !folder.hasResults(role, label));
  if (unused.length === 0) return;
  const remaining = unused.reduce((rest, { role }) => withoutModel(rest, role, label), manifest);
  folder.save(remaining, []);
}
