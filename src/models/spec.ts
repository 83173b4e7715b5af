import { z } from "zod";
import { InputError } from "../support/errors.js";
import { describeIssues } from "../support/validate.js";
import type { ModelRequest } from "./model.js";

/** Apache-2.0, 2.5 GB, no thinking phase, and a context that holds a whole lesson. */
const DEFAULT_LOCAL_MODEL = "unsloth/Qwen3-4B-Instruct-2507-GGUF";

/** Settings that change what a model says. Unset ones are not sent. */
export type Sampling = {
  /** Null sends none, even where the protocol has one. */
  temperature?: number | null;
  topP?: number;
  /** Includes reasoning. A reply that reaches it is missing, never scored. */
  maxTokens?: number;
  reasoningEffort?: string;
  /** "prompt" puts a reply's schema in the prompt, for a model that cannot be held to one. */
  schema?: "prompt";
  /** "user" opens the first user message with the system message, for a chat template that drops it unasked. */
  system?: "user";
  /** The one host that OpenRouter may use, such as "deepinfra". Default: any that honours the settings. */
  host?: string;
  /** Whether it sees images. A compatible endpoint or a measured function gets none until this is given. `local:` models never see. */
  images?: boolean;
  /** Larger images are scaled down. Counted after Base64 encoding. Default: the provider's limit. */
  maxImageBytes?: number;
  /** Images with a longer side, in pixels, are scaled down. Default: the provider's limit, if it has one. */
  maxImageSide?: number;
  /** True for a tutor that has instructions of its own. TutorMoments gives it the conversation and none of ours. */
  deployed?: boolean;
};

export type ProviderSpec = Sampling & {
  /** `provider:name`. */
  model: string;
  /** The name in tables and figures. Default: `model`. */
  label?: string;
  /** This model's own endpoint. It gets no key unless `apiKeyEnv` names one. */
  baseUrl?: string;
  /** The environment variable that holds the key. */
  apiKeyEnv?: string;
  /** CPU threads of a `local:` model. Default: one per core. */
  threads?: number;
  /** The context that an `ollama:` model is loaded with. Default 32,768. It can be raised on resuming. */
  contextTokens?: number;
};

export type LabelledSpec = ProviderSpec & { label: string };

export type FunctionSpec = Pick<Sampling, "images" | "deployed"> & {
  label: string;
  /** An error that gives an HTTP status of 408, 429 or 5xx, or a network fault, is retried. */
  reply: (request: ModelRequest, signal: AbortSignal) => string | Promise<string>;
  /** Results count as simulated unless this says that the function calls a real tutor. */
  source?: "measured" | "simulated";
  /** Names what a tutor's source text does not show, such as a prompt that it closes over. A run refuses a change. */
  version?: string;
};

/** A model: `"provider:name"` with optional `,setting=value` pairs, the same as an object, or a function. */
export type ModelSpec = string | ProviderSpec | FunctionSpec;

export type ResolvedSpec = LabelledSpec | FunctionSpec;

/** What a run records of a model. Endpoints and keys stay out, so that a shared run cannot direct anyone's calls. */
export type ModelIdentity = Sampling & { model: string; ownEndpoint?: true; simulated?: true };

const number = z.union([z.number(), z.string().min(1).transform(Number)]);
const providerSchema = z.strictObject({
  model: z.string(),
  label: z.string().min(1).optional(),
  baseUrl: z.url({ protocol: /^https?$/ }).optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, "give the name of an environment variable, not the key")
    .optional(),
  temperature: z
    .preprocess((value) => (value === "none" ? null : value), number.pipe(z.number().min(0).max(2)).nullable())
    .optional(),
  topP: number.pipe(z.number().gt(0).max(1)).optional(),
  maxTokens: number.pipe(z.int().positive()).optional(),
  reasoningEffort: z.string().min(1).optional(),
  schema: z.literal("prompt").optional(),
  system: z.literal("user").optional(),
  host: z.string().min(1).optional(),
  images: z.union([z.boolean(), z.stringbool()], "write yes or no").optional(),
  deployed: z.union([z.boolean(), z.stringbool()], "write yes or no").optional(),
  maxImageBytes: number.pipe(z.int().positive()).optional(),
  maxImageSide: number.pipe(z.int().positive()).optional(),
  threads: number.pipe(z.int().positive()).optional(),
  contextTokens: number.pipe(z.int().positive()).optional(),
});

/** Checks a model's settings and fills in its label. Throws an `InputError` that names the setting at fault. */
export function resolveSpec(spec: ModelSpec): ResolvedSpec {
  if (typeof spec === "object" && "reply" in spec) {
    if (!spec.label) throw new InputError("a model given as a function needs a label");
    return spec;
  }
  const fields = typeof spec === "string" ? parseSpec(spec) : spec;
  // The name is stored and printed, and a setting that slipped into it may hold a key.
  if (/=|:\/\//.test(`${fields.model}`) && !/^local:(?!.*:\/\/)/.test(`${fields.model}`)) {
    throw new InputError("a model's name cannot hold a setting or a URL. Write provider:name,baseUrl=URL,label=NAME");
  }
  const result = providerSchema.safeParse(fields);
  if (!result.success) {
    const settings = Object.keys(providerSchema.shape).slice(1).join(", ");
    throw new InputError(`model ${fields.model}: ${describeIssues(result.error.issues)}. Settings are ${settings}`);
  }
  const model = result.data.model === "local:" ? `local:${DEFAULT_LOCAL_MODEL}` : result.data.model;
  return { ...result.data, model, label: result.data.label ?? model };
}

/** PowerShell turns each comma of an unquoted argument into a space. */
export function withCommas(text: string): string {
  return text.includes(",") ? text : text.replace(/\s+(?=[A-Za-z]+=)/g, ",");
}

function parseSpec(text: string): Record<string, unknown> {
  const [model = "", ...pairs] = withCommas(text).split(/,(?=\s*[\w-]+\s*=)/);
  const settings = pairs.map((pair) => pair.split(/=(.*)/s, 2).map((part) => part.trim()));
  return { ...Object.fromEntries(settings), model: model.trim() };
}

export function identityOf(spec: ResolvedSpec): ModelIdentity {
  const traits = { ...(spec.images === false && { images: false }), ...(spec.deployed && { deployed: true }) };
  if ("reply" in spec) return { model: "function", ...traits, ...(spec.source !== "measured" && { simulated: true }) };
  const { label, baseUrl, apiKeyEnv, threads, contextTokens, images, deployed, ...identity } = spec;
  return { ...identity, ...traits, ...((baseUrl ?? apiKeyEnv) && { ownEndpoint: true }) };
}

export function seesImages({ model, images = true }: ModelIdentity): boolean {
  return images && !model.startsWith("local:");
}

/** The temperature to send: the model's own, else the protocol's. */
export function temperatureFor(spec: Sampling, request?: ModelRequest): number | undefined {
  return spec.temperature === undefined ? request?.temperature : (spec.temperature ?? undefined);
}
