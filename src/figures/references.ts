import type { Estimate } from "../stats/estimate.js";
import type { Limits } from "./axis.js";
import type { Field } from "./fields.js";
import { groupFields, varies } from "./fields.js";
import { missingLabel } from "./figure-notes.js";
import { type ChartOptions, displayName } from "./frame.js";
import { labelIn, type Plan } from "./points.js";
import { oneLine } from "./text.js";

/** Something to draw over a chart: an estimate, such as that of people, or a fixed value. */
export type Reference = Estimate | { label: string; value: number };

/** A reference in one panel. With `rows` it marks just those, and otherwise it is a line across all. */
export type Line = Limits & { label: string; panel: string; rows?: string[]; series?: string; of?: Estimate };

/** Finds each reference's panels, and its rows where it has a value for each, such as a share for each strategy. */
export function placeReferences(references: readonly Reference[], plan: Plan, options: ChartOptions): Line[] {
  const fieldsOf = (part: keyof Plan["fields"]): Field[] => plan.fields[part].filter(({ name }) => name !== "tutor");
  const [row, panel, series] = [fieldsOf("row"), fieldsOf("panel"), fieldsOf("series")];
  return plan.panels.flatMap((name) => {
    const points = plan.points.filter(({ _panel }) => _panel === name);
    const own = references.filter(
      (one) =>
        "value" in one || panel.every(({ read }) => [undefined, read(points[0] as Estimate)].includes(read(one))),
    );
    const rowsOf = (one: Estimate): string[] =>
      points.flatMap((point) => (labelIn(row, one) && labelIn(row, point) === labelIn(row, one) ? point._row : []));
    return own.map((one): Line => {
      if ("value" in one)
        return { label: oneLine(one.label), estimate: one.value, lower: null, upper: null, panel: name };
      const rows = rowsOf(one);
      const alike = own.filter((other): other is Estimate => "tutor" in other && other.tutor === one.tutor);
      const isSame = alike.every((other) => other.estimate === one.estimate && other.upper === one.upper);
      // The label adds what tells a tutor's lines apart.
      const telling = groupFields(alike).filter((field) => rows.length === 0 && !isSame && varies(field, alike));
      const parts = telling.flatMap((field) => displayName(field.name, field.read(one) ?? "", options) || []);
      const label = oneLine([displayName("tutor", one.tutor, options), ...parts].join(", "));
      const { estimate, lower, upper } = one;
      const inSeries = !isSame && plan.series.includes(labelIn(series, one)) && { series: labelIn(series, one) };
      return { label, estimate, lower, upper, panel: name, of: one, ...inSeries, ...(rows.length > 0 && { rows }) };
    });
  });
}

/** The lines of a panel without repeats, such as those of people, who play every mode alike. */
export function linesIn(panel: string, lines: readonly Line[]): Line[] {
  const own = lines.filter((line) => line.panel === panel);
  return [
    ...new Map(own.map((line) => [JSON.stringify([line.label, line.estimate, line.rows, line.series]), line])).values(),
  ];
}

/** Such as "Teachers: 0.46 (2 missing)". */
export function lineLabel({ label, of }: Line, print: (row: Estimate) => string): string {
  return of ? `${label}: ${print(of)}${missingLabel(of.missing)}` : label;
}
