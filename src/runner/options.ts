import { z } from "zod";
import type { Prices } from "../cost/own-prices.js";
import type { Benchmark, Configuration } from "../definition/benchmark.js";
import type { Fields } from "../definition/run.js";
import type { CheckOptions } from "../models/model.js";
import type { ModelSpec } from "../models/spec.js";
import { MAX_TIMEOUT_SECONDS } from "../models/timeout.js";
import { InputError } from "../support/errors.js";
import { pickOptions } from "../support/options.js";
import { listOf, oneOrMore, option, readOptions, required, textOr } from "../support/validate.js";
import type { BatchWaits } from "./batch/waiting.js";
import type { TutorSpec } from "./policies.js";

/** Counts for this session; episodes finished earlier are not included. */
export type Progress = { episodes: number; done: number; calls: number; tokens: number; failedCalls: number };

export const executionOptions = z.object({
  /**
   * The most calls at once to each endpoint; fewer are sent while it throttles them. Default 8, growing to 64 at a
   * provider's own service. With `queue`, the calls to each model that are with the workers; default 1,024.
   */
  concurrency: option(
    z.int().positive().max(4096),
    "most calls at once to each endpoint (default: 8; hosted, up to 64)",
  ),
  /** Seconds to wait for one reply, up to 3,600. Default 1,800. */
  timeout: option(
    z.number().positive().max(MAX_TIMEOUT_SECONDS),
    "wait this long for a reply (default: 1800)",
    "seconds",
  ),
  /**
   * US dollars that the run as a whole may not pass. It stops resumably before it could. The run keeps its cap until
   * another is given; `Infinity` lifts it.
   */
  maxCost: option(
    z.number().nonnegative().or(z.literal(Infinity)),
    'stop before the run as a whole can cost more; kept until changed, or lifted by "none"',
    "usd",
  ),
  /**
   * Ask again where a tutor or student refused, was cut short, timed out or gave only blank or unreadable replies. By
   * default those failures stand. The summary and the report say how many were asked again.
   */
  askAgain: option(
    z.boolean(),
    "ask again where a tutor or student refused, was cut short, timed out or gave nothing usable",
  ),
  /** Your own prices, by model or label, or a file of them. They replace the built-in ones, and the run keeps them. */
  prices: option(textOr<Prices>(), "your own prices, in place of the built-in ones", "file"),
  batch: option(z.boolean(), "use OpenAI's and Anthropic's batch APIs: half the price, up to a day a step"),
  /** How often batches and reply files are looked at. The defaults suit real providers; shorten them for a mock. */
  batchWaits: z.custom<Partial<BatchWaits>>().optional(),
  queue: option(z.string(), "have workers make the calls, through this Valkey or Redis server", "url"),
  /** Stops the run, keeping what is finished. The call then rejects with the signal's reason. */
  signal: z.custom<AbortSignal>().optional(),
  onProgress: z.custom<(progress: Progress) => void>().optional(),
  /** Follows the download of a local model's weights. */
  onDownload: z.custom<CheckOptions["onDownload"]>().optional(),
  /** Hears of things that the user should know while waiting, such as a submitted batch. */
  onNotice: z.custom<(message: string) => void>().optional(),
});

/** How a run's calls are made. Only `askAgain` changes which replies are kept, so each session may choose its own. */
export type ExecutionOptions = z.input<typeof executionOptions>;

export const judgingOptions = z.object({
  judge: option(oneOrMore(textOr<ModelSpec>()), "the judge; several form a panel", "model"),
  scorer: option(oneOrMore(z.string()), "run only this scorer (default: all)"),
  /** A folder of replacement prompts, each in a .txt or .md file named after it. */
  prompts: option(z.string(), "a folder of replacement prompts", "dir"),
  /** Single replacements: prompt name -> file. */
  prompt: option(z.record(z.string(), z.string()), "one replacement prompt", "name=file"),
  ...executionOptions.shape,
});

export type JudgingOptions = z.input<typeof judgingOptions>;

export const rejudgeOptions = z.object({
  ...judgingOptions.shape,
  /** Write the new judgments to this folder. Needed for other prompts and for imported runs. Default: add to the run. */
  out: option(z.string(), "write to a new folder; needed for other prompts and for imported runs", "dir"),
});

/** Options of `rejudge`. */
export type RejudgeOptions = z.input<typeof rejudgeOptions>;

const NO_FOLDER = "name the run's folder";

export const runOptions = z.object({
  /** The run folder. If it exists, the run is resumed or extended. */
  out: required(z.string(NO_FOLDER).min(1, NO_FOLDER), "the run folder; the same command again resumes", "dir"),
  data: option(z.string(), "the items (default: the starter items)", "path"),
  tutor: option(oneOrMore(textOr<TutorSpec>()), "the model under test, or a table of its replies", "model"),
  /** Files of the tutor's instructions. Each is a condition named after its file, and "default" is the benchmark's own. */
  tutorPrompt: option(
    oneOrMore(z.string()),
    'a tutor prompt, as a condition named after the file, or "default"',
    "file",
  ),
  /** Default: the first judge. In a benchmark with no judge it is the tutor, if only one tutor is a model. */
  student: option(textOr<ModelSpec>(), "the simulated student (default: the judge)", "model"),
  ...judgingOptions.shape,
  /**
   * Use a seeded, stratified sample of this many items. The run keeps it until you give another, or "all". A smaller
   * one withdraws these tutors' episodes beyond it that have no result yet.
   */
  limit: option(
    z.int().positive().or(z.literal("all")),
    'use a seeded, stratified sample of the items, or "all"; the run keeps it',
  ),
  /** Distinct samples of each episode. Default 1. Like `limit`, it is kept, and a smaller one withdraws work. */
  repeats: option(z.int().positive().max(1000), "distinct samples of each episode (default: 1)"),
  withdraw: option(oneOrMore(z.string()), "drop this tutor's episodes that have no result yet", "tutor"),
  seed: option(z.int(), "fixes the sample and local models' replies (default: 1)"),
});

/**
 * Options of `run`, beside the benchmark's `Own`, such as `mode`. When extending a run, whatever is left out stays as
 * the run has it.
 */
export type RunOptions<Own = Fields> = z.input<typeof runOptions> & Own;

/** Every run's options and this benchmark's. Throws an `InputError` if the benchmark declares one of the former. */
export function runOptionsOf({ name, options }: Benchmark): z.ZodObject {
  const taken = Object.keys(options?.shape ?? {}).find((key) => key in runOptions.shape);
  if (taken) throw new InputError(`every run has the option "${taken}"; give ${name}'s another name`);
  return z.object({ ...runOptions.shape, ...options?.shape });
}

/** Throws an `InputError` for an unknown or faulty option. A `configure` without a schema checks its own options. */
export function checkRunOptions(benchmark: Benchmark, options: RunOptions): void {
  const isOpen = benchmark.configure && !benchmark.options;
  readOptions(isOpen ? pickOptions(options, runOptions.keyof().options) : options, runOptionsOf(benchmark));
}

/** What the benchmark makes of its own options. `held` are the settings of an existing run. */
export async function configure(
  benchmark: Benchmark,
  options: RunOptions,
  held: Fields = {},
): Promise<Configuration<Fields>> {
  const given = Object.fromEntries(
    Object.entries(options).filter(([key, value]) => value !== undefined && !(key in runOptions.shape)),
  );
  if (benchmark.configure && !benchmark.options) return benchmark.configure(given);
  const own = benchmark.options ? readOptions(given, benchmark.options) : {};
  if (benchmark.configure) return benchmark.configure(own);
  // A default must not change what the run has.
  return { settings: Object.fromEntries(Object.entries(own).filter(([key]) => key in given || !(key in held))) };
}

/** The scorers that were asked for, if any were. Throws an `InputError` for one that the benchmark lacks. */
export function chosenScorers(
  { name, scorers = [], finish }: Benchmark,
  chosen: JudgingOptions["scorer"],
): string[] | undefined {
  const list = listOf(chosen)?.map((scorer) => scorer.toLowerCase());
  const unknown = list?.find((scorer) => !scorers.includes(scorer));
  if (unknown) throw new InputError(`${name} has no scorer "${unknown}". It has ${scorers.join(", ") || "none"}`);
  if (finish?.needs && list?.includes(finish.scorer)) list.push(finish.needs);
  return list && scorers.filter((scorer) => list.includes(scorer));
}
