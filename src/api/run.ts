import { type DryRun, forecast, type PlayWork } from "../cost/dry-run.js";
import type { Benchmark, Run } from "../definition/benchmark.js";
import type { Fields } from "../definition/run.js";
import { refuseBatchWithQueue } from "../runner/call-path.js";
import { runJob } from "../runner/execute.js";
import { type RejudgeOptions, type RunOptions, rejudgeOptions } from "../runner/options.js";
import { type Job, planJob } from "../runner/plan-job.js";
import { copyReplies, planRejudging } from "../runner/rejudge.js";
import { type Played, playStages, type StageDriver } from "../runner/stages.js";
import { folderOf } from "../store/read-run.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { readOptions } from "../support/validate.js";
import { realPlace } from "../support/write-whole.js";
import { type BenchmarkName, type BenchmarkSource, findBenchmark, type TypesOf } from "./find-benchmark.js";
import { type BenchmarkOption, definitionOf, forUser, loadRun, resolveRun } from "./open-run.js";

/**
 * Runs a benchmark into the folder `out`, resuming or extending the run that is there, and returns the whole run.
 * Failed calls leave rows `missing`. Bad input, a refused key or spent credit rejects with an `InputError`.
 *
 * @example await run("moments", { out: "runs/pilot", tutor: "openai:gpt-5.5", judge: "openai:gpt-5.4-mini", limit: 8 })
 */
export function run<
  Item extends { id: string },
  Settings extends Fields,
  Columns extends Fields = Fields,
  Options = Fields,
  Name extends string = string,
>(
  benchmark: BenchmarkName<Name> | Benchmark<Item, Settings, Columns, Options>,
  options: RunOptions<TypesOf<Name, Columns, Options>["options"]>,
): Promise<Run<TypesOf<Name, Columns, Options>["columns"]>>;
export async function run(benchmark: BenchmarkSource, options: RunOptions): Promise<Run> {
  const found = await findBenchmark(benchmark);
  return forUser(await runJob(await planJob(found, options), options));
}

/**
 * Scores a run with another judge or scorer, replaying nothing and overwriting nothing. The folder of a run of your own
 * benchmark needs `benchmark` too, since a run never names code to execute.
 *
 * @example await rejudge("runs/pilot", { judge: "openai:gpt-5.4-mini" })
 */
export function rejudge<Columns extends Fields = Fields>(
  source: string | Run<Columns>,
  options: RejudgeOptions & BenchmarkOption,
): Promise<Run<Columns>>;
export async function rejudge(source: string | Run, options: RejudgeOptions & BenchmarkOption): Promise<Run> {
  const job = await rejudgingJob(source, options);
  return forUser(await runJob(job, options));
}

export async function rejudgingJob(source: string | Run, options: RejudgeOptions & BenchmarkOption): Promise<Job> {
  readOptions({ ...options, benchmark: undefined }, rejudgeOptions);
  const benchmark = await definitionOf(await resolveRun(source, options.benchmark));
  return planRejudging(benchmark, folderOf(source), options);
}

/**
 * Estimates the calls, tokens and dollars that `run` would still use with these options, by playing the benchmark
 * against stand-in replies. It needs no key or network and writes nothing. Bad input rejects as it does for `run`.
 *
 * @example (await dryRun("moments", { out: "runs/study", tutor: "openai:gpt-5.5", judge: "openai:gpt-5.4" })).high.cost
 */
export function dryRun<
  Item extends { id: string },
  Settings extends Fields,
  Options = Fields,
  Name extends string = string,
>(
  benchmark: BenchmarkName<Name> | Benchmark<Item, Settings, Fields, Options>,
  options: RunOptions<TypesOf<Name, Fields, Options>["options"]>,
): Promise<DryRun>;
export async function dryRun(benchmark: BenchmarkSource, options: RunOptions): Promise<DryRun> {
  const job = await planJob(await findBenchmark(benchmark), options);
  refuseBatchWithQueue(options);
  return forecast(job, options, playerOf(job));
}

/** Plays the whole first stage, the sampled episodes, and the last stage for those. */
function playerOf(job: Job): PlayWork {
  return ({ open, sample }, replies, { manifest, records }) => {
    const played: (Played & { weight: number })[] = [];
    const driver: StageDriver = {
      prepare: async (build) => new Map([...records, ...(await build(open, [...records.values()], replies))]),
      async play(play): Promise<void> {
        for (const { episodes, weight } of sample) {
          replies.weight = weight;
          for (const episode of episodes) played.push({ episode, result: await play(episode, replies), weight });
        }
      },
      async finish(amend, scorer): Promise<void> {
        const toFinish = played.filter(({ episode, weight }) => weight > 0 && episode.scorers.includes(scorer));
        for (const judged of groupBy(toFinish, ({ episode }) => episode.judge).values()) {
          replies.weight = judged.reduce((sum, { weight }) => sum + weight, 0) / judged.length;
          await amend(judged, replies);
        }
      },
    };
    return playStages({ ...job, manifest }, driver);
  };
}

/**
 * Runs a recorded evaluation again into the folder `out`, with every call answered from the recording, so it needs no
 * model, key or network. A call that failed then is missing now. Throws an `InputError` for a run that holds no
 * replies to play: an imported one, or one with a policy.
 *
 * @example await replay("data/runs/moments-sample", { out: "runs/tour" })
 */
export async function replay(recorded: string, options: { out: string } & BenchmarkOption): Promise<Run> {
  checkOptions(options, ["out", "benchmark"]);
  const { out } = options;
  const run = await loadRun(recorded, { benchmark: options.benchmark });
  const { manifest, items } = run;
  const hasPolicies = Object.values(manifest.models.tutor).some(({ policy }) => policy);
  if (manifest.imported || hasPolicies) {
    throw new InputError("only a run of models can be replayed", { path: recorded });
  }
  if (realPlace(out) === realPlace(recorded)) throw new InputError("replay it into another folder", { path: out });
  const benchmark = await definitionOf(run);
  const job = { benchmark, out, requested: manifest, items, participants: [] };
  return forUser(await runJob({ ...job, beforePlay: (folder) => copyReplies(recorded, folder, () => true) }, {}));
}
