import type { Estimate } from "./estimate.js";

/** What each name in a result's `method` stands for. docs/internals/interval.md lists the sources in full. */
const INTERVALS: [name: RegExp, description: string][] = [
  [
    /\bcorrected interval/,
    "tutorlab's own extension, checked by simulation, of Wilson's (1927) score interval, with CR2 standard errors " +
      "(Bell and McCaffrey, 2002), Clopper and Pearson's (1934) limits as a cap and, for unbounded values, " +
      "Imbens and Kolesár's (2016) degrees of freedom",
  ],
  [
    /\bcorrected bootstrap/,
    "tutorlab's own union of a bootstrap t interval, a BCa interval (Efron, 1987) expanded for small samples " +
      "(Hesterberg, 2015) and an allowance for unseen units",
  ],
  [/\bpercentile bootstrap/, "the percentile bootstrap (Efron and Tibshirani, 1993)"],
  [/\bBCa bootstrap/, "the BCa bootstrap (Efron, 1987)"],
  [/\bWald interval/, "Wald's method with CR2 standard errors (Bell and McCaffrey, 2002)"],
  [/\bWald bootstrap/, "Wald's method with bootstrap standard errors (Efron and Tibshirani, 1993)"],
];

const PROCEDURES: [name: RegExp, sentence: string][] = [
  [/\bPPI\b/, "Labels and predictions are combined by prediction-powered inference (Angelopoulos et al., 2023)."],
  [/inverting the interval/, "P-values invert the intervals."],
  [/inverting the interval.*Holm/, "In a family of several contrasts, both have Holm's (1979) correction."],
];

/**
 * Sentences for a paper's methods section: how these results' intervals and p-values were computed, with the published
 * sources. They cover the methods of `meanInterval` and `bootstrap`, and are empty if no result used one.
 *
 * @example methodsSentence(await summarize(run)) // "95% confidence intervals, clustered by lesson, use ..."
 */
export function methodsSentence(results: readonly Pick<Estimate, "estimate" | "method" | "level">[]): string {
  const computed = results.filter(({ estimate }) => estimate !== null);
  const intervals = INTERVALS.flatMap(([name, description]) => {
    const own = computed.filter(({ method }) => name.test(method));
    if (own.length === 0) return [];
    const levels = eitherOf(own.map(({ level }) => level && `${Number((100 * level).toFixed(6))}%`));
    const units = eitherOf(own.map(({ method }) => /clustered by ([^,;]+)/.exec(method)?.[1]));
    const subject = levels ? `${levels} confidence intervals` : "Confidence intervals";
    return `${subject}${units && `, clustered by ${units},`} use ${description}.`;
  });
  const procedures = PROCEDURES.filter(([name]) => computed.some(({ method }) => name.test(method)));
  return [...intervals, ...procedures.map(([, sentence]) => sentence)].join(" ");
}

function eitherOf(parts: unknown[]): string {
  return [...new Set(parts.filter(Boolean))].join(" or ");
}
