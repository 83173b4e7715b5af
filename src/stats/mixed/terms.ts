import type { Design, Grouping } from "./design.js";
import { FAMILIES } from "./families.js";

/** The name of a group's standard deviation, such as `sd(item:Intercept)`. */
export function sdTerm({ name, columns }: Grouping, column: number): string {
  return `sd(${name}:${columns[column]!.name})`;
}

/** The name of the correlation between two of a group's effects, the earlier one first. */
export function correlationTerm({ name, columns }: Grouping, first: number, second: number): string {
  return `cor(${name}:${columns[first]!.name},${columns[second]!.name})`;
}

/** The reported terms, in the order in which the sampler records them. */
export function termNames({ family, fixed, groupings }: Design): string[] {
  const spreads = groupings.flatMap((grouping) => {
    const columns = [...grouping.columns.keys()];
    const pairs = columns.flatMap((row) => columns.slice(0, row).map((first) => correlationTerm(grouping, first, row)));
    return [...columns.map((column) => sdTerm(grouping, column)), ...pairs];
  });
  return [fixed.map(({ name }) => name), spreads, FAMILIES[family].dispersion ?? []].flat();
}
