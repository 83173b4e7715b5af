import { loadRun, type Run } from "./load-run.js";

/** The run itself, or the one in the folder of that name. */
export async function openRun(source: Run | string): Promise<Run> {
  return typeof source === "string" ? loadRun(source) : source;
}
