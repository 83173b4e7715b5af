import { toObjects } from "../stats/rows.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import {
  between,
  columnNames,
  type Domain,
  drawnLimits,
  pixels,
  position,
  shareOf,
  tickRoom,
  valueAxis,
  widest,
} from "./axis.js";
import type { ChartData } from "./chart-data.js";
import { isEstimate } from "./display-table.js";
import { type DotChartOptions, type Figure, finishFigure, panelGrid, panelTitle, planFigure } from "./figure.js";
import { missingIn } from "./figure-notes.js";
import { CHART_OPTIONS, type Chart, contentWidth } from "./frame.js";
import { spreadLabels } from "./place-labels.js";
import type { Point } from "./points.js";
import { intervalName } from "./provenance.js";
import { lineLabel, linesIn } from "./references.js";
import { DOT, seriesEncoding } from "./series-style.js";
import { wrapText } from "./text-layout.js";
import { INK, LINE_HEIGHT } from "./theme.js";

/** Options of {@link lineChart}. */
export type LineChartOptions = Omit<DotChartOptions, "row" | "sort"> & {
  /** The field along the bottom, such as "prompt". Its values are evenly spaced. */
  column: string;
};

/** A text beside the value that it names. */
type Label = { text: string[]; value: number | null; color: string };

const LEADER = 16;
const MOST_WITH_VALUES = 8;
const INSET = 6;

/**
 * Interaction lines: a line for each tutor across the values of `column`, with intervals, named at its end. Lines that
 * are not parallel show that the change differs between tutors. Throws as `dotChart` does.
 *
 * @example lineChart(estimates, { column: "prompt", percent: true })
 */
export function lineChart(data: ChartData, given: LineChartOptions): Chart {
  // biome-ignore format: a list
  checkOptions(given, [
    ...CHART_OPTIONS, "value", "source", "column", "series", "panel", "order", "references", "people", "domain", "domains",
    "axisTitle", "percent", "printValues",
  ]);
  const { column, ...rest } = given;
  if (!column) throw new InputError("name the field along the bottom with `column`");
  const hasTutors = !rest.series && ![column, rest.panel].includes("tutor") && isByTutor(data);
  const figure = planFigure(
    data,
    {
      ...rest,
      row: column,
      ...(hasTutors && { series: "tutor" }),
      order: { ...rest.order, rows: rest.order?.columns ?? [] },
    },
    // People with a value in each column are a line like the models'.
    { mostSeries: Infinity, overlays: (lines) => lines.every(({ rows }) => !rows) },
  );
  const { points, panels, rows, series, domains, options } = figure;
  const room = contentWidth(options);
  const printValues = options.printValues ?? (rows.length <= 2 && series.length <= MOST_WITH_VALUES);
  // Values at both ends take the place of the axis, whose numbers would be mistaken for them.
  const hasAxis = !printValues || rows.length > 2;
  const ticks = hasAxis ? tickRoom(domains, figure.percents.includes(true), figure.type.label) : 0;
  const axisRoom = ticks + (options.axisTitle ? LINE_HEIGHT + 6 : 0);
  const labels = panels.map((panel) =>
    labelsOf(figure, panel, Math.min(room * (rows.length > 3 ? 0.34 : 0.48), 190), printValues),
  );
  const linesAt = (side: "first" | "last"): string[] => labels.flatMap((own) => own[side].flatMap(({ text }) => text));
  const left = widest(linesAt("first"), figure.type.note) + (printValues ? LEADER : 0);
  const right = widest(linesAt("last"), figure.type.note) + LEADER;
  const grid = panelGrid(panels.length, room, axisRoom + left + right + Math.max(100, rows.length * 24));
  // The first column's name is centred on it, and needs room to its left.
  const start = Math.max(left + 8, Math.min(40, widest(rows.slice(0, 1), figure.type.label) / 2 + 2) - axisRoom);
  const length = Math.min(grid.width - axisRoom - start - right - 10, 170 * (rows.length - 1));
  const step = length / Math.max(1, rows.length - 1);
  const heads = columnNames(
    rows,
    Math.min(step || Infinity, 2 * (start + axisRoom), 2 * right + 16),
    figure.type.label,
  );
  const needed = labels.flatMap(({ last }) => last.reduce((sum, { text }) => sum + heightOf(text), 0));
  const height = Math.max(130, Math.min(190, Math.round(length * 0.8)), ...needed);
  // Intervals stand side by side, so that none hides another.
  const dodge = points.some(intervalName) ? Math.min(4, 12 / series.length, (step || 30) / 2 / series.length) : 0;
  const values = points
    .map((point) => ({
      ...point,
      ...drawnLimits(point, domains[panels.indexOf(point._panel)] as Domain),
      _panel: panels.indexOf(point._panel),
      _series: String(series.indexOf(point._series)),
      _x: start + rows.indexOf(point._row) * step + (series.indexOf(point._series) - (series.length - 1) / 2) * dodge,
    }))
    .sort((a, b) => a._x - b._x);
  const { color, shape } = seriesEncoding(Object.keys(series), figure.styles, null);
  const [x, y] = [pixels("_x"), position("estimate")];
  const views = panels.map((panel, index) => {
    const domain = domains[index] as Domain;
    const end = start + length + 8;
    const title = options.axisTitle ? wrapText(options.axisTitle, 2 * height, figure.type.label) : null;
    const place = (own: Label[], at: number, direction: 1 | -1): object[] => {
      const wanted = own.map(
        ({ value }) => height - INSET - shareOf(value ?? domain[0], domain) * (height - 2 * INSET),
      );
      const ys = spreadLabels(
        wanted,
        own.map(({ text }) => heightOf(text)),
        height,
      );
      const placed = own.map(({ text, color, value }, of) => ({
        ...{ text, color, isDrawn: value !== null, from: wanted[of], to: ys[of] },
        ...{ near: at - direction * 2, far: at + direction * (LEADER - 5) },
        top: (ys[of] as number) - ((text.length - 1) * LINE_HEIGHT) / 2,
      }));
      const leader = { type: "rule", stroke: { expr: "datum.color" }, strokeWidth: 0.7, aria: false };
      const text = {
        type: "text",
        x: at + direction * (LEADER - 3),
        align: direction > 0 ? "left" : "right",
        lineHeight: LINE_HEIGHT,
      };
      return [
        {
          data: { values: placed.filter(({ isDrawn }) => isDrawn) },
          mark: leader,
          encoding: between("near", "far", "from", "to"),
        },
        { data: { values: placed }, mark: text, encoding: { y: pixels("top"), text: { field: "text" } } },
      ];
    };
    const lines = linesIn(panel, figure.lines).map(({ of, ...line }) => ({ ...line, ...drawnLimits(line, domain) }));
    const across = { x: start - 8, x2: end, color: INK.text };
    const names = [...heads.labels.values()];
    const { first, last } = labels[index] as (typeof labels)[number];
    return {
      title: panelTitle(figure, panel, grid.width - axisRoom),
      width: end,
      height,
      layer: [
        {
          data: { values: [{ name: names[0], at: domain[0] }] },
          mark: { type: "rule", opacity: 0, aria: false },
          encoding: {
            x: {
              field: "name",
              type: "nominal",
              scale: { type: "point", domain: names, range: [start, start + length], padding: 0 },
              axis: { ...heads.axis, title: null, labelOverlap: step < LINE_HEIGHT },
            },
            y: {
              ...position("at"),
              ...valueAxis(domain, [height - INSET, INSET], figure.percents[index], {
                title,
                grid: hasAxis,
                labels: hasAxis,
                ticks: false,
              }),
            },
          },
        },
        {
          data: { values: lines.filter((one) => one._lower !== one._upper) },
          mark: { type: "rect", ...across, opacity: 0.13 },
          encoding: { y: position("_lower"), y2: { field: "_upper" } },
        },
        {
          transform: [{ filter: { field: "_panel", equal: index } }],
          layer: [
            { mark: { type: "line", strokeWidth: 1.5, aria: false }, encoding: { x, y, color } },
            {
              transform: [{ filter: "datum._lower < datum._upper" }],
              mark: { type: "rule", strokeWidth: 1 },
              encoding: { x, y: position("_lower"), y2: { field: "_upper" }, color },
            },
            { mark: DOT, encoding: { x, y, color, shape } },
          ],
        },
        {
          data: { values: lines },
          mark: { type: "rule", ...across, strokeDash: [4, 2], strokeWidth: 0.9 },
          encoding: { y },
        },
        ...place(first, start - 8, -1),
        ...place(last, end, 1),
      ],
    };
  });
  return finishFigure(figure, { views, columns: grid.columns, values });
}

/** A label of several lines keeps a gap from the next. */
function heightOf(text: string[]): number {
  return text.length * LINE_HEIGHT + (text.length > 1 ? 5 : 0);
}

/** Whether these are plain rows with a column of tutors, whom one mean must not pool. */
function isByTutor(data: ChartData): boolean {
  return toObjects(data).some((row) => "tutor" in row && !isEstimate(row));
}

/** A panel's labels: each line's name at its last point and, where there are two columns, its values at both ends. */
function labelsOf(
  figure: Figure,
  panel: string,
  room: number,
  printValues: boolean,
): Record<"first" | "last", Label[]> {
  const { rows, series, print } = figure;
  const [first, last]: [Label[], Label[]] = [[], []];
  for (const [at, name] of series.entries()) {
    const own = rows.flatMap((row) =>
      figure.points.filter((one) => one._panel === panel && one._series === name && one._row === row),
    );
    if (own.length === 0) continue;
    const known = own.filter(({ estimate }) => estimate !== null);
    const [head, tail] = [known[0], known.at(-1)] as (Point | undefined)[];
    const color = figure.styles[at]?.color as string;
    const parts = [
      printValues && tail?._row === rows.at(-1) && tail ? print(tail) : "",
      (figure.fields.series.length > 0 ? name : "") + (own.map(figure.mark).find(Boolean) ?? ""),
      missingIn(own).trim(),
      known.length === 0 ? "no estimate" : "",
    ];
    const text = parts.filter(Boolean).join(" ");
    if (text) last.push({ text: wrapText(text, room, figure.type.note), value: tail?.estimate ?? null, color });
    if (printValues && head && head._row === rows[0] && rows.length > 1)
      first.push({ text: [print(head)], value: head.estimate, color });
  }
  for (const line of linesIn(panel, figure.lines))
    last.push({
      text: wrapText(lineLabel(line, print), room, figure.type.note),
      value: line.estimate,
      color: INK.text,
    });
  return { first, last };
}
