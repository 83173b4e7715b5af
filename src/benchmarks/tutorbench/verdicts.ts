import {
  type Case,
  isYes,
  toYesOrNo,
  underHeadings,
  type VerdictDeclaration,
  YES_OR_NO,
} from "../../definition/verdicts.js";
import { RUN_FILES } from "../../store/files.js";
import { scoreRubric } from "./tasks/score.js";
import type { Criterion, RubricTask, Verdict } from "./tasks/task.js";

const nameOf = ({ position }: Criterion): string => `criterion ${position}`;

/** Each criterion of a reply's rubric. As for the judge, "yes" on a prohibition means that it was obeyed. */
export const TUTORBENCH_VERDICTS: VerdictDeclaration<RubricTask> = {
  headlines: ["rubric_score"],
  casesOf(row, task): Case[] {
    const { reply } = row;
    if (typeof reply !== "string") return [];
    const verdicts = task.criteria.map((criterion, index) => ({
      name: nameOf(criterion),
      kind: "criterion",
      question:
        criterion.severity === "critical_negative"
          ? `Does the reply avoid the fault that this names? ${criterion.text}`
          : `Does the reply meet this ${row.standard === undefined ? "in full" : "in substance, in any wording"}? ${criterion.text}`,
      choices: YES_OR_NO,
      label: toYesOrNo((row.verdicts as Verdict[])[index]?.passed),
    }));
    return [{ subject: reply, verdicts, show: () => show(task, reply) }];
  },
  rescore: (_row, labelOf, { criteria }) => ({
    score: scoreRubric(criteria.map((one) => ({ severity: one.severity, passed: isYes(labelOf(nameOf(one))) }))),
  }),
};

function show({ prompt, explanation, followUp, image }: RubricTask, reply: string): ReturnType<Case["show"]> {
  const sections = { PROBLEM: prompt, "EARLIER EXPLANATION": explanation, STUDENT: followUp, "REPLY TO RATE": reply };
  return { material: underHeadings(sections), images: image ? [`${RUN_FILES.images}/${image.file}`] : [] };
}
