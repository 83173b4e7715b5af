import { ALSO_WORDS, NOT_NAMES } from "./words.js";

/** Scripts in which a name runs into the words around it. */
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;
const WORD = /(?:[OoDd]['’](?=\p{Lu}))?[\p{L}\p{M}]+/gu;
const NOT_ASCII = /[^ -~\s]/;

const GREETING = "hi|hello|hey|bye|goodbye|thanks|thank you|welcome back|good morning|good afternoon";
const OWN_NAME = "my name is|my name['’]s|call me";
const INTRODUCTION = new RegExp(
  String.raw`\b(?:(?:${OWN_NAME}) (?<stated>\p{L}+)(?<surname> \p{L}+)?|(?:${GREETING}|i['’]?m|i am),? (?<greeted>\p{L}+)(?= ?[,.!?]|$| and ))`,
  "giu",
);
const MAY_INTRODUCE = new RegExp(String.raw`\b(?:${OWN_NAME}|${GREETING}|i['’]?m|i am)\b`, "i");
const ADDRESSED = new RegExp(
  String.raw`\b(?:${OWN_NAME}|${GREETING}|i['’]?m|i am|well done|(?:good|great|nice) (?:job|work)|m[rsx]s?\.?|miss),? $`,
  "i",
);
const SENTENCE_START = /(?:^|[.!?:\n"“(]\s*)$/;
/** "Will you try?" and "Mark the point", as against "Will, try" and "Mark has three". */
const OBJECT_FOLLOWS =
  /^ (?:i|you|we|it|they|he|she|the|an?|this|that|these|those|there|your|my|each|all|both|of|off|out|down|up|\d+)\b/i;
const CONTEXT = 24;

/** A word without its case or accents, as names are compared. */
export function fold(word: string): string {
  const lower = word.toLowerCase().replace(/^[od]['’]/, "");
  if (!NOT_ASCII.test(lower)) return lower;
  const unaccented = lower.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return unaccented.normalize();
}

/** The folded words of a speaker's label or a roster's entry that name a person. */
export function namesIn(label: string): string[] {
  const words = (label.replace(/@.*/, "").match(WORD) ?? []).map(fold);
  // A family name comes first there, and people are called by what follows it.
  const given = words.flatMap((word) => (UNSPACED.test(word) && word.length === 3 ? word.slice(1) : []));
  return [...words, ...given].filter((word) => word.length > 1 && !NOT_NAMES.has(word));
}

/** The names in "my name is Ana Ruiz", "I'm Ana." and "Hi Ana,". */
export function introducedNames(text: string): string[] {
  if (!MAY_INTRODUCE.test(text)) return [];
  return Array.from(text.matchAll(INTRODUCTION)).flatMap(({ 0: phrase, groups: { stated, surname, greeted } = {} }) => {
    const [first, last] = [stated ?? greeted ?? "", surname?.trim() ?? ""];
    if (isCapitalised(first)) return namesIn(isCapitalised(last) ? `${first} ${last}` : first);
    return /^my/i.test(phrase) ? namesIn(first) : [];
  });
}

const isCapitalised = (word: string): boolean => /^\p{Lu}\p{Ll}/u.test(word);

/** A set of folded names, ready to be looked for. */
export class Names {
  private readonly words: Set<string>;
  private readonly unspaced: RegExp | undefined;

  /** `shared` holds many more, such as a roster's. */
  constructor(
    readonly own: readonly string[],
    private readonly shared?: Names,
  ) {
    this.words = new Set(own);
    const unspaced = own.filter((name) => NOT_ASCII.test(name) && UNSPACED.test(name));
    unspaced.sort((one, other) => other.length - one.length);
    this.unspaced = unspaced.length > 0 ? new RegExp(unspaced.join("|"), "g") : undefined;
  }

  has(name: string): boolean {
    return this.words.has(name) || this.shared?.has(name) === true;
  }

  /** The text with each name replaced. In a label, such as a file's name, every word that is a name is used as one. */
  replace(text: string, standIn: (name: string) => string, { isLabel = false } = {}): string {
    if (!this.mayOccurIn(text)) return text;
    const spaced = text.replace(WORD, (word, start: number) => {
      const name = fold(word);
      return this.has(name) && (isLabel || this.isUsedAsName(text, word, start)) ? standIn(name) : word;
    });
    return [this.unspaced, this.shared?.unspaced].reduce(
      (rest, pattern) => (pattern ? rest.replace(pattern, (name) => standIn(fold(name))) : rest),
      spaced,
    );
  }

  /** Most turns name nobody, and a search for a few names is far quicker than a look at every word. */
  private mayOccurIn(text: string): boolean {
    if (this.shared) return true;
    if (this.own.length === 0) return false;
    const folded = fold(text);
    return this.own.some((name) => folded.includes(name));
  }

  private isUsedAsName(text: string, word: string, start: number): boolean {
    const end = start + word.length;
    const [before, after] = [text.slice(Math.max(0, start - CONTEXT), start), text.slice(end, end + CONTEXT)];
    if (before.endsWith("\\")) return false;
    // AL may be a line segment, and 2ab a product.
    const isSymbol = word.length <= 3 && (/^[A-Z]+$/.test(word) || /\d$/.test(before) || /^[(^_\d]/.test(after));
    if (!isSymbol && !ALSO_WORDS.has(fold(word))) return true;
    if (ADDRESSED.test(before) && !OBJECT_FOLLOWS.test(after)) return true;
    if (isSymbol || !isCapitalised(word) || /^['’]t/.test(after)) return false;
    return !(SENTENCE_START.test(before) && OBJECT_FOLLOWS.test(after));
  }
}
