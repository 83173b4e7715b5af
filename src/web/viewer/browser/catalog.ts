// What the viewer knows of a run. The server makes a catalog from the run's files and an exported page from its own, and
// both answer the page with listing.ts. An episode is a number: its place among the run's episodes.
import type { Section } from "../../../definition/display.js";
import type { Facet, FigureTable, Header, ListedEpisode, Listing, ShownEpisode } from "../replies.js";

/** The parameters in the page's address. */
export type Query = Record<string, string | undefined>;

/** Each episode's part in a metric, which is its value over its `per`. A missing one is NaN, or in JSON, null. */
export type Scores = { name: string; values: ArrayLike<number | null>; pers?: ArrayLike<number | null> };

/** The episodes behind an estimate, or those that are listed while none is selected. */
export type Selection = { selected: Listing["selected"]; episodes: Iterable<number>; scores: Scores };

/** For each row, `codes` gives the place in `labels` of the labels under which a filter finds it. */
export type CodedFacet = Facet & { labels: string[][]; codes: ArrayLike<number> };

/** The part of a catalog that is plain data. */
export type Index = {
  header: Header;
  /** Where each episode's rows start, and lastly where they all end. A panel has a row for each judge. */
  starts: ArrayLike<number>;
  facets: CodedFacet[];
  /** The columns by which episodes can be sorted. */
  sortable: string[];
  /** For two runs: each episode's counterpart in the other run, or -1. The first run's episodes come first. */
  partners?: ArrayLike<number>;
  /** Where the benchmark says what to read first: the higher, the sooner. */
  priorities?: ArrayLike<number>;
};

export type Catalog = Index & {
  table(breakdown: string | undefined): Promise<FigureTable | null>;
  /** Undefined for an estimate that the run does not have. */
  select(query: Query): Promise<Selection | undefined>;
  column(name: string): (number | string | null)[];
  search(words: string): Promise<Matcher>;
  itemOf(episode: number): string;
  /** With the item, it names an episode in a link. It holds no position, so it stays right while the run grows. */
  idOf(episode: number): string;
  nameOf(episode: number): string;
  listed(episode: number): Pick<ListedEpisode, "preview" | "labels" | "failures" | "pending" | "concerns">;
  shared(episode: number): Promise<Section[]>;
  shown(episode: number): Promise<Omit<ShownEpisode, "name" | "score">>;
};

/** Keeps the episodes that hold some words. */
export type Matcher = (episodes: number[]) => number[];

/** Whether any text within a value holds the words, in any letter case and with any spacing. */
export function mentions(words: string): (value: unknown) => boolean {
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "i");
  const holds = (value: unknown): boolean =>
    typeof value === "string"
      ? pattern.test(value)
      : typeof value === "object" && value !== null && Object.values(value).some(holds);
  return holds;
}

/** Grade 9 comes before grade 10. */
export function compareLabels(left: string | number, right: string | number): number {
  return Number(left) - Number(right) || (left < right ? -1 : Number(left > right));
}

/** An address that the catalog cannot answer. The message is for the person at the page. */
export class Refusal extends Error {
  readonly status = 400;
}

// The files of an exported folder.

export type ExportedEpisode = ReturnType<Catalog["listed"]> & { item: string; id: string; name: string; part: number };

/** `data/index.js`. */
export type ExportedIndex = Index & {
  episodes: ExportedEpisode[];
  columns: Record<string, ReturnType<Catalog["column"]>>;
};
/** `data/table-N.js`: a table, and the episodes behind each of its estimates, which name their place in `scores`. */
export type ExportedTable = {
  table: FigureTable;
  selections: Record<string, Omit<Selection, "scores"> & { scores: number }>;
  scores: Scores[];
};
/** `data/part-N.js`: some items, and their episodes by number. */
export type ExportedPart = {
  shared: [item: string, sections: Section[]][];
  shown: Record<number, Awaited<ReturnType<Catalog["shown"]>>>;
};
