import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  barChart,
  chartCaption,
  dotChart,
  FIGURE_WIDTHS,
  heatmapChart,
  lineChart,
  pairChart,
  scatterChart,
} from "../../src/figures/index.js";
import { draw, scene } from "./draw.js";
import { estimate } from "./estimates.js";

const abs = (row) => ({ ...row, estimate: row.estimate && Math.abs(row.estimate), lower: null, upper: null });
const KINDS = {
  dots: dotChart,
  pairs: pairChart,
  bars: barChart,
  stacks: (rows, options) => barChart(rows.map(abs), { stack: true, ...options }),
  heat: heatmapChart,
  lines: (rows, options) => lineChart(rows, { column: "prompt", ...options }),
  scatter: (rows, options) => {
    const named = rows.map((row) => ({ ...row, tutor: `${row.tutor} ${row.group.prompt} ${row.metric}`, group: {} }));
    const known = [estimate({ tutor: "known", source: rows[0].source }), ...named];
    const both = known.flatMap((row, at) => [
      { ...row, metric: "x" },
      { ...known[(at * 2) % known.length], tutor: row.tutor, metric: "y" },
    ]);
    return scatterChart(both, { x: "x", y: "y", fit: true, ...options });
  },
};
const grid = (tutors, prompts, fields = () => ({})) =>
  tutors.flatMap((tutor, row) =>
    prompts.map((prompt, column) => estimate({ tutor, group: { prompt }, ...fields(row, column) })),
  );
const numbered = (stem, length) => Array.from({ length }, (_, at) => `${stem}${at + 1}`);

/** Estimates of any size and sign, with absent values, open intervals, long names and people. */
const anyEstimates = fc
  .record({
    tutors: fc.integer({ min: 1, max: 9 }),
    prompts: fc.integer({ min: 1, max: 9 }),
    metrics: fc.integer({ min: 1, max: 2 }),
    stem: fc.constantFrom("t", "Claude Sonnet 4.", "an-organisation/A-Long-Model-Name-Instruct-"),
    prompt: fc.constantFrom("p", "Evaluation-aware prompt "),
    hasPeople: fc.boolean(),
    scale: fc.constantFrom(1, 1, 1, -1, 1e-7, 300, 1e9),
    cells: fc.infiniteStream(
      fc.record({
        value: fc.option(fc.integer({ min: -10, max: 100 }), { freq: 12 }),
        below: fc.option(fc.nat(20)),
        above: fc.option(fc.nat(20)),
        missing: fc.constantFrom(0, 0, 0, 0, 12),
      }),
    ),
  })
  .map(({ tutors, prompts, metrics, stem, prompt, hasPeople, scale, cells }) =>
    numbered("metric_", metrics).flatMap((metric) =>
      grid([...numbered(stem, tutors), ...(hasPeople ? ["human"] : [])], numbered(prompt, prompts), () => {
        const { value, below, above, missing } = cells.next().value;
        const at = (gap, sign) =>
          value === null || gap === null ? null : (value / 100) * scale + ((sign * gap) / 100) * Math.abs(scale);
        return { metric, estimate: at(0, 0), lower: at(below, -1), upper: at(above, 1), missing };
      }),
    ),
  );

describe.each(Object.entries(KINDS))("%s", (_kind, chartOf) => {
  test(
    "any finite estimates give a figure within its width, with no mark off its axis",
    { tags: ["slow"] },
    async () => {
      const check = async (rows, width) => {
        const chart = chartOf(rows, { width });
        const { svg, width: drawn } = await draw(chart);
        expect(svg).not.toMatch(/NaN|undefined|Infinity/);
        expect(drawn).toBeLessThanOrEqual(FIGURE_WIDTHS[width]);
        const marks = await scene(chart);
        expect(marks.length).toBeGreaterThan(0);
        expect(marks.filter(({ isInside }) => !isInside)).toEqual([]);
      };
      const numRuns = Number(process.env.RUNS ?? 8);
      await fc.assert(fc.asyncProperty(anyEstimates, fc.constantFrom("acl", "double"), check), {
        seed: 1,
        numRuns,
        endOnFailure: true,
      });
    },
    600_000,
  );

  test("nine prompts give a figure, whose one line of notes can be left out", async () => {
    const rows = grid(["a", "b"], numbered("prompt-", 9), (row, column) => ({ estimate: 0.3 + row / 9 + column / 99 }));
    const { note, svg, words, caption, width } = await draw(chartOf(rows, { width: "acl" }));
    expect(width).toBeLessThanOrEqual(FIGURE_WIDTHS.acl);
    expect(`${words} ${caption}`).toContain("prompt-9");
    expect(svg).toContain(`>${note}</text>`);
    expect(note).toMatch(/^Simulated[,.]/);
    const bare = chartOf(rows, { width: "acl", notes: false });
    expect(JSON.stringify(bare.vconcat)).not.toContain("Simulated");
    expect(chartCaption(bare)).toBe(caption);
  });
});

test("people are a line over the models, and have no row or panel", async () => {
  const rows = [
    ...grid(["a", "b"], ["plain", "aware"]),
    estimate({ tutor: "human", estimate: 0.1, lower: 0, upper: 0.2 }),
  ];
  for (const chartOf of [dotChart, pairChart, barChart, KINDS.lines]) {
    const { texts, svg } = await draw(chartOf(rows));
    expect(texts.filter((text) => /people|human/i.test(text))).toEqual(["People: 0.10"]);
    expect(svg.match(/stroke-dasharray="4,2"/g)).toHaveLength(1);
  }
});

test("people can have a bar of their own, on the line of their name", async () => {
  const rows = [...grid(["a", "b"], ["plain", "aware"]), estimate({ tutor: "human", estimate: 0.0101, n: 1002 })];
  const chart = barChart(rows, { people: "row", percent: true, labels: { human: "Teachers" } });
  const [plain, aware, , , people] = chart.data.values.map(({ _y }) => _y);
  expect(people).toBeCloseTo((plain + aware) / 2 - chart.vconcat[0].concat[0].height / 3, 6);
  const { texts } = await draw(chart);
  expect(texts).toEqual(expect.arrayContaining(["Teachers", "1%", "50% plain", "50% aware", "n = 40 to 1,002"]));
});

test("panels of the same metrics share an axis", () => {
  const rows = ["helped", "harmed"].flatMap((metric) =>
    grid(["a"], ["plain", "aware"], (_, column) => ({ metric, estimate: 0.1 + column / 2, lower: null, upper: null })),
  );
  const { concat } = barChart(rows, { panel: "prompt", series: "metric" }).vconcat[0];
  expect(concat.map(({ layer }) => layer[0].encoding.x.scale.domain)).toEqual([
    [0, 0.6],
    [0, 0.6],
  ]);
});

test("a tutor keeps its colour and place between charts, whatever its values and the order of the rows", async () => {
  const tutors = numbered("model-", 6);
  const styles = async (chart) =>
    Object.fromEntries(
      (await scene(chart))
        .filter(({ type, tutor }) => type === "symbol" && tutor)
        .map(({ tutor, fill }) => [tutor, fill]),
    );
  const rows = grid(tutors, ["plain", "aware"], (row) => ({ estimate: 0.3 + row / 20 }));
  const all = await styles(KINDS.lines(rows));
  expect(new Set(Object.values(all)).size).toBe(6);
  expect(await styles(dotChart(rows.toReversed(), { row: "prompt" }))).toEqual(all);
  const order = { tutors };
  const [listed, fewer] = [
    await styles(KINDS.lines(rows, { order })),
    await styles(KINDS.lines(rows.slice(6), { order })),
  ];
  expect(Object.keys(fewer)).toHaveLength(3);
  expect(listed).toMatchObject(fewer);
  const { texts } = await draw(barChart(rows.toReversed()));
  expect(texts.filter((text) => text.startsWith("model-"))).toEqual(tutors);
});

test("series are named beside their marks, and get a key only where that is unclear", async () => {
  const apart = grid(["a", "b"], ["plain", "aware"], (_, column) => ({ estimate: 0.3 + column * 0.4 }));
  for (const chartOf of [dotChart, pairChart, barChart]) {
    const { words, marks } = await draw(chartOf(apart));
    expect([words, marks("legend")]).toEqual([expect.stringMatching(/plain.*aware/), []]);
  }
  expect((await draw(pairChart(grid(["a"], ["plain", "aware"])))).marks("legend")).toHaveLength(1);
});

test("a series that its row already names is not named again", async () => {
  const rows = ["plain", "aware"].map((prompt) => estimate({ tutor: `a, ${prompt}`, group: { prompt } }));
  expect((await draw(barChart(rows))).texts.filter((text) => text.includes("plain"))).toEqual(["a, plain"]);
});

test("linked dots share a line, and their text follows the order of the series", async () => {
  const rows = grid(["a"], ["aware", "plain"], (_, column) => ({ estimate: 0.7 - column * 0.4, missing: column + 1 }));
  const { places, texts } = await draw(pairChart(rows, { printValues: true, order: { series: ["plain"] } }));
  expect(new Set(places("point").map(([, y]) => y)).size).toBe(1);
  expect(texts).toContain("0.30 → 0.70 (3 missing)");
});

test("bars are as long as their values, and only the metrics listed are in percent", async () => {
  const rows = [0.2, 0.6].flatMap((value, at) => [
    estimate({ tutor: `t${at}`, estimate: value }),
    estimate({ tutor: `t${at}`, metric: "words", estimate: value * 50 + 0.5 }),
  ]);
  const chart = barChart(rows, { percent: ["accuracy"] });
  const [short, long] = (await scene(chart)).filter(({ type, tutor }) => type === "rect" && tutor);
  expect(long.width / short.width).toBeCloseTo(3, 6);
  expect((await draw(chart)).texts).toEqual(expect.arrayContaining(["20%", "60%", "10.5", "30.5"]));
  expect(() => barChart(rows, { domain: [0.1, 40] })).toThrow(/bars start at 0/);
});

describe("plain rows", () => {
  const ratings = ["Yes", "Yes", "Yes", "No", null].map((label, at) => ({
    tutor: "a",
    label,
    judge: at ? "Yes" : "No",
  }));

  test("labels are counted, and an empty one is missing", async () => {
    const chart = barChart(ratings, { series: "label", stack: "ordinal", order: { series: ["No", "Yes"] } });
    expect(chart.data.values.map(({ _from, _to, n, missing }) => [_from, _to, n, missing])).toEqual([
      [0, 0.25, 4, 1],
      [0.25, 1, 4, 1],
    ]);
    expect((await draw(chart)).texts).toEqual(expect.arrayContaining(["25%", "75%", "(1 missing)", "Measured."]));
    expect(() => barChart(ratings, { series: "label", stack: "ordinal" })).toThrow(/from low to high/);
  });

  test("a confusion matrix is square, with like on the diagonal", async () => {
    const rows = ["yy", "yy", "yn", "nn", "pn"].map(([teacher, judge]) => ({ teacher, judge }));
    const chart = heatmapChart(rows, { row: "teacher", column: "judge" });
    const cells = (await scene(chart)).filter(({ type }) => type === "text").sort((a, b) => a.y - b.y || a.x - b.x);
    expect(cells.map(({ text }) => Number(text))).toEqual([1, 0, 0, 1, 0, 0, 1, 0, 2]);
  });

  test("a run's rows give means without an interval, and a lost row is no zero", () => {
    const rows = [1, 0, 1, 1, null].map((score) => ({
      tutor: "a",
      score,
      missing: score === null ? "refused" : null,
      simulated: true,
    }));
    expect(dotChart(rows, { value: "score" }).data.values).toMatchObject([
      { estimate: 0.75, lower: null, n: 4, missing: 1, source: "simulated" },
    ]);
  });

  test("lines do not pool tutors", () => {
    const rows = ["a", "b"].flatMap((tutor, at) => [1, 2].map((turn) => ({ tutor, turn, words: at * 10 + turn })));
    const { values } = lineChart(rows, { column: "turn", value: "words" }).data;
    expect(values.map((row) => row.estimate)).toEqual([1, 11, 2, 12]);
  });
});
