import OpenAI from "openai";
import { type Endpoint, foundNoServer, ownHeadersOnly } from "./endpoint.js";
import type { ProviderSpec } from "./spec.js";
import { MAX_TIMEOUT_SECONDS } from "./timeout.js";
import { leanFetch, post } from "./transport.js";

export type ErrorBody = { code?: unknown; type?: unknown; message?: unknown; details?: unknown; metadata?: unknown };

class Client extends OpenAI {
  private readonly prepared = new Map<string, { url: string; headers: Record<string, string> }>();

  /** Like `post`, at a third of the CPU: the SDK works out a path's address and headers once, not for every call. */
  async postOften<Result>(path: string, body: object, signal: AbortSignal): Promise<Result> {
    const { url, headers } = this.prepared.get(path) ?? (await this.prepare(path));
    const reply = await post(url, { headers, body: JSON.stringify(body), signal }).catch((cause) => {
      throw new OpenAI.APIConnectionError({ cause });
    });
    if (reply.status < 300) return parseIfJson(reply.text) as Result;
    const error = parseIfJson(reply.text);
    throw this.makeStatusError(
      reply.status,
      error as object,
      error ? undefined : reply.text,
      new Headers(reply.headers),
    );
  }

  private async prepare(path: string): Promise<{ url: string; headers: Record<string, string> }> {
    const { url, req } = await this.buildRequest({ method: "post", path, body: {}, __security: { bearerAuth: true } });
    const prepared = { url, headers: Object.fromEntries(req.headers) };
    this.prepared.set(path, prepared);
    return prepared;
  }
}

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** OpenAI's client, pointed at an endpoint. Another provider gets nothing from the user's OpenAI environment. */
export function openAiClient({ url, key = "none" }: Endpoint, { model, baseUrl }: ProviderSpec): Client {
  const foreign = !model.startsWith("openai:");
  return new Client({
    baseURL: url,
    apiKey: key,
    timeout: MAX_TIMEOUT_SECONDS * 1000,
    maxRetries: 0,
    fetch: leanFetch,
    logLevel: "off",
    ...((foreign || baseUrl) && { organization: null, project: null }),
    ...(foreign && { defaultHeaders: ownHeadersOnly("OPENAI_CUSTOM_HEADERS", key) }),
  });
}

/** The `CallError` or `ModelError` for what the client threw. */
export function explainClientError(error: unknown, endpoint: Endpoint): Error {
  const { status, headers, code, type, message, error: body } = error as InstanceType<typeof OpenAI.APIError>;
  const { details, metadata } = (body ?? {}) as ErrorBody;
  return endpoint.explain({
    status,
    headers,
    unsent: foundNoServer(error),
    detail: describeError({ code, type, message, details, metadata }),
  });
}

/** Gemini names the quota in `details`, and OpenRouter passes on a host's own error in `metadata`. */
export function describeError(error: ErrorBody | string): string {
  if (typeof error === "string") return error;
  const { code, type, message, details, metadata } = error;
  return [...new Set([code, type, message, JSON.stringify(details ?? metadata ?? undefined)])]
    .filter(Boolean)
    .join(": ");
}
