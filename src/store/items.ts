import type { Fields, StoredItem } from "../definition/run.js";
import { InputError } from "../support/errors.js";
import { hashOf } from "../support/hash.js";
import { AppendLog, type LogLine } from "./append-log.js";
import { hasRunFile, openRunLog, RUN_FILES, readRunLog, runFile } from "./files.js";

/** A line of shared.jsonl. */
type SharedValue = { hash: string; value: object };

const sharedHashes = new WeakMap<object, string>();

function hashOfShared(value: object): string {
  const hash = sharedHashes.get(value) ?? hashOf(value);
  sharedHashes.set(value, hash);
  return hash;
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

/** The lines of items.jsonl. Items that share a value get one object. Throws an `InputError` if that value is lost. */
export async function* itemsIn(folder: string): AsyncGenerator<LogLine<StoredItem>> {
  const values = new Map<unknown, object>();
  for await (const { value } of readRunLog<SharedValue>(folder, "shared")) values.set(value.hash, value.value);
  for await (const record of readRunLog<StoredItem<Fields>>(folder, "items")) {
    const { id, item, shared = [] } = record.value;
    for (const name of shared) {
      item[name] = values.get(item[name]);
      if (item[name]) continue;
      const place = { path: runFile(folder, "items"), line: record.line };
      throw new InputError(`${RUN_FILES.shared} has lost the ${name} of item ${id}`, place);
    }
    yield record;
  }
}

/** A run's items, open for writing. Only their hashes stay in memory. */
export class ItemLog {
  private log!: AppendLog<StoredItem>;
  private sharedLog?: AppendLog<SharedValue>;
  private readonly sharedHeld = new Set<string>();
  private readonly hashes = new Map<string, string>();
  private readonly descriptions = new Map<string, string>();

  private constructor(private readonly folder: string) {}

  static async open(folder: string): Promise<ItemLog> {
    const items = new ItemLog(folder);
    items.log = await openRunLog<StoredItem>(folder, "items", (line) => items.note(line));
    if (hasRunFile(folder, "shared")) {
      items.sharedLog = await openRunLog<SharedValue>(folder, "shared", ({ hash }) => items.sharedHeld.add(hash));
    }
    return items;
  }

  /** The `hashOfItem` of the item that the run holds under this id. */
  hashOf(id: string): string | undefined {
    return this.hashes.get(id);
  }

  holds(stored: StoredItem): boolean {
    return this.hashes.has(stored.id) && this.hashes.get(stored.id) === hashOfItem(stored);
  }

  /** Whether the run holds the item with this cluster and these facts, columns and replies. */
  describes(stored: StoredItem): boolean {
    return this.descriptions.get(stored.id) === descriptionOf(stored);
  }

  add(items: readonly StoredItem[]): void {
    for (const stored of items) {
      for (const name of stored.shared ?? []) {
        this.sharedLog ??= AppendLog.create(runFile(this.folder, "shared"));
        const value = (stored.item as Fields)[name] as object;
        const hash = hashOfShared(value);
        if (!this.sharedHeld.has(hash)) this.sharedLog.append({ hash, value });
        this.sharedHeld.add(hash);
      }
      const line = { ...stored, item: withHashes(stored) };
      this.log.append(line);
      this.note(line);
    }
  }

  close(): void {
    this.log.close();
    this.sharedLog?.close();
  }

  private note(line: StoredItem): void {
    this.hashes.set(line.id, hashOf(line.item));
    this.descriptions.set(line.id, descriptionOf(line));
  }
}

const descriptionOf = ({ item, ...description }: StoredItem): string => hashOf(description);
