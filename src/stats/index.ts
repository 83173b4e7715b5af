export { type GroupOptions, groupDifference, type PairedOptions, pairedDifference } from "./differences.js";
export type { Estimate, Source } from "./estimate.js";
export { INTERVAL_METHODS, type Interval, type IntervalMethod, type IntervalOptions } from "./interval.js";
export { type MeanOptions, meanInterval } from "./mean-interval.js";
export { Random } from "./random.js";
export type { Rows } from "./rows.js";
export type { Range } from "./sample.js";
