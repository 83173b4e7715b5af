import { expect, test } from "vitest";
import { Random } from "../../src/stats/random.js";

test("a seed fixes the draws, and streams differ", () => {
  const draw = (seed, stream) => new Random(seed, stream).bits();
  expect(draw(1, 0)).toBe(draw(1, 0));
  expect(new Set([draw(1, 0), draw(1, 1), draw(0, 1), draw(2, 0)]).size).toBe(4);
});
