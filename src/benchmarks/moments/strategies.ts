import { classify } from "../../judging/classify.js";
import { Missing } from "../../runs/ask.js";
import type { FinishStage } from "../../runs/benchmark.js";
import type { Row } from "../../runs/load-run.js";
import { promptFor } from "../prompt-for.js";
import type { MomentSettings } from "./prompts.js";
import { exclusionOf, MOMENT_STRATEGIES } from "./taxonomy.js";

/** A statement that describes a tutor's action, and its letter in the taxonomy. */
export type Strategy = { statement: string; category: string };

/** Gives each row its `strategies`. One unclassified statement leaves them missing: the rest would be a skewed sample. */
export async function classifyActions(
  rows: Row[],
  stage: FinishStage<MomentSettings>,
): Promise<({ strategies?: Strategy[] } | Missing)[]> {
  const kept = rows.map((row) => (row.actions as string[] | undefined)?.filter((action) => !exclusionOf(action)));
  const categories = await classify(
    kept.flatMap((statements) => statements ?? []),
    {
      askEach: stage.askEach,
      step: "strategies",
      prompt: promptFor(stage, "taxonomy/classify"),
      categories: MOMENT_STRATEGIES,
      categoriesBlock: promptFor(stage, "taxonomy/categories"),
    },
  );
  return kept.map((statements) => {
    const strategies = statements?.map((statement) => ({ statement, category: categories.get(statement) }));
    const failure = strategies?.find(({ category }) => category instanceof Missing)?.category;
    return failure instanceof Missing ? failure : { strategies: strategies as Strategy[] | undefined };
  });
}
