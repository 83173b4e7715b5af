import { CallError, ModelError } from "./errors.js";
import type { Model, Reply } from "./model.js";
import { COMPATIBLE_PROVIDERS } from "./providers/compatible-providers.js";
import type { FunctionSpec, LabelledSpec, ResolvedSpec } from "./spec.js";
import { refusingImages } from "./unstated-images.js";

const SERVED = [...Object.keys(COMPATIBLE_PROVIDERS), "anthropic", "ollama", "files"];

/** Settings that only some providers have. */
const PROVIDERS_WITH: Partial<Record<keyof LabelledSpec, string[]>> = {
  host: ["openrouter"],
  contextTokens: ["ollama"],
  schema: SERVED,
  system: SERVED,
  // `openai:` lets it pass: it changes nothing that a model says.
  threads: ["local", "openai"],
};

/** Makes a model ready to check and call. Throws a `ModelError` for an unknown provider or setting, or an absent key. */
export async function createModel(spec: ResolvedSpec): Promise<Model> {
  if ("reply" in spec) return functionModel(spec);
  const [provider = "", name] = spec.model.split(/:(.+)/s);
  if (!name || ![...SERVED, "local"].includes(provider)) {
    const remedy = "Write openai:NAME (add ,baseUrl=URL for a compatible endpoint) or local:ID";
    throw new ModelError(spec.label, `unknown model. ${remedy}. Other providers are ${SERVED.slice(1).join(", ")}`);
  }
  for (const [setting, providers] of Object.entries(PROVIDERS_WITH)) {
    if (spec[setting as keyof LabelledSpec] !== undefined && !providers.includes(provider)) {
      throw new ModelError(spec.label, `${provider} has no setting "${setting}"`);
    }
  }
  const compatible = COMPATIBLE_PROVIDERS[provider];
  if (compatible) return (await import("./providers/openai.js")).openAiModel(name, spec, compatible);
  if (provider === "anthropic") return (await import("./providers/anthropic.js")).anthropicModel(name, spec);
  if (provider === "files") return (await import("./providers/openai.js")).fileModel(name, spec);
  if (provider === "ollama") return (await import("./providers/ollama.js")).ollamaModel(name, spec);
  return (await import("./local/local-model.js")).localModel(name, spec);
}

function functionModel({ label, reply, source, images }: FunctionSpec): Model {
  const model: Model = {
    delivery: "direct",
    endpoint: `function:${label}`,
    check: async () => undefined,
    async complete(request, signal): Promise<Reply> {
      try {
        const text = await reply(request, signal);
        if (typeof text !== "string") throw new TypeError(`the function returned ${typeof text}, not text`);
        return { text };
      } catch (error) {
        throw error instanceof CallError || error instanceof ModelError ? error : explainThrown(error);
      }
    },
  };
  return source === "measured" && !images ? refusingImages(model, label) : model;
}

const NETWORK_FAULT = /fetch failed|error sending request|socket hang up|\bE(CONN\w+|TIMEDOUT|PIPE|AI_AGAIN)\b/;
/** As people write it: "503", "HTTP 503", "status code 503", "the tutor returned 503" or "503 Service Unavailable". */
const STATUS_IN_TEXT = /(?:^\w*Error:|^|HTTP|status(?: code)?|returned|answered|responded(?: with)?)\W*([45]\d\d)\b/i;

type Thrown = { status?: number; statusCode?: number; response?: { status?: number }; code?: string };

/** A function that calls a service meets that service's passing faults. Any other error is the function's own. */
function explainThrown(error: unknown): CallError {
  const { status, statusCode, response, code }: Thrown = Object(error);
  const message = String(error);
  const given = Number(status ?? statusCode ?? response?.status ?? STATUS_IN_TEXT.exec(message)?.[1]);
  const isPassing = given >= 500 || given === 408 || given === 429 || NETWORK_FAULT.test(`${message} ${code}`);
  return new CallError(isPassing ? "unavailable" : "rejected", message, { throttled: given === 429 || given === 503 });
}
