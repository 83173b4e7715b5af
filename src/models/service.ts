import { blockedConnection } from "../support/network.js";
import { CallError, ModelError } from "./errors.js";
import type { ModelRequest } from "./model.js";
import { secretsOf } from "./providers/endpoint.js";
import { classifyHttpFault } from "./providers/http-faults.js";
import { post } from "./providers/transport.js";
import type { FunctionSpec } from "./spec.js";

/** A deployed tutor behind an HTTP address that takes and gives JSON in a shape of its own. */
export type ServiceSpec = Pick<FunctionSpec, "label" | "version" | "images"> & {
  url: string;
  headers?: Record<string, string>;
  /** What to post for a call. Default: `{ messages }`. */
  body?: (request: ModelRequest) => unknown;
  /** The tutor's words in the JSON that comes back. */
  // biome-ignore lint/suspicious/noExplicitAny: only the user knows their service's shape
  text: (response: any) => string;
};

const SECRET_HEADER = /auth|key|token|secret|cookie|password/i;

/** The service as a function, which fails as a provider does. Throws a `ModelError` for a bad address. */
export function serviceModel({ url, headers = {}, body = defaultBody, text, ...rest }: ServiceSpec): FunctionSpec {
  const { label } = rest;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new ModelError(label, "its url is not an HTTP address");
  if (typeof text !== "function") throw new ModelError(label, "add text, such as (response) => response.answer");
  if (rest.images && body === defaultBody)
    throw new ModelError(label, "add a body that sends images; the default has none");
  const keys = Object.entries(headers).flatMap(([name, value]) => (SECRET_HEADER.test(name) ? `${value}` : []));
  const secrets = ["", ...keys].map((key) => secretsOf(key.replace(/^\w+ /, ""), new URL(url), ""));
  const redact = (detail: string): string => secrets.reduce((shown, own) => own.hideInError(shown), detail);
  const sent = Object.fromEntries(new Headers(headers));

  async function reply(request: ModelRequest, signal: AbortSignal): Promise<string> {
    const posted = { headers: { "content-type": "application/json", ...sent }, body: JSON.stringify(body(request)) };
    const response = await post(url, { ...posted, signal }).catch((error) => {
      throw classifyHttpFault({ detail: `${error.cause ?? error}`, blocked: blockedConnection(error), redact }, label);
    });
    const { status } = response;
    const detail = `${status} ${response.text}`;
    if (status >= 300)
      throw classifyHttpFault({ status, headers: new Headers(response.headers), detail, redact }, label);
    try {
      const words = text(JSON.parse(response.text));
      return secrets.reduce((shown, own) => own.hideInReply(shown), words.trim());
    } catch {
      throw new CallError("rejected", `its text function finds no words in ${redact(detail).slice(0, 500)}`);
    }
  }
  return { ...rest, reply, source: "measured", deployed: true };
}

function defaultBody({ messages }: ModelRequest): unknown {
  return { messages: messages.map(({ role, content }) => ({ role, content })) };
}
