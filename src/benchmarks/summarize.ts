import type { SummaryOptions } from "../runs/benchmark.js";
import { estimateMean } from "../runs/estimates.js";
import type { Metric } from "../runs/format.js";
import { loadHeadlines } from "../runs/lean-loads.js";
import type { Run } from "../runs/load-run.js";
import { breakDown, cellsOf, observe } from "../runs/observations.js";
import { openRun } from "../runs/open-run.js";
import type { Estimate } from "../stats/estimate.js";
import { builtInBenchmark } from "./index.js";

/** Options of `summarize`. */
export type SummarizeOptions = SummaryOptions & {
  /** Include breakdowns, such as the confusion matrix and strategy shares. Default true. */
  detail?: boolean;
};

/** The run itself, or as much of the one in that folder as its estimates need. Only breakdowns need its texts. */
export async function openForMetrics(source: Run | string, { detail }: { detail: boolean }): Promise<Run> {
  return typeof source === "string" && !detail ? loadHeadlines(source, builtInBenchmark) : openRun(source);
}

/** A run's metrics. Those of a user's own benchmark come from its manifest. */
export function metricsOf({ manifest, rows }: Run, { detail = true }: { detail?: boolean } = {}): Metric[] {
  const declared = builtInBenchmark(manifest.benchmark)?.metrics ?? manifest.metrics;
  return breakDown(
    declared.filter((metric) => detail || !metric.detail),
    rows,
  );
}

/**
 * Every metric of a run, for each tutor and condition, with 95% intervals clustered by lesson or problem. Missing rows
 * are counted beside each estimate and never scored.
 *
 * @example await summarize(await loadRun("runs/pilot"), { method: "bca" })
 */
export async function summarize(source: Run | string, options: SummarizeOptions = {}): Promise<Estimate[]> {
  const { detail = true, ...intervals } = options;
  const run = await openForMetrics(source, { detail });
  const benchmark = builtInBenchmark(run.manifest.benchmark);
  const cells = cellsOf(run, benchmark);
  const metrics = metricsOf(run, { detail });
  const means = cells.flatMap((cell) =>
    metrics.flatMap((metric) => {
      const observations = observe(cell, metric);
      return observations ? estimateMean(cell, metric, observations, intervals) : [];
    }),
  );
  return [...means, ...(benchmark?.estimates?.(cells, { ...intervals, detail }) ?? [])];
}
