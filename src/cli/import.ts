import { type ImportOptions, importResults } from "../benchmarks/import.js";
import { summarize } from "../benchmarks/summarize.js";
import { printEstimates } from "./print.js";
import { reportMissing } from "./summary.js";

export async function importCommand(path: string, options: ImportOptions): Promise<void> {
  const run = await importResults(path, options);
  printEstimates(await summarize(run, { detail: false }));
  reportMissing(run);
}
