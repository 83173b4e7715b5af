import { type CompareOptions, compareRun } from "../../analysis/compare.js";
import { columnsFor } from "../../analysis/run-source.js";
import { summarizeRun } from "../../analysis/summarize.js";
import {
  type Benchmark,
  type ItemsOption,
  metricsUnder,
  type Policy,
  type RunSource,
  type SummaryOptions,
} from "../../definition/benchmark.js";
import type { Manifest } from "../../definition/run.js";
import { functionName, readTutor, type TutorSpec } from "../../runner/policies.js";
import type { Estimate } from "../../stats/estimate.js";
import { toSettings } from "../../stats/intervals/interval.js";
import { otherFiles, RUN_FILES } from "../../store/files.js";
import { readManifest, readManifestIfUsed } from "../../store/manifest.js";
import { folderOf, type ResultLine, readRun } from "../../store/read-run.js";
import { InputError } from "../../support/errors.js";
import { asStored, canonicalJson, firstDifference } from "../../support/hash.js";
import { readJsonLines } from "../../support/json-lines.js";
import { listOf, type OneOrMore } from "../../support/validate.js";
import { checkLogs, type Fault, Findings } from "./files.js";
import { verifyRun } from "./verify-run.js";

/** Options of {@link verify}. The interval options are those of `summarize`. */
export type VerifyOptions = SummaryOptions &
  ItemsOption &
  Pick<CompareOptions, "adjust"> & {
    /** Tutors that are your own policy functions, as they were given to `run`. No model is called. */
    tutor?: OneOrMore<TutorSpec>;
    /** Estimates or comparisons said to come from this run, or the JSON Lines file that `export` wrote them to. */
    estimates?: string | readonly Estimate[];
  };

/** What `verify` found. */
export type Verification = {
  /** "incomplete" means that no fault was found, but that part of the run could not be recomputed. */
  verdict: "verified" | "incomplete" | "failed";
  rows: number;
  /** Rows that their raw replies give again in full. */
  recomputed: number;
  calls: number;
  /** Computed afresh; none if the run cannot be opened. */
  estimates: Estimate[];
  /** What was edited or lost, causes before their effects. */
  faults: Fault[];
  /** What could not be checked or was taken as recorded, and why. */
  unchecked: string[];
  /** Further files in the folder. No row rests on them, and they were not read. */
  otherFiles: string[];
};

/** See `verify`. */
export async function verifyFolder(source: RunSource, options: VerifyOptions = {}): Promise<Verification> {
  const { tutor, estimates: claims, items, adjust, ...intervals } = options;
  toSettings(intervals);
  const folder = folderOf(source);
  const manifest = await readManifest(folder);
  if (manifest.plans.length === 0 && !(await readManifestIfUsed(folder)))
    throw new InputError("this run stopped before it began, so there is nothing to verify", { path: folder });
  const { benchmark } = source;
  const policies = await ownPolicies(listOf(tutor) ?? [], manifest, benchmark);
  const claimed = typeof claims === "string" ? await readEstimates(claims) : (claims ?? []);
  const findings = new Findings();
  const counts = { rows: 0, recomputed: 0, calls: 0, estimates: [] as Estimate[] };

  // Whoever lacks your own benchmark gets estimates from the manifest's metrics.
  const metrics =
    benchmark?.userDefined &&
    firstDifference(manifest.metrics, asStored(metricsUnder(benchmark, manifest)), ["metrics"]);
  if (metrics) findings.fault("manifest", `${RUN_FILES.manifest}: ${metrics}`);
  try {
    if (await checkLogs(folder, findings)) {
      const results: ResultLine[] = [];
      const columns = manifest.withoutText ? undefined : await columnsFor(source, { detail: true });
      const run = { ...(await readRun(folder, { columns, onResult: (result) => results.push(result) })), benchmark };
      const { rows, ...done } = await verifyRun(run, { results, benchmark, policies }, findings);
      const estimates = await summarizeRun({ ...run, rows }, { ...intervals, items });
      Object.assign(counts, done, { rows: rows.length, estimates });
      const isEdited = rows.some((row, index) => row !== run.rows[index]);
      if (isEdited) compareEstimates(await summarizeRun(run, { ...intervals, items }), estimates, findings);
      const hasContrasts = claimed.some(({ versus, metric }) => versus !== undefined || metric.endsWith("_rank"));
      const contrasts = hasContrasts ? await compareRun({ ...run, rows }, { ...intervals, adjust, detail: true }) : [];
      compareEstimates(claimed, [...estimates, ...contrasts], findings);
    }
  } catch (error) {
    // Damage can take any shape, and none of it may pass as verified.
    findings.fault("file", `the run cannot be read to its end: ${(error as Error).message}`);
  }
  const { faults, unchecked, takenAsRecorded } = findings;
  const verdict = faults.length > 0 ? "failed" : unchecked.length > 0 ? "incomplete" : "verified";
  return {
    verdict,
    ...counts,
    faults,
    unchecked: [...unchecked, ...takenAsRecorded],
    otherFiles: otherFiles(folder, benchmark?.prepare?.file),
  };
}

function compareEstimates(given: readonly Estimate[], recomputed: readonly Estimate[], findings: Findings): void {
  const keyOf = ({ metric, tutor, group, versus }: Estimate): string => canonicalJson([metric, tutor, group, versus]);
  // Words may change between releases.
  const figuresOf = ({ estimate, lower, upper, n, missing, p, finding, source }: Estimate): object =>
    asStored({ estimate, lower, upper, n, missing, p, finding, source });
  const known = new Map(recomputed.map((row) => [keyOf(row), row]));
  for (const row of given) {
    const expected = known.get(keyOf(row));
    const difference = expected ? firstDifference(figuresOf(row), figuresOf(expected)) : "the run has no such estimate";
    if (!difference) continue;
    const about = [row.tutor, ...Object.values(row.group), ...(row.versus ? [`versus ${row.versus}`] : [])].join(", ");
    const methods = expected && expected.method !== row.method ? ` (${row.method}, against ${expected.method})` : "";
    findings.fault("estimate", `${row.metric} (${about}): ${difference}${methods}`);
  }
}

async function readEstimates(path: string): Promise<Estimate[]> {
  if (/\.(csv|parquet|md|tex)$/i.test(path)) {
    throw new InputError(
      "only estimates exported as .jsonl can be checked; export this table again and compare the files",
      { path },
    );
  }
  const estimates: Estimate[] = [];
  for await (const { value, line } of readJsonLines(path)) {
    const row = value as Estimate | null;
    if (typeof row?.metric !== "string" || !row.group) throw new InputError("not an estimate", { path, line });
    estimates.push(row);
  }
  if (estimates.length === 0) throw new InputError("there is no estimate in this file", { path });
  return estimates;
}

async function ownPolicies(
  specs: TutorSpec[],
  { models }: Manifest,
  benchmark?: Benchmark,
): Promise<Map<string, Policy>> {
  const policies = new Map<string, Policy>();
  for (const spec of specs) {
    const { policy } = benchmark ? await readTutor(spec, benchmark) : {};
    if (!policy) continue;
    const recorded = models.tutor[policy.label]?.policy;
    if (!recorded) throw new InputError(`no tutor of this run is a policy labelled "${policy.label}"`);
    // Git may have changed the line endings of the function's file.
    const texts = ["\n", "\r\n"].map((ending) => String(policy.play).replace(/\r?\n/g, ending));
    if (![policy.recorded.policy, ...texts.map(functionName)].includes(recorded))
      throw new InputError(`the policy of ${policy.label} is not the one it ran`);
    policies.set(policy.label, policy.play);
  }
  return policies;
}
