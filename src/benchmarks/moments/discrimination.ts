import type { SummaryOptions } from "../../runs/benchmark.js";
import { toEstimate } from "../../runs/estimates.js";
import { type Cell, scoredBy } from "../../runs/observations.js";
import { groupDifference } from "../../stats/differences.js";
import type { Estimate } from "../../stats/estimate.js";

/**
 * How much more often the tutor pushes for rigor where teachers wanted it than where they wanted scaffolding. Any fixed
 * strategy scores 0. Only the blind judge's labels count: a judge that is told the answer can echo it.
 */
export function discrimination(cell: Cell, options: SummaryOptions): Estimate[] {
  const episodes = scoredBy(cell, "blind").flatMap((rows) => {
    const labels = rows.flatMap(({ blindLabel }) => blindLabel ?? []);
    const pushes = labels.filter((label) => label === "rigor" || label === "both").length;
    const pushed = labels.length === cell.judges ? pushes / cell.judges : null;
    return rows[0]?.gold ? [{ gold: rows[0].gold, cluster: rows[0].cluster, pushed }] : [];
  });
  if (episodes.length === 0) return [];
  const contrast = { value: "pushed", group: "gold", a: "rigor", b: "scaffolding", cluster: "cluster" };
  return [
    toEstimate(cell, { name: "discrimination" }, groupDifference(episodes, { ...options, ...contrast, range: [0, 1] })),
  ];
}
