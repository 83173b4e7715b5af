import { CallError, ModelError } from "./errors.js";

export type HttpFault = {
  /** Absent when the connection failed or the body could not be read. */
  status?: number;
  headers?: Headers;
  /** The error's code, type and message together. */
  detail: string;
};

const SPENT_QUOTA = /insufficient_quota|credit[_ ]balance|billing_hard_limit|spend_limit/i;
const OVERFLOW = /context[_ ](length|size|window)|maximum context|prompt is too long|too many tokens/i;
const MODERATED = /content[_ ](policy|filter)|moderation|flagged|invalid_prompt/i;
const UNKNOWN_MODEL = /model_not_found|model\b.{0,200}(not found|does not exist)|not a valid model/i;
const NO_IMAGES =
  /(not|no endpoints found that) support (image|vision)s?\b(?! format| type)|image( input)?s? (is|are) not supported|image_url is only supported|not a multi-?modal model|unknown variant .image_url/i;
const BAD_SETTING = /unsupported_(parameter|value)|unknown_parameter|response_format|json_schema/i;

/** Decides whether a provider's error spoils one call or the whole run, and whether to try again. */
export function classifyHttpFault({ status, headers, detail }: HttpFault, label: string): CallError | ModelError {
  const message = detail.slice(0, 500);
  const retryAfter = retryAfterSeconds(headers);
  if (SPENT_QUOTA.test(detail) || (status === 402 && retryAfter === undefined)) {
    return new ModelError(label, `the quota or credit is spent (${message}). Add credit, then run again to resume`);
  }
  // Servers report this as 400, 404 or 500, and no retry would help.
  if (NO_IMAGES.test(detail)) {
    const remedy = "Add ,images=no for a text-only score, with a new --out folder if it has answered here";
    return new ModelError(label, `it cannot see images (${message}). ${remedy}`);
  }
  const shouldRetry = headers?.get("x-should-retry");
  const passing = status === undefined || status >= 500 || [402, 408, 409, 429].includes(status);
  if (status !== 429 && OVERFLOW.test(detail)) return new CallError("context_overflow", message);
  if (shouldRetry ? shouldRetry === "true" : passing) return new CallError("unavailable", message, retryAfter);
  if (MODERATED.test(detail)) return new CallError("refused", message);
  if (status === 401 || status === 403) return new ModelError(label, `the key was refused (${message})`);
  if (status === 404 || UNKNOWN_MODEL.test(detail)) {
    return new ModelError(label, `unknown model, or a wrong base URL (${message})`);
  }
  if (BAD_SETTING.test(detail)) return new ModelError(label, `a setting was rejected (${message})`);
  return new CallError("rejected", message);
}

function retryAfterSeconds(headers: Headers | undefined): number | undefined {
  const header = headers?.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? "") / 1000,
    Number.parseFloat(header),
    Math.max(0, Date.parse(header) - Date.now()) / 1000,
  ];
  return readings.find((seconds) => seconds >= 0);
}
