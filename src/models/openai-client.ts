import OpenAI from "openai";
import { type Endpoint, foundNoServer, ownHeadersOnly } from "./endpoint.js";
import type { ProviderSpec } from "./spec.js";
import { MAX_TIMEOUT_SECONDS } from "./timeout.js";
import { leanFetch } from "./transport.js";

export type ErrorBody = { code?: unknown; type?: unknown; message?: unknown; details?: unknown; metadata?: unknown };

/** OpenAI's client, pointed at an endpoint. Another provider gets nothing from the user's OpenAI environment. */
export function openAiClient({ url, key = "none" }: Endpoint, { model, baseUrl }: ProviderSpec): OpenAI {
  const foreign = !model.startsWith("openai:");
  return new OpenAI({
    baseURL: url,
    apiKey: key,
    fetch: leanFetch,
    timeout: MAX_TIMEOUT_SECONDS * 1000,
    maxRetries: 0,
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
