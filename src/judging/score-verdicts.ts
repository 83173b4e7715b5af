// Another tool's results declare no verdicts. Each of their scores is one, which people answer with a number.
import { rangeOf } from "../analysis/observations.js";
import { isInScope } from "../analysis/selection.js";
import { findSpelling } from "../data/tables/columns.js";
import type { TableRow } from "../data/tables/table-row.js";
import type { Run } from "../definition/benchmark.js";
import type { Metric } from "../definition/metric.js";
import type { Fields, Row } from "../definition/run.js";
import type { Case, Verdict, VerdictDeclaration } from "../definition/verdicts.js";
import { extent } from "../stats/descriptive.js";
import type { Range } from "../stats/intervals/sample.js";
import { InputError } from "../support/errors.js";

/** How people's ratings meet a score. */
export type ScaleOptions = {
  /** The ratings that people could give, worst first. They are spread over the score's range. */
  scale?: readonly (string | number)[];
  /** The least and greatest possible score, where the run does not know them. Default: the ends of `scale`. */
  range?: readonly [number, number];
};

const MOST_CHOICES = 11;
const GRADES = {
  "1": ["c", "correct", "yes", "y", "true", "pass", "passed"],
  "0.5": ["p", "partial", "partly correct"],
  "0": ["i", "n", "incorrect", "no", "false", "fail", "failed"],
};

const rounded = (value: number): string => String(Number(value.toPrecision(12)));
const isScore = ({ per, over, equals }: Metric): boolean => !(per || over || equals);
const hasScore = (row: Row, metric: Metric): boolean =>
  isInScope(row, metric) && (metric.scorer === undefined || row.scorers.includes(metric.scorer));
const scoreIn = (row: Row, { value }: Metric): number | undefined =>
  ["number", "boolean"].includes(typeof row[value]) ? Number(row[value]) : undefined;

/** The number that each level stands for: itself, or its place from 1. */
function valuesOf(scale: readonly (string | number)[]): number[] {
  return scale.every((level) => Number.isFinite(Number(level))) ? scale.map(Number) : scale.map((_, at) => at + 1);
}

/** The run's metrics, with the ranges that the options give them, and a verdict for each. */
export function scoreVerdicts(
  { manifest, rows }: Run,
  { scale, range, verdict }: ScaleOptions & { verdict?: string },
): { metrics: Metric[]; declaration: VerdictDeclaration } {
  const names = manifest.metrics.map(({ name }) => name);
  const chosen = verdict === undefined ? undefined : findSpelling(verdict, names);
  const stated = range ?? (scale && extent(valuesOf(scale)));
  const scores = manifest.metrics.filter(isScore).map((own) => {
    const seen = rows.flatMap((row) => (hasScore(row, own) ? (scoreIn(row, own) ?? []) : []));
    const [least, most] = extent(seen);
    const fits = stated && least >= stated[0] && most <= stated[1];
    const isMeant = !rangeOf(own) && (chosen ?? own.name) === own.name;
    if (range && isMeant && !fits) throw new InputError(`${own.name} runs from ${least} to ${most}, beyond \`range\``);
    const metric: Metric = isMeant && fits ? { ...own, range: [stated[0], stated[1]] } : own;
    return { metric, choices: choicesOf([...seen, ...(rangeOf(metric) ?? [])]) };
  });
  const scoresOf = (row: Row): typeof scores => scores.filter(({ metric }) => hasScore(row, metric));
  const declaration: VerdictDeclaration = {
    casesOf(row, item): Case[] {
      if (row.missing !== null && typeof row.reply !== "string") return [];
      const verdicts = scoresOf(row).map(({ metric, choices }): Verdict => {
        const [{ name }, score] = [metric, scoreIn(row, metric)];
        const label = score === undefined ? undefined : rounded(score);
        const range = rangeOf(metric) ?? [-Infinity, Infinity];
        return { name, question: `What is this reply's score for "${name}"?`, choices, label, range };
      });
      return [{ subject: row.reply ?? null, verdicts, show: () => ({ material: materialOf(row, item as Fields) }) }];
    },
    rescore: (row, labelOf) =>
      Object.fromEntries(
        scoresOf(row).map(({ metric: { name, value } }) => [value, labelOf(name) && Number(labelOf(name))]),
      ),
  };
  return { metrics: scores.map(({ metric }) => metric), declaration };
}

/** What a rater is offered: the scores that occur, or even steps between the least and the greatest. */
function choicesOf(seen: number[]): string[] {
  const distinct = [...new Set(seen)].sort((left, right) => left - right);
  if (distinct.length <= MOST_CHOICES) return distinct.map(rounded);
  const [least, most] = extent(distinct);
  return Array.from({ length: MOST_CHOICES }, (_, at) => rounded(least + ((most - least) * at) / (MOST_CHOICES - 1)));
}

function materialOf({ request, reply }: Row, { input = request, target }: Fields): string {
  const textOf = (part: unknown): string => {
    if (Array.isArray(part)) return part.map(textOf).join("\n");
    const { role, content, text } = Object(part);
    if (role) return `${role}: ${textOf(content)}`;
    return text ?? (typeof part === "object" ? JSON.stringify(part) : String(part));
  };
  const parts = Object.entries({ Input: input, Target: target, Reply: reply }).filter(([, part]) => part);
  return parts.map(([heading, part]) => `${heading}:\n${textOf(part)}`).join("\n\n");
}

/** A person's rating as a label, which is on the score's own scale, and as they gave it. Null for an empty cell. */
export function readRating(
  row: TableRow,
  { name, range: [low, high] }: { name: string; range: Range },
  scale: ScaleOptions["scale"],
): { label: string; given: string | number } | null {
  if (scale) {
    const levels = scale.map(String);
    const level = row.choice("label", Object.fromEntries(levels.map((own) => [own, []])));
    if (level === null) return null;
    if (!Number.isFinite(high - low))
      throw new InputError(`the scores of ${name} go beyond \`scale\`; give their \`range\``, row.place);
    const values = valuesOf(scale);
    const [value, first, last] = [values[levels.indexOf(level)], values[0], values.at(-1)] as [number, number, number];
    const given = value === Number(level) ? value : level;
    return { label: rounded(low + ((high - low) * (value - first)) / (last - first)), given };
  }
  const value = ratingIn(row, low === 0 && high === 1);
  if (value === null) return null;
  if (value >= low && value <= high) return { label: rounded(value), given: value };
  const fault = `${JSON.stringify(row.cells.label)} is not a score for ${name}`;
  const span = Number.isFinite(high - low) ? `, which runs from ${low} to ${high}` : "";
  throw new InputError(`${fault}${span}; list the possible ratings, worst first, as \`scale\``, row.place);
}

/** NaN for a word that is no grade. */
function ratingIn(row: TableRow, takesGrades: boolean): number | null {
  const grade = takesGrades && findSpelling(row.cells.label ?? "", Object.values(GRADES).flat());
  if (grade) return Number(row.choice("label", GRADES));
  try {
    return row.number("label");
  } catch (error) {
    if (error instanceof InputError) return Number.NaN;
    throw error;
  }
}
