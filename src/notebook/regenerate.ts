import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import PQueue from "p-queue";
import { type BenchmarkSource, findBenchmark } from "../api/find-benchmark.js";
import type { BenchmarkOption } from "../api/open-run.js";
import { report, verify } from "../api/sharing.js";
import { hasRunFile, ROW_FILES } from "../store/files.js";
import { readManifest } from "../store/manifest.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { listOf, type OneOrMore } from "../support/validate.js";
import { readNotebook, savedParameters } from "./notebook-file.js";
import { missingData } from "./require-data.js";
import { runNotebook } from "./run-notebook.js";

/** The paths of the runs verified, the notebooks executed, those left as saved for want of data, and the reports written. */
export type Regenerated = Record<"runs" | "notebooks" | "left" | "reports", string[]>;

/** Options of `regenerate`. */
export type RegenerateOptions = {
  /** Your own benchmarks, or their files. Each serves the runs that bear its name. */
  benchmark?: OneOrMore<BenchmarkSource>;
  signal?: AbortSignal;
  onProgress?: (line: string) => void;
};

/**
 * Rebuilds a study: verifies each run in `data/runs`, executes each notebook in `notebooks` in place, which writes the
 * figures, and writes a report of each run to `reports`. Notebooks run side by side, so none may need another's output.
 * Each keeps the parameters that it was saved with, and a run that those name is verified and reported too. A notebook
 * whose data is not on this machine (see `requireData`) is left as it was saved, with its figures.
 *
 * Throws an `InputError` if there is no notebook, if a run is not verified, which stops it before any file is written,
 * or if any notebook fails, naming each one that did.
 *
 * @example const { reports } = await regenerate(".");
 */
export async function regenerate(folder: string, options: RegenerateOptions = {}): Promise<Regenerated> {
  checkOptions(options, ["benchmark", "signal", "onProgress"]);
  const { signal, onProgress } = options;
  const notebooks = (await pathsIn(join(folder, "notebooks"))).filter((path) => path.endsWith(".ipynb"));
  if (notebooks.length === 0)
    throw new InputError("no notebooks/*.ipynb; start with `tutorlab init`", { path: folder });
  const parameters = await Promise.all(notebooks.map(parametersOf));
  const recorded = (await pathsIn(join(folder, "data", "runs"))).filter(isRun);
  const home = await realpath(folder);
  const named = parameters
    .flatMap(Object.values)
    .filter((value) => typeof value === "string" && isAbsolute(value) && isRun(value))
    .map((path) => join(folder, relative(home, path)));
  const runs = [...new Set([...recorded, ...named])];
  const own = await Promise.all((listOf(options.benchmark) ?? []).map(findBenchmark));
  const benchmarkOf = async (path: string): Promise<BenchmarkOption> => {
    const manifest = await readManifest(path);
    return { benchmark: own.find(({ name }) => name === manifest.benchmark) };
  };
  for (const path of runs) {
    const { verdict, rows, faults, unchecked } = await verify(path, await benchmarkOf(path));
    // A notebook may be about imported results, which cannot be recomputed. A copy without text has only its hash.
    const { withoutText } = await readManifest(path);
    if (verdict === "failed" || (verdict === "incomplete" && recorded.includes(path) && !withoutText)) {
      const cause = faults[0]?.message ?? unchecked[0];
      throw new InputError(`not verified, so nothing was rewritten. \`tutorlab verify\` says more: ${cause}`, { path });
    }
    if (verdict === "verified") onProgress?.(`Verified ${path}: ${rows} rows`);
    else if (withoutText) onProgress?.(`Checked ${path}, a copy without text: ${rows} rows match its hash`);
    else onProgress?.(`Not verified: ${path}. ${unchecked[0]}`);
  }
  const queue = new PQueue({ concurrency: availableParallelism() });
  const reports = reportNames(runs, folder).map((name) => join(folder, "reports", `${name}.html`));
  const left: string[] = [];
  const outcomes = await Promise.allSettled([
    ...notebooks.map((path, at) =>
      queue.add(async () => {
        signal?.throwIfAborted();
        try {
          await runNotebook(path, { parameters: parameters[at], out: path, signal });
          onProgress?.(`Ran ${path}`);
        } catch (error) {
          const reason = missingData(error as Error);
          if (!reason) throw error;
          left.push(path);
          onProgress?.(`Left ${path} and its figures as saved: it ${reason}`);
        }
      }),
    ),
    ...runs.map(async (path, at) => report(path, { ...(await benchmarkOf(path)), out: reports[at] })),
  ]);
  const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason.message : []));
  if (failures.length > 0) throw new InputError([...new Set(failures)].join("\n"));
  return { runs, notebooks: notebooks.filter((path) => !left.includes(path)), left: left.sort(), reports };
}

/** Each run's folder name, or its path within the study where two runs share a name. */
function reportNames(runs: string[], folder: string): string[] {
  const nameOf = (path: string): string => basename(path).toLowerCase();
  const namesakes = groupBy(runs, nameOf);
  return runs.map((path) => {
    if (namesakes.get(nameOf(path))?.length === 1) return basename(path);
    const steps = relative(folder, path).split(sep);
    return join(...steps.map((step) => (step === ".." ? "_" : step)));
  });
}

function isRun(path: string): boolean {
  return ROW_FILES.some((file) => hasRunFile(path, file));
}

async function parametersOf(path: string): Promise<Record<string, unknown>> {
  const [notebook, directory] = [await readNotebook(path), await realpath(dirname(path))];
  try {
    return savedParameters(notebook, directory);
  } catch {
    throw new InputError("its saved parameters cannot be read; set them by running it again in place", { path });
  }
}

async function pathsIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? (await readdir(folder)).sort().map((name) => join(folder, name)) : [];
}
