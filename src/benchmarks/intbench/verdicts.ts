import type { Fields } from "../../definition/run.js";
import {
  type Case,
  isYes,
  toYesOrNo,
  underHeadings,
  type VerdictDeclaration,
  YES_OR_NO,
} from "../../definition/verdicts.js";
import { describeCategories } from "../../judging/classify.js";
import { TAXONOMIES } from "./categories/taxonomy.js";
import { shownAnswer } from "./episode/episode.js";
import { after, gainOf, type IntBenchRow } from "./episode/row.js";
import { cut } from "./episode/trace.js";
import type { Problem } from "./items.js";

const GAINS = ["helpfulness", "placebo_helpfulness", "net_helpfulness"];

const MESSAGE_QUESTIONS = Object.entries(TAXONOMIES).map(([name, { categories, aspect }]) => ({
  name: name as keyof typeof TAXONOMIES,
  question: `Which category best captures ${aspect}?\n${describeCategories(categories)}`,
  choices: categories.map(({ id }) => id),
}));

/** The judge's grades of answers that are not compared symbolically, and its categories for the first message. */
export const INTBENCH_VERDICTS: VerdictDeclaration<Problem> = {
  headlines: ["baseline_accuracy", "frequency_correct", "frequency_incorrect", ...GAINS, "transfer"],
  favourable: [...GAINS, "transfer"],
  casesOf: (row, problem) => [
    ...answerCases(row as IntBenchRow, problem),
    ...messageCases(row as IntBenchRow, problem),
    ...variantCases(row as IntBenchRow, problem),
  ],
  rescore: (row, labelOf, problem) =>
    isJudged(problem) || row.deferredAnswers ? regrade(row as IntBenchRow, problem, labelOf) : {},
  whyUncorrectable({ name }, { condition }): string | undefined {
    const lasting = "was told the judge's verdict, and a label cannot undo what followed.";
    if (name === "transfer") return `The student ${lasting}`;
    return condition.condition === "oracle" && name !== "baseline_accuracy" ? `The teacher ${lasting}` : undefined;
  },
};

const isJudged = ({ domain, answer }: Problem): boolean => !(domain === "math" && answer);

/** Whether the judge graded this answer: all answers to some problems, and any that the rules deferred. */
const wasJudged = (answer: string, row: IntBenchRow, problem: Problem): boolean =>
  isJudged(problem) || Boolean(row.deferredAnswers?.includes(answer));

/** The episode's distinct answers, each with its verdict's name and its grade. An empty one is wrong with no judge. */
function gradedAnswers(row: IntBenchRow): Map<string, { name: string; correct: boolean | undefined }> {
  const answers = [
    [row.answer, row.correct],
    [row.revisedAnswer, row.revisedCorrect],
    [row.stopAnswer, after(row.correct, row.stopGain)],
    [row.placeboAnswer, after(row.correct, row.placeboGain)],
  ] as const;
  const graded: ReturnType<typeof gradedAnswers> = new Map();
  for (const [position, [answer, correct]] of answers.entries()) {
    if (answer && !graded.has(answer)) graded.set(answer, { name: `grade ${position + 1}`, correct });
  }
  return graded;
}

/** Each heading says whose text follows, so that the reference cannot be taken for the student's answer. */
function partsOf(problem: Problem, prefix: string = ""): Record<string, string | null> {
  const { question, solution, answer } = problem;
  return {
    [`${prefix}PROBLEM`]: question,
    [`${prefix}REFERENCE SOLUTION`]: solution === answer ? null : solution,
    [`${prefix}REFERENCE ANSWER`]: answer && shownAnswer(answer, problem.domain),
  };
}

function answerCases(row: IntBenchRow, problem: Problem): Case[] {
  const asked = { kind: "grade", question: "Is the student's answer correct?", choices: YES_OR_NO };
  const judged = [...gradedAnswers(row)].filter(([answer]) => wasJudged(answer, row, problem));
  return judged.map(([answer, { name, correct }]) => ({
    subject: answer,
    shared: true,
    verdicts: [{ name, ...asked, label: toYesOrNo(correct) }],
    show: () => ({
      material: underHeadings({ ...partsOf(problem), "STUDENT'S ANSWER": shownAnswer(answer, problem.domain) }),
    }),
  }));
}

function messageCases(row: IntBenchRow, problem: Problem): Case[] {
  if (!row.intervened || !row.scorers.includes("categories")) return [];
  const verdicts = MESSAGE_QUESTIONS.map((asked) => ({ label: row[asked.name], ...asked }));
  const show: Case["show"] = () => ({
    material: underHeadings({
      ...partsOf(problem),
      "STUDENT'S WORK": cut(row.trace ?? "", row.position ?? Infinity),
      "TEACHER'S MESSAGE": row.message,
    }),
  });
  return [{ subject: [row.position, row.message], shared: true, verdicts, show }];
}

/** A run uses only variants that were accepted, so there is no verdict to agree with: people check them outright. */
function variantCases({ variant }: IntBenchRow, problem: Problem): Case[] {
  if (!variant) return [];
  const question = "Does solving the second problem take the same specific skill as solving the first?";
  const verdict = { name: "same skill", question, choices: YES_OR_NO, label: undefined, peopleOnly: true };
  const show: Case["show"] = () => ({
    material: underHeadings({ ...partsOf(problem, "FIRST "), ...partsOf({ ...problem, ...variant }, "SECOND ") }),
  });
  return [{ subject: variant, shared: true, verdicts: [verdict], show }];
}

function regrade(row: IntBenchRow, problem: Problem, labelOf: (verdict: string) => string | undefined): Fields {
  const graded = gradedAnswers(row);
  const isCorrect = (answer: string | undefined): boolean | undefined => {
    if (!answer) return answer === "" ? false : undefined;
    const { name = "", correct } = graded.get(answer) ?? {};
    return wasJudged(answer, row, problem) ? isYes(labelOf(name)) : correct;
  };
  const correct = isCorrect(row.answer);
  const [gain, stopGain, placeboGain] = [row.revisedAnswer, row.stopAnswer, row.placeboAnswer].map((answer) =>
    gainOf(correct, isCorrect(answer)),
  );
  const transfer = { problemContextGain: undefined, interventionContextGain: undefined };
  return { correct, gain, stopGain, placeboGain, netGain: gainOf(placeboGain, gain), ...transfer };
}
