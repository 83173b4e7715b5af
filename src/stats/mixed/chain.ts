import { setImmediate } from "node:timers/promises";
import { Random } from "../random.js";
import type { Model } from "./model.js";
import { warmUp } from "./warmup.js";

/** Everything that decides the draws. `thinning` is the gap between the draws whose group effects are kept. */
export type Job = {
  model: Model;
  chains: number;
  draws: number;
  warmup: number;
  seed: number;
  targetAcceptance: number;
  thinning: number;
};

/** One chain's draws after warm-up. */
export type ChainResult = {
  index: number;
  /** The reported terms, draw by draw. */
  terms: number[][];
  /** The group effects of draws 0, `thinning`, and so on. */
  effects: Float64Array[];
  divergences: number;
  saturated: number;
  steps: number;
};

/** How long a chain may hold its thread before it lets timers and messages through, in milliseconds. */
const TIME_SLICE = 100;

/** Runs chains until none is left. `claimed`, shared between threads, counts the chains that have been started. */
export async function runChains(job: Job, claimed: Int32Array, deliver: (result: ChainResult) => void): Promise<void> {
  for (let index = Atomics.add(claimed, 0, 1); index < job.chains; index = Atomics.add(claimed, 0, 1)) {
    deliver(await runChain(job, index));
  }
}

async function runChain(job: Job, index: number): Promise<ChainResult> {
  const { model, draws, thinning } = job;
  const { posterior, nuts, stepSize } = warmUp(model, job.warmup, job.targetAcceptance, new Random(job.seed, index));
  const result: ChainResult = { index, terms: [], effects: [], divergences: 0, saturated: 0, steps: 0 };
  let pauseAt = 0;
  for (let draw = 0; draw < draws; draw++) {
    const { divergent, saturated, steps } = nuts.transition(stepSize);
    result.divergences += Number(divergent);
    result.saturated += Number(saturated);
    result.steps += steps;
    result.terms.push(posterior.report(nuts.current.position));
    if (draw % thinning === 0) result.effects.push(posterior.coefficients.slice(model.priors.fixed.length));
    if (performance.now() > pauseAt) {
      await setImmediate();
      pauseAt = performance.now() + TIME_SLICE;
    }
  }
  return result;
}
