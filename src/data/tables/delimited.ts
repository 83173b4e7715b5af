import Papa from "papaparse";
import { InputError, type Place } from "../../support/errors.js";
import { utf8Chunks } from "../../support/json-lines.js";
import { checkLimit, countOf, decodeText, MOST_ROWS, readText } from "../../support/text-file.js";
import { type ColumnMatcher, type GridRow, HEADER_SEARCH_ROWS, type Header, isBlank, readGrid } from "./columns.js";
import type { RawTable } from "./table-row.js";

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_SEARCH_CHARACTERS = 2 ** 18;
const QUOTE_ADVICE = 'put the whole cell in quotes, and write a quote inside it as ""';

/** Reads CSV or TSV. The separator is the one under which a row best matches the wanted columns. */
export async function readDelimited(path: string, matcher: ColumnMatcher): Promise<RawTable> {
  const text = await readText(path);
  const layout = findLayout(text, path, matcher);
  checkLimit("cells", countOf(layout.delimiter, text) + countOf("\n", text) + countOf('"', text), { path });
  return toTable(splitRows(text, layout.delimiter, { path, line: 1 }).rows, layout, matcher);
}

/** As `readDelimited`, for a file of any size, about a mebibyte at a time. */
export async function* streamDelimited(path: string, matcher: ColumnMatcher): AsyncGenerator<RawTable> {
  let layout: Layout | undefined;
  /** The rows down to the header, which every batch starts with. */
  let top: GridRow[] = [];
  let unread = { text: "", line: 1 };
  for await (const { text: more, isLast } of wholeLines(path)) {
    const text = unread.text + more;
    const place = { path, line: unread.line };
    checkLimit("line", text.length, place);
    layout ??= findLayout(text, path, matcher);
    const { rows, open } = splitRows(text, layout.delimiter, place, !isLast);
    const held = open === undefined ? [] : text.split("\n").slice(open - place.line);
    unread = { text: held.join("\n"), line: open ?? place.line + countOf("\n", text) };
    yield toTable([...top, ...rows], layout, matcher);
    if (top.length === 0) top = rows.slice(0, layout.header.index + 1);
  }
}

/** A file's text in pieces that end where a line does, with plain line endings. */
async function* wholeLines(path: string): AsyncGenerator<{ text: string; isLast: boolean }> {
  let rest = Buffer.alloc(0);
  let line = 1;
  const decode = (bytes: Buffer): string => decodeText(bytes, { path, line }).replace(/\r\n?/g, "\n");
  for await (const chunk of utf8Chunks(path)) {
    const bytes = Buffer.concat([rest, chunk]);
    checkLimit("line", bytes.length, { path, line });
    const end = bytes.lastIndexOf("\n") + 1;
    const text = decode(bytes.subarray(0, end));
    rest = bytes.subarray(end);
    line += countOf("\n", text);
    if (text) yield { text, isLast: false };
  }
  yield { text: decode(rest), isLast: true };
}

/** The row near the top of a file that best matches the wanted columns. */
export async function headerOf(path: string, matcher: ColumnMatcher): Promise<Header> {
  for await (const { text } of wholeLines(path)) return findLayout(text, path, matcher).header;
  return matcher.findHeader([]);
}

type Layout = { delimiter: string; header: Header };

/** The separator and the header that best match the wanted columns, given the start of a file. */
function findLayout(text: string, path: string, matcher: ColumnMatcher): Layout {
  const top = text.slice(0, HEADER_SEARCH_CHARACTERS);
  // Excel's "sep=;" line needs no reading: it is passed over like any title.
  return (/\.tsv$/i.test(path) ? ["\t", ...DELIMITERS] : DELIMITERS)
    .map((delimiter) => ({ delimiter, header: matcher.findHeader(parse(top, delimiter, HEADER_SEARCH_ROWS).data) }))
    .reduce((best, next) => (fitsBetter(next.header, best.header) ? next : best));
}

/** Where the text `goesOn`, a last row with an unclosed quote is held back, and `open` is its line. */
function splitRows(
  text: string,
  delimiter: string,
  { path, line: nextLine }: Required<Place>,
  goesOn = false,
): { rows: GridRow[]; open?: number } {
  const { data, errors } = parse(text.endsWith("\n") ? text.slice(0, -1) : text, delimiter, MOST_ROWS + 1);
  checkLimit("rows", data.length, { path });
  const rows = data.map((cells): GridRow => {
    const line = nextLine++;
    for (const cell of cells) nextLine += countOf("\n", cell);
    return { cells, place: { path, line } };
  });
  const [error] = errors;
  if (!error) return { rows };
  if (goesOn && error.code === "MissingQuotes") return { open: rows.pop()?.place.line, rows };
  const fault = error.code === "MissingQuotes" ? "is never closed" : "is not closed where its cell ends";
  throw new InputError(`a quote that opens in this row ${fault}; ${QUOTE_ADVICE}`, rows[error.row ?? 0]?.place);
}

function toTable(rows: GridRow[], { delimiter, header }: Layout, matcher: ColumnMatcher): RawTable {
  const records = readGrid(rows, header, matcher);
  checkWidths(records, header, delimiter);
  return { records, missingMarks: true, localNumbers: delimiter === ";", decimalCommas: delimiter !== "," };
}

function fitsBetter(header: Header, other: Header): boolean {
  return (header.matches - other.matches || header.headings.length - other.headings.length) > 0;
}

function parse(text: string, delimiter: string, preview: number): Papa.ParseResult<string[]> {
  const regular = closeUpQuotes(text.replace(/\r/g, "\n"), delimiter);
  // Fast mode splits every line before it reads the first.
  return Papa.parse<string[]>(regular, { delimiter, newline: "\n", preview, fastMode: false });
}

/**
 * Removes the spaces around quoted cells, as in `a, "b, c"`: after a space, Papa Parse takes a quote for text. Ends the
 * text at a quote that is closed too early, since Papa Parse would go on to list a fault for every later one.
 */
function closeUpQuotes(text: string, delimiter: string): string {
  const opening = new RegExp(`(?<=^|[${delimiter}\n]) *"`, "g");
  const cellEnd = new RegExp(`[^\\S${delimiter}\n]*(?=[${delimiter}\n]|$)`, "y");
  let closedUp = "";
  let copied = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const start = opening.lastIndex - 1;
    let end = text.indexOf('"', start + 1) + 1;
    while (end > 0 && text[end] === '"') end = text.indexOf('"', end + 1) + 1;
    if (end === 0) break;
    cellEnd.lastIndex = end;
    if (!cellEnd.test(text)) {
      if (match.index === start) return `${closedUp}${text.slice(copied, end)}?`;
      continue;
    }
    opening.lastIndex = cellEnd.lastIndex;
    if (match.index === start && cellEnd.lastIndex === end) continue;
    closedUp += text.slice(copied, match.index) + text.slice(start, end);
    copied = cellEnd.lastIndex;
  }
  return closedUp + text.slice(copied);
}

/** A row of another width has usually had its text split at a separator, which would shift its cells unnoticed. */
function checkWidths(rows: readonly GridRow[], { headings }: Header, delimiter: string): void {
  const named = headings.findLastIndex(Boolean) + 1;
  // Some programs end the header, or else every row, with spare separators.
  const padded = rows.every(({ cells }) => cells.length === rows[0]?.cells.length && cells.slice(named).every(isBlank));
  for (const { cells, place } of rows) {
    if (cells.length >= named && (cells.length <= headings.length || padded)) continue;
    const separator = delimiter === "\t" ? "tab" : `"${delimiter}"`;
    const remedy =
      cells.length < named
        ? `add a ${separator} for each empty cell, and put quotes around text that spans lines`
        : `put quotes around text that holds a ${separator}`;
    throw new InputError(`the header has ${named} columns but this row has ${cells.length}; ${remedy}`, place);
  }
}
