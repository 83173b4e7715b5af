import { join } from "node:path";
import { InputError } from "../../tables/input-error.js";
import { AppendLog, readLog } from "../append-log.js";
import type { StoredCall } from "../format.js";

/** The log of a run that has had a cap. Each attempt is in it before it is sent. */
export const LEDGER_FILE = "spending.jsonl";

/** A sitting began when the journal had this many calls. With a cap, its attempts follow; without, only the journal has them. */
type Start = { event: "start"; calls: number; cap: number | null };
/** The most that an attempt can cost. It counts in full until it is settled. */
export type Reservation = {
  event: "reserve";
  id: string;
  cost: number;
  maxTokens: number;
  /** Where the call outlives the sitting that sent it. */
  keptBy?: "batch" | "queue";
};
export type Settlement = {
  event: "settle";
  id: string;
  cost: number;
  /** The provider never said what it charged, so `cost` is the reservation's. */
  unseen?: true;
  /** A reply that reached the cap's limit on tokens. It was paid for, and is not in the journal. */
  cut?: CutReply;
};
export type CutReply = Pick<StoredCall, "role" | "model" | "tokens" | "batched">;
type Entry = Start | Reservation | Settlement;

/** What the log adds up to. Memory grows only with attempts that were lost or cut short. */
export class Ledger {
  /** Every settled cost and every open reservation. */
  committed = 0;
  readonly starts: Start[] = [];
  readonly open = new Map<string, Reservation>();
  /** The limit at which each call was last cut short. */
  readonly cutAt = new Map<string, number>();
  readonly cutReplies: CutReply[] = [];
  private lost = 0;
  private log?: AppendLog<Entry>;
  private readonly path: string;

  private constructor(folder: string) {
    this.path = join(folder, LEDGER_FILE);
  }

  static async read(folder: string): Promise<Ledger> {
    const ledger = new Ledger(folder);
    for await (const { value } of readLog<Entry>(ledger.path, "event")) ledger.apply(value);
    return ledger;
  }

  static async open(folder: string): Promise<Ledger> {
    const ledger = new Ledger(folder);
    ledger.log = await AppendLog.open<Entry>(ledger.path, "event", (entry) => ledger.apply(entry));
    return ledger;
  }

  /** The most that attempts with no known bill can have cost. */
  get unseen(): number {
    return [...this.open.values()].reduce((sum, { cost }) => sum + cost, this.lost);
  }

  /** Whether the journal's call at this place, from 0, was made under a cap and so is counted here. */
  holds(place: number): boolean {
    return (this.starts.findLast(({ calls }) => calls <= place)?.cap ?? null) !== null;
  }

  write(entry: Entry): void {
    if (!this.log) throw new Error("the spending log is closed");
    this.log.append(entry);
    this.apply(entry);
  }

  close(): void {
    this.log?.close();
    this.log = undefined;
  }

  private apply(entry: Entry): void {
    if (entry.event === "start") {
      this.starts.push(entry);
      return;
    }
    // A sum that is not a number would let every call through.
    if (typeof entry.cost !== "number" || entry.cost < 0) {
      throw new InputError('a record has no "cost"; the file was edited or damaged', { path: this.path });
    }
    const earlier = this.open.get(entry.id);
    this.committed += entry.cost;
    if (entry.event === "reserve") {
      this.lost += earlier?.cost ?? 0;
      this.open.set(entry.id, entry);
      return;
    }
    this.committed -= earlier?.cost ?? 0;
    this.open.delete(entry.id);
    if (entry.unseen) this.lost += entry.cost;
    if (!entry.cut) return;
    this.cutAt.set(entry.id, earlier?.maxTokens ?? 0);
    this.cutReplies.push(entry.cut);
  }
}
