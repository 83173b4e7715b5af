import type { Condition, EpisodeId, Plan } from "./format.js";
import { canonicalJson, compareText, hashOf } from "./hash.js";

export type PlannedEpisode = EpisodeId & { scorers: string[] };

export function episodeKey({ item, tutor, judge, condition, repeat }: EpisodeId): string {
  return JSON.stringify([item, tutor, judge, repeat, Object.entries(condition).sort()]);
}

/**
 * Each episode of some plans once, with the scorers of all the plans that have it. They come item by item, so that
 * neighbours share a prompt prefix. With `requested`, only those that are also in one of these plans come.
 */
export function* episodesIn(plans: readonly Plan[], requested?: readonly Plan[]): Generator<PlannedEpisode> {
  const holders = plans.map(holderOf);
  const requests = requested?.map(holderOf);
  for (const [position, plan] of plans.entries()) {
    const others = holders.filter((holder, index) => index !== position && holder.overlaps(plan));
    const earlier = new Set(holders.slice(0, position));
    for (const episode of episodesOf(plan)) {
      if (requests && !requests.some(({ has }) => has(episode))) continue;
      const sharing = others.filter(({ has }) => has(episode));
      if (sharing.length === 0) yield episode;
      else if (!sharing.some((holder) => earlier.has(holder))) {
        yield { ...episode, scorers: [...new Set([plan, ...sharing].flatMap(({ scorers }) => scorers))] };
      }
    }
  }
}

type Holder = { scorers: string[]; has(episode: EpisodeId): boolean; overlaps(plan: Plan): boolean };

function holderOf({ tutors, judges, repeats, scorers, ...plan }: Plan): Holder {
  const items = new Set(plan.items);
  const conditions = new Set(plan.conditions.map(conditionKey));
  return {
    scorers,
    overlaps: (other) => other.tutors.some((tutor) => tutors.includes(tutor)),
    has: ({ item, tutor, judge, condition, repeat }) =>
      repeat < repeats &&
      tutors.includes(tutor) &&
      (judge === null ? judges.length === 0 : judges.includes(judge)) &&
      items.has(item) &&
      conditions.has(conditionKey(condition)),
  };
}

const conditionKey = (condition: Condition): string => JSON.stringify(Object.entries(condition).sort());

function* episodesOf({ items, tutors, judges, conditions, repeats, scorers }: Plan): Generator<PlannedEpisode> {
  const distinct = union(conditions);
  for (const item of new Set(items)) {
    for (const tutor of new Set(tutors)) {
      for (const condition of distinct) {
        for (let repeat = 0; repeat < repeats; repeat++) {
          for (const judge of judges.length > 0 ? new Set(judges) : [null]) {
            yield { item, tutor, judge, condition, repeat, scorers };
          }
        }
      }
    }
  }
}

/** The distinct values of some lists, in the order first seen. */
export function union<Value>(...lists: readonly (readonly Value[])[]): Value[] {
  return [...new Map(lists.flat().map((value) => [canonicalJson(value), value])).values()];
}

/**
 * A seeded sample with each stratum in proportion, in the items' own order. It does not depend on that order, and a
 * larger limit keeps the items of a smaller one, so raising the limit extends a run.
 */
export function sampleItems<Item extends { id: string }>(
  items: readonly Item[],
  { limit, seed, stratumOf }: { limit: number; seed: number; stratumOf: (item: Item) => string },
): Item[] {
  const drawn = items
    .map((item) => ({ item, stratum: stratumOf(item), draw: hashOf([seed, item.id]), rank: 0 }))
    .sort((left, right) => compareText(left.draw, right.draw));
  const sizes = new Map<string, number>();
  for (const entry of drawn) {
    entry.rank = sizes.get(entry.stratum) ?? 0;
    sizes.set(entry.stratum, entry.rank + 1);
  }
  const position = ({ rank, stratum }: (typeof drawn)[number]): number => (rank + 0.5) / (sizes.get(stratum) ?? 1);
  drawn.sort((left, right) => position(left) - position(right));
  const chosen = new Set(drawn.slice(0, limit).map(({ item }) => item));
  return items.filter((item) => chosen.has(item));
}
