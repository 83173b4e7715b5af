import { toObjects } from "../stats/rows.js";
import { memo } from "../support/collections.js";
import { checkOptions } from "../support/options.js";
import { axisDomain, columnNames, nameAxis, roundOutwards, rowNames, tallest, widest } from "./axis.js";
import { byName, type ChartData, type Share } from "./chart-data.js";
import { isEstimate } from "./display-table.js";
import { groupFields, varies } from "./fields.js";
import { type DotChartOptions, finishFigure, panelGrid, panelTitle, planFigure } from "./figure.js";
import { missingIn } from "./figure-notes.js";
import { CHART_OPTIONS, type Chart, contentWidth, displayName } from "./frame.js";
import type { Point } from "./points.js";
import { intervalName } from "./provenance.js";
import { inkOn, shade } from "./series-style.js";
import { wrapText } from "./text-layout.js";
import { LINE_HEIGHT } from "./theme.js";

/** Options of {@link heatmapChart}. */
export type HeatmapChartOptions = Omit<
  DotChartOptions,
  "series" | "references" | "people" | "domains" | "axisTitle"
> & {
  /** One column for each value. By default, whatever varies besides the row and the metric, or else the metric. */
  column?: string;
};

const WIDEST_CELL = 72;

/**
 * A grid of values, each printed in a cell as dark as it is large. Plain rows without `value` give a confusion matrix:
 * counts, shaded by their share of the row. Columns that do not fit continue below. Throws as `dotChart` does.
 *
 * @example heatmapChart(labels, { row: "teacher", column: "judge" })
 */
export function heatmapChart(data: ChartData, given: HeatmapChartOptions = {}): Chart {
  // biome-ignore format: a list
  checkOptions(given, [
    ...CHART_OPTIONS, "value", "source", "row", "column", "panel", "order", "sort", "domain", "percent", "printValues",
  ]);
  const { column = defaultColumn(data, given), ...options } = given;
  const { columns: listed = [], rows: listedRows = [] } = options.order ?? {};
  const order = { ...options.order, series: [...listed, ...listedRows], rows: [...listedRows, ...listed] };
  const figure = planFigure(data, { ...options, order, ...(column && { series: column }) }, { mostSeries: Infinity });
  const { points, panels, series } = figure;
  const isCounted = points.every((point) => "count" in point);
  // Names on both sides keep one order, so that like meets like on the diagonal.
  const isSquare = figure.rows.some((row) => series.includes(row));
  const unlisted = listed.length + listedRows.length === 0 && options.sort !== "value";
  const inOrder = (own: string[]): string[] => (isSquare && unlisted ? own.toSorted(byName) : own);
  const [sides, names] = [inOrder(figure.rows), inOrder(series)];

  const textOf = (point: Point): string => {
    const value = isCounted && !given.percent ? String((point as Point & Share).count) : figure.print(point);
    const shown = point.estimate === null ? "–" : options.printValues === false ? "" : value;
    return shown + figure.mark(point) + (isCounted || point.missing === 0 ? "" : `\n(${point.missing})`);
  };
  // Rows that lack a label belong to no column.
  const rowLabel = (row: string): string =>
    row + missingIn(points.filter((one) => isCounted && one._row === row && one._series === names[0]));
  const room = contentWidth(options);
  const rows = rowNames(sides.map(rowLabel), room, figure.type.label);
  const titles = isCounted
    ? [options.row ?? "tutor", column ?? ""].map((name) => displayName("metric", name, options))
    : [];
  const labelWidth = widest(rows.values(), figure.type.label) + 5;
  const free = room - labelWidth - (isCounted ? LINE_HEIGHT + 6 : 0);
  const narrowest = Math.max(LINE_HEIGHT + 3, widest(points.map(textOf), figure.type.note) + 4);
  const across = panelGrid(names.length, free - 12, narrowest - 12).columns;
  const grid = panelGrid(panels.length, free, Math.max(120, across * narrowest));
  const step = Math.min(WIDEST_CELL, Math.floor((grid.width - 2) / across));
  const heads = columnNames(names, step, figure.type.label);
  const rowHeight = Math.max(tallest(rows.values()), tallest(points.map(textOf))) + (isCounted ? 13 : 6);

  const depthOf = depths(points, options.domain ?? (isCounted ? [0, 1] : undefined));
  const values = points.map((point) => {
    const _fill = point.estimate === null ? "#ffffff" : shade(depthOf(point));
    const [_row, _series] = [rows.get(rowLabel(point._row)), heads.labels.get(point._series)];
    const _block = `${panels.indexOf(point._panel)}.${Math.floor(names.indexOf(point._series) / across)}`;
    return { ...point, _row, _series, _block, _fill, _ink: inkOn(_fill), _text: textOf(point).split("\n") };
  });
  const blocks = Array.from({ length: Math.ceil(names.length / across) }, (_, at) =>
    [...heads.labels.values()].slice(at * across, (at + 1) * across),
  );
  const remarkOn = (panel: string): string | undefined => {
    if (isCounted) return "shaded by row";
    return points.some((one) => one._panel === panel && one.missing > 0) ? "missing in brackets" : undefined;
  };
  const views = panels.flatMap((panel, index) =>
    blocks.map((domain, block) => {
      const isFirst = (index * blocks.length + block) % grid.columns === 0;
      const y = nameAxis("_row", rows.values(), isFirst ? labelWidth : undefined) as { axis: object | null };
      const axis = {
        ...heads.axis,
        ticks: false,
        labelPadding: 4,
        title: titles[1] ? wrapText(titles[1], grid.width, figure.type.label) : null,
      };
      const lift = { expr: `0.5 + (1 - length(datum._text)) * ${LINE_HEIGHT / 2}` };
      return {
        ...(block === 0 && { title: panelTitle(figure, panel, grid.width, remarkOn(panel)) }),
        width: step * domain.length,
        height: rowHeight * rows.size,
        transform: [{ filter: { field: "_block", equal: `${index}.${block}` } }],
        encoding: {
          x: { field: "_series", type: "nominal", scale: { type: "band", domain, padding: 0 }, axis },
          y: { ...y, axis: y.axis && { ...y.axis, title: titles[0] ?? null } },
        },
        layer: [
          {
            mark: { type: "rect", stroke: "white", strokeWidth: 1 },
            encoding: { fill: { field: "_fill", type: "nominal", scale: null } },
          },
          {
            mark: { type: "text", fill: { expr: "datum._ink" }, dy: lift, lineHeight: LINE_HEIGHT },
            encoding: { text: { field: "_text" } },
          },
        ],
      };
    }),
  );
  const darker = points.some(({ estimate }) => (estimate ?? 0) < 0) ? "further from 0" : "higher";
  const shading = isCounted ? "Cells are shaded by their share of the row." : `Darker cells are ${darker}.`;
  const shared = [...figure.shared, shading];
  const intervals = points.some(intervalName) && { intervals: "intervals not drawn" };
  return finishFigure({ ...figure, shared }, { views, columns: grid.columns, values, ...intervals });
}

function defaultColumn(data: ChartData, { row = "tutor", panel }: HeatmapChartOptions): string | undefined {
  const estimates = toObjects(data).filter(isEstimate);
  const hasOther = groupFields(estimates).some(
    (field) => ![row, panel].includes(field.name) && varies(field, estimates),
  );
  if (estimates.length === 0 || hasOther) return undefined;
  return [row, panel].includes("tutor") ? "metric" : "tutor";
}

/** Each point's shade, from -1 to 1. It spans the values drawn. Fractions share one scale, and any other metric has its own. */
function depths(points: readonly Point[], given: readonly [number, number] | undefined): (point: Point) => number {
  const valuesIn = (own: readonly Point[]): number[] => own.flatMap(({ estimate }) => estimate ?? []);
  const areFractions = valuesIn(points).every((value) => Math.abs(value) <= 1);
  const domainOf = memo<readonly [number, number]>();
  return ({ metric, estimate }) => {
    const [low, high] = domainOf(metric, () => {
      const values = valuesIn(points.filter((one) => areFractions || one.metric === metric));
      return axisDomain(metric, values, given ?? roundOutwards(values));
    });
    return low < 0 ? (estimate ?? 0) / Math.max(-low, high) : ((estimate ?? 0) - low) / (high - low);
  };
}
