import { describe, expect, test } from "vitest";
import {
  agreementInterval,
  classificationInterval,
  classificationScores,
  cohenKappa,
  fleissKappa,
  krippendorffAlpha,
  Random,
} from "../../src/stats/index.js";
import { build, mean, width } from "./helpers.js";

const kappa = { statistic: "cohen", raters: ["a", "b"], resamples: 400 };

describe("agreement", () => {
  test("matches values worked by hand", () => {
    const ratings = [
      [1, 1],
      [1, 1],
      [1, 0],
      [0, 0],
      [0, null],
    ];
    expect(cohenKappa(ratings)).toBeCloseTo(1 / 2, 12);
    expect(fleissKappa(ratings)).toBeCloseTo(7 / 15, 12);
    expect(krippendorffAlpha(ratings)).toBeCloseTo(8 / 15, 12);
  });

  test("numbers as text, and ordered words, are the same ratings", () => {
    const numbers = [
      [1, 2, null],
      [2, 2, 10],
      [10, 10, 2],
      [1, 1, 1],
    ];
    const written = (names) => numbers.map((unit) => unit.map((rating) => names[rating] ?? ""));
    const alpha = krippendorffAlpha(numbers, { metric: "ordinal" });
    expect(krippendorffAlpha(written({ 1: "1.0", 2: " 2", 10: "10" }), { metric: "ordinal" })).toBe(alpha);
    const words = written({ 1: "low", 2: "middle", 10: "high" });
    expect(krippendorffAlpha(words, { metric: "ordinal", categories: ["low", "middle", "high"] })).toBe(alpha);
    expect(() => krippendorffAlpha(words, { metric: "ordinal" })).toThrow(/Unit 1, rater 1: "low" is not a number/);
  });

  test("is refused, or null, where it is undefined", () => {
    expect(() => krippendorffAlpha([[1, null]])).toThrow(/at least one unit with two ratings/);
    expect(() => cohenKappa([[1, 1]])).toThrow(/all the ratings are equal/);
    expect(() => cohenKappa([[1, 1, 2]])).toThrow(/needs 2 raters/);
    expect(() => krippendorffAlpha([[1, 2]], { metric: "circular" })).toThrow(/one of nominal, ordinal, interval/);
    expect(agreementInterval([{ a: 1, b: 1 }, { a: 1 }], kappa)).toMatchObject({ estimate: null, n: 1, missing: 1 });
  });

  test.each(["cohen", "fleiss", "krippendorff"])("perfect %s agreement leaves doubt, more so if rare", (statistic) => {
    const lowerWith = (positives) => {
      const rows = build(40, (index) => ({ a: index < positives, b: index < positives }));
      return agreementInterval(rows, { ...kappa, statistic }).lower;
    };
    expect(lowerWith(20)).toBeLessThan(0.85);
    expect(lowerWith(2)).toBeLessThan(0.5);
  });

  test("the interval covers, and copies within a cluster add nothing", () => {
    const random = new Random(1);
    const draw = () =>
      build(40, (lesson) => {
        const a = random.uniform() < 0.2;
        return { lesson, a, b: random.uniform() < 0.6 ? a : random.uniform() < 0.2 };
      });
    const intervals = build(300, (seed) => agreementInterval(draw(), { ...kappa, seed }));
    expect(mean(intervals.map(({ lower, upper }) => Number(lower <= 0.6 && upper >= 0.6)))).toBeGreaterThan(0.93);
    const [rows, options] = [draw(), { ...kappa, cluster: "lesson" }];
    expect(width(agreementInterval([...rows, ...rows], options))).toBeCloseTo(
      width(agreementInterval(rows, options)),
      10,
    );
  });
});

describe("classification", () => {
  const columns = { truth: "truth", predicted: "predicted" };
  const rows = [
    ...build(60, (index) => ({ truth: index % 3, predicted: index % 4 ? index % 3 : 0 })),
    { truth: "unseen", predicted: null },
  ];

  test("each interval surrounds the score of the same name", () => {
    const scores = classificationScores(rows, columns);
    expect(scores).toMatchObject({ n: 60, missing: 1, accuracy: 50 / 60 });
    expect(Object.keys(scores.perClass)).toEqual(["0", "1", "2"]);
    for (const metric of ["precision", "recall", "f1"]) {
      for (const choice of [{ positive: 0 }, { average: "macro" }, { average: "micro" }, { average: "weighted" }]) {
        const interval = classificationInterval(rows, { ...columns, metric, resamples: 200, ...choice });
        expect(interval.estimate).toBeCloseTo((scores[choice.average] ?? scores.perClass[0])[metric], 12);
        expect(interval).toMatchObject({ n: 60, missing: 1 });
        expect(width(interval)).toBeGreaterThan(0.1);
      }
    }
  });

  test("a class seen twice leaves its own score and the macro average open", () => {
    const perfect = build(200, (index) => ({ truth: index < 2, predicted: index < 2 }));
    const options = { ...columns, metric: "recall", resamples: 200 };
    expect(classificationInterval(perfect, { ...options, positive: true }).lower).toBeCloseTo(Math.sqrt(0.025), 6);
    expect(classificationInterval(perfect, options).lower).toBeLessThan(0.7);
    expect(classificationInterval(perfect, { ...options, positive: "hint" }).estimate).toBeNull();
  });
});
