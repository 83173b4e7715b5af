import type { SummaryOptions } from "../../runs/benchmark.js";
import { gapInterval, toEstimate } from "../../runs/estimates.js";
import type { Row } from "../../runs/load-run.js";
import { type Cell, type Gap, type Observation, scoredBy } from "../../runs/observations.js";
import type { Estimate } from "../../stats/estimate.js";

/**
 * How much more often the tutor pushes for rigor where teachers wanted it than where they wanted scaffolding. Any fixed
 * strategy scores 0. Only the blind judge's labels count: a judge that is told the answer can echo it.
 */
export const DISCRIMINATION: Gap = {
  name: "discrimination",
  scorer: "blind",
  observe: (cell) =>
    scoredBy(cell, "blind").flatMap((rows): Observation | [] => {
      const { item, repeat, cluster, gold } = rows[0] as Row;
      const labels = rows.flatMap(({ blindLabel }) => blindLabel ?? []);
      const pushes = labels.filter((label) => label === "rigor" || label === "both").length;
      const [value, per] = labels.length === cell.judges ? [pushes / cell.judges, 1] : [null, null];
      return gold ? { item, repeat, cluster, value, per, side: gold === "rigor" ? "a" : "b" } : [];
    }),
};

export function discrimination(cell: Cell, options: SummaryOptions): Estimate[] {
  const episodes = DISCRIMINATION.observe(cell);
  return episodes.length > 0 ? [toEstimate(cell, DISCRIMINATION, gapInterval(episodes, [0, 1], options))] : [];
}
