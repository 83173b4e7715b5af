import { type ZodType, z } from "zod";
import type { JsonSchema } from "../models/model.js";
import { describeIssues } from "../tables/validate.js";

const converted = new WeakMap<ZodType, JsonSchema>();

export function jsonSchemaOf(schema: ZodType): JsonSchema {
  const known = converted.get(schema);
  if (known) return known;
  const { $schema, ...jsonSchema } = z.toJSONSchema(schema);
  converted.set(schema, jsonSchema);
  return jsonSchema;
}

/** The reply's JSON, with or without a code fence. Prose around it makes it unreadable: a draft is no verdict. */
export function parseReply(text: string): unknown {
  return JSON.parse(text.trim().replace(/^```(?:json)?([\s\S]*)```$/i, "$1"));
}

/** Why a reply does not meet its schema, if it does not. */
export function whyUnreadable(text: string, schema: ZodType): string | undefined {
  try {
    const { error } = schema.safeParse(parseReply(text));
    return error && describeIssues(error.issues);
  } catch {
    return "the reply is not JSON";
  }
}
