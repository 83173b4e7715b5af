import type { TopLevelSpec } from "vega-lite";
import type { DatasetDefinition, PullOptions } from "../data/download/hub.js";
import type { Estimate } from "../stats/estimate.js";
import type { Place } from "../support/errors.js";
import type { Condition, Failure, Fields, Manifest } from "./run.js";

/** A public data set that tutorlab can download by name. */
export type Dataset = DatasetDefinition & { name: string; revision: string; description: string; licence: string };

/** A data set, with whatever its download needs beyond the Hugging Face hub's own checks. */
export type DatasetSource = Dataset & {
  /** Checks the downloaded folder. */
  verify?: (folder: string) => Promise<unknown>;
  /** For a data set that is not on the hub. */
  elsewhere?: { pull(options: PullOptions): Promise<string>; cached(): string | undefined };
};

/** How `export` and `report` draw a benchmark's estimates. Default: `dotChart`. */
export type Charts = {
  /** The figure that a report opens with, and that `export` draws unless it is given metrics. */
  main?: {
    select(estimates: readonly Estimate[]): Estimate[];
    draw(estimates: readonly Estimate[], layout?: ChartLayout): TopLevelSpec;
  };
  /** Any other figure that `export` draws. */
  other?(estimates: readonly Estimate[], layout?: ChartLayout): TopLevelSpec;
};

/** The options of a chart that `export` was given. */
export type ChartLayout = {
  width?: "single" | "wide" | "double" | "acl" | "acl-wide" | "neurips" | "apa" | number;
  labels?: Record<string, string>;
  notes?: boolean | string[];
};

/** One episode as another tool scored it. `fields` become the columns of its row. */
export type ImportedResult = {
  item: string;
  tutor: string;
  judge: string | null;
  condition: Condition;
  repeat: number;
  scorers: string[];
  missing: Failure | null;
  fields: Fields;
};

/** Another tool's results that were made under one set of settings. */
export type ImportedBatch<Item = { id: string }> = {
  path: string;
  manifest: Pick<Manifest, "data" | "settings" | "models"> &
    Required<Pick<Manifest, "imported">> &
    Partial<Pick<Manifest, "metrics">>;
  items: Item[];
  /** Whether the items are known only by their id, unit and facts, so that fuller ones in the run should stay. */
  standIns: boolean;
  /** Whether several judges of one episode judged the same reply. Default false: a second judge is refused. */
  panel?: boolean;
  results: { result: ImportedResult; place: Place }[];
};

/** Reads another tool's results for `importResults`. */
export type Importer<Item = { id: string }> = {
  /** What it reads, in words that follow "Give". */
  reads: string;
  /** Gives no batch if `path` holds nothing of its own. `data` is the user's file of items. */
  read(path: string, data: string | undefined): Promise<ImportedBatch<Item>[]>;
};
