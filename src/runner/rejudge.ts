import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { resolve } from "node:path";
import { type Benchmark, metricsUnder, settingsOf } from "../definition/benchmark.js";
import { readReplacements } from "../definition/prompts.js";
import { conditionKeys, type Manifest, type Plan, type Row } from "../definition/run.js";
import { callsIn, type EpisodeId, runFile, type StoredCall } from "../store/files.js";
import { LeanRun } from "../store/lean-run.js";
import { incompatibleRun } from "../store/manifest.js";
import { episodeKey, episodeOf, union } from "../store/plan.js";
import type { RunFolder } from "../store/run-folder.js";
import { StandingFailures } from "../store/standing-failures.js";
import { InputError } from "../support/errors.js";
import { listOf } from "../support/validate.js";
import { redescribed } from "./items.js";
import { chosenScorers, type RejudgeOptions } from "./options.js";
import { identities, participantsIn, recordedSpecs } from "./participants.js";
import type { Job } from "./plan-job.js";

/** The job of scoring a run's episodes again. Only judges are called, and no stored result is replaced. */
export async function planRejudging(benchmark: Benchmark, folder: string, options: RejudgeOptions): Promise<Job> {
  const lean = await LeanRun.read({ folder }, { columns: [] });
  const { run } = lean;
  const { manifest } = run;
  const out = options.out ?? run.folder;
  const inPlace = resolve(out) === resolve(run.folder);
  if (manifest.withoutText) throw new InputError("this copy holds no text to judge", { path: run.folder });
  if (manifest.imported && inPlace) throw incompatibleRun(`${out} holds results from ${manifest.imported.from}`);
  const replacements = await readReplacements(benchmark.prompts ?? {}, options, benchmark.promptPack);
  const replayed = Object.keys(replacements).find((name) => isReplayPrompt(name));
  if (replayed && !options.prompts)
    throw new InputError(`${replayed} is not a judge's prompt, and nothing is replayed`);
  const judging = Object.fromEntries(Object.entries(replacements).filter(([name]) => !isReplayPrompt(name)));
  const scorers = chosenScorers(benchmark, options.scorer);
  if (manifest.imported && !listOf(options.judge)) throw new InputError("name a judge with `judge`");
  const participants = participantsIn("judge", listOf(options.judge) ?? recordedSpecs("judge", manifest.models.judge));
  const judges = identities(participants, "judge");
  // A user's benchmark may have been edited since the run.
  const isOwn = benchmark.userDefined && !manifest.imported;
  if (participants.length === 0 && benchmark.optionalJudge) throw new InputError("name a judge with `judge`");
  const hasJudged = manifest.plans.some((plan) => plan.judges.length > 0);
  const judgedAgain = (plan: Plan): Plan => {
    const isUnjudged = benchmark.optionalJudge && plan.judges.length === 0;
    // Where a judge has read a sample, the new one reads that sample.
    if (isUnjudged && hasJudged) return plan;
    return {
      ...plan,
      judges: Object.keys(judges),
      scorers: scorers ?? (isUnjudged ? (benchmark.scorers ?? []) : plan.scorers),
    };
  };
  const [settings, models] = [settingsOf(benchmark, manifest), { ...manifest.models, judge: judges }];
  const requested: Manifest = {
    ...manifest,
    ...(isOwn && { unit: benchmark.unit ?? "item" }),
    ...((isOwn || benchmark.optionalJudge) && { metrics: metricsUnder(benchmark, { settings, models }) }),
    settings,
    prompts: { ...benchmark.prompts, ...manifest.prompts, ...judging },
    models,
    plans: union(manifest.plans.map(judgedAgain)),
    imported: manifest.imported && { from: manifest.imported.from, source: "measured" },
  };
  const columns = conditionKeys(manifest);
  const unjudgedKey = (id: EpisodeId): string => episodeKey({ ...id, judge: null });
  const recorded = new Map<string, Row>();
  for (const row of run.rows) {
    const key = unjudgedKey(episodeOf(row, columns));
    if (!recorded.has(key) || !row.missing) recorded.set(key, row);
  }
  return {
    benchmark,
    out,
    requested,
    items: isOwn ? run.items.map((item) => redescribed(benchmark, item)) : run.items,
    participants,
    recorded: (episode) => {
      const row = recorded.get(unjudgedKey(episode));
      return row && lean.whole(row);
    },
    beforePlay: inPlace ? undefined : (folder) => copyReplies(run.folder, folder, ({ role }) => role !== "judge"),
  };
}

const isReplayPrompt = (name: string): boolean => /^(tutor|student)\//.test(name);

/** Makes a new folder whole in itself, with the images and the wanted replies of the run at `source`. */
export async function copyReplies(
  source: string,
  { journal, path }: RunFolder,
  isWanted: (call: StoredCall) => boolean,
): Promise<void> {
  const images = runFile(source, "images");
  if (existsSync(images)) await cp(images, runFile(path, "images"), { recursive: true });
  const standing = await StandingFailures.read(source);
  for await (const { value: call } of callsIn(source)) {
    const isHeld = (call.parts ?? [call.key]).every((key) => journal.find(key));
    // A refusal is the tutor's answer, and must stay one under the new judge.
    const isAnswer = !call.failure || (standing.of(call.key) && !journal.standing.of(call.key));
    if (isWanted(call) && isAnswer && !isHeld) journal.record(call);
  }
}
