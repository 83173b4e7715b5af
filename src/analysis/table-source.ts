import { parse } from "node:path";
import type { Coded } from "../data/tables/read-columns.js";
import type { Cell } from "../definition/cell.js";
import { toLabel } from "../stats/columns.js";
import { SOURCES, sourceOfRow } from "../stats/estimate.js";
import { memo } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { readBy, UNKNOWN } from "./groups.js";
import type { Question } from "./question.js";
import { asLabels, type Labels, rowTest, type ScoreTable } from "./score-table.js";
import { pickCodes, positionsWhere, type Series, someNames } from "./scores.js";
import type { Source } from "./source.js";
import { duplicateNote, layoutMaker, measureOf } from "./table-scores.js";

/** A tutor's rows in one condition under one judge. */
type TableCell = Pick<Cell, "about" | "condition"> & { rows: Int32Array };

/** A table of scores as a source. */
export function tableSource(table: ScoreTable, question: Question): Source {
  const { path, roles } = table;
  const known = memo<Labels>();
  const labels = (name: string): Labels => known(name, () => asLabels(table.labels(name)));
  const filled = (name: string): Labels => {
    const { names, codes } = labels(name);
    if (!names.includes(null)) return labels(name);
    const empty = positionsWhere(codes.length, (row) => names[codes[row] as number] === null);
    const rows = someNames(Array.from(empty, (row) => String(row + 1)));
    throw new InputError(
      `"${name}" is empty in ${empty.length} of the rows of data (${rows}); fill it in`,
      path ? { path } : undefined,
    );
  };
  const all = positionsWhere(table.length, () => true);
  const items: Labels = roles.item
    ? filled(roles.item)
    : { names: Array.from(all, (row) => `row ${row + 1}`), codes: all };
  const clusters = roles.cluster ? filled(roles.cluster) : items;
  if (roles.tutor) filled(roles.tutor);
  const identity = [roles.tutor, roles.judge].filter((name) => name !== undefined);
  const byTutor = partition(all, identity.map(labels));
  let alike = byTutor;
  let varies = variation(alike, items);
  /** Whether the column tells apart any rows of one tutor and item that no column before it did. */
  const tellsApart = (name: string): boolean => {
    if (!varies(labels(name))) return false;
    alike = alike.flatMap((rows) => partition(rows, [labels(name)]));
    varies = variation(alike, items);
    return true;
  };
  // Such a column is a condition, which can be contrasted, unless it numbers repeats, names people or is binned.
  const by = readBy(question);
  const { repeat, cluster } = roles;
  const repeated = [repeat, cluster]
    .filter((name) => name !== undefined)
    .filter((name) => tellsApart(name) || name === repeat);
  const candidates = [...roles.conditions, ...by.flatMap(({ column, bins }) => (bins === undefined ? [column] : []))];
  const conditions = [...new Set(candidates)].filter((name) => tellsApart(name) || name === question.column?.condition);
  const design = [...identity, ...conditions];
  const filters = Object.entries(question.where ?? {}).filter(
    ([name]) => [...design, ...repeated].includes(name) || tellsApart(name),
  );
  const repeats = [...repeated, ...by.map(({ column }) => column).filter(tellsApart)].map(labels);
  const passes = rowTest(table, Object.fromEntries(filters));
  const kept = filters.length > 0 ? byTutor.map((rows) => rows.filter(passes)) : byTutor;
  const cells = kept.flatMap((rows) => partition(rows, conditions.map(labels))).map((rows) => describe(rows));
  function describe(rows: Int32Array): TableCell {
    const labelOf = (name?: string): string | undefined =>
      (name && labels(name).names[labels(name).codes[rows[0] as number] as number]) ?? undefined;
    const condition = Object.fromEntries(conditions.map((name) => [name, labelOf(name) ?? "(none)"]));
    const judge = labelOf(roles.judge);
    const hasJudges = judge && labels(roles.judge as string).names.length > 1;
    const tutor = labelOf(roles.tutor) ?? (path ? parse(path).name : "all");
    const said = roles.sources.flatMap((heading) => {
      const { names, codes } = labels(heading);
      return Array.from(new Set(pickCodes(codes, rows)), (code) => sourceOfRow({ [heading]: names[code] }));
    });
    const source = SOURCES.findLast((name) => said.includes(name)) ?? "measured";
    const group = { ...condition, ...(hasJudges && { judge }) };
    return {
      rows,
      condition,
      about: { benchmark: "table", tutor, group, source, ...(judge && { judge }) },
    };
  }

  const unit = roles.cluster ?? (roles.item ? "item" : "row");
  return {
    path,
    lacksItems: !roles.item,
    tutorColumn: roles.tutor,
    cells,
    settled: new Set([
      ...design,
      ...filters.map(([name]) => name).filter((name) => !by.some(({ column }) => column === name)),
    ]),
    clusters: () => clusters.names as string[],
    column: (name) => markUnknown(table, name),
    measures(codes): ReturnType<Source["measures"]> {
      const layOut = layoutMaker({ items, clusters, repeats, hasIds: roles.item !== undefined }, codes);
      const layouts = cells.map(({ rows }) => layOut(rows));
      return table.values.map((value) => {
        const { scale, scoresOf } = measureOf(table, value, question);
        const series = (): Series[] =>
          layouts.map((layout, position) => {
            const { about, condition } = cells[position] as TableCell;
            const warned = layout.duplicates.size > 0 ? { ...about, warnings: [duplicateNote(layout, codes)] } : about;
            return {
              about: warned,
              condition,
              unit,
              hasOwnUnit: false,
              position,
              scores: scoresOf(layout),
              scope: layout.episodes,
              rows: () => layout.rows,
            };
          });
        return { scale, series };
      });
    },
  };
}

/** A row that has neither a score nor this label may have failed before it had either, and so could be in any group. */
function markUnknown(table: ScoreTable, name: string): Coded {
  const { cells, codes } = table.labels(name);
  const isEmpty = cells.map((cell) => toLabel(cell) === null);
  if (!isEmpty.includes(true)) return { cells, codes };
  const hasFailed = (row: number): boolean => table.values.every((value) => Number.isNaN(table.numbers(value)[row]));
  return {
    cells: [...cells, UNKNOWN],
    codes: codes.map((code, row) => (isEmpty[code] && hasFailed(row) ? cells.length : code)),
  };
}

/** The rows that share their labels in all these columns, in the order first seen. */
function partition(rows: Int32Array, [column, ...others]: Labels[]): Int32Array[] {
  if (!column || rows.length === 0) return rows.length > 0 ? [rows] : [];
  const codes = pickCodes(column.codes, rows);
  const counts = new Int32Array(column.names.length);
  for (let at = 0; at < codes.length; at++) (counts[codes[at] as number] as number)++;
  const parts = Array.from(counts, (count) => new Int32Array(count));
  for (let at = codes.length - 1; at >= 0; at--) {
    const code = codes[at] as number;
    (parts[code] as Int32Array)[--(counts[code] as number)] = rows[at] as number;
  }
  return parts.flatMap((part) => partition(part, others));
}

/** Tells whether a column differs between two rows that one of the parts has for one item. */
function variation(parts: Int32Array[], items: Labels): (column: Labels) => boolean {
  const [firsts, laters]: [number[], number[]] = [[], []];
  const firstRows = new Int32Array(items.names.length);
  const owners = new Int32Array(items.names.length).fill(-1);
  for (const [part, rows] of parts.entries()) {
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const item = items.codes[row] as number;
      if (owners[item] === part) {
        firsts.push(firstRows[item] as number);
        laters.push(row);
      } else firstRows[item] = row;
      owners[item] = part;
    }
  }
  return ({ codes }) => laters.some((row, at) => codes[row] !== codes[firsts[at] as number]);
}
