export { type Ask, type AskEach, type AskRequest, Missing } from "./ask.js";
export { type Benchmark, defineBenchmark, type Episode, type SummaryOptions } from "./benchmark.js";
export type { Progress } from "./execute.js";
export type { Manifest, Metric } from "./format.js";
export { loadRun, type Row, type Run } from "./load-run.js";
export type { RunOptions } from "./options.js";
export { fill } from "./prompts.js";
export type { RejudgeOptions } from "./rejudge-run.js";
export { type Usage, usage } from "./usage.js";
