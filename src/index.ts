export { published } from "./benchmarks/published.js";
export * from "./figures/index.js";
export * from "./notebook/index.js";
export * from "./stats/index.js";
export { type DatasetDefinition, listHubFiles, type PullOptions, pullDataset } from "./tables/hub.js";
