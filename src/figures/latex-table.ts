// Fits a table to a paper's line and page by wrapping and splitting it, so that its type keeps its size.
import { groupBy } from "../support/collections.js";
import { contentWidth } from "./frame.js";
import { latexText } from "./latex-text.js";
import { blocksOf, type PaperCell, type PaperColumn, type PaperGrid, type PaperTable, spans } from "./paper-grid.js";
import type { TableOptions } from "./paper-table.js";
import { type TextStyle, textWidth, wrapText } from "./text-layout.js";
import { PADDING, TYPE_SCALES } from "./theme.js";

/** A column with its width, and the LaTeX of each printed row of its cells. */
type SetColumn = PaperColumn & { width: number; rows: string[][] };
type Layout = [isStacked: boolean, textShare: number];

// Lengths are in points. Text is measured in Arimo, whose digits are wider than those of Times and Computer Modern.
const TYPE = { size: 9 };
const SMALL_TYPE = { size: 8 };
/** Computer Modern's letters are wider than Arimo's. */
const WORDS = { size: TYPE.size * 1.07 };
const GAP = 8;
const POINTS_PER_PIXEL = 0.75;
/** The line of a plain `article`, in pixels. */
const ARTICLE_WIDTH = 458;
/** Text is wrapped to these shares of the line: no further than the first if columns can move to another block. */
const TEXT_SHARES = [0.3, 0.22, 0.16, 0.12, 0.08];
/** The most printed rows of a table that stays whole, and of each part of a longer one. Two parts fill a page. */
const ROWS = { whole: 40, part: 17 };
const DIGIT_SPACE = "\\hphantom{0}";

const OPENING = String.raw`% Needs \usepackage{booktabs}. A table in several parts breaks across pages if it is input outside a float.
{\fontsize{${TYPE.size}}{11}\selectfont\setlength{\tabcolsep}{${GAP / 2}pt}\providecommand{\resizebox}[3]{#3}%
\def\minor{\fontsize{${SMALL_TYPE.size}}{9.5}\selectfont}%
\def\place{\par\noindent\ifdim\wd0>\linewidth
  \PackageWarning{tutorlab}{This table is wider than the line. Save it with a smaller width}%
  \resizebox{\linewidth}{!}{\usebox0}\else\makebox[\linewidth]{\usebox0}\fi\par}%`;

/** `tabular`s with booktabs rules and the notes, to `\input` in a float or in the text. No cell can become a command. */
export function latexTable({ grids, notes }: PaperTable, { width = ARTICLE_WIDTH }: TableOptions): string {
  const room = (contentWidth({ width }) + 2 * PADDING) * (TYPE_SCALES[width] ?? 1) * POINTS_PER_PIXEL;
  const parts = grids.flatMap((grid) => fitted(grid, room)).flatMap(tabulars);
  const footer = `\\nobreak\\smallskip{\\minor\\raggedright\\noindent ${notes.map(latexText).join("\n")}\\par}`;
  const body = parts.map((part) => `\\sbox0{${part}}\\place`).join("\n\\medskip\n");
  return `${[OPENING, body, ...(notes.length > 0 ? [footer] : [])].join("\n")}}\n`;
}

/** The first layout that fits: intervals beside their values, then below them with ever narrower names, then blocks. */
function fitted(grid: PaperGrid, room: number): SetColumn[][] {
  const set = ({ names, values }: PaperGrid, isStacked: boolean, share: number): SetColumn[] =>
    widenForHeadings([...names, ...values].map((column) => setColumn(column, isStacked, share * room)));
  const fits = (columns: SetColumn[]): boolean => spanOf(columns) <= room;
  const layouts = [[false, 1], [false, 0.4], [true, 0.4], ...TEXT_SHARES.map((share) => [true, share])] as Layout[];
  return blocksOf(grid, (block) => fits(set(block, true, TEXT_SHARES[0] as number))).map((block) => {
    const [isStacked, share] = layouts.find((layout) => fits(set(block, ...layout))) ?? (layouts.at(-1) as Layout);
    return set(block, isStacked, share);
  });
}

const widest = (widths: number[]): number => widths.reduce((most, width) => Math.max(most, width), 0);
const spanOf = (columns: SetColumn[]): number => columns.reduce((sum, { width }) => sum + width + GAP, -GAP);
const longestWord = (text: string): number => widest(text.split(/(?<=[ _])/).map((word) => textWidth(word, WORDS)));
const wrapped = (text: string, width: number): string[] => wrapText(text, width, WORDS).map((line) => line.trim());

function setColumn(column: PaperColumn, isStacked: boolean, textRoom: number): SetColumn {
  const { heading, under = heading, isText, cells } = column;
  // Where there is room to spare, a heading takes about two lines.
  const forHeading = Math.min(textRoom, Math.max(longestWord(under), isStacked ? 0 : textWidth(under, WORDS) / 2));
  if (isText) {
    const lines = cells.map((cell) => wrapped(cell?.text ?? "", textRoom));
    const width = widest([forHeading, ...lines.flat().map((line) => textWidth(line, WORDS))]);
    return { ...column, width, rows: lines.map((own) => own.map(latexText)) };
  }
  // Digits are all as wide, so spaces of that width line up the decimal points.
  const wholeDigits = (cell?: PaperCell): number => cell?.text.replace(/\..*/, "").length ?? 0;
  const mostDigits = widest(cells.map(wholeDigits));
  const someInterval = cells.find((cell) => cell?.interval)?.interval;
  const set = cells.map((cell) => {
    if (!cell) return { rows: [], width: 0 };
    const { text, interval = "", remarks = [], isBold } = cell;
    const padding = mostDigits - wholeDigits(cell);
    const value = DIGIT_SPACE.repeat(padding) + (isBold ? `\\textbf{${latexText(text)}}` : latexText(text));
    const valueWidth = measure("0".repeat(padding) + text, { ...TYPE, bold: isBold });
    const below = (isStacked ? [interval, ...remarks] : [remarks.join(", ")]).filter(Boolean);
    const beside = !isStacked && interval;
    const blank = isStacked || !someInterval ? "" : `\\hphantom{ ${minor(someInterval)}}`;
    return {
      rows: [beside ? `${value} ${minor(beside)}` : value + blank, ...below.map(minor)],
      width: widest([
        valueWidth + (beside ? measure(`0${beside}`, SMALL_TYPE) : 0),
        ...below.map((line) => measure(line, SMALL_TYPE)),
      ]),
    };
  });
  const width = widest([forHeading, textWidth(column.n ?? "", TYPE), ...set.map((cell) => cell.width)]);
  return { ...column, width, rows: set.map(({ rows }) => rows) };
}

const minor = (text: string): string => `{\\minor ${latexText(text)}}`;

/** TeX's mathematical signs are wider than Arimo's. */
const measure = (text: string, style: TextStyle): number => textWidth(text.replace(/[−≥≤≈=<]/g, "M"), style);

function widenForHeadings(columns: SetColumn[]): SetColumn[] {
  return spans(columns).flatMap((own) => {
    const { heading, under } = own[0] as SetColumn;
    const lack = under === undefined ? 0 : Math.max(0, longestWord(heading) - spanOf(own));
    return own.map((column) => ({ ...column, width: Math.ceil(column.width + lack / own.length) }));
  });
}

/** Cells of several rows, side by side. Shorter ones are filled below or, as headings are, above. */
function printedRows(cells: string[][], { filler = cells.map(() => ""), isHeading = false } = {}): string[] {
  const height = widest(cells.map(({ length }) => length));
  return Array.from({ length: height }, (_, row) => {
    const texts = cells.map((own, at) => own[isHeading ? row - height + own.length : row] ?? filler[at]);
    return `${texts.join(" & ")} \\\\`;
  });
}

function headingRows(columns: SetColumn[]): string[] {
  const groups = spans(columns);
  const over = (own: SetColumn[], text: string): string => `\\multicolumn{${own.length}}{@{}c@{}}{${text}}`;
  const shared = groups.map((own) => {
    const { heading, under } = own[0] as SetColumn;
    return under === undefined ? [] : wrapped(heading, spanOf(own)).map((line) => over(own, latexText(line)));
  });
  const rules = groups.flatMap((own) => {
    const first = columns.indexOf(own[0] as SetColumn) + 1;
    const trim = own.at(-1) === columns.at(-1) ? "l" : "lr";
    return own[0]?.under === undefined ? [] : `\\cmidrule(${trim}){${first}-${first + own.length - 1}}`;
  });
  // The boxes give a column the same width in each part of a long table.
  const own = columns.map(({ heading, under = heading, width, isText }) =>
    wrapped(under, width).map((line) => `\\makebox[${width}pt]${isText ? "[l]" : ""}{${latexText(line)}}`),
  );
  return [
    ...printedRows(shared, { filler: groups.map((span) => over(span, "")), isHeading: true }),
    ...(rules.length > 0 ? [rules.join("")] : []),
    ...printedRows(own, { isHeading: true }),
  ];
}

/** One `tabular`, or for a long table several with the headings repeated. Unlike `longtable`, they work in two columns. */
function tabulars(columns: SetColumn[]): string[] {
  const lines = (columns[0] as SetColumn).rows.map((_, at) => printedRows(columns.map(({ rows }) => rows[at] ?? [])));
  const total = lines.flat().length;
  const count = total <= ROWS.whole ? 1 : Math.ceil(total / ROWS.part);
  let above = 0;
  const parts = groupBy(lines, ({ length }) => {
    above += length;
    return Math.floor(((above - length) * count) / total);
  });
  const counts = printedRows(columns.map(({ n = "" }, at) => [at === 0 ? "$n$" : latexText(n)]));
  const heading = headingRows(columns);
  return [...parts.values()].map((own) =>
    [
      `\\begin{tabular}{@{}${columns.map(({ isText }) => (isText ? "l" : "c")).join("")}@{}}`,
      "\\toprule",
      ...heading,
      "\\midrule",
      own.map((rows) => rows.join("\n")).join(total > lines.length ? "\n\\addlinespace[2pt]\n" : "\n"),
      ...(columns.some(({ n }) => n) ? ["\\midrule", ...counts] : []),
      "\\bottomrule",
      "\\end{tabular}",
    ].join("\n"),
  );
}
