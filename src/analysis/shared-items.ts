import type { ItemsOption } from "../definition/benchmark.js";
import type { Cell, DerivedContrast, Observation } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import { checkChoice } from "../stats/columns.js";
import { groupBy } from "../support/collections.js";
import { observe } from "./observations.js";
import {
  Codes,
  pickCodes,
  positionsWhere,
  type Series,
  type Subjects,
  someNames,
  subjectsOf,
  takeScores,
  toScores,
} from "./scores.js";
import { selectorOf } from "./selection.js";

/** How the items behind an estimate differ from those that were scored. */
export type SetAside = {
  /** The items that were left out because another cell lacks them. */
  setAside?: Set<string>;
  /** The cell has none of the items that the others share, so it keeps its own. */
  standsApart?: true;
};

/** A metric's observations in one cell. */
export type Observed = SetAside & { cell: Cell; observations: Observation[] };

type Scored = Pick<Series, "scores" | "scope" | "hasOwnUnit" | "isRecorded"> & SetAside;

/** By item, 1 for each that is in the set. */
type ItemSet = Uint8Array;

/**
 * The series, kept to the items that they share. An item that a cell has tried and failed is still shared. A cell with
 * no value yet limits no other, nor does one whose independent unit is its own, as in a study where each person sees a
 * few items.
 */
export function shareItems<Own extends Scored>(
  all: Own[],
  codes: Codes,
  { items = "shared" }: ItemsOption,
): (Own & SetAside)[] {
  checkChoice("items", items, ["shared", "all"]);
  if (items === "all") return all;
  const reached = all
    .filter(({ hasOwnUnit, scores }) => !hasOwnUnit && scores.absences.size < scores.values.length)
    .map((own) => ({ own, has: itemsReached(own, codes) }));
  if (reached.every(({ has }) => Buffer.compare(has, reached[0]?.has as ItemSet) === 0)) return all;
  let shared: ItemSet = new Uint8Array(codes.itemNames.length);
  for (const { own } of reached) for (const item of own.scores.items) shared[item] = 1;
  const members = new Map<Own, boolean>();
  const sized = reached.map((entry) => ({ ...entry, size: entry.has.reduce((sum, flag) => sum + flag, 0) }));
  // The largest come first, so that one stray cell cannot split the rest.
  for (const { own, has } of sized.sort((a, b) => b.size - a.size)) {
    const common = shared.map((flag, item) => flag & (has[item] ?? 0));
    members.set(own, common.includes(1));
    if (members.get(own)) shared = common;
  }
  // In a log of several tutors, each has turns of its own, and none of them sets the items for the rest.
  if ([...members].some(([{ isRecorded }, isMember]) => isRecorded && !isMember)) {
    return all.map((own) => (own.isRecorded ? { ...own, standsApart: true } : own));
  }
  return all.map((own) => {
    if (!members.has(own)) return own;
    return members.get(own) ? keepTo(own, shared, codes) : { ...own, standsApart: true };
  });
}

/** A metric's observations in each cell that it bears on, kept to the items that those cells share. */
export function observeShared(cells: Cell[], metric: Metric | DerivedContrast, options: ItemsOption = {}): Observed[] {
  const codes = new Codes();
  const all = cells.flatMap((cell) => {
    const observations = observe(cell, metric);
    if (!observations) return [];
    const scope = scopeOf(cell, metric, subjectsIn(cell, codes));
    return {
      cell,
      observations,
      hasOwnUnit: cell.hasOwnUnit,
      scope,
      scores: toScores(observations, subjectsOf(observations, codes)),
    };
  });
  return shareItems(all, codes, options).map(({ cell, observations, setAside, standsApart }) => ({
    cell,
    observations: setAside
      ? observations.filter(({ item, isPending }) => isPending || !setAside.has(item))
      : observations,
    ...(setAside && { setAside }),
    ...(standsApart && { standsApart }),
  }));
}

/** The episodes that a cell gave a metric's scorer. A metric of one repeat has one to an item, however many were run. */
export function scopeOf(cell: Cell, { scorer, where }: Pick<Metric, "scorer" | "where">, all: Subjects): Int32Array {
  const isWanted = (at: number): boolean =>
    where?.repeat === undefined || cell.episodes[at]?.[0]?.repeat === where.repeat;
  return pickCodes(all.episodes, new Int32Array(selectorOf(cell).scope({ scorer }).filter(isWanted)));
}

/** The codes of all of a cell's episodes. */
export function subjectsIn({ episodes }: Cell, codes: Codes, nameOf?: (item: string) => string): Subjects {
  return subjectsOf({ length: episodes.length, at: (at) => episodes[at]?.[0] }, codes, nameOf);
}

/** What a reader should know about the items behind an estimate. */
export function setAsideNotes({ setAside, standsApart, isRecorded }: SetAside & Pick<Series, "isRecorded">): string[] {
  if (standsApart && isRecorded) return ["These tutors spoke at different turns. `compare` contrasts them unpaired."];
  if (standsApart) return ["This estimate is on other items than those beside it, and cannot be compared with them."];
  if (!setAside) return [];
  const remedy = `Use \`items: "all"\` to include them (${someNames([...setAside].sort())})`;
  return [`Items set aside because another tutor, condition or judge lacks them: ${setAside.size}. ${remedy}.`];
}

/** Episodes still to come stay, to be counted as missing. */
function keepTo<Own extends Scored>(own: Own, shared: ItemSet, { itemNames }: Codes): Own {
  const { items, absences } = own.scores;
  const isKept = (at: number): unknown => shared[items[at] as number] || absences.get(at)?.isPending;
  const setAside = new Set(
    Array.from(
      items.filter((_, at) => !isKept(at)),
      (item) => itemNames[item] as string,
    ),
  );
  if (setAside.size === 0) return own;
  return { ...own, scores: takeScores(own.scores, positionsWhere(items.length, isKept)), setAside };
}

const planned = new WeakMap<Int32Array, ItemSet>();

/** The items of which the cell has played at least one episode. */
function itemsReached({ scores, scope }: Scored, { itemNames, itemOf }: Codes): ItemSet {
  let items = planned.get(scope);
  if (items?.length !== itemNames.length) {
    items = new Uint8Array(itemNames.length);
    for (const episode of scope) items[itemOf[episode] as number] = 1;
    planned.set(scope, items);
  }
  const pending = [...scores.absences].flatMap(([at, { isPending }]) => (isPending ? [at] : []));
  if (pending.length === 0) return items;
  const reached = items.slice();
  for (const [item, own] of groupBy(pending, (at) => scores.items[at] as number)) {
    if (own.length === scores.repeats[own[0] as number]) reached[item] = 0;
  }
  return reached;
}
