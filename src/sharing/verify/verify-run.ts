import type { Benchmark, Policy, Run } from "../../definition/benchmark.js";
import type { Manifest, Row } from "../../definition/run.js";
import { OUTDATED, outdatedRows } from "../../runner/outdated.js";
import { isFunctionName } from "../../runner/policies.js";
import {
  describeEpisode,
  ownPolicyTutors,
  type Replay,
  rowWith,
  type SkipReason,
  type StoredEpisode,
  wholeEpisode,
} from "../../runner/replay/episodes.js";
import type { FirstStage } from "../../runner/replay/histories.js";
import { describeCall } from "../../runner/replay/recorded-calls.js";
import { type Replaying, replayRun } from "../../runner/replay/replay.js";
import { withdrawnItems } from "../../runner/withdraw.js";
import { RUN_FILES } from "../../store/files.js";
import type { ResultLine } from "../../store/read-run.js";
import { canonicalJson, hashOfList } from "../../support/hash.js";
import type { Findings } from "./files.js";
import { checkCalls, checkDescriptions, checkItems, checkResults } from "./files.js";

/** `rows` are the run's, with each edited one as its replies give it. */
export type Recomputation = { recomputed: number; calls: number; rows: Row[] };

type Verifying = Replaying & { findings: Findings };

const SKIP_REASONS: Record<SkipReason, string> = {
  imported: "Rows whose judging was recomputed, but not the imported episode that was judged",
  rejudged: "Rows judged again from another run, recomputed only from their stored episode (verify that run too)",
  answeredLater: "Missing rows whose failed call has since been answered (resume the run)",
};

/** Checks a run's files, and recomputes every row that its journal and `benchmark` allow. Writes nothing. */
export async function verifyRun(
  run: Run,
  { results, benchmark, policies }: { results: ResultLine[]; benchmark?: Benchmark; policies: Map<string, Policy> },
  findings: Findings,
): Promise<Recomputation> {
  const { manifest, rows } = run;
  const withoutReplay = (reason: string, calls: number = 0): Recomputation => {
    findings.unchecked.push(`No row was recomputed: ${reason}.`);
    return { recomputed: 0, calls, rows };
  };
  if (manifest.withoutText) {
    if (hashOfList(rows) !== manifest.withoutText.rowsHash)
      findings.fault("row", "the rows have changed since the export");
    return withoutReplay("this copy has no item text or replies. Its rows were compared with their hash");
  }
  const calls = await checkCalls(run, findings);
  await checkItems(run, findings);
  if (benchmark) checkDescriptions(run, benchmark, findings);
  const episodes = checkResults(run, results, findings);
  if (calls.withoutChecksum > 0) {
    findings.takenAsRecorded.push(
      `${calls.withoutChecksum} of ${calls.count} calls have no checksum. An edit that changes no row would go unseen, ` +
        "whether to those calls or to the seed, weights, settings or prompts that they were made under.",
    );
  }
  if (manifest.imported && calls.count === 0) {
    return withoutReplay(`the results were imported from ${manifest.imported.from}, without their raw replies`);
  }
  if (!benchmark)
    return withoutReplay(`give the file that defines "${manifest.benchmark}" with \`benchmark\``, calls.count);

  const absent = ownPolicyTutors(manifest, benchmark).filter((label) => !policies.has(label));
  if (absent[0] && !benchmark.recordedPolicy)
    return withoutReplay(`give the policy of ${absent[0]} with \`tutor\``, calls.count);
  for (const label of absent) {
    const count = rows.filter(({ tutor }) => tutor === label).length;
    const remedy = isFunctionName(manifest.models.tutor[label]?.policy)
      ? "To replay them, give its policy with `tutor`"
      : "The study's folder has them";
    findings.takenAsRecorded.push(
      `The decisions of "${label}" in ${count} rows were taken as recorded, and all that follows from them was recomputed. ${remedy}.`,
    );
  }
  try {
    const reopened = new Set(results.flatMap(({ item, missing }) => (missing?.reason === OUTDATED ? item : [])));
    const context = { run, benchmark, calls, policies, absentTutors: new Set(absent), findings };
    return await checkRows(episodes, reopened, context);
  } finally {
    calls.close();
  }
}

/** The items in `reopened` had rows played again under newer rules, which leaves earlier replies unused. */
async function checkRows(episodes: StoredEpisode[], reopened: Set<string>, context: Verifying): Promise<Recomputation> {
  const { run, benchmark, calls, absentTutors, findings } = context;
  const { first, replays, lastStageErrors } = await replayRun(episodes, context, findings.faults.length === 0);
  reportFirstStage(first, context);
  function* wholeRows(): Generator<Row> {
    for (const episode of episodes) yield wholeEpisode(run.folder, episode).row;
  }
  const outdated = await outdatedRows({ ...run, rows: wholeRows() }, benchmark);
  if (outdated[0]) {
    findings.takenAsRecorded.push(
      `Rows that an earlier release scored, and today's rules would score otherwise: ${outdated.length}, starting with ` +
        `item ${outdated[0].item}. Those scores were taken as recorded, and all that follows from them was recomputed.`,
    );
  }
  for (const [judge, { message }] of lastStageErrors)
    findings.fault("reply", `the last stage fails under ${judge}: ${message}`);
  const matching = replays.filter(({ difference, amendment }) => !difference && !amendment?.difference);
  const corrected = reportMismatches(replays, context);
  for (const [skipReason, text] of Object.entries(SKIP_REASONS)) {
    const count = matching.filter((replay) => replay.skipReason === skipReason).length;
    if (count > 0) findings.unchecked.push(`${text}: ${count}.`);
  }
  const spare = calls
    .unusedReplies()
    .filter(({ item }) => (item === null ? reopened.size === 0 : !reopened.has(item)))
    .filter(({ role, model }) => role !== "tutor" || !absentTutors.has(model));
  const withdrawn = withdrawnItems(run.manifest);
  const [unused, ...others] = spare.filter(({ item }) => (item === null ? withdrawn.size === 0 : !withdrawn.has(item)));
  if (withdrawn.size > 0) {
    const replies = spare.length - others.length - Number(unused !== undefined);
    findings.takenAsRecorded.push(
      `Work without a result was withdrawn from ${withdrawn.size} items. Its replies: ${replies}.`,
    );
  }
  if (unused && findings.faults.length + findings.unchecked.length === 0) {
    findings.unchecked.push(
      `Replies that no row uses, as when episodes are taken out of the plans: ${others.length + 1}. ` +
        `The first is ${describeCall(unused)}, on line ${unused.line}.`,
    );
  }
  return {
    recomputed: matching.filter(({ skipReason }) => !skipReason).length,
    calls: calls.count,
    rows: run.rows.map((row, index) => corrected.get(index) ?? row),
  };
}

function reportFirstStage(first: FirstStage, { run, benchmark, findings }: Verifying): void {
  const { stored, rebuilt, answered, errors, differences } = first;
  const file = benchmark.prepare?.file;
  for (const { message } of errors) findings.fault("reply", `${file} cannot be built again: ${message}`);
  for (const [id, difference] of differences) findings.fault("item", `${file}, item ${id}: ${difference}`);
  const unbuilt = run.items.filter(({ id }) => stored.has(id) && !rebuilt.has(id)).length;
  if (answered.length === 0 && stored.size > 0) {
    findings.takenAsRecorded.push(`${file}: no recorded call made it, so it is taken as given.`);
  } else if (unbuilt > 0)
    findings.unchecked.push(`Records of ${file} that the journal does not give again: ${unbuilt}.`);
}

/** Says why each mismatch arose, and returns the right row wherever the journal gives one. */
function reportMismatches(replays: Replay[], { run, benchmark, calls, findings }: Verifying): Map<number, Row> {
  const corrected = new Map<number, Row>();
  const suspects = calls.withoutChecksum > 0 ? departures(run.manifest, benchmark) : [];
  const hint = suspects.length > 0 ? `. Not at their defaults: ${suspects.join(", ")}` : "";
  for (const replay of replays) {
    const { episode, answered, amendment } = replay;
    const { played, amended } = episode;
    const isInLastStage = !replay.difference && amendment;
    const { outcome, difference, absent } = isInLastStage ? amendment : replay;
    if (!difference) continue;
    const row = `${RUN_FILES.results}, line ${isInLastStage ? amended?.line : played.line}: ${describeEpisode(episode.planned)}`;
    const [call] = absent;
    if (call) {
      const line = calls.lineInPlaceOf(call);
      const cause = "its item, a prompt, a setting or an earlier reply was edited";
      const fault = line ? `answers another request (${RUN_FILES.calls}, line ${line}): ${cause}${hint}` : "is lost";
      findings.fault("row", `${row} cannot be recomputed, as ${describeCall(call)} ${fault}`);
    } else if (outcome) {
      findings.fault("row", `${row} differs from its replies: ${difference}${hint}`);
      const fields = { ...amended?.fields, ...(isInLastStage && played.fields), ...outcome.fields };
      corrected.set(episode.index, rowWith(episode, { ...outcome, fields }));
    } else {
      const last = answered.at(-1);
      findings.fault("row", `${row}: ${last ? `after ${RUN_FILES.calls}, line ${last.line}, ` : ""}${difference}`);
    }
  }
  return corrected;
}

/** The settings and prompts in which a run departs from its benchmark, such as "prompt tutor/plain". */
export function departures(manifest: Manifest, benchmark: Benchmark): string[] {
  return (["settings", "prompts"] as const).flatMap((part) =>
    Object.entries(manifest[part])
      .filter(([name, value]) => canonicalJson(value) !== canonicalJson(benchmark[part]?.[name]))
      .map(([name]) => `${part.slice(0, -1)} ${name}`),
  );
}
