import { BUILT_IN } from "../benchmarks/index.js";
import type { Benchmark } from "../definition/benchmark.js";
import type { Estimate } from "../stats/estimate.js";
import { forCell } from "../support/cell-value.js";
import { InputError } from "../support/errors.js";

/**
 * The figures that a benchmark's authors published, each with its citation; data/published/README.md lists them.
 * An interval or sample size that they did not give is null.
 * Throws an `InputError` for a benchmark that has none.
 *
 * @example published("moments").filter((row) => row.metric === "appropriate_rigor")
 */
export function published(benchmark: string | Pick<Benchmark, "name" | "published">): Estimate[] {
  const known = BUILT_IN.filter((one) => one.published);
  const found = typeof benchmark === "string" ? known.find(({ name }) => name === benchmark) : benchmark;
  if (!found) {
    throw new InputError(`unknown benchmark "${benchmark}"; choose one of ${known.map(({ name }) => name).join(", ")}`);
  }
  if (!found.published) throw new InputError(`${found.name} declares no published figures`);
  return forCell(found.published().map((row) => ({ ...row, benchmark: found.name })));
}
