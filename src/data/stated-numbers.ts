/** A number that a text states. `over` is its denominator, if it is written as a fraction. */
export type Stated = { value: number; over?: number };

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
seventeen eighteen nineteen`.split(" ");
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const SCALES: Record<string, number> = { hundred: 100, thousand: 1e3, million: 1e6, billion: 1e9 };
const PARTS: Record<string, number> = {
  ...{ half: 2, halve: 2, third: 3, quarter: 4, fourth: 4, fifth: 5 },
  ...{ sixth: 6, seventh: 7, eighth: 8, ninth: 9, tenth: 10 },
};

const raw = String.raw;
const BELOW_100 = raw`(?:(?:${TENS.join("|")})(?:[ -](?:${SMALL.slice(1, 10).join("|")})\b)?|${SMALL.join("|")})\b`;
const SCALE = raw`(?:${Object.keys(SCALES).join("|")})\b`;
const DIGIT = raw`(?:${SMALL.slice(0, 10).join("|")})\b`;
const PART = raw`(${Object.keys(PARTS).join("|")})s?\b`;
const IN_WORDS = new RegExp(
  raw`\b((?:${BELOW_100}|a(?= ${SCALE}))(?: ${SCALE}(?: (?:and )?${BELOW_100})?){0,6})` +
    raw`(?:[ -]${PART}| and (a|${DIGIT})[ -]${PART}| point((?: ${DIGIT}){1,6}))?|\b(?:a )?half\b`,
  "gi",
);
const ONLY_WORDS = new RegExp(`^(?:${IN_WORDS.source})\\.?$`, "i");
const IN_DIGITS = new RegExp(
  [
    // A time of day, a date and an ordinal are matched so that their digits are passed over.
    raw`\d\d?:\d\d(?!\d)|\d\d?/\d\d?/\d{4}|\d{1,4}(?:st|nd|rd|th)\b`,
    raw`(?:(\d{1,4}) )?(\d{1,3})/(\d{1,4})(?![\d/]|[.,]\d)`,
    // With thousands, with a decimal comma that is in no list or pair, and as usual.
    raw`(\d{1,3}(?:,\d{3}(?!\d)| 0\d\d(?!\d))+(?:\.\d+)?|(?<![\d,([])\d+,\d\d?(?!,?\d)|\d+(?:\.\d+)?|(?<![\w.)])\.\d+)` +
      raw`(?: (${SCALE}))?`,
  ].join("|"),
  "gi",
);
const LIST_MARKER = /^[ \t>#*(]{0,8}(\d{1,2})[.)](?=[ *])/gm;

/** Each is tested on the few characters before a number. */
const LABEL = /(?:\b(?:step|part|question|problem|exercise|example|option|hint|page|grade) |#|(?:\^|√|sqrt)[{(]?)$/i;
/** As in H2O or cm2. An x may be a multiplication. */
const IN_A_NAME = /[a-wyz_]$/i;
/** A dash after an operand subtracts, and one between words joins them. */
const SIGN = /(?:(?<![\w)\]%]|[\d)\]%] |\b[b-z] |-)-[$£€]?|\bnegative |(?:\bis|\bgets?|=) minus )$/i;
/** What makes a number a coefficient, as in 3x or 2π. In 3x4, the x multiplies. */
const FACTOR = /^(?:[π√]|\\(?:pi|sqrt)|[abnxyz](?![a-z]| ?\d))/;
/** Small numbers in words are mostly said in passing, as in "two things to check" or "for four weeks". _ is the number. */
const IN_PASSING = /_ (?:things|steps|ideas|options|questions|mistakes|times)\b|\bfor _ \p{L}/iu;
/** As in "these two numbers". */
const POINTS = /\b(?:the|these|those|first|last|other|next|your) $/i;
/** Anywhere else, "one" is nearly always a pronoun or an article, and "half" a part of something. */
const BEFORE_ONE = /(?:\b(?:is|equals|gets?|makes|leaves|gives|it['’]s)|=) $/i;
const AFTER_ONE = /^(?! \p{L}|-)/u;
const LOOK_BACK = 12;

/** Whether a text is one number in English words, and nothing else. */
export const isNumberInWords = (text: string): boolean => ONLY_WORDS.test(text);

/**
 * Whether a text states a number that passes `test`. Each is read whole, in digits or in English words: 1,200 is 1200,
 * and 18 is in neither 180, 1.8 nor -18. Numbers that only label something, as in "Step 1" or a list, are passed over.
 */
export function someNumber(given: string, test: (number: Stated) => boolean): boolean {
  const text = plainNotation(given);
  const before = (index: number): string => text.slice(Math.max(0, index - LOOK_BACK), index);
  const passes = (number: Stated, index: number): boolean => {
    const negated = { value: -number.value, over: number.over };
    // Most numbers are not the wanted one, and need no look at what is around them.
    if (!test(number) && !test(negated)) return false;
    const lead = before(index);
    return !LABEL.test(lead) && !IN_A_NAME.test(lead) && test(SIGN.test(lead) ? negated : number);
  };
  let markers: Set<number> | undefined;
  for (const { 0: all, 1: whole, 2: top, 3: bottom, 4: digits, 5: scale, index } of matchesOf(IN_DIGITS, text)) {
    if (digits) {
      const value = Number(digits) || Number(digits.replace(/,(?=\d\d?$)/, ".").replace(/[, ]/g, ""));
      // An answer key often has 60 for 60 million.
      if (!passes({ value: value * scaleOf(scale) }, index) && !(scale && passes({ value }, index))) continue;
      if (FACTOR.test(text.slice(index + all.length, index + all.length + 5))) continue;
      markers ??= listMarkers(text);
      if (!markers.has(index + all.length)) return true;
    } else if (top && fromFraction(whole, Number(top), Number(bottom)).some((number) => passes(number, index))) {
      return true;
    }
  }
  for (const found of matchesOf(IN_WORDS, text)) {
    const { 0: all, 1: words, index } = found;
    const number = fromPhrase(found);
    if (!passes(number, index) || POINTS.test(before(index))) continue;
    const after = text.slice(index + all.length, index + all.length + LOOK_BACK);
    if (words && all.toLowerCase() !== "one") {
      if (number.value >= 10 || !IN_PASSING.test(`${before(index)}_${after}`)) return true;
    } else if ((index === 0 || BEFORE_ONE.test(before(index))) && AFTER_ONE.test(after)) return true;
  }
  return false;
}

/** `matchAll` copies its pattern for each text, which takes longer than the search. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) matches.push(found);
  return matches;
}

const scaleOf = (word?: string): number => (word && SCALES[word.toLowerCase()]) || 1;

/** 3/4 and 2 3/4 are each one number. 20/2 is a division, which states 20 and 2, and leaves the 10 to the student. */
function fromFraction(whole: string | undefined, top: number, over: number): Stated[] {
  if (top < over && top < 100) return [{ value: Number(whole ?? 0) + top / over, over }];
  const operands = [...(whole ? [Number(whole)] : []), top, over].map((value) => ({ value }));
  return top % over === 0 ? operands : [...operands, { value: top / over, over }];
}

/** A match of `IN_WORDS`: "two", "two thirds", "two and a half", "two point five" or "half". */
function fromPhrase([, words, part, top = "", mixedPart, decimals]: RegExpMatchArray): Stated {
  if (!words) return { value: 0.5, over: 2 };
  const [value, over] = [fromWords(words), PARTS[(part ?? mixedPart ?? "").toLowerCase()]];
  if (over) return { value: part ? value / over : value + fromWords(top) / over, over };
  return { value: decimals ? Number(`${value}.${decimals.trim().split(" ").map(fromWords).join("")}`) : value };
}

function fromWords(words: string): number {
  let [total, group] = [0, 0];
  for (const word of words.toLowerCase().split(/[ -]/)) {
    if (word === "hundred") group *= 100;
    else if (word in SCALES) [total, group] = [total + group * scaleOf(word), 0];
    else if (TENS.includes(word)) group += 20 + 10 * TENS.indexOf(word);
    else group += word === "a" ? 1 : Math.max(0, SMALL.indexOf(word));
  }
  return total + group;
}

/** Where the numbers of a list's items end. One item makes no list: "18. Well done!" states 18. */
function listMarkers(text: string): Set<number> {
  const found = Array.from(text.matchAll(LIST_MARKER), ({ 0: all, 1: digits, index }) => ({
    number: Number(digits),
    end: index + all.length - 1,
  }));
  const inSequence = found.filter(
    ({ number }, at) => found[at - 1]?.number === number - 1 || found[at + 1]?.number === number + 1,
  );
  return new Set(inSequence.map(({ end }) => end));
}

/** The zeros of the Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const OTHER_DIGIT = /[٠-٩۰-۹०-९০-৯๐-๙０-９]/g;

/** Rewrites LaTeX, and other scripts' digits and signs, as they would be typed in ASCII. */
export function plainNotation(text: string): string {
  if (!/[\\{\u00a0-\uffff]/.test(text)) return text;
  return text
    .replace(OTHER_DIGIT, (digit) => {
      const code = digit.charCodeAt(0);
      return String(code - (ZEROS.findLast((zero) => zero <= code) as number));
    })
    .replace(
      /(\d?) ?\\[dt]?frac\s?(?:\{(\d+)\}|(\d))\s?(?:\{(\d+)\}|(\d))/g,
      (all, whole, a, b, c, d) => `${whole || all.startsWith(" ") ? `${whole} ` : ""}${a ?? b}/${c ?? d}`,
    )
    .replace(/(\d?)([¼-¾⅐-⅞])/g, (_, whole, part) => `${whole && `${whole} `}${part.normalize("NFKC")}`)
    .replace(/(?<=\d)(?:\{,\}|,\\!|\\,|[\u202f\u2009٬])(?=\d{3})/g, ",")
    .replace(/\\(?:times|cdot|div|approx)/g, " * ")
    .replace(/\\(?=[$%])/g, "")
    .replaceAll("⁄", "/")
    .replaceAll("−", "-")
    .replace(/[٫．]/g, ".");
}
