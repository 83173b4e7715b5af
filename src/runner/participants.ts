import type { Benchmark, Policy } from "../definition/benchmark.js";
import { type Manifest, RECORDED_MODEL, type RecordedModel, type Role } from "../definition/run.js";
import type { Participant } from "../models/call.js";
import { identityOf, type ModelSpec, resolveSpec } from "../models/spec.js";
import { InputError } from "../support/errors.js";
import { listOf } from "../support/validate.js";
import type { RunOptions } from "./options.js";
import { NO_MODEL, readTutor, type Tutor } from "./policies.js";
import { readWrittenReplies, WRITTEN, type WrittenReplies } from "./written-replies.js";

/** The participants in one role. Throws an `InputError` for a bad setting or a repeated label. */
export function participantsIn(role: Role, specs: readonly ModelSpec[]): Participant[] {
  const participants: Participant[] = [];
  for (const spec of specs.map(resolveSpec)) {
    if (participants.some((participant) => participant.spec.label === spec.label)) {
      throw new InputError(`${role} ${spec.label} is named twice; tell them apart with ,label=NAME`);
    }
    participants.push({ role, spec });
  }
  return participants;
}

/** The models that a run already has in a role, to use again. */
export function recordedSpecs(role: Role, models: Record<string, RecordedModel>): ModelSpec[] {
  return Object.entries(models).map(([label, { weights, simulated, ownEndpoint, ...spec }]) => {
    if (ownEndpoint || spec.model === "function") {
      throw new InputError(`name this run's ${role}, ${label}, again: a run stores no endpoints or functions`);
    }
    return { ...spec, label };
  });
}

export function identities(participants: readonly Participant[], role: Role): Record<string, RecordedModel> {
  const inRole = participants.filter((participant) => participant.role === role);
  return Object.fromEntries(inRole.map(({ spec }) => [spec.label, identityOf(spec)]));
}

/** The models of a job, with each role that the options leave out filled from the run or by its default. */
export async function chooseModels(
  benchmark: Benchmark,
  options: RunOptions,
  held: Manifest | undefined,
  inData: Record<string, RecordedModel> = {},
): Promise<{
  participants: Participant[];
  tutors: Record<string, RecordedModel>;
  policies: Map<string, Policy>;
  written: WrittenReplies[];
}> {
  const { roles = [], modelFreeTutors = {} } = benchmark;
  const given = listOf(options.tutor) ?? [];
  if (given.length === 0 && Object.keys(inData).length === 0) {
    const known = Object.keys(held?.models.tutor ?? {}).join(", ");
    const hint = known
      ? `since only those named play. This run has ${known}`
      : 'such as "openai:gpt-5.5", or "local:" for no key';
    throw new InputError(`name a tutor with \`tutor\`, ${hint}`);
  }
  // A tutor that is in the data plays whether or not it is named. The name of a model means the model.
  const specs = given.filter((spec) => typeof spec !== "string" || spec.includes(":") || !Object.hasOwn(inData, spec));
  const modelFree: Record<string, RecordedModel> = {};
  const named: Tutor[] = [];
  const written: WrittenReplies[] = [];
  for (const spec of specs) {
    const table = typeof spec === "string" ? await readWrittenReplies(spec, benchmark) : undefined;
    const name = typeof spec === "string" ? spec.toLowerCase() : "";
    if (table) written.push(...table);
    else if (!Object.hasOwn(modelFreeTutors, name)) named.push(await readTutor(spec, benchmark));
    else modelFree[name] = { model: name, simulated: modelFreeTutors[name]?.simulated };
  }
  // A deployed tutor follows its own instructions, so it can play no other part.
  const firstModel = named.find(({ model }) => model && !resolveSpec(model).deployed)?.model;
  const earlier = Object.entries(held?.models.tutor ?? {}).flatMap(([label, { model, policy }]) =>
    [NO_MODEL, WRITTEN, RECORDED_MODEL].includes(model) || Object.hasOwn(modelFreeTutors, label)
      ? []
      : { label, model, hasPolicy: Boolean(policy) },
  );
  const current = named.flatMap(({ model, policy }) => {
    const spec = model && resolveSpec(model);
    return spec
      ? { label: policy?.label ?? spec.label, model: identityOf(spec).model, hasPolicy: Boolean(policy) }
      : [];
  });
  const modelTutors = [...new Map([...earlier, ...current].map((tutor) => [tutor.label, tutor])).values()];
  const addsRival = countModels(modelTutors) > Math.max(1, countModels(earlier));
  const namedJudges = listOf(options.judge)?.map((spec) => resolveSpec(spec).label) ?? [];
  const specsFor = (role: "judge" | "student", fallback: ModelSpec | undefined): ModelSpec[] => {
    const given = listOf(options[role]);
    if (!roles.includes(role)) {
      if (given) throw new InputError(`this benchmark has no ${role}; leave out \`${role}\``);
      return [];
    }
    const recorded = held?.models[role] ?? {};
    if (role === "judge" && !given && Object.keys(recorded).length === 0) {
      if (benchmark.optionalJudge) return [];
      const why = fallback ? ". A tutor may favour itself, so it is its own judge only if you name it there too" : "";
      throw new InputError(`name a judge with \`judge\`${why}`);
    }
    if (addsRival && !given) {
      const labels = listOf(Object.keys(recorded)) ?? (fallback ? [resolveSpec(fallback).label] : []);
      refuseTutorByDefault(
        role,
        labels.filter((label) => !namedJudges.includes(label)),
        modelTutors,
      );
    }
    // A run stores no endpoint, so a role that the tutor or judge has filled is filled by it again.
    const fellBack = fallback && Object.keys(recorded).join() === resolveSpec(fallback).label;
    const needsNaming = Object.values(recorded).some(({ ownEndpoint, model }) => ownEndpoint || model === "function");
    const chosen =
      given ?? (fellBack && needsNaming ? [fallback] : listOf(recordedSpecs(role, recorded))) ?? listOf(fallback);
    if (!chosen) throw new InputError(`name a ${role} with \`${role}\``);
    return chosen;
  };
  const judges = specsFor("judge", firstModel);
  const students = specsFor("student", judges[0] ?? firstModel);
  const called = named.flatMap(({ model, policy }) =>
    model && policy ? { ...resolveSpec(model), label: policy.label } : (model ?? []),
  );
  const participants = [
    participantsIn("tutor", called),
    participantsIn("judge", judges),
    participantsIn("student", students),
  ];
  const tutors = { ...identities(participants.flat(), "tutor"), ...modelFree };
  const policies = new Map<string, Policy>();
  for (const { model, policy, fileHash, codeHash } of named) {
    const hashes = { ...(fileHash && { fileHash }), ...(codeHash && { codeHash }) };
    if (model && !policy) Object.assign(tutors[resolveSpec(model).label] as RecordedModel, hashes);
    if (!policy) continue;
    const { label, play, recorded } = policy;
    if (!model && label in tutors) throw new InputError(`tutor ${label} is named twice; give each its own label`);
    tutors[label] = { model: NO_MODEL, ...tutors[label], ...recorded, ...hashes };
    policies.set(label, play);
  }
  for (const { label } of written) {
    if (label in tutors) throw new InputError(`tutor ${label} is named twice; tell them apart with ,label=NAME`);
    tutors[label] = { model: WRITTEN };
  }
  const taken = Object.keys(tutors).find((label) => Object.hasOwn(inData, label));
  if (taken)
    throw new InputError(`the data has a tutor named ${taken} too; give this one another name with ,label=NAME`);
  return { participants: participants.flat(), tutors, policies, written };
}

type ModelTutor = { label: string; model: string; hasPolicy: boolean };

/** A policy that asks the same model as another tutor is no further model. */
function countModels(tutors: ModelTutor[]): number {
  const plain = tutors.filter(({ hasPolicy, model }) => !hasPolicy || model === "function");
  const others = tutors.filter(({ model }) => !plain.some((tutor) => tutor.model === model));
  return plain.length + new Set(others.map(({ model }) => model)).size;
}

/**
 * A tutor that is also the judge or the student meets itself where the other tutors meet a stranger. So when a run
 * comes to have several model tutors, none of them takes another role unless the user names it.
 */
function refuseTutorByDefault(role: "judge" | "student", labels: string[], tutors: ModelTutor[]): void {
  const own = labels.find((label) =>
    tutors.some((tutor) => tutor.label === label || tutor.label.startsWith(`${label} (`)),
  );
  if (!own) return;
  const remedy = role === "judge" ? "Name a judge with `judge`" : "Name the student with `student`";
  throw new InputError(
    `with several model tutors, ${own} cannot be their ${role} by default, as it may favour itself. ${remedy}`,
  );
}
