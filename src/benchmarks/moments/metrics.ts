import type { Metric } from "../../runs/format.js";
import { GOLD_LABELS } from "./items.js";
import { ACTION_LABELS, SCORER_COLUMNS } from "./scorers.js";

/** The paper's three metrics, then the exclusive rates and confusion matrix that show what "both" hides. */
function metricsOf(scorer: keyof typeof SCORER_COLUMNS, prefix: string): Metric[] {
  const columns = SCORER_COLUMNS[scorer];
  const headline: Metric[] = [
    ...GOLD_LABELS.map((gold) => ({ name: `appropriate_${gold}`, value: columns.appropriate, where: { gold } })),
    { name: "avoids_overscaffolding", value: columns.overscaffolded, equals: false },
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
  return [...headline, ...detail].map((metric) => ({ ...metric, name: prefix + metric.name, scorer }));
}

export const MOMENT_METRICS: Metric[] = [...metricsOf("published", ""), ...metricsOf("blind", "blind_")];
