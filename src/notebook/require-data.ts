import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { listData } from "../api/datasets.js";
import { InputError } from "../support/errors.js";
import { whereLooked } from "../support/not-found.js";
import { checkOptions } from "../support/options.js";

// A kernel passes on only an error's text.
const NEEDS_DATA = "needs data that is not on this machine";

/**
 * The place of rows that a notebook cannot do without: the folder of a data set that `data pull` has downloaded, or a
 * path that exists. It never downloads. Otherwise it throws an `InputError`, on which `regenerate` leaves the notebook
 * as it was saved, so call it before saving any figure. `from` is a sentence that says where to get the data.
 *
 * @example const labels = await readMrBench(await requireData(path || "mrbench"));
 */
export async function requireData(source: string, options: { from?: string } = {}): Promise<string> {
  checkOptions(options, ["from"]);
  const dataset = (await listData()).find(({ name }) => name.toLowerCase() === source.toLowerCase());
  const place = dataset ? dataset.folder : source;
  if (place && existsSync(place)) return place;
  const cause = dataset
    ? `Download it with \`tutorlab data pull ${dataset.name}\`.`
    : source
      ? `There is nothing at ${resolve(source)}. ${whereLooked(source)}`
      : "No path was given.";
  throw new InputError([`This notebook ${NEEDS_DATA}.`, cause, options.from].filter(Boolean).join(" "));
}

/** What `requireData` said, if that is why a notebook failed. */
export function missingData({ message }: Error): string | undefined {
  return message.match(new RegExp(`${NEEDS_DATA}\\..*`))?.[0];
}
