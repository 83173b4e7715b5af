import { z } from "zod";
import { openForMetrics } from "../analysis/run-source.js";
import { summarize } from "../api/analysis.js";
import { BUILT_IN_NAMES, findBenchmark, MODULE_PATH } from "../api/find-benchmark.js";
import { benchmarkOption } from "../api/options.js";
import { rejudgingJob } from "../api/run.js";
import type { Benchmark, Run } from "../definition/benchmark.js";
import { executeJob } from "../runner/execute.js";
import type { ExecutionOptions, RunOptions } from "../runner/options.js";
import { rejudgeOptions, runOptions } from "../runner/options.js";
import { type Job, planJob } from "../runner/plan-job.js";
import { runWorker, workerOptions } from "../runner/queue/worker.js";
import { StandingFailures } from "../store/standing-failures.js";
import { groupBy } from "../support/collections.js";
import { option } from "../support/validate.js";
import { defineCommand, RUN_FOLDER } from "./command.js";
import { printOverview, reportMissing } from "./print.js";
import { progressDisplay } from "./progress.js";

/** Exit codes: running again may supply a missing row; it cannot, so a script should not loop; the user stopped it. */
const [RETRIABLE, STILL_MISSING, INTERRUPTED] = [1, 2, 130];

const MODEL_HELP = `
A model is provider:name, with optional settings after commas:
  openai:gpt-5.5,reasoningEffort=low          needs OPENAI_API_KEY; honours OPENAI_BASE_URL
  openai:my-model,baseUrl=http://localhost:8000/v1,temperature=0.7,label=mine
  anthropic:claude-opus-4-6                   needs ANTHROPIC_API_KEY; honours ANTHROPIC_BASE_URL
  gemini:NAME  openrouter:NAME  deepseek:NAME need GEMINI_API_KEY, OPENROUTER_API_KEY, DEEPSEEK_API_KEY
  ollama:qwen2.5:7b  vllm:NAME  llamacpp:NAME a server on this machine, or add ,baseUrl=URL
  local:HuggingFaceTB/SmolLM2-1.7B-Instruct   runs here, with no key; "local:" alone is the default model
A tutor can be a table with the columns item and reply, such as replies.jsonl, to judge replies that exist already.
It can also be a file, ./tutor.mjs, with: export default { source: "measured", reply: async ({ messages }) => text }

The same command again resumes. It exits 0 if nothing is missing, 1 if running again may help, and 2 if it cannot.`;

export const runCommand = defineCommand({
  arguments: { "<benchmark>": `${BUILT_IN_NAMES.join(", ")}, or the path of your own .js file` },
  options: {
    ...runOptions.shape,
    dryRun: option(z.boolean(), "estimate the calls, tokens and dollars, and call nothing"),
    report: option(
      z.string().regex(/\.html?$/i, "its name must end in .html"),
      "write the run's report here, as well",
      "file",
    ),
  },
  conflicts: { report: ["dryRun"] },
  help: MODEL_HELP,
  async extend({ operands, unknown }) {
    // A benchmark's own flags may come before its name.
    const name =
      operands[0] ??
      unknown.find((word) => BUILT_IN_NAMES.includes(word)) ??
      unknown.findLast((word) => MODULE_PATH.test(word));
    if (!name)
      return { heading: "", options: {}, help: "\nFor a benchmark's own options: tutorlab run BENCHMARK --help\n" };
    const benchmark = await findBenchmark(name);
    return {
      heading: `Options for ${benchmark.name}:`,
      options: benchmark.options?.shape ?? {},
      help: namesIn(benchmark),
    };
  },
  async action({ dryRun, report, ...options }, name: string) {
    if (!dryRun) {
      await runWithProgress(name, options);
      if (report === undefined || process.exitCode === INTERRUPTED) return;
      const library = await import("../api/sharing.js");
      return console.error(`Report: ${await library.report(options.out, { out: report, benchmark: name })}`);
    }
    const [{ printDryRun }, library] = await Promise.all([import("./cost.js"), import("../api/run.js")]);
    printDryRun(await library.dryRun(name, options));
  },
});

export const rejudgeCommand = defineCommand({
  arguments: RUN_FOLDER,
  options: { ...rejudgeOptions.shape, ...benchmarkOption.shape },
  async action(options, folder: string) {
    return superviseJob(() => rejudgingJob(folder, options), options);
  },
});

export const workerCommand = defineCommand({
  arguments: {},
  options: workerOptions.shape,
  async action(options) {
    const { onDownload, onNotice, stop } = progressDisplay();
    const interrupt = new AbortController();
    const onSignal = (): void => {
      if (interrupt.signal.aborted) process.exit(130);
      onNotice("Stopping once the calls in flight have landed. Press Ctrl-C again to abandon them.");
      interrupt.abort();
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    await runWorker({ ...options, onDownload, onNotice, signal: interrupt.signal }).finally(stop);
  },
});

/** The names that a benchmark gives to the shared flags' values. */
function namesIn({ scorers = [], modelFreeTutors = {}, policies = {} }: Benchmark): string {
  const lists = {
    Scorers: scorers,
    "Tutors that need no model": Object.keys(modelFreeTutors),
    "Policies, for --tutor NAME or --tutor MODEL,policy=NAME": Object.keys(policies),
  };
  return Object.entries(lists)
    .map(([title, names]) => (names.length > 0 ? `\n${title}: ${names.join(", ")}\n` : ""))
    .join("");
}

export function runWithProgress(benchmark: string, options: RunOptions): Promise<void> {
  return superviseJob(async () => planJob(await findBenchmark(benchmark), options), options);
}

function superviseJob(plan: () => Promise<Job>, options: ExecutionOptions): Promise<void> {
  return supervise(async (controls) => {
    const job = await plan();
    await executeJob(job, { ...options, ...controls });
    return openForMetrics({ folder: job.out, benchmark: job.benchmark }, { detail: false });
  });
}

/** Shows progress, lets calls in flight land on Ctrl-C, and prints the results. */
export async function supervise(work: (controls: ExecutionOptions) => Promise<Run>): Promise<void> {
  const { stop, ...display } = progressDisplay();
  const interrupt = new AbortController();
  let calling = false;
  const onSignal = (): void => {
    stop();
    if (interrupt.signal.aborted || !calling) process.exit(INTERRUPTED);
    console.error("Stopping once the calls in flight have landed. Press Ctrl-C again to abandon them.");
    interrupt.abort();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  try {
    const onProgress: ExecutionOptions["onProgress"] = (progress) => {
      calling = true;
      display.onProgress(progress);
    };
    const result = await work({ ...display, onProgress, signal: interrupt.signal }).finally(stop);
    const rest = "`tutorlab summary` with --full prints them.";
    printOverview(await summarize(result, { detail: false }), { benchmark: result.benchmark, rest });
    if (reportMissing(result)) process.exitCode = await adviseOnMissing(result);
  } catch (error) {
    if (!interrupt.signal.aborted) throw error;
    console.error("Stopped. Run the same command again to resume.");
    process.exitCode = INTERRUPTED;
  }
}

/** Says what running again would do for the missing rows, and gives the exit code. */
async function adviseOnMissing({ folder, rows }: Run): Promise<number> {
  const standing = await StandingFailures.read(folder);
  const fates = groupBy(
    rows.filter(({ missing }) => missing !== null),
    standing.fates(),
  );
  const [stands, retried] = [fates.get("stands")?.length, fates.get("retried")?.length];
  if (stands) {
    console.error(
      `Missing by the tutor's or student's own doing: ${stands}. Those rows stay missing when the run resumes. ` +
        "--ask-again asks again, and the results then say so.",
    );
  }
  if (retried) console.error(`Run the same command again to retry ${fates.size > 1 ? `${retried} of them` : "them"}.`);
  return retried ? RETRIABLE : STILL_MISSING;
}
