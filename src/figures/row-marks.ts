import { groupBy } from "../support/collections.js";
import { type Domain, drawnLimits, pixels, position, shareOf, widest } from "./axis.js";
import { type Figure, finishFigure, seriesKey } from "./figure.js";
import { missingIn } from "./figure-notes.js";
import { type Chart, contentWidth } from "./frame.js";
import { HISTOGRAM_BASE, HISTOGRAM_HEIGHT, hasHistogram, histogramLayer } from "./histogram.js";
import type { Point } from "./points.js";
import { readingSign } from "./provenance.js";
import { linesIn } from "./references.js";
import { clearOf, layOutRows, pixelOf, type RowLayout, rowPanel, TEXT_GAP } from "./row-panels.js";
import { DOT, forBars, seriesEncoding } from "./series-style.js";
import { textWidth, wrapText } from "./text-layout.js";
import { INK, LINE_HEIGHT } from "./theme.js";

type Marks = "dots" | "pairs" | "bars";

const BAND = 3;
const MOST_NAMED_SERIES = 3;

// Keeps a panel's heading level with that of the first, which has names above its dots.
const HEADROOM = {
  data: { values: [{ top: -LINE_HEIGHT }] },
  mark: { type: "rect", x: 0, x2: 1, y2: 0, opacity: 0, aria: false },
  encoding: { y: pixels("top") },
};

/** Draws a figure's estimates as dots, linked dots or grouped bars. */
export function drawRows(figure: Figure, marks: Marks): Chart {
  const { points, panels, rows, series, domains, options } = figure;
  const domainOf = ({ _panel }: Point): Domain => domains[panels.indexOf(_panel)] as Domain;
  const { printValues = marks === "bars" } = options;
  const isBars = marks === "bars";
  const inFirstPanel = rows.flatMap((row) => points.filter((one) => one._row === row && one._panel === panels[0]));
  const heads = series.map((name) => inFirstPanel.find((one) => one._series === name));
  // Where each row's name ends in that of its one series, nothing else need say it.
  const isNamed = points.every(({ _row, _series }) => _row === _series || _row.endsWith(` ${_series}`));
  const canName = !isNamed && series.length > 1 && heads.every((head) => head && head.estimate !== null);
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
    return { share, text: (value + (own.map(figure.mark).find(Boolean) ?? "") + name + missingIn(own)).trim() };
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
  const offset = ({ _series, _row }: Point, gap: number): number => {
    const own = seriesIn.get(_row) as string[];
    return hasHistograms
      ? rowHeight - HISTOGRAM_BASE
      : rowHeight / 2 + (own.indexOf(_series) - (own.length - 1) / 2) * gap;
  };
  const values = points.map((point, at) => {
    const { share, text } = texts[at] as (typeof texts)[number];
    const lines = figure.lines.filter(
      (line) => text && line.panel === point._panel && (line.rows?.includes(point._row) ?? true),
    );
    const y = rows.indexOf(point._row) * rowHeight + offset(point, step);
    const wide = textWidth(text, figure.type.note);
    const left = Math.min(range[0] + share * (range[1] - range[0]) + TEXT_GAP, width - wide - 1);
    return {
      ...point,
      ...drawnLimits(point, domainOf(point)),
      _row: layout.rows.get(point._row),
      _panel: panels.indexOf(point._panel),
      _series: labels.get(point._series),
      _y: y,
      // On a shared line, one interval lies just above it and the other just below.
      _band: y + (isOneLine ? offset(point, BAND) - rowHeight / 2 : 0),
      _text: text,
      _textX: left,
      _struckTo: clearOf(lines, left, wide, layout, domainOf(point)) > left ? left + wide : null,
    };
  });
  const { color, shape } = seriesEncoding(
    [...labels.values()],
    isBars ? figure.styles.map(forBars) : figure.styles,
    isNamed || namesBars || names.length > 0 ? null : legend,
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
  // Where linked dots coincide, the first still shows around the others.
  const size = {
    condition: { test: { field: "_series", equal: labels.get(series[0] as string) }, value: 60 },
    value: 30,
  };
  const dots = { mark: DOT, encoding: { x, y, color, shape, ...(isOneLine && series.length > 1 && { size }) } };
  // A reference's line breaks for a value. Moved past the line, the value would seem to be the reference's.
  const gap = {
    transform: [{ filter: "datum._struckTo" }],
    mark: { type: "rule", color: "white", strokeWidth: 9, aria: false },
    encoding: { x: pixels("_textX"), x2: { field: "_struckTo" }, y },
  };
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
    bars: [bars, ...onBars],
    dots: [intervals({ strokeWidth: 1.3 }, { color }), dots],
    pairs: [intervals({ strokeWidth: BAND, opacity: 0.55 }, { color, y: pixels("_band") }), link, dots],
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
    return rowPanel(figure, { ...layout, headroom }, index, layers, { under, over: [gap, text] });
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
