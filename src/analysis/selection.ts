import type { Cell } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import type { Fields, Row } from "../definition/run.js";
import { groupBy, memo } from "../support/collections.js";

/** The records that pass a metric's filters, by their positions in `table`, and the positions of the episodes that have any. */
type Selection = { table: Table; positions: number[]; episodes: Int32Array; episodeAt(index: number): SelectedEpisode };

/** Its records are those from `start` to before `end` in the selection. One that a filter cannot place makes it missing. */
type SelectedEpisode = Pick<Row, "item" | "repeat" | "cluster"> & {
  rows: Row[];
  start: number;
  end: number;
  isPlaced: boolean;
  /** How many episodes of its item the filters were applied to. */
  repeats: number;
};

/** Records in the order of their episodes. A column is gathered once, as reading wide rows is what takes the time. */
class Table {
  private readonly records: Fields[] = [];
  private readonly columns = new Map<string, unknown[]>();
  /** Where each episode's records start, and lastly where they all end. */
  readonly starts = [0];

  constructor(episodes: readonly Fields[][]) {
    for (const records of episodes) {
      for (const record of records) this.records.push(record);
      this.starts.push(this.records.length);
    }
  }

  column(name: string): unknown[] {
    if (!this.columns.has(name)) this.gather([name]);
    return this.columns.get(name) as unknown[];
  }

  /** Reads these columns in one pass, while each record is in the processor's cache. */
  gather(wanted: string[]): void {
    const names = [...new Set(wanted)].filter((name) => !this.columns.has(name));
    const columns = names.map((): unknown[] => Array(this.records.length));
    for (let position = 0; position < this.records.length; position++) {
      const record = this.records[position] as Fields;
      for (let at = 0; at < names.length; at++) (columns[at] as unknown[])[position] = record[names[at] as string];
    }
    for (const [at, name] of names.entries()) this.columns.set(name, columns[at] as unknown[]);
  }
}

/** Filters a cell's episodes. Many metrics filter alike, such as a taxonomy's shares, so selections are remembered. */
class Selector {
  private readonly rows: Table;
  private readonly lists = memo<Table>();
  private readonly scopes = memo<number[]>();
  private readonly counts = memo<number[] | undefined>();
  private readonly selections = memo<Selection | undefined>();

  constructor(
    private readonly episodes: Row[][],
    private readonly judges: number,
  ) {
    this.rows = new Table(episodes);
  }

  /** Reads at once the columns that these metrics will ask for. It only saves time. */
  preload(metrics: readonly Metric[]): void {
    const columnsOf = ({ value, per, where, requires }: Metric): string[] => [
      value,
      per ?? value,
      ...Object.keys({ ...where, ...requires }),
    ];
    this.rows.gather([
      "item",
      "repeat",
      "cluster",
      "scorers",
      ...metrics.filter(({ over }) => !over).flatMap(columnsOf),
    ]);
  }

  /** Undefined if the metric has no bearing on these episodes. */
  select(metric: Metric): Selection | undefined {
    const { where, only, scorer, over, onlyIfAny, unlessAny } = metric;
    if (unlessAny && this.rows.column(unlessAny).some(Boolean)) return undefined;
    if (onlyIfAny && !this.rows.column(onlyIfAny).some(Boolean)) return undefined;
    return this.selections(JSON.stringify([only, scorer, where, over]), () => this.filter(this.scope(metric), metric));
  }

  /** The positions of the episodes that are within `only`, and that `scorer` was asked to score. */
  scope({ only, scorer }: Pick<Metric, "only" | "scorer">): number[] {
    return this.scopes(JSON.stringify([only, scorer]), () => {
      const scorers = this.rows.column("scorers") as Row["scorers"][];
      const { starts } = this.rows;
      const scope: number[] = [];
      for (let at = 0; at < this.episodes.length; at++) {
        let isScored = scorer === undefined;
        for (let row = starts[at] as number; row < (starts[at + 1] as number); row++) {
          isScored ||= scorers[row]?.includes(scorer as string) === true;
        }
        if (isScored && (!only || isInScope(this.episodes[at]?.[0] as Row, { only }))) scope.push(at);
      }
      return scope;
    });
  }

  /** For each episode in scope, how many its item has there. Undefined if each item has one. */
  private countRepeats(scope: number[], { only, scorer, where }: Metric): number[] | undefined {
    if (where?.repeat !== undefined) return undefined;
    return this.counts(JSON.stringify([only, scorer]), () => {
      if (!this.rows.column("repeat").some(Boolean)) return undefined;
      const items = this.rows.column("item");
      const counts: number[] = Array(this.episodes.length).fill(0);
      for (const alike of groupBy(scope, (at) => items[this.rows.starts[at] as number]).values()) {
        for (const at of alike) counts[at] = alike.length;
      }
      return counts;
    });
  }

  private filter(scope: number[], metric: Metric): Selection | undefined {
    const { where = {}, over } = metric;
    const bears = (row: Row): boolean => Object.keys(where).every((column) => row[column] !== null);
    if (!scope.some((at) => this.episodes[at]?.some(bears))) return undefined;
    const listed = (rows: Row[]): Fields[] => rows.flatMap((row) => recordsOf(row, metric));
    const table = over === undefined ? this.rows : this.lists(over, () => new Table(this.episodes.map(listed)));
    const filters = Object.entries(where).map(([column, wanted]) => ({ cells: table.column(column), wanted }));
    const [items, repeats, clusters] = ["item", "repeat", "cluster"].map((name) => this.rows.column(name));
    const counts = this.countRepeats(scope, metric);
    const [positions, selected, starts, unplaced]: [number[], number[], number[], Set<number>] = [
      [],
      [],
      [0],
      new Set(),
    ];
    for (const at of scope) {
      for (let position = table.starts[at] as number; position < (table.starts[at + 1] as number); position++) {
        const passes = passesAll(filters, position);
        if (passes === undefined) unplaced.add(at);
        if (passes !== false) positions.push(position);
      }
      if (positions.length === starts.at(-1)) continue;
      selected.push(at);
      starts.push(positions.length);
    }
    const episodeAt = (index: number): SelectedEpisode => {
      const at = selected[index] as number;
      const row = this.rows.starts[at] as number;
      return {
        item: items?.[row],
        repeat: repeats?.[row],
        cluster: clusters?.[row],
        rows: this.episodes[at],
        start: starts[index],
        end: starts[index + 1],
        isPlaced: this.rows.starts[at + 1] === row + this.judges && !unplaced.has(at),
        repeats: counts?.[at] ?? 1,
      } as SelectedEpisode;
    };
    return { table, positions, episodes: new Int32Array(selected), episodeAt };
  }
}

/** Whether a record passes every filter. Undefined if none rules it out, but a cell is absent. */
function passesAll(filters: { cells: unknown[]; wanted: unknown }[], position: number): boolean | undefined {
  let passes: true | undefined = true;
  for (const { cells, wanted } of filters) {
    if (rulesOut(cells[position], wanted)) return false;
    if (cells[position] === undefined) passes = undefined;
  }
  return passes;
}

const selectors = new WeakMap<Row[][], Selector>();

/** The one selector of a cell's episodes. */
export function selectorOf({ episodes, judges }: Cell): Selector {
  const selector = selectors.get(episodes) ?? new Selector(episodes, judges);
  selectors.set(episodes, selector);
  return selector;
}

export function isInScope(row: Row, { only }: Pick<Metric, "only">): boolean {
  for (const column in only) if (row[column] !== only[column]) return false;
  return true;
}

/** What a metric averages in a row. An absent list stands as one empty record, which is missing. */
export function recordsOf(row: Row, { over }: Metric): Fields[] {
  return over === undefined ? [row] : ((row[over] as Fields[] | undefined) ?? [{}]);
}

/** Whether a filter excludes a record with this cell. An absent cell might have passed. */
export function rulesOut(cell: unknown, wanted: unknown): boolean {
  return cell !== undefined && (Array.isArray(cell) ? !cell.includes(wanted) : cell !== wanted);
}
