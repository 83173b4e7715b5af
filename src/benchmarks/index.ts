import type { Benchmark } from "../definition/benchmark.js";
import { audit } from "./audit/benchmark.js";
import { intbench } from "./intbench/benchmark.js";
import { moments } from "./moments/benchmark.js";
import { mrbench } from "./mrbench/benchmark.js";
import { tutorbench } from "./tutorbench/benchmark.js";

const BY_NAME = { moments, tutorbench, intbench, audit, mrbench };
export const BUILT_IN = Object.values(BY_NAME) as unknown as Benchmark[];

/** Each built-in benchmark under its name. */
export type BuiltInBenchmarks = typeof BY_NAME;

export function builtInBenchmark(name: string): Benchmark | undefined {
  return BUILT_IN.find((benchmark) => benchmark.name === name);
}
