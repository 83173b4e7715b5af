import type { Cell, Measure, Observation } from "../definition/cell.js";
import type { Condition } from "../definition/run.js";
import { intern } from "../stats/columns.js";
import { ones, pickNumbers } from "../stats/intervals/sample.js";
import { forLatest } from "../support/collections.js";

/** Why an episode has no value. With neither field, it is missing at random. */
export type Absence = Pick<Observation, "lost" | "isPending">;

/** A metric's observations as columns of equal length, with labels as their `Codes`. See `Observation`. */
export type Scores = {
  episodes: Int32Array;
  items: Int32Array;
  clusters: Int32Array;
  repeats: Int32Array;
  /** NaN for a missing episode. */
  values: Float64Array;
  /** Without it, every denominator is 1. */
  pers?: Float64Array | undefined;
  earned?: Float64Array | undefined;
  /** For a gap between two kinds of item: 1 on side "a", and -1 on side "b". */
  sides?: Int32Array | undefined;
  /** The order of the episodes does not depend on the order of the source's rows. */
  isOrdered?: boolean | undefined;
  /** By position. */
  absences: Map<number, Absence>;
};

/** One metric of one tutor in one condition under one judge, whether from a run or a table. */
export type Series = Pick<Cell, "about" | "unit" | "hasOwnUnit" | "condition"> & {
  /** Where its cell stands among its source's. */
  position: number;
  scores: Scores;
  /** The episodes that it was given, with those to which the metric does not apply. */
  scope: Int32Array;
  /** For each score, its row in the source's columns. */
  rows(): Int32Array;
  /** Its values of the `by` columns. */
  slice?: Condition;
  /** For a tutor that no model plays. */
  modelFree?: { ignoresConditions?: true } | undefined;
  /** Its words were in the data. */
  isRecorded?: boolean;
  /** The judge gave the same labels to all that it read, so its scores show nothing. */
  hasConstantJudge?(): boolean;
};

/** A metric, as far as estimates need to know it. */
export type Scale = Measure & {
  /** Without a range, the best and the worst that a missing value is taken to be. */
  extremes?: [number, number] | undefined;
  /** Whether it is a mean of one value to an episode, which missing episodes can be said to bound. */
  isMean?: boolean;
};

/** Numbers the items, episodes and clusters of everything that is analysed together. */
export class Codes {
  private readonly items = new Map<string, number>();
  private readonly clusters = new Map<string, number>();
  private readonly repeats = new Map<unknown, number>();
  private readonly episodes: number[][] = [];
  /** Each episode's item. */
  readonly itemOf: number[] = [];
  readonly itemNames: string[] = [];

  /** Clusters are numbered in sorted order, so that no result depends on the order of the rows. */
  addClusters(names: Iterable<string>): this {
    for (const name of [...new Set(names)].sort()) this.cluster(name);
    return this;
  }

  cluster(name: string): number {
    return intern(this.clusters, name);
  }

  clusterNames(): string[] {
    return [...this.clusters.keys()];
  }

  item(name: string): number {
    const code = intern(this.items, name);
    this.itemNames[code] = name;
    return code;
  }

  episode(item: number, repeat: unknown): number {
    const at = intern(this.repeats, repeat);
    this.episodes[at] ??= [];
    const own = this.episodes[at];
    own[item] ??= this.itemOf.push(item) - 1;
    return own[item];
  }
}

/** Scores that are still to be filled in. */
export function emptyScores(length: number): Scores {
  const codes = (): Int32Array => new Int32Array(length);
  const values = new Float64Array(length);
  return { episodes: codes(), items: codes(), clusters: codes(), repeats: codes(), values, absences: new Map() };
}

/** A list of observations, which need not all be in memory, perhaps with their episodes' `positions` in their cell. */
export type Observations = Pick<readonly Observation[], "length" | "at"> & { positions?: Int32Array };

/** Whose each score is. */
export type Subjects = Pick<Scores, "episodes" | "items" | "clusters">;

/** The codes of some observations or rows. `nameOf` gives the name under which an item is numbered. */
export function subjectsOf(
  list: Pick<readonly Pick<Observation, "item" | "repeat" | "cluster">[], "length" | "at">,
  codes: Codes,
  nameOf: (item: string) => string = (item) => item,
): Subjects {
  const { episodes, items, clusters } = emptyScores(list.length);
  const clusterCode = forLatest((name: string) => codes.cluster(name));
  for (let at = 0; at < list.length; at++) {
    const { item, repeat, cluster } = list.at(at) as Observation;
    items[at] = codes.item(nameOf(item));
    episodes[at] = codes.episode(items[at] as number, repeat);
    clusters[at] = clusterCode(cluster);
  }
  return { episodes, items, clusters };
}

/** Observations as columns. */
export function toScores(observations: Observations, subjects: Subjects): Scores {
  const { length } = observations;
  const scores: Scores = {
    repeats: new Int32Array(length),
    values: new Float64Array(length),
    absences: new Map(),
    ...subjects,
  };
  for (let at = 0; at < length; at++) {
    const observation = observations.at(at) as Observation;
    const { repeats, value, per, lost, isPending, side, earned = value } = observation;
    if ((per ?? 1) !== 1) scores.pers ??= new Float64Array(length).fill(1);
    if (earned !== value) scores.earned ??= scores.values.slice();
    if (side) scores.sides ??= new Int32Array(length);
    scores.repeats[at] = repeats;
    scores.values[at] = value ?? Number.NaN;
    if (scores.pers) scores.pers[at] = per ?? 1;
    if (scores.earned) scores.earned[at] = earned ?? value ?? Number.NaN;
    if (scores.sides) scores.sides[at] = side === "a" ? 1 : -1;
    if (value === null) scores.absences.set(at, { lost, isPending });
  }
  return scores;
}

/** A column's cells at these positions, with 0 for position -1. */
export function pickCodes(column: Int32Array, positions: Int32Array): Int32Array {
  const picked = new Int32Array(positions.length);
  for (let at = 0; at < picked.length; at++)
    picked[at] = positions[at] === -1 ? 0 : (column[positions[at] as number] as number);
  return picked;
}

/** The scores at these positions. Position -1 gives an episode to which the metric does not apply: 0 out of 0. */
export function takeScores(scores: Scores, positions: Int32Array): Scores {
  const absences: Scores["absences"] = new Map();
  for (let at = 0; scores.absences.size > 0 && at < positions.length; at++) {
    const from = positions[at] as number;
    if (Number.isNaN(scores.values[from])) absences.set(at, scores.absences.get(from) ?? {});
  }
  const pers = scores.pers ?? (positions.includes(-1) ? ones(scores.values.length) : undefined);
  return {
    episodes: pickCodes(scores.episodes, positions),
    items: pickCodes(scores.items, positions),
    clusters: pickCodes(scores.clusters, positions),
    repeats: pickCodes(scores.repeats, positions),
    values: pickNumbers(scores.values, positions),
    pers: pers && pickNumbers(pers, positions),
    earned: scores.earned && pickNumbers(scores.earned, positions),
    sides: scores.sides && pickCodes(scores.sides, positions),
    isOrdered: scores.isOrdered,
    absences,
  };
}

/** Several tutors' scores as one. Each tutor's items stay its own, so that tutors weigh alike, and clusters are shared. */
export function stackScores(parts: readonly Scores[], itemCount: number): Scores {
  const joined = (read: (part: Scores, at: number) => ArrayLike<number>): number[] =>
    parts.flatMap((part, at) => Array.from(read(part, at)));
  const absences: Scores["absences"] = new Map();
  let start = 0;
  for (const part of parts) {
    for (const [at, absence] of part.absences) absences.set(start + at, absence);
    start += part.values.length;
  }
  return {
    episodes: new Int32Array(joined(({ episodes }) => episodes)),
    items: new Int32Array(joined(({ items }, at) => items.map((item) => item + at * itemCount))),
    clusters: new Int32Array(joined(({ clusters }) => clusters)),
    repeats: new Int32Array(joined(({ repeats }) => repeats)),
    values: new Float64Array(joined(({ values }) => values)),
    pers: new Float64Array(joined(({ pers, values }) => pers ?? ones(values.length))),
    earned: new Float64Array(joined(({ earned, values }) => earned ?? values)),
    sides: parts.some(({ sides }) => sides) ? new Int32Array(joined(({ sides }) => sides ?? [])) : undefined,
    absences,
  };
}

/** The positions up to `length` that pass a test. */
export function positionsWhere(length: number, passes: (at: number) => unknown): Int32Array {
  const positions = new Int32Array(length);
  let count = 0;
  for (let at = 0; at < length; at++) if (passes(at)) positions[count++] = at;
  return positions.subarray(0, count);
}

const NAMES_SHOWN = 5;

/** The first few names, as in "q1, q2, q3, q4, q5 and 7 more". */
export function someNames(names: Iterable<string>, shown: number = NAMES_SHOWN): string {
  const all = [...new Set(names)];
  return all.slice(0, shown).join(", ") + (all.length > shown ? ` and ${all.length - shown} more` : "");
}

/** A recorded turn stands beside every repeat of another tutor. Unless a judge reads it anew, it is one observation. */
export function eachTurnOnce<Own extends Series>(series: Own): Own {
  const { items, repeats } = series.scores;
  if (!series.isRecorded || series.about.judge || repeats.every((count) => count === 1)) return series;
  const seen = new Set<unknown>();
  const firsts = positionsWhere(items.length, (at) => !seen.has(items[at]) && seen.add(items[at]));
  const scores = takeScores(series.scores, firsts);
  return { ...series, scores: { ...scores, repeats: scores.repeats.fill(1) } };
}
