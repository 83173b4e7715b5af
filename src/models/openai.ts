import { createHash } from "node:crypto";
import OpenAI from "openai";
import { CallError, ModelError } from "./errors.js";
import { classifyHttpFault } from "./http-faults.js";
import type { ImageBytes } from "./images.js";
import type { CheckOptions, Message, Model, ModelRequest, Reply } from "./model.js";
import { withRetries } from "./retry.js";
import { type ProviderSpec, temperatureFor } from "./spec.js";

const OPENAI_URL = "https://api.openai.com/v1";
const SHORTEST_SECRET = 8;
const IMAGE_BYTES = 20_000_000;

type Spec = ProviderSpec & { label: string };
type ErrorBody = { code?: unknown; type?: unknown; message?: unknown };
type Choice = Partial<OpenAI.ChatCompletion.Choice> & {
  error?: ErrorBody;
  message?: { reasoning?: string; reasoning_content?: string };
};
type Completion = Partial<Omit<OpenAI.ChatCompletion, "choices">> & { choices?: Choice[]; error?: ErrorBody };

/** A model behind OpenAI's chat completions API, or any endpoint compatible with it. */
export function openAiModel(name: string, spec: Spec): Model {
  const baseURL = spec.baseUrl ?? (process.env.OPENAI_BASE_URL || OPENAI_URL);
  const key = readKey(spec);
  const client = new OpenAI({
    baseURL,
    apiKey: key ?? "none",
    maxRetries: 0,
    logLevel: "off",
    ...(spec.baseUrl && { organization: null, project: null }),
  });
  // Providers echo keys in error messages, and messages are stored.
  const redact = (text: string): string =>
    key && key.length >= SHORTEST_SECRET ? text.replaceAll(key, "[key]") : text;
  const explain = (status: number | undefined, detail: string, headers?: Headers): Error =>
    classifyHttpFault({ status, headers, detail: redact(detail) }, spec.label);

  async function complete(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    let completion: Completion | null;
    try {
      const body = requestBody(name, spec, request, baseURL === OPENAI_URL);
      // A signal of its own, since the client leaves its listener on the one it is given.
      completion = await client.chat.completions.create(body, { signal: AbortSignal.any([signal]) });
    } catch (error) {
      signal.throwIfAborted();
      const { status, headers } = error as InstanceType<typeof OpenAI.APIError>;
      throw explain(status, describe(error as ErrorBody), headers);
    }
    const choice = completion?.choices?.[0];
    const error = completion?.error ?? choice?.error;
    if (error) throw explain(typeof error.code === "number" ? error.code : undefined, describe(error));
    if (!completion || !choice) throw new CallError("unavailable", "the reply holds no choices");
    const reply = readReply(completion, choice);
    return { ...reply, text: redact(reply.text), reasoning: reply.reasoning && redact(reply.reasoning) };
  }

  async function check({ signal }: CheckOptions): Promise<undefined> {
    try {
      const { data } = await client.models.list({ signal, timeout: 10_000, maxRetries: 2 });
      if (data.length === 0 || data.some(({ id }) => id === name)) return;
    } catch (error) {
      if (((error as Error).cause as { cause?: { code?: string } })?.cause?.code?.match(/ECONNREFUSED|ENOTFOUND/)) {
        throw new ModelError(spec.label, `nothing answers at ${new URL(baseURL).origin}`);
      }
      // Many compatible servers have no list of models.
      if (!(error instanceof OpenAI.AuthenticationError)) return;
    }
    // Some servers answer to names that they do not list. If this one does not, the probe costs nothing.
    const probe: ModelRequest = { messages: [{ role: "user", content: "Reply with OK." }], seed: 0 };
    await withRetries(() => complete(probe, signal), signal).catch((error) => {
      if (!(error instanceof CallError)) throw error;
    });
  }

  const imageLimits = { bytes: spec.maxImageBytes ?? IMAGE_BYTES, side: spec.maxImageSide };
  return { endpoint: baseURL, imageLimits, check, complete };
}

function readKey({ label, baseUrl, apiKeyEnv }: Spec): string | undefined {
  // The OpenAI key must not travel to some other endpoint unasked.
  const variable = apiKeyEnv ?? (baseUrl ? undefined : "OPENAI_API_KEY");
  if (!variable) return undefined;
  const key = process.env[variable]?.trim();
  if (!key) throw new ModelError(label, `no key. Set the environment variable ${variable}`);
  return key;
}

function requestBody(
  name: string,
  spec: Spec,
  request: ModelRequest,
  isOpenAi: boolean,
): OpenAI.ChatCompletionCreateParamsNonStreaming {
  const { messages, schema, cachePrefix } = request;
  const prefix = isOpenAi && cachePrefix && messages.map(({ content }) => content).join("");
  return {
    model: name,
    messages: messages.map(toParameter),
    temperature: temperatureFor(spec, request),
    top_p: spec.topP,
    max_completion_tokens: spec.maxTokens,
    reasoning_effort: spec.reasoningEffort as OpenAI.ReasoningEffort | undefined,
    response_format: schema && { type: "json_schema", json_schema: { name: "reply", strict: true, schema } },
    prompt_cache_key: prefix ? createHash("sha256").update(prefix.slice(0, cachePrefix)).digest("hex") : undefined,
  };
}

function toParameter({ role, content, images }: Message<ImageBytes>): OpenAI.ChatCompletionMessageParam {
  if (!images) return { role, content };
  const parts = images.map(({ mediaType, bytes }) => ({
    type: "image_url" as const,
    image_url: { url: `data:${mediaType};base64,${bytes.toString("base64")}` },
  }));
  return { role: "user", content: content ? [...parts, { type: "text", text: content }] : parts };
}

function readReply({ usage, model }: Completion, { message, finish_reason }: Choice): Reply {
  const finish: string = finish_reason ?? "stop";
  if (["error", "aborted", "insufficient_system_resource"].includes(finish)) {
    throw new CallError("unavailable", `the provider ended the reply with "${finish}"`);
  }
  const refused = !message || message.refusal || finish === "content_filter";
  const text = message?.content || message?.refusal;
  return {
    text: typeof text === "string" ? text : "",
    reasoning: message?.reasoning ?? message?.reasoning_content ?? undefined,
    fault: refused ? "refused" : finish === "length" ? "truncated" : undefined,
    servedBy: model,
    tokens: usage
      ? {
          inputTokens: usage.prompt_tokens ?? 0,
          outputTokens: usage.completion_tokens ?? 0,
          cachedInputTokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
          reasoningTokens: usage.completion_tokens_details?.reasoning_tokens ?? 0,
        }
      : undefined,
  };
}

function describe(error: ErrorBody | string): string {
  if (typeof error === "string") return error;
  return [...new Set([error.code, error.type, error.message])].filter(Boolean).join(": ");
}
