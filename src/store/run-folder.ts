import type { Manifest, Role, StoredItem } from "../definition/run.js";
import { memo } from "../support/collections.js";
import { hashOfList } from "../support/hash.js";
import type { AppendLog, Span } from "./append-log.js";
import { type EpisodeId, FORMAT_WITH_SHARED, hasRunFile, openRunLog, type StoredResult } from "./files.js";
import { ImageStore } from "./images.js";
import { ItemLog } from "./items.js";
import { Journal } from "./journal.js";
import { withLock } from "./lock.js";
import { incompatibleRun, readManifestIfUsed, writeManifest } from "./manifest.js";
import { EpisodeMap, plannedItems } from "./plan.js";

/** A run folder, open for writing. */
export class RunFolder {
  /** The manifest that was there, if the run held any result. */
  existing?: Manifest;
  journal!: Journal;
  readonly images: ImageStore;
  private items!: ItemLog;
  private results!: AppendLog<StoredResult>;
  private readonly latest = new EpisodeMap<Span & { wholeBy: string[] | undefined }>();
  private readonly scorerLists = memo<string[]>();
  private readonly scored = { tutor: new Set(), student: new Set(), judge: new Set() };

  private constructor(readonly path: string) {
    this.images = new ImageStore(path);
  }

  /** Locks the folder, creating it from `blank` if it is new, and closes it after `work`. */
  static write<Result>(path: string, blank: Manifest, work: (folder: RunFolder) => Promise<Result>): Promise<Result> {
    return withLock(path, async () => {
      const folder = new RunFolder(path);
      folder.existing = await readManifestIfUsed(path);
      // The manifest comes first, since it marks the other files as ours.
      if (!hasRunFile(path, "manifest")) writeManifest(path, { ...blank, plans: [] });
      try {
        await folder.openLogs();
        return await work(folder);
      } finally {
        for (const log of [folder.journal, folder.items, folder.results]) log?.close();
      }
    });
  }

  /** Whether anything here came from the model with this role and label. */
  hasResults(role: Role, label: string): boolean {
    return this.journal.hasReplyFrom(role, label) || this.scored[role].has(label);
  }

  /** The episode's last line, which has its scorers and failure as they stand. */
  latestResult(episode: EpisodeId): StoredResult | undefined {
    const span = this.latest.get(episode);
    return span && this.results.read(span);
  }

  /** Whether the episode has a whole result from all these scorers. */
  isDone(episode: EpisodeId, scorers: readonly string[]): boolean {
    const wholeBy = this.latest.get(episode)?.wholeBy;
    return wholeBy !== undefined && scorers.every((scorer) => wholeBy.includes(scorer));
  }

  /** Throws an `InputError` if one of these items is in use, and has changed. */
  refuseChangedItems(items: readonly StoredItem[]): void {
    const inUse = plannedItems(this.existing?.plans);
    const changed = items.find((item) => inUse.has(item.id) && this.items.hashOf(item.id) && !this.items.holds(item));
    if (changed) throw incompatibleRun(`item ${changed.id} differs from the one that this run holds`);
  }

  /** Stores again each item that the run holds with another cluster, or other facts, columns or replies. */
  redescribe(items: readonly StoredItem[]): void {
    this.items.redescribe(items);
  }

  /** Stores the new items and then the manifest. Throws an `InputError` if an item in use has changed. */
  save(manifest: Manifest, items: readonly StoredItem[]): void {
    const fresh = items.filter((stored) => !this.items.holds(stored));
    this.refuseChangedItems(fresh);
    this.items.add(fresh);
    const ids = [...plannedItems(manifest.plans)].sort();
    const dataHash = hashOfList(ids, (id) => this.items.hashOf(id));
    const formatVersion = hasRunFile(this.path, "shared") ? FORMAT_WITH_SHARED : manifest.formatVersion;
    writeManifest(this.path, { ...manifest, formatVersion, dataHash });
  }

  addResults(results: Iterable<StoredResult>): void {
    for (const result of results) this.note(result, this.results.queue(result));
    this.results.flush();
  }

  private note(result: StoredResult, { offset, length }: Span): void {
    const { missing, tutor, judge, scorers } = result;
    const wholeBy = missing ? undefined : this.scorerLists(scorers.join("\n"), () => scorers);
    this.latest.set(result, { offset, length, wholeBy });
    if (!missing) this.scored.tutor.add(tutor);
    if (!missing) this.scored.judge.add(judge);
  }

  private async openLogs(): Promise<void> {
    this.journal = await Journal.open(this.path);
    this.items = await ItemLog.open(this.path);
    this.results = await openRunLog<StoredResult>(this.path, "results", (result, span) => this.note(result, span));
  }
}

export type ResultStatus = Pick<StoredResult, "scorers" | "missing">;

export function isWhole(result: ResultStatus | undefined, scorers: readonly string[]): boolean {
  return result?.missing === null && scorers.every((scorer) => result.scorers.includes(scorer));
}
