/** A smaller file is read once and kept. A larger one is read twice: to count each conversation's parts, then to join them. */
export const KEPT_BYTES: number = 4 * 2 ** 20;
const MOST_HELD = 50_000;

/** A copy to keep. A piece of a longer text would keep all of that text in memory. */
export const detached = (text: string): string => Buffer.from(text).toString();

/**
 * Collects the parts of each group, though groups interleave. Groups are numbered from 0 as they first appear, and
 * come out in that order, unless too much would have to wait for a group that is still open.
 */
export class Gatherer<Part> {
  readonly #waiting: number[] = [];
  readonly #open = new Map<number, Part[]>();
  #next = 0;
  #held = 0;

  /** Announces one part, in the first reading. */
  expect(group: number): void {
    this.#waiting[group] = (this.#waiting[group] ?? 0) + 1;
  }

  /** Takes one part, in the second reading, and gives the groups that are ready. */
  add(group: number, part: Part): Part[][] {
    const left = (this.#waiting[group] ?? 0) - 1;
    // A log that is still being written has grown since the first reading.
    if (left < 0) return [];
    const parts = this.#open.get(group);
    if (parts) parts.push(part);
    else this.#open.set(group, [part]);
    this.#waiting[group] = left;
    this.#held++;
    const ready = left === 0 && this.#held > MOST_HELD ? [this.#release(group)] : [];
    while (this.#waiting[this.#next] === 0) ready.push(this.#release(this.#next++));
    return ready.filter((released) => released.length > 0);
  }

  #release(group: number): Part[] {
    const parts = this.#open.get(group) ?? [];
    this.#open.delete(group);
    this.#held -= parts.length;
    return parts;
  }
}
