import fc from "fast-check";
import { expect, test } from "vitest";
import { FIGURE_WIDTHS, scatterChart } from "../../src/figures/index.js";
import { overlaps, placeLabels } from "../../src/figures/place-labels.js";
import { draw } from "./draw.js";
import { estimate } from "./estimates.js";

const pair = (tutor, cost, score) => [
  estimate({ tutor, metric: "cost", estimate: cost, lower: null, upper: null }),
  estimate({ tutor, estimate: score, lower: 0, upper: 1 }),
];
const axes = { x: "cost", y: "accuracy" };

test.each([true, false])("each label lies beside its own dot (logX: %s)", async (logX) => {
  const rows = [pair("a", 0.01, 0.2), pair("b", 0.1, 0.9), pair("c", 1, 0.5), pair("lost", 1, null)].flat();
  const chart = scatterChart(rows, { ...axes, logX });
  const { places, words, caption } = await draw(chart);
  const dots = places("point");
  expect((dots[1][0] - dots[0][0]) / (dots[2][0] - dots[0][0])).toBeCloseTo(logX ? 0.5 : 1 / 11, 6);
  expect(dots).toEqual(chart.data.values.map(({ _dot }) => [expect.closeTo(_dot.x, 4), expect.closeTo(_dot.y, 4)]));
  expect(words).toContain("1 not drawn");
  expect(caption).toContain("Not drawn, for want of an estimate: lost.");
});

test("30 long names at one place are numbered and keyed, at the figure's width", async () => {
  const name = (at) => `provider:some-organisation/a-very-long-model-name-${at}-Instruct`;
  const chart = scatterChart(Array.from({ length: 30 }, (_, at) => pair(name(at), 1, 0.5)).flat(), axes);
  const { caption, width } = await draw(chart);
  expect(caption).toContain("30:\u00a0a-very-long-model-name-29-Instruct.");
  expect(caption.match(/provider:/g)).toHaveLength(30);
  expect(width).toBeLessThanOrEqual(FIGURE_WIDTHS.double);
});

test("labels stay inside the plot, and cover no dot and no other label", () => {
  const upTo = (max, min = 0) => fc.integer({ min, max });
  const dot = fc.record({ x: upTo(600), y: upTo(300), width: upTo(120, 10), height: upTo(22, 11) });
  const check = (dots) => {
    const labels = placeLabels(dots, { width: 600, height: 300 })!;
    const marks = dots.map(({ x, y }) => ({ left: x - 4, top: y - 4, width: 8, height: 8 }));
    for (const [at, label] of labels.entries()) {
      expect(
        Math.min(label.left, label.top, 600 - label.left - label.width, 300 - label.top - label.height),
      ).toBeGreaterThanOrEqual(0);
      expect([...labels.slice(0, at), ...marks].filter((box) => overlaps(label, box))).toEqual([]);
    }
  };
  fc.assert(fc.property(fc.array(dot, { maxLength: 30, size: "max" }), check), { seed: 1, numRuns: 40 });
});

test("an upper limit of 0.1 + 0.02 lies on its axis", async () => {
  const [cost, score] = pair("a", 0.1, 0.1);
  const rows = [cost, { ...score, lower: 0.08, upper: 0.1 + 0.02 }];
  for (const domain of [undefined, [0, 0.12]])
    expect((await draw(scatterChart(rows, { ...axes, domain }))).marks("point")).toHaveLength(1);
});

test("the fit is that of least squares, and leaves out people and rows that lack a value", async () => {
  const rows = [2, 4, 5, 4, 5, null].map((y, at) => ({ tutor: `t${at}`, x: at + 1, y }));
  const chart = scatterChart([...rows, { tutor: "human", x: 3, y: 0 }], { x: "x", y: "y", fit: true });
  // y = 2.2 + 0.6x with a residual variance of 0.8. At x = 1 the margin is t(0.975, 3) = 3.182446 times sqrt(0.8 * 0.6).
  const { texts, caption } = await draw(chart);
  expect(texts).toContain("r = 0.77, n = 5; 1 not drawn");
  expect(caption).toContain("without people (slope 0.600");
  expect(chart.vconcat[0].vconcat[0].layer[0].data.values[0]).toEqual({
    x: 1,
    estimate: expect.closeTo(2.8, 8),
    lower: expect.closeTo(0.595137, 5),
    upper: expect.closeTo(5.004863, 5),
  });
});

test("what cannot be drawn is refused with its remedy", () => {
  expect(() => scatterChart([...pair("a", 1, 0.5), ...pair("a", 2, 0.5)], axes)).toThrow(/several estimates of cost/);
  expect(() => scatterChart(pair("a", 0, 0.5), { ...axes, logX: true })).toThrow(/0 in cost .* drop logX/);
  expect(() => scatterChart(pair("a", 1, 0.5), { ...axes, domain: [0, 0.5] })).toThrow(/widen the domain/);
  expect(() => scatterChart(pair("a", 1, 0.5), { ...axes, x: "price" })).toThrow(/0 tutors have both price/);
});

test("a dot says when it is a difference or not published, and the caption gives the group", async () => {
  const as = (rows, fields) => rows.map((row) => ({ ...row, group: { mode: "aware" }, ...fields }));
  const rows = [...as(pair("a", 0.1, 0.2), { source: "published" }), ...as(pair("b", 0.9, 0.8), { versus: "a" })];
  const { texts, caption } = await draw(scatterChart(rows, axes));
  expect(texts).toEqual(expect.arrayContaining(["a", "b − a (simulated)"]));
  expect(caption).toContain("Mode: aware.");
});

test("a group that only one axis has is not said of both", async () => {
  const [cost, score] = pair("a", 0.1, 0.2);
  const { words, caption } = await draw(
    scatterChart(
      [
        { ...cost, group: {} },
        { ...score, group: { mode: "aware" } },
      ],
      axes,
    ),
  );
  expect(words).toContain("Cost (mode: all)");
  expect(words).toContain("Accuracy (mode: aware)");
  expect(caption).not.toContain("Mode: aware.");
});
