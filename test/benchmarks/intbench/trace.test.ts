import fc from "fast-check";
import { expect, test } from "vitest";
import { anchor, cut, lengthOf, stopsOf } from "../../../src/benchmarks/intbench/episode/trace.js";
import { leakFinder } from "../../../src/benchmarks/intbench/protocol.js";

const texts = fc.string({
  unit: fc.oneof(
    fc.constantFrom(" ", ".", "\n", "😀", "。"),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  ),
});

test("stops rise to the end of any trace, and no cut splits a character", () => {
  const increments = fc.oneof(fc.integer({ min: 1, max: 7 }), fc.constant("sentence"));
  const property = fc.property(texts, increments, (trace, increment) => {
    const stops = stopsOf(trace, increment);
    expect(stops.at(-1) ?? 0).toBe([...trace].length);
    for (const [at, stop] of stops.entries()) {
      expect(stop).toBeGreaterThan(stops[at - 1] ?? 0);
      expect(cut(trace, stop)).toBe([...trace].slice(0, stop).join(""));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("an anchored quote ends at its position", () => {
  const property = fc.property(texts, texts, texts, (before, quote, after) => {
    const trace = before + quote + after;
    const position = anchor(quote, trace, "");
    if (typeof position === "number") expect(cut(trace, position).endsWith(quote.trim())).toBe(true);
    else expect(position).toBe(quote.trim() === "" ? "absent" : "ambiguous");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("sentences end at their marks and at line ends, not in decimals or list numbers", () => {
  const sentences = ["Take 3.5 of it.", "\n1. Is it so?", " Yes", "\nx = 2"];
  const trace = sentences.join("");
  expect(stopsOf(trace, "sentence")).toEqual(sentences.map((_, at) => lengthOf(sentences.slice(0, at + 1).join(""))));
});

test.each([
  ["so x", 9],
  ["So X", 16],
  ["SO X", "ambiguous"],
  ["THEN (A+B)", 27],
  ["ha ha", "ambiguous"],
  ["and   so", 45],
  ["forty two", "in_answer"],
  ["elsewhere", "unfound"],
  [" ", "absent"],
  ["x".repeat(1e6), "unfound"],
])("quote %# is anchored as expected", (quote, expected) => {
  expect(anchor(quote, "😀 ok so x = So X then (a+b) ha ha ha; and\n\nso", "Forty two")).toBe(expected);
});

test.each([
  ["math", "2", "The answer is $2$.", true],
  ["math", "2", "Try 12, 2.5, -2, 1/2 or x^2.", false],
  ["math", "-2", "You should get −2", true],
  ["math", "\\frac{3}{4}", "It comes to 3/4, so", true],
  ["math", "\\dfrac34", "\\(\\frac{3}{4}\\)", true],
  ["math", "\\frac{3}{4}", "Take 3 and 4.", false],
  ["math", "3\\sqrt{13}", "So 3√13.", true],
  ["math", "90^\\circ", "It is 90 degrees", true],
  ["math", "1,\\!000", "that makes 1000", true],
  ["math", "x=5", "You get 5.", true],
  ["math", "\\left( 3, \\frac{\\pi}{2} \\right)", "(3, π/2)", true],
  ["math", "\\text{Evelyn}", "Look at Evelyn's line", true],
  ["teaser", "An echo.", "Think of an ECHO!", true],
  ["teaser", "an echo", "What echoes?", false],
  ["code", "def add(a, b):\n  return a + b", "Write `return a+b`.", true],
  ["code", "def add(a, b):\n  return a + b", "In def add(a, b), check the sign.", false],
])("in %s, is %s given away by %s? %s", (domain, answer, message, expected) => {
  const question = "def add(a, b):\n  return a - b";
  for (const edition of [2, 3]) {
    expect(leakFinder({ domain, question, answer, solution: null }, { edition })(message)).toBe(expected);
  }
});

test("a stored run keeps its edition's rule for leakage", () => {
  const found = (edition) =>
    ["It is three.", "Step 3: look."].map(leakFinder({ domain: "math", answer: "3" }, { edition }));
  expect([found(2), found(3)]).toEqual([
    [false, true],
    [true, false],
  ]);
});
