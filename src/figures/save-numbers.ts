import { extname } from "node:path";
import type { Estimate } from "../stats/estimate.js";
import { writeOutput } from "../store/outputs.js";
import { InputError } from "../support/errors.js";
import { checkOptions } from "../support/options.js";
import { isEstimate } from "./display-table.js";
import { type ChartOptions, displayName } from "./frame.js";
import { latexText } from "./latex-text.js";
import { estimatePrinter, formatsFor, type NumberOptions, type Printed, printP } from "./number-format.js";
import { capitalize, oneLine } from "./text.js";

/** What a paper quotes: an estimate, a list of just one, a number or a text. `undefined`, from a failed search, is refused. */
export type Quoted = Estimate | readonly Estimate[] | number | string | undefined;

type Options = NumberOptions & Pick<ChartOptions, "labels">;

const DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];

/**
 * Writes LaTeX macros, to `\input` in a preamble, so that no number in a paper is typed by hand. An estimate called `best`
 * gives `\best`, and where they apply `\bestCI`, `\bestLower`, `\bestUpper`, `\bestN`, `\bestMissing`, `\bestP`,
 * `\bestFinding`, `\bestTutor` and `\bestSource`. Macros are named in letters alone, so `gpt4_rate` gives `\gptFourRate`.
 *
 * Throws an `InputError` for a name that holds no single value, for two names that give one macro, and rather than
 * replace any file but an unchanged one that it wrote.
 *
 * @example await saveNumbers({ best: scores[0], tutors: 6 }, "paper/numbers.tex", { percent: true });
 */
export async function saveNumbers(
  numbers: Record<string, Quoted>,
  path: string,
  options: NumberOptions & Pick<ChartOptions, "labels"> = {},
): Promise<void> {
  checkOptions(options, ["digits", "percent", "labels"]);
  if (extname(path).toLowerCase() !== ".tex") throw new InputError("the name must end in .tex", { path });
  if (Array.isArray(numbers) || Object.keys(numbers ?? {}).length === 0 || isEstimate(Object(numbers)))
    throw new InputError("give each number a name, as in { best: estimate }");
  const values = Object.entries(numbers).map(([name, value]) => [name, single(name, value)] as const);
  const estimates = values.flatMap(([, value]) => (typeof value === "object" ? value : []));
  const print = estimatePrinter(estimates, options);
  const owners = new Map<string, string>();
  const lines = values.flatMap(([name, value]) => {
    const parts =
      typeof value === "object" ? partsOf(value, print(value), options) : { "": plainValue(value, options) };
    const macros = Object.entries(parts).flatMap(([suffix, text]) => {
      if (text === undefined) return [];
      const macro = macroName(name) + suffix;
      if (owners.has(macro))
        throw new InputError(`"${owners.get(macro)}" and "${name}" both give \\${macro}; rename one`);
      owners.set(macro, name);
      return `\\newcommand{\\${macro}}{${text}}`;
    });
    return typeof value === "object" ? [`% ${about(value)}`, ...macros] : macros;
  });
  await writeOutput(path, `${lines.join("\n")}\n`, "table");
}

function single(name: string, given: Quoted): Estimate | number | string {
  if (Array.isArray(given) && given.length !== 1)
    throw new InputError(`"${name}" holds ${given.length} estimates; narrow it to one`);
  const value = Array.isArray(given) ? given[0] : given;
  if (typeof value === "string" || Number.isFinite(value) || isEstimate(Object(value))) return value;
  const found = typeof value === "object" && value !== null ? "another kind of object" : String(value);
  throw new InputError(`"${name}" is ${found}; give an estimate, a finite number or a text`);
}

function macroName(name: string): string {
  if (!/^[a-z][\w -]*$/i.test(name))
    throw new InputError(`"${name}" cannot name a macro; use the letters a to z, and after them digits or underscores`);
  const words = name.replace(/\d/g, (digit) => ` ${DIGITS[Number(digit)]} `).split(/[ _-]+/);
  return words.map((word, at) => (at === 0 ? word : capitalize(word))).join("");
}

/** A number that prints alike in text and in mathematics. */
const numeral = (text: string): string => latexText(text).replace(/\$([^$]+)\$/g, "\\ensuremath{{$1}}");

function plainValue(value: number | string, { digits }: Options): string {
  if (typeof value === "string") return latexText(value);
  const format = formatsFor(new Map([["", [value]]]), { digits: Number.isInteger(value) ? 0 : digits }).get("");
  return numeral(format?.print(value) as string);
}

function partsOf(
  row: Estimate,
  { value, lower, upper, interval, unit }: Printed,
  options: Options,
): Record<string, string | undefined> {
  const withUnit = (text: string | undefined): string | undefined =>
    text && numeral(text) + (unit ? { "%": "\\%", points: "~points" }[unit] : "");
  return {
    "": row.estimate === null ? "(no estimate)" : withUnit(value),
    CI: interval && numeral(interval),
    Lower: row.lower === null ? undefined : withUnit(lower),
    Upper: row.upper === null ? undefined : withUnit(upper),
    N: row.n?.toString(),
    Missing: String(row.missing),
    P: row.p === undefined ? undefined : `\\ensuremath{p ${printP(row.p, row.level)}}`,
    Finding: row.finding && latexText(row.finding),
    Tutor: latexText(displayName("tutor", row.tutor, options)),
    Source: latexText(row.source),
  };
}

function about({ source, metric, tutor, group, versus, warnings = [] }: Estimate): string {
  const what = [metric, tutor, ...Object.values(group), ...(versus === undefined ? [] : [`minus ${versus}`])];
  return oneLine([`${source}: ${what.join(", ")}.`, ...warnings].join(" "));
}
