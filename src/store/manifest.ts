import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Manifest, type Plan, ROLES, type Role } from "../definition/run.js";
import { explainFileError, InputError } from "../support/errors.js";
import { canonicalJson } from "../support/hash.js";
import { whereLooked } from "../support/not-found.js";
import { readJsonFile } from "../support/text-file.js";
import { validate } from "../support/validate.js";
import { replaceFile } from "../support/write-whole.js";
import {
  callsIn,
  FORMAT_VERSION,
  FORMAT_WITH_SHARED,
  hasRunFile,
  ROW_FILES,
  RUN_FILES,
  resultsIn,
  runFile,
} from "./files.js";
import { itemsOf, union } from "./plan.js";

const names = z.array(z.string());
const texts = z.record(z.string(), z.string());
const models = z.record(z.string(), z.looseObject({ model: z.string() }));
const manifestSchema = z.looseObject({
  benchmark: z.string(),
  seed: z.int(),
  data: names,
  unit: z.string(),
  settings: z.looseObject({}),
  prompts: texts,
  models: z.looseObject({ tutor: models, student: models, judge: models }),
  metrics: z.array(z.looseObject({ name: z.string(), value: z.string() })),
  plans: z.array(
    z.looseObject({
      items: names,
      tutors: names,
      judges: names,
      conditions: z.array(texts),
      repeats: z.int().positive(),
      scorers: names,
    }),
  ),
});

/** Throws an `InputError` if the folder is not a run that this release can read. */
export async function readManifest(folder: string): Promise<Manifest> {
  const path = runFile(folder, "manifest");
  if (!existsSync(path)) throw new InputError(whyNoRun(folder), { path: folder });
  const manifest = (await readJsonFile(path)) as Manifest;
  if (manifest?.formatVersion > FORMAT_WITH_SHARED) {
    throw new InputError(`the run has format ${manifest.formatVersion}; upgrade tutorlab to open it`, { path });
  }
  if (![FORMAT_VERSION, FORMAT_WITH_SHARED].includes(manifest?.formatVersion))
    throw new InputError("not the manifest of a tutorlab run", { path });
  validate(manifest, manifestSchema, { path });
  return manifest;
}

/** A run often arrives zipped, and unzips into a folder or two of its own. */
function whyNoRun(path: string): string {
  if (!existsSync(path)) return `no such folder. ${whereLooked(path)}`;
  if (/\.(zip|tar|t?gz|7z)$/i.test(path) && statSync(path).isFile())
    return "unpack it first, and name the run's folder";
  if (statSync(path).isFile()) return `this is a file; name the folder that holds the run's ${RUN_FILES.manifest}`;
  const children = foldersIn(path);
  // Only a folder with next to nothing else in it is worth a deeper look.
  const nested = [...children, ...(children.length <= 2 ? children.flatMap(foldersIn) : [])];
  const runs = nested.filter((folder) => hasRunFile(folder, "manifest") && hasRunFile(folder, "results"));
  const remedy = runs.length > 0 ? `. Name the run inside it: ${runs.slice(0, 5).join(" or ")}` : "";
  return `not a run folder: it has no ${RUN_FILES.manifest}${remedy}`;
}

function foldersIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
  } catch (error) {
    throw explainFileError(error, folder);
  }
}

/** The manifest of the run at `folder` if it holds any result. A run that holds none binds nobody to its settings. */
export async function readManifestIfUsed(folder: string): Promise<Manifest | undefined> {
  if (!hasRunFile(folder, "manifest")) {
    const inTheWay = ROW_FILES.find((file) => hasRunFile(folder, file));
    if (inTheWay)
      throw new InputError(`not a run folder, yet it has ${RUN_FILES[inTheWay]}; choose another`, { path: folder });
    return undefined;
  }
  const manifest = await readManifest(folder);
  for await (const { value } of callsIn(folder)) if (!value.failure) return manifest;
  for await (const { value } of resultsIn(folder)) if (!value.missing) return manifest;
  return undefined;
}

export function writeManifest(folder: string, manifest: Manifest): void {
  replaceFile(runFile(folder, "manifest"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Whether the run holds anything from the model with this role and label. */
type HasResults = (role: Role, label: string) => boolean;

/** The manifest of a run after adding `requested` to it. Throws an `InputError` if that would mix unlike results. */
export function extendManifest(existing: Manifest, requested: Manifest, hasResults: HasResults): Manifest {
  refuseChange("benchmark", existing.benchmark, requested.benchmark);
  refuseChange("seed", existing.seed, requested.seed);
  for (const [name, value] of Object.entries(requested.settings)) {
    refuseChange(`setting ${name}`, existing.settings[name] ?? value, value);
  }
  for (const [name, text] of Object.entries(requested.prompts)) {
    if ((existing.prompts[name] ?? text) !== text) throw incompatibleRun(`the prompt ${name} has changed`);
  }
  const students = [existing, requested].map(({ models }) => Object.keys(models.student)[0]);
  if (students[0] && hasResults("student", students[0]))
    refuseChange("student", students[0], students[1] ?? students[0]);
  const isNewStudent = students[1] && students[1] !== students[0];
  const models = { ...existing.models, student: isNewStudent ? {} : existing.models.student };
  for (const role of ROLES) {
    for (const [label, model] of Object.entries(requested.models[role])) {
      const { weights, ownEndpoint: before, codeHash, ...was } = models[role][label] ?? model;
      const { weights: _, ownEndpoint: after, codeHash: newCodeHash, ...is } = model;
      const binding = hasResults(role, label);
      if (binding && was.fileHash !== is.fileHash) {
        throw incompatibleRun(`the file of ${role} ${label} has changed`, ", or give the new version another label");
      }
      if (binding) refuseChange(`${role} ${label}`, was, is, role === "student" ? "" : ", or add it with ,label=NAME");
      if (binding && codeHash !== undefined && codeHash !== newCodeHash) throw changedCode(role, label);
      models[role] = { ...models[role], [label]: { ...model, ...(binding && weights && { weights }) } };
    }
  }
  const added = requested.plans.filter((plan) => !existing.plans.some((earlier) => covers(earlier, plan)));
  return {
    ...existing,
    data: union(existing.data, requested.data),
    skipped: requested.skipped,
    ...(requested.leftOut && { leftOut: requested.leftOut }),
    unit: existing.imported ? existing.unit : requested.unit,
    ...(requested.limit !== undefined && { limit: requested.limit, beyondLimit: requested.beyondLimit }),
    repeats: requested.repeats ?? existing.repeats,
    settings: { ...requested.settings, ...existing.settings },
    prompts: { ...requested.prompts, ...existing.prompts },
    metrics: requested.metrics,
    models,
    plans: [...existing.plans, ...added],
  };
}

/** The manifest without a model that never answered, such as a mistyped one. */
export function withoutModel(manifest: Manifest, role: Role, label: string): Manifest {
  const { [label]: _, ...others } = manifest.models[role];
  const plans = manifest.plans.flatMap((plan) => {
    const list = role === "tutor" ? "tutors" : "judges";
    if (role === "student" || !plan[list].includes(label)) return plan;
    return plan[list].length === 1 ? [] : { ...plan, [list]: plan[list].filter((other) => other !== label) };
  });
  return { ...manifest, models: { ...manifest.models, [role]: others }, plans };
}

export function incompatibleRun(change: string, alternative: string = ""): InputError {
  return new InputError(`${change}, and one run cannot mix unlike results. Use a new \`out\` folder${alternative}`);
}

export function changedCode(role: Role, label: string): InputError {
  return incompatibleRun(`the code of ${role} ${label} has changed`, ", or give the new version another label");
}

function refuseChange(what: string, was: unknown, is: unknown, alternative?: string): void {
  const [before, after] = [canonicalJson(was), canonicalJson(is)];
  if (before !== after) throw incompatibleRun(`this run's ${what} is ${before}, not ${after}`, alternative);
}

function covers(earlier: Plan, later: Plan): boolean {
  const lists = ["tutors", "judges", "conditions", "scorers"] as const;
  const holds = (list: (typeof lists)[number]): boolean =>
    union<unknown>(earlier[list], later[list]).length === earlier[list].length;
  const hasItem = (id: string): boolean => itemsOf(earlier).has(id);
  return earlier.repeats >= later.repeats && lists.every(holds) && later.items.every(hasItem);
}
