import { findSpelling, simplify } from "../data/tables/columns.js";
import type { TableRow } from "../data/tables/table-row.js";
import { conditionKeys, type Row } from "../definition/run.js";
import type { Verdict } from "../definition/verdicts.js";
import { groupBy } from "../support/collections.js";
import { InputError, type Place } from "../support/errors.js";
import type { Entry } from "./ballots.js";
import { type JudgedRun, type PlacedCase, questionKey } from "./cases.js";

/** The question that a label answers, and then any further cases that it names for that question. */
export type Locate = (label: TableRow, verdict?: string) => [PlacedCase, Verdict, ...Pick<Entry, "case" | "verdict">[]];

/** The columns that tell an item's episodes apart. */
export function identityOf(run: JudgedRun): string[] {
  const repeats = run.manifest.imported ? ["epoch", "repeat"] : ["repeat"];
  const tasks = run.rows.some((row) => sampleId(row) !== row.item) ? ["task"] : [];
  return [...tasks, "tutor", ...conditionKeys(run.manifest), ...repeats];
}

/** The id that another tool gave an item, without the task that `import` puts before it. */
function sampleId({ item, task }: Row): string {
  return item.startsWith(`${task}/`) ? item.slice(`${task}/`.length) : item;
}

const inColumn = (row: Row, column: string): unknown => (column === "epoch" ? row.repeat + 1 : row[column]);

export function locator(cases: PlacedCase[], identity: string[]): Locate {
  const bySampleId = groupBy(cases, ({ row }) => sampleId(row));
  const tutors = [...new Set(cases.map(({ row }) => row.tutor.toLowerCase()))];
  // People leave out a model's provider.
  const isTutor = (tutor: string, typed: string): boolean =>
    tutors.includes(typed) ? tutor === typed : tutor.endsWith(`/${typed}`) || tutor.endsWith(`:${typed}`);
  const byId = groupBy(cases, ({ id }) => id);
  const byItem = groupBy(cases, ({ row }) => row.item);
  function sharing(id: string, question: string, place: Place | undefined): Pick<Entry, "case" | "verdict">[] {
    const [found] = byId.get(id) ?? [];
    const verdicts = found?.verdicts.filter((verdict) => questionKey(found, verdict) === question) ?? [];
    if (verdicts.length === 0) throw new InputError(`case "${id}" does not share this question`, place);
    return verdicts.map(({ name }) => ({ case: id, verdict: name }));
  }
  return (label, unstated) => {
    const { cells, place } = label;
    if (!cells.case && !cells.item) throw new InputError('say what is labelled with "case" or "item"', place);
    // Beside a case, a column such as "id" is the rater's own.
    const isOurs = (column: string): boolean => simplify(label.headingOf(column) ?? "") === simplify(column);
    const stated = ["item", ...identity].filter((column) => cells[column] && (!cells.case || isOurs(column)));
    const matches = ({ row }: PlacedCase, column: string): boolean => {
      if (column === "repeat" || column === "epoch") return inColumn(row, column) === label.integer(column);
      const [own, typed] = [String(row[column]).toLowerCase(), cells[column]?.toLowerCase() ?? ""];
      if (column === "tutor") return isTutor(own, typed);
      return own === typed || (column === "item" && sampleId(row).toLowerCase() === typed);
    };
    const [id, ...furtherIds] = cells.case?.toLowerCase().split(/\s+/) ?? [];
    const named =
      (id ? byId.get(id) : (byItem.get(cells.item as string) ?? bySampleId.get(cells.item as string))) ?? [];
    const candidates = named.filter((found) => stated.every((column) => matches(found, column)));
    if (candidates.length === 0) {
      const what = ["case", ...stated].flatMap((column) => (cells[column] ? `${column} "${cells[column]}"` : []));
      const isStranger = stated.includes("tutor") && !cases.some((found) => matches(found, "tutor"));
      const hint = isStranger ? `its tutors are ${tutors.join(", ")}` : "is it another run's label?";
      throw new InputError(`this run has nothing to judge for ${what.join(", ")}; ${hint}`, place);
    }
    const verdicts = candidates.flatMap((found) =>
      found.verdicts.map((verdict): [PlacedCase, Verdict] => [found, verdict]),
    );
    const names = [...new Set(verdicts.map(([, { name }]) => name))];
    const asked = cells.verdict || unstated || (names.length === 1 ? names[0] : undefined);
    if (!asked) throw new InputError(`say with \`verdict\` which of ${names.join(", ")} this label is about`, place);
    const wanted = findSpelling(asked, names);
    const [first, ...others] = verdicts.filter(([, { name }]) => name === wanted);
    if (!first)
      throw new InputError(`there is no verdict ${JSON.stringify(asked)} here; use one of ${names.join(", ")}`, place);
    const rival = others.find(([{ id }]) => id !== first[0].id)?.[0];
    if (!rival) return [...first, ...furtherIds.flatMap((further) => sharing(further, questionKey(...first), place))];
    const telling = identity.find((column) => inColumn(rival.row, column) !== inColumn(first[0].row, column)) ?? "case";
    throw new InputError(`the label fits several episodes; give its "${telling}"`, place);
  };
}
