/** A test of whether a text holds an answer. */
export type Finder = (text: string) => boolean;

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
