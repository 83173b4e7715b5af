/** `source` is the piece as it was written, and `content` what lies within its delimiters. */
export type Piece = {
  kind: "text" | "codeBlock" | "code" | "displayMath" | "math" | "heading" | "bold";
  content: string;
  source: string;
};

// No pattern reads past the next opening of its own kind, so time stays linear in the length of the text.
const PIECES = new RegExp(
  [
    /^ {0,8}```[^\n`]*\n(?<codeBlock>[\s\S]*?)(?:\n {0,8}```[ \t]*$\n?|(?![\s\S]))/,
    /`(?<code>[^`\n]+)`/,
    /\$\$(?<displayMath>(?:\\[\s\S]|[^$\\]){1,4000})\$\$\n?/,
    /\\\[(?<displayMath_>(?:\\[^[\]]|[^\\]){1,4000})\\\]\n?/,
    /\\\((?<math>(?:\\[^()]|[^\\]){1,4000})\\\)/,
    // Pandoc's rule, which leaves "$5 and $6" as prices: no space just inside, and no digit just after.
    // An amount and then a word is a price too.
    /(?<![\\\w])\$(?=\S)(?!\d[\d.,]* [a-z]{2,} )(?<math_>(?:\\.|[^$\\\n]){1,4000})(?<=[^\s(])\$(?!\d)/,
    // A heading holds no heading, or a line of repeated marks would nest without end.
    /^#{2,6} (?!#{2,6} )(?<heading>.+)/,
    // Not the powers in x**2 + y**2.
    /(?<![\w)*])\*\*(?=\S)(?<bold>[^*\n]+)(?<=\S)\*\*(?!\w)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gm",
);

/**
 * Splits text into mathematics, code, headings, bold and the rest. Other Markdown stays as it was written, because
 * in a lesson "- 3" and "2*3*4" are more often arithmetic than a list and emphasis.
 */
export function splitText(text: string): Piece[] {
  const pieces: Piece[] = [];
  let position = 0;
  const addTextUpTo = (end: number): void => {
    const source = text.slice(position, end);
    if (source) pieces.push({ kind: "text", content: source, source });
  };
  for (const { 0: source, index, groups = {} } of text.matchAll(PIECES)) {
    addTextUpTo(index);
    const [name = "text", content = source] = Object.entries(groups).find(([, found]) => found !== undefined) ?? [];
    pieces.push({ kind: name.replace("_", "") as Piece["kind"], content, source });
    position = index + source.length;
  }
  addTextUpTo(text.length);
  return pieces;
}
