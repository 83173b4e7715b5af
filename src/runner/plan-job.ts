import { basename } from "node:path";
import { type Benchmark, metricsUnder, type Policy, type Prepared, settingsOf } from "../definition/benchmark.js";
import { readReplacements } from "../definition/prompts.js";
import { type Manifest, type Plan, RECORDED_MODEL, type Row, type StoredItem } from "../definition/run.js";
import type { Participant } from "../models/call.js";
import { FORMAT_VERSION, hasRunFile } from "../store/files.js";
import { changedCode, incompatibleRun, readManifest, readManifestIfUsed } from "../store/manifest.js";
import { type PlannedEpisode, plannedItems, type Sampling, sampleItems, union } from "../store/plan.js";
import { loadRun } from "../store/read-run.js";
import type { RunFolder } from "../store/run-folder.js";
import { StandingFailures } from "../store/standing-failures.js";
import { InputError } from "../support/errors.js";
import { soughtAt } from "../support/not-found.js";
import { listOf } from "../support/validate.js";
import { type Loaded, loadItems, stillSkipped, stratumIn, toStoredItems } from "./items.js";
import { extendJudgedSample } from "./judged-sample.js";
import { checkRunOptions, chosenScorers, configure, type RunOptions } from "./options.js";
import { chooseModels, identities } from "./participants.js";
import { askedPlans, recordedModels, recordedPlans, recordingsIn } from "./recorded-tutors.js";
import { conditionsWith, readTutorPrompts } from "./tutor-prompts.js";
import { earlierWork, type IsUnwanted, unwantedBy, withdrawFrom } from "./withdraw.js";
import { withReplies } from "./written-replies.js";

const STARTER = "starter";

/** Work to add to a run folder. */
export type Job = {
  benchmark: Benchmark;
  out: string;
  requested: Manifest;
  items: StoredItem[];
  /** Items as their file has them now. The run takes over the columns of those that it holds. */
  described?: StoredItem[];
  /** The models that may be called. Any other role is answered from the journal alone. */
  participants: Participant[];
  policies?: Map<string, Policy>;
  /** The run's episodes to withdraw, unless they have a result. */
  isUnwanted?: IsUnwanted;
  /** Records that stand in for the first stage's. */
  prepared?: Prepared[];
  recorded?: (episode: PlannedEpisode) => Row | undefined;
  /** Runs once the folder is locked and the job is known to fit it. */
  beforePlay?: (folder: RunFolder) => Promise<void>;
};

/** The manifest of a run that has nothing in it yet. */
export function blankManifest(benchmark: Benchmark): Manifest {
  return {
    formatVersion: FORMAT_VERSION,
    benchmark: benchmark.name,
    seed: 1,
    data: [],
    dataHash: "",
    unit: benchmark.unit ?? "item",
    settings: benchmark.settings ?? {},
    prompts: benchmark.prompts ?? {},
    models: { tutor: {}, student: {}, judge: {} },
    metrics: benchmark.metrics,
    plans: [],
  };
}

/** The work that these options ask for. It writes nothing and needs no key. */
export async function planJob(benchmark: Benchmark, options: RunOptions): Promise<Job> {
  checkRunOptions(benchmark, options);
  const { out, data, scorer, limit, repeats, seed: chosenSeed } = options;
  const replacements = await readReplacements(benchmark.prompts ?? {}, options, benchmark.promptPack);
  const held = await readManifestIfUsed(out);
  if (held && held.benchmark !== benchmark.name) throw incompatibleRun(`${out} holds a run of ${held.benchmark}`);
  if (held?.imported) throw incompatibleRun(`${out} holds results from ${held.imported.from}`);
  const configuration = await configure(benchmark, options, held?.settings);
  const tutorPrompts = await readTutorPrompts(benchmark, listOf(options.tutorPrompt));
  const blank = blankManifest(benchmark);
  const seed = chosenSeed ?? held?.seed ?? blank.seed;
  const settings = { ...settingsOf(benchmark, held), ...configuration.settings };

  // Starter items must never slip into a study just because `data` was left out.
  const keepsItems = data === undefined && held !== undefined && held.data.some((name) => name !== STARTER);
  if (keepsItems && configuration.loadItems) throw new InputError("these options choose items, so give `data` too");
  const loaded: Loaded = keepsItems
    ? { items: (await loadRun(out)).items.map(asRead), ids: plannedItems(held.plans), skipped: [] }
    : await loadItems(
        { ...benchmark, loadItems: configuration.loadItems ?? benchmark.loadItems },
        data,
        settings,
      ).catch(soughtAt(data));
  const { items: available, ids: atHand } = loaded;
  // A run that has no reply yet binds nobody, but forgetting its limit must not make it grow either.
  const unbound = held || !hasRunFile(out, "manifest") ? undefined : await readManifest(out);
  const previous = held ?? (unbound?.benchmark === benchmark.name ? unbound : undefined);
  const limiting = { limit, earlier: previous, areHeld: keepsItems, seed, stratumOf: stratumIn(benchmark) };
  const judged = plannedItems(benchmark.optionalJudge && held?.plans.filter(({ judges }) => judges.length > 0));
  const asksTutor =
    options.tutor !== undefined ||
    Object.values(held?.models.tutor ?? {}).some(({ model }) => model !== RECORDED_MODEL);
  const { items, kept } = applyLimit(available, { ...limiting, judged, asksTutor });

  const allRecorded = recordingsIn(benchmark, available);
  const recorded = items.length === available.length ? allRecorded : recordingsIn(benchmark, items);
  const inData = recordedModels(allRecorded);
  const { participants, tutors, policies, written } = await chooseModels(benchmark, options, held, inData);
  await refuseInheritedFailures(out, previous, tutors);
  const models = {
    tutor: { ...inData, ...tutors },
    student: identities(participants, "student"),
    judge: identities(participants, "judge"),
  };
  const earlier = held && listOf(askedPlans(held));
  const isUnjudged = benchmark.optionalJudge && Object.keys(models.judge).length === 0;
  for (const name of (isUnjudged && benchmark.optionalJudge?.settings) || []) {
    if (configuration.settings?.[name] !== undefined)
      throw new InputError(`\`${name}\` needs a judge; name one with \`judge\``);
    delete settings[name];
  }
  const heldScorers = (benchmark.optionalJudge ? held?.plans.filter(({ judges }) => judges.length > 0) : earlier) ?? [];
  // In a plan of people, a repeat is another participant.
  const isOfModels = ({ tutors }: Plan): boolean => tutors.some((label) => !held?.models.tutor[label]?.unit);
  const plan: Plan = {
    items: items.map(({ id }) => id),
    tutors: Object.keys(tutors),
    judges: Object.keys(models.judge),
    conditions: conditionsWith(benchmark, tutorPrompts.names, {
      chosen: configuration.conditions,
      held: earlier?.flatMap(({ conditions }) => conditions),
    }),
    repeats:
      repeats ?? held?.repeats ?? Math.max(1, ...(earlier ?? []).filter(isOfModels).map((other) => other.repeats)),
    scorers: isUnjudged
      ? []
      : union(
          chosenScorers(benchmark, scorer) ??
            listOf(heldScorers)?.flatMap(({ scorers }) => scorers) ??
            benchmark.scorers ??
            [],
        ),
  };
  const asksNoTutor = Object.keys(tutors).every((label) => Object.hasOwn(benchmark.modelFreeTutors ?? {}, label));
  if (asksNoTutor && tutorPrompts.names.length > 0 && !benchmark.tutorPrompt?.condition) {
    throw new InputError("no tutor of this run reads a prompt; leave out `tutorPrompt`");
  }
  const asked = [...recordedPlans(recorded, plan), ...(plan.tutors.length > 0 ? [plan] : [])];
  const whole = {
    ...plan,
    tutors: Object.keys(models.tutor),
    conditions: union(...asked.map((own) => own.conditions)),
  };
  // What needs no call is measured everywhere, and the limit is the judge's.
  if (plan.tutors.length === 0 && plan.judges.length > 0 && recorded !== allRecorded) {
    asked.unshift(...recordedPlans(allRecorded, { ...plan, judges: [], scorers: [] }));
  }
  const isUnwanted = unwantedBy(options, { plan: whole, atHand, held });
  const remaining = held && (await withdrawFrom(out, held, isUnwanted));
  // Rows beyond the limit stay in the run, so those of them that failed are tried again too.
  const plans = [...asked, ...earlierWork(remaining?.plans ?? [], whole, atHand)];
  const dataName = data === undefined ? STARTER : basename(data);
  const requested: Manifest = {
    ...blank,
    seed,
    unit: (benchmark.unitOf && (benchmark.unitOf(items) ?? held?.unit)) ?? blank.unit,
    data: keepsItems ? [] : [dataName],
    leftOut: loaded.leftOut ? { ...held?.leftOut, [dataName]: loaded.leftOut } : held?.leftOut,
    skipped: stillSkipped(held, loaded),
    settings,
    prompts: { ...blank.prompts, ...held?.prompts, ...replacements, ...configuration.prompts, ...tutorPrompts.texts },
    models,
    metrics: metricsUnder(benchmark, { settings, models }),
    plans,
    ...kept,
    repeats: repeats ?? held?.repeats,
  };
  const [planned, inRun] = [plannedItems(plans), plannedItems(held?.plans)];
  const stored = toStoredItems(
    benchmark,
    available.filter(({ id }) => planned.has(id) || inRun.has(id)),
  );
  for (const table of written) {
    table.texts =
      (await configuration.adaptReplies?.(table.texts, { data, areHeld: keepsItems, settings })) ?? table.texts;
  }
  const described = await withReplies(stored, written, { out, held, plan, atHand, onNotice: options.onNotice });
  return {
    benchmark,
    out,
    requested,
    items: held ? described.filter(({ id }) => planned.has(id)) : described,
    described,
    participants,
    policies,
    isUnwanted,
    prepared: configuration.prepared,
  };
}

/** A tutor with no usable reply may be mended under its label, unless its failures would stand for the new code's. */
async function refuseInheritedFailures(
  out: string,
  earlier: Manifest | undefined,
  tutors: Manifest["models"]["tutor"],
): Promise<void> {
  for (const [label, { codeHash, fileHash }] of Object.entries(tutors)) {
    const was = earlier?.models.tutor[label];
    // Another `fileHash` gives the calls other keys.
    const isChanged = was?.codeHash !== undefined && was.codeHash !== codeHash && was.fileHash === fileHash;
    if (isChanged && (await StandingFailures.read(out)).standsFor(label)) throw changedCode("tutor", label);
  }
}

type Item = { id: string };

const asRead = ({ item, columns }: StoredItem): Item => ({
  ...(item as Item),
  ...(columns && { otherColumns: columns }),
});

type Limiting = Sampling<Item> & {
  limit: RunOptions["limit"];
  /** The manifest that the folder has. */
  earlier: Manifest | undefined;
  /** Whether the items are the run's own, and not a file's. */
  areHeld: boolean;
  /** The items that an optional judge was given. The run may hold others, which it only measures. */
  judged: ReadonlySet<string>;
  /** Whether some tutor is not recorded. If none is, the limit is the judge's alone. */
  asksTutor: boolean;
};

/** The items to play under the limit that the user gave, or else under the run's, and what the run keeps of it. */
function applyLimit(
  available: Item[],
  { limit: given, earlier, areHeld, judged, asksTutor, ...sampling }: Limiting,
): { items: Item[]; kept: Pick<Manifest, "limit" | "beyondLimit"> } {
  const held = plannedItems(earlier?.plans);
  const beyond = new Set(earlier?.beyondLimit);
  const own = available.filter(({ id }) => held.has(id));
  const isHeld = (items: Item[]): boolean => items.length === own.length && items.every(({ id }) => held.has(id));
  const sample = (limit: number): Item[] => {
    // The oldest runs rounded every stratum's share to the nearest item, and keep the sample that they drew.
    const former = limit === own.length && sampleItems(available, { limit, ...sampling, fewStrata: Infinity });
    return former && isHeld(former) ? former : sampleItems(available, { limit, ...sampling });
  };
  // They record no limit either, but one shows in their holding exactly a sample.
  const evidentLimit = (): number | null =>
    own.length > 0 && own.length < available.length && isHeld(sample(own.length)) ? own.length : null;
  const limit = given === "all" ? null : (given ?? earlier?.limit);
  if (areHeld && limit === earlier?.limit) {
    const items = available.filter(({ id }) => !beyond.has(id) && (!limit || judged.size === 0 || judged.has(id)));
    return { items, kept: { limit, beyondLimit: earlier?.beyondLimit } };
  }
  const extended =
    !asksTutor &&
    earlier?.limit &&
    extendJudgedSample(available, { held, judged, limit: earlier.limit }, { limit: limit ?? Infinity, ...sampling });
  if (extended) {
    const kept = { limit: Math.max(limit ?? 0, earlier.limit ?? 0), beyondLimit: earlier.beyondLimit };
    return { items: extended.filter(({ id }) => !beyond.has(id)), kept };
  }
  const size = limit === undefined ? evidentLimit() : limit;
  const items = size === null ? available : sample(size);
  for (const { id } of own) beyond.add(id);
  for (const { id } of items) beyond.delete(id);
  return { items, kept: { limit: size, beyondLimit: beyond.size > 0 ? [...beyond] : undefined } };
}
