import { groupBy } from "../support/collections.js";
import {
  type Domain,
  drawnLimits,
  nameAxis,
  pixels,
  position,
  rowNames,
  shareOf,
  tallest,
  tickWidths,
  valueAxis,
  widest,
} from "./axis.js";
import { type Figure, finishFigure, panelGrid, panelTitle, seriesKey } from "./figure.js";
import { missingLabel } from "./figure-notes.js";
import { type Chart, contentWidth } from "./frame.js";
import { HISTOGRAM_BASE, HISTOGRAM_HEIGHT, hasHistogram, histogramLayer } from "./histogram.js";
import type { Point } from "./points.js";
import { readingSign } from "./provenance.js";
import { type Line, lineLabel, linesIn } from "./references.js";
import { forBars, seriesEncoding } from "./series-style.js";
import { distinct } from "./text.js";
import { textWidth, wrapText } from "./text-layout.js";
import { INK, LINE_HEIGHT } from "./theme.js";

/** What all panels of a chart with names down the side share. Sizes are in pixels. */
export type RowLayout = {
  /** Each row's wrapped label. */
  rows: Map<string, string>;
  labelWidth: number;
  columns: number;
  width: number;
  rowHeight: number;
  /** Where the axis starts and ends within a panel. */
  range: Domain;
  /** The room above the first row that the series' names take. */
  headroom?: number;
};

type Marks = "dots" | "pairs" | "bars";

const NARROWEST_PANEL = 110;
const MOST_NAMED_SERIES = 3;
const SHORTEST_PANEL = 30;
const TEXT_GAP = 5;
const DASHES = [
  [4, 2],
  [1, 2],
  [7, 2, 1, 2],
];

const ZERO_LINE = {
  data: { values: [{ at: 0 }] },
  mark: { type: "rule", color: INK.muted, strokeWidth: 0.7, aria: false },
  encoding: { x: position("at") },
};

// Keeps a panel's heading level with that of the first, which has names above its dots.
const HEADROOM = {
  data: { values: [{ top: -LINE_HEIGHT }] },
  mark: { type: "rect", x: 0, x2: 1, y2: 0, opacity: 0, aria: false },
  encoding: { y: pixels("top") },
};

/** Sizes the panels. Each row needs `height`, and each text room to the right of its share of the axis. */
export function layOutRows(figure: Figure, height: number, texts: { share: number; text: string }[]): RowLayout {
  const room = contentWidth(figure.options);
  const rows = rowNames(figure.rows, room, figure.type.label);
  const labelWidth = widest(rows.values(), figure.type.label) + 5;
  const textRoom = widest(
    texts.map(({ text }) => text),
    figure.type.note,
  );
  const { columns, width } = panelGrid(figure.panels.length, room - labelWidth, NARROWEST_PANEL + textRoom / 2);
  // Keeps dots and tick labels at the ends of the axis inside the panel.
  const ticks = figure.domains.map((domain, at) => tickWidths(domain, figure.percents[at], figure.type.label));
  const [start, end] = [0, 1].map((side) => Math.max(9, ...ticks.map((own) => (own[side] as number) / 2))) as [
    number,
    number,
  ];
  const length = texts.reduce(
    (most, { share, text }) => {
      const left = width - start - TEXT_GAP - textWidth(text, figure.type.note) - 1;
      return text && share > 0 ? Math.min(most, Math.max(left, width / 4) / share) : most;
    },
    width - start - end,
  );
  const rowHeight = Math.max(Math.max(tallest(rows.values()), height) + 5, SHORTEST_PANEL / rows.size);
  return { rows, labelWidth, columns, width, rowHeight, range: [start, start + Math.floor(length)] };
}

/** One panel: its heading, axes and references, around `layers`, which draw the chart's data in that panel. */
export function rowPanel(
  figure: Figure,
  layout: RowLayout,
  index: number,
  layers: object[],
  under: object[] = [],
): object {
  const { options } = figure;
  const { rows, width, rowHeight, range } = layout;
  const [panel, domain] = [figure.panels[index] as string, figure.domains[index] as Domain];
  const areRanks =
    domain[0] === 1 && figure.points.every((one) => one._panel !== panel || Number.isInteger(one.estimate ?? 0));
  const x = valueAxis(domain, range, figure.percents[index], {
    title: options.axisTitle ? wrapText(options.axisTitle, width, figure.type.label) : null,
    ...(areRanks && { tickMinStep: 1 }),
  });
  const y = nameAxis("_row", rows.values(), index % layout.columns === 0 ? layout.labelWidth : undefined);
  // An invisible mark carries both axes, whichever marks follow.
  const axes = {
    data: { values: [{ _row: [...rows.values()][0], at: domain[0] }] },
    mark: { type: "rule", opacity: 0, aria: false },
    encoding: { x: { ...position("at"), ...x }, y },
  };
  return {
    title: panelTitle(figure, panel, width),
    width,
    height: rows.size * rowHeight,
    layer: [
      axes,
      ...under,
      ...(domain[0] < 0 && domain[1] > 0 ? [ZERO_LINE] : []),
      { transform: [{ filter: { field: "_panel", equal: index } }], layer: layers },
      ...referenceLayers(figure, layout, index),
    ],
  };
}

/** Draws a figure's estimates as dots, linked dots or grouped bars. */
export function drawRows(figure: Figure, marks: Marks): Chart {
  const { points, panels, rows, series, domains, options } = figure;
  const domainOf = ({ _panel }: Point): Domain => domains[panels.indexOf(_panel)] as Domain;
  const { printValues = marks === "bars" } = options;
  const isBars = marks === "bars";
  const inFirstPanel = rows.flatMap((row) => points.filter((one) => one._row === row && one._panel === panels[0]));
  const heads = series.map((name) => inFirstPanel.find((one) => one._series === name));
  const canName = series.length > 1 && heads.every((head) => head && head.estimate !== null);
  // A row leaves no gap for a series that it lacks in every panel.
  const seriesIn = new Map(
    [...groupBy(points, ({ _row }) => _row)].map(([row, own]) => [
      row,
      series.filter((name) => own.some((one) => one._series === name)),
    ]),
  );
  const fullest = Math.max(...[...seriesIn.values()].map(({ length }) => length));
  const namesBars = isBars && canName && widest(series, figure.type.note) <= contentWidth(options) / 5;
  // Two linked dots share a line, and so a text. More of them, or an absent one, would make that unclear.
  const isOneLine = marks === "pairs" && fullest <= 2 && points.every(({ estimate }) => estimate !== null);
  const groups = groupBy(points, (point) => (isOneLine ? JSON.stringify([point._panel, point._row]) : point));
  const written = new Map([...groups.values()].map((own) => [own[0], own]));
  const texts = points.map((point) => {
    const own = written.get(point)?.toSorted((a, b) => series.indexOf(a._series) - series.indexOf(b._series)) ?? [];
    const isSpelt =
      printValues || own.some(({ estimate, reading }) => estimate === null || (reading && own.length > 1));
    const value = own
      .map(isSpelt ? figure.print : readingSign)
      .filter(Boolean)
      .join(" → ");
    const ends = own.flatMap((one) => [drawnLimits(one, domainOf(one))._upper ?? [], one.estimate ?? []].flat());
    const tail = hasHistogram(point) ? point.histogram.to : -Infinity;
    const share = Math.max(0, shareOf(Math.max(...ends, tail, isBars ? 0 : -Infinity), domainOf(point)));
    const name = namesBars && heads.includes(point) && point._series !== point._row ? ` ${point._series}` : "";
    const missing = missingLabel(own.reduce((sum, one) => sum + one.missing, 0));
    return { share, text: (value + (own.map(figure.mark).find(Boolean) ?? "") + name + missing).trim() };
  });
  const hasHistograms = points.some(hasHistogram);
  const step = isBars ? 11 : isOneLine ? 0 : texts.some(({ text }) => text) ? 10.5 : 6.5;
  const layout = layOutRows(figure, hasHistograms ? HISTOGRAM_HEIGHT : fullest * step, texts);
  const { rowHeight, range, width } = layout;
  const names =
    !isBars && canName && heads.every((head) => head?._row === rows[0])
      ? namesAbove(figure, layout, heads as Point[])
      : [];
  const { labels, legend } = seriesKey(figure, contentWidth(options) - layout.labelWidth);
  const offset = ({ _series, _row }: Point): number => {
    const own = seriesIn.get(_row) as string[];
    return hasHistograms
      ? rowHeight - HISTOGRAM_BASE
      : rowHeight / 2 + (own.indexOf(_series) - (own.length - 1) / 2) * step;
  };
  const values = points.map((point, at) => {
    const { share, text } = texts[at] as (typeof texts)[number];
    const lines = figure.lines.filter(
      (line) => text && line.panel === point._panel && (line.rows?.includes(point._row) ?? true),
    );
    return {
      ...point,
      ...drawnLimits(point, domainOf(point)),
      _row: layout.rows.get(point._row),
      _panel: panels.indexOf(point._panel),
      _series: labels.get(point._series),
      _y: rows.indexOf(point._row) * rowHeight + offset(point),
      _text: text,
      _textX: clearOf(
        lines,
        Math.min(range[0] + share * (range[1] - range[0]) + TEXT_GAP, width - textWidth(text, figure.type.note) - 1),
        textWidth(text, figure.type.note),
        layout,
        domainOf(point),
      ),
    };
  });
  const { color, shape } = seriesEncoding(
    [...labels.values()],
    isBars ? figure.styles.map(forBars) : figure.styles,
    namesBars || names.length > 0 ? null : legend,
  );
  const [x, y] = [position("estimate"), pixels("_y")];
  const link = {
    mark: { type: "line", color: "#8c8c8c", strokeWidth: 1, aria: false },
    encoding: { x, y, detail: { field: "_row" }, order: position("_y") },
  };
  const bars = {
    transform: [
      { filter: "isValid(datum.estimate)" },
      { calculate: "datum._y - 5", as: "_top" },
      { calculate: "datum._y + 5", as: "_bottom" },
    ],
    mark: { type: "rect", stroke: INK.text, strokeWidth: 0.4 },
    encoding: { x, x2: { datum: 0 }, y: pixels("_top"), y2: { field: "_bottom" }, color },
  };
  const intervals = (mark: object, encoding: object = {}): object => ({
    transform: [{ filter: "datum._lower < datum._upper" }],
    mark: { type: "rule", ...mark },
    encoding: { x: position("_lower"), x2: { field: "_upper" }, y, ...encoding },
  });
  const dot = { type: "point", filled: true, size: 42, opacity: 1, stroke: INK.text, strokeWidth: 0.4 };
  // Where linked dots coincide, the first still shows around the others.
  const size = {
    condition: { test: { field: "_series", equal: labels.get(series[0] as string) }, value: 60 },
    value: 30,
  };
  const dots = { mark: dot, encoding: { x, y, color, shape, ...(isOneLine && series.length > 1 && { size }) } };
  const text = {
    transform: [{ filter: "datum._text" }],
    mark: { type: "text", align: "left" },
    encoding: { x: pixels("_textX"), y, text: { field: "_text" } },
  };
  // A white edge keeps an interval visible on a dark bar.
  const onBars = [
    intervals({ color: "white", strokeWidth: 2.2, aria: false }),
    intervals({ color: INK.text, strokeWidth: 1 }),
  ];
  const layers = {
    bars: [bars, ...onBars, text],
    dots: [intervals({ strokeWidth: 1.3 }, { color }), dots, text],
    // Translucent, so that intervals on one line show through each other.
    pairs: [intervals({ strokeWidth: 5, opacity: 0.4 }, { color }), link, dots, text],
  }[marks];
  const stripes = {
    data: {
      values: rows.flatMap((_, at) => (at % 2 === 0 ? { top: at * rowHeight, bottom: (at + 1) * rowHeight } : [])),
    },
    // Translucent, so that the grid shows through.
    mark: { type: "rect", color: INK.text, opacity: 0.04, x: 0, x2: width, aria: false },
    encoding: { y: pixels("top"), y2: { field: "bottom" } },
  };
  const views = panels.map((_, index) => {
    const own = values.filter(({ _panel }) => _panel === index);
    const shapes = own.flatMap((point) => (hasHistogram(point) ? { ...point.histogram, base: point._y } : []));
    const histograms = shapes.length > 0 ? [histogramLayer(shapes, rowHeight - HISTOGRAM_BASE - 3)] : [];
    const under = [
      ...(isBars ? [] : [stripes]),
      ...histograms,
      ...(index === 0 || names.length === 0 ? names : [HEADROOM]),
    ];
    const headroom = names.length > 0 ? LINE_HEIGHT : 0;
    return rowPanel(figure, { ...layout, headroom }, index, layers, under);
  });
  return finishFigure(figure, { views, columns: layout.columns, values });
}

/** Each series' name over its dot in the first row, in place of a key. None if a name would not stand clear over its own. */
function namesAbove(figure: Figure, layout: RowLayout, heads: Point[]): object[] {
  const domain = figure.domains[0] as Domain;
  const lines = linesIn(figure.panels[0] as string, figure.lines).filter(({ rows }) => !rows);
  const boxes = heads.map(({ _series, estimate }) => {
    const [dot, width] = [pixelOf(estimate as number, layout, domain), textWidth(_series, figure.type.note)];
    const left = clearOf(lines, Math.max(0, Math.min(dot - width / 2, layout.width - width)), width, layout, domain);
    return { text: wrapText(_series, Infinity, figure.type.note), dot, left, right: left + width };
  });
  const isClear = boxes.every(
    (box) =>
      box.left <= box.dot + 3 &&
      box.right <= layout.width &&
      boxes.every((other) => other === box || other.right + 6 < box.left || box.right + 6 < other.left),
  );
  if (!isClear || heads.length > MOST_NAMED_SERIES || figure.panels.length > layout.columns) return [];
  return boxes.map(({ text, left }) => ({
    data: { values: [{}] },
    mark: { type: "text", align: "left", baseline: "top", x: left, y: -LINE_HEIGHT, text },
  }));
}

function pixelOf(value: number, { range: [start, end] }: RowLayout, domain: Domain): number {
  return start + shareOf(value, domain) * (end - start);
}

/** Moves a text past any reference line that would strike it through, if there is room. */
function clearOf(lines: Line[], left: number, width: number, layout: RowLayout, domain: Domain): number {
  const places = lines.flatMap(({ estimate }) => (estimate === null ? [] : pixelOf(estimate, layout, domain)));
  return places
    .sort((a, b) => a - b)
    .reduce(
      (at, line) => (line > at - 3 && line < at + width + 1 && line + 3 + width < layout.width ? line + 3 : at),
      left,
    );
}

/** References: a band for the interval and a line for the value, across the panel or within a row, labelled above. */
function referenceLayers(figure: Figure, layout: RowLayout, index: number): object[] {
  const { rowHeight, width, headroom = 0 } = layout;
  const domain = figure.domains[index] as Domain;
  const lines = linesIn(figure.panels[index] as string, figure.lines);
  const labelOf = (line: Line): string => {
    if (!line.rows) return lineLabel(line, figure.print);
    const missing = lines.map((other) => (other.label === line.label ? (other.of?.missing ?? 0) : 0));
    return `| ${line.label}${missingLabel(Math.max(...missing))}`;
  };
  let top = -2 - headroom;
  return distinct(lines.map(labelOf)).flatMap((label, order) => {
    const own = lines.filter((line) => labelOf(line) === label);
    const values = own.flatMap(({ rows, series, estimate, ...line }) => {
      const limits = { estimate, ...drawnLimits({ estimate, ...line }, domain) };
      if (!rows) return { ...limits, top: -headroom, bottom: figure.rows.length * rowHeight };
      const [part, parts] = series ? [figure.series.indexOf(series), figure.series.length] : [0, 1];
      const tops = distinct(rows).map((row) => (figure.rows.indexOf(row) + part / parts) * rowHeight);
      return tops.map((at) => ({ ...limits, top: at + 1, bottom: at + rowHeight / parts - 1 }));
    });
    const { rows, estimate } = own[0] as Line;
    const text = wrapText(label, width, figure.type.note);
    const half = widest(text, figure.type.note) / 2;
    const x = Math.min(Math.max(rows || estimate === null ? 0 : pixelOf(estimate, layout, domain), half), width - half);
    top -= text.length * LINE_HEIGHT;
    const span = { y: pixels("top"), y2: { field: "bottom" } };
    const stroke = rows ? { strokeWidth: 1.4 } : { strokeWidth: 0.9, strokeDash: DASHES[order % DASHES.length] };
    return [
      {
        data: { values: values.filter(({ _lower, _upper }) => _lower !== _upper) },
        mark: { type: "rect", color: INK.text, opacity: 0.13 },
        encoding: { x: position("_lower"), x2: { field: "_upper" }, ...span },
      },
      {
        data: { values },
        mark: { type: "rule", color: INK.text, ...stroke },
        encoding: { x: position("estimate"), ...span },
      },
      { data: { values: [{}] }, mark: { type: "text", baseline: "top", x, y: top + 1, lineHeight: LINE_HEIGHT, text } },
    ];
  });
}
