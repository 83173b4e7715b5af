import { unescape as decode } from "node:querystring";
import { blockedConnection } from "../../support/network.js";
import { escapeRegExp } from "../../support/text-file.js";
import { CallError, ModelError } from "../errors.js";
import { factsOf, type ModelFacts, refuseMisleading } from "../facts.js";
import type { ImageLimits } from "../images.js";
import type { Model, Reply } from "../model.js";
import type { LabelledSpec } from "../spec.js";
import { refusingImages } from "../unstated-images.js";
import { classifyHttpFault, type HttpFault } from "./http-faults.js";

/** Where a provider is found, unless a model names its own endpoint. */
export type Service = {
  url: string;
  /** The environment variable that overrides `url`. */
  urlEnv?: string;
  keyEnv?: string;
  imageLimits?: ImageLimits;
};

/** An SDK's options for the lookups that come before a run. */
export const LOOKUP = { timeout: 10_000, maxRetries: 2 };

/** One model's address and key. All that comes back passes through here, since providers echo keys. */
export class Endpoint {
  readonly url: string;
  readonly key: string | undefined;
  /** The header that carries the key or, without one, the address's user and password. */
  readonly authorization: string;
  readonly imageLimits: ImageLimits;
  readonly facts: ModelFacts;
  private readonly secrets: Secrets;
  private readonly mayDropImages: boolean;

  /** Throws a `ModelError` if the key is absent, or the name or a setting would mislead. */
  constructor(
    { url, urlEnv, keyEnv, imageLimits }: Service,
    private readonly spec: LabelledSpec,
  ) {
    refuseMisleading(spec);
    this.facts = factsOf(spec);
    const given = spec.baseUrl ?? ((urlEnv && process.env[urlEnv]?.trim()) || url);
    if (!/^https?:/i.test(given) || !URL.canParse(given))
      throw new ModelError(spec.label, `${urlEnv} is not an HTTP URL`);
    const address = new URL(given);
    this.url = given.replace(/(?<=\/\/)[^/?#]*@/, "");
    // A provider's key must not travel to some other endpoint unasked.
    const variable = spec.apiKeyEnv ?? (spec.baseUrl ? undefined : keyEnv);
    this.key = variable && process.env[variable]?.trim();
    if (variable && !this.key) throw new ModelError(spec.label, `no key. Set the environment variable ${variable}`);
    const hasLogin = !this.key && (address.username || address.password);
    this.authorization = hasLogin ? `Basic ${basicToken(address)}` : `Bearer ${this.key ?? "none"}`;
    this.secrets = secretsOf(this.key, address, spec.model);
    // Any server may speak these providers' protocols, and some, such as `transformers serve`, skip an image in silence.
    this.mayDropImages = urlEnv !== undefined && given !== url && !(spec.images ?? this.facts.seesImages);
    this.imageLimits = {
      bytes: spec.maxImageBytes ?? imageLimits?.bytes,
      side: spec.maxImageSide ?? imageLimits?.side,
    };
  }

  /** The model that is reached here, one call at a time or in batches. */
  model(calls: Pick<Model, "check" | "complete" | "batches">): Model {
    const model: Model = { delivery: "direct", endpoint: this.url, imageLimits: this.imageLimits, ...calls };
    return this.mayDropImages ? refusingImages(model, this.spec.label) : model;
  }

  explain(fault: HttpFault): CallError | ModelError {
    const lacksCodes = !this.spec.model.startsWith("openai:");
    return classifyHttpFault({ ...fault, lacksCodes, redact: this.secrets.hideInError }, this.spec.label);
  }

  /** The `CallError` or `ModelError` for what an SDK threw. */
  explainThrown(error: unknown, detail: string): CallError | ModelError {
    const { status, headers } = error as HttpFault;
    return this.explain({ status, headers, unsent: foundNoServer(error), blocked: blockedConnection(error), detail });
  }

  /** The reply without keys. Throws a `ModelError` if it says that another model answered. */
  accept({ text, reasoning, servedBy, ...reply }: Reply, host?: string): Reply {
    const hide = this.secrets.hideInReply;
    const name = this.spec.model.replace(/^[^:]*:/, "");
    if (servedBy && isAnotherModel(name, servedBy, this.facts)) {
      const remedy = 'Name that model instead. If the two are one, give that name as "servedAs" in TUTORLAB_MODELS';
      throw new ModelError(this.spec.label, `${hide(servedBy)} answered in its place. ${remedy}`);
    }
    const served = servedBy && hide(host ? `${servedBy} at ${host}` : servedBy);
    return { text: hide(text), reasoning: reasoning && hide(reasoning), servedBy: served, ...reply };
  }

  /** What a finish reason says of a reply. Throws a `CallError` if the provider broke off. */
  ending(given: string | null | undefined): Pick<Reply, "fault" | "finishReason"> {
    // Gemini adds its own reason after "content_filter".
    const reason = `${given || "none"}`.replace(/:.*/s, "").toLowerCase();
    const meaning = this.facts.finishReasons?.[reason];
    if (meaning === "complete") return {};
    if (meaning === "truncated" || meaning === "refused") return { fault: meaning };
    if (meaning === "interrupted") throw new CallError("unavailable", `the provider ended the reply with "${reason}"`);
    return { fault: "unfinished", finishReason: this.secrets.hideInError(reason) };
  }

  /** Throws a `ModelError` if a client's error says that there is no such server, or no way to it. */
  refuseIfAbsent(error: unknown): void {
    const blocked = blockedConnection(error);
    if (blocked) throw new ModelError(this.spec.label, blocked);
    if (foundNoServer(error)) throw new ModelError(this.spec.label, `nothing answers at ${new URL(this.url).origin}`);
  }
}

/** Whether a client's error says that the call reached no server. */
function foundNoServer(error: unknown): boolean {
  const code = ((error as Error).cause as { cause?: { code?: string } })?.cause?.code;
  return /ECONNREFUSED|ENOTFOUND|EAI_AGAIN/.test(code ?? "");
}

/** The headers that an SDK adds from `variable`, one to a line. */
export function customHeaders(variable: string): Record<string, string> {
  const lines = [...(process.env[variable] ?? "").matchAll(/^([^:\n]+):(.*)/gm)];
  return Object.fromEntries(lines.map(([, name = "", value = ""]) => [name.trim().toLowerCase(), value.trim()]));
}

/** Cancels the headers that an SDK adds from `variable`. They may hold the keys of its own provider. */
export function ownHeadersOnly(variable: string, { authorization }: Endpoint): Record<string, string | null> {
  return { ...Object.fromEntries(Object.keys(customHeaders(variable)).map((name) => [name, null])), authorization };
}

const DATE = /\d{4}-\d\d-\d\d/g;
/** Such as 4, 5.5 or 4-6, but not the size in 8b or 0.6b. */
const VERSION = /(?<![\d.])\d(?:[.-]\d)?(?![\db]|\.\d)/;
const SIZE = /\d+(?:\.\d+)?b(?![a-z])/;

/**
 * Whether a reply names another model than the one asked for. A snapshot, a host's prefix and a user's own alias all
 * pass, so only names of known families are compared: by family, tier, version and size.
 */
export function isAnotherModel(asked: string, served: string, { nameWords, servedAs }: ModelFacts): boolean {
  if (asked === served || served === servedAs || !nameWords) return false;
  const [wanted, given] = [partsOf(asked), partsOf(served)];
  const among = (list: string, { words }: Parts): string[] => list.split(" ").filter((word) => words.has(word));
  const { families, tiers, smaller } = nameWords;
  if (among(families, wanted).length === 0 || among(families, given).length === 0) return false;
  const differs = (part: "version" | "size"): boolean =>
    Boolean(wanted[part] && given[part]) && wanted[part] !== given[part];
  return (
    among(`${families} ${tiers}`, wanted).some((word) => !given.words.has(word)) ||
    among(smaller, wanted).join() !== among(smaller, given).join() ||
    differs("version") ||
    differs("size")
  );
}

type Parts = { words: Set<string>; version?: number; size?: string };

function partsOf(fullName: string): Parts {
  const name = fullName.toLowerCase().replace(/^.*\//, "").replace(DATE, "");
  const version = name.match(VERSION)?.[0].replace("-", ".");
  return { words: new Set(name.match(/[a-z]+/g)), version: Number(version), size: name.match(SIZE)?.[0] };
}

const SHORTEST_IN_ERROR = 4;
/** What people set where a server wants no key, such as "anything" or "12345678", and a lesson may also say. */
const PLAIN_TEXT = /^(.{0,7}|\d{0,15}|[A-Z_]{0,15}|[A-Z]?[a-z -]{0,15})$/;
const PUBLIC_PART = /^(v\d(alpha|beta)?|openai|anthropic|chat|models?|deployments)$/;
/** Paths also hold names, which a reply may mention. */
const SHORTEST_KEY_IN_PATH = 16;

type Secrets = {
  /** An error's text without anything that may be secret. */
  hideInError(text: string): string;
  /** A reply's text without keys. The reply is what is measured, so an ordinary word stays. */
  hideInReply(text: string): string;
};

/** An endpoint's key, and whatever in its address may be one. Providers echo both. */
export function secretsOf(
  key: string | undefined,
  { username, password, host, search, pathname }: URL,
  model: string,
): Secrets {
  const login = (username || password) && basicToken({ username, password });
  const query = search.slice(1).split("&");
  const values = query.map((pair) => pair.replace(/^[^=]*=/, ""));
  const keys = [key ?? "", login, password || username, ...values];
  const path = pathname.split("/").filter((part) => !PUBLIC_PART.test(part) && !model.includes(part));
  const all = spellings([...keys, username, ...path]).filter(({ length }) => length >= SHORTEST_IN_ERROR);
  const pairs = query.filter((pair) => pair.includes("="));
  const likely = spellings([...keys, ...pairs, ...path.filter(({ length }) => length >= SHORTEST_KEY_IN_PATH)]);
  return {
    hideInError: hiding(all.map((secret) => (PLAIN_TEXT.test(secret) ? wholeWord(secret) : escapeRegExp(secret)))),
    hideInReply: hiding([
      ...likely.filter((secret) => !PLAIN_TEXT.test(secret)).map(escapeRegExp),
      // Even a plain word is the key where a header or an address is quoted.
      ...all.map(
        (secret) => `(?=${wholeWord(secret)})(?<=Bearer |${escapeRegExp(host)}\\S{0,200})${escapeRegExp(secret)}`,
      ),
    ]),
  };
}

function hiding(patterns: string[]): (text: string) => string {
  const any = new RegExp(patterns.join("|"), "g");
  return (text) => (patterns.length > 0 ? text.replace(any, "[key]") : text);
}

/** The value that Basic authentication sends for a URL's user and password. */
function basicToken({ username, password }: Pick<URL, "username" | "password">): string {
  return Buffer.from(decode(`${username}:${password}`)).toString("base64");
}

/** Each secret as written, decoded, encoded and inside JSON. The longest come first, since one may hold another. */
function spellings(secrets: string[]): string[] {
  const forms = secrets.flatMap((secret) => {
    const plain = decode(secret);
    const asQuery = plain.replaceAll("+", " ");
    const encoded = [plain, asQuery].map(encodeURIComponent);
    return [secret, plain, asQuery, ...encoded, JSON.stringify(plain).slice(1, -1), plain.replaceAll("/", "\\/")];
  });
  return [...new Set(forms)].sort((one, other) => other.length - one.length);
}

const wholeWord = (text: string): string => `(?<![A-Za-z0-9])${escapeRegExp(text)}(?![A-Za-z0-9])`;
