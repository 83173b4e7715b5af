import { type ZodType, z } from "zod";
import { type Ask, type AskEach, type AskEachRequest, type AskRequest, Missing } from "../definition/ask.js";
import type { Manifest, Role } from "../definition/run.js";
import type { Call } from "../models/call.js";
import { answersThroughFiles } from "../models/model.js";
import { type ModelIdentity, seesImages } from "../models/spec.js";
import { jsonSchemaOf, parseReply } from "../models/structured-reply.js";
import type { StoredCall } from "../store/files.js";
import { InputError } from "../support/errors.js";
import { compareText, hashOf } from "../support/hash.js";

type FullRequest = AskRequest & { schema?: ZodType };
type Part = { part: string; key: string };

/** Who is asking: the item, the default sample, and the label of the model in each role. */
type Scope = {
  item: string | null;
  sample: number;
  labels: Partial<Record<Role, string | null>>;
  models: Manifest["models"];
};

/** What answers `ask`: live models, a run's journal, or a dry run's fakes. */
export type ReplySource = {
  /** The usable text of the reply. Throws `Missing` when there is none. */
  call(call: Call): Promise<string>;
  /** The recorded reply to a call, or to one part of a call. */
  find(key: string): StoredCall | undefined;
  /** Parts that were sent together in an earlier session, and whose reply is still to be fetched. */
  groups?: string[][];
};

/** The `ask` of one episode. */
export function createAsk(scope: Scope, replies: ReplySource): Ask {
  const ask = async (request: FullRequest): Promise<unknown> => {
    const text = await replies.call(toCall(request, scope));
    return request.schema ? request.schema.parse(parseReply(text)) : text;
  };
  const whether =
    (holds: (model: ModelIdentity) => boolean) =>
    (role: Role): boolean => {
      const recorded = scope.models[role][scope.labels[role] ?? ""];
      return recorded !== undefined && holds(recorded);
    };
  return Object.assign(ask, {
    seesImages: whether(seesImages),
    answersThroughFiles: whether(answersThroughFiles),
    isDeployed: whether(({ deployed }) => deployed === true),
  }) as Ask;
}

/** The `askEach` of one stage. */
export function createAskEach(scope: Scope, replies: ReplySource): AskEach {
  return async <Value>({ parts, size, messages, schema, ...rest }: AskEachRequest<Value>) => {
    const answers = new Map<string, Value | Missing>();
    /** Reads a reply once, for all the parts at these positions in it. */
    const read = (text: string, placed: Iterable<[number, { part: string }]>): void => {
      const reply = parseReply(text) as Record<string, unknown>;
      for (const [position, { part }] of placed) answers.set(part, schema.parse(reply[position + 1]));
    };
    const unasked: Part[] = [];
    const recorded = new Map<string, { text: string; placed: [number, { part: string }][] }>();
    for (const part of new Set(parts)) {
      const { key } = toCall({ messages: messages([part]), schema, ...rest }, scope);
      const found = replies.find(key);
      if (found?.text && found.parts) {
        if (!recorded.has(found.key)) recorded.set(found.key, { text: found.text, placed: [] });
        recorded.get(found.key)?.placed.push([found.parts.indexOf(key), { part }]);
      } else unasked.push({ part, key });
    }
    for (const { text, placed } of recorded.values()) read(text, placed);
    const askBatch = async (batch: Part[]): Promise<void> => {
      const numbered = z.object(Object.fromEntries(batch.map((_, position) => [position + 1, schema])));
      const call = toCall({ ...rest, messages: messages(batch.map(({ part }) => part)), schema: numbered }, scope);
      const reply = await replies.call({ ...call, parts: batch.map(({ key }) => key) }).catch((error) => {
        if (error instanceof Missing) return error;
        throw error;
      });
      if (reply instanceof Missing) for (const { part } of batch) answers.set(part, reply);
      else read(reply, batch.entries());
    };
    await Promise.all(group(unasked, size, replies.groups).map(askBatch));
    return answers;
  };
}

/** Groups of up to `size`. Earlier ones stay as they were, since any other grouping would be paid for again. */
function group(parts: Part[], size: number, earlier: string[][] = []): Part[][] {
  const left = new Map(parts.map((part) => [part.key, part]));
  const groups: Part[][] = [];
  for (const keys of earlier) {
    if (!keys.every((key) => left.has(key))) continue;
    groups.push(keys.map((key) => left.get(key) as Part));
    for (const key of keys) left.delete(key);
  }
  // Ordering by hash mixes the tutors' texts.
  const rest = [...left.values()].sort((one, other) => compareText(one.key, other.key));
  for (let start = 0; start < rest.length; start += size) groups.push(rest.slice(start, start + size));
  return groups;
}

function toCall(request: FullRequest, { item, labels, models, ...scope }: Scope): Call {
  const { role, step, schema, cachePrefix, discardAfter, temperature, sample = scope.sample } = request;
  const label = labels[role];
  const recorded = label ? models[role][label] : undefined;
  if (!label || !recorded) throw new InputError(`step "${step}" asks a ${role}, but the benchmark has no such role`);
  const listed =
    typeof request.messages === "string" ? [{ role: "user" as const, content: request.messages }] : request.messages;
  // A literal that opened with a spread would leave a hidden class behind for every call, until a full collection.
  // Providers reject half of a surrogate pair.
  const messages = listed.map(({ role, content, images, ...rest }) => ({
    role,
    content: content.toWellFormed(),
    ...rest,
    ...(images?.length && { images }),
  }));
  const illustrated = messages.filter(({ images }) => images);
  if (illustrated.some((message) => message.role !== "user")) {
    throw new InputError(`step "${step}" has an image outside a user message`);
  }
  if (illustrated.length > 0 && !seesImages(recorded))
    throw new Missing("no_images", step, `${label} cannot see images`);
  const content = { messages, schema: schema && jsonSchemaOf(schema), temperature };
  // Where a model is served does not change what it is.
  const { weights, ownEndpoint, codeHash, ...identity } = recorded;
  const key = hashOf([item, role, step, sample, label, identity, content]);
  return {
    key,
    item,
    role,
    step,
    sample,
    model: label,
    request: { role, cachePrefix, discardAfter, ...content },
    schema,
  };
}
