import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { axisDomain, type Domain, pixels, position, shareOf } from "./axis.js";
import { type Figure, finishFigure, seriesKey } from "./figure.js";
import { missingLabel } from "./figure-notes.js";
import { type Chart, contentWidth, displayName } from "./frame.js";
import { isNumeric, type Point } from "./points.js";
import { intervalName } from "./provenance.js";
import { layOutRows, rowPanel } from "./row-panels.js";
import { inkOn, seriesEncoding, shade, tint } from "./series-style.js";
import { textWidth } from "./text-layout.js";

const BAR_HEIGHT = 13;

/** Draws each row's series end to end, with each value inside its part where it fits. */
export function stackedBars(planned: Figure, isOrdinal: boolean): Chart {
  const { points, panels, rows, series, options } = planned;
  if (isOrdinal) checkOrdered(planned);
  const negative = points.find(({ estimate }) => (estimate ?? 0) < 0);
  if (negative) throw new InputError(`${negative.estimate} in "${negative._row}" is negative; drop \`stack\``);
  const stacks = [...groupBy(points, ({ _panel, _row }) => JSON.stringify([_panel, _row])).values()].map((own) => {
    const parts = own.toSorted((a, b) => series.indexOf(a._series) - series.indexOf(b._series));
    const total = parts.reduce((sum, { estimate }) => sum + (estimate ?? 0), 0);
    const marks = parts.some(({ estimate }) => estimate === null) ? "no estimate" : "";
    const missing = missingLabel(Math.max(...parts.map((part) => part.missing)));
    const text = (marks + (parts.map(planned.mark).find(Boolean) ?? "") + missing).trim();
    return { parts, total, text, panel: panels.indexOf((parts[0] as Point)._panel) };
  });
  // Published shares are rounded, and can sum to a little over 1.
  const totals = stacks.map(({ total }) => (total > 1 && total < 1.02 ? 1 : total));
  const domains = panels.map((name, at) => {
    const own = totals.filter((_, of) => !options.domains || stacks[of]?.panel === at);
    return axisDomain(name, own, options.domains ? planned.domains[at] : options.domain);
  });
  const figure = { ...planned, domains };
  const ends = stacks.map(({ total, text, panel }) => ({ text, share: shareOf(total, domains[panel] as Domain) }));
  const layout = layOutRows(figure, BAR_HEIGHT, ends);
  const { labels, legend } = seriesKey(figure, contentWidth(options) - layout.labelWidth);
  const styles = figure.styles.map(({ shape, color }, at, all) => {
    if (isOrdinal) return { shape, color: shade(0.15 + (0.85 * at) / Math.max(1, series.length - 1)) };
    // Parts have no shapes to tell a repeated colour by.
    return { shape, color: all.findIndex((other) => other.color === color) < at ? tint(color) : color };
  });
  const values = stacks.flatMap(({ parts, total, text, panel }) => {
    let end = 0;
    return parts.map((point, at) => {
      const [_from, value, [low, high]] = [end, point.estimate ?? 0, domains[panel] as Domain];
      end += value;
      const room = (value / (high - low)) * (layout.range[1] - layout.range[0]);
      const _y = (rows.indexOf(point._row) + 0.5) * layout.rowHeight;
      const fits = (options.printValues ?? true) && textWidth(figure.print(point), figure.type.note) + 2 <= room;
      return {
        ...point,
        _from,
        _to: end,
        _middle: end - value / 2,
        _total: total,
        _y,
        _top: _y - BAR_HEIGHT / 2,
        _bottom: _y + BAR_HEIGHT / 2,
        _panel: panel,
        _series: labels.get(point._series),
        _text: fits ? figure.print(point) : "",
        _ink: inkOn(styles[series.indexOf(point._series)]?.color as string),
        _after: at === 0 ? text : "",
      };
    });
  });
  const { color } = seriesEncoding([...labels.values()], styles, legend);
  const layers = [
    {
      mark: { type: "rect", stroke: "white", strokeWidth: 0.6 },
      encoding: { x: position("_from"), x2: { field: "_to" }, y: pixels("_top"), y2: { field: "_bottom" }, color },
    },
    {
      transform: [{ filter: "datum._text" }],
      mark: { type: "text", fill: { expr: "datum._ink" }, dy: 0.5 },
      encoding: { x: position("_middle"), y: pixels("_y"), text: { field: "_text" } },
    },
    {
      transform: [{ filter: "datum._after" }],
      mark: { type: "text", align: "left", dx: 4 },
      encoding: { x: position("_total"), y: pixels("_y"), text: { field: "_after" } },
    },
  ];
  const views = panels.map((_, index) => rowPanel(figure, layout, index, layers));
  const intervals = points.some(intervalName) && { intervals: "intervals not drawn" };
  return finishFigure(figure, { views, columns: layout.columns, values, ...intervals });
}

// Shades in the order that labels happen to come would claim an order that is not theirs.
function checkOrdered({ series, points, fields, options }: Figure): void {
  const listed = (options.order?.series ?? []).map((value) =>
    displayName(fields.series[0]?.name ?? "", value, options),
  );
  const areNumbers = points.every(({ group }) => isNumeric(group[fields.series[0]?.name ?? ""] ?? ""));
  const unlisted = series.filter((name) => !listed.includes(name));
  if (unlisted.length > 0 && !(areNumbers && listed.length === 0))
    throw new InputError(`list the ratings from low to high in \`order.series\`; it lacks ${unlisted.join(", ")}`);
}
