import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import PQueue from "p-queue";
import { verify } from "../benchmarks/verify.js";
import { RUN_FILES } from "../runs/format.js";
import { InputError } from "../tables/input-error.js";
import { report } from "./report.js";
import { runNotebook } from "./run-notebook.js";

/** The paths of the runs verified, the notebooks executed and the reports written. */
export type Regenerated = Record<"runs" | "notebooks" | "reports", string[]>;

/**
 * Rebuilds a study: verifies each run in `data/runs`, executes each notebook in `notebooks` in place, which writes the
 * figures, and writes a report of each run to `reports`. Notebooks run side by side, so none may need another's output.
 *
 * Throws an `InputError` if there is no notebook, if a run is not verified, which stops it before any file is written,
 * or if any notebook fails, naming each one that did.
 *
 * @example const { reports } = await regenerate(".");
 */
export async function regenerate(
  folder: string,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: (line: string) => void } = {},
): Promise<Regenerated> {
  const notebooks = (await pathsIn(join(folder, "notebooks"))).filter((path) => path.endsWith(".ipynb"));
  if (notebooks.length === 0)
    throw new InputError("no notebooks/*.ipynb; start with `tutorlab init`", { path: folder });
  const runs = (await pathsIn(join(folder, "data", "runs"))).filter((path) =>
    Object.values(RUN_FILES).some((name) => existsSync(join(path, name))),
  );
  for (const path of runs) {
    const { verdict, rows, faults, unchecked } = await verify(path);
    if (verdict !== "verified") {
      const cause = faults[0]?.message ?? unchecked[0];
      throw new InputError(`not verified, so nothing was rewritten. \`tutorlab verify\` says more: ${cause}`, { path });
    }
    onProgress?.(`Verified ${path}: ${rows} rows`);
  }
  const queue = new PQueue({ concurrency: availableParallelism() });
  const reports = runs.map((path) => join(folder, "reports", `${basename(path)}.html`));
  const outcomes = await Promise.allSettled([
    ...notebooks.map((path) =>
      queue.add(async () => {
        signal?.throwIfAborted();
        await runNotebook(path, { out: path, signal });
        onProgress?.(`Ran ${path}`);
      }),
    ),
    ...runs.map((path, at) => report(path, { out: reports[at] })),
  ]);
  const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason.message : []));
  if (failures.length > 0) throw new InputError([...new Set(failures)].join("\n"));
  return { runs, notebooks, reports };
}

async function pathsIn(folder: string): Promise<string[]> {
  return existsSync(folder) ? (await readdir(folder)).sort().map((name) => join(folder, name)) : [];
}
