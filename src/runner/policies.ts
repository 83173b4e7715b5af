import { parse } from "node:path";
import type { Benchmark, Policy } from "../definition/benchmark.js";
import type { RecordedModel } from "../definition/run.js";
import type { ServiceSpec } from "../models/service.js";
import { type FunctionSpec, type ModelSpec, type ProviderSpec, resolveSpec, withCommas } from "../models/spec.js";
import { InputError } from "../support/errors.js";
import { hashOf } from "../support/hash.js";
import { readText } from "../support/text-file.js";
import { hashOfCode, importTutor } from "./tutor-module.js";

/** A tutor that is a function, with or without a model to ask. */
export type PolicySpec<Own extends Policy = Policy> = Partial<ProviderSpec & FunctionSpec> & {
  /** One of the benchmark's policies, the path of a module that exports one by default, or a function. */
  policy: string | Own;
  /** The column of its rows that names the independent unit, such as "participant". Default: the item's cluster. */
  unit?: string;
};

export type TutorSpec = ModelSpec | PolicySpec | ServiceSpec;

/** A tutor taken apart: the model to call, if any, and the policy that plays it, if any. */
export type Tutor = {
  model?: ModelSpec;
  /** Of the file that exports the model, so that a run can refuse one that was edited halfway. */
  fileHash?: string;
  codeHash?: string;
  policy?: { label: string; play: Policy; recorded: Pick<RecordedModel, "policy" | "unit" | "simulated"> };
};

/** The recorded model of a policy that asks none. */
export const NO_MODEL = "policy";

const SETTING = /,\s*policy\s*=([^,]*)/;
const MODULE = /^(?![\w-]{2,}:).*\.m?[jt]s$/;

/** Reads "never", "./mine.js", "openai:gpt-5.5,policy=patient" or a `PolicySpec`. Throws an `InputError` for a bad one. */
export async function readTutor(spec: TutorSpec, { name: benchmark, policies }: Benchmark): Promise<Tutor> {
  if (typeof spec === "string" && MODULE.test(spec)) {
    const path = spec.trim();
    const { exported: own, codeHash } = await importTutor(path);
    // Where a benchmark has policies, a bare function is one.
    const given = (typeof own === "function" && !policies ? { reply: own } : own) as FunctionSpec | undefined;
    const model = given && (await asFunction({ ...given, label: given.label ?? parse(path).name }));
    if (typeof model?.reply === "function") {
      const fileHash = hashOf(await readText(path)).slice(0, 8);
      return { model, fileHash, codeHash: hashOfCode(codeHash, model.version) };
    }
    if (!policies) {
      throw new InputError('export by default { url, text }, { source: "measured", reply } or a function', { path });
    }
  }
  if (typeof spec === "object" && "url" in spec) {
    return { model: await asFunction(spec), codeHash: hashOfCode(`${spec.body}`, `${spec.text}`, spec.version) };
  }
  const { policy, unit, label, model, source } = split(spec, Object.keys(policies ?? {}));
  const { reply, version } = (typeof spec === "string" ? {} : spec) as Partial<FunctionSpec>;
  const ownHash = (reply ?? version) === undefined ? undefined : hashOfCode(reply?.toString(), version);
  if (policy === undefined) return { model, codeHash: ownHash };
  if (!policies) throw new InputError(`${benchmark} has no policies; name a model as the tutor`);
  const name = typeof policy === "string" ? parse(policy).name.toLowerCase() : policy.name.replace(/^policy$/, "");
  const builtIn = Object.entries(policies).find(([known]) => known === name && !MODULE.test(`${policy}`))?.[1];
  const imported = typeof policy === "string" && !builtIn ? await importPolicy(policy, policies) : undefined;
  const play = typeof policy === "string" ? ((imported ?? builtIn)?.play as Policy) : policy;
  if (play === builtIn?.play && builtIn.needsModel && !model) {
    throw new InputError(`the policy ${name} needs a model, as in "openai:gpt-5.5,policy=${name}"`);
  }
  if (!label && !name) throw new InputError("a policy given as a function needs a label");
  const isOwn = play !== builtIn?.play;
  const recorded = {
    policy: isOwn ? functionName(String(play)) : name,
    ...(unit && { unit }),
    ...((source === "simulated" || (isOwn && !model && source !== "measured")) && { simulated: true as const }),
  };
  return {
    model,
    codeHash: imported ? hashOfCode(imported.codeHash, ownHash) : ownHash,
    policy: { label: label ?? (model ? `${resolveSpec(model).label} (${name})` : name), play, recorded },
  };
}

async function asFunction(spec: FunctionSpec | ServiceSpec): Promise<FunctionSpec> {
  return "reply" in spec || !("url" in spec) ? spec : (await import("../models/service.js")).serviceModel(spec);
}

/** How a run records a policy function. The hash of its text lets the run refuse one that was edited halfway. */
export function functionName(text: string): string {
  return `function:${hashOf(text).slice(0, 8)}`;
}

/** Whether a recorded policy was a function. The decisions of a study's participants were not. */
export const isFunctionName = (policy = ""): boolean => policy.startsWith("function:");

type Parts = Partial<Pick<PolicySpec, "policy" | "unit" | "label" | "source">> & { model?: ModelSpec };

function split(spec: ModelSpec | PolicySpec, names: string[]): Parts {
  if (typeof spec === "string") {
    if (names.includes(spec.trim().toLowerCase()) || (names.length > 0 && MODULE.test(spec))) {
      return { policy: spec.trim() };
    }
    const policy = withCommas(spec).match(SETTING)?.[1]?.trim();
    if (policy === undefined) return { model: spec };
    const model = withCommas(spec).replace(SETTING, "");
    const resolved = resolveSpec(model) as ProviderSpec;
    return { policy, model, label: resolved.label === resolved.model ? undefined : resolved.label };
  }
  if (!("policy" in spec)) return { model: spec };
  const { policy, unit, source, version, ...rest } = spec;
  const model = rest.reply ? { ...rest, source } : rest.model && rest;
  return { policy, unit, source, label: rest.label, model: (model || undefined) as ModelSpec | undefined };
}

async function importPolicy(
  path: string,
  policies: NonNullable<Benchmark["policies"]>,
): Promise<{ play: Policy; codeHash: string }> {
  if (!MODULE.test(path)) {
    throw new InputError(`unknown policy "${path}". Use ${Object.keys(policies).join(", ")} or the path of a .js file`);
  }
  const { exported: policy, codeHash } = await importTutor(path);
  if (typeof policy !== "function") throw new InputError("export the policy function by default", { path });
  return { play: policy as Policy, codeHash };
}
