// How a paper prints an estimate, so that its tables and its text agree.
import { checkCount } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { InputError } from "../support/errors.js";
import type { OneOrMore } from "../support/validate.js";
import { readingSign } from "./provenance.js";
import { distinct } from "./text.js";

/** How `saveTable` and `saveNumbers` print numbers. */
export type NumberOptions = {
  /** Decimal places, from 0 to 10. Default 3, or 1 for percentages and for a metric that reaches 10. */
  digits?: number;
  /** The metrics to print as percentages. With `true`, those whose values all lie between -1 and 1. Default none. */
  percent?: boolean | OneOrMore<string>;
};

/** An estimate as text. A difference of percentages is in points. */
export type Printed = { value: string; lower?: string; upper?: string; interval?: string; unit?: "%" | "points" };

/** Prints the values of one metric or column. With `exact`, few are never rounded to none, nor most to all. */
type Format = { isPercent: boolean; print: (value: number | null, exact?: boolean) => string };

export const ABSENT = "–";
const COUNTS = /_(rank|items_needed)$/;
const MOST_DIGITS = 10;
const ROUNDING_ERROR = 1e-9;

/** A format for each named list of values. Throws an `InputError` if `percent` names none of the lists. */
export function formatsFor(
  lists: Map<string, number[]>,
  { digits, percent = false }: NumberOptions,
): Map<string, Format> {
  if (digits !== undefined) checkCount("digits", digits, 0, MOST_DIGITS);
  const named = typeof percent === "boolean" ? [] : [percent].flat();
  const unknown = named.find((name) => !lists.has(name));
  if (unknown !== undefined)
    throw new InputError(`\`percent\` names "${unknown}", which is not one of ${[...lists.keys()].join(", ")}`);
  const formatOf = (name: string, values: number[]): Format => {
    const isCount = COUNTS.test(name);
    const areFractions = !isCount && values.every((value) => Math.abs(value) <= 1 + ROUNDING_ERROR);
    const areLarge = values.some((value) => Math.abs(value) >= 10);
    const isPercent = percent === true ? areFractions : named.includes(name);
    const print = (given: number | null, exact = true): string => {
      if (given === null) return ABSENT;
      const [value, whole] = isPercent ? [given * 100, 100] : [given, 1];
      const ends = exact ? [0, ...(areFractions ? [whole] : [])] : [];
      const isWhole = (isCount && Number.isInteger(value)) || Math.abs(value) >= 1000;
      let places = isWhole ? 0 : (digits ?? (isPercent || areLarge ? 1 : 3));
      const misleads = (end: number): boolean =>
        Number(value.toFixed(places)) === end && Math.abs(value - end) > ROUNDING_ERROR;
      while (places < MOST_DIGITS && ends.some(misleads)) places++;
      return value
        .toFixed(places)
        .replace(/^-(?=[0.]*$)/, "")
        .replace("-", "−");
    };
    return { isPercent, print };
  };
  return new Map([...lists].map(([name, values]) => [name, formatOf(name, values)]));
}

/** Prints any of these estimates. Those of one metric share a format. */
export function estimatePrinter(all: readonly Estimate[], options: NumberOptions): (row: Estimate) => Printed {
  const valuesOf = (name: string): number[] =>
    all.flatMap(({ metric, estimate }) => (metric === name ? (estimate ?? []) : []));
  const metrics = distinct(all.map(({ metric }) => metric));
  const formats = formatsFor(new Map(metrics.map((name) => [name, valuesOf(name)])), options);
  return (row) => {
    const { isPercent, print } = formats.get(row.metric) as Format;
    const isContrast = row.versus !== undefined;
    // A contrast's finding turns on whether an end is 0.
    const [lower, upper] = [print(row.lower, isContrast), print(row.upper, isContrast)];
    return {
      value: readingSign(row) + print(row.estimate),
      ...((row.lower !== null || row.upper !== null) && { lower, upper, interval: `[${lower}, ${upper}]` }),
      ...(isPercent && { unit: isContrast ? "points" : "%" }),
    };
  };
}

/** Such as "= 0.012" or "< 0.001". It is never rounded up to the level that it lies under. */
export function printP(p: number, level: number = 0.95): string {
  if (p < 0.001) return "< 0.001";
  if (p > 0.999) return "> 0.999";
  const alpha = Number((1 - level).toFixed(MOST_DIGITS));
  return p < alpha && Number(p.toFixed(3)) >= alpha ? `< ${alpha}` : `= ${p.toFixed(3)}`;
}
