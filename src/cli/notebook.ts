import { join } from "node:path";
import { z } from "zod";
import { initStudy } from "../notebook/init.js";
import { installKernels } from "../notebook/kernels.js";
import { regenerate } from "../notebook/regenerate.js";
import { runNotebook } from "../notebook/run-notebook.js";
import { InputError } from "../support/errors.js";
import { parseIfJson } from "../support/text-file.js";
import { oneOrMore, option } from "../support/validate.js";
import { defineCommand } from "./command.js";

export const initCommand = defineCommand({
  arguments: { "<dir>": "the study folder" },
  options: {},
  async action(_, folder: string) {
    const { created, kept } = await initStudy(folder);
    for (const name of kept) console.log(`Kept ${name}, which was already there.`);
    console.log(`Added ${created.length} files to ${folder}. In that folder, try:`);
    console.log("  npx tutorlab regenerate\n  cd paper && pdflatex paper");
  },
});

export const regenerateCommand = defineCommand({
  arguments: { "[folder]": "the study (default: this folder)" },
  options: { benchmark: option(oneOrMore(z.string()), "the file that defines a benchmark of your own", "file") },
  async action(options, folder: string = ".") {
    const { reports, left } = await regenerate(folder, { ...options, signal: stopSignal(), onProgress: console.error });
    console.log(`Figures: ${join(folder, "figures")}`);
    for (const path of reports) console.log(`Report: ${path}`);
    for (const path of left) console.log(`Left as saved, for want of its data: ${path}`);
  },
});

export const runCommand = defineCommand({
  arguments: { "<notebooks...>": "the .ipynb files" },
  options: {
    kernel: option(z.enum(["deno", "tslab"]), "deno (default) or tslab"),
    param: option(z.record(z.string(), z.string()), "set a parameter to JSON, or else to text", "name=value"),
    out: option(z.string(), "save the executed notebook here", "file"),
    inPlace: option(z.boolean(), "save it over the original"),
  },
  conflicts: { inPlace: ["out"] },
  async action({ kernel, param = {}, out, inPlace }, ...paths: string[]) {
    if (out !== undefined && paths.length > 1)
      throw new InputError("--out takes one notebook; use --in-place for more");
    const parameters = Object.fromEntries(Object.entries(param).map(([name, text]) => [name, parseIfJson(text, text)]));
    const signal = stopSignal();
    for (const path of paths) {
      const target = inPlace ? path : out;
      await runNotebook(path, { kernel, parameters, out: target, signal });
      console.log(`Ran ${path}; ${target ? `saved it as ${target}` : "add --out or --in-place to keep its outputs"}.`);
    }
  },
});

export const installCommand = defineCommand({
  arguments: {},
  options: { directory: option(z.string(), "Jupyter's data folder (default: the user's)", "dir") },
  flags: { directory: "dir" },
  async action(options) {
    const { installed, skipped } = await installKernels(options);
    for (const folder of installed) console.log(`Registered ${folder}`);
    for (const reason of skipped) console.error(`Skipped: ${reason}`);
  },
});

// Kernels take Ctrl-C to mean "interrupt this cell", and would outlive us.
function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  return stop.signal;
}
