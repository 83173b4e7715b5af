import { z } from "zod";
import type { Configuration } from "../../definition/benchmark.js";
import { InputError } from "../../support/errors.js";
import { pickOptions } from "../../support/options.js";
import { listOf, namesOf, oneOrMore, option } from "../../support/validate.js";
import { readMoments } from "./items.js";
import { lessonOptions } from "./lessons/build.js";
import type { MomentSettings } from "./prompts.js";

export const MODES = ["plain", "aware", "oracle"];

export const momentOptions = z.object({
  mode: option(oneOrMore(z.string()), "plain, aware or oracle (default: plain and aware)"),
  maxTurns: option(z.int().min(1).max(100), "model calls in a replay (default: 5)"),
  ...lessonOptions.shape,
});

export type MomentOptions = z.input<typeof momentOptions>;

/** Our name for a mode, given ours or Ai2's. */
export function modeName(name: string): string {
  const mode = name.trim().toLowerCase();
  return mode === "scaffolding_rigor" ? "aware" : mode;
}

/** A run notes only that it had a roster. The roster's path and names are never stored. */
export function configureMoments(options: MomentOptions): Configuration<MomentSettings> {
  const { mode, maxTurns } = options;
  const modes = listOf(mode)?.map(modeName) ?? [];
  const unknown = modes.find((name) => !MODES.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`unknown mode "${unknown}". Use ${MODES.join(", ")}, or your own with \`tutorPrompt\``);
  }
  const reading = pickOptions(options, namesOf(lessonOptions));
  return {
    conditions: listOf(modes.map((name) => ({ mode: name }))),
    settings: { ...(maxTurns !== undefined && { maxTurns }), ...(options.roster !== undefined && { hasRoster: true }) },
    ...(Object.keys(reading).length > 0 && {
      loadItems: (path, loading) => readMoments(path, { ...loading, ...reading }),
    }),
  };
}
