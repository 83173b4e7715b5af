import { basename, relative, resolve } from "node:path";
import { cellsOf, observe } from "../../analysis/observations.js";
import type { Run } from "../../definition/benchmark.js";
import type { Display } from "../../definition/display.js";
import type { Metric } from "../../definition/metric.js";
import { type Condition, conditionKeys, conditionOf, type Row, type StoredItem } from "../../definition/run.js";
import { distinct } from "../../figures/text.js";
import type { LeanRun } from "../../store/lean-run.js";
import { InputError } from "../../support/errors.js";
import { hashOf } from "../../support/hash.js";
import type { Scores } from "./browser/catalog.js";
import { displayWithoutText, genericDisplay } from "./generic-display.js";

/** One of the runs on the page. `end` is the number after its last episode's. */
export type Side = {
  run: Run;
  lean: LeanRun;
  name: string;
  display: Display;
  items: Map<string, StoredItem>;
  end: number;
};

/** The episodes of one or two runs, numbered run by run and item by item. It holds no object for an episode. */
export class Episodes {
  readonly sides: Side[] = [];
  /** Each episode's rows, one for each judge, from its place in `starts`. */
  readonly rows: Row[] = [];
  readonly starts = [0];
  /** For each of the runs' cells, the episode of each row of its run, as analysis counts them. */
  readonly places: Int32Array[] = [];
  /** The score that is shown while no estimate is selected. */
  readonly scores: Scores;
  /** The ids that stand for different items in the two runs. */
  private readonly unlike: Set<string>;

  constructor(leans: LeanRun[], own: Display | undefined) {
    const runs = leans.map(({ run }) => run);
    const benchmarks = distinct(runs.map(({ manifest }) => manifest.benchmark));
    if (benchmarks.length > 1) throw new InputError(`these are runs of ${benchmarks.join(" and ")}; view each alone`);
    const displays = runs.map((run) =>
      run.manifest.withoutText ? displayWithoutText(run, own) : (own ?? genericDisplay(run)),
    );
    const score = defaultScore(runs[0] as Run, displays[0] as Display);
    const most = runs.reduce((sum, { rows }) => sum + rows.length, 0);
    const [values, pers] = [new Float64Array(most).fill(Number.NaN), new Float64Array(most).fill(1)];
    const names = distinct(runs.map(({ folder }) => basename(resolve(folder))));
    for (const [side, run] of runs.entries()) {
      this.add(run, score, values, pers);
      const name = names.length === runs.length ? (names[side] as string) : relative(".", run.folder);
      const items = new Map(run.items.map((stored) => [stored.id, stored]));
      this.sides.push({
        run,
        lean: leans[side] as LeanRun,
        name,
        items,
        display: displays[side] as Display,
        end: this.count,
      });
    }
    this.scores = { name: score?.name ?? "score", values, pers };
    const [first, second] = this.sides.filter(({ run }) => !run.manifest.withoutText);
    const differs = ({ id, item }: StoredItem): unknown =>
      first?.items.has(id) && JSON.stringify(first.items.get(id)?.item) !== JSON.stringify(item);
    this.unlike = new Set(second?.run.items.filter(differs).map(({ id }) => id));
  }

  private add(run: Run, score: Metric | undefined, values: Float64Array, pers: Float64Array): void {
    const cells = cellsOf(run);
    const panels = cells.filter(({ about, condition }) => about.group.judge === condition.judge);
    const numbers = new Map<Row | undefined, number>();
    const all = panels.flatMap(({ episodes }) => episodes);
    for (const [place, [first]] of all.entries()) numbers.set(first, place);
    for (const rows of run.rows.map((row) => all[numbers.get(row) ?? -1])) {
      if (!rows) continue;
      for (const row of rows) numbers.set(row, this.count);
      this.starts.push(this.rows.push(...rows));
    }
    const places = Int32Array.from(
      cells.flatMap(({ episodes }) => episodes.map(([row]) => numbers.get(row) as number)),
    );
    this.places.push(...cells.map(() => places));
    for (const cell of panels) {
      // A copy of the cell's episodes lets go of what `observe` remembers about them.
      const observations = (score && observe({ ...cell, episodes: [...cell.episodes] }, score)) ?? [];
      let next = 0;
      for (const [row] of cell.episodes) {
        const own = observations[next];
        if (!own || own.item !== row?.item || own.repeat !== row.repeat) continue;
        values[numbers.get(row) as number] = own.value ?? Number.NaN;
        pers[numbers.get(row) as number] = own.per ?? 1;
        next++;
      }
    }
  }

  get count(): number {
    return this.starts.length - 1;
  }

  rowsOf(at: number): Row[] {
    return this.rows.slice(this.starts[at], this.starts[at + 1]);
  }

  /** The rows with their texts, which are read from the disk. */
  wholeRowsOf(at: number): Row[] {
    return this.rowsOf(at).map((row) => this.sideOf(at).lean.whole(row));
  }

  /** The same, for code that mostly needs no text. */
  lazyRowsOf(at: number): Row[] {
    return this.rowsOf(at).map((row) => this.sideOf(at).lean.lazy(row));
  }

  firstOf(at: number): Row {
    return this.rows[this.starts[at] as number] as Row;
  }

  sideOf(at: number): Side {
    return this.sides.find(({ end }) => at < end) as Side;
  }

  itemOf(at: number): string {
    const { item } = this.firstOf(at);
    return this.unlike.has(item) ? `${item} (${this.sideOf(at).name})` : item;
  }

  idOf(at: number): string {
    const { tutor, repeat } = this.firstOf(at);
    const side = this.sides.indexOf(this.sideOf(at));
    return hashOf([tutor, this.conditionOf(at), repeat, ...(side > 0 ? [side] : [])]).slice(0, 12);
  }

  nameOf(at: number): string {
    const { tutor, repeat } = this.firstOf(at);
    const parts = [tutor, ...Object.values(this.conditionOf(at)), ...(repeat > 0 ? [`repeat ${repeat}`] : [])];
    return [...(this.sides.length > 1 ? [this.sideOf(at).name] : []), ...parts].join(" · ");
  }

  /** Pairs two runs' episodes by item, condition, repeat and tutor. Runs of one tutor each pair whatever its name. */
  partners(): Int32Array {
    const isOneEach = this.sides.every(({ run }) => run.rows.every(({ tutor }) => tutor === run.rows[0]?.tutor));
    const partners = new Int32Array(this.count).fill(-1);
    const seen = new Map<string, number>();
    for (let at = 0; at < this.count; at++) {
      const { tutor, repeat } = this.firstOf(at);
      const key = JSON.stringify([
        this.itemOf(at),
        Object.entries(this.conditionOf(at)).sort(),
        repeat,
        isOneEach || tutor,
      ]);
      const earlier = seen.get(key);
      if (earlier === undefined) seen.set(key, at);
      else [partners[at], partners[earlier]] = [earlier, at];
    }
    return partners;
  }

  private conditionOf(at: number): Condition {
    return conditionOf(this.firstOf(at), conditionKeys(this.sideOf(at).run.manifest));
  }
}

function defaultScore({ manifest, rows }: Run, { scores }: Display): Metric | undefined {
  const column = scores.find((name) =>
    rows.some((row) => typeof row[name] === "number" || typeof row[name] === "boolean"),
  );
  if (column) return { name: column, value: column, range: null };
  return scores.length === 0 ? manifest.metrics[0] : undefined;
}

export const hasFailed = ({ missing }: Row): boolean => missing !== null && missing !== "not_run";

/** What is still to come: "not yet run", or for an episode that has been played, such as "awaits strategies". */
export function pendingOf(rows: Row[]): string[] {
  const waiting = rows.filter(({ missing }) => missing === "not_run");
  if (waiting.length === 0) return [];
  const isPlayed = rows.some(({ missing, missingDetail }) => missing !== "not_run" || missingDetail !== null);
  return distinct(waiting.map((row) => row.missingDetail ?? (isPlayed ? `awaits ${row.judge}` : "not yet run")));
}
