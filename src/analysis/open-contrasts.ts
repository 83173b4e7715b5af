import { InputError } from "../support/errors.js";
import { listOf, type OneOrMore } from "../support/validate.js";
import { nameSide, type Pairing, type PairingOptions, pairingsOf } from "./pairs.js";
import type { Question, ResolvedSource } from "./question.js";
import { checkMetricNames, noRowsError, type OpenResults, openResults } from "./results.js";
import type { Scale } from "./scores.js";

/** Some results, and the contrasts that they allow, one metric at a time. */
export type Contrasts = OpenResults & { byMetric: Iterable<{ scale: Scale; pairings: Pairing[] }> };

/** Opens results for contrasts. Reading them throws an `InputError` for an unknown `versus`, or only unlike judges. */
export async function openContrasts(
  given: OneOrMore<ResolvedSource>,
  options: PairingOptions & Question,
): Promise<Contrasts> {
  const question = { ...options, detail: options.detail ?? false, gaps: true };
  const results = await openResults(given, question);
  const { sources, metrics, codes } = results;
  checkMetricNames(
    results,
    question,
    metrics.map(({ scale }) => scale.name),
  );
  const tutors = sources.flatMap(({ cells }) => cells.map(({ about }) => about.tutor));
  const pairing = { ...options, ...(options.versus && { versus: fullName(options.versus, tutors) }) };
  function* byMetric(): Generator<{ scale: Scale; pairings: Pairing[] }> {
    const sides = new Set<string>();
    const judges = new Set<string | undefined>();
    let [count, crossesSources] = [0, false];
    const sourceOf = sources.flatMap(({ cells }, at) => cells.map(() => at));
    for (const { scale, groups } of metrics) {
      const all = groups();
      const pairings = all.flatMap((series) => pairingsOf(series, codes, pairing));
      for (const series of all.flat()) {
        sides.add(series.about.tutor);
        judges.add(series.about.judge);
        if (Object.keys(series.condition).length > 0)
          sides.add(nameSide("conditions", series, { ...series, condition: {} }));
      }
      count += pairings.length;
      crossesSources ||= pairings.some(({ a, b }) => sourceOf[a.position] !== sourceOf[b.position]);
      yield { scale, pairings };
    }
    if (sides.size === 0 && (listOf(options.metric) || options.where || options.versus))
      throw noRowsError(results, question);
    if (pairing.versus !== undefined && count === 0 && !sides.has(pairing.versus)) {
      throw new InputError(`\`versus\` is "${options.versus}"; give one of: ${[...sides].join("; ")}`);
    }
    if (
      sources.length > 1 &&
      !crossesSources &&
      judges.size > new Set(sources[0]?.cells.map(({ about }) => about.judge)).size
    ) {
      const named = [...judges].map((judge) => judge ?? "no judge").join("; ");
      const remedy = "A difference could be the judges' own, so `rejudge` one run with the other's judge";
      throw new InputError(`these results have different judges (${named}). ${remedy}`);
    }
  }
  return { ...results, byMetric: byMetric() };
}

/** Tables print a long name without its provider and owner, so that form will do where it fits one tutor. */
function fullName(name: string, tutors: string[]): string {
  const fitting = new Set(tutors.filter((tutor) => tutor.endsWith(`:${name}`) || tutor.endsWith(`/${name}`)));
  return fitting.size === 1 && !tutors.includes(name) ? ([...fitting][0] as string) : name;
}
