import { isUnspaced } from "../support/words.js";
import { isNumberInWords, plainNotation, type Stated, someNumber } from "./stated-numbers.js";

/** A test of whether a text holds an answer. */
export type Finder = (text: string) => boolean;

/** One number, perhaps with a name before it or a unit after it, such as "x = -3", "$1,200" or "2 1/2 cups". */
const ONE_NUMBER =
  /^(?:[a-z] ?= ?)?(-?[$£€¥₹]?(?:\d[\d,]*(?:\.\d+)?|\.\d+|(?:\d+ )?\d+\/\d+))(?: ?(?:[%€]|°[cf]?|[gmlp][²³]?)| ?(?!(?:pi|[abcnxyz]+)\b)\p{L}{2,}[²³]?(?:[ /]\p{L}+){0,2}| [sh])?\.?$/iu;
/** Such words are in most turns, whatever the answer is. */
const TOO_COMMON = /^(?:yes|no|true|false|right)\.?$/i;
const CHOICE = /^\(?([a-e])\)?\.?$/i;

/** A test of whether a text states the answer, or null if the answer cannot be told from ordinary talk. */
export function answerFinder(given: string): Finder | null {
  const answer = plainNotation(given)
    .trim()
    .replace(/^\$(.+)\$$/, "$1")
    .replace(/^\\boxed\{(.+)\}$/, "$1");
  const wanted = numberIn(answer);
  if (wanted) return (text) => someNumber(text, (number) => isSame(number, wanted));
  if (TOO_COMMON.test(answer)) return null;
  const letter = CHOICE.exec(answer)?.[1];
  if (letter) return choiceFinder(letter.toUpperCase());
  if (isUnspaced(answer)) return (text) => text.includes(answer);
  return /[\d\\=^+]/.test(answer) ? mathFinder(given) : wordFinder(answer);
}

/** The number that an answer consists of, in digits or words. */
function numberIn(answer: string): Stated | undefined {
  const digits = ONE_NUMBER.exec(answer)?.[1];
  if (!digits && !isNumberInWords(answer)) return undefined;
  // A list is matched as it is written.
  if (/,\d\d?,|,\d{4}|,.*,\d\d?$/.test(digits ?? "")) return undefined;
  const [, whole = "0", top, over] = /(?:(\d+) )?(\d+)\/(\d+)/.exec(digits ?? "") ?? [];
  const sign = digits?.startsWith("-") ? -1 : 1;
  if (over) return { value: sign * (Number(whole) + Number(top) / Number(over)), over: Number(over) };
  let first: Stated | undefined;
  const keepFirst = (number: Stated): boolean => {
    first ??= number;
    return false;
  };
  someNumber(digits ? answer.slice(answer.indexOf(digits)) : answer, keepFirst);
  return first && { ...first, value: sign * first.value };
}

/** 0.75 states 3/4, but 6/8 does not: bringing it to lowest terms may be the very task. */
function isSame(a: Stated, b: Stated): boolean {
  return Math.abs(a.value - b.value) <= 1e-12 * Math.abs(b.value) && (!a.over || !b.over || a.over === b.over);
}

/** A problem lists every option's letter, so a letter counts only where it is put forward. */
function choiceFinder(letter: string): Finder {
  const put = String.raw`(?:\b(?:[Aa]nswer|[Cc]hoice|[Oo]ption|one)(?: is|:)|\b[Ii]t(?: is|['’]s)|[Pp]ick|[Cc]hoose)`;
  const pattern = new RegExp(
    String.raw`${put} (?:option )?[*(]{0,3}${letter}\b|^\(?[${letter}${letter.toLowerCase()}]\)?[.!?]?$|\b${letter}\)? is (?:the )?(?:right|correct)`,
  );
  return (text) => pattern.test(text);
}

/** Finds an answer's words in a row, in any case and without a leading article. Null if it has none. */
export function wordFinder(answer: string): Finder | null {
  return finderOf(wordTokens(answer).replace(/^ (?:an?|the) (?=\S)/, " "), wordTokens);
}

/** Finds an expression's tokens in a row, without a leading "x =". Null if it has none. */
export function mathFinder(answer: string): Finder | null {
  return finderOf(mathTokens(answer).replace(/^ [a-z] = /, " "), mathTokens);
}

function finderOf(wanted: string, tokenize: (text: string) => string): Finder | null {
  return wanted.trim() === "" ? null : (text) => tokenize(text).includes(wanted);
}

/** Tokens between single spaces, so that `includes` matches whole ones. */
const spaced = (tokens: string[] | null): string => ` ${(tokens ?? []).join(" ")} `;

function wordTokens(text: string): string {
  return spaced(
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu),
  );
}

/** Drops LaTeX's dress. A number keeps its sign, decimals, fraction and power, so that 2 is not found in -2 or 1/2. */
function mathTokens(text: string): string {
  const plain = text
    .toLowerCase()
    .replace(/\^\s?\{?\\circ\}?|°|\\(?:left|right|boxed|text|mbox|mathrm)\b|\\[!,;()[\] ]|\\?[$%]/g, "")
    .replace(/\\[dt]?frac\s?(\{[^{}]*(?:\{[^{}]*\}[^{}]*)?\}|\d)\s?(\{[^{}]*\}|\d)/g, " $1/$2")
    .replaceAll("√", "sqrt")
    .replaceAll("π", "pi")
    .replaceAll("−", "-")
    .replace(/sqrt\((\w+)\)/g, "sqrt$1")
    .replace(/[{}\\]/g, "")
    .replace(/(?<=\d),(?=\d{3}\b)/g, "");
  return spaced(plain.match(/(?:(?<![\w)])-)?(?:\w+\^)?\d+(?:[./^]\d+)*|\p{L}+|\S/gu));
}
