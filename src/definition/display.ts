import type { Manifest, Row } from "./run.js";

/** How the viewer shows a benchmark's episodes. Any column of a row may be absent, as in a run in progress. */
export type Display<Item = unknown> = {
  /** Columns with few values, by which episodes can be filtered, each with its heading. */
  labels: Record<string, string>;
  /** Further filters by heading, each with a row's value for it. */
  filters?: Record<string, (row: Row) => string | boolean | undefined>;
  /** Numeric columns. The first that the run has is an episode's score while no estimate is selected. */
  scores: string[];
  /** The text that stands for an episode in a list. */
  preview(row: Row, item: Item): string | null | undefined;
  /** What all of an item's episodes share. */
  item(item: Item): Section[];
  episode(row: Row, item: Item, manifest: Manifest): Section[];
  /** Which episodes most need reading. The report and the viewer open on them. */
  reading?: {
    /** What is amiss in a row; nothing for one that needs no reading. */
    concerns(row: Row, manifest: Manifest): Concern[];
    /** The few lines that let a reader judge those concerns. */
    excerpt(row: Row, item: Item): Block[];
  };
};

/** A reason to read an episode. */
export type Concern = {
  /** In a few words, such as "Gives the answer away". */
  fault: string;
  /** The judge's reason, or other evidence. */
  reason?: string | undefined;
  /** How grave it is. Episodes are read in the order of their sums. */
  weight: number;
};

/** A piece of an episode on a page. Its text is never markup. */
export type Block =
  | {
      kind: "text";
      /** Who says it, or what it is. */
      label?: string;
      /** A block without text is left out. */
      text: string | null | undefined;
      /** The text that this one goes on from. A formula or code that began there is shown from its start. */
      preceding?: string;
      /** Whose words these are. "code" is a program with no fence; "aside" is toned down. */
      style?: "tutor" | "student" | "code" | "aside";
    }
  /** A line across a transcript, such as the place where it was cut. */
  | { kind: "marker"; text: string }
  /** One of the run's stored images. */
  | { kind: "image"; file: string }
  /** A judge's yes or no, or null where it is missing. */
  | { kind: "verdict"; text: string; passed: boolean | null; answer?: string; note?: string }
  /** Short values by name. Null and undefined ones are left out. */
  | { kind: "facts"; facts: Record<string, string | number | boolean | null | undefined> };

/** Blocks under a title. A section with nothing to show is left out, and a folded one opens on request. */
export type Section = { title: string; blocks: Block[]; folded?: boolean };
