import { parentPort } from "node:worker_threads";
import { type Expression as Boxed, ComputeEngine, isNumber } from "@cortex-js/compute-engine";
import type { Question } from "./engine.js";
import { exactValue } from "./exact.js";
import type { Expression } from "./expression.js";
import { type AnswerVerdict, verdictOf } from "./verdict.js";

const DIGITS = 100;
const DIGITS_TO_AGREE = 70;

// The library's own isIdenticallyEqual samples at random and takes 1.41421356237309 for the square root of 2.
const engine = new ComputeEngine({ precision: DIGITS, tolerance: 0 });

parentPort?.on("message", (question: Question) => {
  parentPort?.postMessage("started");
  parentPort?.postMessage(decide(question));
});

function decide(question: Question): AnswerVerdict {
  try {
    const points = question.map(([left, right]) => compareAt(box(left), box(right)));
    // ln(x²) is 2 ln x wherever both are real.
    const real = points.filter((point) => point.real);
    return verdictOf((real.length > 0 ? real : points).every((point) => point.same));
  } catch {
    // The library throws on reaching its own limits of size and depth.
    return "undecided";
  }
}

function compareAt(left: Boxed, right: Boxed): { same: boolean; real: boolean } {
  const values = [left.N(), right.N()];
  const real = values.every((value) => isNumber(value) && value.im === 0 && value.isFinite === true);
  const difference = engine.box(["Subtract", left, right]).evaluate();
  if (isNumber(difference) && difference.isExact) return { same: difference.isSame(0), real };
  const [scale = engine.One] = values.some((value) => value.isSame(0)) ? [] : values;
  const error = engine.box(["Abs", ["Divide", difference.N(), scale]]).N();
  return { same: error.re < 10 ** -DIGITS_TO_AGREE, real };
}

function box(expression: Expression): Boxed {
  if (typeof expression === "string") return engine.box(expression);
  const exact = exactValue(expression);
  if (exact) return engine.box(["Rational", { num: String(exact.top) }, { num: String(exact.bottom) }]);
  if (!Array.isArray(expression)) return engine.box(expression);
  const [head, ...operands] = expression;
  return head === "Latex" ? engine.parse(String(operands[0])) : engine.function(head, operands.map(box));
}
