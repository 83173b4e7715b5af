import { isWord } from "./tokens.js";

/** A longer answer is compared as text only. */
const MAX_CHARACTERS = 1000;

const SIGNS: Record<string, string> = {
  "−": "-",
  "–": "-",
  "×": "*",
  "·": "*",
  "⋅": "*",
  "÷": "/",
  "⁄": "/",
  "≤": "<=",
  "≥": ">=",
  "⟨": "(",
  "⟩": ")",
  π: "\\pi ",
  θ: "\\theta ",
  "∞": "\\infty ",
  "∪": "\\cup ",
  "∈": "\\in ",
  "±": "\\pm ",
  "∓": "\\mp ",
  "≠": "\\ne ",
  "≈": "\\approx ",
  "∅": "\\emptyset ",
  ℝ: "\\mathbb{R}",
  "√": " sqrt ",
  "∛": " cbrt ",
  º: "°",
};

const REWRITES: [RegExp, string | ((match: string) => string)][] = [
  [/[⁻⁰¹²³⁴-⁹]+/g, (raised) => `^{${raised.normalize("NFKC")}}`],
  [/[₀-₉]+/g, (lowered) => `_{${lowered.normalize("NFKC")}}`],
  [/[¼-¾⅐-⅞]/g, (fraction) => `\\frac{${fraction.normalize("NFKC").replace("⁄", "}{")}}`],
  [/[^ -~]/g, (sign) => SIGNS[sign] ?? sign.normalize("NFKC")],
  [/\\\\(\[\d+\w\w\])?/g, " \\cr "],
  [/(?<=\d)(,\\! ?|\{,\}|\\,)(?=\d{3}(?!\d))/g, ""],
  [/\\?[$€£¥]|\\[()[\]]|`|\\(left|right)\.|\\(left|right|[bB]igg?[lr]?|displaystyle|rm|bf)(?![a-zA-Z])/g, ""],
  [/\\[,;:! ]|\\q?quad|~/g, " "],
  [/\\[dtc](?=frac|binom)/g, "\\"],
  [/\\langle/g, "("],
  [/\\rangle/g, ")"],
  [/\\%/g, "%"],
  [/\^ ?(\\circ|\{ ?\\circ ?\})|\\(text)?degree/g, "°"],
  [/(?<=[\d}] ?)\\(text|mbox|mathrm) ?\{ ?[mgshL]\}/g, " units"],
  [/\\(?:text(?:bf|it|rm|normal)?|mbox|math(?:rm|bf|it)|operatorname) ?\{((?:[^{}]|\{[^{}]*\})*)\}/g, " $1 "],
  [/\s+/g, " "],
  [/^ ?\*\*(?!\*)(.+?)\*\*(?=[ .]*$)/, "$1"],
  [/^[ *]*((so|thus|therefore),? )?(the )?(final |correct )?answers?( is| are|\**:)[:* ]*/i, ""],
  [/(?<!\.)\.[ *]*$/, ""],
  [/(?<![\d.] ?)[1-9]\d{0,2}( \d{3})+(?! ?[\d/])/g, (grouped) => grouped.replaceAll(" ", "")],
];

const ABBREVIATED_UNIT = /^([kcmd]m|[km]g|ml|ft|in|yd|mi|lbs?|oz|hrs?|mph|kph|sq|cu|deg)$/i;
const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
/** Words around a number that change its meaning, so that they cannot be dropped. */
const MEANINGFUL = new RegExp(
  `^(${[
    "or|not?|never|cannot|\\w+n't|except|wrong|incorrect|maybe|than|more|less|fewer|least|most",
    "plus|minus|over|squared|cubed|factorial|root|negative|dozen|half|halves|thirds?|quarters?",
    "(hundred|thousand|[mb]illion|trillion)(th)?s?|(four|fif|six|seven|eigh|nin|ten)ths?",
    "(north|south)?(east|west)?",
    ...NUMBER_WORDS,
  ].join("|")})$`,
  "i",
);
/** The start of a sentence that states a value: "The area of the square is". */
const LEADING_WORDS = /^(?:[a-z'-]+,? )+(?:is|are|was|were|has|have|be|equals|gets?|costs|takes|needs):? (?=\S)/i;
const TRAILING_WORDS =
  /(?<=[\d})\]°%]|pi )( ?[a-z]+(?:\.|\^ ?\{?[23]\}?| \^\{?[23]\}?)?(?:(?: ?\/ ?|[ -])[a-z]+(?:\.| ?\^\{?[23]\}?)?)*) ?(?=$|[,;])/gi;
const LETTER_UNIT = /(?<=[\d})]) ([mgshL]|k?m ?\/ ?[sh])( ?\^\{?[23]\}?)?$|(?<=°) ?[CF]$/;
const THOUSANDS = /(?<![\d.]|\d,)[1-9]\d{0,2}(,\d{3})+(?!\d|,\d)/g;

/** The contents of each `\boxed{...}` in a text. */
export function boxedIn(text: string): string[] {
  const contents: string[] = [];
  let start = 0;
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/\\(?:boxed|fbox) ?\{|\\.|[{}]/g)) {
    if (mark.length > 2 && depth === 0) start = index + mark.length;
    if (mark.length > 2 || (mark === "{" && depth > 0)) depth++;
    else if (mark === "}" && depth > 0 && --depth === 0) contents.push(text.slice(start, index).trim());
  }
  return contents;
}

/** An answer without its wrapping and typography. Several boxes make a list. */
export function tidy(answer: string): string {
  const boxed = [...new Set(boxedIn(answer))];
  const text = (boxed.length > 0 ? boxed.join(", ") : answer).replace(/\s+/g, " ").trim();
  if (text.length > MAX_CHARACTERS) return text;
  return REWRITES.reduce((sofar, [pattern, by]) => sofar.replace(pattern, by as string), text).trim();
}

/** What is left to compare as text: no spaces but between digits, and for words no capitals or article. */
export function plainWords(text: string): string {
  const words = text.replace(/[a-z]+/gi, (run) => (isWord(run) || run === text ? run.toLowerCase() : run));
  return words
    .replace(/^(an?|the) (?=[a-z]{4})/i, "")
    .replace(/(?<=\d ?)[ap]\.?m\.?$/i, (time) => time.replaceAll(".", "").toLowerCase())
    .replace(/(?<!\d) | (?!\d)/g, "");
}

/** The option that a text picks, as in "B", "(b)", "option B" or "(B) 12". */
export function choiceIn(text: string): { letter: string; alone: boolean } | undefined {
  const alone = /^(?:option |choice )?\(? ?([A-H]) ?\)?$/i.exec(text)?.[1];
  const letter = alone ?? /^\(?([A-H])[).:] (?!.*\b(?:or|[A-H])\b)/.exec(text)?.[1];
  return letter ? { letter: letter.toUpperCase(), alone: alone !== undefined } : undefined;
}

/**
 * The ways to read a tidy answer, without its units: 58,500 is one number or two, and 25% is 25 or, when the other
 * side has no percent sign, a quarter. With `letterUnits`, "5 m" is 5 metres or 5 times m.
 */
export function readings(text: string, { other, letterUnits }: { other: string; letterUnits?: boolean }): string[] {
  if (text.length > MAX_CHARACTERS) return [];
  const bare = withoutUnits(
    withoutLeadingWords(text)
      .replace(/ ?\bper ?cent\b/gi, "%")
      .replace(/(?<=\d) \(?(?:in )?base (\d+)\)?/i, "_{$1}"),
  );
  const joined = bare.replace(THOUSANDS, (number, _, index) => {
    const isPair = /[([] ?-?$/.test(bare.slice(0, index)) && /^ ?[)\]]/.test(bare.slice(index + number.length));
    return isPair ? number : number.replaceAll(",", "");
  });
  const forms = [
    joined,
    ...(/\d,0\d\d/.test(bare) ? [] : [bare]),
    ...(letterUnits ? [joined.replace(LETTER_UNIT, "")] : []),
  ];
  const asFraction = /%|per ?cent/i.test(other) ? [] : [joined.replaceAll("%", "/100")];
  return [...new Set([...forms.map((form) => form.replaceAll("%", "")), ...asFraction])];
}

function withoutLeadingWords(text: string): string {
  const rest = text.replace(LEADING_WORDS, (lead) =>
    lead.split(/[ ,]+(?=.)/).some((word) => MEANINGFUL.test(word)) ? lead : "",
  );
  const value = NUMBER_WORDS.indexOf(rest.toLowerCase());
  return value < 0 ? rest : String(value);
}

function withoutUnits(text: string): string {
  return text.replace(TRAILING_WORDS, (tail) => {
    const words: string[] = tail.match(/[a-z]+/gi) ?? [];
    if (words.some((word) => MEANINGFUL.test(word))) return tail;
    // In "12 pi inches" the unit starts at the second word.
    const start = [...tail.matchAll(/[a-z]+/gi)].find(([word]) => isWord(word) || ABBREVIATED_UNIT.test(word));
    return start && start[0] !== "and" ? tail.slice(0, start.index) : tail;
  });
}
