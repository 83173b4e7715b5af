import { groupBy } from "../../support/collections.js";
import { InputError, type Place } from "../../support/errors.js";
import { parseNumber } from "./number-formats.js";

/** How many rows from the top may hold the header. */
export const HEADER_SEARCH_ROWS = 100;
const HEADINGS_NAMED = 12;

/** How `readTable` finds one column. */
export type Column = {
  /** Other headings that mean this column. */
  aliases?: readonly string[];
  /** Its heading, where that is not its name. No other column then takes this heading. */
  heading?: string;
  /** Headings that mean this column only where it has no other, best first. */
  fallbacks?: readonly string[];
  /** Whether a table may lack it. Default false. */
  optional?: boolean;
  /** Whether a JSON record may lack its key, as a message that only calls a tool lacks "content". Default false. */
  mayBeAbsent?: boolean;
  /** Give "" for a date or an error that a spreadsheet made, and leave `row.damage` to say so. Default false: refuse. */
  mayBeDamaged?: boolean;
  /** Where several of its headings are present, take the first in order of `aliases`. Default false: refuse. */
  anyHeading?: boolean;
  /** Keep the spaces around its cells, as code needs. Default false. */
  keepSpaces?: boolean;
  /** Accept a spreadsheet's dates, as ISO 8601 text. Default false, because Excel turns a typed 3/4 into a date. */
  dates?: boolean;
  /** List it among a row's `others` too, for a column that users may want to group by. Default false. */
  kept?: boolean;
};

export type Columns<Name extends string = string> = Record<Name, Column>;

/** The row that looks most like the header. */
export type Header = { index: number; headings: string[]; matches: number; complete: boolean };

/** Text without its case, accents, spacing and punctuation, to compare what people typed. */
export function simplify(text: string): string {
  const letters = text.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
  return letters.toLowerCase() || text.trim();
}

/** An id without its case. Unlike `simplify` it keeps punctuation, since 1-12 and 11-2 are two lessons. */
export function foldId(id: string): string {
  return id.normalize("NFKC").toLowerCase();
}

/**
 * The spelling that someone meant, whatever their case, accents, spacing and punctuation. Undefined if none fits, or if
 * several do, as "B+" and "B-" fit "B". A number must have the same value, so -1 is not 1.
 */
export function findSpelling<Word extends string>(typed: string, spellings: readonly Word[]): Word | undefined {
  if (spellings.includes(typed as Word)) return typed as Word;
  const loosely = (text: string): string => String(parseNumber(text, ".") ?? parseNumber(text, ",") ?? simplify(text));
  for (const form of [(text: string) => text.toLowerCase(), loosely]) {
    const wanted = form(typed.trim());
    const [found, another] = new Set(spellings.filter((spelling) => form(spelling) === wanted));
    if (found !== undefined) return another === undefined ? found : undefined;
  }
  return undefined;
}

/** Finds the wanted columns among a file's headings. */
export class ColumnMatcher {
  readonly #nameByHeading = new Map<string, string>();
  readonly #nameByFallback = new Map<string, string>();
  readonly #required: string[];

  constructor(
    readonly columns: Columns,
    readonly keepsOthers: boolean = false,
  ) {
    for (const [name, { aliases = [], heading: own = name, fallbacks = [] }] of Object.entries(columns)) {
      for (const heading of [own, ...aliases]) this.#nameByHeading.set(simplify(heading), name);
      for (const heading of fallbacks) this.#nameByFallback.set(simplify(heading), name);
    }
    for (const [name, { heading }] of Object.entries(columns)) {
      if (heading !== undefined) this.#nameByHeading.set(simplify(heading), name);
    }
    this.#required = Object.keys(columns).filter((name) => !columns[name]?.optional);
  }

  /** The first of the rows that name the most columns, so that titles above it are passed over. */
  findHeader(rows: readonly (readonly unknown[])[]): Header {
    let best: Header = { index: 0, headings: [], matches: 0, complete: false };
    for (const [index, row] of rows.slice(0, HEADER_SEARCH_ROWS).entries()) {
      const headings = row.map((cell) => String(cell ?? "").trim());
      const names = new Set(
        headings.map(simplify).flatMap((text) => this.#nameByHeading.get(text) ?? this.#nameByFallback.get(text) ?? []),
      );
      const complete = names.size > 0 && this.#required.every((name) => names.has(name));
      if (names.size > best.matches || !best.headings.some(Boolean)) {
        best = { index, headings, matches: names.size, complete };
      }
    }
    return best;
  }

  /** Each column's position among the headings, or -1. Throws if one appears twice or a required one is absent. */
  locate(headings: readonly string[], place: Place, isLaterRecord: boolean = false): number[] {
    const positions = new Map<string, number>();
    for (const [name, found] of groupBy(headings, (heading) => this.#nameByHeading.get(simplify(heading)))) {
      if (name === undefined) continue;
      const [heading = "", rival] = this.#closest(name, found);
      if (rival !== undefined) {
        throw new InputError(`"${heading}" and "${rival}" both mean the column "${name}"; remove or rename one`, place);
      }
      positions.set(name, headings.indexOf(heading));
    }
    const simplified = headings.map(simplify);
    for (const [name, { fallbacks = [] }] of Object.entries(this.columns)) {
      const position = fallbacks
        .map((fallback) => simplified.indexOf(simplify(fallback)))
        .find((at) => at >= 0 && ![...positions.values()].includes(at));
      if (position !== undefined && !positions.has(name)) positions.set(name, position);
    }
    const expected = this.#required.length > 0 ? this.#required : Object.keys(this.columns);
    const isMissed = (name: string): boolean =>
      !positions.has(name) && !(isLaterRecord && this.columns[name]?.mayBeAbsent);
    const absent = positions.size > 0 ? this.#required.filter(isMissed) : expected;
    if (absent.length > 0) {
      const found = headings.filter(Boolean).map((heading) => JSON.stringify(heading.slice(0, 40)));
      const shown = found.slice(0, HEADINGS_NAMED).join(", ") + (found.length > HEADINGS_NAMED ? ", ..." : "");
      const wanted = absent.map((name) => this.#describe(name)).join(", ");
      throw new InputError(`no column ${wanted}; found ${shown || "no headings"}. Add or rename a column`, place);
    }
    return Object.keys(this.columns).map((name) => positions.get(name) ?? -1);
  }

  /** Reads the records that have these headings. Throws as `locate` does. */
  recordReader(headings: readonly string[], place: Place, isLaterRecord?: boolean): RecordReader {
    const positions = this.locate(headings, place, isLaterRecord);
    const unread = headings.filter((heading, position) => heading && !positions.includes(position));
    const found = positions.map((position) => headings[position]);
    const others = this.others(headings, positions);
    return (cells, place) => ({
      place,
      unread,
      headings: found,
      values: positions.map((at) => (at < 0 ? null : cells[at])),
      others: others?.map(([heading, at]): [string, unknown] => [heading, cells[at]]),
    });
  }

  /** The headings and positions of the columns that go to a row's `others`, given what `locate` found. */
  others(headings: readonly string[], located: readonly number[]): [heading: string, position: number][] | undefined {
    if (!this.keepsOthers) return undefined;
    const columns = Object.values(this.columns);
    const read = located.filter((_, index) => !columns[index]?.kept);
    return headings.flatMap((heading, position) => (heading && !read.includes(position) ? [[heading, position]] : []));
  }

  /**
   * Of several headings for one column, those spelt exactly: "speaker" wins over "speaker_#". A name does not win over
   * its alias, since "answer" beside "correct answer" is the student's.
   */
  #closest(name: string, found: string[]): string[] {
    const { aliases = [], anyHeading, heading: own = name } = this.columns[name] as Column;
    const spellings = [own, ...aliases];
    const words = (heading: string): string => heading.toLowerCase().replace(/[\s_-]/g, "");
    const exact = found.filter((heading) => spellings.some((spelling) => words(spelling) === words(heading)));
    const closest = found.filter(
      (heading) => exact.includes(heading) || !exact.some((other) => simplify(other) === simplify(heading)),
    );
    const order = (heading: string): number => spellings.map(simplify).indexOf(simplify(heading));
    const first = Math.min(...new Set(closest.map(order)));
    return anyHeading ? closest.filter((heading) => order(heading) === first) : closest;
  }

  #describe(name: string): string {
    const { aliases = [], heading = name } = this.columns[name] as Column;
    return aliases.length > 0 ? `"${heading}" (or "${aliases.join('", "')}")` : `"${heading}"`;
  }
}

const TOTAL = /^\s*(grand )?totals?:?\s*$/i;

/** A row of a CSV file or a sheet, with all its cells. */
export type GridRow = { cells: readonly unknown[]; place: Place };
/** A record of any format. `values` and `headings` are in the order of the wanted columns. */
export type RawRecord = {
  values: unknown[];
  place: Place;
  unread?: string[];
  headings?: (string | undefined)[];
  others?: [heading: string, cell: unknown][];
};
export type RecordReader = (cells: readonly unknown[], place: Place) => RawRecord;

export function isBlank(cell: unknown): boolean {
  return cell === null || cell === undefined || (typeof cell === "string" && cell.trim() === "");
}

/**
 * The rows under the header, each with the values of the wanted columns. Leaves out blank rows, and the repeats of the
 * header that joining files leaves. Throws if the header lacks or repeats a column.
 */
export function readGrid(rows: readonly GridRow[], header: Header, matcher: ColumnMatcher): (GridRow & RawRecord)[] {
  const headerRow = rows[header.index];
  if (!headerRow || !header.headings.some(Boolean)) return [];
  const read = matcher.recordReader(header.headings, headerRow.place);
  const repeatsHeader = (cells: readonly unknown[]): boolean =>
    header.headings.every((heading, position) => heading === String(cells[position] ?? "").trim());
  const records = rows
    .slice(header.index + 1)
    .filter(({ cells }) => !cells.every(isBlank) && !repeatsHeader(cells))
    .map(({ cells, place }) => ({ cells, ...read(cells, place) }));
  const last = records.at(-1);
  if (last?.values.some(isBlank) && TOTAL.test(String(last.cells.find((cell) => !isBlank(cell))))) {
    throw new InputError("the last row looks like a total, not data; delete it", last.place);
  }
  return records;
}

const PEOPLE = [
  ...["rater", "teacher", "annotator", "coder", "labeler", "labeller", "reviewer", "grader", "marker", "scorer"],
  ...["assessor", "evaluator", "observer", "expert", "worker", "respondent"],
];
const headingsFor = (person: string): string[] => [
  person,
  ...["id", "name", "initials", "email", "number", "no", "code"].map((part) => `${person} ${part}`),
  `name of ${person}`,
  `${person}'s name`,
];

/** The column that says who gave a label. A name and an id tell people apart equally well, so either will do. */
export const RATER_COLUMN: Column = {
  aliases: [
    ...PEOPLE.flatMap(headingsFor),
    ...["rated", "labeled", "labelled", "coded", "annotated", "reviewed", "graded"].map((verb) => `${verb} by`),
    ...["your name", "initials", "email", "email address"],
  ],
  optional: true,
  anyHeading: true,
};

const ABOUT_THE_LABEL =
  /^(notes?|comments?|reasons?|confidence|time|timestamp|date|at|seconds|material|images|question|choices|\d*|x|unnamed\d+)$/;

/** How to name the raters of a table that has no such column, if one of the columns that it has might name them. */
export function raterRemedy(unread: readonly string[], column: string): string | undefined {
  const suspects = unread.filter((heading) => !ABOUT_THE_LABEL.test(simplify(heading)));
  if (suspects.length === 0) return undefined;
  return `rename ${suspects.map((heading) => JSON.stringify(heading)).join(" or ")} to "${column}", or add that column`;
}

/** A column that a table may lack, with its other headings. */
export const optional = (...aliases: string[]): Column => ({ aliases, optional: true });
