import { z } from "zod";
import { compareRun } from "../analysis/compare.js";
import type { ResolvedSource } from "../analysis/question.js";
import { openForMetrics } from "../analysis/run-source.js";
import { summarizeRun } from "../analysis/summarize.js";
import { check, itemsNeeded, resolveResults } from "../api/analysis.js";
import { checkCommandOptions, compareOptions, itemsNeededOptions, summarizeOptions } from "../api/options.js";
import type { Benchmark } from "../definition/benchmark.js";
import { checkTables } from "../figures/check-tables.js";
import { comparisonOverview } from "../figures/comparison-overview.js";
import { toMarkdown } from "../sharing/markup.js";
import { checkChoice } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { InputError } from "../support/errors.js";
import { option } from "../support/validate.js";
import { defineCommand, json } from "./command.js";
import { printEstimates, printJson, printOverview, printTables, reportMissing, withFlags } from "./print.js";
import { questionFlags, readQuestion, SOURCES } from "./question.js";

const full = option(z.boolean(), "print every estimate on a line of its own, not just what fits on a screen");

const FINDINGS =
  '"Higher" and "lower" mean that the interval excludes 0, for each metric alone: choose yours before you look. ' +
  '"Unclear" does not mean equal: `power` says how many items would tell.';

const FORMATS = ["text", "markdown", "json"] as const;
const EXIT_CODES = { "no worse": 0, worse: 1, "cannot tell": 2 };

const CHECK_HELP = `
It exits 0 if NEW is no worse than BASE by the margin, and 1 if it is worse. It exits 2 if it cannot tell: the interval
is too wide, rows are missing or unpaired, or the command has a mistake.`;

export const summaryCommand = defineCommand({
  arguments: SOURCES,
  options: {
    ...summarizeOptions.shape,
    ...questionFlags,
    full,
    json: option(z.boolean(), "print every estimate as JSON"),
  },
  flags: { detail: "all" },
  async action({ json, full, benchmark, ...flags }, ...paths: string[]) {
    const options = readQuestion(flags);
    const given = await resolveResults(paths, benchmark);
    if (json) return printJson(await summarizeRun(given, options));
    const { detail = false, metric, value } = options;
    const sources = await Promise.all(given.map((one) => ("folder" in one ? openForMetrics(one, options) : one)));
    const estimates = await summarizeRun(sources, { ...options, detail });
    printOverview(estimates, { benchmark: benchmarkOf(given), full: full || detail, isChosen: !!(metric ?? value) });
    for (const source of sources) if ("rows" in source) reportMissing(source);
  },
});

export const compareCommand = defineCommand({
  arguments: SOURCES,
  options: { ...compareOptions.shape, ...questionFlags, full, json },
  flags: { detail: "all" },
  async action({ json, full, benchmark, ...flags }, ...paths: string[]) {
    const options = readQuestion(flags);
    const sources = await resolveResults(paths, benchmark);
    const estimates = requireContrasts(await compareRun(sources, options), paths, options);
    if (json) return printJson(estimates);
    const { detail, metric, value, margin } = options;
    const equivalence = margin === undefined ? "" : ` "Equivalent" means that the interval lies within ±${margin}.`;
    printOverview(estimates, {
      benchmark: benchmarkOf(sources),
      full: full || detail,
      isChosen: !!(metric ?? value),
      overview: comparisonOverview,
      notes: [FINDINGS + equivalence],
    });
  },
});

export const checkCommand = defineCommand({
  arguments: {
    "<base>": "the run folder or table of scores to keep up with",
    "[new]": "the one to check; without it, an audit's other tutors are checked against its recorded turns",
  },
  options: {
    ...checkCommandOptions.shape,
    ...questionFlags,
    format: option(z.enum(FORMATS), "text (default), markdown or json"),
    json: option(z.boolean(), "the same as --format json"),
  },
  conflicts: { json: ["format"] },
  help: CHECK_HELP,
  failureCode: EXIT_CODES["cannot tell"],
  async action({ json, format = json ? "json" : "text", ...flags }, base: string, next?: string) {
    checkChoice("format", format, FORMATS);
    const result = await (next === undefined
      ? check(base, readQuestion(flags))
      : check(base, next, readQuestion(flags)));
    if (format === "json") printJson(result);
    else if (format === "text") printTables(checkTables(result));
    else console.log(checkTables(result).map(withFlags).map(toMarkdown).join("\n").trimEnd());
    process.exitCode = EXIT_CODES[result.verdict];
  },
});

export const powerCommand = defineCommand({
  arguments: { "<source...>": "the pilot's run folders, or tables of scores" },
  options: { ...itemsNeededOptions.shape, ...questionFlags, json },
  flags: { detail: "all" },
  async action({ json, ...flags }, ...paths: string[]) {
    printEstimates(requireContrasts(await itemsNeeded(paths, readQuestion(flags)), paths, flags), { json });
  },
});

function benchmarkOf(sources: ResolvedSource[]): Benchmark | undefined {
  return sources.find((source) => "folder" in source)?.benchmark;
}

function requireContrasts(estimates: Estimate[], paths: string[], { between }: { between?: string }): Estimate[] {
  if (estimates.length > 0) return estimates;
  const wanted = between ?? "tutors or conditions";
  const message = `there is nothing to compare. It takes two ${wanted} under the same judge, in one source or several`;
  throw new InputError(message, { path: paths.join(", ") });
}
