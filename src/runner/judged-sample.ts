// A run that measures every item, and gives its judge a sample. The judge's estimates are of the whole run only while
// every item has had the same chance of being judged.
import { type Sampling, sampleItems } from "../store/plan.js";
import { InputError } from "../support/errors.js";

type Item = { id: string };

/** The ids of the run's items and of those that its judge was given, and the limit that it keeps. */
type Earlier = { held: ReadonlySet<string>; judged: ReadonlySet<string>; limit: number };

/**
 * The items to judge when `available` joins the run: those that were drawn before, and the same share of the new ones.
 * Undefined if a plain sample of `limit` is as fair. Throws an `InputError` if the limit does not allow that share, or
 * would raise it for only a part of the run.
 */
export function extendJudgedSample(
  available: Item[],
  { held, judged, limit: earlierLimit }: Earlier,
  { limit, ...sampling }: Sampling<Item> & { limit: number },
): Item[] | undefined {
  const added = available.filter(({ id }) => !held.has(id));
  const isWhole = available.length - added.length === held.size;
  const share = judged.size / held.size;
  if (judged.size === 0 || (isWhole && added.length === 0)) return undefined;
  const plain = sampleItems(available, { limit, ...sampling });
  if (isWhole && plain.filter(({ id }) => judged.has(id)).length === judged.size) return undefined;
  const size = Math.round(share * added.length);
  const sampled = `the judge has read ${judged.size} of this run's ${held.size} items`;
  if (size > limit) {
    throw new InputError(
      `${sampled}, and the same share of the new ones is ${size}. Give a \`limit\` of ${size}, or a new \`out\` folder`,
    );
  }
  if (added.length === 0 && share < 1 && limit > earlierLimit) {
    throw new InputError(`${sampled}. To raise the \`limit\` for all of them alike, leave out \`data\``);
  }
  const drawn = new Set(sampleItems(added, { limit: size, ...sampling }));
  return available.filter((item) => judged.has(item.id) || drawn.has(item));
}
