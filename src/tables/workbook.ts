import { type ColumnMatcher, simplify } from "./columns.js";
import { readGrid } from "./grid.js";
import { InputError } from "./input-error.js";
import type { RawTable } from "./table-row.js";

const MAX_MILLION_CELLS = 20;

type WorkbookOptions = { path: string; matcher: ColumnMatcher; sheet?: string; checkSize: (bytes: number) => void };

/** Reads the named sheet of an xlsx file, or else the only one that has the required columns. */
export async function readWorkbook(bytes: Buffer, options: WorkbookOptions): Promise<RawTable> {
  const { path, matcher, sheet: wanted } = options;
  const all = await openSheets(bytes, options);
  const sheets = all
    .filter(({ sheet }) => wanted === undefined || simplify(sheet) === simplify(wanted))
    .map((sheet) => ({ ...sheet, header: matcher.findHeader(sheet.data) }));
  const complete = sheets.filter(({ header }) => header.complete);
  if (complete.length > 1) {
    const remedy = "save the one to read as a file of its own";
    throw new InputError(`the sheets ${names(complete)} all have the required columns; ${remedy}`, { path });
  }
  // With none complete, the nearest sheet says best which column is absent.
  const chosen = complete[0] ?? sheets.sort((a, b) => b.header.matches - a.header.matches)[0];
  if (!chosen) throw new InputError(`no sheet "${wanted}"; choose one of ${names(all)}`, { path });
  const sheetPath = `${path}, sheet "${chosen.sheet}"`;
  const rows = chosen.data.map((cells, index) => ({ cells, place: { path: sheetPath, line: index + 1 } }));
  return { records: readGrid(rows, { header: chosen.header, matcher }), localNumbers: true };
}

async function openSheets(
  bytes: Buffer,
  { path, checkSize }: WorkbookOptions,
): Promise<{ sheet: string; data: unknown[][] }[]> {
  const [fflate, { default: readSheets }] = await Promise.all([import("fflate"), import("read-excel-file/node")]);
  try {
    let unpackedBytes = 0;
    const parts = fflate.unzipSync(bytes, {
      filter: ({ name, originalSize }) => {
        if (!/\.(xml|rels)$/.test(name)) return false;
        unpackedBytes += originalSize;
        checkSize(unpackedBytes);
        return true;
      },
    });
    for (const [name, part] of Object.entries(parts)) {
      if (!name.includes("worksheets/")) continue;
      const xml = Buffer.from(part).toString();
      checkExtent(xml, path);
      // The reader would give a failed formula as an empty cell. As text it reads as it does in a CSV export.
      parts[name] = Buffer.from(xml.replace(/(<(?:\w+:)?c [^<>]*\bt=")e"/g, '$1str"'));
    }
    return await readSheets(Buffer.from(fflate.zipSync(parts, { level: 0 })), { trim: false });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const remedy = "save it again as .xlsx, with no password, or as CSV";
    throw new InputError(`not a readable workbook (${(error as Error).message}); ${remedy}`, { path });
  }
}

/** The reader fills the rectangle out to the furthest cell, so one stray entry could exhaust the memory. */
function checkExtent(xml: string, path: string): void {
  let lastRow = 0;
  let lastColumn = "";
  for (const [, column = "", row] of xml.matchAll(/<(?:\w+:)?c [^<>]*?\br="([A-Z]+)(\d+)"[^<>/]*>/g)) {
    lastRow = Math.max(lastRow, Number(row));
    if ((column.length - lastColumn.length || Number(column > lastColumn)) > 0) lastColumn = column;
  }
  const width = [...lastColumn].reduce((number, letter) => number * 26 + Number.parseInt(letter, 36) - 9, 0);
  if (lastRow * width <= MAX_MILLION_CELLS * 1e6) return;
  const reach = `a sheet reaches row ${lastRow} and column ${lastColumn}`;
  throw new InputError(`${reach}, over the limit of ${MAX_MILLION_CELLS} million cells; delete stray cells`, { path });
}

function names(sheets: readonly { sheet: string }[]): string {
  return sheets.map(({ sheet }) => `"${sheet}"`).join(", ");
}
