import { clearlyDifferent } from "./approximate.js";
import { askEngine } from "./engine.js";
import { exactValue } from "./exact.js";
import { type Expression, number, substitute, variablesIn } from "./expression.js";
import type { AnswerVerdict } from "./verdict.js";

/** Formulas are compared at fixed points of these sizes. At a negative size, the variables alternate in sign. */
const SIZES = [0.5, 3, 40, -1, -20];

export function sameExpression(left: Expression, right: Expression): AnswerVerdict | Promise<AnswerVerdict> {
  if (spelling(left) === spelling(right)) return "equivalent";
  if ([left, right].some((side) => /^(Negate\()?"PositiveInfinity"\)?$/.test(spelling(side)))) return "different";
  const variables = [...new Set([left, right].flatMap(variablesIn))].sort();
  const open: [Expression, Expression][] = [];
  for (const [point, size] of (variables.length > 0 ? SIZES : [0]).entries()) {
    const valueFor = (variable: string): Expression => coordinate(size, point, variables.indexOf(variable));
    const pair: [Expression, Expression] = [substitute(left, valueFor), substitute(right, valueFor)];
    const [one, other] = pair.map(exactValue);
    if (one && other ? one.top * other.bottom !== other.top * one.bottom : clearlyDifferent(...pair))
      return "different";
    if (!one || !other) open.push(pair);
  }
  return open.length > 0 ? askEngine(open) : "equivalent";
}

/** A fraction near `size` that bears no simple relation to the others. */
function coordinate(size: number, point: number, index: number): Expression {
  const scatter = 1 + ((7919 * (index + 2) ** 3 + 104729 * (point + 1) ** 2) % 9973) / 9973;
  const sign = size < 0 && (index + point) % 2 === 0 && index > 0 ? -1 : 1;
  return ["Divide", number(Math.round(sign * size * scatter * 10007)), number(10007)];
}

/** Text that is the same whatever the order of terms and factors. */
function spelling(expression: Expression): string {
  if (!Array.isArray(expression)) return JSON.stringify(expression);
  const [head, ...operands] = expression;
  const parts = operands.map(spelling);
  return `${head}(${head === "Add" || head === "Multiply" ? parts.sort() : parts})`;
}
