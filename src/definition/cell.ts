import type { Estimate } from "../stats/estimate.js";
import type { Metric } from "./metric.js";
import type { Condition, Row } from "./run.js";

/** One tutor in one condition, as seen by one judge or by the whole panel. */
export type Cell = {
  /** What every estimate of this cell says about itself. */
  about: Pick<Estimate, "benchmark" | "tutor" | "group" | "source" | "judge" | "citation" | "warnings">;
  condition: Condition;
  /** What the independent unit is called. */
  unit: string;
  /** Whether that unit is not the run's own, as for a study's participants. */
  hasOwnUnit: boolean;
  /** Each episode's rows, one per judge. */
  episodes: Row[][];
  judges: number;
  /** In a judged run that has `judgeFree` metrics: whether this cell is for those, or for the others. */
  isJudgeFree?: boolean;
};

/** One episode's part in a metric, which is sum(value) / sum(per). Both are null when the episode is missing. */
export type Observation = {
  item: string;
  repeat: number;
  cluster: string;
  value: number | null;
  per: number | null;
  /** How many episodes its item has, with those that are missing or that the metric does not apply to. */
  repeats: number;
  /** `value`, with the worst possible in place of any part that lacks what the metric `requires`. */
  earned?: number | undefined;
  side?: "a" | "b";
  /** The episode is still to come. */
  isPending?: boolean;
  /** For an episode that is not missing at random: the part that is known, and the most that the rest adds to `per`. */
  lost?: { value: number; per: number; unknown: number };
};

/** What an estimate or a contrast needs to know of a metric or a gap. */
export type Measure = Pick<Metric, "name" | "group" | "range" | "better" | "scorer" | "labels">;

/** A rate among the episodes on side "a", less the same rate among those on side "b". */
export type DerivedContrast = Measure & { scorer: string; observe(cell: Cell): Observation[] };
