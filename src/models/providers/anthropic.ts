import Anthropic from "@anthropic-ai/sdk";
import { transformJSONSchema } from "@anthropic-ai/sdk/lib/transform-json-schema";
import { adapted } from "../adapt.js";
import { BATCH_BYTES, cancelled, notRun, resultsIn, within } from "../batch-api.js";
import { CallError } from "../errors.js";
import { factsOf } from "../facts.js";
import type {
  BatchApi,
  BatchResult,
  CheckOptions,
  EndedBatch,
  JsonSchema,
  Model,
  ModelRequest,
  Reply,
  Upload,
} from "../model.js";
import { type LabelledSpec, temperatureFor } from "../spec.js";
import { MAX_TIMEOUT_SECONDS } from "../timeout.js";
import { Endpoint, LOOKUP, ownHeadersOnly, type Service } from "./endpoint.js";
import { markCachePrefix } from "./prompt.js";
import { leanFetch } from "./transport.js";

const ANTHROPIC: Service = {
  url: "https://api.anthropic.com",
  urlEnv: "ANTHROPIC_BASE_URL",
  keyEnv: "ANTHROPIC_API_KEY",
  imageLimits: { bytes: 5_000_000, side: 8000 },
};
/** The SDK's default, 2026-10-21, refuses any temperature, and published protocols set one. */
const API_VERSION = "2023-06-01";
/** The API demands a limit. Thinking counts towards it. */
const DEFAULT_MAX_TOKENS = 16_000;

type Body = Anthropic.MessageCreateParamsNonStreaming & { temperature?: number; top_p?: number };

/** A model behind Anthropic's Messages API. */
export function anthropicModel(name: string, spec: LabelledSpec): Model {
  const endpoint = new Endpoint(ANTHROPIC, spec);
  const client = anthropicClient(endpoint, spec);
  const bodyOf = (request: ModelRequest): Body => requestBody(name, spec, request);
  let takesSchemas = true;

  function read(message: Anthropic.Message): Reply {
    if (Array.isArray(message?.content)) return endpoint.accept(readMessage(message, endpoint));
    throw endpoint.explain({ detail: `no message in ${JSON.stringify(message)}` });
  }

  async function complete(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    return client.messages.create(bodyOf(request), { signal }).then(read, (thrown) => {
      signal.throwIfAborted();
      throw explain(thrown, endpoint);
    });
  }

  async function check({ signal }: CheckOptions): Promise<undefined> {
    try {
      const { capabilities } = await client.models.retrieve(name, {}, { signal, ...LOOKUP });
      takesSchemas = capabilities?.structured_outputs?.supported !== false;
    } catch (error) {
      // Gateways have no such lookup, so any other fault is for a call to find.
      endpoint.refuseIfAbsent(error);
    }
  }

  const model = endpoint.model({ check, complete, batches: anthropicBatches(client, endpoint, { bodyOf, read }) });
  return adapted(model, spec, (schema) => takesSchemas && supportedPart(schema) !== undefined);
}

function anthropicClient(endpoint: Endpoint, { baseUrl }: LabelledSpec): Anthropic {
  const { url, key: apiKey = "none" } = endpoint;
  const workspace = process.env.ANTHROPIC_WORKSPACE_ID?.trim();
  return new Anthropic({
    // The SDK adds the version itself.
    baseURL: url.replace(/\/v1\/?$/, ""),
    apiKey,
    authToken: null,
    maxRetries: 0,
    // Without a timeout of ours, the SDK refuses a large `maxTokens`.
    timeout: MAX_TIMEOUT_SECONDS * 1000,
    fetch: leanFetch,
    logLevel: "off",
    defaultHeaders: {
      ...(baseUrl && ownHeadersOnly("ANTHROPIC_CUSTOM_HEADERS", endpoint)),
      ...(workspace && { "anthropic-workspace-id": workspace }),
      "anthropic-version": API_VERSION,
    },
  });
}

function explain(thrown: unknown, endpoint: Endpoint): Error {
  const { error, message } = thrown as InstanceType<typeof Anthropic.APIError>;
  return endpoint.explainThrown(thrown, error ? JSON.stringify(error) : message);
}

/** The schema with unsupported keywords moved into descriptions, or nothing if its shape cannot be enforced. */
function supportedPart(schema: JsonSchema): JsonSchema | undefined {
  // The SDK would close a record with free keys, leaving only {} valid.
  if (JSON.stringify(schema).includes('"additionalProperties":{')) return undefined;
  try {
    return transformJSONSchema(schema);
  } catch {
    // Some value has no type.
    return undefined;
  }
}

function requestBody(name: string, spec: LabelledSpec, request: ModelRequest): Body {
  const blocks = markCachePrefix(request, factsOf(spec).cacheMark);
  const opening = request.messages.findIndex(({ role }) => role !== "system");
  const messages = request.messages.map(({ role, images = [] }, index) => {
    const pictures = images.map(({ mediaType, bytes }) => ({
      type: "image",
      source: { type: "base64", media_type: mediaType, data: bytes.toString("base64") },
    }));
    return { role, content: [...pictures, ...(blocks[index] ?? [])] } as Anthropic.MessageParam;
  });
  const { reasoningEffort } = spec;
  const effort = (reasoningEffort === "none" ? undefined : reasoningEffort) as Anthropic.OutputConfig["effort"];
  const schema = request.schema && supportedPart(request.schema);
  const format = schema && { type: "json_schema" as const, schema };
  return {
    model: name,
    system: opening > 0 ? blocks.slice(0, opening).flat() : undefined,
    messages: messages.slice(Math.max(0, opening)),
    max_tokens: request.maxTokens ?? spec.maxTokens ?? DEFAULT_MAX_TOKENS,
    temperature: temperatureFor(spec, request),
    top_p: spec.topP,
    thinking: reasoningEffort ? { type: effort ? "adaptive" : "disabled" } : undefined,
    output_config: effort || format ? { effort, format } : undefined,
  };
}

function readMessage({ content, stop_reason, usage, model }: Anthropic.Message, endpoint: Endpoint): Reply {
  // Anthropic says to discard such a reply. A blank one is counted, then asked for again.
  const brokeSchema = stop_reason === "schema_enforcement_failed";
  const cachedInputTokens = usage?.cache_read_input_tokens ?? 0;
  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
  return {
    text: brokeSchema ? "" : text,
    reasoning: content.map((block) => (block.type === "thinking" ? block.thinking : "")).join("") || undefined,
    ...(!brokeSchema && endpoint.ending(stop_reason)),
    servedBy: model,
    tokens: usage && {
      inputTokens: usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + cachedInputTokens,
      outputTokens: usage.output_tokens,
      cachedInputTokens,
      cacheWriteTokens: usage.cache_creation_input_tokens || undefined,
      reasoningTokens: usage.output_tokens_details?.thinking_tokens ?? 0,
    },
  };
}

const PATH = "/v1/messages/batches";
/** A result gives only the type of its error. These are the statuses that a direct call would get. */
const STATUSES: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
};

/** How direct calls are written and read. */
type Wire = { bodyOf(request: ModelRequest): object; read(message: Anthropic.Message): Reply };

/** Anthropic's Message Batches API. */
function anthropicBatches(client: Anthropic, endpoint: Endpoint, wire: Wire): BatchApi {
  const { batches } = client.messages;

  /** Not from `results_url`, which could lead the key to another host. */
  async function* resultsOf(id: string, signal: AbortSignal): AsyncGenerator<BatchResult> {
    const path = `${PATH}/${encodeURIComponent(id)}/results`;
    const options = { headers: { accept: "application/binary" }, ...within(10, signal) };
    yield* resultsIn(await client.get(path, options).asResponse(), signal);
  }

  async function firstCustomId(id: string, signal: AbortSignal): Promise<string> {
    for await (const { custom_id } of resultsOf(id, signal)) return custom_id;
    throw new Error(`the results of ${id} are empty`);
  }

  return {
    limits: { calls: 100_000, bytes: BATCH_BYTES },
    explain: (error) => explain(error, endpoint),
    ping: (signal) => batches.list({ limit: 1 }, within(1, signal)),

    separator: ",",
    encode: (custom_id, request) => JSON.stringify({ custom_id, params: wire.bodyOf(request) }),

    read({ result }: Anthropic.Messages.MessageBatchIndividualResponse): Reply {
      if (result.type === "succeeded") return wire.read(result.message);
      if (result.type === "canceled") throw cancelled();
      if (result.type === "expired") throw notRun(new CallError("unavailable", "the batch expired before this call"));
      const fault = { status: STATUSES[result.error?.error?.type], detail: JSON.stringify(result.error ?? result) };
      throw notRun(endpoint.explain(fault));
    },

    async upload(_, calls, signal): Promise<Upload> {
      const [newest] = (await batches.list({ limit: 1 }, within(1, signal))).data;
      const body = new Blob(['{"requests":[', calls, "]}"]);
      return {
        since: newest ? Date.parse(newest.created_at) : 0,
        start: () =>
          client.post(PATH, { body, headers: { "content-type": "application/json" }, ...within(60, signal) }),
      };
    },

    // A batch can carry no label, so one of the right size is known only by its results.
    async find({ name, size, since }, signal): Promise<{ id?: string; undecided?: boolean }> {
      let undecided = false;
      for await (const batch of batches.list({ limit: 100 }, within(1, signal))) {
        if (Date.parse(batch.created_at) < since) break;
        if (sizeOf(batch) !== size || batch.archived_at) continue;
        if (batch.processing_status !== "ended") undecided = true;
        else if ((await firstCustomId(batch.id, signal)).startsWith(name)) return { id: batch.id };
      }
      return { undecided };
    },

    async ended(id, signal): Promise<EndedBatch | undefined> {
      const batch = await batches.retrieve(id, {}, within(1, signal));
      if (!batch.processing_status) throw new Error("the batch has no status");
      if (batch.processing_status !== "ended") return undefined;
      return { count: sizeOf(batch), results: () => resultsOf(id, signal) };
    },
  };
}

function sizeOf({ request_counts }: Anthropic.Messages.MessageBatch): number {
  const { processing, succeeded, errored, canceled, expired } = request_counts;
  return processing + succeeded + errored + canceled + expired;
}
