/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
/** All of them lie above this, and a range is tested faster than a script. */
const BEYOND_THAI = /[\u0e00-\uffff]/;
/** The segmenter's time grows with the square of its input, so it gets a clause at a time. */
const CLAUSE = /[^，。！？、；]{1,500}/gu;

let segmenter: Intl.Segmenter | undefined;

/** The number of pieces between a text's spaces. A blank text is one piece. */
export function countSpaced(text: string): number {
  let [count, wasSpace] = [0, true];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const isSpace = code === 32 || ((code < 32 || code > 126) && /\s/.test(text.charAt(at)));
    if (wasSpace && !isSpace) count++;
    wasSpace = isSpace;
  }
  return count || 1;
}

/** Whether a text has any of a script that is written without spaces, such as Chinese or Thai. */
export const isUnspaced = (text: string): boolean => BEYOND_THAI.test(text) && UNSPACED.test(text);

/** A text's words: whatever stands between spaces, and in a script without spaces, the dictionary's words. */
export function countWords(text: string): number {
  if (text.trim() === "") return 0;
  if (!isUnspaced(text)) return countSpaced(text);
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  let count = 0;
  for (const piece of text.trim().split(/\s+/)) {
    if (!isUnspaced(piece)) count++;
    else {
      for (const clause of piece.match(CLAUSE) ?? []) {
        for (const { isWordLike } of segmenter.segment(clause)) if (isWordLike) count++;
      }
    }
  }
  return count;
}

/** Such as "a, b and 3 more". */
export function firstFew(names: readonly string[], most: number): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
