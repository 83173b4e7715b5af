/** A rectangle in pixels, with y growing downwards. */
type Box = { left: number; top: number; width: number; height: number };

/** A dot, the size of the label that it needs, and whether intervals run out from it. */
type Labelled = { x: number; y: number; width: number; height: number; hasBars?: boolean };

/** A label's box, the point of it that is nearest to its dot, and whether that is so far as to need a line. */
type PlacedLabel = Box & { anchor: { x: number; y: number }; isFar: boolean };

const NEAR = 6;
// A label stays further from other dots than from its own.
const CLEAR = 9;
const STEP = 6;
// Beside the dot first, then above and below, then the diagonals. Those come first where intervals are in the way.
// biome-ignore format: a table
const DIRECTIONS = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]] as const;

/**
 * Puts each label as near to its dot as it can go inside the plot without covering a dot or another label. Undefined
 * if the plot is too small for that, or if a label would be `reach` pixels or more from its dot.
 */
export function placeLabels(
  dots: readonly Labelled[],
  plot: { width: number; height: number; reach?: number },
): PlacedLabel[] | undefined {
  const placed: PlacedLabel[] = [];
  const leaders: Box[] = [];
  for (const dot of dots) {
    const others = dots.filter((other) => other !== dot);
    const taken = [
      ...placed,
      ...others.map(({ x, y }) => ({ left: x - CLEAR, top: y - CLEAR, width: 2 * CLEAR, height: 2 * CLEAR })),
    ];
    const isFree = (box: Box): boolean =>
      box.left >= 1 &&
      box.top >= 0 &&
      box.left + box.width <= plot.width &&
      box.top + box.height <= plot.height &&
      !taken.some((other) => overlaps(box, other));
    // Names are few, and can keep clear of each other's lines. Numbers must find a place whatever it takes.
    const isClear = (label: PlacedLabel): boolean =>
      isFree(label) &&
      (plot.reach === undefined ||
        (!leaders.some((part) => overlaps(label, part)) &&
          !leaderOf(dot, label).some((part) => placed.some((other) => overlaps(part, other)))));
    const label = nearestFree(dot, isClear, plot.reach ?? Math.max(plot.width, plot.height));
    if (!label) return undefined;
    placed.push(label);
    leaders.push(...leaderOf(dot, label));
  }
  return placed;
}

/** The line from a dot to its label, as a row of specks. */
function leaderOf({ x, y }: Labelled, { anchor }: PlacedLabel): Box[] {
  return [0.25, 0.5, 0.75].map((part) => ({
    left: x + (anchor.x - x) * part,
    top: y + (anchor.y - y) * part,
    width: 1,
    height: 1,
  }));
}

function nearestFree(
  dot: Labelled,
  isFree: (label: PlacedLabel) => boolean,
  furthest: number,
): PlacedLabel | undefined {
  const { x, y, width, height } = dot;
  for (let gap = NEAR; gap < furthest; gap += gap === NEAR ? 2 * STEP : STEP) {
    for (const [across, down] of dot.hasBars ? DIRECTIONS.toReversed() : DIRECTIONS) {
      const reach = gap / Math.hypot(across, down);
      const anchor = { x: x + across * reach, y: y + down * reach };
      const [left, top] = [anchor.x + ((across - 1) * width) / 2, anchor.y + ((down - 1) * height) / 2];
      const label = { left, top, width, height, anchor, isFar: gap > NEAR };
      if (isFree(label)) return label;
    }
  }
  return undefined;
}

/** Whether two boxes share any area. */
export function overlaps(a: Box, b: Box): boolean {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

/** The centres of labels in a column `room` pixels tall: near the `wanted` ones, in their order, and not overlapping. */
export function spreadLabels(wanted: readonly number[], heights: readonly number[], room: number): number[] {
  const at = (values: readonly number[], label: number): number => values[label] as number;
  const order = [...wanted.keys()].sort((a, b) => at(wanted, a) - at(wanted, b));
  // Labels that touch move as one block, which is centred on what they name.
  const blocks: { members: number[]; top: number; height: number }[] = [];
  for (const label of order) {
    let members = [label];
    for (;;) {
      const height = members.reduce((sum, one) => sum + at(heights, one), 0);
      const centre = members.reduce((sum, one) => sum + at(wanted, one), 0) / members.length;
      const top = Math.max(0, Math.min(centre - height / 2, room - height));
      const above = blocks.at(-1);
      if (!above || above.top + above.height <= top) {
        blocks.push({ members, top, height });
        break;
      }
      members = [...above.members, ...members];
      blocks.pop();
    }
  }
  const centres = [...wanted];
  for (let { members, top } of blocks)
    for (const label of members) {
      centres[label] = top + at(heights, label) / 2;
      top += at(heights, label);
    }
  return centres;
}
