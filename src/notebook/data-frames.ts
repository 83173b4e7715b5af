import { createRequire } from "node:module";
import type { ColumnTable } from "arquero";
import { loadRun, type Run } from "../runs/load-run.js";
import type { Rows } from "../stats/rows.js";
import { cellsByRow, columnsOf, scalarColumnsOf } from "../tables/export-columns.js";
import { InputError } from "../tables/input-error.js";
import { packageFile } from "../tables/package-file.js";
import { sourcedRows } from "./export.js";

/** Rows, estimates or an Arquero table; or a run or its folder, for its rows. */
export type TableSource = Rows<object> | Run | string;

// Later releases fetch one dependency from outside the registry, and the install script downloads a binary.
const INSTALL_DANFO = "npm install --ignore-scripts danfojs-node@1.1.2";

/**
 * An Arquero table with every column that any row has. An absent value is null, and nested objects become columns
 * such as `group.mode`. A run's rows gain a `source` column.
 *
 * @example (await toArquero("runs/pilot")).groupby("tutor", "missing").count()
 */
export async function toArquero(source: TableSource): Promise<ColumnTable> {
  const { table } = await import("arquero");
  return table(columnsOf(await rowsOf(source)));
}

/**
 * A Danfo.js `DataFrame` with the columns that `toArquero` gives; lists become JSON text. For its type, call
 * `toDanfo<DataFrame>(rows)`. Throws an `InputError` with the command that adds `danfojs-node` if it is absent.
 *
 * @example (await toDanfo(run.rows)).describe().print()
 */
// biome-ignore lint/suspicious/noExplicitAny: the package's types must load without its optional peer.
export async function toDanfo<Frame = any>(rows: TableSource): Promise<Frame> {
  const require = createRequire(import.meta.url);
  let path: string;
  try {
    // A study may have it where a linked or global tutorlab cannot see it.
    path = require.resolve("danfojs-node", { paths: [process.cwd(), packageFile("")] });
  } catch {
    throw new InputError(`toDanfo needs Danfo.js; add it with "${INSTALL_DANFO}"`);
  }
  const columns = scalarColumnsOf(await rowsOf(rows));
  return new (require(path).DataFrame)(cellsByRow(columns), { columns: [...columns.keys()] });
}

async function rowsOf(source: TableSource): Promise<Rows<object>> {
  if (typeof source === "string") return sourcedRows(await loadRun(source));
  return "manifest" in source ? sourcedRows(source) : source;
}
