/**
 * One rater's share of some episodes, in their order. Those that everyone labels are spread evenly among those that
 * are dealt in turn, so that raters who stop early still overlap.
 */
export function shareOf<Episode>(
  episodes: readonly Episode[],
  { seat, raters, overlap }: { seat: number; raters: number; overlap: number },
): Episode[] {
  // The allowance stops 0.1 * 30 from counting as more than 3.
  const commonAmong = (count: number): number => Math.ceil(count * overlap - 1e-9);
  return episodes.filter(
    (_, index) => commonAmong(index + 1) > commonAmong(index) || (index - commonAmong(index)) % raters === seat,
  );
}
