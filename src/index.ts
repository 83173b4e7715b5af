export { published } from "./benchmarks/published.js";
export * from "./figures/index.js";
export * from "./notebook/index.js";
export * from "./stats/index.js";
