import { toEstimate } from "../analysis/estimates.js";
import type { SummaryOptions } from "../definition/benchmark.js";
import type { Cell } from "../definition/cell.js";
import { isYes, type Verdict, YES_OR_NO } from "../definition/verdicts.js";
import { type AgreementOptions, agreementInterval } from "../stats/agreement/agreement.js";
import { classificationInterval } from "../stats/agreement/classification.js";
import { extent } from "../stats/descriptive.js";
import type { Estimate, Source } from "../stats/estimate.js";
import type { Interval, IntervalOptions } from "../stats/intervals/interval.js";
import { meanInterval } from "../stats/intervals/mean-interval.js";
import { total } from "../stats/intervals/sample.js";
import { groupBy } from "../support/collections.js";
import { Ballot, decidingLabels, type LabelsByQuestion, leadingLabels } from "./ballots.js";
import { allCases, type JudgedRun, type PlacedCase, questionKey, verdictKey } from "./cases.js";

/** One question about one case, with every judge's and every person's answer. */
type Unit = {
  cluster: string;
  verdict: Verdict;
  /** A judge whose verdict is missing is here, with undefined. */
  judges: Map<string, string | undefined>;
  people: Ballot;
};

type Finding = { metric: string; interval: Interval; judge?: string; versus?: string };

const kindOf = ({ name, kind = name }: Verdict): string => kind;

/** How well judges agree with each other and with people, and people among themselves, for each kind of verdict. */
export function agreementEstimates(
  run: JudgedRun,
  ballots: LabelsByQuestion,
  { source, ...intervals }: SummaryOptions & { source: Source },
): Estimate[] {
  const options = { ...intervals, cluster: "cluster" };
  const { benchmark, unit } = run.manifest;
  const { citation } = run.declaration;
  const kinds = groupBy(unitsOf(run, ballots), ({ verdict }) => kindOf(verdict));
  return [...kinds].flatMap(([verdict, units]) => {
    const report = (findings: Finding[], scorer?: string): Estimate[] =>
      findings.map(({ metric, interval, ...sides }) => {
        const group = { verdict, ...(scorer && { scorer }) };
        const about: Cell["about"] = { benchmark, tutor: "all", group, source, ...sides };
        const credit = citation && metric.startsWith("human") && { citation };
        return toEstimate({ about: { ...about, ...credit }, unit }, { name: metric }, interval);
      });
    // People answer a question once, however many scorers do.
    const ballotsOnce = [...new Map(units.map((own) => [own.people, own])).values()];
    const byScorer = [...groupBy(units, (own) => own.verdict.scorer)].flatMap(([scorer, scored]) => {
      const judges = [...new Set(scored.flatMap((own) => [...own.judges.keys()]))];
      const withPeople = judges.flatMap((judge) => againstPeople(scored, judge, options));
      return report([...amongJudges(scored, judges, options), ...withPeople], scorer);
    });
    return [...report([...approval(ballotsOnce, options), ...amongPeople(ballotsOnce, options)]), ...byScorer];
  });
}

/** The labels of each question that has any, over all the cases that share it. */
function peopleByQuestion(cases: PlacedCase[], ballots: LabelsByQuestion): Map<string, Ballot> {
  const pooled = new Map<string, Ballot>();
  for (const found of cases) {
    for (const verdict of found.verdicts) {
      const ballot = ballots.get(verdictKey(found, verdict));
      if (!ballot) continue;
      const question = questionKey(found, verdict);
      const people = pooled.get(question) ?? new Ballot();
      pooled.set(question, people);
      for (const [rater, label] of ballot) people.set(rater, label);
      people.settled ??= ballot.settled;
    }
  }
  return pooled;
}

/** Another tool may not record which model gave a score. */
function judgeOf({ row }: PlacedCase, verdict: Verdict): string | null {
  return row.judge ?? (verdict.range ? verdict.name : null);
}

/** The questions that can show agreement. With one judge those are only the labelled ones, a few of a large run's. */
function unitsOf(run: JudgedRun, ballots: LabelsByQuestion): Unit[] {
  const cases = allCases(run);
  const labelled = peopleByQuestion(cases, ballots);
  const unlabelled = new Ballot();
  const judges = new Set(cases.flatMap((found) => found.verdicts.flatMap((verdict) => judgeOf(found, verdict) ?? [])));
  const units = new Map<string, Unit>();
  for (const found of cases) {
    const { cluster } = found.row;
    for (const verdict of found.verdicts) {
      const question = questionKey(found, verdict);
      if (judges.size < 2 && !labelled.has(question)) continue;
      const judge = judgeOf(found, verdict);
      const key = `${question} ${verdict.scorer}`;
      const people = labelled.get(question) ?? unlabelled;
      const unit = units.get(key) ?? { cluster, verdict, judges: new Map(), people };
      units.set(key, unit);
      if (judge === null || verdict.peopleOnly || verdict.notAsked) continue;
      unit.judges.set(judge, unit.judges.get(judge) ?? verdict.label);
    }
  }
  return [...units.values()];
}

export type Rated = { cluster: string; labels: (string | undefined)[] };

function amongJudges(units: Unit[], judges: string[], options: IntervalOptions): Finding[] {
  const ratedBy = (panel: string[]): Rated[] =>
    units
      .filter((unit) => panel.filter((judge) => unit.judges.has(judge)).length > 1)
      .map((unit) => ({ cluster: unit.cluster, labels: panel.map((judge) => unit.judges.get(judge)) }));
  const pairs = judges.flatMap((judge, index) =>
    judges.slice(index + 1).flatMap((versus): Finding[] => {
      const rated = ratedBy([judge, versus]);
      if (rated.length === 0) return [];
      return [
        { metric: "judge_agreement", judge, versus, interval: pairwiseAgreement(rated, options) },
        { metric: "judge_kappa", judge, versus, interval: beyondChance(rated, KAPPA, options) },
      ];
    }),
  );
  if (judges.length < 3) return pairs;
  const interval = beyondChance(ratedBy(judges), alphaFor(units), options);
  return [...pairs, { metric: "judge_alpha", judge: judges.join(" + "), interval }];
}

function amongPeople(units: Unit[], options: IntervalOptions): Finding[] {
  const rated = units.flatMap(({ cluster, people }) =>
    people.size > 1 ? { cluster, labels: [...people.values()] } : [],
  );
  if (rated.length === 0) return [];
  return [
    { metric: "human_agreement", interval: pairwiseAgreement(rated, options) },
    { metric: "human_alpha", interval: beyondChance(rated, alphaFor(units), options) },
  ];
}

function approval(units: Unit[], options: IntervalOptions): Finding[] {
  const rows = units
    .filter(({ verdict, people }) => verdict.peopleOnly && people.size > 0)
    .map(({ cluster, people }) => ({ cluster, value: [...people.values()].filter(isYes).length / people.size }));
  return rows.length > 0 ? [{ metric: "human_approval", interval: meanShare(rows, options) }] : [];
}

function againstPeople(units: Unit[], judge: string, options: IntervalOptions): Finding[] {
  const rows = units
    .filter(({ people, judges }) => people.size > 0 && judges.has(judge))
    .map(({ cluster, people, judges }) => {
      const predicted = judges.get(judge);
      const [leader, tied] = leadingLabels(people);
      const truth = tied === undefined ? leader : undefined;
      const value = predicted && [...people.values()].filter((label) => label === predicted).length / people.size;
      return { cluster, predicted, truth, value, labels: [truth, predicted] };
    });
  if (rows.length === 0) return [];
  const { choices, range } = (units[0] as Unit).verdict;
  const agreement = meanShare(rows, options);
  const used = new Set(rows.flatMap(({ predicted }) => predicted ?? []));
  if (used.size === 1 && agreement.n > 1) {
    agreement.warnings.push(`The judge always said "${[...used]}", so this is only how often people did.`);
  }
  const findings = [
    { metric: "human_judge_agreement", judge, interval: agreement },
    ...(range ? againstRatings(units, judge, options) : []),
  ];
  const isPassOrFail = [...choices, ...units.flatMap(({ people }) => [...people.values()])].every((label) =>
    ["0", "1"].includes(label),
  );
  if (range && !isPassOrFail) return findings;
  const positive = range ? "1" : choices.join() === YES_OR_NO.join() ? "yes" : undefined;
  const f1 = classificationInterval(rows, {
    ...options,
    truth: "truth",
    predicted: "predicted",
    metric: "f1",
    positive,
  });
  const ties = rows.filter(({ truth }) => truth === undefined).length;
  const againstMajority = (metric: string, interval: Interval): Finding => {
    if (ties > 0) interval.warnings.push(`${ties} tied votes have no majority, and are counted as missing.`);
    return { metric, judge, interval };
  };
  return [
    ...findings,
    againstMajority("human_judge_kappa", beyondChance(rows, KAPPA, options)),
    againstMajority(positive ? "human_judge_f1" : "human_judge_macro_f1", f1),
  ];
}

/** Where a near miss counts for more than a far one: alpha between the judge and one person, and the judge's leniency. */
function againstRatings(all: Unit[], judge: string, options: IntervalOptions): Finding[] {
  const units = all.filter(({ people, judges }) => people.size > 0 && judges.has(judge));
  const pairs = units.flatMap(({ cluster, people, judges }) =>
    [...people.values()].map((label) => ({ cluster, labels: [label, judges.get(judge)] })),
  );
  const gaps = units.map(({ cluster, people, judges, verdict }) => {
    const ratings = decidingLabels(people, verdict).map(Number);
    return { cluster, value: Number(judges.get(judge)) - total(ratings) / ratings.length };
  });
  const [low, high] = extent(units.flatMap(({ verdict }) => verdict.range ?? []));
  const range = Number.isFinite(high - low) ? ([low - high, high - low] as const) : undefined;
  const gap = meanInterval(gaps, { ...options, value: "value", range });
  if (!range) {
    const [theirs, its] = [0, 1].map((side) => extent(pairs.flatMap(({ labels }) => labels[side] ?? []).map(Number)));
    const spans = `People gave ${theirs?.join(" to ")}, and the judge ${its?.join(" to ")}.`;
    if (theirs?.join() !== its?.join())
      gap.warnings.push(`${spans} If the scales differ, give \`scale\` and \`range\`.`);
  }
  return [
    { metric: "human_judge_alpha", judge, interval: beyondChance(pairs, alphaFor(units), options) },
    { metric: "human_judge_gap", judge, interval: gap },
  ];
}

function meanShare(rows: object[], options: IntervalOptions): Interval {
  return meanInterval(rows, { ...options, value: "value", range: [0, 1] });
}

/** The share of a unit's pairs of raters who agree, averaged over units. */
function pairwiseAgreement(rated: Rated[], options: IntervalOptions): Interval {
  const rows = rated.map(({ cluster, labels }) => {
    const given = labels.filter((label) => label !== undefined);
    const pairs = given.flatMap((label, index) => given.slice(index + 1).map((other) => label === other));
    return { cluster, value: pairs.filter(Boolean).length / pairs.length };
  });
  return meanShare(rows, options);
}

type Coefficient = Pick<AgreementOptions, "statistic" | "metric">;

const KAPPA: Coefficient = { statistic: "cohen" };

function alphaFor([first]: Unit[]): Coefficient {
  return { statistic: "krippendorff", ...(first?.verdict.range && { metric: "interval" }) };
}

/** A unit's labels go in as its first, its second and so on. Alpha does not depend on who gave them. */
export function beyondChance(rated: Rated[], coefficient: Coefficient, options: IntervalOptions): Interval {
  const width = rated.reduce((most, { labels }) => Math.max(most, labels.length), 2);
  const raters = Array.from({ length: width }, (_, position) => String(position));
  const rows = rated.map(({ cluster, labels }) => ({ cluster, ...labels }));
  return agreementInterval(rows, { ...options, ...coefficient, raters });
}
