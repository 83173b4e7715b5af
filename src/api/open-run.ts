import { sourcesOf } from "../analysis/observations.js";
import { columnsFor } from "../analysis/run-source.js";
import { builtInBenchmark } from "../benchmarks/index.js";
import type { Benchmark, Run, RunSource } from "../definition/benchmark.js";
import type { Fields } from "../definition/run.js";
import { readWithoutTexts } from "../store/lean-run.js";
import { readManifest } from "../store/manifest.js";
import { openRun } from "../store/read-run.js";
import { forCell } from "../support/cell-value.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { type BenchmarkName, type BenchmarkSource, findBenchmark, type TypesOf } from "./find-benchmark.js";

/** The option by which any function that reads a run is given its definition. */
export type BenchmarkOption = {
  /** Your own benchmark, or its file. A run never names code to execute. Default: the one that the run carries. */
  benchmark?: BenchmarkSource;
};

/**
 * Opens a run folder, finished or not. Runs no code that it names: a run of your own benchmark carries its definition
 * only if you give `benchmark`. Throws an `InputError` if the folder is damaged, or is a run of another benchmark.
 *
 * `texts` saves memory: of the columns that hold long texts or lists, the rows keep only those named, and those that
 * the run's estimates need. Whatever needs the others, such as a report, reads the folder again.
 *
 * @example await summarize(await loadRun("runs/hints", { benchmark: hints }))
 */
export function loadRun<Columns extends Fields = Fields, Name extends string = string>(
  folder: string,
  options?: { benchmark?: BenchmarkName<Name> | Benchmark<{ id: string }, Fields, Columns>; texts?: string[] },
): Promise<Run<TypesOf<Name, Columns, unknown>["columns"]>>;
export async function loadRun(folder: string, options: BenchmarkOption & { texts?: string[] } = {}): Promise<Run> {
  checkOptions(options, ["benchmark", "texts"]);
  const { texts } = options;
  const source = await resolveRun(folder, options.benchmark);
  const columns = texts && (await columnsFor(source, { detail: true }));
  return forUser(await (texts && columns ? readWithoutTexts(source, columns, [texts].flat()) : openRun(source)));
}

/** A run as the library returns it. Rows of scripted models say so, for a chart or a fit that is given the rows alone. */
export function forUser(run: Run): Run {
  const models = Object.values(run.manifest.models).flatMap(Object.values);
  if (models.some(({ simulated }) => simulated))
    for (const [row, source] of sourcesOf(run)) if (source === "simulated") row.simulated = true;
  return forCell(run);
}

/** A run or its folder, with its definition if that is `given`, carried or built in. Reads only the manifest. */
export async function resolveRun(source: Run | string, given?: BenchmarkSource): Promise<RunSource> {
  const run: RunSource = typeof source === "string" ? { folder: source } : source;
  if (given === undefined && run.benchmark) return run;
  const { benchmark: name } = "manifest" in run ? run.manifest : await readManifest(run.folder);
  const benchmark = given === undefined ? builtInBenchmark(name) : await findBenchmark(given);
  if (benchmark && benchmark.name !== name)
    throw new InputError(`this is a run of ${name}, not ${benchmark.name}`, { path: run.folder });
  return { ...run, benchmark };
}

/** The definition that work on a run's episodes cannot do without. */
export async function definitionOf({ folder, benchmark }: RunSource): Promise<Benchmark> {
  if (benchmark) return benchmark;
  const { benchmark: name } = await readManifest(folder);
  throw new InputError(`give the file that defines "${name}" with \`benchmark\``);
}
