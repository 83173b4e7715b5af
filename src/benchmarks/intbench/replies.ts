import { z } from "zod";
import type { Ask, AskRequest } from "../../runs/ask.js";
import type { IntBenchSettings } from "./episode.js";
import type { Problem } from "./items.js";

/** A LaTeX command written in JSON with one backslash is valid, but its first letter arrives as a control character. */
const SWALLOWED = /[\f\b](?=[a-z])|\t(?=imes|ext|heta|frac|riangle|(?:an|o)\b)|\r(?=ight|ho\b)|\n(?=(?:eq|otin)\b)/g;

/** An `ask` for one problem. It bounds each text field at the run's `maxLength`, and mends LaTeX in mathematics. */
export function askFor({ domain }: Problem, ask: Ask, { maxLength }: IntBenchSettings): Ask {
  return (async ({ schema, ...request }: AskRequest & { schema: z.ZodObject }) => {
    const reply = await ask({ ...request, schema: maxLength === 0 ? schema : bounded(schema, maxLength) });
    if (domain !== "math") return reply;
    const mend = (value: unknown): unknown =>
      typeof value === "string" ? value.replace(SWALLOWED, (control) => JSON.stringify(control).slice(1, -1)) : value;
    return Object.fromEntries(Object.entries(reply).map(([name, value]) => [name, mend(value)]));
  }) as Ask;
}

function bounded(schema: z.ZodObject, maxLength: number): z.ZodObject {
  const texts = Object.entries(schema.shape).flatMap(([name, field]) =>
    field instanceof z.ZodString && field.maxLength === null ? [[name, field.max(maxLength)]] : [],
  );
  return schema.safeExtend(Object.fromEntries(texts));
}
