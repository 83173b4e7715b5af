import type { WithOtherColumns } from "../data/tables/other-columns.js";
import type { Benchmark } from "../definition/benchmark.js";
import type { Fields, Manifest, StoredItem } from "../definition/run.js";
import { renameColumns } from "../store/item-columns.js";
import { stratifiedOrder } from "../store/plan.js";
import { forLatest, groupBy } from "../support/collections.js";
import { InputError, type Place } from "../support/errors.js";

/** Remembers ids as items are read, and throws an `InputError` at the first one that is used twice. */
export function duplicateIdGuard(): (id: string, place?: Place) => void {
  const lines = new Map<string, number | undefined>();
  return (id, place) => {
    if (lines.has(id)) {
      const first = lines.get(id);
      throw new InputError(`duplicate id "${id}"${first ? `, first used on line ${first}` : ""}`, place);
    }
    lines.set(id, place?.line);
  };
}

/** A benchmark's items, each with a distinct id, and those that it had to skip. */
export type Loaded = {
  items: { id: string }[];
  ids: ReadonlySet<string>;
  skipped: NonNullable<Manifest["skipped"]>;
  leftOut?: Record<string, number>;
};

export async function loadItems(benchmark: Benchmark, path: string | undefined, settings?: Fields): Promise<Loaded> {
  const skipped: Manifest["skipped"] = [];
  const leftOut: Record<string, number> = {};
  const items = await benchmark.loadItems(path, {
    onSkip: (id, reason) => skipped.push({ id, reason }),
    onLeftOut(what, count): void {
      leftOut[what] = (leftOut[what] ?? 0) + count;
    },
    settings,
  });
  const [example] = skipped;
  if (items.length === 0 && example) throw new InputError(`no item can be used. ${example.id}: ${example.reason}`);
  const place = path === undefined ? undefined : { path };
  if (items.length === 0) throw new InputError("there are no items to run", place);
  const ids = new Set<string>();
  for (const { id } of items) {
    if (typeof id !== "string" || id === "") throw new InputError(`item ${ids.size + 1} needs a text id`, place);
    if (ids.size === ids.add(id).size) throw new InputError(`duplicate id "${id}"`, place);
  }
  return { items, ids, skipped, ...(Object.keys(leftOut).length > 0 && { leftOut }) };
}

/** What a run has skipped after reading a file: an earlier report stands unless the file has that item too. */
export function stillSkipped(held: Manifest | undefined, { ids, skipped }: Loaded): Manifest["skipped"] {
  const again = new Set(skipped.map(({ id }) => id));
  const all = [...(held?.skipped ?? []).filter(({ id }) => !ids.has(id) && !again.has(id)), ...skipped];
  return all.length > 0 ? all : undefined;
}

export function stratumIn(benchmark: Benchmark): (item: { id: string }) => string {
  return (item) => benchmark.describe?.(item).stratum ?? "";
}

/**
 * The ids of items in an order of which any beginning is a fair sample: the one that a limit would have chosen, unless
 * the benchmark keeps some items together for the sake of a provider's cache.
 */
export function orderOfPlay(
  benchmark: Benchmark,
  items: readonly StoredItem[],
  { seed, hasCalls }: { seed: number; hasCalls: boolean },
): string[] {
  const stratumOf = stratumIn(benchmark);
  const shuffled = (some: readonly StoredItem[]): readonly StoredItem[] =>
    stratifiedOrder(some, { seed, stratumOf: ({ item }) => stratumOf(item as { id: string }) });
  if (!benchmark.playedTogether) return shuffled(items).map(({ id }) => id);
  // With no call, a group is over at once, and the order within it does not matter.
  const grouped = groupBy(
    hasCalls ? shuffled(items) : items,
    ({ item }) => benchmark.playedTogether?.(item as { id: string }) as string,
  );
  // The groups get a draw of their own. In the order of their first items, the large ones would come early.
  const groups = Array.from(grouped, ([id, members]) => ({ id, members }));
  return stratifiedOrder(groups, { seed, stratumOf: () => "" }).flatMap(({ members }) => members.map(({ id }) => id));
}

/** The user's other columns are kept beside the item, so that no protocol sees them and no hash covers them. */
export function toStoredItems(
  benchmark: Benchmark,
  items: readonly ({ id: string } & WithOtherColumns)[],
): StoredItem[] {
  const columnsOf = forLatest((own: Fields | undefined = {}) =>
    Object.keys(own).length > 0 ? renameColumns(own, benchmark.reservedColumns ?? []) : undefined,
  );
  return items.map((read) => {
    const { otherColumns, ...rest } = read;
    const item = "otherColumns" in read ? rest : read;
    const { cluster = item.id, facts = {} } = benchmark.describe?.(item) ?? {};
    const [columns, shared] = [columnsOf(otherColumns), sharedFields(benchmark, item)];
    return { id: item.id, cluster, facts: { ...facts }, ...(columns && { columns }), ...(shared && { shared }), item };
  });
}

function sharedFields({ shared }: Benchmark, item: Fields): StoredItem["shared"] {
  const holdsObject = (name: string): boolean => typeof item[name] === "object" && item[name] !== null;
  return shared?.every(holdsObject) ? shared : shared?.filter(holdsObject);
}

/** A stored item with the cluster and facts that the benchmark gives it today. */
export function redescribed(benchmark: Benchmark, stored: StoredItem): StoredItem {
  return { ...stored, ...toStoredItems(benchmark, [stored.item as { id: string }])[0] };
}
