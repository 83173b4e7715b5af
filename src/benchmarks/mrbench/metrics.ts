import { toEstimate } from "../../analysis/estimates.js";
import type { SummaryOptions } from "../../definition/benchmark.js";
import { MRBENCH_CITATION } from "../../judging/codebooks/dimensions.js";
import type { Estimate } from "../../stats/estimate.js";
import { type Interval, METHOD_OPTIONS } from "../../stats/intervals/interval.js";
import { meanInterval, pairedDifference } from "../../stats/intervals/mean-interval.js";
import { type Rows, toUngrouped } from "../../stats/rows.js";
import { groupBy } from "../../support/collections.js";
import { InputError } from "../../support/errors.js";
import { checkOptions } from "../../support/options.js";
import type { MrBenchLabel } from "./items.js";

/** Options of `compareMrBench`. */
export type CompareMrBenchOptions = SummaryOptions & {
  /** The tutor to subtract from each of the others. Default "Expert". */
  versus?: string;
};

/**
 * Human against model tutors by MRBench's human labels, with no model call. For each dimension: every tutor's share of
 * replies with the desired label (`desired_rate`), and its difference from the expert's on the conversations that both
 * answered (`desired_rate_difference`). Intervals are clustered by conversation. Throws an `InputError` for an unknown
 * `versus`, or for rows pooled from both files.
 *
 * @example compareMrBench(await readMrBench("mrbench_v3_devset.json"))
 */
export function compareMrBench(rows: Rows<MrBenchLabel>, options: CompareMrBenchOptions = {}): Estimate[] {
  checkOptions(options, [...METHOD_OPTIONS, "versus"]);
  const { versus: wanted = "Expert", ...rest } = options;
  const intervals = { ...rest, cluster: "cluster", range: [0, 1] } as const;
  const labels = toUngrouped(rows);
  const tutors = [...new Set(labels.map(({ tutor }) => tutor))].sort();
  const versus = tutors.find((tutor) => tutor.toLowerCase() === wanted.toLowerCase());
  if (!versus) throw new InputError(`there is no tutor "${wanted}" to compare with; choose from ${tutors.join(", ")}`);
  return [...groupBy(labels, ({ dimension }) => dimension)].flatMap(([dimension, rated]) => {
    const byTutor = groupBy(rated, ({ tutor }) => tutor);
    const baseline = byConversation(byTutor.get(versus) ?? []);
    const about = {
      benchmark: "mrbench",
      group: { dimension },
      source: "measured",
      citation: MRBENCH_CITATION,
    } as const;
    const estimate = (tutor: string, name: string, interval: Interval): Estimate =>
      toEstimate({ about: { ...about, tutor }, unit: "conversation" }, { name }, interval);
    return tutors.flatMap((tutor) => {
      const own = [...byConversation(byTutor.get(tutor) ?? []).values()];
      if (own.length === 0) return [];
      const rate = estimate(tutor, "desired_rate", meanInterval(own, { ...intervals, value: "desired" }));
      if (tutor === versus) return [rate];
      // A conversation that the other tutor was never given is no part of the comparison, so it is not missing.
      const pairs = own.flatMap(({ conversation, cluster, desired }) => {
        const other = baseline.get(conversation);
        return other ? { cluster, a: desired, b: other.desired } : [];
      });
      const difference = pairedDifference(pairs, { ...intervals, a: "a", b: "b" });
      const method = `paired difference, ${difference.method}`;
      return [rate, { ...estimate(tutor, "desired_rate_difference", { ...difference, method }), versus }];
    });
  });
}

function byConversation(labels: MrBenchLabel[]): Map<string, MrBenchLabel> {
  const found = new Map(labels.map((label) => [label.conversation, label]));
  if (found.size < labels.length) {
    throw new InputError("some replies occur twice; MRBench V2 and V3 overlap, so compare one file at a time");
  }
  return found;
}
