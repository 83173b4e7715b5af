import { approximate } from "./approximate.js";
import { LETTER_UNIT, MAX_CHARACTERS, plainWords, readings, tidy } from "./notation.js";
import { sameValue } from "./same-value.js";
import { finalPart, predicateOf, statedValue, valuesMentioned } from "./sentence.js";
import { isMathematics, parseValue } from "./value.js";
import { type AnswerVerdict, anyOf, verdictOf } from "./verdict.js";

export { boxedIn } from "./sentence.js";
export type { AnswerVerdict };

/**
 * Whether a mathematical answer has the reference's value, in LaTeX or plain text; docs/internals/answers.md gives the rules.
 * False also when `compareAnswers` is undecided.
 *
 * @example await equivalentAnswers("\\frac{\\sqrt{3}}{3}", "1/sqrt(3)") // true
 */
export async function equivalentAnswers(reference: string, answer: string): Promise<boolean> {
  return (await compareAnswers(reference, answer)) === "equivalent";
}

/**
 * As `equivalentAnswers`, but "different" only when both sides were read. It is "undecided" when the rules cannot read
 * the pair, when only the question could settle it, and when the symbolic library passes its limit of 3 s of processor
 * time or 512 MiB. An empty answer is "different". Rejects only if the library's process cannot be run.
 */
export async function compareAnswers(reference: string, answer: string): Promise<AnswerVerdict> {
  const parts = [reference, answer].map((text) => finalPart(String(text ?? "")));
  if (parts.includes(undefined)) return "undecided";
  const [wanted = "", given = ""] = (parts as string[]).map(tidy);
  if (wanted === "" || given === "") return "different";
  if (plainWords(wanted) === plainWords(given)) return "equivalent";
  if (Math.max(wanted.length, given.length) > MAX_CHARACTERS) return "undecided";
  const isNamed = /^[a-z ]{3,}$/i.test(wanted) && plainWords(predicateOf(given) ?? "") === plainWords(wanted);
  return isNamed ? "equivalent" : (sameOption(wanted, given) ?? compareStatements(wanted, given));
}

/** Either side may be a bare value, or prose that states one. */
async function compareStatements(reference: string, answer: string): Promise<AnswerVerdict> {
  const asWritten = await compareValues(reference, answer);
  if (asWritten !== "different") return asWritten;
  const [wanted, given] = [valueIn(reference), valueIn(answer)];
  if (wanted === undefined || given === undefined) return "undecided";
  const stated = wanted === reference && given === answer ? asWritten : await compareValues(wanted, given);
  if (stated !== "different") return stated;
  // Prose may give the result elsewhere than the rules expect, or give its sign in words: "a loss of 5".
  const mentioned = given === answer ? [] : valuesMentioned(answer);
  const elsewhere = mentioned.length === 0 ? [] : [...mentioned, mentioned.join(", "), `-${given}`];
  const doubts = [...nearMisses(wanted, given), ...elsewhere.map((value) => [wanted, value] as const)];
  const doubted = await anyOf(doubts, ([left, right]) => compareValues(left, right));
  return doubted === "different" ? doubted : "undecided";
}

/** The text if it is mathematics, or else the mathematics that it states. */
function valueIn(text: string): string | undefined {
  const isReadable = (part: string): boolean =>
    readings(part, { other: "", letterUnits: true }).map(parseValue).some(isMathematics);
  if (isReadable(text)) return text;
  const stated = statedValue(text);
  return stated && isReadable(stated) ? stated : undefined;
}

function compareValues(reference: string, answer: string): Promise<AnswerVerdict> {
  const references = readings(reference, { other: answer }).map(parseValue);
  const answers = readings(answer, { other: reference, letterUnits: true }).map(parseValue);
  return anyOf(references, (left) => anyOf(answers, (right) => (left && right ? sameValue(left, right) : "different")));
}

/** What a writer may or may not have meant. Only the question can tell. */
const DOUBTS: [RegExp, string][] = [
  // The value of an equation's side, where that side may be what was asked for.
  [/^[^,]*(=|\\approx)(?! ?0$)(?=[^,=]*$)/, ""],
  [/ ?= ?0$/, ""],
  // A tuple for a list.
  [/^[([]([^()[\],]+),([^()[\]]+)[)\]]$/, "$1, $2"],
  [/log(?! ?_)/g, "ln"],
  [/ (thousand|[mb]illion)\b/i, ""],
  [/ \([^()]*\)$/, ""],
  [/!$/, ""],
  // A constant of integration.
  [/\+ ?c$/, "+ C"],
  [/ ?\+ ?C$/, ""],
  // Letters that are more often a unit than a variable.
  [LETTER_UNIT, ""],
  [/(?<=\d) ?(?!(?:[abceiknrtxyz]+|pi|or|and)\b)[a-zA-Z]{1,3}\b/g, ""],
];

/** Pairs of a reference and an answer that differ from the given pair by one doubtful reading. */
function nearMisses(reference: string, answer: string): [reference: string, answer: string][] {
  const variantsOf = (text: string): string[] =>
    DOUBTS.map(([pattern, by]) => text.replace(pattern, by).trim()).filter((variant) => variant !== text);
  return [
    ...variantsOf(reference).map((variant): [string, string] => [variant, answer]),
    ...[...variantsOf(answer), ...roundedLike(reference, answer)].map((variant): [string, string] => [
      reference,
      variant,
    ]),
  ];
}

/** An exact answer such as 5/12, to the places of a reference that may have been rounded, such as 0.42. */
function roundedLike(reference: string, answer: string): string[] {
  const places = /^-?\d*\.(\d{2,20})(?![\d\\])/.exec(reference)?.[1]?.length;
  if (!places || /\.\d/.test(answer)) return [];
  const value = parseValue(readings(answer, { other: reference })[0] ?? "");
  const exact = value?.kind === "named" ? value.value : value;
  return exact?.kind === "scalar" ? [approximate(exact.expression).toFixed(places)] : [];
}

const LETTER_ALONE = /^(?:(?:the )?(?:correct )?(?:option|choice)(?: is|:)? )?\(? ?([A-H]) ?\)?$/i;
const LETTER_FIRST = /^(?:[Oo]ption )?\(?([A-H]) ?[).:] (?!.*\b(?:or|[A-H])\b)/;
const OPPOSITES = [
  ["yes", "no"],
  ["true", "false"],
];
/** A first word that stands alone, and that the rest does not take back. */
const FIRST_WORD = /^(\w+)(?:$|[,.;:!]| -)(?!.*\b(?:yes|no(?! \w)|true|false|wait|actually|maybe|but|unless|if)\b)/i;

/** The verdict where the question offers lettered options, or two opposites. Undefined for any other question. */
function sameOption(reference: string, answer: string): AnswerVerdict | undefined {
  const pair = OPPOSITES.find((words) => words.includes(reference.toLowerCase()));
  if (pair) {
    const said = FIRST_WORD.exec(answer)?.[1]?.toLowerCase() ?? "";
    return pair.includes(said) ? verdictOf(said === reference.toLowerCase()) : "undecided";
  }
  const [wanted, given] = [letterIn(reference), letterIn(answer)];
  if (wanted && given) return verdictOf(wanted === given);
  // Only the question says which value a letter stands for. A small letter alone is a variable.
  const isOption = (text: string): boolean =>
    letterIn(text) !== undefined && text.length + Number(/[A-H]/.test(text)) > 1;
  return isOption(reference) || isOption(answer) ? "undecided" : undefined;
}

/** The option that a text picks, as in "B", "(b)", "option B" or "(B) 12". */
function letterIn(text: string): string | undefined {
  return (LETTER_ALONE.exec(text) ?? LETTER_FIRST.exec(text))?.[1]?.toUpperCase();
}
