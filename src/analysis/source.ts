import type { Coded } from "../data/tables/read-columns.js";
import type { Run } from "../definition/benchmark.js";
import type { Cell } from "../definition/cell.js";
import type { Range } from "../stats/intervals/sample.js";
import { InputError } from "../support/errors.js";
import type { Question } from "./question.js";
import type { Codes, Scale, Series } from "./scores.js";

/** A run or a table, as analysis sees it. */
export type Source = {
  /** A folder's or a file's path, if it has one. */
  path: string | undefined;
  run?: Run;
  /** For a table with no column of item ids. */
  lacksItems?: boolean;
  /** For a table: the heading over its tutors. */
  tutorColumn?: string | undefined;
  cells: Pick<Cell, "about" | "condition">[];
  /** The names of its clusters, unless `cluster` names a column. */
  clusters(): Iterable<string>;
  /** The `by` and `where` columns that it has dealt with, by making cells of them or dropping rows. */
  settled: Set<string>;
  /** Throws an `InputError` that lists the columns, if this is not one. */
  column(name: string): Coded;
  /** Its metrics, whose series are made only when asked for. `nameOf` gives the name by which an item is paired. */
  measures(codes: Codes, nameOf: (item: string) => string): { scale: Scale; series(): Series[] }[];
};

export function unknownColumn(name: string, known: Iterable<string>, path?: string): InputError {
  const columns = [...known].join(", ");
  const message = `there is no column "${name}". ${columns ? `The columns are: ${columns}` : "There are no rows yet"}`;
  return new InputError(message, path === undefined ? undefined : { path });
}

/** The scale of a column that no benchmark describes. Values from 0 to 1 are a rate, and -1, 0 and 1 a gain. */
export function scaleOfValues(name: string, columns: Float64Array[], { range, better }: Question): Scale {
  let [low, high, isWhole] = [Infinity, -Infinity, true];
  for (const values of columns) {
    for (let at = 0; at < values.length; at++) {
      const value = values[at] as number;
      if (value < low) low = value;
      if (value > high) high = value;
      if (isWhole && value % 1) isWhole = false;
    }
  }
  if (range && (low < range[0] - 1e-9 || high > range[1] + 1e-9)) {
    throw new InputError(`column "${name}" runs from ${low} to ${high}, outside the range ${range.join(" to ")}`);
  }
  const implied: Range | undefined =
    high > 1 ? undefined : low >= 0 ? [0, 1] : isWhole && low === -1 ? [-1, 1] : undefined;
  const known = range ?? implied;
  return { name, better, isMean: true, range: known ? [...known] : null, extremes: known ? undefined : [low, high] };
}
