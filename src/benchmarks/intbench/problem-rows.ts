import { hashOf } from "../../runs/hash.js";
import { InputError, type Place } from "../../tables/input-error.js";
import { type Columns, readTable, type TableRow } from "../../tables/read-table.js";
import { boxedIn } from "./answers/index.js";
import type { Domain, Problem } from "./items.js";

export const DOMAIN_WORDS = {
  math: ["maths", "mathematics"],
  code: ["coding", "debugging", "programming"],
  teaser: ["teasers", "brain teaser", "brain teasers", "riddle", "riddles", "puzzle"],
};
const TEASER_CATEGORY = /^(riddle|language|rebus|group|(brain ?)?teaser)s?$/i;

const optional = (...aliases: string[]): { aliases: string[]; optional: true } => ({ aliases, optional: true });
const COLUMNS = {
  id: optional("problem_id"),
  unique_id: optional(),
  question_id: optional(),
  domain: optional(),
  question: optional("problem", "question_content"),
  answer: optional("final_answer", "correct_answer"),
  reference: optional("reference_answer"),
  solution: optional("reference_solution", "worked_solution"),
  title: optional(),
  subject: optional("topic"),
  category: optional(),
  level: optional(),
  difficulty: optional(),
  popularity: optional(),
  language: optional(),
  buggy_code: { ...optional(), keepSpaces: true },
  correct_code: { ...optional(), keepSpaces: true },
  bug_explanation: optional(),
  bug_type: optional("major_error_type"),
  reasoning: optional("trace"),
  student_answer: optional(),
  model: optional("student"),
} satisfies Columns;

export type ProblemRow = TableRow<keyof typeof COLUMNS>;
type StudentsColumn = "student_answer" | "answer";
type PlacedProblem = { problem: Problem; place: Place; sharesId: boolean };

/** The rows of a table of problems or traces; none for a table with none of their columns. */
export function readRows(path: string): Promise<ProblemRow[]> {
  return readTable(path, { columns: COLUMNS }).catch((error) => {
    if (error instanceof InputError && error.message.includes(': no column "')) return [];
    throw error;
  });
}

/** As `readRows`, but a table with no column of questions is an error that lists its headings. */
export function readProblemRows(path: string): Promise<ProblemRow[]> {
  return readTable(path, { columns: { ...COLUMNS, question: { ...COLUMNS.question, optional: false } } });
}

export function holdsTraces(rows: ProblemRow[]): boolean {
  return rows.some(({ cells }) => cells.reasoning !== "");
}

export function idOf({ cells }: ProblemRow): string {
  return cells.unique_id || cells.id || cells.question_id;
}

export function holdsProblems(rows: ProblemRow[]): boolean {
  return rows.some(({ cells }) => cells.question !== "");
}

/** A table's problems, and apart from them the debugging rows that lack their corrected code. */
export function toProblems(rows: ProblemRow[], fallback?: Domain): { problems: PlacedProblem[]; skipped: Place[] } {
  const teasers = rows.every(({ cells }) => TEASER_CATEGORY.test(cells.category) || cells.popularity !== "");
  const withTraces = holdsTraces(rows);
  if (withTraces && rows.every(({ cells }) => cells.student_answer === "" && cells.reference === "")) {
    const remedy = 'for a saved attempt add "student_answer", and for a worked solution rename it "solution"';
    throw new InputError(`cannot tell whose the "reasoning" is; ${remedy}`, rows[0]?.place);
  }
  const attempts = withTraces ? studentsColumn(rows) : "student_answer";
  const problems: PlacedProblem[] = [];
  const skipped: Place[] = [];
  for (const row of rows) {
    const { cells, place } = row;
    const debugging = cells.buggy_code.trim() !== "";
    if (debugging && cells.correct_code.trim() === "") {
      skipped.push(place);
      continue;
    }
    const recognised = debugging ? "code" : isFromMath(row) ? "math" : teasers ? "teaser" : fallback;
    const domain = row.choice("domain", DOMAIN_WORDS) ?? recognised;
    if (!domain) {
      const remedy = 'add a "domain" column that says math, code or teaser, or give the domain option';
      throw new InputError(`cannot tell this problem's domain; ${remedy}`, place);
    }
    const texts = debugging ? debuggingTexts(row) : plainTexts(row, domain, attempts);
    const id = idOf(row) || `${domain}-${hashOf(texts.question).slice(0, 10)}`;
    const details = {
      title: cells.title,
      topic: cells.subject || cells.category || cells.bug_type,
      level: cells.level || cells.difficulty,
      language: debugging ? cells.language : "",
    };
    const problem: Problem = {
      id,
      domain,
      ...texts,
      ...Object.fromEntries(Object.entries(details).filter(([, text]) => text)),
    };
    if (withTraces && (cells.reasoning || cells.student_answer || cells.model))
      problem.trace = traceOf(row, attempts, domain);
    problems.push({ problem, place, sharesId: debugging || withTraces });
  }
  return { problems, skipped };
}

/** Where a table of traces has the student's answers. */
export function studentsColumn(rows: ProblemRow[]): StudentsColumn {
  return rows.some(({ cells }) => cells.student_answer !== "") ? "student_answer" : "answer";
}

export function traceOf(row: ProblemRow, attempts: StudentsColumn, domain: Domain): NonNullable<Problem["trace"]> {
  const { reasoning, model } = row.cells;
  return { reasoning, answer: answerIn(row, attempts, domain), ...(model && { model }) };
}

function answerIn(row: ProblemRow, column: StudentsColumn | "reference", domain: Domain): string {
  return domain === "math" ? row.mathematics(column) : row.cells[column];
}

function isFromMath({ cells }: ProblemRow): boolean {
  return /^(test|train)\/\w+\/\d+\.json$/.test(cells.unique_id);
}

type Texts = Pick<Problem, "question" | "answer" | "solution">;

function plainTexts(row: ProblemRow, domain: Domain, attempts: StudentsColumn): Texts {
  const { answer, solution } = row.cells;
  const stated = answerIn(row, attempts === "answer" || !answer ? "reference" : "answer", domain);
  const boxed = domain === "math" ? boxedIn(solution).at(-1) : undefined;
  return { question: row.filled("question"), answer: stated || boxed || null, solution: solution || null };
}

function debuggingTexts(row: ProblemRow): Texts {
  const { buggy_code, correct_code, bug_explanation, solution, language } = row.cells;
  const trimmed = (code: string): string => code.replace(/^\s*\n/, "").trimEnd();
  const fenced = (code: string): string => {
    const fence = "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return `${fence}${language.toLowerCase()}\n${trimmed(code)}\n${fence}`;
  };
  return {
    question: `${row.filled("question")}\n\nThis code should do that, but is faulty. Correct it.\n\n${fenced(buggy_code)}`,
    answer: trimmed(correct_code),
    solution: solution || bug_explanation || null,
  };
}
