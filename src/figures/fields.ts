import type { Estimate } from "../stats/estimate.js";
import { capitalize, distinct } from "./text.js";

/** Something said of each estimate, such as its tutor or its mode; undefined where it does not apply. */
export type Field = { name: string; read: (row: Estimate) => string | undefined };

/** The keys of `group` that any of the estimates has. */
export function groupKeys(estimates: readonly Estimate[]): string[] {
  return distinct(estimates.flatMap(({ group }) => Object.keys(group)));
}

/** The fields that say what the estimates are of, the keys of `group` among them. */
export function labelFields(estimates: readonly Estimate[]): Field[] {
  const names = ["benchmark", "tutor", "versus", ...groupKeys(estimates), "judge", "metric", "source"];
  return distinct(names)
    .map((name): Field => ({ name, read: (row) => row.group[name] ?? (row[name as keyof Estimate] as string) }))
    .filter((field) => isUsed(field, estimates));
}

/** Whether the field applies to any of the estimates. */
export function isUsed({ read }: Field, estimates: readonly Estimate[]): boolean {
  return estimates.some((row) => read(row) !== undefined);
}

/** Whether the estimates differ in the field. */
export function varies({ read }: Field, estimates: readonly Estimate[]): boolean {
  return distinct(estimates.map(read)).length > 1;
}

/** Such as "Judge: a. Mode: plain, aware." */
export function describeFields(fields: readonly Field[], estimates: readonly Estimate[]): string {
  const values = ({ read }: Field): string[] => distinct(estimates.flatMap((row) => read(row) ?? []));
  return fields.map((field) => `${capitalize(field.name)}: ${values(field).join(", ")}.`).join(" ");
}
