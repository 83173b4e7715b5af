import { readFileSync } from "node:fs";
import { z } from "zod";
import { InputError } from "../support/errors.js";
import { packageFile } from "../support/package-file.js";
import { describeIssues } from "../support/validate.js";
import { ModelError } from "./errors.js";
import type { LabelledSpec, ProviderSpec } from "./spec.js";

/** When a sampling setting acts. At other times the model rejects or ignores it. */
const acts = z.enum(["always", "never", "while reasoning", "unless reasoning"]).nullish();

const factsSchema = z.strictObject({
  /** The field that marks the end of a shared prefix, for a model that caches no other. */
  cacheMark: z.enum(["prompt_cache_breakpoint", "cache_control"]).nullish(),
  /** Whether it reasons when no `reasoningEffort` is set. */
  reasons: z.boolean().nullish(),
  /** The values of `reasoningEffort` that act as named. */
  efforts: z.array(z.string()).nullish(),
  temperature: acts,
  topP: acts,
  /** The provider raises a lower `topP` to this. */
  leastTopP: z.number().nullish(),
  /** Whether it sees images wherever it is served. */
  seesImages: z.boolean().nullish(),
  /** For a retired name: the model that answers to it. */
  answeredBy: z.string().nullish(),
  /** A name that its replies may carry, though it reads as another model's. */
  servedAs: z.string().nullish(),
  /** What each finish reason means. "none" stands for a reply that gives none. */
  finishReasons: z.record(z.string(), z.enum(["complete", "truncated", "refused", "interrupted"])).optional(),
  /** The words that tell models' names apart, with spaces between. */
  nameWords: z.strictObject({ families: z.string(), tiers: z.string(), smaller: z.string() }).optional(),
});

const ruleSchema = factsSchema.extend({
  /** A regular expression for `provider:name`. */
  models: z.string().transform((pattern) => new RegExp(pattern, "i")),
  source: z.string().optional(),
});

/** What is known of a model before it is called. Null cancels an earlier rule. */
export type ModelFacts = z.infer<typeof factsSchema>;
type Rule = z.infer<typeof ruleSchema>;

const files = new Map<string, Rule[]>();

/** The facts of every rule that matches: the built-in ones, then those in the file that `TUTORLAB_MODELS` names. */
export function factsOf({ model }: Pick<ProviderSpec, "model">): ModelFacts {
  const own = process.env.TUTORLAB_MODELS;
  const rules = [...rulesIn(packageFile("data/models.json")), ...(own ? rulesIn(own) : [])];
  const matching = rules.filter(({ models }) => models.test(model));
  const finishReasons = Object.assign({}, ...matching.map((rule) => rule.finishReasons));
  return Object.assign({}, ...matching, { finishReasons });
}

/** Whether the model, at its reasoning effort, does what this setting says. */
export function honours(spec: ProviderSpec, setting: "temperature" | "topP"): boolean {
  const facts = factsOf(spec);
  const reasons = spec.reasoningEffort ? spec.reasoningEffort !== "none" : Boolean(facts.reasons);
  const when = facts[setting] ?? "always";
  return when === "always" || when === (reasons ? "while reasoning" : "unless reasoning");
}

/** Throws a `ModelError` for a name or a setting that a run would record, though it is not what answers or acts. */
export function refuseMisleading(spec: LabelledSpec): void {
  const problem = whyMisleading(spec);
  if (problem) throw new ModelError(spec.label, `${problem}. If that is wrong, correct it in TUTORLAB_MODELS`);
}

function whyMisleading(spec: ProviderSpec): string | undefined {
  const facts = factsOf(spec);
  const { answeredBy, efforts, leastTopP } = facts;
  const { reasoningEffort, topP } = spec;
  if (answeredBy) return `this model is retired, and ${answeredBy} answers to its name. Name that model instead`;
  if (reasoningEffort && efforts && !efforts.includes(reasoningEffort)) {
    return efforts.length > 0
      ? `it has no "reasoningEffort" of ${reasoningEffort}. Write one of ${efforts.join(", ")}`
      : 'this server may ignore "reasoningEffort". Set it on the server, or send it unchecked with openai:NAME,baseUrl=URL';
  }
  for (const setting of ["temperature", "topP"] as const) {
    if (typeof spec[setting] !== "number" || honours(spec, setting)) continue;
    const remedy = {
      "unless reasoning": " while it reasons. Leave it out, or set reasoningEffort=none",
      "while reasoning": " unless it reasons. Leave it out, or raise reasoningEffort",
    }[facts[setting] as string];
    return `it rejects or ignores "${setting}"${remedy ?? ". Leave it out"}`;
  }
  return topP && leastTopP && topP < leastTopP ? `it ignores a "topP" below ${leastTopP}` : undefined;
}

function rulesIn(path: string): Rule[] {
  try {
    const rules = files.get(path) ?? z.array(ruleSchema).parse(JSON.parse(readFileSync(path, "utf8").trim()));
    files.set(path, rules);
    return rules;
  } catch (error) {
    const problem = error instanceof z.ZodError ? describeIssues(error.issues) : (error as Error).message;
    throw new InputError(`${path}: the facts about models cannot be read (${problem})`);
  }
}
