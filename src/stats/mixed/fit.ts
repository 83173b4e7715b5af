import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError } from "../../support/errors.js";
import { checkOptions } from "../../support/options.js";
import { checkCount, checkNumber } from "../columns.js";
import { sourceOfRow } from "../estimate.js";
import { toSettings } from "../intervals/interval.js";
import { type Rows, toObjects } from "../rows.js";
import { type ChainResult, type Job, runChains } from "./chain.js";
import { buildDesign, type Design, type DesignOptions, termNames } from "./design.js";
import { diagnoseChains } from "./diagnostics.js";
import { summarizeDraws } from "./draws.js";
import { FAMILIES, type FamilyName } from "./families.js";
import { compileModel, type Model } from "./model.js";
import { type MixedModelPriors, type PriorInUse, resolvePriors } from "./priors.js";
import { convergenceProblems, dataWarnings, flagged, type TermSummary } from "./warnings.js";

/** Options of {@link fitMixedModel}. */
export type MixedModelOptions = DesignOptions & {
  /** Default: weakly informative, and scaled to the data. The fit lists those it used. */
  priors?: MixedModelPriors;
  /** Default 4. */
  chains?: number;
  /** Kept per chain. Default 1,000. */
  draws?: number;
  /** Tuning iterations per chain, at least 200. Default 400. */
  warmup?: number;
  /** Default 1. */
  seed?: number;
  /** Coverage of the credible intervals. Default 0.95. */
  level?: number;
  /** Higher means smaller steps. By default 0.8, raised to 0.95 and then 0.99 if transitions diverge. */
  targetAcceptance?: number;
  /** Default: one per core. It changes no number. */
  threads?: number;
};

/** A fitted model: plain data, which every function here accepts back from JSON. */
export type MixedModelFit = {
  /** Whether no transition diverged and every term has R-hat ≤ 1.01 and bulk and tail ESS ≥ 400. */
  converged: boolean;
  warnings: string[];
  formula: string;
  family: FamilyName;
  /** Present if the column `source` or `simulated` says that any row is simulated. */
  source?: "simulated";
  summary: TermSummary[];
  level: number;
  divergences: number;
  /** Rows used. */
  n: number;
  /** Rows left out for a missing value. */
  missing: number;
  /** The number of levels of each group. */
  groups: Record<string, number>;
  priors: PriorInUse[];
  /** The settings behind these draws, the mean gradients per draw, and the draws that hit the step limit. */
  sampler: Record<"chains" | "draws" | "warmup" | "seed" | "targetAcceptance" | "meanSteps" | "saturated", number>;
  /** Each term's draws, chain by chain. */
  draws: Record<string, number[][]>;
  /** All group effects at up to 1,000 evenly spaced draws; `draw` counts through the chains in turn. */
  effectDraws: { draw: number; effects: number[] }[];
  /** The rows used, as coded. */
  design: Design;
};

const ACCEPTANCE_LADDER = [0.8, 0.95, 0.99];
const MAX_KEPT_NUMBERS = 5e7;

/**
 * Fits a Bayesian generalised linear mixed model with the No-U-Turn sampler. Chains run in parallel, and one seed
 * gives the same numbers on any number of threads. Rows with a missing value are left out and counted.
 *
 * Rejects, naming the cause, an unknown column, a formula that cannot be fitted, a response outside the family's
 * range, and too few observations. A fit that did not converge is returned, and says so wherever it is shown.
 *
 * @example
 * const fit = await fitMixedModel(rows, {
 *   formula: "intervened ~ agent * condition + (1 | item) + (1 | teacher)",
 *   family: "bernoulli",
 * });
 * console.log(fit);
 */
export async function fitMixedModel(rows: Rows<object>, options: MixedModelOptions): Promise<MixedModelFit> {
  checkOptions(options, [
    "formula",
    "family",
    "levels",
    "priors",
    "chains",
    "draws",
    "warmup",
    "seed",
    "level",
    "targetAcceptance",
    "threads",
  ]);
  const { formula, family, chains = 4, draws = 1000, warmup = 400, threads = availableParallelism() } = options;
  const { level, seed } = toSettings(options);
  checkCount("chains", chains, 1, 64);
  checkCount("draws", draws, 8, 1e6);
  checkCount("warmup", warmup, 200, 1e6);
  checkCount("threads", threads, 1, 4096);
  const ladder = options.targetAcceptance === undefined ? ACCEPTANCE_LADDER : [options.targetAcceptance];
  checkNumber("targetAcceptance", ladder[0]!, "between 0 and 1, such as 0.9", (value) => value > 0 && value < 1);

  const design = buildDesign(rows, options);
  const model = compileModel(design, resolvePriors(design, options.priors));
  const names = termNames(design);
  if (chains * draws * names.length > MAX_KEPT_NUMBERS) {
    throw new InputError(
      `${chains * draws} draws of ${names.length} terms is over 50 million numbers. Take fewer draws.`,
    );
  }
  // Group effects are many, so fewer of their draws are kept: 1,000, or down to 200 for very large models.
  const thinning = Math.ceil((chains * draws) / Math.min(1000, Math.max(200, 2e6 / model.coefficientCount)));
  let results: ChainResult[] = [];
  let targetAcceptance = 0;
  const total = (count: "divergences" | "saturated" | "steps"): number =>
    results.reduce((sum, chain) => sum + chain[count], 0);
  for (targetAcceptance of ladder) {
    results = await sampleChains({ model, chains, draws, warmup, seed, targetAcceptance, thinning }, threads);
    if (total("divergences") === 0) break;
  }

  const byTerm = names.map((_, at) => results.map(({ terms }) => terms.map((values) => values[at]!)));
  const summary = byTerm.map((values, at) => ({
    term: names[at]!,
    ...summarizeDraws(values.flat(), level),
    ...diagnoseChains(values),
  }));
  const problems = convergenceProblems(summary, total("divergences"), total("saturated"));
  const converged = problems.length === 0;
  const meanSteps = total("steps") / (chains * draws);
  return printable({
    converged,
    warnings: [...problems, ...dataWarnings(design)],
    formula,
    family,
    ...(toObjects(rows).some((row) => sourceOfRow(row) === "simulated") && { source: "simulated" as const }),
    summary: flagged(summary, converged),
    level,
    divergences: total("divergences"),
    n: design.response.length,
    missing: design.missing.rows,
    groups: Object.fromEntries(design.groupings.map(({ name, levels }) => [name, levels.length])),
    priors: listPriors(model),
    sampler: { chains, draws, warmup, seed, targetAcceptance, meanSteps, saturated: total("saturated") },
    draws: Object.fromEntries(names.map((name, at) => [name, byTerm[at]!])),
    effectDraws: results.flatMap(({ index, effects }) =>
      effects.map((values, at) => ({ draw: index * draws + at * thinning, effects: Array.from(values) })),
    ),
    design,
  });
}

function listPriors({ priors }: Model): PriorInUse[] {
  const spreads = priors.groupings.flatMap(({ sds, correlation }) => [...sds, correlation]);
  return [...priors.fixed, ...spreads, priors.dispersion].filter((prior) => prior !== undefined);
}

/** Makes `String(fit)` and `console.log(fit)` print the report; neither hook is enumerable. */
function printable(fit: MixedModelFit): MixedModelFit {
  const hook = { value: (): string => describeFit(fit) };
  return Object.defineProperties(fit, { toString: hook, [Symbol.for("nodejs.util.inspect.custom")]: hook });
}

/** A fit as text: whether it converged, the data used, each term's posterior and the priors. `console.log` prints it. */
export function describeFit(fit: MixedModelFit): string {
  const { chains, draws, seed } = fit.sampler;
  const { responseName, categories } = fit.design;
  const groups = Object.entries(fit.groups).map(([name, levels]) => `; ${name}: ${levels} levels`);
  const tail = Number((50 * (1 - fit.level)).toPrecision(6));
  const rows = fit.summary.map(({ term, mean, sd, lower, upper, rhat, essBulk, essTail }) => {
    // Enough decimals to give the sd three digits.
    const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(sd)), 0), 12);
    const posterior = [mean, sd, lower, upper].map((value) => value.toFixed(decimals));
    // JSON turns an infinite R-hat into null.
    return [term, ...posterior, (rhat ?? Infinity).toFixed(3), essBulk.toFixed(0), essTail.toFixed(0)];
  });
  const header = ["term", "mean", "sd", `${tail}%`, `${100 - tail}%`, "R-hat", "bulk ESS", "tail ESS"];
  const width = Math.max(...fit.priors.map(({ term }) => term.length));
  const lines = [
    ...(fit.converged ? [] : ["THIS FIT DID NOT CONVERGE. Do not report its numbers."]),
    fit.formula,
    `${fit.family} (${FAMILIES[fit.family].link} link); ${fit.n} rows used, ${fit.missing} missing${groups.join("")}`,
    ...(categories ? [`${responseName}: ${categories.levels.join(" < ")}`] : []),
    `${chains} × ${draws} draws, seed ${seed}; ${fit.divergences} divergences${fit.converged ? "; converged" : ""}`,
    "",
    ...align([header, ...rows]),
    "",
    "Priors",
    ...fit.priors.map((prior) => `${prior.term.padEnd(width)}  ${describePrior(prior)}`),
    ...(fit.warnings.length > 0 ? ["", ...fit.warnings.map((warning) => `Warning: ${warning}`)] : []),
  ];
  return lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}

function describePrior({ prior: { dist, ...parameters }, default: isDefault, centred }: PriorInUse): string {
  const values = Object.entries(parameters).map(([name, value]) => `${name} ${Number(value.toPrecision(4))}`);
  return `${dist}(${values.join(", ")})${centred ? " at the predictors' means" : ""}${isDefault ? ", default" : ""}`;
}

function align(rows: string[][]): string[] {
  const widths = rows[0]!.map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows.map((row) =>
    row.map((cell, at) => (at ? cell.padStart(widths[at]!) : cell.padEnd(widths[0]!))).join("  "),
  );
}

/**
 * Runs a job's chains on this thread and `threads - 1` workers. A chain depends only on the seed and its index, so it
 * does not matter which thread claims it, and a small model is done before any worker has started.
 */
export async function sampleChains(job: Job, threads: number): Promise<ChainResult[]> {
  const claimed = new Int32Array(new SharedArrayBuffer(4));
  // A worker needs compiled code, which a test runner that loads the TypeScript sources does not have.
  const workerCount = import.meta.url.endsWith(".ts") ? 0 : Math.min(threads, job.chains) - 1;
  const workers: Worker[] = [];
  const results: ChainResult[] = [];
  try {
    await new Promise<void>((resolve, reject) => {
      const deliver = (result: ChainResult): void => {
        if (results.push(result) === job.chains) resolve();
      };
      for (let started = 0; started < workerCount; started++) {
        // Flags meant for the main script, such as --input-type, would stop a worker from loading.
        const worker = new Worker(new URL("./worker.js", import.meta.url), {
          workerData: { job, claimed },
          execArgv: [],
        });
        workers.push(worker.on("message", deliver).on("error", reject));
      }
      runChains(job, claimed, deliver).catch(reject);
    });
  } finally {
    Atomics.store(claimed, 0, job.chains);
    for (const worker of workers) void worker.terminate();
  }
  return results.sort((a, b) => a.index - b.index);
}
