import type { DisplayTable } from "../figures/estimate-table.js";
import { blocksOf, type PaperCell, type PaperColumn, type PaperTable } from "../figures/paper-grid.js";
import { oneLine } from "../figures/text.js";

const MOST_ESTIMATES_ACROSS = 6;

/** A GitHub-flavoured table with its notes, in which no cell can become markup, a link or mathematics. */
export function toMarkdown({ title, columns, rows, notes }: DisplayTable): string {
  const names = columns.map((heading, at) => ({
    heading,
    isText: !rows.every((cells) => /^[-–≥≤≈\d.,e+[\] ]*$/.test(cells[at] ?? "")),
    cells: rows.map((cells) => ({ text: cells[at] ?? "" })),
  }));
  return paragraphs([title && `**${plain(title)}**`, names.length > 0 && gridText(names), ...notes.map(plain)]);
}

/** The same for a paper's table. */
export function markdownTable({ grids, notes }: PaperTable): string {
  const blocks = grids.flatMap((grid) =>
    blocksOf(grid, ({ values }) => values.filter(({ n }) => n).length <= MOST_ESTIMATES_ACROSS),
  );
  return paragraphs([...blocks.map(({ names, values }) => gridText([...names, ...values])), ...notes.map(plain)]);
}

const paragraphs = (parts: (string | false | undefined)[]): string => `${parts.filter(Boolean).join("\n\n")}\n`;

// An underscore within a word is no emphasis. A bare address would become a link.
const plain = (text: string): string =>
  oneLine(text).replace(/[\\`*[\]<>|&~$#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, "\\$&");

function gridText(columns: PaperColumn[]): string {
  // Some renderers take an interval with escaped brackets for mathematics.
  const cellText = ({ text, interval, remarks = [], isBold }: PaperCell, isText: boolean): string =>
    isText ? plain(text) : [isBold ? `**${text}**` : text, interval ?? [], remarks.map(plain)].flat(2).join(" ");
  const lines = [
    columns.map(({ heading, under }) => plain(under ? `${heading}: ${under}` : heading)),
    columns.map(({ isText }) => (isText ? ":--" : "--:")),
    ...(columns[0] as PaperColumn).cells.map((_, at) =>
      columns.map(({ cells, isText }) => cellText(cells[at] ?? { text: "" }, isText)),
    ),
    ...(columns.some(({ n }) => n) ? [columns.map(({ n = "" }, at) => (at === 0 ? "n" : n))] : []),
  ];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
