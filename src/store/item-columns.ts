import { OWN_COLUMNS } from "../definition/metric.js";
import { conditionKeys, type Fields, type Manifest, type StoredItem } from "../definition/run.js";
import { forLatest } from "../support/collections.js";

/** A column with a longer value stays with the items, and is not copied onto each of their rows. */
const LONGEST_ON_A_ROW = 200;
/** Names that mean something on any row, whether or not this run has them. */
const RESERVED = [...OWN_COLUMNS, "prompt", "run", "source", "simulated"];

/** Gives each of a user's columns its name on a row: its own, or with `data_` before it if that is `taken`. */
function freeNames(columns: Iterable<string>, taken: Iterable<string>): Map<string, string> {
  // Databases and spreadsheets ignore case, and every object has a "constructor".
  const ours = new Set([...taken, ...Object.getOwnPropertyNames(Object.prototype)].map((name) => name.toLowerCase()));
  const names = new Map(Array.from(columns, (column) => [column, column]));
  const used = new Set(names.keys());
  for (const column of names.keys()) {
    let name = column;
    while (ours.has(name.toLowerCase()) || (name !== column && used.has(name))) name = `data_${name}`;
    names.set(column, name);
    used.add(name);
  }
  return names;
}

/** A user's columns, with none under a name that is `taken`. */
export function renameColumns(columns: Fields, taken: Iterable<string>): Fields {
  return Object.fromEntries(Array.from(freeNames(Object.keys(columns), taken), ([own, name]) => [name, columns[own]]));
}

/**
 * The user's own columns that the rows of these items carry: their `names` there, and an item's values. Every item has
 * every column, so that a gap in the data is null and never missing. `ours` are the columns that the benchmark gave.
 */
export function userColumns(
  items: readonly StoredItem[],
  manifest: Manifest,
  ours: Iterable<string>,
): { names: string[]; valuesOf(item: StoredItem): Fields } {
  const fits = new Map<string, boolean>();
  const note = forLatest((columns: Fields | undefined) => {
    for (const name in columns) if (fits.get(name) !== false) fits.set(name, fitsOnRow(columns[name]));
  });
  for (const { columns } of items) note(columns);
  // A row that has failed lacks its score, and the user's "score" must not stand in for it.
  const measured = manifest.metrics.flatMap(({ value, per, over, by, where, requires, onlyIfAny, unlessAny }) => [
    ...(over ? [over] : [value, per, by, ...Object.keys({ ...where, ...requires })]),
    onlyIfAny,
    unlessAny,
  ]);
  const units = Object.values(manifest.models.tutor).map(({ unit }) => unit);
  const taken = [...RESERVED, ...conditionKeys(manifest), ...ours, ...measured, ...units];
  const names = [
    ...freeNames(
      [...fits.keys()].filter((name) => fits.get(name)),
      taken.filter((name) => name !== undefined),
    ),
  ];
  const valuesOf = forLatest((own: Fields | undefined = {}) =>
    Object.fromEntries(names.map(([column, name]) => [name, Object.hasOwn(own, column) ? own[column] : null])),
  );
  return { names: names.map(([, name]) => name), valuesOf: ({ columns }) => valuesOf(columns) };
}

export function fitsOnRow(value: unknown): boolean {
  const parts = [value].flat();
  const isScalar = (part: unknown): boolean => part === null || !["object", "symbol"].includes(typeof part);
  return parts.every(isScalar) && parts.join().length <= LONGEST_ON_A_ROW;
}
