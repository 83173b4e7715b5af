import { Missing } from "../../definition/ask.js";
import type { Benchmark, Policy, Prepared, Run } from "../../definition/benchmark.js";
import { readRecords } from "../../store/append-log.js";
import { readItems } from "../../store/items.js";
import { episodeKey } from "../../store/plan.js";
import { groupBy } from "../../support/collections.js";
import { asStored } from "../../support/hash.js";
import { type Amend, type Play, playStages, ROWS_AT_ONCE } from "../stages.js";
import { type Replay, type StoredEpisode, wholeEpisode } from "./episodes.js";
import { differenceOf, type Evidence, explain, type FirstStage, isAnsweredLater, rebuildRecords } from "./histories.js";
import { NOT_RECORDED, type RecordedCalls } from "./recorded-calls.js";

export type Replaying = {
  run: Run;
  benchmark: Benchmark;
  calls: RecordedCalls;
  /** The user's own policy functions, by tutor. */
  policies?: Map<string, Policy>;
  /** The tutors that cannot be asked again: people, and functions that were not given. */
  absentTutors: Set<string>;
};

export type ReplayedRun = {
  first: FirstStage;
  replays: Replay[];
  /** What the last stage threw, by judge. */
  lastStageErrors: Map<string | null, Error>;
};

/**
 * Plays all three stages against a run's journal, and compares each outcome with the stored one. It calls no model
 * and writes nothing. `isUndamaged` is false if the run's files are known to have been edited.
 */
export async function replayRun(
  episodes: StoredEpisode[],
  context: Replaying,
  isUndamaged: boolean = true,
): Promise<ReplayedRun> {
  const { run, benchmark, calls, policies } = context;
  const { manifest, folder } = run;
  // Records may have been built for items that were withdrawn afterwards.
  const formerItems = benchmark.prepare && manifest.formerPlans ? (await readItems(folder)).values() : [];
  const first: FirstStage = {
    stored: new Map(),
    rebuilt: new Map(),
    failed: new Map(),
    answered: [],
    errors: [],
    differences: new Map(),
  };
  const replays: Replay[] = [];
  const lastStageErrors: ReplayedRun["lastStageErrors"] = new Map();
  await playStages(
    { benchmark, manifest, items: [...formerItems, ...run.items], policies },
    {
      async prepare(build, file) {
        first.stored = await readRecords(folder, file);
        await rebuildRecords(build, first, manifest, calls);
        return new Map<string, Prepared | Missing>([...first.failed, ...first.rebuilt, ...first.stored]);
      },
      async play(play) {
        const isIntact = isUndamaged && calls.withoutChecksum + first.errors.length + first.differences.size === 0;
        const evidence: Evidence = { run, benchmark, calls, first, isIntact, play: replayer(play, context) };
        // Episodes that differ only in their judge go together, as one may have been judged from another.
        for (const panel of groupBy(episodes, ({ planned }) => episodeKey({ ...planned, judge: null })).values()) {
          const direct: Replay[] = [];
          for (const episode of panel) direct.push(await evidence.play(wholeEpisode(folder, episode), {}));
          for (const [at, episode] of panel.entries()) {
            const own = direct[at] as Replay;
            const replay = own.difference ? await explain(own, direct, evidence) : own;
            const stored = replay.difference ? {} : { episode, outcome: replay.outcome && episode.played };
            replays.push(Object.assign({}, replay, stored));
          }
        }
      },
      async finish(amend) {
        const amended = replays.filter(({ episode }) => episode.amended);
        for (const [judge, judged] of groupBy(amended, ({ episode }) => episode.planned.judge)) {
          while (judged.length > 0)
            await amendAgain(judged.splice(0, ROWS_AT_ONCE), amend, context, (error) =>
              lastStageErrors.set(judge, error),
            );
        }
      },
    },
  );
  return { first, replays, lastStageErrors };
}

function replayer(play: Play, { benchmark, calls, policies: given, absentTutors }: Replaying): Evidence["play"] {
  return async (episode, earlier) => {
    const { planned, played, row } = episode;
    const { replies, ...reading } = calls.startReading();
    const policies = absentTutors.has(planned.tutor)
      ? new Map([[planned.tutor, asRecorded(episode, benchmark)]])
      : given;
    try {
      const outcome = asStored(await play(planned, replies, { ...earlier, stored: row, policies }));
      const difference = differenceOf(played, outcome, reading, calls);
      return { episode, ...reading, outcome: difference ? outcome : played, difference };
    } catch (error) {
      const message = (error as Error).message.replace(/\s+/g, " ").slice(0, 200);
      return { episode, ...reading, difference: `the protocol fails (${message})` };
    }
  };
}

/** Decides, or fails to, as the stored row says that its tutor did. */
function asRecorded({ row, played: { missing } }: StoredEpisode, { recordedPolicy }: Benchmark): Policy {
  return async (view) => {
    try {
      return await recordedPolicy?.(row)(view);
    } catch (error) {
      throw missing && error instanceof Missing ? new Missing(missing.reason, missing.step, missing.detail) : error;
    }
  };
}

/** Runs the last stage on one judge's rows, as their replies give them, and notes its amendment on each replay. */
async function amendAgain(
  replays: Replay[],
  amend: Amend,
  { calls, run }: Replaying,
  onError: (error: Error) => void,
): Promise<void> {
  const { replies, ...reading } = calls.startReading();
  const episodes = replays.map(({ episode }) => wholeEpisode(run.folder, episode));
  const played = episodes.map(({ planned, played }, index) => {
    const { difference, outcome } = replays[index] as Replay;
    return { episode: planned, result: difference ? { ...played, ...outcome } : played };
  });
  const amendments = await amend(played, replies).catch((error) => void onError(error));
  for (const [index, replay] of replays.entries()) {
    const before = played[index]?.result.missing ?? null;
    const { fields = {}, missing = before } = amendments?.[index] ?? {};
    const [outcome, hasFailed] = [{ fields: asStored(fields), missing }, missing !== before];
    const episode = episodes[index] as StoredEpisode;
    const stored = episode.amended as NonNullable<StoredEpisode["amended"]>;
    const difference = differenceOf(stored, outcome, { failed: [...replay.failed, ...reading.failed] }, calls);
    const isLate = difference && !replay.difference && isAnsweredLater(stored, outcome, reading.answered, calls);
    if (isLate) replay.skipReason = "answeredLater";
    const absent =
      hasFailed && missing?.reason === NOT_RECORDED ? reading.absent.filter(({ step }) => step === missing.step) : [];
    if (difference) replay.episode = episode;
    else outcome.fields = replay.episode.amended?.fields ?? {};
    replay.amendment = { outcome, hasFailed, absent, difference: isLate ? undefined : difference };
  }
}
