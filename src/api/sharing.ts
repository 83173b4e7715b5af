import type { Results } from "../analysis/question.js";
import type { Run } from "../definition/benchmark.js";
import { type ExportOptions, writeExport } from "../sharing/export.js";
import { type ImportOptions, type ImportReport, importInto } from "../sharing/import.js";
import { type WithoutTextOptions, writeWithoutText } from "../sharing/remove-text.js";
import { type ReportOptions, writeReport } from "../sharing/report.js";
import type { Verification } from "../sharing/verify/verify.js";
import { type VerifyOptions, verifyFolder } from "../sharing/verify/verify.js";
import { isFolder } from "../support/folders.js";
import { checkOptions } from "../support/options.js";
import { namesOf } from "../support/validate.js";
import { resolveResults } from "./analysis.js";
import { givenOrBuiltIn } from "./find-benchmark.js";
import { type BenchmarkOption, resolveRun } from "./open-run.js";
import { exportOptions, importOptions, reportOptions, verifyOptions, withoutTextOptions } from "./options.js";

/**
 * Replays a run against its own journal, recomputes its rows and estimates, and names whatever was edited or lost. It
 * needs no key or network and writes nothing. Throws an `InputError` if the folder has no readable manifest, or if an
 * option does not fit the run.
 *
 * @example const { verdict, faults, unchecked } = await verify("runs/pilot");
 */
export async function verify(
  source: Run | string,
  options: VerifyOptions & BenchmarkOption = {},
): Promise<Verification> {
  checkOptions(options, namesOf(verifyOptions));
  const { benchmark, ...rest } = options;
  return verifyFolder(await resolveRun(source, benchmark), rest);
}

/**
 * Writes what `summarize` or `compare` gives, or a run's rows, as `saveTable` does or as a figure, and returns how many.
 * Each says its source. Throws an `InputError` for an unknown metric or column.
 *
 * @example await exportRun("runs/pilot", { metric: "rubric_score", by: "subject", out: "subjects.tex" });
 */
export async function exportRun(source: Results, options: ExportOptions & BenchmarkOption): Promise<number> {
  checkOptions(options, namesOf(exportOptions));
  const { benchmark, ...rest } = options;
  return writeExport(await resolveResults(source, benchmark), rest);
}

/**
 * Writes one HTML file that needs no network and runs no script: a run's methods, figures, estimates, comparisons,
 * missing rows and usage. It quotes items and replies only where the benchmark lists episodes to read first, as an
 * audit does. Returns the file's path. Throws an `InputError` for a run whose rows were filtered.
 *
 * @example await report("runs/pilot"); // "runs/pilot.html"
 */
export async function report(source: Run | string, options: ReportOptions & BenchmarkOption = {}): Promise<string> {
  checkOptions(options, namesOf(reportOptions));
  const { benchmark, ...rest } = options;
  return writeReport(await resolveRun(source, benchmark), rest);
}

/**
 * Copies a run without its items' text, for data that may not be passed on. Numbers, truth values and the labels that
 * its estimates name stay; every other text becomes "[removed]". Returns the copy, those labels, and the further files of
 * the folder, which are never copied. Throws an `InputError`, and leaves nothing, if `out` is in use, if the rows
 * were filtered or changed, or if the copy would not give the same estimates.
 *
 * @example await exportWithoutText("runs/pilot", { out: "runs/pilot-public" });
 */
export async function exportWithoutText(
  source: Run | string,
  options: WithoutTextOptions & BenchmarkOption,
): Promise<{ run: Run; labels: string[]; leftOut: string[] }> {
  checkOptions(options, namesOf(withoutTextOptions));
  const { benchmark, ...rest } = options;
  return writeWithoutText(await resolveRun(source, benchmark), rest);
}

/**
 * Turns results made elsewhere into an ordinary run in the folder `out`: Inspect AI logs, promptfoo results, verdicts on
 * rubrics, or Ai2's TutorMoments results (see docs/import.md). Whatever failed there, in the tutor or in its
 * judge, becomes a missing row. Importing again adds what is new. Throws an `InputError`, having written
 * no result, for a bad record or one that contradicts the run.
 *
 * @example await importResults("logs", { out: "runs/hints" })
 */
export async function importResults(path: string, options: ImportOptions & BenchmarkOption): Promise<ImportReport> {
  checkOptions(options, namesOf(importOptions));
  const benchmarks = await givenOrBuiltIn(options.benchmark);
  if (options.benchmark !== undefined) return importInto(benchmarks, path, options);
  const { INSPECT } = await import("../sharing/tools/inspect.js");
  const { PROMPTFOO } = await import("../sharing/tools/promptfoo.js");
  // The tools know their files by the first bytes, but have to search a whole folder for them.
  const tools = [INSPECT, PROMPTFOO];
  return importInto(isFolder(path) ? [...benchmarks, ...tools] : [...tools, ...benchmarks], path, options);
}
