import { toLabel } from "./columns.js";

/** Where a number comes from. Scripted models and participants are `simulated`. */
export type Source = "measured" | "published" | "simulated";

export const SOURCES: readonly Source[] = ["measured", "published", "simulated"];

/** What a row of any table says of itself, in the column `simulated` or `source`. It is measured unless it says otherwise. */
export function sourceOfRow({ source, simulated }: { source?: unknown; simulated?: unknown }): Source {
  if (/^(true|1)$/i.test(toLabel(simulated) ?? "")) return "simulated";
  return SOURCES.find((name) => name === toLabel(source)?.toLowerCase()) ?? "measured";
}

/** What a contrast shows: its interval lies within the margin, or else lies above 0, lies below 0, or holds 0. */
export type Finding = "higher" | "lower" | "equivalent" | "unclear";

/** One number and what a reader needs to trust it. Rates and scores are fractions. */
export type Estimate = {
  benchmark: string;
  metric: string;
  tutor: string;
  /** Mode, condition, subject, one judge of a panel...; `{}` for a tutor's overall figure. */
  group: Record<string, string>;
  /** Null when no unit could be used. */
  estimate: number | null;
  lower: number | null;
  upper: number | null;
  /** Units used; null only where a publication gives none. */
  n: number | null;
  /** Units left out because a call failed or has not been made. */
  missing: number;
  /** How the estimate and its interval were computed. */
  method: string;
  source: Source;
  /** Kind of interval, where there is one. */
  interval?: "confidence" | "credible";
  /** Its nominal coverage, such as 0.95. */
  level?: number;
  /** Independent units behind the interval: lessons, problems or participants. */
  clusters?: number;
  /** The estimate if every missing unit had the lowest, or the highest, possible value. */
  bounds?: { low: number; high: number };
  /**
   * What ranks and charts order by, where that is not `estimate`: its value with no credit for rows that are not
   * missing at random, or that lack what the metric `requires`. Null if the metric has no worst value.
   */
  worstCase?: number | null;
  /** Set where a lower value is the better one. Charts then put the lowest first. */
  better?: "lower";
  /** Set for a recorded tutor, whose turns stand in each condition only to be paired with the others'. */
  ignoresConditions?: true;
  /** Items left out because another tutor, condition or judge lacks them. */
  setAside?: number;
  /** The judge, or the panel's judges joined by " + ". */
  judge?: string;
  /** In a contrast, the side that is subtracted. */
  versus?: string;
  /** In a contrast, the two-sided p-value behind its finding. It is below 1 - `level` just when the interval excludes 0. */
  p?: number;
  /** In a contrast, the p-value after Holm's correction. That is `p` too, unless the correction was turned off. */
  adjustedP?: number;
  /** In a contrast, the largest difference that was said not to matter. */
  margin?: number;
  /** With `margin`, the p-value of equivalence. It is below 1 - `level` just when the interval lies within the margin. */
  equivalenceP?: number;
  finding?: Finding;
  warnings?: string[];
  /** For published rows: where the figure is printed. */
  citation?: string;
  /** For published rows that are not exact: a stated bound, or a value read off a chart. */
  reading?: "lower_bound" | "upper_bound" | "chart";
};
