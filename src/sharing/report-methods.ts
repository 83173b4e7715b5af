import type { Question } from "../analysis/question.js";
import type { ItemsOption, Run } from "../definition/benchmark.js";
import { describeLeftOut, RECORDED_MODEL, type RecordedModel, ROLES, type Role } from "../definition/run.js";
import { intervalName } from "../figures/provenance.js";
import { distinct } from "../figures/text.js";
import { type ModelRef, modelRef } from "../models/model.js";
import { NO_MODEL } from "../runner/policies.js";
import { askedPlans } from "../runner/recorded-tutors.js";
import { WRITTEN } from "../runner/written-replies.js";
import type { Estimate } from "../stats/estimate.js";
import { methodsSentence } from "../stats/methods.js";
import { callsIn } from "../store/files.js";
import { plannedItems } from "../store/plan.js";
import { groupBy } from "../support/collections.js";
import { COPY_WITHOUT_TEXT } from "./remove-text.js";
import { departures } from "./verify/verify-run.js";

const KINDS: Record<string, string> = {
  function: "a function",
  [WRITTEN]: "replies written elsewhere",
  [RECORDED_MODEL]: "as the data records it",
};
const list = (parts: readonly string[]): string => new Intl.ListFormat("en-GB").format(parts);
const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
const pairs = (values: object): string[] =>
  Object.entries(values).map(([name, value]) => `${name} ${JSON.stringify(value)}`);

/** A methods paragraph that says only what the manifest, the journal and the estimates themselves record. */
export async function methodsParagraph(run: Run, estimates: Estimate[], contrasts: Estimate[]): Promise<string> {
  const missing = run.rows.filter((row) => row.missing !== null).length;
  return [
    ...describeDesign(run),
    ...(await describeModels(run)),
    ...describeSettings(run),
    ...describeStatistics(estimates, contrasts),
    ...[methodsSentence([...estimates, ...contrasts])].filter(Boolean),
    missing === 0
      ? `None of the ${counted(run.rows.length, "row")} is missing.`
      : `Of ${counted(run.rows.length, "row")}, ${missing} lacked some or all of their outcome; an absent value was counted and never scored.`,
  ].join(" ");
}

/** Which rows a report's estimates rest on, if that is not the usual ones. */
export function describeQuestion({ where = {}, items }: Question & ItemsOption): string[] {
  const filters = Object.entries(where).map(([name, wanted]) =>
    typeof wanted === "function" ? `${name} passes a test` : `${name} is ${[wanted].flat().join(" or ")}`,
  );
  return [
    filters.length > 0 &&
      `Estimates use only the rows where ${list(filters)}. Methods, missing rows and usage describe the whole run.`,
    items === "all" && "Each tutor is scored on its own items.",
  ].filter((part) => typeof part === "string");
}

function describeDesign({ manifest, items, benchmark: definition }: Run): string[] {
  const { benchmark, data, dataHash, unit, plans, imported, skipped = [], withoutText } = manifest;
  const starter =
    definition && !definition.userDefined ? "tutorlab's model-written starter items" : "the benchmark's own items";
  const origin = list(data.map((name) => (name === "starter" ? starter : name)));
  const units = distinct(items.map(({ cluster }) => cluster)).length;
  const conditions = distinct(
    plans.flatMap((plan) => plan.conditions.map((condition) => Object.values(condition).join("/"))),
  );
  const scorers = distinct(plans.flatMap((plan) => plan.scorers));
  const judged = plannedItems(plans.filter(({ judges }) => judges.length > 0)).size;
  const repeats = distinct(plans.map((plan) => plan.repeats)).sort((a, b) => a - b);
  return [
    imported && imported.from !== COPY_WITHOUT_TEXT && `The episodes were imported from ${imported.from}.`,
    `The ${benchmark} benchmark was run on ${counted(items.length, "item")}${units === items.length ? "" : ` in ${counted(units, unit)}`}${origin && `, from ${origin}`} (data hash ${dataHash}).`,
    skipped.length > 0 && `Items left out as unreadable: ${skipped.length}.`,
    manifest.leftOut && `Not scored: ${describeLeftOut(manifest)}.`,
    conditions.some(Boolean) && `Conditions: ${list(conditions.filter(Boolean))}.`,
    scorers.length > 0 && `Scorers: ${list(scorers)}.`,
    `Samples of each episode: ${repeats.join(" or ")}.`,
    judged > 0 && judged < items.length && `The judge read ${judged} of the items.`,
    askedPlans(manifest).length > 1 &&
      "The run was built in several parts, so not every combination need have been run.",
    withoutText && "This copy of it holds no item text.",
  ].filter((part) => typeof part === "string");
}

const UNSUPPORTED = {
  temperature: "not sent the protocol's temperature",
  schema: "schemas in the prompt",
  system: "system message sent as the user's",
};

async function describeModels({ folder, manifest }: Run): Promise<string[]> {
  const served = new Map<ModelRef, Set<string>>();
  const unsupported = new Set<string>();
  for await (const { value } of callsIn(folder)) {
    const ref = modelRef(value.role, value.model);
    const names = served.get(ref) ?? new Set();
    served.set(ref, value.servedBy ? names.add(value.servedBy) : names);
    for (const feature of value.unsupported ?? []) unsupported.add(`${ref} ${feature}`);
  }
  const describe = (role: Role, label: string, recorded: RecordedModel): string => {
    const { model, policy, weights, simulated, ownEndpoint, unit, codeHash, ignoresConditions, ...sampling } = recorded;
    const ref = modelRef(role, label);
    const names = served.get(ref);
    const facts = [
      KINDS[model] ?? (model !== label && model !== NO_MODEL && model),
      policy && `policy ${policy}`,
      names?.size && `served as ${[...names].sort().join(" and ")}`,
      ownEndpoint && "at its own endpoint",
      weights && `weights ${weights}`,
      ...pairs(sampling),
      ...Object.entries(UNSUPPORTED).map(([feature, note]) => unsupported.has(`${ref} ${feature}`) && note),
      simulated && "simulated",
      !names && !manifest.imported && "no model call",
    ].filter(Boolean);
    return facts.length > 0 ? `${label} (${facts.join(", ")})` : label;
  };
  const sentences = ROLES.flatMap((role) => {
    const models = Object.entries(manifest.models[role]).map(([label, model]) => describe(role, label, model));
    return models.length === 0 ? [] : `The ${role}${models.length > 1 ? "s were" : " was"} ${list(models)}.`;
  });
  const defaults = "Sampling settings not stated here were the protocol's, or else the provider's defaults.";
  return served.size > 0 ? [...sentences, defaults] : sentences;
}

function describeSettings({ manifest, benchmark }: Run): string[] {
  const { settings, seed, imported } = manifest;
  const isForeign = imported && imported.from !== COPY_WITHOUT_TEXT;
  const stated = [...pairs(settings), ...(isForeign ? [] : [`seed ${seed}`])];
  const sentences = stated.length > 0 ? [`Settings: ${list(stated)}.`] : [];
  // A run with recorded tutors is of the user's own data, which has no leaderboard.
  if (!benchmark || benchmark.userDefined || benchmark.recordedTutors || isForeign) return sentences;
  const former = Object.entries(benchmark.formerSettings ?? {});
  if (former.some(([name, value]) => (settings[name] ?? value) === value)) {
    const origin = "those of tutorlab 0.2.0, or replacements that the run's manifest holds";
    return [...sentences, `The prompts were ${origin}, so the scores are not leaderboard entries.`];
  }
  const replaced = departures({ ...manifest, settings: {} }, benchmark);
  const except = replaced.length > 0 ? `, except for ${list(replaced)}` : "";
  return [...sentences, `The prompts were tutorlab's own${except}, so the scores are not leaderboard entries.`];
}

function describeStatistics(estimates: Estimate[], contrasts: Estimate[]): string[] {
  const byMethod = groupBy(
    estimates.filter(({ estimate }) => estimate !== null),
    ({ method }) => method,
  );
  const [main, ...others] = [...byMethod.values()].sort((a, b) => b.length - a.length);
  const methodOf = (rows: Estimate[]): string => {
    const kinds = distinct(rows.flatMap((row) => (row.interval && intervalName(row)) || []));
    return `${rows[0]?.method}${kinds.length > 0 ? ` (${list(kinds)})` : ""}`;
  };
  // A contrast's method is its interval, then its test.
  const steps = contrasts.filter(({ p }) => p !== undefined).map(({ method }) => method.split("; "));
  const [intervals, tests] = [0, 1].map((step) => distinct(steps.map((parts) => parts[step])).join(" or "));
  return [
    ...(main ? [`Method for ${others.length > 0 ? "most" : "all"} estimates: ${methodOf(main)}.`] : []),
    ...others.map((rows) => `For ${list(distinct(rows.map(({ metric }) => metric)))}: ${methodOf(rows)}.`),
    ...(steps.length > 0 ? [`For comparisons: ${intervals}; ${tests}.`] : []),
  ];
}
