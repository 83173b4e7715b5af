import type { Run } from "../definition/benchmark.js";
import { conditionKeys, conditionOf, type Row } from "../definition/run.js";
import type { Case, Verdict, VerdictDeclaration } from "../definition/verdicts.js";
import type { LeanRun } from "../store/lean-run.js";
import { hashOf } from "../support/hash.js";

/** A case as it stands in one judge's row. `episode` and `id` are the same for every judge who saw the same thing. Only a shared one keeps its `subject`. */
export type PlacedCase = Case & { id: string; episode: string; row: Row };

/** A run with everything that the checks need to know about it. */
export type JudgedRun = Run & {
  declaration: VerdictDeclaration;
  itemsById: Map<string, unknown>;
  cases: Map<Row, PlacedCase[]>;
  /** A row with its texts, which may have been left on the disk. */
  withTexts(row: Row): Row;
};

export function withCases(lean: LeanRun, declaration: VerdictDeclaration): JudgedRun {
  const { run } = lean;
  const itemsById = new Map(run.items.map(({ id, item }) => [id, item]));
  const columns = conditionKeys(run.manifest);
  const casesOf = (row: Row): Case[] => declaration.casesOf(lean.whole(row), itemsById.get(row.item), run.manifest);
  const place = (row: Row): PlacedCase[] => {
    const episode = JSON.stringify([row.item, row.tutor, row.repeat, Object.entries(conditionOf(row, columns)).sort()]);
    return casesOf(row).map(({ subject, shared, verdicts }, at) => ({
      // The id gives no tutor away, and matches no other run's reply. Its letter stops a spreadsheet reading a number.
      id: `k${hashOf([episode, subject]).slice(0, 15)}`,
      episode,
      row,
      shared,
      verdicts,
      // The texts of all cases together would fill the memory.
      subject: shared ? subject : undefined,
      show: () => (casesOf(row)[at] as Case).show(),
    }));
  };
  const cases = new Map(run.rows.map((row) => [row, place(row)]));
  return { ...run, declaration, itemsById, cases, withTexts: (row) => lean.lazy(row) };
}

export function allCases({ cases }: JudgedRun): PlacedCase[] {
  return [...cases.values()].flat();
}

export function verdictKey({ id }: Pick<PlacedCase, "id">, { name }: Pick<Verdict, "name">): string {
  return `${id} ${name}`;
}

/** The same for every episode that shares one judgment. */
export function questionKey(found: PlacedCase, verdict: Verdict): string {
  if (!found.shared) return verdictKey(found, verdict);
  return JSON.stringify([found.row.item, found.subject, verdict.kind ?? verdict.name]);
}
