import { choiceIn, plainWords, readings, tidy } from "./notation.js";
import { sameValue } from "./same-value.js";
import { parseValue } from "./value.js";
import { type AnswerVerdict, anyOf } from "./verdict.js";

export { boxedIn } from "./notation.js";
export type { AnswerVerdict };

/**
 * Whether a mathematical answer has the reference's value, in LaTeX or plain text; docs/answers.md gives the rules.
 * False also when `compareAnswers` is undecided.
 *
 * @example await equivalentAnswers("\\frac{\\sqrt{3}}{3}", "1/sqrt(3)") // true
 */
export async function equivalentAnswers(reference: string, answer: string): Promise<boolean> {
  return (await compareAnswers(reference, answer)) === "equivalent";
}

/**
 * As `equivalentAnswers`, but "undecided" when the symbolic library passes its limit of 3 s of processor time or
 * 512 MiB. An empty answer is "different". Rejects only if the library's process cannot be run.
 */
export async function compareAnswers(reference: string, answer: string): Promise<AnswerVerdict> {
  const wanted = tidy(String(reference ?? ""));
  const given = tidy(String(answer ?? ""));
  if (wanted === "" || given === "") return "different";
  if (plainWords(wanted) === plainWords(given)) return "equivalent";
  const choice = choiceIn(wanted);
  if (choice?.alone && choice.letter === choiceIn(given)?.letter) return "equivalent";
  const references = readings(wanted, { other: given }).map(parseValue);
  const answers = readings(given, { other: wanted, letterUnits: true }).map(parseValue);
  return anyOf(references, (left) => anyOf(answers, (right) => (left && right ? sameValue(left, right) : "different")));
}
