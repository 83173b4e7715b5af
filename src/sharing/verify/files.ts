import { open } from "node:fs/promises";
import type { Benchmark, Run } from "../../definition/benchmark.js";
import type { StoredItem } from "../../definition/run.js";
import { redescribed } from "../../runner/items.js";
import { describeEpisode, type StoredEpisode, scorersOf, storedEpisodes } from "../../runner/replay/episodes.js";
import { describeCall, RecordedCalls } from "../../runner/replay/recorded-calls.js";
import { hasRunFile, ROW_FILES, RUN_FILES, runFile } from "../../store/files.js";
import { ImageStore, imagesIn } from "../../store/images.js";
import { hashOfItem } from "../../store/items.js";
import { checksumOf, fingerprintsOf } from "../../store/journal.js";
import { episodesIn } from "../../store/plan.js";
import type { ResultLine } from "../../store/read-run.js";
import { asInputError, InputError } from "../../support/errors.js";
import { asStored, compareText, firstDifference, hashOf } from "../../support/hash.js";

/** Something in a run that was edited or lost. */
export type Fault = {
  kind: "file" | "manifest" | "item" | "image" | "reply" | "row" | "estimate";
  message: string;
};

/** What a verification has found so far. */
export class Findings {
  readonly faults: Fault[] = [];
  /** What was not checked, and keeps the run from being called verified. */
  readonly unchecked: string[] = [];
  /** What was taken as recorded, since no run could do more to prove it. */
  readonly takenAsRecorded: string[] = [];

  fault(kind: Fault["kind"], message: string): void {
    this.faults.push({ kind, message });
  }
}

const NEWLINE = 0x0a;
const LOGS = ROW_FILES.filter((file) => file !== "manifest");

/** Names the logs that are cut short or absent, and returns whether all are there. */
export async function checkLogs(folder: string, findings: Findings): Promise<boolean> {
  const lost = LOGS.filter((log) => !hasRunFile(folder, log));
  for (const log of LOGS) {
    const name = RUN_FILES[log];
    if (lost.includes(log)) findings.fault("file", `${name} is lost`);
    else if (await endsMidLine(runFile(folder, log))) {
      findings.fault("file", `${name} ends in mid-line: it was cut short, or its writer was killed`);
    }
  }
  return lost.length === 0;
}

async function endsMidLine(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    return size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer[0] !== NEWLINE;
  } finally {
    await file.close();
  }
}

/** Checks the items against the manifest's hash, and their images against their names. */
export async function checkItems({ folder, manifest, items }: Run, findings: Findings): Promise<void> {
  const hashes = items.toSorted((left, right) => compareText(left.id, right.id)).map(hashOfItem);
  if (hashOf(hashes) !== manifest.dataHash) {
    findings.fault("item", `${RUN_FILES.items} does not match dataHash: an item was edited, or the plans' items were`);
  }
  const store = new ImageStore(folder);
  const owners = new Map(Array.from(imagesIn(items), ([{ file }, id]) => [file, id]));
  for (const [file, id] of owners) {
    const read = await store.read({ file }).catch(asInputError);
    if (read instanceof InputError) findings.fault("image", `the image of item ${id} is lost or altered: ${file}`);
  }
}

/** Checks what decides how rows are grouped and averaged, and that no hash covers. */
export function checkDescriptions({ manifest, items }: Run, benchmark: Benchmark, findings: Findings): void {
  const { unitOf, unit: usual = "item" } = benchmark;
  // Where the data names the unit, files may differ in it, and a copy without text cannot show it.
  const isDatas = unitOf && (manifest.imported || items.some(({ item }) => unitOf([item as never]) === manifest.unit));
  const unit = !isDatas && firstDifference({ unit: manifest.unit }, { unit: usual });
  if (unit) findings.fault("manifest", `${RUN_FILES.manifest}: ${unit}`);
  // Another tool's items may be known only by their facts.
  if (manifest.imported) return;
  for (const stored of items) {
    let difference: string | undefined;
    try {
      difference = firstDifference(descriptionOf(stored), asStored(descriptionOf(redescribed(benchmark, stored))));
    } catch (error) {
      difference = `the benchmark cannot read it (${(error as Error).message})`;
    }
    if (difference) findings.fault("item", `item ${stored.id}: ${difference}`);
  }
}

const descriptionOf = ({ id, cluster, facts }: StoredItem): object => ({ id, cluster, facts });

const ROWS_NAMED = 3;

/** Reads the journal, and reports lines that are edited or lost and settings that differ from their fingerprints. */
export async function checkCalls({ folder, manifest }: Run, findings: Findings): Promise<RecordedCalls> {
  const changed = new Set<string>();
  const tutors = new Set([...manifest.plans, ...(manifest.formerPlans ?? [])].flatMap((plan) => plan.tutors));
  let previous = 0;
  const calls = await RecordedCalls.read(folder, (call, line, isOld) => {
    const report = (fault: string): void => findings.fault("reply", `${RUN_FILES.calls}, line ${line}: ${fault}`);
    const isIntact = !isOld && call.checksum === checksumOf(call);
    if (!isOld && !isIntact) report(`${describeCall(call)} was edited or added`);
    const number = isIntact ? (call.number as number) : previous + 1;
    if (number > previous + 1) report(`calls lost or moved from before this line: ${number - previous - 1}`);
    else if (number <= previous) report(`call number ${number} is repeated or out of order`);
    previous = Math.max(previous, number);
    if (isIntact && call.fingerprints) {
      const now = fingerprintsOf(manifest, call.role, call.model);
      for (const [name, hash] of Object.entries(call.fingerprints)) if (now[name] !== hash) changed.add(name);
    }
    if (call.role === "tutor" && !call.failure && !tutors.has(call.model)) changed.add(`plan for ${call.model}`);
  });
  for (const name of changed) findings.fault("manifest", `${RUN_FILES.manifest}: the ${name} was edited or removed`);
  return calls;
}

/** The episodes that have a result. Reports those that lack one, and results that no plan asks for. */
export function checkResults(run: Run, lines: ResultLine[], findings: Findings): StoredEpisode[] {
  const { episodes, unplanned } = storedEpisodes(run, lines);
  const whole = new Set<unknown>();
  for (const episode of episodes) {
    const [{ planned, row }, scorers] = [episode, scorersOf(episode)];
    const stray = scorers.find((scorer) => !planned.scorers.includes(scorer));
    if (stray) findings.fault("row", `${describeEpisode(planned)}: its scorer ${stray} is in no plan`);
    // Another tool may have scored only some rows with a scorer.
    if (run.manifest.imported || planned.scorers.every((scorer) => scorers.includes(scorer))) whole.add(row);
  }
  if (whole.size < run.rows.length) {
    const unfinished = [...episodesIn(run.manifest.plans)].filter((_, index) => !whole.has(run.rows[index]));
    const named = unfinished.slice(0, ROWS_NAMED).map(describeEpisode).join("; ");
    const cause = `The run is unfinished, or ${RUN_FILES.results} has lost lines`;
    const count = `${unfinished.length} of ${run.rows.length}`;
    findings.fault("row", `rows without a whole result: ${count}, starting with ${named}. ${cause}`);
  }
  for (const result of unplanned.filter(({ missing }) => !missing)) {
    findings.fault("row", `${RUN_FILES.results}, line ${result.line}: ${describeEpisode(result)} is in no plan`);
  }
  const dropped = unplanned.filter(({ missing }) => missing).length;
  if (dropped > 0) {
    findings.takenAsRecorded.push(`Failed episodes that are in no plan, as a mistyped model leaves: ${dropped}.`);
  }
  return episodes;
}
