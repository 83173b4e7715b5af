import { estimateMean } from "../../analysis/estimates.js";
import { observe, pairingKey, presenceOf } from "../../analysis/observations.js";
import { type Observed, observeShared } from "../../analysis/shared-items.js";
import type { ItemsOption, SummaryOptions } from "../../definition/benchmark.js";
import type { Cell, DerivedContrast } from "../../definition/cell.js";
import type { Metric } from "../../definition/metric.js";
import type { Row } from "../../definition/run.js";
import { ACTION_LABELS } from "../../judging/codebooks/scaffolding.js";
import type { Estimate } from "../../stats/estimate.js";
import { GOLD_LABELS } from "./lessons/lesson.js";
import type { Replay } from "./replay/replay.js";
import { SCORER_COLUMNS } from "./scoring/scorers.js";

type Scorer = keyof typeof SCORER_COLUMNS;

const HELPFUL_LABELS = ACTION_LABELS.filter((label) => label !== "neither");

/** A scorer's labels. A replay with no turns gets them without the judge. */
function labelsOf(scorer: Scorer): NonNullable<Metric["labels"]> {
  const { label, overscaffolded } = SCORER_COLUMNS[scorer];
  return { columns: [label, overscaffolded], of: "turns" };
}

/**
 * The paper's three metrics and whether the tutor helped at all, then the exclusive rates and confusion matrix that show
 * what "both" hides.
 */
function metricsOf(scorer: Scorer, prefix: string): Metric[] {
  const columns = SCORER_COLUMNS[scorer];
  const headline: Metric[] = [
    ...GOLD_LABELS.map((gold) => ({ name: `appropriate_${gold}`, value: columns.appropriate, where: { gold } })),
    {
      name: "avoids_overscaffolding",
      value: columns.overscaffolded,
      equals: false,
      requires: { [columns.label]: HELPFUL_LABELS },
    },
    { name: "helps_at_all", value: columns.label, equals: HELPFUL_LABELS },
  ];
  const detail: Metric[] = [
    ...GOLD_LABELS.map((gold) => ({ name: `exclusive_${gold}`, value: columns.label, equals: gold, where: { gold } })),
    ...GOLD_LABELS.flatMap((gold) =>
      ACTION_LABELS.map((label) => ({
        name: "confusion",
        value: columns.label,
        equals: label,
        where: { gold },
        group: { gold, label },
      })),
    ),
  ].map((metric) => ({ ...metric, detail: true }));
  return [...headline, ...detail].map((metric) => ({
    ...metric,
    name: prefix + metric.name,
    scorer,
    labels: labelsOf(scorer),
  }));
}

export const MOMENT_METRICS: Metric[] = [...metricsOf("published", ""), ...metricsOf("blind", "blind_")];

const OTHER = { tutor: "student", student: "tutor" } as const;

/** For each speaker that wrote lines for the other: the share of replays in which it did, with the count of cuts. */
export function cutEstimates(cells: Cell[], { items, ...options }: SummaryOptions & ItemsOption): Estimate[] {
  return observeShared(cells, presenceOf("leftRole"), { items }).flatMap((observed) => cutsIn(observed, options));
}

function cutsIn(observed: Observed, options: SummaryOptions): Estimate[] {
  const replays = observed.observations.filter(({ value }) => value !== null);
  // A panel's judges share one replay.
  const withCuts = observed.cell.episodes
    .map((rows) => rows[0] as Row & Partial<Replay>)
    .filter(({ leftRole }) => leftRole?.length);
  return (["tutor", "student"] as const).flatMap((speaker) => {
    const cutRows = withCuts.filter(({ leftRole }) => leftRole?.includes(speaker));
    if (cutRows.length === 0) return [];
    const cutByKey = new Map(cutRows.map((row) => [pairingKey(row), row]));
    const cut = replays.flatMap((own) => cutByKey.get(pairingKey(own)) ?? []);
    if (cut.length === 0) return [];
    const observations = observed.observations.map((own) =>
      own.value !== null && cutByKey.has(pairingKey(own)) ? { ...own, value: 1 } : own,
    );
    const metric = { name: "replays_cut", value: "leftRole", group: { speaker } };
    const estimate = estimateMean({ ...observed, observations }, metric, options);
    const total = cut.reduce((sum, row) => sum + (row[`${speaker}Cuts`] ?? Number.NaN), 0);
    const passages = Number.isNaN(total) ? "" : ` Passages cut: ${total}.`;
    const note = `The ${speaker} wrote lines for the ${OTHER[speaker]} in ${cut.length} of ${replays.length} replays.${passages}`;
    return { ...estimate, warnings: [...(estimate.warnings ?? []), note] };
  });
}

const PUSHES: Metric = { name: "pushes", value: "blindLabel", equals: ["rigor", "both"], scorer: "blind" };
const SIDES = [
  { side: "a", gold: "rigor" },
  { side: "b", gold: "scaffolding" },
] as const;

/**
 * How much more often the tutor pushes for rigor where teachers wanted it than where they wanted scaffolding. Any fixed
 * strategy scores 0. Only the blind judge's labels count: a judge that is told the answer can echo it.
 */
export const DISCRIMINATION: DerivedContrast = {
  name: "discrimination",
  scorer: "blind",
  labels: labelsOf("blind"),
  observe: (cell) =>
    SIDES.flatMap(({ side, gold }) =>
      (observe(cell, { ...PUSHES, where: { gold } }) ?? []).map((observation) => Object.assign(observation, { side })),
    ),
};

export function discrimination(cells: Cell[], { items, ...options }: SummaryOptions & ItemsOption): Estimate[] {
  return observeShared(cells, DISCRIMINATION, { items }).map((own) => estimateMean(own, DISCRIMINATION, options));
}
