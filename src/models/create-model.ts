import { CallError, ModelError } from "./errors.js";
import type { Model, Reply } from "./model.js";
import type { FunctionSpec, ResolvedSpec } from "./spec.js";

/** Makes a model ready to check and call. Throws a `ModelError` for an unknown provider or an absent key. */
export async function createModel(spec: ResolvedSpec): Promise<Model> {
  if ("reply" in spec) return functionModel(spec);
  const [provider, name] = spec.model.split(/:(.+)/s);
  if (provider === "openai" && name) return (await import("./openai.js")).openAiModel(name, spec);
  if (provider === "local" && name) return (await import("./local/local-model.js")).localModel(name, spec);
  throw new ModelError(
    spec.label,
    "unknown model. Write openai:NAME (add ,baseUrl=URL for a compatible endpoint) or local:ID",
  );
}

function functionModel({ label, reply }: FunctionSpec): Model {
  return {
    endpoint: `function:${label}`,
    check: async () => undefined,
    async complete(request): Promise<Reply> {
      try {
        const text = await reply(request);
        if (typeof text !== "string") throw new TypeError(`the function returned ${typeof text}, not text`);
        return { text };
      } catch (error) {
        throw new CallError("rejected", String(error));
      }
    },
  };
}
