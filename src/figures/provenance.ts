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

const READINGS = {
  lower_bound: { sign: "≥", meaning: "a published lower bound" },
  upper_bound: { sign: "≤", meaning: "a published upper bound" },
  chart: { sign: "≈", meaning: "a value read off a chart" },
};

/** The sign of a published value that is not exact; otherwise empty. */
export function readingSign({ reading }: Estimate): string {
  return reading ? READINGS[reading].sign : "";
}

/** What the row's `readingSign` means, if it has one. */
export function readingNotes({ reading }: Estimate): string[] {
  return reading ? [`${READINGS[reading].sign} marks ${READINGS[reading].meaning}.`] : [];
}
