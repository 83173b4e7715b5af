import { approximate } from "./approximate.js";
import { VARIABLE_PREFIX } from "./expression.js";
import type { Scalar, Sequence, Value } from "./value.js";

const INFINITY: Scalar = { kind: "scalar", expression: "PositiveInfinity" };
const MINUS_INFINITY: Scalar = { kind: "scalar", expression: ["Negate", "PositiveInfinity"] };
export const REAL_LINE: Sequence = interval("()", MINUS_INFINITY, INFINITY);

/** An inequality in one variable, as the range that it describes. */
export function parseInequality(sides: Value[], marks: string[]): Value | undefined {
  const names = sides.map((side) =>
    side.kind === "scalar" && typeof side.expression === "string" ? side.expression : "",
  );
  const at = sides.length === 2 && names[0]?.startsWith(VARIABLE_PREFIX) && names[1] !== `${VARIABLE_PREFIX}x` ? 0 : 1;
  if (sides.length > 3 || !names[at]?.startsWith(VARIABLE_PREFIX)) return undefined;
  const name = names[at].slice(VARIABLE_PREFIX.length);
  if (marks.join() === "\\ne")
    return { kind: "named", name, value: without(REAL_LINE, sides.toSpliced(at, 1)) as Value };
  const direction = marks[0]?.[0] ?? "";
  if (!/[<>]/.test(direction) || !marks.every((mark) => mark.startsWith(direction))) return undefined;
  const step = direction === "<" ? 1 : -1;
  const isClosed = (end: number): boolean => marks[Math.min(at, end)]?.endsWith("=") ?? false;
  const brackets = (isClosed(at - step) ? "[" : "(") + (isClosed(at + step) ? "]" : ")");
  return {
    kind: "named",
    name,
    value: interval(brackets, sides[at - step] ?? MINUS_INFINITY, sides[at + step] ?? INFINITY),
  };
}

/** "x > 1 and x < 2" as one interval; undefined for anything but a lower and an upper bound. */
export function intersection(ranges: Value[]): Value | undefined {
  const rays = ranges.filter((range) => range.kind === "sequence");
  const above = rays.find(({ items }) => items[1] === INFINITY);
  const below = rays.find(({ items }) => items[0] === MINUS_INFINITY);
  if (ranges.length !== 2 || !above?.brackets || !below?.brackets) return undefined;
  return interval(`${above.brackets[0]}${below.brackets[1]}`, above.items[0] as Value, below.items[1] as Value);
}

function interval(brackets: string, low: Value, high: Value): Sequence {
  return { kind: "sequence", brackets, items: [low, high] };
}

export function union(pieces: Value[]): Value {
  return { kind: "union", items: pieces.flatMap((piece) => (piece.kind === "union" ? piece.items : [piece])) };
}

/** An interval less some points inside it, as a union of intervals. */
export function without(range: Value, points: Value[]): Value | undefined {
  if (range.kind !== "sequence" || !range.brackets) return undefined;
  const size = (value?: Value): number => (value?.kind === "scalar" ? approximate(value.expression) : Number.NaN);
  const [low, high] = range.items as [Value, Value];
  if (range !== REAL_LINE && !points.every((point) => size(low) < size(point) && size(point) < size(high)))
    return undefined;
  const starts = [low, ...points.toSorted((left, right) => size(left) - size(right))];
  const [open = "", close = ""] = range.brackets;
  return union(
    starts.map((start, index) =>
      interval((index === 0 ? open : "(") + (index === points.length ? close : ")"), start, starts[index + 1] ?? high),
    ),
  );
}
