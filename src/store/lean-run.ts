import { closeSync, openSync, readSync } from "node:fs";
import type { Run, RunSource } from "../definition/benchmark.js";
import type { Fields, Row } from "../definition/run.js";
import { escapeRegExp } from "../support/text-file.js";
import type { Span } from "./append-log.js";
import { runFile } from "./files.js";
import { LEFT_OUT } from "./items.js";
import {
  filledIn,
  folderOf,
  hasPartial,
  isPartial,
  isWholeRun,
  type ReadOptions,
  readRun,
  resultsAt,
} from "./read-run.js";

/** A run whose rows hold only numbers and labels. Their texts stay in results.jsonl until they are needed. */
export class LeanRun {
  run!: Run;
  /** Where each row's lines start in `spans`, which holds their count and then each one's offset and length. */
  private readonly places = new Map<Row, number>();
  private readonly spans: number[] = [];

  /** A run that is already in memory stays as it is. */
  static async read(
    source: RunSource,
    options: Pick<ReadOptions, "columns" | "firstRows" | "withoutItems">,
  ): Promise<LeanRun> {
    const lean = new LeanRun();
    const onRow = (row: Row, spans: Span[]): void => {
      lean.places.set(row, lean.spans.push(spans.length) - 1);
      for (const { offset, length } of spans) lean.spans.push(offset, length);
    };
    lean.run = isWholeRun(source)
      ? source
      : { ...(await readRun(folderOf(source), { ...options, onRow })), benchmark: source.benchmark };
    return lean;
  }

  whole(row: Row): Row {
    return hasPartial(row) ? filledIn(row, resultsAt(this.run.folder, this.spansOf(row))) : row;
  }

  /** The whole row, for code that is run on every row and mostly needs no text. */
  lazy(row: Row): Row {
    let whole: Row | undefined;
    const read = (name: string): unknown => {
      whole ??= this.whole(row);
      return whole[name];
    };
    return new Proxy(row, { get: (_, name: string) => (isPartial(row[name]) ? read(name) : row[name]) });
  }

  /** Gives `use` a test of whether a row's texts hold the words. Parsing its lines would take ten times as long. */
  search<Result>(words: string, use: (holds: (row: Row) => boolean) => Result): Result {
    const patterns = patternsOf(words);
    let descriptor: number | undefined;
    let bytes = Buffer.allocUnsafe(0);
    const inLine = ({ offset, length }: Span): boolean => {
      descriptor ??= openSync(runFile(this.run.folder, "results"), "r");
      if (bytes.length < length) bytes = Buffer.allocUnsafe(2 * length);
      const line = bytes.toString("latin1", 0, readSync(descriptor, bytes, 0, length, offset));
      return patterns.every((pattern) => pattern.test(line));
    };
    try {
      return use((row) => this.spansOf(row).some(inLine));
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  private spansOf(row: Row): Span[] {
    const place = this.places.get(row);
    if (place === undefined) throw new Error("this row is not one of the run's own");
    const spans: Span[] = [];
    for (let at = place + 1; spans.length < (this.spans[place] as number); at += 2) {
      spans.push({ offset: this.spans[at] as number, length: this.spans[at + 1] as number });
    }
    return spans;
  }
}

/** A run whose rows have no long text or list, except in `texts` and in the `columns` that its estimates need. */
export async function readWithoutTexts(
  { folder, benchmark }: RunSource,
  columns: ReadOptions["columns"],
  texts: readonly string[],
): Promise<Run> {
  const run = await readRun(folder, { columns, wholeColumns: texts });
  // A column goes from every row. Its short values alone would pass for the whole column.
  const long = new Set<string>();
  const note = (record: Fields): void => {
    for (const [name, value] of Object.entries(record)) {
      if (value === LEFT_OUT) long.add(name);
      else if (isPartial(value)) for (const inner of value as Fields[]) if (hasPartial(inner)) note(inner);
    }
  };
  const shortened = (record: unknown): unknown => {
    if (Array.isArray(record)) return record.map(shortened);
    if (record?.constructor !== Object) return record;
    const kept = Object.entries(record).filter(([name]) => texts.includes(name) || !long.has(name));
    return Object.fromEntries(kept.map(([name, value]) => [name, texts.includes(name) ? value : shortened(value)]));
  };
  for (const row of run.rows) note(row);
  for (const [at, row] of run.rows.entries()) run.rows[at] = shortened(row) as Row;
  return { ...run, benchmark, ...(long.size > 0 && { textsLeftOut: [...long] }) };
}

const asStored = (text: string): string =>
  escapeRegExp(Buffer.from(JSON.stringify(text).slice(1, -1)).toString("latin1"));
const SPACES = [..." \n\r\t\u00a0\u2009\u202f\u3000"].map(asStored).join("|");

/** The words in the bytes of a line of JSON: a quick pattern, and an exact one. */
function patternsOf(words: string): RegExp[] {
  const inAnyCase = (letter: string): string =>
    `(?:${[letter, letter.toLowerCase(), letter.toUpperCase()].map(asStored).join("|")})`;
  const source = words
    .split(/\s+/)
    .map((word) => Array.from(word, inAnyCase).join(""))
    .join(`(?:${SPACES})+`);
  // A match must not begin within an escape, and must lie in a text that is a value and no name.
  return [
    new RegExp(source),
    new RegExp(String.raw`${source}(?<=(?<!\\)(?:\\\\)*${source})(?=[^"\\]*(?:\\.[^"\\]*)*"\s*[,}\]])`),
  ];
}
