import { mean, quantileSorted, sampleStandardDeviation } from "../descriptive.js";

/** A posterior mean and standard deviation, with a central credible interval. */
export type DrawSummary = { mean: number; sd: number; lower: number; upper: number };

/** Summarises draws with an interval of the given coverage. */
export function summarizeDraws(draws: ArrayLike<number>, level: number): DrawSummary {
  const sorted = new Float64Array(draws).sort();
  const [lower, upper] = [quantileSorted(sorted, (1 - level) / 2), quantileSorted(sorted, (1 + level) / 2)];
  return { mean: mean(sorted), sd: sampleStandardDeviation(sorted), lower, upper };
}
