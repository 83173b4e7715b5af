/** A posterior mean and standard deviation, with a central credible interval. */
export type DrawSummary = { mean: number; sd: number; lower: number; upper: number };

/** The mean of some draws. */
export function meanOf(draws: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < draws.length; i++) sum += draws[i]!;
  return sum / draws.length;
}

/** Their sample variance. */
export function varianceOf(draws: ArrayLike<number>): number {
  const mean = meanOf(draws);
  let sum = 0;
  for (let i = 0; i < draws.length; i++) sum += (draws[i]! - mean) ** 2;
  return sum / (draws.length - 1);
}

/** A quantile by linear interpolation, R's default. */
export function quantileOf(sorted: Float64Array, probability: number): number {
  const place = probability * (sorted.length - 1);
  const below = sorted[Math.floor(place)]!;
  return below + (place % 1) * (sorted[Math.ceil(place)]! - below);
}

/** Summarises draws with an interval of the given coverage. */
export function summarizeDraws(draws: ArrayLike<number>, level: number): DrawSummary {
  const sorted = new Float64Array(draws).sort();
  const [lower, upper] = [quantileOf(sorted, (1 - level) / 2), quantileOf(sorted, (1 + level) / 2)];
  return { mean: meanOf(sorted), sd: Math.sqrt(varianceOf(sorted)), lower, upper };
}
