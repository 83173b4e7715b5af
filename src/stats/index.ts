export type { Estimate, Source } from "./estimate.js";
export { Random } from "./random.js";
export type { Rows } from "./rows.js";
