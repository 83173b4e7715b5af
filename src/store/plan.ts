import { type Condition, conditionOf, type Plan, type Row } from "../definition/run.js";
import { groupBy } from "../support/collections.js";
import { canonicalJson, compareText, hashOf } from "../support/hash.js";
import type { EpisodeId } from "./files.js";

/**
 * Up to this many strata, each one's share of a sample is rounded to the nearest item. With more, that would leave out
 * all the small ones, so shares are rounded at random.
 */
const FEW_STRATA = 12;

export type PlannedEpisode = EpisodeId & { scorers: string[] };

export function episodeKey({ item, tutor, judge, condition, repeat }: EpisodeId): string {
  return JSON.stringify([item, tutor, judge, repeat, Object.entries(condition).sort()]);
}

/** Values by episode. It makes no key for each, which a `Map` by `episodeKey` would have to hash and to hold. */
export class EpisodeMap<Value> {
  /** By tutor and repeat: the values of each judge and condition, with one of its episodes. */
  private readonly lists = new Map<string, { episode: EpisodeId; byItem: Map<string, Value> }[]>();

  get(episode: EpisodeId): Value | undefined {
    return this.byItem(episode).get(episode.item);
  }

  set(episode: EpisodeId, value: Value): void {
    this.byItem(episode).set(episode.item, value);
  }

  delete(episode: EpisodeId): void {
    this.byItem(episode).delete(episode.item);
  }

  values(): Value[] {
    return [...this.lists.values()].flat().flatMap(({ byItem }) => [...byItem.values()]);
  }

  private byItem(episode: EpisodeId): Map<string, Value> {
    // A key that is already a string needs no new hash.
    const key = episode.repeat === 0 ? episode.tutor : `${episode.tutor}\n${episode.repeat}`;
    const list = this.lists.get(key) ?? [];
    for (const other of list) if (differOnlyInItem(other.episode, episode)) return other.byItem;
    const byItem = new Map<string, Value>();
    this.lists.set(key, [...list, { episode, byItem }]);
    return byItem;
  }
}

function differOnlyInItem(one: EpisodeId, other: EpisodeId): boolean {
  if (one.tutor !== other.tutor || one.judge !== other.judge || one.repeat !== other.repeat) return false;
  for (const name in one.condition) if (one.condition[name] !== other.condition[name]) return false;
  for (const name in other.condition) if (one.condition[name] !== other.condition[name]) return false;
  return true;
}

/** The episode that a row is about, given the columns of its run's conditions. */
export function episodeOf(row: Row, conditionKeys: readonly string[]): EpisodeId {
  const { item, tutor, judge, repeat } = row;
  return { item, tutor, judge, condition: conditionOf(row, conditionKeys), repeat };
}

/**
 * Each episode of some plans once, with the scorers of all the plans that have it, in the order of a run's rows. With
 * `requested`, only those that are also in one of these plans come. An episode with a judge replaces the same without.
 */
export function* episodesIn(plans: readonly Plan[], requested?: readonly Plan[]): Generator<PlannedEpisode> {
  for (const { plan, episodesOf } of partsOf(plans, requested)) {
    for (const item of itemsOf(plan)) for (const episode of episodesOf(item)) yield episode;
  }
}

/** The same episodes in the order of `items`. All of an item's come together, so neighbours share a prompt prefix. */
export function* episodesByItem(
  items: readonly string[],
  plans: readonly Plan[],
  requested: readonly Plan[],
): Generator<PlannedEpisode> {
  const parts = partsOf(plans, requested);
  for (const item of items) {
    for (const { plan, episodesOf } of parts) {
      if (itemsOf(plan).has(item)) for (const episode of episodesOf(item)) yield episode;
    }
  }
}

/** Tells whether some plan has this episode with a judge. */
export function isJudgedIn(plans: readonly Plan[]): (episode: EpisodeId) => boolean {
  const judging = plans.filter(({ judges }) => judges.length > 0).map(holderOf);
  return (episode) => judging.some(({ plays }) => plays(episode));
}

/** What one plan adds to those before it. */
type Part = { plan: Plan; episodesOf(item: string): PlannedEpisode[] };

function partsOf(plans: readonly Plan[], requested: readonly Plan[] | undefined): Part[] {
  const holders = plans.map(holderOf);
  const isJudged = isJudgedIn(plans);
  return plans.map((plan, position) => {
    const requests = requested?.includes(plan) ? undefined : requested?.map(holderOf);
    const others = holders.filter((holder, index) => index !== position && holder.overlaps(plan));
    const earlier = new Set(holders.slice(0, position));
    const combinations = [...combinationsOf(plan)];
    function episodesOf(item: string): PlannedEpisode[] {
      const episodes: PlannedEpisode[] = [];
      for (const { tutor, judge, condition, repeat, scorers } of combinations) {
        const episode = { item, tutor, judge, condition, repeat, scorers };
        if ((requests && !requests.some(({ has }) => has(episode))) || (judge === null && isJudged(episode))) continue;
        const sharing = others.filter(({ has }) => has(episode));
        if (sharing.some((holder) => earlier.has(holder))) continue;
        if (sharing.length > 0) episode.scorers = [...new Set([plan, ...sharing].flatMap((own) => own.scorers))];
        episodes.push(episode);
      }
      return episodes;
    }
    return { plan, episodesOf };
  });
}

const itemSets = new WeakMap<readonly string[], ReadonlySet<string>>();

/** A plan's items as a set, which is made once. */
export function itemsOf({ items }: Plan): ReadonlySet<string> {
  if (!itemSets.has(items)) itemSets.set(items, new Set(items));
  return itemSets.get(items) as ReadonlySet<string>;
}

/** The distinct items of some plans. */
export function plannedItems(plans: readonly Plan[] = []): ReadonlySet<string> {
  const [only] = plans;
  return only && plans.length === 1 ? itemsOf(only) : new Set(plans.flatMap(({ items }) => items));
}

/** `plays` is `has` under any judge. */
type Holder = Record<"has" | "plays", (episode: EpisodeId) => boolean> & {
  scorers: string[];
  overlaps(plan: Plan): boolean;
};

function holderOf(plan: Plan): Holder {
  const { tutors, judges, repeats, scorers } = plan;
  const conditions = new Set(plan.conditions.map(conditionKey));
  const plays = ({ item, tutor, condition, repeat }: EpisodeId): boolean =>
    repeat < repeats && tutors.includes(tutor) && itemsOf(plan).has(item) && conditions.has(conditionKey(condition));
  return {
    scorers,
    overlaps: (other) => other.tutors.some((tutor) => tutors.includes(tutor)),
    plays,
    has: (episode) => (episode.judge === null ? judges.length === 0 : judges.includes(episode.judge)) && plays(episode),
  };
}

const conditionKey = (condition: Condition): string => JSON.stringify(Object.entries(condition).sort());

function* combinationsOf(plan: Plan): Generator<Omit<PlannedEpisode, "item">> {
  const { tutors, judges, conditions, repeats, scorers } = plan;
  const distinct = union(conditions);
  for (const tutor of new Set(tutors)) {
    for (const condition of distinct) {
      for (let repeat = 0; repeat < repeats; repeat++) {
        for (const judge of judges.length > 0 ? new Set(judges) : [null]) {
          yield { tutor, judge, condition, repeat, scorers };
        }
      }
    }
  }
}

/** The distinct values of some lists, in the order first seen. */
export function union<Value>(...lists: readonly (readonly Value[])[]): Value[] {
  return [...new Map(lists.flat().map((value) => [canonicalJson(value), value])).values()];
}

export type Sampling<Item> = { seed: number; stratumOf: (item: Item) => string; fewStrata?: number };

/**
 * A seeded shuffle of which every beginning is a random sample, with each stratum in proportion. It does not depend on
 * the order that the items come in.
 */
export function stratifiedOrder<Item extends { id: string }>(
  items: readonly Item[],
  { seed, stratumOf, fewStrata = FEW_STRATA }: Sampling<Item>,
): Item[] {
  const drawOf = (at: number): string => hashOf([seed, items[at]?.id]);
  // Numbers sort faster than hashes, and take less room. The rest of the hash settles a tie.
  const draws = new Float64Array(items.length).map((_, at) => Number.parseInt(drawOf(at).slice(0, 13), 16));
  const drawn = Array.from(items.keys()).sort(
    (left, right) => (draws[left] as number) - (draws[right] as number) || compareText(drawOf(left), drawOf(right)),
  );
  const names = items.map(stratumOf);
  const strata = groupBy(drawn, (at) => names[at]);
  const positions = new Float64Array(items.length);
  for (const [stratum, members] of strata) {
    const offset =
      strata.size <= fewStrata ? 0.5 : Number.parseInt(hashOf([seed, [stratum]]).slice(0, 8), 16) / 2 ** 32;
    for (const [rank, at] of members.entries()) positions[at] = (rank + offset) / members.length;
  }
  drawn.sort((left, right) => (positions[left] as number) - (positions[right] as number));
  return drawn.map((at) => items[at] as Item);
}

/** The first `limit` items of `stratifiedOrder`, in their own order. A larger limit keeps the items of a smaller one. */
export function sampleItems<Item extends { id: string }>(
  items: readonly Item[],
  { limit, ...sampling }: Sampling<Item> & { limit: number },
): Item[] {
  const chosen = new Set(stratifiedOrder(items, sampling).slice(0, limit));
  return items.filter((item) => chosen.has(item));
}
