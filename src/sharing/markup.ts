import { latexText as plain } from "../figures/latex-text.js";

/** Cells and notes that are each one line of plain text. */
type TextTable = { title?: string; columns: string[]; rows: string[][]; notes: string[] };

/** A GitHub-flavoured table with its notes, in which no cell can become markup, a link or mathematics. */
export function toMarkdown(table: TextTable): string {
  // An underscore within a word is no emphasis. A bare address would become a link.
  const plain = (text: string): string =>
    text.replace(/[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&");
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  const isNumeric = numericColumns(table, /^[-–≥≤≈\d.,e+[\] ]*$/);
  const rule = isNumeric.map((numeric) => (numeric ? "--:" : ":--"));
  // Some renderers take an interval with escaped brackets for mathematics.
  const cell = (text: string, at: number): string => (isNumeric[at] ? text : plain(text));
  const lines = [table.columns.map(plain), rule, ...table.rows.map((cells) => cells.map(cell))].map(line);
  const parts = [table.title && `**${plain(table.title)}**`, table.columns.length > 0 && lines.join("\n")];
  return `${[...parts.filter(Boolean), ...table.notes.map(plain)].join("\n\n")}\n`;
}

/**
 * A `tabular` with booktabs rules, to `\input` inside a `table`. No cell can become a command. Each block has its own
 * headings; the first, which must be the widest, gives the alignment and the notes.
 */
export function toLatex(blocks: readonly TextTable[]): string {
  const first = blocks[0] as TextTable;
  const isNumeric = numericColumns(first, /^[-−–≥≤≈\d.,e+[\] ()/]*$/);
  const cell = (text: string, at: number): string =>
    isNumeric[at] ? plain(text.replace(/(?<!e)-(?=\d)/g, "−")) : plain(text);
  const line = (cells: string[]): string => `${cells.join(" & ")} \\\\`;
  return [
    "% Needs \\usepackage{booktabs}. With \\usepackage{graphicx} too, a wide table shrinks to the line.",
    "{\\providecommand{\\resizebox}[3]{#3}\\setlength{\\tabcolsep}{4pt}%",
    "\\noindent\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    `\\begin{tabular}{${isNumeric.map((numeric) => (numeric ? "r" : "l")).join("")}}`,
    ...blocks.flatMap(({ columns, rows }, at) => [
      at === 0 ? "\\toprule" : "\\midrule",
      line(columns.map(plain)),
      "\\midrule",
      ...rows.map((cells) => line(cells.map(cell))),
    ]),
    "\\bottomrule",
    "\\end{tabular}}}",
    "",
    `\\smallskip\\noindent\\parbox{\\linewidth}{\\footnotesize\\raggedright ${first.notes.map(plain).join("\n")}}`,
    "",
  ].join("\n");
}

function numericColumns({ columns, rows }: TextTable, number: RegExp): boolean[] {
  return columns.map((_, at) => rows.every((cells) => number.test(cells[at] ?? "")));
}
