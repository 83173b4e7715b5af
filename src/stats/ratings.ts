import { quote, toLabel, toNumber } from "./columns.js";

/** One array for each unit, with one rating for each rater; null for no rating. */
export type Ratings = readonly (readonly unknown[])[];

/** Ratings as positions in a list of categories, with -1 for no rating. */
export type CodedRatings = { units: number[][]; labels: string[]; values: number[] };

/** What the categories must have: nothing, an order (numbers, or the order of `categories`), or numeric values. */
export type Scale = "unordered" | "ordered" | "numeric";

/** Codes the ratings. Throws on one that is outside `categories`, or is not a number where one is needed. */
export function codeRatings(
  ratings: Ratings,
  scale: Scale,
  categories?: readonly unknown[],
  place: (unit: number, rater: number) => string = (unit, rater) => `Unit ${unit + 1}, rater ${rater + 1}`,
): CodedRatings {
  // 1, "1", "1.0" and true are one category.
  const labelOf = (cell: unknown): string | null => toLabel(toNumber(cell) ?? cell);
  const given = categories && new Set(categories.map(labelOf));
  const needsNumbers = scale === "numeric" || (scale === "ordered" && !given);
  const cells = ratings.map((unit, index) => {
    if (!Array.isArray(unit)) throw new TypeError(`Unit ${index + 1} is ${quote(unit)}; give an array of its ratings.`);
    return Array.from(unit, (cell, rater) => {
      const label = labelOf(cell);
      if (label !== null && given && !given.has(label)) {
        throw new RangeError(`${place(index, rater)}: ${quote(cell)} is not one of ${[...given].join(", ")}.`);
      }
      if (needsNumbers && toNumber(cell) === undefined) {
        const remedy = scale === "numeric" ? "Use another metric" : "Give the categories in order";
        throw new RangeError(`${place(index, rater)}: ${quote(cell)} is not a number. ${remedy}.`);
      }
      return label;
    });
  });
  const labels = [...(given ?? new Set(cells.flat()))].filter((label) => label !== null);
  if (!given) labels.sort(needsNumbers ? (a, b) => Number(a) - Number(b) : undefined);
  const codes = new Map<string | null, number>(labels.map((label, code) => [label, code]));
  return {
    units: cells.map((unit) => unit.map((label) => codes.get(label) ?? -1)),
    labels,
    values: labels.map(Number),
  };
}
