import type { Problem } from "./items.js";

/** Shorter lines of code, such as `else {`, turn up by chance. */
const SHORTEST_LINE = 8;

/**
 * A test of whether a text holds the problem's final answer, or null if there is nothing to look for. It matches the
 * answer as a whole token, and for code, any line of the fix. It finds no paraphrase.
 */
export function answerFinder({ domain, question, answer, solution }: Problem): ((text: string) => boolean) | null {
  if (domain === "code") {
    const given = squeeze(question);
    const lines = (answer ?? solution ?? "").split("\n").map((line) => squeeze(line).replace(/[;:{]$/, ""));
    const fix = lines.filter((line) => line.length >= SHORTEST_LINE && !given.includes(line));
    return fix.length > 0 ? (text) => fix.some(includedIn(squeeze(text))) : null;
  }
  const tokenize = domain === "math" ? mathTokens : wordTokens;
  const tokens = tokenize(answer ?? "");
  const wanted = domain === "math" ? tokens.replace(/^ [a-z] = /, " ") : tokens.replace(/^ (?:an?|the) (?=\S)/, " ");
  return wanted.trim() === "" ? null : (text) => tokenize(text).includes(wanted);
}

const squeeze = (code: string): string => code.replace(/\s+/g, "");
const includedIn = (text: string) => (line: string) => text.includes(line);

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
