import type { Estimate } from "../stats/estimate.js";
import { capitalize, distinct } from "./text.js";

/** Something said of each estimate, such as its tutor or its mode; undefined where it does not apply. */
export type Field = { name: string; read: (row: Estimate) => string | undefined };

const OWN_FIELDS = ["benchmark", "tutor", "versus", "metric", "source"] as const;
const JUDGE: Field = { name: "judge", read: ({ group, judge }) => group.judge ?? judge };

/** A field for each key of `group` that any of the estimates has. One that would hide their own is `group.source`. */
export function groupFields(estimates: readonly Estimate[]): Field[] {
  return distinct(estimates.flatMap(({ group }) => Object.keys(group))).map((key) =>
    key === JUDGE.name
      ? JUDGE
      : { name: OWN_FIELDS.some((own) => own === key) ? `group.${key}` : key, read: ({ group }) => group[key] },
  );
}

/** The fields that say what the estimates are of, the keys of `group` among them. */
export function labelFields(estimates: readonly Estimate[]): Field[] {
  const own = OWN_FIELDS.map((name): Field => ({ name, read: (row) => row[name] }));
  const fields = [...own.slice(0, 2), ...groupFields(estimates), JUDGE, ...own.slice(2)];
  return distinct(fields).filter((field) => isUsed(field, estimates));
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
