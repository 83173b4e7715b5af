import { runsOf } from "../support/collections.js";

// A paper's table as plain text, which is written as LaTeX or as Markdown.

/** A value or a text. A value's interval and remarks go beside or below it. */
export type PaperCell = { text: string; interval?: string | undefined; remarks?: string[]; isBold?: boolean };

/** One cell for each line of the table. Neighbours with one `heading` share it, and each has its own `under` it. */
export type PaperColumn = {
  heading: string;
  under?: string;
  isText: boolean;
  cells: (PaperCell | undefined)[];
  n?: string;
};

/** The columns that name the lines, and the others. */
export type PaperGrid = { names: PaperColumn[]; values: PaperColumn[] };

/** One grid, or one of contrasts and one of their ranks. All text is plain. */
export type PaperTable = { grids: PaperGrid[]; notes: string[] };

/** Splits a grid's columns into blocks that `fit`, keeping a metric's columns together where they fit. */
export function blocksOf({ names, values }: PaperGrid, fits: (block: PaperGrid) => boolean): PaperGrid[] {
  const blockOf = (own: PaperColumn[]): PaperGrid => {
    const isUsed = (_: unknown, line: number): boolean => own.length === 0 || own.some(({ cells }) => cells[line]);
    const cut = (column: PaperColumn): PaperColumn => ({ ...column, cells: column.cells.filter(isUsed) });
    const isNeeded = ({ cells }: PaperColumn, at: number): boolean => at === 0 || cells.some((cell) => cell?.text);
    return { names: names.map(cut).filter(isNeeded), values: own.map(cut) };
  };
  const pieces = spans(values).flatMap((own) => (fits(blockOf(own)) ? [own] : own.map((column) => [column])));
  const blocks = runsOf(pieces, (run, piece) => fits(blockOf([...run.flat(), ...piece])));
  return (blocks.length > 0 ? blocks : [[]]).map((run) => blockOf(run.flat()));
}

/** The columns, in runs that share a heading. */
export function spans<Column extends PaperColumn>(columns: Column[]): Column[][] {
  const isShared = (column?: Column): boolean => column?.under !== undefined;
  return runsOf(columns, ([first], next) => isShared(first) && isShared(next) && first?.heading === next.heading);
}
