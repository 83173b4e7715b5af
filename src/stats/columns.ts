const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Whether a cell is empty: null, undefined, NaN or blank text. */
export function isMissing(cell: unknown): boolean {
  return cell === null || cell === undefined || Number.isNaN(cell) || (typeof cell === "string" && cell.trim() === "");
}

/** A cell as a finite number, NaN if it is empty, or undefined if it is neither. */
export function toNumber(cell: unknown): number | undefined {
  if (isMissing(cell)) return Number.NaN;
  const numeric = typeof cell === "string" ? DECIMAL.test(cell.trim()) : typeof cell !== "object";
  const number = numeric ? Number(cell) : Number.NaN;
  return Number.isFinite(number) ? number : undefined;
}

/** A cell as it is quoted in an error. */
export function quote(cell: unknown): string {
  return typeof cell === "string" || typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** Throws unless an option has one of its allowed values. */
export function checkChoice(option: string, value: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(value)) {
    throw new RangeError(`${option} is ${quote(value)}; it must be one of ${choices.join(", ")}.`);
  }
}

/** One column's cells. Throws if there are rows and none has that column. */
export function readCells(rows: readonly object[], column: string): unknown[] {
  if (rows.length > 0 && !rows.some((row) => column in row)) {
    throw new Error(`There is no column ${quote(column)}. The columns are: ${Object.keys(rows[0]!).join(", ")}.`);
  }
  return rows.map((row) => (row as Record<string, unknown>)[column]);
}

/** One column as numbers, with NaN for an empty cell. Throws on anything else, or on a value outside `range`. */
export function readNumbers(
  rows: readonly object[],
  column: string,
  [low, high]: readonly [number, number] = [-Infinity, Infinity],
): Float64Array {
  if (!(low < high))
    throw new RangeError(`range is [${low}, ${high}]; give the lowest possible value, then the highest.`);
  const cells = readCells(rows, column);
  const numbers = new Float64Array(cells.length);
  for (let row = 0; row < cells.length; row++) {
    const number = toNumber(cells[row]);
    // A weighted mean of values in range can leave it by a rounding error.
    if (number === undefined || number < low - 1e-9 || number > high + 1e-9) {
      const wanted = number === undefined ? "a finite number" : `from ${low} to ${high}`;
      throw new RangeError(
        `Column ${quote(column)}, row ${row + 1}: ${quote(cells[row])} is not ${wanted}. Correct it, or leave it empty.`,
      );
    }
    numbers[row] = number;
  }
  return numbers;
}

/** A cell as a label, so that 1 and "1" are one label; null if it is empty. */
export function toLabel(cell: unknown): string | null {
  if (isMissing(cell)) return null;
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** One column as whole-number codes in the sorted order of its labels, with -1 for an empty cell. */
export function readCodes(rows: readonly object[], column: string): Int32Array {
  const labels = readCells(rows, column).map(toLabel);
  const sorted = [...new Set(labels)].filter((label) => label !== null).sort();
  const codes = new Map<string | null, number>(sorted.map((label, code) => [label, code]));
  return new Int32Array(labels.map((label) => codes.get(label) ?? -1));
}
