import { type Finder, mathFinder, wordFinder } from "../../../data/answer-finder.js";
import { isUnspaced } from "../../../support/words.js";
import { plainNotation, type Stated, someNumber } from "./numbers.js";

/** One number, perhaps with a name before it or a unit after it, such as "x = -3", "$1,200" or "2 1/2 cups". */
const ONE_NUMBER =
  /^(?:[a-z] ?= ?)?(-?[$£€¥₹]?(?:\d[\d,]*(?:\.\d+)?|\.\d+|(?:\d+ )?\d+\/\d+))(?: ?[%°€]| ?(?!pi\b)\p{L}{2,}[²³]?(?:[ /]\p{L}+){0,2}| [gmlsh][²³]?)?\.?$/iu;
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
  const isWords = /^[a-z]+(?:-[a-z]+)?$/i.test(answer);
  const digits = ONE_NUMBER.exec(answer)?.[1];
  if (!digits && !isWords) return undefined;
  // A comma that parts no thousands is a decimal comma or a list, and is matched as it is written.
  if (/,(?!\d{3}(?!\d))/.test(digits ?? "")) return undefined;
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
