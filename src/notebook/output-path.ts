import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { BENCHMARK_NAMES, builtInBenchmark } from "../benchmarks/index.js";
import { RUN_FILES } from "../runs/format.js";
import { InputError } from "../tables/input-error.js";

/** Throws an `InputError` if writing to `path` would destroy one of a run's own files. */
export function refuseRunFile(path: string): void {
  const names = [...Object.values(RUN_FILES), ...BENCHMARK_NAMES.map((name) => builtInBenchmark(name)?.prepare?.file)];
  if (names.includes(basename(path).toLowerCase()) && existsSync(join(dirname(path), RUN_FILES.manifest))) {
    throw new InputError("this is one of a run's own files; choose another name", { path });
  }
}
