import { z } from "zod";
import { differenceRange, estimateMean } from "../analysis/estimates.js";
import { cellsOf, isOwnJudge, observe, rangeOf, sourcesOf } from "../analysis/observations.js";
import { columnsFor, metricsOf } from "../analysis/run-source.js";
import type { RunSource, SummaryOptions } from "../definition/benchmark.js";
import type { Cell, Observation } from "../definition/cell.js";
import type { Metric } from "../definition/metric.js";
import type { Manifest, Row } from "../definition/run.js";
import type { VerdictDeclaration } from "../definition/verdicts.js";
import { checkChoice } from "../stats/columns.js";
import type { Estimate } from "../stats/estimate.js";
import { total } from "../stats/intervals/sample.js";
import { LeanRun } from "../store/lean-run.js";
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import { canonicalJson } from "../support/hash.js";
import { validate } from "../support/validate.js";
import { SETTLEMENT } from "./ballots.js";
import { allCases, type JudgedRun, questionKey, verdictKey, withCases } from "./cases.js";
import { correctedScores } from "./corrected-scores.js";
import { agreementEstimates } from "./judge-agreement.js";
import type { LabelOptions } from "./label-files.js";
import { drawTasks, type LabelTask } from "./label-sample.js";
import { gatherLabels, readLabelBook } from "./labels.js";
import { scoreVerdicts } from "./score-verdicts.js";

type Declared = {
  /** What its judge decides, in place of the benchmark's own declaration. */
  verdicts?: VerdictDeclaration<never>;
};

/** Options of `loadLabels`. */
export type LabelsOptions = Declared & LabelOptions;

/** Options of `checkJudges`. */
export type CheckJudgesOptions = SummaryOptions &
  LabelsOptions & {
    /** Set this if a script made the labels, so that the estimates say so. */
    simulated?: boolean;
  };

/** See `checkJudges`. */
export async function checkJudgesOf(source: RunSource, options: CheckJudgesOptions = {}): Promise<Estimate[]> {
  const { labels, verdict, rater, column, scale, range, verdicts, simulated, ...intervals } = options;
  const run = await openJudged(source, options);
  const ballots = await gatherLabels(run, options);
  const cells = cellsOf(run);
  const { rescore, headlines, favourable = headlines } = run.declaration;
  const means = metricsOf(run, { detail: false }).filter(({ per, over }) => !(per || over));
  const named = (names: string[] | undefined): Metric[] => means.filter(({ name }) => names?.includes(name) ?? true);
  const isSimulated = simulated || cells.some(({ about }) => about.source === "simulated");
  const correctable = rescore && ballots.size > 0 ? cells.filter(({ about }) => about.group.judge === undefined) : [];
  // People rate few of an imported run's scores, and the rest have nothing to correct.
  const isRated = ({ name }: Metric): boolean =>
    Boolean(verdicts ?? run.benchmark?.verdicts) ||
    allCases(run).some((found) => ballots.has(verdictKey(found, { name })));
  return [
    ...agreementEstimates(run, ballots, { ...intervals, source: isSimulated ? "simulated" : "measured" }),
    ...selfPreference(cells, named(favourable), run.manifest, intervals),
    ...correctedScores(run, correctable, named(headlines).filter(isRated), ballots, { ...intervals, simulated }),
  ];
}

/** A person's label beside the columns of the episode that it is about. */
export type LabelledRow = Row & { verdict: string; rater: string; label: string | number };

/** See `loadLabels`. */
export async function labelledRows(source: RunSource, options: LabelsOptions): Promise<LabelledRow[]> {
  const run = await openJudged(source, options, { isWhole: true });
  const book = await readLabelBook(run, options);
  const sources = sourcesOf(run);
  const names = new Map<string, string>();
  const rows = new Map<string, LabelledRow>();
  for (const found of allCases(run)) {
    for (const verdict of found.verdicts) {
      const question = questionKey(found, verdict);
      for (const { case: id, rater, name, label, given } of book.entriesOn(question)) {
        // An answer counts once, however many judges or episodes share its question.
        const key = JSON.stringify([question, rater]);
        if (id !== found.id || label === null || rater === SETTLEMENT || rows.has(key)) continue;
        if (!names.has(rater)) names.set(rater, name || rater || "data set");
        const own = { verdict: verdict.name, rater: names.get(rater) as string, label: given ?? label };
        rows.set(key, { ...run.withTexts(found.row), source: sources.get(found.row), ...own });
      }
    }
  }
  if (rows.size === 0) throw new InputError("the run holds no labels; give `labels`", { path: run.folder });
  return [...rows.values()];
}

/** Which episodes people are given to label. */
export type SampleOptions = Declared & {
  /** Episodes, shared in proportion among tutors and conditions. Default 100. A larger sample keeps a smaller one. */
  size?: number;
  /** Default 1. */
  seed?: number;
  /** Ask only for this verdict or score. Default: all. */
  verdict?: string;
};

const sampleSchema = z.object({ size: z.int().positive().default(100), seed: z.int().default(1) });

/** The sample, with the run that it was drawn from. */
export async function openSample(
  source: RunSource,
  options: SampleOptions,
): Promise<{ run: JudgedRun; tasks: LabelTask[] }> {
  const run = await openJudged(source, options);
  const tasks = drawTasks(run, validate(options, sampleSchema));
  if (tasks.length === 0) throw new InputError("the run holds nothing that a judge decides", { path: run.folder });
  const { verdict } = options;
  if (verdict === undefined) return { run, tasks };
  checkChoice("verdict", verdict, [...new Set(tasks.map((task) => task.verdict))]);
  return { run, tasks: tasks.filter((task) => task.verdict === verdict) };
}

async function openJudged(source: RunSource, options: LabelsOptions, { isWhole = false } = {}): Promise<JudgedRun> {
  const { verdicts, scale } = options;
  if (scale && (scale.length < 2 || new Set(scale.map(String)).size < scale.length))
    throw new InputError("`scale` must list two or more different ratings, worst first");
  // A user's own declaration may read any column of a cell.
  const columns = isWhole || verdicts || source.benchmark?.userDefined ? undefined : await columnsFor(source, {});
  const lean = await LeanRun.read(source, { columns });
  const { run } = lean;
  const { manifest, folder: path } = run;
  // Its replies all read "[removed]", and would be taken for one.
  if (manifest.withoutText) throw new InputError("this copy holds no text; check the original's judges", { path });
  const declaration = verdicts ?? run.benchmark?.verdicts;
  if (!declaration && !run.benchmark && manifest.imported) {
    const { metrics, declaration } = scoreVerdicts(run, options);
    return { ...withCases(lean, declaration), manifest: { ...manifest, metrics } };
  }
  if (options.range) throw new InputError("`range` is for the scores of another tool's results", { path });
  if (!declaration) {
    throw new InputError(`give "${manifest.benchmark}" its "verdicts", and name its file with \`benchmark\``, { path });
  }
  return withCases(lean, declaration as VerdictDeclaration);
}

/** Another judge and another tutor, against which a judge's view of its own model is measured. */
type Control = { peer: string; other: string };

const MUTUAL =
  "The other tutor is the other judge's model, so this is the sum of both judges' self-preference. " +
  "Add a third tutor or judge to tell them apart.";

/**
 * For each judge whose model is also a tutor: how much higher it scores that tutor than other judges do, less how much
 * higher it scores the other tutors, on the same items. A judge that is merely lenient gets zero.
 */
export function selfPreference(
  cells: Cell[],
  metrics: Metric[],
  manifest: Manifest,
  options: SummaryOptions,
): Estimate[] {
  const isOwn = (judge: string, tutor: string): boolean => isOwnJudge(manifest.models, judge, tutor);
  const separate = cells.filter(({ about }) => about.group.judge !== undefined);
  return [...groupBy(separate, ({ condition }) => canonicalJson(condition)).values()].flatMap((alike) =>
    alike.flatMap((cell) => {
      const { tutor, judge = "" } = cell.about;
      if (!isOwn(judge, tutor)) return [];
      const possible = alike
        .map(({ about }): Control => ({ peer: about.judge ?? "", other: about.tutor }))
        .filter(({ peer, other }) => !isOwn(peer, tutor) && !isOwn(judge, other));
      const neutral = possible.filter(({ peer, other }) => !isOwn(peer, other));
      const controls = neutral.length > 0 ? neutral : possible;
      if (controls.length === 0) return [];
      const about: Cell["about"] & Pick<Estimate, "versus"> = {
        ...cell.about,
        source: alike.some((own) => own.about.source === "simulated") ? "simulated" : "measured",
        versus: [...new Set(controls.map(({ other }) => other))].join(" + "),
        warnings: neutral.length > 0 ? [] : [MUTUAL],
      };
      return metrics.flatMap((metric) => {
        const rows = gaps(cell, alike, controls, metric);
        if (rows.length === 0) return [];
        const range = [...differenceRange(differenceRange(rangeOf(metric)))] as [number, number];
        const named = { name: `self_preference_${metric.name}`, value: metric.value, group: metric.group, range };
        const row = estimateMean({ cell: { ...cell, about }, observations: rows }, named, options);
        return { ...row, method: `paired difference in differences, ${row.method}` };
      });
    }),
  );
}

/** For each of the cell's episodes, the judge's mean lead over its peers on its own model, less that on the others. */
function gaps(cell: Cell, alike: Cell[], controls: Control[], metric: Metric): Observation[] {
  const { tutor, judge = "" } = cell.about;
  const keyOf = (about: Pick<Cell["about"], "judge" | "tutor">, { item, repeat }: Observation): string =>
    JSON.stringify([about.judge, about.tutor, item, repeat]);
  const scores = new Map(
    alike.flatMap((own) => (observe(own, metric) ?? []).map((seen) => [keyOf(own.about, seen), seen] as const)),
  );
  const found = (observe(cell, metric) ?? []).flatMap((episode): Observation | [] => {
    const quartets = controls
      .map(({ peer, other }) =>
        [tutor, other].flatMap((taught) =>
          [judge, peer].map((by) => scores.get(keyOf({ judge: by, tutor: taught }, episode))),
        ),
      )
      .filter((four): four is Observation[] => !four.includes(undefined));
    if (quartets.length === 0) return [];
    const { item, repeat, cluster } = episode;
    const place = { item, repeat, cluster, repeats: 1 };
    const whole = quartets.map((four) => four.map(({ value }) => value)).filter((four) => !four.includes(null));
    if (whole.length === 0) {
      const isLost = quartets.flat().some(({ lost }) => lost);
      return { ...place, value: null, per: null, ...(isLost && { lost: { value: 0, per: 0, unknown: 1 } }) };
    }
    const lead = (first: number): number =>
      total(whole.map((four) => (four[first] as number) - (four[first + 1] as number))) / whole.length;
    return { ...place, value: lead(0) - lead(2), per: 1 };
  });
  for (const own of groupBy(found, ({ item }) => item).values()) for (const one of own) one.repeats = own.length;
  return found;
}
