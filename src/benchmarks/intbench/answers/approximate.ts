import type { Expression } from "./expression.js";

/** Thousands of times the rounding error of one step. */
const NOISE = 1e-12;

const CONSTANTS: Record<string, number> = { Pi: Math.PI, ExponentialE: Math.E, PositiveInfinity: Infinity };
const OPERATIONS: Record<string, (...operands: number[]) => number> = {
  Add: (...terms) => terms.reduce((sum, term) => sum + term),
  Negate: (x) => -x,
  Multiply: (x, y) => x * y,
  Divide: (x, y) => (y === 0 ? Number.NaN : x / y),
  Power: (x, y) => x ** y,
  Root: (x, degree) => x ** (1 / degree),
  Log: (x, base = 10) => Math.log(x) / Math.log(base),
  Factorial: (x) => (x > 171 ? Infinity : Number.NaN),
  Cot: (x) => 1 / Math.tan(x),
  Sec: (x) => 1 / Math.cos(x),
  Csc: (x) => 1 / Math.sin(x),
  Sin: Math.sin,
  Cos: Math.cos,
  Tan: Math.tan,
  Ln: Math.log,
  Exp: Math.exp,
  Abs: Math.abs,
};

/** The real value in floating point, each step passed through `disturb`. NaN if it cannot be found so. */
export function approximate(expression: Expression, disturb = (value: number): number => value): number {
  if (typeof expression === "string") return disturb(CONSTANTS[expression] ?? Number.NaN);
  if (!Array.isArray(expression)) return disturb(Number(expression.num));
  const [head, ...operands] = expression;
  const values = operands.map((operand) => approximate(operand, disturb));
  const value = OPERATIONS[head]?.(...values) ?? Number.NaN;
  // A later step may undo an overflow or an underflow, so only steps that keep a number huge may follow one.
  const staysHuge = head === "Negate" || head === "Factorial" || (head === "Power" && values.every((x) => x >= 2));
  const overflowed = !values.every(Number.isFinite) && !staysHuge;
  const underflowed = Math.abs(value) < 1e-300 && head !== "Add" && !values.includes(0);
  return overflowed || underflowed ? Number.NaN : disturb(value);
}

/** Whether two values are further apart than rounding can explain, as judged by disturbing every step. */
export function clearlyDifferent(left: Expression, right: Expression): boolean {
  const [one, other] = [approximate(left), approximate(right)];
  if (!Number.isFinite(one) || !Number.isFinite(other)) {
    return Math.min(Math.abs(one), Math.abs(other)) < 1e300 || one * other < 0;
  }
  let step = 0;
  const disturb = (value: number): number => value * (1 + NOISE * Math.sin((++step) ** 2));
  const drift = (): number =>
    Math.abs(approximate(left, disturb) - one) + Math.abs(approximate(right, disturb) - other);
  return Math.abs(one - other) > drift() + drift() + NOISE * Math.abs(one);
}
