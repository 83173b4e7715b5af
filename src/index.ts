export * from "./figures/index.js";
export * from "./stats/index.js";
