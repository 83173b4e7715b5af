import { estimateSeries } from "../../analysis/estimates.js";
import type { Question } from "../../analysis/question.js";
import { openResults } from "../../analysis/results.js";
import { pickCodes, type Scores as SeriesScores } from "../../analysis/scores.js";
import { shareItems } from "../../analysis/shared-items.js";
import type { Cell } from "../../definition/cell.js";
import type { Condition } from "../../definition/run.js";
import { estimateTable } from "../../figures/estimate-table.js";
import { intervalName } from "../../figures/provenance.js";
import { distinct, formatNumber } from "../../figures/text.js";
import type { Estimate } from "../../stats/estimate.js";
import { groupBy, memo } from "../../support/collections.js";
import { hashOf } from "../../support/hash.js";
import { type Query, Refusal, type Selection } from "./browser/catalog.js";
import type { Episodes } from "./episodes.js";
import type { Figure, FigureTable, Listing } from "./replies.js";

type Placed = { id?: string; estimate: Estimate; row: string; column: string };

/** An estimate with the episodes that it was computed from. Those of one `measure` differ only in whose they are. */
type Mean = Placed &
  Pick<SeriesScores, "values" | "pers"> & { cell: number; measure: string; scoreName: string; episodes: Int32Array };

type Computed = { means: Mean[]; table: FigureTable };

/** A column of more different numbers than this is cut into quartiles. */
const MOST_NUMBERS = 12;
const MOST_GROUPS = 200;

/** The runs' estimates, as `summarize` gives them. Each table is computed when it is first asked for. */
export class Figures {
  private readonly computed = memo<Promise<Computed>>();
  /** By its name in the address, each table's name in the menu and what it asks of the runs. */
  private readonly tables = new Map<string, Question & { text: string }>([["", { text: "Headline scores" }]]);

  constructor(
    private readonly episodes: Episodes,
    ownColumns: string[],
  ) {
    const runs = episodes.sides.map(({ run }) => run);
    for (const column of ownColumns.filter((name) => runs.every(({ otherColumns }) => otherColumns?.includes(name)))) {
      const cells = distinct(episodes.rows.flatMap((row) => row[column] ?? []));
      const isBinned = cells.length > MOST_NUMBERS && cells.every((cell) => Number.isFinite(Number(cell)));
      if (cells.length < 2 || (cells.length > MOST_GROUPS && !isBinned)) continue;
      this.tables.set(`by.${column}`, { text: `By ${column}`, by: isBinned ? { column, bins: 4 } : column });
    }
    const metrics = runs.flatMap(({ benchmark, manifest }) => benchmark?.metrics ?? manifest.metrics);
    for (const metric of metrics.flatMap(({ name, detail }) => (detail ? name : [])).sort()) {
      this.tables.set(metric, { text: metric, metric });
    }
  }

  /** The headline scores, those for each value of a column, or every estimate of one metric. */
  of(breakdown = ""): Promise<Computed> {
    const question = this.tables.get(breakdown);
    if (!question) throw new Refusal(`This run has no breakdown "${breakdown}".`);
    return this.computed(breakdown, () => this.compute(question));
  }

  /** An estimate's episodes. Any other episode is scored by the like estimate of its own tutor and condition. */
  async select({ breakdown, estimate }: Query): Promise<Selection | undefined> {
    const { means } = await this.of(breakdown);
    const mean = means.find(({ id }) => id === estimate);
    if (!mean) return undefined;
    const { count } = this.episodes;
    const [values, pers] = [new Float64Array(count).fill(Number.NaN), new Float64Array(count).fill(1)];
    for (const like of [...means.filter(({ measure }) => measure === mean.measure), mean]) {
      like.episodes.forEach((episode, at) => {
        values[episode] = like.values[at] as number;
        pers[episode] = like.pers?.[at] ?? 1;
      });
    }
    const scores = { name: mean.scoreName, values, pers };
    return { selected: describe(mean.estimate), episodes: mean.episodes.toSorted(), scores };
  }

  private async compute({ metric, by }: Question): Promise<Computed> {
    const runs = this.episodes.sides.map(({ run }) => run);
    const { sources, codes, metrics } = await openResults(runs, { metric, by, detail: !!metric, gaps: false });
    const means = metrics.flatMap(({ scale, groups }) =>
      groups()
        .flatMap((group) => shareItems(group, codes, {}))
        .map((series): Mean => {
          const { tutor, group } = series.about;
          const estimate = estimateSeries(series, scale, {});
          return {
            // The id names the estimate and not its place, so it cannot come to mean another while the run grows.
            id: hashOf([tutor, group, scale]).slice(0, 12),
            estimate,
            row: named(tutor, group),
            column: named(scale.name, scale.group),
            cell: series.position,
            measure: JSON.stringify([scale, group.judge]),
            scoreName: named(scale.name, { ...scale.group, ...(group.judge && { judge: group.judge }) }),
            episodes: pickCodes(this.episodes.places[series.position] as Int32Array, series.rows()),
            values: series.scores.values,
            pers: series.scores.pers,
          };
        }),
    );
    // A benchmark's own estimates are of one run's whole cells.
    const isWhole = runs.length === 1 && !metric && !by;
    const others = (isWhole && runs[0]?.benchmark?.estimates?.(sources[0]?.cells as Cell[], { detail: false })) || [];
    const placed = [
      ...means.sort((left, right) => left.cell - right.cell),
      ...others.map((estimate) => ({ estimate, row: named(estimate.tutor, estimate.group), column: estimate.metric })),
    ];
    const breakdowns = [...this.tables].map(([name, { text }]): [string, string] => [name, text]);
    return { means, table: { ...layOut(placed), breakdowns } };
  }
}

function describe(estimate: Estimate): Listing["selected"] {
  const { columns, rows, notes } = estimateTable([estimate]);
  const figures = columns.flatMap((name, column) => (name === "metric" ? [] : `${name} ${rows[0]?.[column]}`));
  return { name: named(`${estimate.metric} · ${estimate.tutor}`, estimate.group), figures: figures.join(" · "), notes };
}

/** Such as "rubric_score · subject: Physics". */
function named(name: string, group: Condition = {}): string {
  return [name, ...Object.entries(group).map(([key, value]) => `${key}: ${value}`)].join(" · ");
}

function layOut(placed: Placed[]): Omit<FigureTable, "breakdowns"> {
  // A benchmark may give two metrics one name. They must not share a place.
  for (const alike of groupBy(placed, ({ row, column }) => JSON.stringify([row, column])).values()) {
    for (const [index, one] of alike.entries()) if (index > 0) one.column += ` (${index + 1})`;
  }
  const columns = distinct(placed.map(({ column }) => column));
  const rows = [...groupBy(placed, ({ row }) => row)].map(([name, own]) => {
    const figures = new Map(own.map((one) => [one.column, toFigure(one)]));
    const source = distinct(own.map(({ estimate }) => estimate.source)).join(", ");
    return { name, source, figures: columns.map((column) => figures.get(column) ?? null) };
  });
  const intervals = distinct(placed.flatMap((one) => intervalName(one.estimate) ?? []));
  return { columns, rows, intervalName: intervals.join(", ") };
}

function toFigure({ id, estimate: { estimate, lower, upper, missing, warnings = [] } }: Placed): Figure {
  const show = (value: number | null): string => (value === null ? "–" : formatNumber(value));
  const interval = lower === null && upper === null ? "" : `[${show(lower)}, ${show(upper)}]`;
  return { id, value: show(estimate), interval, missing, warnings };
}
