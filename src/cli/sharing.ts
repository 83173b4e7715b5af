import { access, constants } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { exportOptions, importOptions, reportOptions, verifyOptions, withoutTextOptions } from "../api/options.js";
import { exportRun, exportWithoutText, importResults, report, verify } from "../api/sharing.js";
import { oneLine } from "../figures/text.js";
import type { ExportOptions } from "../sharing/export.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { namesOf, option } from "../support/validate.js";
import { defineCommand, inFlags, json, RUN_FOLDER } from "./command.js";
import { printJson } from "./print.js";
import { questionFlags, readQuestion, SOURCES } from "./question.js";

const EXIT_CODES = { verified: 0, failed: 1, incomplete: 2 };
const SHOWN_OF_A_KIND = 10;

const VERIFY_HELP = `
It needs no key and writes nothing. It exits 0 if the run is verified, 1 if anything was edited or lost, and 2 if no
fault was found but some rows could not be recomputed.`;

export const importCommand = defineCommand({
  arguments: { "<path>": "Inspect AI logs, promptfoo results, verdicts on rubrics, or TutorMoments' results" },
  options: importOptions.shape,
  async action(options, path: string) {
    const { folder, results, added, missing } = await importResults(path, options);
    console.log(`Results in ${folder}: ${results}, of which ${added} are new or extended`);
    for (const [reason, count] of Object.entries(missing)) console.log(`Missing as ${reason}: ${count}`);
    console.error(`For the estimates, run: tutorlab summary ${folder}`);
  },
});

export const verifyCommand = defineCommand({
  arguments: RUN_FOLDER,
  options: { ...verifyOptions.shape, json },
  help: VERIFY_HELP,
  async action({ json, ...options }, folder: string) {
    const result = await verify(folder, options);
    const { verdict, rows, recomputed, calls, estimates, faults, unchecked, otherFiles } = result;
    process.exitCode = EXIT_CODES[verdict];
    if (json) return printJson(result);
    for (const [kind, alike] of groupBy(faults, ({ kind }) => kind)) {
      for (const { message } of alike.slice(0, SHOWN_OF_A_KIND))
        console.log(oneLine(`Fault (${kind}): ${inFlags(message)}`));
      if (alike.length > SHOWN_OF_A_KIND)
        console.log(`… and ${alike.length - SHOWN_OF_A_KIND} more; --json lists all.`);
    }
    for (const part of unchecked) console.log(oneLine(`Not checked: ${inFlags(part)}`));
    if (otherFiles.length > 0) console.log(oneLine(`Not read, as no row rests on them: ${otherFiles.join(", ")}.`));
    const matched = `${recomputed} of ${rows} rows follow from the ${calls} recorded calls`;
    const claimed = options.estimates === undefined ? "" : `, and agree with ${options.estimates}`;
    const closing = {
      verified: `Verified${unchecked.length > 0 ? ", given the above" : ""}: ${matched}. They give ${estimates.length} estimates${claimed}.`,
      incomplete: `Not verified, though no fault was found: ${recomputed} of ${rows} rows could be recomputed.${claimed && ` The stored rows give ${estimates.length} estimates${claimed}.`}`,
      failed: `Failed. Faults: ${faults.length}${rows > 0 ? `; ${matched}` : ""}.`,
    };
    console.log(closing[verdict]);
  },
});

export const exportCommand = defineCommand({
  arguments: SOURCES,
  options: {
    ...exportOptions.shape,
    ...questionFlags,
    noNotes: option(z.boolean(), "print no notes under a table or a figure"),
    withoutText: option(z.boolean(), "copy the run to the new folder --out, without items, replies or reasons"),
    keepIds: withoutTextOptions.shape.keepIds,
  },
  flags: { detail: "all", labels: "label" },
  conflicts: { withoutText: [...namesOf(exportOptions.omit({ out: true, benchmark: true })), "noNotes"] },
  async action({ withoutText, keepIds, noNotes, ...options }, folder: string, ...others: string[]) {
    const { out, table = "estimates" } = options;
    if (withoutText) {
      if (others.length > 0) throw new InputError("--without-text copies one run");
      const { run, labels, leftOut } = await exportWithoutText(folder, { out, keepIds, benchmark: options.benchmark });
      console.log(`Wrote ${run.rows.length} rows without item text to ${out}. They give the same estimates.`);
      console.log(oneLine(`Labels kept in the rows: ${labels.join(", ") || "none"}.`));
      if (leftOut.length > 0) console.log(oneLine(`Not copied, as they may hold text: ${leftOut.join(", ")}.`));
      return;
    }
    if (keepIds) throw new InputError("--keep-ids goes with --without-text");
    const asked = { ...readQuestion(options), ...(noNotes && { notes: false }) } as ExportOptions;
    console.log(`Wrote ${await exportRun([folder, ...others], asked)} ${table} to ${out}.`);
  },
});

export const reportCommand = defineCommand({
  arguments: RUN_FOLDER,
  options: { ...reportOptions.shape, where: questionFlags.where },
  async action(options, folder: string) {
    const path = dirname(resolve(folder));
    await access(path, constants.W_OK).catch(({ code }) => {
      if (!options.out && code !== "ENOENT")
        throw new InputError("read-only; say where the report goes with --out", { path });
    });
    console.log(await report(folder, readQuestion(options)));
  },
});
