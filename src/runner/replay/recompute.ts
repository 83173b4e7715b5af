import type { Benchmark } from "../../definition/benchmark.js";
import type { Manifest } from "../../definition/run.js";
import type { StoredResult } from "../../store/files.js";
import { incompatibleRun } from "../../store/manifest.js";
import { type ResultLine, readRun } from "../../store/read-run.js";
import type { RunFolder } from "../../store/run-folder.js";
import { firstDifference } from "../../support/hash.js";
import { redescribed } from "../items.js";
import type { Job } from "../plan-job.js";
import { describeEpisode, ownPolicyTutors, type Replay, scorersOf, storedEpisodes } from "./episodes.js";
import { describeCall, RecordedCalls } from "./recorded-calls.js";
import { replayRun } from "./replay.js";

/**
 * Brings a run up to date with the code of a user's benchmark, which may have been edited in any of its files. Every
 * stored row is played again from the journal, and those that come out otherwise are stored anew, as are the items'
 * clusters and facts. Returns how many rows changed. Throws an `InputError`, having written nothing, if the code now
 * asks for a reply that a finished row does not have. Damage to the files is for `verify` to report.
 */
export async function recompute(job: Job, manifest: Manifest, folder: RunFolder): Promise<number> {
  const { benchmark, policies } = job;
  folder.refuseChangedItems(job.items);
  const results: ResultLine[] = [];
  const stored = await readRun(folder.path, { onResult: (result) => results.push(result) });
  const items = stored.items.map((item) => redescribed(benchmark, item));
  const run = { ...stored, items, manifest: { ...manifest, plans: stored.manifest.plans } };
  const episodes = storedEpisodes(run, results).episodes.map((episode) => ({
    ...episode,
    // A scorer that is still to come has no replies yet.
    planned: { ...episode.planned, scorers: scorersOf(episode) },
  }));
  const absentTutors = new Set(ownPolicyTutors(manifest, benchmark).filter((label) => !policies?.has(label)));
  const isPlayable = (tutor: string): boolean => !absentTutors.has(tutor) || benchmark.recordedPolicy !== undefined;
  const playable = episodes.filter(({ planned }) => isPlayable(planned.tutor));
  const calls = await RecordedCalls.read(folder.path);
  const replaying = { run, benchmark, calls, policies, absentTutors };
  const { first, replays, lastStageErrors } = await replayRun(playable, replaying).finally(() => calls.close());

  const [id, difference] = [...first.differences].find(([id]) => first.stored.has(id)) ?? [];
  if (id) throw incompatibleRun(`the first stage of ${benchmark.name} has changed: for item ${id}, ${difference}`);
  const whole = replays.filter((replay) => hasItsReplies(replay, benchmark));
  for (const error of lastStageErrors.values()) throw error;
  const changed = whole.map((replay) => newResults(replay, benchmark)).filter(({ length }) => length > 0);
  const unplayable = episodes.find(({ planned }) => !isPlayable(planned.tutor));
  if (unplayable && changed.length > 0) {
    const remedy = `, or name ${unplayable.planned.tutor} too, so that its rows can be scored again`;
    throw incompatibleRun(`the scoring of ${benchmark.name} has changed`, remedy);
  }
  folder.redescribe(items);
  folder.addResults(changed.flat());
  return changed.length;
}

/** Whether the journal holds all that the protocol now asks for. Throws if it does not, and the row was finished. */
function hasItsReplies({ episode, outcome, difference, absent, skipReason }: Replay, benchmark: Benchmark): boolean {
  // Only a first stage's records stay behind when a run is judged again into another folder.
  const lacksReply = difference ? absent.length > 0 : skipReason === "rejudged" && !benchmark.prepare;
  if (outcome && !lacksReply) return true;
  // Resuming plays a failed episode again in any case.
  if (episode.played.missing) return false;
  const cause = absent[0] ? `the run lacks ${describeCall(absent[0])}` : (difference ?? "it asks otherwise");
  const where = describeEpisode(episode.planned);
  throw incompatibleRun(`the protocol of ${benchmark.name} has changed: for ${where}, ${cause}`);
}

/** The lines to store for a row that comes out otherwise, and none for any other. */
function newResults({ episode, outcome, difference, amendment }: Replay, { name }: Benchmark): StoredResult[] {
  const { planned, played, amended } = episode;
  if (amendment?.hasFailed && !amended?.missing) {
    const [call] = amendment.absent;
    const cause = call ? `the run lacks ${describeCall(call)}` : amendment.outcome.missing?.detail;
    throw incompatibleRun(`the last stage of ${name} has changed: ${cause}`);
  }
  const added = amendment?.hasFailed ? undefined : amendment?.outcome;
  if (!difference && !(added && firstDifference(amended?.fields, added.fields))) return [];
  const { missing, fields } = (difference && outcome) || played;
  const result = { ...planned, scorers: played.scorers, missing, fields };
  return added ? [result, { ...planned, missing, fields: added.fields, amends: true }] : [result];
}
