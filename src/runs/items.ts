import { InputError, type Place } from "../tables/input-error.js";
import type { Benchmark } from "./benchmark.js";
import type { StoredItem } from "./format.js";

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

/** A benchmark's items, each with a distinct id. */
export async function loadItems(benchmark: Benchmark, path: string | undefined): Promise<{ id: string }[]> {
  const items = await benchmark.loadItems(path);
  const place = path === undefined ? undefined : { path };
  if (items.length === 0) throw new InputError("there are no items to run", place);
  const guard = duplicateIdGuard();
  for (const [index, { id }] of items.entries()) {
    if (typeof id !== "string" || id === "") throw new InputError(`item ${index + 1} needs a text id`, place);
    guard(id, place);
  }
  return items;
}

export function toStoredItem(benchmark: Benchmark, item: { id: string }): StoredItem {
  const { cluster = item.id, facts = {} } = benchmark.describe?.(item) ?? {};
  return { id: item.id, cluster, facts, item };
}
