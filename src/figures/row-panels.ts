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
import { type Figure, panelGrid, panelTitle } from "./figure.js";
import { missingLabel } from "./figure-notes.js";
import { contentWidth } from "./frame.js";
import { type Line, lineLabel, linesIn } from "./references.js";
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

const NARROWEST_PANEL = 110;
const SHORTEST_PANEL = 30;
/** The pixels between a mark and its text. */
export const TEXT_GAP = 5;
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
  const marginAt = (side: 0 | 1): number => Math.max(9, ...ticks.map((own) => own[side] / 2));
  const [start, end] = [marginAt(0), marginAt(1)];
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
  { under = [], over = [] }: { under?: object[]; over?: object[] } = {},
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
  const transform = [{ filter: { field: "_panel", equal: index } }];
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
      { transform, layer: layers },
      ...referenceLayers(figure, layout, index),
      ...(over.length > 0 ? [{ transform, layer: over }] : []),
    ],
  };
}

/** Where a value lies across a panel. */
export function pixelOf(value: number, { range: [start, end] }: RowLayout, domain: Domain): number {
  return start + shareOf(value, domain) * (end - start);
}

/** Moves a text past any reference line that would strike it through, if there is room. */
export function clearOf(lines: Line[], left: number, width: number, layout: RowLayout, domain: Domain): number {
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
