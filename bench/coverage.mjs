// Prints the coverage table of docs/default-interval.md. Usage: node bench/coverage.mjs PATH/balanced_520_labels.csv
import { cellsOf, coverage, readDesigns, relativeWidth, SCENARIOS } from "./coverage-simulation.mjs";

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const span = (values, format) => `${format(Math.min(...values))} to ${format(Math.max(...values))}`;

console.log("| Design | Clusters | Estimate | Default covers | Percentile covers, rare | Width against percentile |");
console.log("|---|---|---|---|---|---|");
for (const { name, clusters } of await readDesigns(process.argv[2])) {
  for (const scenario of Object.keys(SCENARIOS)) {
    const own = cellsOf(scenario).map((cell) => coverage(clusters, cell));
    const rare = { scenario, rate: 0.02, correlation: 0.3 };
    const percentile = coverage(clusters, rare, { method: "percentile", resamples: 2000 });
    const widths = cellsOf(scenario, [0.3, 0.5, 0.7]).map((cell) => relativeWidth(clusters, cell));
    const cells = [name, new Set(clusters).size, scenario, span(own, percent), percent(percentile)];
    console.log(`| ${[...cells, span(widths, (ratio) => ratio.toFixed(2))].join(" | ")} |`);
  }
}
