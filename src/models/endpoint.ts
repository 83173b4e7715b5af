import { CallError, ModelError } from "./errors.js";
import { classifyHttpFault, type HttpFault } from "./http-faults.js";
import type { ImageLimits } from "./images.js";
import type { CheckOptions, Model, ModelRequest, Reply } from "./model.js";
import type { LabelledSpec } from "./spec.js";

const SHORTEST_SECRET = 8;
const PROBE_MS = 30_000;

/** Where a provider is found, unless a model names its own endpoint. */
export type Service = {
  url: string;
  /** The environment variable that overrides `url`. */
  urlEnv?: string;
  keyEnv?: string;
  imageLimits?: ImageLimits;
};

/** One model's address and key. All that comes back passes through here, since providers echo keys. */
export class Endpoint {
  readonly url: string;
  readonly key: string | undefined;
  readonly imageLimits: ImageLimits;

  /** Throws a `ModelError` if the key is absent. */
  constructor(
    { url, urlEnv, keyEnv, imageLimits }: Service,
    private readonly spec: LabelledSpec,
  ) {
    this.url = spec.baseUrl ?? ((urlEnv && process.env[urlEnv]) || url);
    // A provider's key must not travel to some other endpoint unasked.
    const variable = spec.apiKeyEnv ?? (spec.baseUrl ? undefined : keyEnv);
    this.key = variable && process.env[variable]?.trim();
    if (variable && !this.key) throw new ModelError(spec.label, `no key. Set the environment variable ${variable}`);
    this.imageLimits = {
      bytes: spec.maxImageBytes ?? imageLimits?.bytes,
      side: spec.maxImageSide ?? imageLimits?.side,
    };
  }

  explain(fault: HttpFault): CallError | ModelError {
    const lacksCodes = !this.spec.model.startsWith("openai:");
    return classifyHttpFault({ ...fault, detail: this.redact(fault.detail), lacksCodes }, this.spec.label);
  }

  withoutKey(reply: Reply): Reply {
    return { ...reply, text: this.redact(reply.text), reasoning: reply.reasoning && this.redact(reply.reasoning) };
  }

  /** Throws a `ModelError` if a client's error says that there is no such server. */
  refuseIfAbsent(error: unknown): void {
    if (foundNoServer(error)) {
      throw new ModelError(this.spec.label, `nothing answers at ${new URL(this.url).origin}`);
    }
  }

  private redact(text: string): string {
    return this.key && this.key.length >= SHORTEST_SECRET ? text.replaceAll(this.key, "[key]") : text;
  }
}

/** Whether a client's error says that the call reached no server. */
export function foundNoServer(error: unknown): boolean {
  const code = ((error as Error).cause as { cause?: { code?: string } })?.cause?.code;
  return /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/.test(code ?? "");
}

/** Cancels the headers that an SDK adds from `variable`. They may hold the keys of its own provider. */
export function ownHeadersOnly(variable: string, key: string): Record<string, string | null> {
  const names = process.env[variable]?.match(/^[^:\n]+(?=:)/gm) ?? [];
  const cancelled = Object.fromEntries(names.map((name) => [name.trim().toLowerCase(), null]));
  return { ...cancelled, authorization: `Bearer ${key}` };
}

/** Some servers answer to names that they do not list. If this one does not, the probe costs nothing. */
export async function probe(complete: Model["complete"], { signal, free }: CheckOptions): Promise<undefined> {
  if (free) return;
  const request: ModelRequest = { messages: [{ role: "user", content: "Reply with OK." }], seed: 0 };
  // An answer that settles nothing leaves the question to the run's first call.
  const patience = AbortSignal.timeout(PROBE_MS);
  await complete(request, AbortSignal.any([signal, patience])).catch((error) => {
    if (!(error instanceof CallError || patience.aborted)) throw error;
  });
}
