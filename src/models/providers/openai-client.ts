import OpenAI, { type APIError, type ClientOptions } from "openai";
import { parseIfJson } from "../../support/text-file.js";
import { BATCH_BYTES, cancelled, notRun, orTooLarge, resultsIn, within } from "../batch-api.js";
import type { BatchApi, BatchResult, EndedBatch, ModelRequest, Reply, Upload } from "../model.js";
import type { ProviderSpec } from "../spec.js";
import { MAX_TIMEOUT_SECONDS } from "../timeout.js";
import { customHeaders, type Endpoint, ownHeadersOnly } from "./endpoint.js";
import { leanFetch, post } from "./transport.js";

export type ErrorBody = { code?: unknown; type?: unknown; message?: unknown; details?: unknown; metadata?: unknown };

const CUSTOM_HEADERS = "OPENAI_CUSTOM_HEADERS";
const POST_HEADERS = { accept: "application/json", "content-type": "application/json", "user-agent": "tutorlab" };

class Client extends OpenAI {
  constructor(
    private readonly endpoint: Endpoint,
    private readonly postHeaders: Record<string, string>,
    options: ClientOptions,
  ) {
    super(options);
  }

  /** Like `post`, at a third of the CPU, since the headers are worked out once. Its errors come explained. */
  async postOften<Result>(path: string, body: object, signal: AbortSignal): Promise<Result | undefined> {
    const fail = (error: APIError): never => {
      signal.throwIfAborted();
      throw explainClientError(error, this.endpoint);
    };
    const sent = { headers: this.postHeaders, body: JSON.stringify(body), signal };
    const { status, headers, text } = await post(this.buildURL(path, undefined), sent).catch((cause) =>
      fail(new OpenAI.APIConnectionError({ cause })),
    );
    const parsed = parseIfJson(text);
    if (status < 300) return parsed as Result | undefined;
    return fail(this.makeStatusError(status, parsed as object, parsed ? undefined : text, new Headers(headers)));
  }

  /** The client reads only a body's `error`, which some compatible servers do without. */
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const isBare = typeof body === "object" && body !== null && !("error" in body && body.error);
    return super.makeStatusError(status, isBare ? { error: body } : body, text, headers);
  }
}

/** OpenAI's client, pointed at an endpoint. Another provider gets nothing from the user's OpenAI environment. */
export function openAiClient(endpoint: Endpoint, { model, baseUrl }: ProviderSpec): Client {
  const isOpenAi = model.startsWith("openai:");
  const account = (variable: string): string | null => (isOpenAi && !baseUrl && process.env[variable]?.trim()) || null;
  const [organization, project] = [account("OPENAI_ORG_ID"), account("OPENAI_PROJECT_ID")];
  const headers = {
    ...(organization && { "openai-organization": organization }),
    ...(project && { "openai-project": project }),
    authorization: endpoint.authorization,
    ...(isOpenAi && customHeaders(CUSTOM_HEADERS)),
  };
  const postHeaders = { ...POST_HEADERS, ...headers };
  return new Client(endpoint, postHeaders, {
    // The client would append its paths to a query, such as Azure's api-version.
    baseURL: endpoint.url.replace(/\?.*/, ""),
    defaultQuery: Object.fromEntries(new URL(endpoint.url).searchParams),
    apiKey: endpoint.key ?? "none",
    organization,
    project,
    timeout: MAX_TIMEOUT_SECONDS * 1000,
    maxRetries: 0,
    fetch: leanFetch,
    logLevel: "off",
    defaultHeaders: { ...ownHeadersOnly(CUSTOM_HEADERS, endpoint), ...headers },
  });
}

/** The `CallError` or `ModelError` for what the client threw. */
export function explainClientError(error: unknown, endpoint: Endpoint): Error {
  const { code, type, message, error: body } = error as InstanceType<typeof OpenAI.APIError>;
  const { details, metadata } = (body ?? {}) as ErrorBody;
  return endpoint.explainThrown(error, describeError({ code, type, message, details, metadata }));
}

/** Gemini names the quota in `details`, and OpenRouter passes on a host's own error in `metadata`. */
export function describeError(error: ErrorBody | string): string {
  if (typeof error === "string") return error;
  const { code, type, message, details, metadata } = error;
  const parts = new Set([code, type, message, JSON.stringify(details ?? metadata ?? undefined)]);
  return [...parts].filter(Boolean).join(": ");
}

const PATH = "/v1/chat/completions";
const ENDED = ["completed", "failed", "expired", "cancelled"];

type Result = BatchResult & {
  response?: { status_code: number; body?: { error?: ErrorBody } } | null;
  error?: ErrorBody | null;
};

/** How direct calls are written and read. */
type Wire = { bodyOf(request: ModelRequest): object; read(completion: object | undefined): Reply };

/** OpenAI's Batch API: a file of requests for one model goes up, and files of replies and of errors come down. */
export function openAiBatches(client: OpenAI, endpoint: Endpoint, wire: Wire): BatchApi {
  return {
    limits: { calls: 50_000, bytes: BATCH_BYTES },
    explain: (error) => explainClientError(error, endpoint),
    ping: (signal) => client.batches.list({ limit: 1 }, within(1, signal)),

    separator: "\n",
    encode: (custom_id, request) =>
      JSON.stringify({ custom_id, method: "POST", url: PATH, body: wire.bodyOf(request) }),

    read({ response, error }: Result): Reply {
      if (response?.status_code === 200) return wire.read(response.body);
      if (error?.code === "batch_cancelled") throw cancelled();
      const detail = describeError(error ?? response?.body?.error ?? "the result holds no reply");
      throw notRun(endpoint.explain({ status: response?.status_code || undefined, detail }));
    },

    async upload(name, calls, signal): Promise<Upload> {
      const file = new File([calls], `tutorlab-${name}.jsonl`);
      const { id, created_at } = await client.files.create({ file, purpose: "batch" }, within(60, signal));
      if (!id) throw new Error("the upload was given no id");
      const batch = { input_file_id: id, endpoint: PATH, completion_window: "24h" } as const;
      return {
        since: created_at * 1000,
        start: () => client.batches.create({ ...batch, metadata: { tutorlab: name } }, within(10, signal)),
      };
    },

    async find({ name, since }, signal): Promise<{ id?: string }> {
      for await (const { id, metadata, created_at } of client.batches.list({ limit: 100 }, within(1, signal))) {
        if (metadata?.tutorlab === name) return { id };
        if (created_at * 1000 < since) break;
      }
      return {};
    },

    async ended(id, signal): Promise<EndedBatch | undefined> {
      const batch = await client.batches.retrieve(id, within(1, signal));
      if (!batch.status) throw new Error("the batch has no status");
      if (!ENDED.includes(batch.status)) return undefined;
      const files = [batch.output_file_id, batch.error_file_id].flatMap((file) => file || []);
      const { completed = 0, failed = 0 } = batch.request_counts ?? {};
      return {
        count: completed + failed,
        async *results(): AsyncGenerator<BatchResult> {
          for (const file of files) yield* resultsIn(await client.files.content(file, within(10, signal)), signal);
        },
        faultAt: faultsOf(batch, endpoint),
      };
    },
  };
}

function faultsOf({ status, errors }: OpenAI.Batch, endpoint: Endpoint): EndedBatch["faultAt"] {
  if (status === "completed") return undefined;
  if (status === "cancelled") return cancelled;
  const byLine = new Map(errors?.data?.map((error) => [error.line ?? undefined, error]));
  return (position) => {
    // One bad line fails the batch. The other calls are not to blame, and go again.
    const error = byLine.get(position + 1) ?? byLine.get(undefined);
    const passing = !error || status === "expired" || /server_error|internal/.test(error.code ?? "");
    const detail = `the batch ${status}: ${describeError(error ?? "this call did not run")}`;
    return orTooLarge(notRun(endpoint.explain({ status: passing ? undefined : 400, detail })));
  };
}
