import type { Estimate } from "../stats/estimate.js";
import { groupBy } from "../support/collections.js";
import { type ChartOptions, contentWidth, textStyles } from "./frame.js";
import { comparabilityNotes, intervalName, readingNotes, readingSign } from "./provenance.js";
import { capitalize, distinct, sentence } from "./text.js";
import { textWidth } from "./text-layout.js";

const WARNING_SIGN = "†";
const LIST = new Intl.ListFormat("en-GB");

/** What a figure says of itself: one line under it, and the sentences of its caption. */
export type Account = { note: string; caption: string[] };

/**
 * The note and the caption for the estimates drawn. The note gives their sources and any caution, and their intervals
 * where those fit on its line. `intervals` replaces what it says of intervals.
 */
export function describe(estimates: readonly Estimate[], options: ChartOptions, intervals?: string): Account {
  const sources = groupBy(estimates, ({ source }) => source);
  const kinds = intervalsOf(estimates);
  const isMarked = warningMarks(estimates);
  const warnings = groupBy(
    estimates.flatMap(({ warnings = [] }) => distinct(warnings)),
    String,
  );
  const mixed = comparabilityNotes(estimates);
  const readings = distinct(estimates.flatMap(readingNotes));
  const from = capitalize(LIST.format([...sources.keys()].sort()));
  const pointer = estimates.some(isMarked) ? ` ${WARNING_SIGN} See caption.` : " See warning in caption.";
  const cautions = (mixed.length > 0 ? " Not leaderboard entries." : "") + (warnings.size > 0 ? pointer : "");
  const isPartial = estimates.some((row) => row.estimate !== null && !intervalName(row));
  const ranges = intervals ?? (kinds && `with ${kinds}${isPartial ? " where known" : ""}`);
  const lead = `${from}${ranges ? `, ${ranges}` : ""}.${cautions}`;
  const fits = (line: string): boolean => textWidth(line, textStyles(options).note) <= contentWidth(options);
  const lines = [[lead, ...readings].join(" "), lead, lead.replace("confidence intervals", "CIs")];
  return {
    note: lines.find(fits) ?? `${from}.${cautions}`,
    caption: [
      ...[...sources].flatMap(([source, rows]) => describeSource(source, rows, intervals === undefined)),
      ...mixed,
      ...readings,
      ...[...warnings].map(
        ([warning, rows]) =>
          `${rows.length === estimates.length ? "Warning:" : WARNING_SIGN} ${sentence(capitalize(warning))}`,
      ),
    ],
  };
}

/** Gives `†` for an estimate with a warning that does not apply to all the others, and otherwise nothing. */
export function warningMarks(estimates: readonly Estimate[]): (row: Estimate) => string {
  const universal = (estimates[0]?.warnings ?? []).filter((one) =>
    estimates.every(({ warnings }) => warnings?.includes(one)),
  );
  return ({ warnings = [] }) => (warnings.some((warning) => !universal.includes(warning)) ? WARNING_SIGN : "");
}

/** A value as a chart prints it, with the sign of an inexact one. Values of one metric among `all` share their decimals. */
export function valuePrinter(
  all: readonly Estimate[],
  isPercent: (row: Estimate) => boolean,
): (row: Estimate) => string {
  const largest = new Map<string, number>();
  for (const { metric, estimate } of all)
    largest.set(metric, Math.max(largest.get(metric) ?? 0, Math.abs(estimate ?? 0)));
  const fractional = new Set(all.flatMap(({ metric, estimate }) => (Number.isInteger(estimate ?? 0) ? [] : metric)));
  return (row) => {
    if (row.estimate === null) return "no estimate";
    const percent = isPercent(row);
    const [value, size] = percent ? [row.estimate * 100, 100] : [row.estimate, largest.get(row.metric) ?? 1];
    const digits = !fractional.has(row.metric) || size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3;
    // Rounding must not turn few into none, or most into all.
    const isNearEnd = percent && [0, 100].some((end) => Math.abs(value - end) > 1e-9 && Math.abs(value - end) < 1.95);
    const fixed = isNearEnd ? String(Number(value.toFixed(1))) : value.toFixed(digits);
    const text = Number(fixed) !== 0 ? fixed : Math.abs(value) > 1e-9 ? value.toPrecision(1) : fixed.replace("-", "");
    return `${readingSign(row)}${text.replace(/^-/, "−")}${percent ? "%" : ""}`;
  };
}

/** Such as " (3 missing)"; nothing where none are. */
export function missingLabel(missing: number): string {
  return missing > 0 ? ` (${missing} missing)` : "";
}

/** The `missingLabel` of some estimates together. */
export function missingIn(estimates: readonly Estimate[]): string {
  return missingLabel(estimates.reduce((sum, { missing }) => sum + missing, 0));
}

/** Such as "n = 260 to 520"; undefined if no count is known. */
export function countLine(estimates: readonly Estimate[]): string | undefined {
  const range = countRange(estimates.map(({ n }) => n));
  return range && `n = ${range}`;
}

/** Such as "260" or "260 to 520"; undefined if no count is known. */
export function countRange(counts: readonly (number | null | undefined)[]): string | undefined {
  const known = counts.filter((count) => typeof count === "number").sort((a, b) => a - b);
  return (
    distinct([known[0], known.at(-1)])
      .flatMap((count) => count?.toLocaleString("en") ?? [])
      .join(" to ") || undefined
  );
}

/** Such as "95% confidence intervals". A kind is not named a second time for rows that give no level. */
function intervalsOf(estimates: readonly Estimate[]): string | undefined {
  const names = distinct(estimates.flatMap((row) => intervalName(row) ?? [])).map((name) =>
    name
      .replace("CrI", "credible")
      .replace("CI", "confidence")
      .replace(/ ?interval/, ""),
  );
  const kinds = names.filter((name) => !names.some((other) => other !== name && other.includes(name)));
  if (kinds.length === 0) return undefined;
  // A level is never claimed for an interval that does not state one.
  const isPartly = names.some((name) => !name.includes("%")) && kinds.some((name) => name.includes("%"));
  return `${LIST.format(kinds)} intervals${isPartly ? " (level not always given)" : ""}`.trim();
}

function describeSource(source: string, rows: readonly Estimate[], drawsIntervals: boolean): string[] {
  const [citations, judges, methods] = (["citation", "judge", "method"] as const).map((field) =>
    distinct(rows.flatMap((row) => row[field]?.split("; ").filter(Boolean) ?? [])).join("; "),
  );
  const kinds = drawsIntervals && intervalsOf(rows);
  const clusters = countRange(rows.map((row) => row.clusters));
  const missing = rows.some((row) => row.missing > 0) && countRange(rows.map((row) => row.missing));
  const counts = [
    countLine(rows),
    missing ? `${missing} missing per estimate, left out of n` : source !== "published" && "none missing",
  ];
  return [
    citations ? `${capitalize(source)}: ${citations}` : capitalize(source),
    counts.filter(Boolean).join("; ").replace(/^none/, "None"),
    judges && `Judged by ${judges}`,
    kinds && `Error bars show ${kinds}${clusters ? `, over ${clusters} clusters` : ""}`,
    methods && `Method: ${methods}`,
  ].flatMap((part) => (part ? sentence(part) : []));
}
