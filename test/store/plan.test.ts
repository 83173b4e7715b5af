import fc from "fast-check";
import { expect, test } from "vitest";
import { EpisodeMap, episodeKey, episodesIn, stratifiedOrder } from "../../src/store/plan.js";
import { canonicalJson, compareText, hashOf, hashOfList } from "../../src/support/hash.js";

const SEEDED = { seed: 1, numRuns: 300 };

test("canonical JSON is what stored keys and hashes were made from", () => {
  const sorting = (_, inner) =>
    inner?.constructor === Object
      ? Object.fromEntries(Object.entries(inner).sort(([left], [right]) => compareText(left, right)))
      : inner;
  const key = fc.oneof(fc.string(), fc.constantFrom("10", "9", "__proto__", "constructor", "toJSON"));
  const values = fc.anything({ key, withDate: true, withMap: true, withNullPrototype: true, withSparseArray: true });
  fc.assert(
    fc.property(values, (value) => canonicalJson(value) === JSON.stringify(value, sorting)),
    SEEDED,
  );
});

test.each([0, 1, 1000, 2001])("a list of %i has the same hash in parts as whole", (length) => {
  const list = Array.from({ length }, (_, at) => at);
  expect(hashOfList(list, String)).toBe(hashOf(list.map(String)));
});

test("an EpisodeMap tells episodes apart as their keys do", () => {
  const name = fc.constantFrom("a", "b");
  const episode = fc.record({
    item: name,
    tutor: name,
    judge: fc.option(name),
    repeat: fc.nat(1),
    condition: fc.dictionary(name, name),
  });
  const agree = (stored, asked): void => {
    const [map, byKey] = [new EpisodeMap(), new Map(stored.map((one, at) => [episodeKey(one), at]))];
    for (const [at, one] of stored.entries()) map.set(one, at);
    for (const one of [...asked, ...stored]) expect(map.get(one)).toBe(byKey.get(episodeKey(one)));
  };
  fc.assert(fc.property(fc.array(episode), fc.array(episode), agree), SEEDED);
});

test("items of one stratum are played in the order of their hashes", () => {
  const items = Array.from({ length: 200 }, (_, at) => ({ id: `q${at}` }));
  const byHash = items.toSorted((left, right) => compareText(hashOf([7, left.id]), hashOf([7, right.id])));
  expect(stratifiedOrder(items, { seed: 7, stratumOf: () => "" })).toEqual(byHash);
});

test("an episode with a judge replaces the same without one", () => {
  const plan = { items: ["a", "b"], tutors: ["t"], judges: [], conditions: [{}], repeats: 1, scorers: ["free"] };
  const judged = { ...plan, items: ["b"], judges: ["j"], scorers: ["free", "judge"] };
  expect(Array.from(episodesIn([plan, judged]), ({ item, judge }) => [item, judge])).toEqual([
    ["a", null],
    ["b", "j"],
  ]);
});
