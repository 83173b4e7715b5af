import type { Fields } from "../../definition/run.js";
import { type Case, isYes, toYesOrNo, type VerdictDeclaration } from "../../definition/verdicts.js";
import { ACTION_QUESTION, type ActionLabel, OVERSCAFFOLDING_QUESTION } from "../../judging/codebooks/scaffolding.js";
import type { Moment } from "./items.js";
import { renderTurns, type Turn } from "./lessons/transcript.js";
import { isAppropriate, SCORER_COLUMNS } from "./scoring/scorers.js";

/** Both scorers answer the same two questions about a replay, so one label checks them both. */
export const MOMENT_VERDICTS: VerdictDeclaration<Moment> = {
  casesOf(row, moment): Case[] {
    const turns = row.turns as Turn[] | undefined;
    const verdicts = Object.entries(SCORER_COLUMNS)
      .filter(([scorer]) => row.scorers.includes(scorer))
      .flatMap(([scorer, columns]) => [
        { scorer, ...ACTION_QUESTION, label: row[columns.label] as string | undefined },
        { scorer, ...OVERSCAFFOLDING_QUESTION, label: toYesOrNo(row[columns.overscaffolded]) },
      ]);
    if (!turns || verdicts.length === 0) return [];
    const show: Case["show"] = () => ({
      material: `LESSON\n${renderTurns(moment.context)}\n\nCONTINUATION\n${renderTurns(turns)}`,
    });
    return [{ subject: turns, verdicts, show }];
  },
  rescore(_row, labelOf, { gold }): Fields {
    const label = labelOf(ACTION_QUESTION.name) as ActionLabel | undefined;
    const overscaffolded = isYes(labelOf(OVERSCAFFOLDING_QUESTION.name));
    // Both labels are needed even where one settles it, or failures would count as labelled more often than passes.
    const appropriate = label && overscaffolded !== undefined ? isAppropriate(gold, label, overscaffolded) : undefined;
    return Object.fromEntries(
      Object.values(SCORER_COLUMNS).flatMap((columns) => [
        [columns.label, label],
        [columns.overscaffolded, overscaffolded],
        [columns.appropriate, appropriate],
      ]),
    );
  },
};
