import { type Benchmark, type Run, settingsOf } from "../definition/benchmark.js";
import type { Manifest, Row } from "../definition/run.js";
import type { StoredResult } from "../store/files.js";
import { episodeKey, episodesIn } from "../store/plan.js";
import { loadRun } from "../store/read-run.js";
import { InputError } from "../support/errors.js";
import type { ExecutionOptions } from "./options.js";
import type { Job } from "./plan-job.js";

/** The reason on a row that waits to be played again under today's rules. */
export const OUTDATED = "outdated";

/** The rows that an earlier release scored, and that today's rules would score otherwise. */
export async function outdatedRows(
  { manifest, rows, items }: Pick<Run, "manifest" | "items"> & { rows: Iterable<Row> },
  benchmark: Benchmark,
): Promise<Row[]> {
  if (!mayBeOutdated(manifest, benchmark)) return [];
  const itemsById = new Map(items.map(({ id, item }) => [id, item as { id: string }]));
  const outdated: Row[] = [];
  for (const row of rows) {
    const item = itemsById.get(row.item);
    if (item && (await benchmark.isOutdated?.(row, item))) outdated.push(row);
  }
  return outdated;
}

/**
 * Results that make a run's outdated rows missing, so that a job which adds rows plays those again too. Throws an
 * `InputError` if the job would leave an outdated row beside its own.
 */
export async function reopenedResults(
  { benchmark, out, requested, recorded }: Job,
  held: Manifest | undefined,
  { onNotice }: ExecutionOptions,
): Promise<StoredResult[]> {
  if (!held || !mayBeOutdated(held, benchmark)) return [];
  const run = await loadRun(out);
  const outdated = new Set(await outdatedRows(run, benchmark));
  if (outdated.size === 0) return [];
  const episodes = [...episodesIn(held.plans)].filter((_, index) => outdated.has(run.rows[index] as Row));
  const included = new Set(Array.from(episodesIn(held.plans, requested.plans), episodeKey));
  const detail = `an earlier release scored this run, and today's rules differ on ${outdated.size} of its rows`;
  // Judging again replaces no stored result.
  if (recorded || !episodes.every((episode) => included.has(episodeKey(episode)))) {
    const tutors = [...new Set(episodes.map(({ tutor }) => tutor))].join(", ");
    throw new InputError(
      `${detail}. One run cannot mix the two. Include those rows (${tutors}) in a "run" command to have them scored ` +
        'again, or use "rejudge" with a new `out` folder and go on in that folder',
      { path: out },
    );
  }
  onNotice?.(`${out}: ${detail}. They are scored again, from the replies that the run holds.`);
  return episodes.map((episode) => ({ ...episode, missing: { reason: OUTDATED, step: "score", detail }, fields: {} }));
}

/** Only a run that keeps to a former setting can have been begun by an earlier release. */
function mayBeOutdated(manifest: Manifest, benchmark: Benchmark): boolean {
  const settings = settingsOf(benchmark, manifest);
  const former = Object.entries(benchmark.formerSettings ?? {});
  return benchmark.isOutdated !== undefined && former.some(([name, value]) => settings[name] === value);
}
