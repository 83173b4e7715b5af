import type { GbnfJsonSchema } from "node-llama-cpp";
import type { JsonSchema } from "../model.js";

const LONGEST_STRING = 700;
const LONGEST_LIST = 8;

/** The schema in the dialect that llama.cpp's grammars take, bounded so that a small model cannot ramble forever. */
export function grammarSchema(schema: JsonSchema): GbnfJsonSchema {
  const { anyOf, oneOf = anyOf, properties, items, type } = schema;
  if (Array.isArray(oneOf)) return { oneOf: oneOf.map(grammarSchema) };
  if (Array.isArray(schema.enum)) return { enum: schema.enum };
  if ("const" in schema) return { const: schema.const as string };
  if (type === "integer" && Number(schema.maximum) - Number(schema.minimum) <= 100) {
    const lowest = Number(schema.minimum);
    return { enum: Array.from({ length: Number(schema.maximum) - lowest + 1 }, (_, step) => lowest + step) };
  }
  if (type === "string") return { maxLength: LONGEST_STRING, ...schema } as GbnfJsonSchema;
  if (type === "array") {
    const maxItems = Math.max(LONGEST_LIST, Number(schema.minItems ?? 0));
    return { maxItems, ...schema, items: grammarSchema(items as JsonSchema) } as GbnfJsonSchema;
  }
  if (type !== "object") return schema as GbnfJsonSchema;
  const fields = Object.entries((properties ?? {}) as Record<string, JsonSchema>);
  return { type, properties: Object.fromEntries(fields.map(([name, field]) => [name, grammarSchema(field)])) };
}
