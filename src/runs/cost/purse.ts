import { formatDollars } from "../../models/prices.js";
import { InputError } from "../../tables/input-error.js";
import type { Ledger, Reservation } from "./ledger.js";

/** Beyond its plain needs, one call may hold this share of the money that is free. */
const SHARE = 1 / 8;
/** How long a restart is given to reach the calls that a batch or a queue still has. */
const PICK_UP_MS = 5000;

/** What one attempt needs. Its worst case is `fixed` dollars, and `perToken` for each token of its limit. */
export type Claim = Pick<Reservation, "id" | "keptBy"> & {
  fixed: number;
  perToken: number;
  /** The limit that it would like, the one worth waiting for, and the lowest that is worth sending. */
  limits: { roomy: number; plain: number; least: number };
};

type Waiting = { claim: Claim; resolve(reservation: Reservation): void; reject(reason: unknown): void };

/** Hands out a cap's money to attempts, in turn. Whatever is handed out is in the ledger first. */
export class Purse {
  private readonly waiting: Waiting[] = [];
  private served = 0;
  private inFlight = 0;
  private halted?: { reason: unknown };
  private patience?: NodeJS.Timeout;
  /** Reservations of earlier sittings whose replies may still be fetched. */
  private readonly submitted: Map<string, Reservation>;

  /** `earlier` is what the run has spent outside the ledger. */
  constructor(
    readonly ledger: Ledger,
    readonly cap: number,
    private readonly earlier: number,
  ) {
    this.submitted = new Map([...ledger.open].filter(([, reservation]) => reservation.keptBy));
  }

  /** The earlier reservation of a call that is picked up again, which needs a `release` like any other. */
  resume(id: string, keptBy: Reservation["keptBy"]): Reservation | undefined {
    const paidFor = this.submitted.get(id);
    if (this.halted || !paidFor || paidFor.keptBy !== keptBy) return undefined;
    this.submitted.delete(id);
    this.inFlight++;
    return paidFor;
  }

  /** Waits until the claim fits. Throws an `InputError` once it never can. Each reservation needs a `release`. */
  reserve(claim: Claim): Promise<Reservation> {
    if (this.halted) return Promise.reject(this.halted.reason);
    this.submitted.delete(claim.id);
    return new Promise((resolve, reject) => {
      this.waiting.push({ claim, resolve, reject });
      this.serve();
    });
  }

  /** Notes that an attempt is over, settled or not. */
  release(): void {
    this.inFlight--;
    this.serve();
  }

  /** Turns away every call that is waiting, and all later ones. */
  halt(reason: unknown): void {
    clearTimeout(this.patience);
    this.halted ??= { reason };
    for (const { reject } of this.waiting.splice(0).slice(this.served)) reject(this.halted.reason);
    this.served = 0;
  }

  private serve(): void {
    clearTimeout(this.patience);
    try {
      for (let next = this.waiting[this.served]; next; next = this.waiting[this.served]) {
        const reservation = this.fit(next.claim);
        if (!reservation) break;
        this.ledger.write(reservation);
        this.inFlight++;
        this.served++;
        next.resolve(reservation);
      }
    } catch (error) {
      this.halt(error);
    }
    // Taking one at a time from the front would be quadratic in a large batch.
    if (this.served * 2 >= this.waiting.length) this.served -= this.waiting.splice(0, this.served).length;
    const blocked = this.waiting[this.served];
    if (!blocked || this.inFlight > 0) return;
    const giveUp = (): void => this.halt(this.exhausted(blocked.claim));
    if (this.submitted.size === 0) giveUp();
    else this.patience = setTimeout(() => this.inFlight === 0 && giveUp(), PICK_UP_MS);
  }

  private get spent(): number {
    return this.earlier + this.ledger.committed;
  }

  private fit({ id, keptBy, fixed, perToken, limits: { roomy, plain, least } }: Claim): Reservation | undefined {
    const free = this.cap - this.spent;
    const tokensFor = (dollars: number): number =>
      dollars < fixed ? 0 : Math.floor((dollars - fixed) / perToken) || 0;
    const wanted = Math.max(plain, Math.min(roomy, tokensFor(free * SHARE)));
    const maxTokens = Math.min(wanted, tokensFor(free));
    if (maxTokens < (this.inFlight > 0 ? wanted : least)) return undefined;
    return { event: "reserve", id, cost: fixed + maxTokens * perToken, maxTokens, keptBy };
  }

  private exhausted({ fixed, perToken, limits }: Claim): InputError {
    const { unseen } = this.ledger;
    const doubtful = unseen > 0 ? `, counting up to ${formatDollars(unseen)} for attempts whose bill is unknown` : "";
    return new InputError(
      `stopped at the cost cap: ${formatDollars(this.spent)} of ${formatDollars(this.cap)} is spent${doubtful}, ` +
        `and the next call needs room for ${formatDollars(fixed + limits.least * perToken)}. Every reply is kept. ` +
        "Run again with a higher --max-cost to go on; --dry-run estimates what is left",
    );
  }
}
