import { Missing } from "../../../definition/ask.js";
import type { FinishStage } from "../../../definition/benchmark.js";
import { promptFor } from "../../../definition/prompts.js";
import type { Row } from "../../../definition/run.js";
import type { Reasoned } from "../../../judging/classify.js";
import { classifyWithReasons } from "../../../judging/classify.js";
import { MOMENT_STRATEGIES } from "../../../judging/codebooks/strategies.js";
import { isFirstEdition } from "../../edition.js";
import type { MomentSettings } from "../prompts.js";
import { exclusionOf } from "./exclusions.js";

/** A statement that describes a tutor's action, with its letter in the taxonomy and the judge's reason. */
export type Strategy = { statement: string; reason?: string; category: string };

/** Gives each row its `strategies`. One unclassified statement leaves them missing: the rest would be a skewed sample. */
export async function classifyActions(
  rows: Row[],
  stage: FinishStage<MomentSettings>,
): Promise<({ strategies?: Strategy[] } | Missing)[]> {
  const kept = rows.map((row) => (row.actions as string[] | undefined)?.filter((action) => !exclusionOf(action)));
  const categories = await classifyWithReasons(
    kept.flatMap((statements) => statements ?? []),
    {
      askEach: stage.askEach,
      step: "strategies",
      prompt: promptFor(stage, "taxonomy/classify"),
      categories: MOMENT_STRATEGIES,
      categoriesBlock: promptFor(stage, "taxonomy/categories"),
    },
    !isFirstEdition(stage.settings),
  );
  return kept.map((statements) => {
    const strategies: Strategy[] = [];
    for (const statement of statements ?? []) {
      const answer = categories.get(statement) as Reasoned<string> | Missing;
      if (answer instanceof Missing) return answer;
      strategies.push({ statement, reason: answer.reason, category: answer.verdict });
    }
    return { strategies: statements && strategies };
  });
}
