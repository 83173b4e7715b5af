import type { Concern, Display } from "../definition/display.js";
import type { Manifest, Row } from "../definition/run.js";
import { total } from "../stats/intervals/sample.js";
import { groupBy } from "../support/collections.js";

/** Why an episode needs reading, gravest first, and how much. A `weight` of 0 means that it needs none. */
export type Need = { weight: number; concerns: (Concern & { judges: string[] })[] };

/** The need of one episode, whose rows are one for each judge. A fault that part of a panel sees weighs that part. */
export function needOfReading(rows: readonly Row[], manifest: Manifest, { reading }: Pick<Display, "reading">): Need {
  const raised = rows.flatMap((row) =>
    (reading?.concerns(row, manifest) ?? []).map((concern) => ({ ...concern, judge: row.judge })),
  );
  const concerns = [...groupBy(raised, ({ fault }) => fault)].map(([fault, alike]) => ({
    fault,
    reason: alike.find(({ reason }) => reason)?.reason,
    weight: total(alike.map(({ weight }) => weight)) / rows.length,
    judges: alike.flatMap(({ judge }) => judge ?? []),
  }));
  concerns.sort((left, right) => right.weight - left.weight);
  return { weight: total(concerns.map(({ weight }) => weight)), concerns };
}
