// Prints the tables of docs/internals/interval.md.
// Usage: node bench/coverage.mjs PATH/balanced_520_labels.csv [replicates, default 2000]
import {
  cellsOf,
  coverage,
  MARGINS,
  MIDDLING_RATES,
  REGRESSIONS,
  readDesigns,
  relativeWidth,
  SCENARIOS,
} from "./coverage-simulation.mjs";

const designs = await readDesigns(process.argv[2]);
const replicates = Number(process.argv[3] ?? 2000);
// The largest design would take most of the time, so it gets only the rate and the two differences.
const isLarge = (clusters) => clusters.length > 1000;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const span = (values, format) => `${format(Math.min(...values))} to ${format(Math.max(...values))}`;
const print = (...cells) => console.log(`| ${cells.join(" | ")} |`);

print("Design", "Estimate", "Covers", "Most misses on one side", "Width against Wald");
print(...Array(5).fill("---"));
for (const { name, clusters } of designs) {
  for (const scenario of Object.keys(SCENARIOS).slice(0, isLarge(clusters) ? 3 : undefined)) {
    const results = cellsOf(scenario).map((cell) => coverage(clusters, cell, {}, replicates));
    const covered = results.map((result) => result.covered);
    const oneSided = Math.max(...results.flatMap(({ above, below }) => [above, below]));
    const widths = cellsOf(scenario, MIDDLING_RATES).map((cell) => relativeWidth(clusters, cell, "wald"));
    const width = span(widths, (ratio) => ratio.toFixed(2));
    print(name, scenario, span(covered, percent), percent(oneSided), width);
  }
}

console.log();
print("Design", "Passes, correlation 0 to 0.3", "Passes, whole lessons fail");
print(...Array(3).fill("---"));
for (const { name, clusters } of designs.filter(({ clusters }) => !isLarge(clusters))) {
  const mostPassed = (correlations) => {
    const cells = Object.keys(REGRESSIONS).flatMap((scenario) => cellsOf(scenario, MARGINS, correlations));
    return percent(Math.max(...cells.map((cell) => coverage(clusters, cell, { level: 0.9 }, replicates).above)));
  };
  print(name, mostPassed(), mostPassed([0.999]));
}
