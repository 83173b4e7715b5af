import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, sep } from "node:path";
import { z } from "zod";
import type { Benchmark, Run } from "../../../definition/benchmark.js";
import type { Manifest, Plan } from "../../../definition/run.js";
import type { ModelSpec } from "../../../models/spec.js";
import { runJob } from "../../../runner/execute.js";
import { executionOptions } from "../../../runner/options.js";
import { identities, participantsIn, recordedSpecs } from "../../../runner/participants.js";
import { NO_MODEL } from "../../../runner/policies.js";
import { incompatibleRun } from "../../../store/manifest.js";
import { union } from "../../../store/plan.js";
import { groupBy } from "../../../support/collections.js";
import { InputError } from "../../../support/errors.js";
import { listOf, oneOrMore, option, readOptions, required, textOr } from "../../../support/validate.js";
import { realPlace, writeFolder } from "../../../support/write-whole.js";
import { intbench } from "../benchmark.js";
import { type IntBenchRun, openIntBench } from "../episode/pool.js";
import type { TeacherPolicy } from "../episode/teacher.js";
import { STUDY_CONDITIONS } from "./format.js";
import { readStudy, type Study } from "./study.js";

export const scoreStudyOptions = z.object({
  /** The run that the study was made from. It is left as it is. */
  run: required(z.string().min(1), "the run that the study was made from", "dir"),
  /** Gets a copy of that run with the participants' rows added. If it exists, it is resumed or extended. */
  out: required(
    z.string().min(1),
    "gets a copy of that run with the participants' rows; the same command resumes",
    "dir",
  ),
  label: option(z.string(), "the participants' name as a tutor (default: human)"),
  /** Default: the run's own. A run stores no endpoints or functions, so name such models again. */
  student: option(textOr<ModelSpec>(), "the run's student, if it needs naming again", "model"),
  judge: option(oneOrMore(textOr<ModelSpec>()), "the judge (default: the run's)", "model"),
  ...executionOptions.shape,
});

/** Options of `scoreStudy`. */
export type ScoreStudyOptions = z.input<typeof scoreStudyOptions>;

type HumanDecision = { participant: string; message: string | null; position?: number };
/** The decisions on an item in a condition, in the order in which their authors finished. An index is a repeat. */
type DecisionsOn = (item: string, condition: string) => HumanDecision[];

/**
 * Puts the counted participants' messages through the run's own student, judges and scorers, and gives the run with
 * their rows beside the models'. The participant is their independent unit. It can be called again as more finish.
 * Throws an `InputError` if the run has other traces than the participants saw, or holds someone since excluded.
 *
 * @example await scoreStudy("studies/first", { run: "runs/models", out: "runs/with-people" })
 */
export async function scoreStudy(folder: string, options: ScoreStudyOptions): Promise<Run> {
  readOptions(options, scoreStudyOptions);
  const { out, label = "human" } = options;
  if ((realPlace(out) + sep).startsWith(realPlace(options.run) + sep)) {
    throw new InputError("`out` is the run or is inside the run, which is left as it is; choose another", {
      path: out,
    });
  }
  const study = await readStudy(folder);
  if (study.counted().length === 0) throw new InputError("nobody has finished the study yet", { path: folder });
  const decisionsOn = decisionsOf(study);
  const isNew = !existsSync(out);
  const run = await openIntBench(isNew ? options.run : out);
  checkFit(run, study, label, decisionsOn);

  const { manifest } = run;
  const inRole = (role: "judge" | "student"): ReturnType<typeof participantsIn> =>
    participantsIn(role, listOf(options[role]) ?? recordedSpecs(role, manifest.models[role]));
  const participants = [...inRole("judge"), ...inRole("student")];
  const { id, simulated, items } = study.design;
  const people = { model: NO_MODEL, policy: `study:${id}`, unit: "participant", ...(simulated && { simulated }) };
  const models = {
    tutor: { [label]: people },
    judge: identities(participants, "judge"),
    student: identities(participants, "student"),
  };
  const scorers = union(...manifest.plans.map((plan) => plan.scorers));
  // A place that is still open is no missing value, so each item gets as many repeats as it has responses.
  const plans = STUDY_CONDITIONS.flatMap((condition) =>
    [...groupBy(items, (item) => decisionsOn(item.id, condition).length)].flatMap(([repeats, alike]): Plan[] => {
      const who = { tutors: [label], judges: Object.keys(models.judge), conditions: [{ condition }] };
      return repeats === 0 ? [] : [{ items: alike.map((item) => item.id), ...who, repeats, scorers }];
    }),
  );
  const requested: Manifest = { ...manifest, models, plans };
  const policy: TeacherPolicy = ({ problem, condition, repeat, trace }) => {
    if (trace !== items.find((item) => item.id === problem.id)?.trace) throw otherTrace(problem.id, out);
    return decisionsOn(problem.id, condition)[repeat] as HumanDecision;
  };
  if (isNew) await copyRun(options.run, out);
  const benchmark = intbench as unknown as Benchmark;
  return runJob(
    { benchmark, out, requested, items: run.items, participants, policies: new Map([[label, policy]]) },
    options,
  );
}

function decisionsOf(study: Study): DecisionsOn {
  const all = study
    .counted()
    .flatMap(({ pseudonym, condition, responses }) =>
      responses.map((response) => ({ pseudonym, condition, response })),
    );
  const cells = groupBy(all, ({ condition, response }) => `${condition} ${response.item}`);
  return (item, condition) =>
    (cells.get(`${condition} ${item}`) ?? []).map(({ pseudonym, response: { message, position } }) => ({
      participant: pseudonym,
      message,
      position: position ?? undefined,
    }));
}

function otherTrace(item: string, path: string): InputError {
  const remedy = "give the run that the study was made from";
  return new InputError(`this run lacks the trace of ${item} that participants saw; ${remedy}`, { path });
}

function checkFit({ folder, manifest, rows }: IntBenchRun, { design }: Study, label: string, on: DecisionsOn): void {
  const traces = new Map(rows.flatMap(({ item, trace }) => (trace ? [[item, trace]] : [])));
  const stranger = design.items.find(({ id, trace }) => traces.get(id) !== trace);
  if (stranger) throw otherTrace(stranger.id, folder);
  for (const [tutor, { policy }] of Object.entries(manifest.models.tutor)) {
    const isThisStudy = policy === `study:${design.id}`;
    if (isThisStudy && tutor !== label)
      throw new InputError(`the study is already in this run, with the \`label\` "${tutor}"`);
    if (!isThisStudy && tutor === label) throw new InputError(`this run has another "${label}"; choose a \`label\``);
  }
  for (const { tutor, item, condition, repeat, participant } of rows) {
    const expected = tutor === label && on(item, condition as string)[repeat];
    if (expected === undefined || (expected && participant && expected.participant !== participant)) {
      throw incompatibleRun(`participants were excluded after ${folder} was scored`);
    }
  }
}

/** A kill leaves the whole copy or none. */
async function copyRun(source: string, out: string): Promise<void> {
  const filter = (path: string): boolean => !/^lock-[0-9a-f]{8}-\d+$/.test(basename(path));
  await writeFolder(out, (draft) => cp(source, draft, { recursive: true, dereference: true, filter }));
}
