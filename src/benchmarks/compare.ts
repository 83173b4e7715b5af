import type { SummaryOptions } from "../runs/benchmark.js";
import { toEstimate } from "../runs/estimates.js";
import type { Run } from "../runs/load-run.js";
import type { Estimate } from "../stats/estimate.js";
import { rankIntervals } from "../stats/ranks.js";
import { holm, mcnemarTest, permutationTest } from "../stats/significance.js";
import { groupBy } from "../tables/group-by.js";
import { asMeans, differenceOf, type Pairing, type PairingOptions, pairingsOf } from "./pairings.js";

/** Options of {@link compare}. */
export type CompareOptions = SummaryOptions & PairingOptions;

type Tested = Omit<Pairing, "pairs"> & { row: Estimate };

/**
 * Paired differences between tutors within each condition, and between the conditions of each tutor, on the episodes
 * that both sides have. Each is `tutor` (in `group`) minus `versus`, with an interval and a p-value clustered by lesson
 * or problem; `adjustedP` is Holm's, over one metric's contrasts of one kind under one judge. Rows named
 * `<metric>_rank` follow, where rank 1 has the highest value. The result is empty if the run has nothing to compare.
 *
 * @example await compare("runs/pilot", { between: "tutors" })
 */
export async function compare(source: Run | string, options: CompareOptions = {}): Promise<Estimate[]> {
  const { between, detail, ...intervals } = options;
  const tested: Tested[] = [];
  for await (const { pairs, ...pairing } of pairingsOf(source, { between, detail })) {
    tested.push({ ...pairing, row: testContrast({ ...pairing, pairs }, intervals) });
  }
  const familyOf = ({ kind, metric, row }: Tested): string =>
    JSON.stringify([kind, metric.name, metric.group, row.judge]);
  for (const family of groupBy(tested, familyOf).values()) {
    const rows = family.map(({ row }) => row).filter(({ p }) => p !== undefined);
    const adjusted = holm(rows.map(({ p }) => p as number));
    for (const [index, row] of rows.entries()) row.adjustedP = adjusted[index];
  }
  const leagues = groupBy(
    tested.filter(({ kind }) => kind === "tutors"),
    (contrast) => familyOf(contrast) + JSON.stringify(contrast.a.condition),
  );
  return [...tested.map(({ row }) => row), ...[...leagues.values()].flatMap((league) => rankTutors(league, intervals))];
}

function testContrast({ contrast, metric, pairs }: Pairing, options: SummaryOptions): Estimate {
  const row = toEstimate(contrast, metric, differenceOf(pairs, metric, options));
  if (row.estimate === null) return row;
  const values = asMeans(pairs);
  const isBinary = values.every(({ a, b, side }) => !side && (a === 0 || a === 1) && (b === 0 || b === 1));
  const { p, method } =
    isBinary && row.clusters === values.length
      ? mcnemarTest(values, { a: "a", b: "b" })
      : permutationTest(values, { ...options, a: "a", b: "b", cluster: "cluster" });
  return { ...row, method: `paired difference, ${row.method}; ${method}`, p };
}

/** The ranks of the tutors that one judge scored in one condition. */
function rankTutors(league: Tested[], options: SummaryOptions): Estimate[] {
  const usable = league.filter(({ row }) => row.estimate !== null);
  const contrasts = usable.map(({ a, b, row }) => ({
    a: a.about.tutor,
    b: b.about.tutor,
    estimate: row.estimate,
    p: row.p,
  }));
  const ranks = new Map(rankIntervals(contrasts, options).map((rank) => [rank.name, rank]));
  return [...new Set(league.flatMap(({ a, b }) => [b, a]))].map((cell): Estimate => {
    const rank = ranks.get(cell.about.tutor);
    const own = (rank ? usable : league).filter(({ a, b }) => a === cell || b === cell).map(({ row }) => row);
    // Its least informed contrast says how much data a rank rests on.
    const { metric, group, n, missing, clusters, level } = own.reduce((a, b) => ((b.n ?? 0) < (a.n ?? 0) ? b : a));
    return {
      ...cell.about,
      metric: `${metric}_rank`,
      group,
      estimate: rank?.rank ?? null,
      lower: rank?.lower ?? null,
      upper: rank?.upper ?? null,
      n,
      missing,
      method: "rank among the tutors with results (1 is the highest value), from Holm-corrected paired tests",
      source: own.some(({ source }) => source === "simulated") ? "simulated" : cell.about.source,
      interval: "confidence",
      level,
      clusters,
    };
  });
}
