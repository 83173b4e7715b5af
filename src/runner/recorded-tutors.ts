// Tutors whose words are in the data, so that they are played with no model and without being named.
import type { Benchmark } from "../definition/benchmark.js";
import { type Condition, type Manifest, type Plan, RECORDED_MODEL, type RecordedModel } from "../definition/run.js";
import { union } from "../store/plan.js";
import { groupBy } from "../support/collections.js";

/** The items at which one tutor is recorded, under one prompt if the data names any. */
export type Recording = { tutor: string; prompt: string | undefined; items: string[] };

export function recordingsIn({ recordedTutors }: Benchmark, items: readonly { id: string }[]): Recording[] {
  if (!recordedTutors) return [];
  const found = new Map<string, Recording>();
  for (const item of items) {
    for (const { tutor, prompt } of recordedTutors(item)) {
      const key = prompt === undefined ? tutor : `${tutor}\n${prompt}`;
      if (!found.has(key)) found.set(key, { tutor, prompt, items: [] });
      found.get(key)?.items.push(item.id);
    }
  }
  return [...found.values()];
}

/** How a manifest lists these tutors. */
export function recordedModels(recordings: readonly Recording[]): Record<string, RecordedModel> {
  return Object.fromEntries(
    Array.from(
      groupBy(recordings, ({ tutor }) => tutor),
      ([tutor, own]) => [
        tutor,
        { model: RECORDED_MODEL, ...(own.every(({ prompt }) => prompt === undefined) && { ignoresConditions: true }) },
      ],
    ),
  );
}

/** A run's plans for the tutors that were asked. Only those say what a later command leaves unsaid. */
export function askedPlans({ plans, models }: Manifest): Plan[] {
  return plans.filter(({ tutors }) => tutors.some((label) => models.tutor[label]?.model !== RECORDED_MODEL));
}

/**
 * The plans that set the recorded tutors beside those of `plan`. A tutor with no prompt of its own stands in every
 * condition, so that all the others are paired with it.
 */
export function recordedPlans(recordings: readonly Recording[], plan: Plan): Plan[] {
  const prompts = recordings.flatMap(({ prompt }): Condition[] => (prompt === undefined ? [] : [{ prompt }]));
  const all = union(prompts, plan.tutors.length > 0 || prompts.length === 0 ? plan.conditions : []);
  return recordings.map(({ tutor, prompt, items }) => ({
    ...plan,
    items,
    tutors: [tutor],
    conditions: prompt === undefined ? all : [{ prompt }],
    repeats: plan.tutors.length > 0 ? plan.repeats : 1,
  }));
}
