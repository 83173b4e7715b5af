import { optional } from "../../../data/tables/columns.js";
import type { WithOtherColumns } from "../../../data/tables/other-columns.js";
import type { Column, Columns, TableRow } from "../../../data/tables/read-table.js";

export type Domain = "math" | "code" | "teaser";

/** A problem for the student. */
export type Problem = WithOtherColumns & {
  id: string;
  /** The source's id, where several items share it: one problem's traces, or its faulty programs. */
  cluster?: string;
  domain: Domain;
  /** All that the student sees. For debugging, the task and the faulty code. */
  question: string;
  /** The reference answer. For debugging, the corrected code. */
  answer: string | null;
  /** How the answer is reached. For debugging, what the fault is. */
  solution: string | null;
  /** A saved attempt, which stands in for the unaided one. Its reasoning or answer may be empty. */
  trace?: { reasoning: string; answer: string; model?: string };
  title?: string;
  /** The subject, the kind of teaser or the kind of bug. */
  topic?: string;
  level?: string;
  language?: string;
};

const fallback = (...aliases: string[]): Column => ({ ...optional(...aliases), anyHeading: true });
const kept = (column: Column): Column => ({ ...column, kept: true });
export const COLUMNS = {
  id: optional("problem_id"),
  unique_id: optional(),
  question_id: optional(),
  domain: optional(),
  question: optional("question_content"),
  problem: optional(),
  answer: optional("final_answer", "correct_answer"),
  reference: optional("reference_answer"),
  solution: optional("reference_solution", "worked_solution"),
  title: kept(optional()),
  subject: kept(optional("topic")),
  category: kept(optional()),
  level: kept(optional()),
  difficulty: kept(optional()),
  popularity: kept(optional()),
  language: kept(optional()),
  buggy_code: { ...optional(), keepSpaces: true },
  correct_code: { ...optional(), keepSpaces: true },
  bug_explanation: optional(),
  bug_type: kept(optional("major_error_type")),
  reasoning: optional("trace"),
  student_answer: optional(),
  model: kept(optional("student")),
  // What published sets of mathematics have in place of the columns above, or beside them.
  input: fallback("sQuestion", "content"),
  target: fallback("lSolutions", "expected_answer", "ground_truth"),
  correct: kept(fallback("label")),
  rationale: fallback("steps"),
  options: fallback("choices"),
  body: fallback("passage"),
  context: kept(optional()),
  numbers: kept(optional()),
  equation: kept(fallback("formula", "lEquations")),
  answer_type: kept(optional()),
  error: kept(optional()),
  url: kept(optional()),
} satisfies Columns;

export type ProblemRow = TableRow<keyof typeof COLUMNS>;
