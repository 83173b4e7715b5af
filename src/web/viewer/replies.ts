// What the viewer's server sends to its page. Each reply is made from one reading of the run.
import type { Section } from "../../definition/display.js";

/** One estimate in the table. Without an `id` it is no mean over episodes, so it has no list. */
export type Figure = { id?: string; value: string; interval: string; missing: number; warnings: string[] };

export type FigureTable = {
  columns: string[];
  rows: { name: string; source: string; figures: (Figure | null)[] }[];
  intervalName: string;
  /** The tables that can be shown, each with its name in the menu. */
  breakdowns: [name: string, text: string][];
};

/** A column by which episodes can be filtered. `parameter` is its name in the page's address. */
export type Facet = { parameter: string; heading: string; values: string[] };

export type EpisodeLink = { item: string; episode: string; beside?: string };

export type ListedEpisode = EpisodeLink & {
  name: string;
  preview: string;
  labels: string[];
  failures: string[];
  /** What is still to come. */
  pending: string[];
  score: string;
  /** Why it should be read first. */
  concerns: { fault: string; reason?: string | undefined }[];
};

/** What stands at the top of both views, and which reading of the run they show. */
export type Header = { version: string; title: string; progress: string };

export type Listing = Header & {
  /** Null until the whole run has been read. */
  table: FigureTable | null;
  facets: Facet[];
  /** The ways to sort, each with its name in the menu, and the columns that can stand in for the score. */
  orders: [name: string, text: string][];
  sortable: string[];
  /** The selected estimate in words. */
  selected: { name: string; figures: string; notes: string[] } | null;
  scoreName: string;
  /** Episodes behind the selected estimate, or in the run; and those of them that pass the filters. */
  total: number;
  matching: number;
  page: number;
  pages: number;
  episodes: ListedEpisode[];
};

export type ShownEpisode = Pick<ListedEpisode, "name" | "score" | "pending"> & {
  failures: string[];
  sections: Section[];
};

export type EpisodePage = Header & {
  scoreName: string;
  item: string;
  shared: Section[];
  /** The episode, and the one beside it if there is one. */
  episodes: ShownEpisode[];
  /** The item's other episodes. */
  others: { episode: string; name: string }[];
  /** Its neighbours in the filtered list. */
  previous?: EpisodeLink;
  next?: EpisodeLink;
};

/** `fault` says why the newest state of the folder could not be read. */
export type Status = { version: string; fault?: string };
