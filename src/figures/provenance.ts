import type { Estimate } from "../stats/estimate.js";

/** Such as "95% CI", or "95% CrI" for a credible interval; undefined where the row has no interval. */
export function intervalName({ lower, upper, level, interval }: Estimate): string | undefined {
  if (lower === null && upper === null) return undefined;
  const kind = interval === undefined ? "interval" : { confidence: "CI", credible: "CrI" }[interval];
  return level === undefined ? kind : `${Number((level * 100).toFixed(2))}% ${kind}`;
}

/** The caution owed to a reader who sees our scores beside published ones; empty where there is no such mix. */
export function comparabilityNotes(estimates: readonly Estimate[]): string[] {
  const published = estimates.filter(({ source }) => source === "published").length;
  if (published === 0 || published === estimates.length) return [];
  return ["Scores from tutorlab are not leaderboard entries: its prompts differ from those behind the published ones."];
}
