// Which series of a new result stands for which of its base.
import { groupBy } from "../support/collections.js";
import { InputError } from "../support/errors.js";
import type { OpenResults } from "./results.js";
import type { Scale, Series } from "./scores.js";

/** One metric of a tutor, before and after. */
export type Match = {
  scale: Scale;
  base: Series;
  next: Series;
  /** What is different about the base. */
  versus: string;
  /** The episodes that ought to be on both sides, and are on one. */
  lone: number[];
};

/** A series of the base or of the new results, under the tutor and condition that it has there. */
export type Side = { series: Series; scale: Scale; isBase: boolean; labels: Record<string, string | undefined> };

/**
 * Matches the first source's series with the second's, by tutor and condition. Where each side has just one tutor, or
 * one value of a condition, that the other lacks, the new one has replaced the old. Parts of a total, such as one judge
 * of a panel, are left to the total. A recorded tutor is the base of the tutors that were asked at its turns, unless
 * the base has asked tutors too. One source alone gives both sides. Throws an `InputError` if the judges differ.
 */
export function matchSeries(results: OpenResults): { matches: Match[]; unmatched: Side[] } {
  const sides = chooseSides(results);
  const judges = [true, false].map((isBase) => {
    const own = sides.filter((side) => side.isBase === isBase).map(({ series }) => series.about.judge ?? "no judge");
    return [...new Set(own)].sort().join(", ");
  });
  if (judges.every(Boolean) && judges[0] !== judges[1]) {
    const remedy = "A difference could be the judges' own, so `rejudge` one run with the other's judge";
    throw new InputError(`these results have different judges (${judges.join("; ")}). ${remedy}`);
  }
  if (sides.some(isRecorded) && sides.every((side) => isRecorded(side) === side.isBase)) return matchRecorded(sides);
  const keys = [...new Set(sides.flatMap(({ labels }) => Object.keys(labels)))];
  const replaced = new Map(keys.map((key) => [key, replacedValues(sides, key)]));
  const identity = (side: Side): string =>
    measureOf(side) +
    JSON.stringify(keys.map((key) => (replaced.get(key)?.includes(side.labels[key]) ? [] : side.labels[key])));
  const [matches, unmatched]: [Match[], Side[]] = [[], []];
  for (const alike of groupBy(sides, identity).values()) {
    const [base, next] = [alike.find(({ isBase }) => isBase), alike.find(({ isBase }) => !isBase)];
    // People's episodes depend on both participant and item, which a paired interval cannot allow for.
    if (!base || !next || alike.length > 2 || alike.some(({ series }) => series.hasOwnUnit)) {
      unmatched.push(...alike);
      continue;
    }
    const changes = keys
      .filter((key) => base.labels[key] !== next.labels[key] && base.labels[key] !== undefined)
      .map((key) => (key === "tutor" ? base.labels[key] : `${key}=${base.labels[key]}`));
    const lone = [...beyond(next, [base]), ...beyond(base, [next])];
    matches.push({
      scale: next.scale,
      base: base.series,
      next: next.series,
      versus: changes.join(", ") || "base",
      lone,
    });
  }
  return { matches, unmatched };
}

const isRecorded = ({ series }: Side): boolean => series.isRecorded === true;

const measureOf = ({ series, scale }: Side): string =>
  JSON.stringify([scale.name, scale.group, series.slice, series.about.judge]);

/** The episodes of one side that none of the others has. */
function beyond({ series }: Side, others: Side[]): number[] {
  const theirs = new Set(others.flatMap((other) => [...other.series.scope]));
  return [...series.scope].filter((episode) => !theirs.has(episode));
}

/** Recorded turns are the same on both sides, and could never fail. So tutors that were asked stand for their side. */
function chooseSides(results: OpenResults): Side[] {
  const sides = sidesOf(results);
  const asked = sides.filter((side) => !isRecorded(side));
  if (results.sources.length === 1) {
    if (asked.length > 0 && asked.length < sides.length)
      return sides.map((side) => ({ ...side, isBase: isRecorded(side) }));
    throw new InputError(
      "one run is checked only if it has a tutor beside its recorded turns; else name a base and a new result",
    );
  }
  return sides.filter((side) => !isRecorded(side) || !asked.some(({ isBase }) => isBase === side.isBase));
}

/** Each asked tutor and prompt against each recorded tutor. It may have been asked at only a sample of the turns. */
function matchRecorded(sides: Side[]): { matches: Match[]; unmatched: Side[] } {
  const [matches, unmatched]: [Match[], Side[]] = [[], []];
  const nameOf = ({ series, labels }: Side): string =>
    series.modelFree?.ignoresConditions ? series.about.tutor : Object.values(labels).join(" ");
  for (const alike of groupBy(sides, measureOf).values()) {
    const byName = groupBy(alike.filter(isRecorded), nameOf);
    for (const next of alike.filter((side) => !isRecorded(side))) {
      const bases = Array.from(
        byName.values(),
        (own) => own.find(({ labels }) => labels.prompt === next.labels.prompt) ?? (own[0] as Side),
      );
      const lone = beyond(next, bases);
      if (bases.length === 0) unmatched.push(next);
      for (const base of bases)
        matches.push({ scale: next.scale, base: base.series, next: next.series, versus: nameOf(base), lone });
    }
  }
  return { matches, unmatched };
}

/** Such as "my-tutor plain (base)". */
export function nameSeries({ series: { about }, isBase }: Side): string {
  return `${[about.tutor, ...Object.values(about.group)].join(" ")} (${isBase ? "base" : "new"})`;
}

function sidesOf({ sources, metrics }: OpenResults): Side[] {
  const cells = sources.flatMap(({ cells }, at) => cells.map((cell) => ({ ...cell, isBase: at === 0 })));
  const all = metrics.flatMap(({ scale, groups }) =>
    groups()
      .flat()
      .map((own): Side => {
        const { about, condition, isBase } = cells[own.position] as (typeof cells)[number];
        const series = { ...own, about: { ...own.about, tutor: about.tutor, group: { ...about.group, ...own.slice } } };
        return { series, scale, isBase, labels: { tutor: about.tutor, ...condition } };
      }),
  );
  const keysOf = ({ series, scale }: Side): number => Object.keys({ ...series.about.group, ...scale.group }).length;
  return [
    ...groupBy(all, ({ scale, isBase, labels }) => JSON.stringify([scale.name, isBase, labels])).values(),
  ].flatMap((own) => {
    const fewest = own.reduce((least, side) => Math.min(least, keysOf(side)), Infinity);
    return own.filter((side) => keysOf(side) === fewest);
  });
}

/** The value that only the base has and the one that only the new results have, if there is just one of each. */
function replacedValues(sides: Side[], key: string): (string | undefined)[] {
  const lone = [...groupBy(sides, ({ labels }) => labels[key]).values()]
    .filter((own) => own.every(({ isBase }) => isBase === own[0]?.isBase))
    .map(([side]) => side as Side);
  return lone.length === 2 && lone[0]?.isBase !== lone[1]?.isBase ? lone.map(({ labels }) => labels[key]) : [];
}
