import type { Fields, StoredItem } from "../definition/run.js";
import { InputError } from "../support/errors.js";
import { canonicalJson, hashOf } from "../support/hash.js";
import type { LineFilter } from "../support/json-lines.js";
import { AppendLog, type LogLine } from "./append-log.js";
import { hasRunFile, openRunLog, RUN_FILES, runFile, visitRunLog } from "./files.js";
import { fitsOnRow } from "./item-columns.js";

/** A line of shared.jsonl. */
type SharedValue = { hash: string; value: object };

const sharedHashes = new WeakMap<object, string>();

function hashOfShared(value: object): string {
  if (!sharedHashes.has(value)) sharedHashes.set(value, hashOf(value));
  return sharedHashes.get(value) as string;
}

/** The item as its line holds it, with a hash in place of each shared value. */
function withHashes({ item, shared }: StoredItem): unknown {
  if (!shared) return item;
  const fields = { ...(item as Fields) };
  for (const name of shared) fields[name] = hashOfShared(fields[name] as object);
  return fields;
}

/** A hash of all that a protocol sees of an item. A value that many items share is hashed once. */
export function hashOfItem(stored: StoredItem): string {
  return hashOf(withHashes(stored));
}

/** Stands for a value that was not read into memory. */
export const LEFT_OUT: unique symbol = Symbol("left out");

/**
 * Every item that a run has stored, planned or not, as its last line has it. Items that share a value get one object.
 * Throws an `InputError` if that value is lost. `withoutItems` keeps only what rows are made from.
 */
export async function readItems(
  folder: string,
  { withoutItems = false, mayMatter }: { withoutItems?: boolean; mayMatter?: LineFilter } = {},
): Promise<Map<string, StoredItem>> {
  const values = new Map<unknown, object>();
  if (!withoutItems)
    await visitRunLog<SharedValue>(folder, "shared", ({ value }) => values.set(value.hash, value.value));
  const items = new Map<string, StoredItem>();
  let previous: StoredItem | undefined;
  const visit = ({ value: stored, line }: LogLine<StoredItem<Fields>>): void => {
    const { id, item, shared = [] } = stored;
    for (const name of withoutItems ? [] : shared) {
      item[name] = values.get(item[name]);
      if (item[name]) continue;
      const place = { path: runFile(folder, "items"), line };
      throw new InputError(`${RUN_FILES.shared} has lost the ${name} of item ${id}`, place);
    }
    previous = withoutItems ? outlineOf(stored, previous) : stored;
    items.set(id, previous);
  };
  await visitRunLog(folder, "items", visit, mayMatter);
  return items;
}

/** Neighbours are often alike, as a conversation's turns are, and then share the parts that are equal. */
function outlineOf({ id, cluster, facts, columns }: StoredItem, previous: StoredItem | undefined): StoredItem {
  const isKnown = haveSameValues(columns, previous?.columns);
  if (!isKnown) for (const name in columns) if (!fitsOnRow(columns[name])) columns[name] = LEFT_OUT;
  return {
    id,
    cluster: cluster === previous?.cluster ? previous.cluster : cluster,
    facts: previous && haveSameValues(facts, previous.facts) ? previous.facts : facts,
    columns: isKnown ? previous?.columns : columns,
    item: LEFT_OUT,
  };
}

function haveSameValues(one: Fields = {}, other: Fields = {}): boolean {
  for (const name in one) if (one[name] !== other[name]) return false;
  for (const name in other) if (one[name] !== other[name]) return false;
  return true;
}

/** A run's items, open for writing. Of those that an earlier session stored, only hashes stay in memory. */
export class ItemLog {
  private log!: AppendLog<StoredItem>;
  private sharedLog?: AppendLog<SharedValue>;
  private readonly sharedHeld = new Set<string>();
  /** By id: the item, or its `hashOfItem`. */
  private readonly held = new Map<string, StoredItem | string>();
  /** By id: the rest of a line that an earlier session wrote. */
  private readonly descriptions = new Map<string, string>();

  private constructor(private readonly folder: string) {}

  static async open(folder: string): Promise<ItemLog> {
    const items = new ItemLog(folder);
    items.log = await openRunLog<StoredItem>(folder, "items", (line) => {
      items.held.set(line.id, hashOf(line.item));
      items.descriptions.set(line.id, descriptionOf(line));
    });
    if (hasRunFile(folder, "shared")) {
      items.sharedLog = await openRunLog<SharedValue>(folder, "shared", ({ hash }) => items.sharedHeld.add(hash));
    }
    return items;
  }

  /** The `hashOfItem` of the item that the run holds under this id. */
  hashOf(id: string): string | undefined {
    const held = this.held.get(id);
    return typeof held === "object" ? hashOfItem(held) : held;
  }

  holds(stored: StoredItem): boolean {
    return this.held.has(stored.id) && this.hashOf(stored.id) === hashOfItem(stored);
  }

  /** Stores again each item that an earlier session stored with another cluster, or other facts, columns or replies. */
  redescribe(items: readonly StoredItem[]): void {
    const isStale = (stored: StoredItem): boolean =>
      this.descriptions.has(stored.id) && this.descriptions.get(stored.id) !== descriptionOf(stored);
    this.add(items.filter((stored) => isStale(stored) && this.holds(stored)));
  }

  add(items: readonly StoredItem[]): void {
    // No line may name a value that a kill could still lose.
    for (const { item, shared = [] } of items)
      for (const name of shared) this.addShared((item as Fields)[name] as object);
    this.sharedLog?.flush();
    for (const stored of items) {
      this.log.queue(stored.shared ? { ...stored, item: withHashes(stored) } : stored);
      this.held.set(stored.id, stored);
      if (this.descriptions.has(stored.id)) this.descriptions.set(stored.id, descriptionOf(stored));
    }
    this.log.flush();
  }

  close(): void {
    this.log.close();
    this.sharedLog?.close();
  }

  private addShared(value: object): void {
    const hash = hashOfShared(value);
    if (this.sharedHeld.has(hash)) return;
    this.sharedLog ??= AppendLog.create(runFile(this.folder, "shared"));
    this.sharedLog.queue({ hash, value });
    this.sharedHeld.add(hash);
  }
}

const descriptionOf = ({ cluster, facts, columns, replies }: StoredItem): string =>
  canonicalJson([cluster, facts, columns, replies && hashOf(replies)]);
