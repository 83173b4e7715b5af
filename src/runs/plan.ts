import type { EpisodeId, Plan } from "./format.js";
import { canonicalJson, compareText, hashOf } from "./hash.js";

export type PlannedEpisode = EpisodeId & { scorers: string[] };

export function episodeKey({ item, tutor, judge, condition, repeat }: EpisodeId): string {
  return JSON.stringify([item, tutor, judge, repeat, Object.entries(condition).sort()]);
}

/** The episodes of some plans by key, item by item, so that neighbours share a prompt prefix. */
export function plannedEpisodes(plans: readonly Plan[]): Map<string, PlannedEpisode> {
  const episodes = new Map<string, PlannedEpisode>();
  for (const plan of plans) {
    for (const episode of episodesOf(plan)) {
      const key = episodeKey(episode);
      const earlier = episodes.get(key);
      episodes.set(key, earlier ? { ...earlier, scorers: union(earlier.scorers, episode.scorers) } : episode);
    }
  }
  return episodes;
}

function* episodesOf({ items, tutors, judges, conditions, repeats, scorers }: Plan): Generator<PlannedEpisode> {
  for (const item of items) {
    for (const tutor of tutors) {
      for (const condition of conditions) {
        for (let repeat = 0; repeat < repeats; repeat++) {
          for (const judge of judges.length > 0 ? judges : [null]) {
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
