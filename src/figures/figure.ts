import { checkChoice } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { axisDomain, type Domain, SPLIT_LABEL, valuesOf, widest, wrapNames } from "./axis.js";
import { type ChartData, type RowOptions, toEstimates } from "./chart-data.js";
import { countLine, describe, valuePrinter, warningMarks } from "./figure-notes.js";
import {
  CHART_OPTIONS,
  type Chart,
  type ChartOptions,
  displayName,
  frame,
  textStyles,
  type View,
  withShortLabels,
} from "./frame.js";
import { hasHistogram } from "./histogram.js";
import { type Placement, type Plan, placePoints } from "./points.js";
import { comparabilityNotes } from "./provenance.js";
import { type Line, linesIn, placeReferences, type Reference } from "./references.js";
import { PEOPLE } from "./series-style.js";
import { distinct, sentence } from "./text.js";
import { wrapText } from "./text-layout.js";
import { INK } from "./theme.js";

/** Options of `dotChart`, which the other charts share. */
export type DotChartOptions = ChartOptions &
  RowOptions &
  Placement & {
    /** Drawn over the rest: an estimate in its own panel, and a value in all. The tutor "human" is one by default. */
    references?: readonly Reference[];
    /** "row" gives the tutor "human" a row or a line like any other tutor's. Default "over". */
    people?: "over" | "row";
    /** The range of every panel's axis, which must hold all values. By default each panel's covers its own, and 0. */
    domain?: Domain;
    /** Ranges for single panels, by the panel's value, in place of `domain`. */
    domains?: Record<string, Domain>;
    axisTitle?: string;
    /** Prints the fractions of all metrics, or of those listed, as percentages. Default: only for counted rows. */
    percent?: boolean | readonly string[];
    /** Prints each value beside its mark. Default: true, but for dots. */
    printValues?: boolean;
  };

// biome-ignore format: a list
export const DOT_CHART_OPTIONS = [
  ...CHART_OPTIONS, "value", "source", "row", "panel", "series", "order", "sort", "references", "people", "domain", "domains",
  "axisTitle", "percent", "printValues",
] as const;

/** What every chart of estimates starts from: where each estimate goes, and how it is printed. */
export type Figure = Plan & {
  options: DotChartOptions;
  lines: Line[];
  /** Each panel's axis, in the order of `panels`. */
  domains: Domain[];
  /** Whether each panel's axis is in percent. */
  percents: boolean[];
  /** The text styles, in the chart's font. */
  type: ReturnType<typeof textStyles>;
  print: (row: Estimate) => string;
  mark: (row: Estimate) => string;
};

/** How a kind of chart differs. `overlays` says whether people's estimates, placed so, can be drawn over the models. */
type Kind = { mostSeries?: number; overlays?: (lines: Line[]) => boolean };

/** The space between panels. */
export const GUTTER = 12;
const MOST_POINTS = 10_000;

/** Reads and places a chart's data. Throws for none, for two estimates in one place, and for a value off its axis. */
export function planFigure(data: ChartData, given: DotChartOptions, { mostSeries, overlays }: Kind): Figure {
  checkOptions(given.order ?? {}, ["tutors", "rows", "columns", "panels", "series"]);
  checkChoice("`people`", given.people ?? "over", ["over", "row"]);
  const by = [given.row ?? "tutor", given.panel ?? []].flat();
  const estimates = toEstimates(data, { ...given, by, across: given.series });
  if (estimates.length === 0 || estimates.length > MOST_POINTS) {
    throw new InputError(`a chart takes 1 to ${MOST_POINTS} estimates, not ${estimates.length}; check the filter`);
  }
  const options = withShortLabels(
    estimates.flatMap(({ tutor, versus }) => [tutor, versus ?? tutor]),
    given,
  );
  const { percent = estimates.every((row) => "count" in row) } = options;
  const isPercent = ({ metric }: Estimate): boolean => percent === true || [percent].flat().includes(metric);
  const place = (rows: Estimate[], people: Estimate[]): Plan & { lines: Line[] } => {
    const plan = placePoints(rows, options, mostSeries);
    return { ...plan, lines: placeReferences([...people, ...(options.references ?? [])], plan, options) };
  };
  let plan = place(estimates, []);
  const people = estimates.filter(({ tutor, versus }) => tutor === PEOPLE && versus === undefined);
  const models = estimates.filter((row) => !people.includes(row));
  const hasField = (name = "tutor"): boolean => models.some((row) => name in row || name in row.group);
  if (
    overlays &&
    given.people !== "row" &&
    people.length > 0 &&
    [options.row, options.panel, options.series].every(hasField)
  ) {
    const over = place(models, people);
    const lines = over.lines.filter(({ of }) => of && people.includes(of));
    const areAllPlaced = people.every((person) => lines.some(({ of }) => of === person));
    if (areAllPlaced && over.panels.every((panel) => overlays(linesIn(panel, lines)))) plan = over;
  }
  const drawn = drawnIn(plan);
  // Panels of the same metrics share an axis, so that they can be compared.
  const metricsIn = (panel: string): string =>
    String(distinct(plan.points.flatMap(({ _panel, metric }) => (_panel === panel ? metric : []))).sort());
  const isShared = distinct(plan.panels.map(metricsIn)).length === 1;
  const domains = plan.panels.map((panel) => {
    const own = Object.entries(options.domains ?? {}).find(
      ([value]) => displayName(options.panel ?? "metric", value, options) === panel,
    );
    const isIn = (name: string): boolean => name === panel || (isShared && !options.domains);
    const points = plan.points.filter(({ _panel }) => isIn(_panel));
    const spans = points.flatMap((point) => (hasHistogram(point) ? [point.histogram.from, point.histogram.to] : []));
    const values = valuesOf([...points, ...plan.lines.filter((line) => isIn(line.panel))]);
    return axisDomain(panel, [...values, ...spans], own?.[1] ?? options.domain);
  });
  return {
    ...plan,
    options,
    domains,
    percents: plan.panels.map((panel) => plan.points.every((point) => point._panel !== panel || isPercent(point))),
    type: textStyles(options),
    print: valuePrinter(drawn, isPercent),
    mark: warningMarks(plan.points),
  };
}

function drawnIn({ points, lines }: Pick<Figure, "points" | "lines">): Estimate[] {
  return [...points, ...distinct(lines.flatMap(({ of }) => of ?? []))];
}

/** The most panels that fit side by side, evened out over their rows, and the width of each. */
export function panelGrid(count: number, room: number, narrowest: number): { columns: number; width: number } {
  const most = Math.max(1, Math.floor((room + GUTTER) / (narrowest + GUTTER)));
  const columns = Math.ceil(count / Math.ceil(count / most));
  return { columns, width: Math.floor((room + GUTTER) / columns) - GUTTER };
}

/** A panel's heading, over its n and any `remark`. */
export function panelTitle({ points, type }: Figure, panel: string, width: number, remark?: string): object {
  const own = points.filter(({ _panel }) => _panel === panel);
  const counts = wrapText([countLine(own), remark].filter(Boolean).join("; "), width, type.note);
  const place = { frame: "group", offset: 3 };
  // Counted rows have no metric to name.
  if (panel === "" || (panel === "Share" && own.every((point) => "count" in point)))
    return { ...place, text: counts, fontSize: type.note.size, fontWeight: "normal", color: INK.muted };
  const subtitle = counts[0]?.trim() && { subtitle: counts, subtitlePadding: 2 };
  return { ...place, text: wrapText(panel, width, type.heading), ...subtitle, fontSize: type.heading.size };
}

/** The series' labels, and a key for them in `room` pixels; none for a single series. */
export function seriesKey(
  { series, type }: Figure,
  room: number,
): { labels: Map<string, string>; legend: object | null } {
  const labels = wrapNames(series, room - 2 * GUTTER, type.label);
  const isOneLine =
    [...labels.values()].reduce((sum, label) => sum + widest([label], type.label) + 2 * GUTTER, 0) <= room;
  const columns = isOneLine
    ? series.length
    : Math.max(1, Math.floor(room / (widest(labels.values(), type.label) + 2 * GUTTER)));
  return { labels, legend: series.length > 1 ? { title: null, columns, labelExpr: SPLIT_LABEL } : null };
}

/** Joins the panels, and adds the note and the caption. `values` are the points as the panels read them. */
export function finishFigure(
  figure: Figure,
  { views, columns, values, intervals }: { views: object[]; columns: number; values: object[]; intervals?: string },
): Chart {
  const { options, points, shared } = figure;
  const drawn = drawnIn(figure);
  const baselines = drawn.slice(points.length);
  // The note speaks of the points. Of references it gives only the source, and the caption has the rest.
  const { note } = describe(
    [...points, ...baselines.map(({ source }) => ({ ...(points[0] as Estimate), source }))],
    options,
    intervals,
  );
  const about = distinct(baselines.map(({ tutor }) => tutor)).flatMap((tutor) => {
    const own = baselines.filter((row) => row.tutor === tutor);
    return [
      sentence(`Reference: ${displayName("tutor", tutor, options)}`),
      ...describe(own, options, intervals).caption,
    ];
  });
  const own = describe(points, options, intervals).caption;
  const caption = [...shared, ...own, ...about, ...comparabilityNotes(drawn).filter((line) => !own.includes(line))];
  const view = { concat: views, columns, spacing: GUTTER, align: "each" } as View;
  return frame(view, { values: [...values, ...baselines], note, caption }, options);
}

/** A chart's own options with the caller's laid over them. Orders and labels are merged, and captions joined. */
export function withDefaults<Options extends DotChartOptions>(options: Options, defaults: Partial<Options>): Options {
  return {
    ...defaults,
    ...options,
    order: { ...defaults.order, ...options.order },
    labels: { ...defaults.labels, ...options.labels },
    caption: [...(options.caption ?? []), ...(defaults.caption ?? [])],
  };
}
