import fc from "fast-check";
import { expect, test } from "vitest";
import { published } from "../../src/api/published.js";
import { momentsChart } from "../../src/benchmarks/moments/figures.js";
import { dotChart, FIGURE_WIDTHS } from "../../src/figures/index.js";
import { pinTextWidths } from "../../src/figures/svg.js";
import { draw } from "./draw.js";
import { estimate } from "./estimates.js";

test("dots, intervals and reference lines lie at their values", async () => {
  const rows = [0, 0.25, 1].map((value) => estimate({ tutor: `t${value}`, estimate: value, lower: null, upper: null }));
  rows[1] = { ...rows[1]!, lower: 0.1, upper: 0.5 };
  const { places, svg } = await draw(dotChart(rows, { references: [estimate({ tutor: "human", estimate: 0.75 })] }));
  const [zero, quarter, one] = places("point") as number[][];
  const valueAt = (pixel: number) => (pixel - zero![0]!) / (one![0]! - zero![0]!);
  const rules = [...svg.matchAll(/translate\(([\d.]+),[\d.]+\)" x2="([\d.]+)"[^>]*stroke-width="(?:0.9|1.3)"/g)];
  const [interval, reference] = rules.map((rule) => rule.slice(1).map(Number));
  const drawn = [quarter![0]!, reference![0]!, interval![0]!, interval![0]! + interval![1]!].map(valueAt);
  expect(drawn).toEqual([0.25, 0.75, 0.1, 0.5].map((value) => expect.closeTo(value, 6)));
  expect(rules).toHaveLength(2);
  expect(one![1]).toBeGreaterThan(zero![1]!);
});

test("an interval with no upper limit runs to the end of the axis", async () => {
  const open = estimate({ estimate: 0.5, lower: 0.25, upper: null });
  const end = estimate({ tutor: "end", estimate: 1, lower: null, upper: null });
  const { places, svg } = await draw(dotChart([open, end], { domain: [0, 1] }));
  const [, start, length] = svg.match(/translate\(([\d.]+),[\d.]+\)" x2="([\d.]+)"[^>]*stroke-width="1.3"/)!;
  expect(Number(start) + Number(length)).toBeCloseTo(places("point")[1]![0]!, 6);
});

test("a null estimate is named and counted, never drawn at zero", async () => {
  const lost = estimate({
    tutor: "b",
    estimate: null,
    lower: null,
    upper: null,
    n: 0,
    missing: 40,
    warnings: ["all lost"],
  });
  const { texts, note, caption, marks } = await draw(dotChart([estimate({ clusters: 8 }), lost]));
  expect(marks("point")).toHaveLength(1);
  expect(texts).toContain("no estimate† (40 missing)");
  expect(note).toBe("Simulated, with 95% confidence intervals. † See caption.");
  expect(caption).toBe(
    "Simulated. n = 0 to 40; 0 to 40 missing per estimate, left out of n. " +
      "Error bars show 95% confidence intervals, over 8 clusters. Method: cluster bootstrap. † All lost.",
  );
});

test("our scores beside a published line or row are marked as no leaderboard entry, however narrow", async () => {
  const ours = estimate({ source: "measured" });
  const theirs = estimate({ source: "published", citation: "A paper" });
  const narrow = await draw(dotChart([ours], { references: [theirs], width: "acl" }));
  expect(narrow.note).toBe("Measured and published, with 95% CIs. Not leaderboard entries.");
  const { texts, caption } = await draw(dotChart([ours, theirs]));
  expect(texts).toEqual(expect.arrayContaining(["a", "a (measured)"]));
  expect(caption).toMatch(/Published: A paper.*not leaderboard entries/);
});

test("the leaderboard has 17 models in the website's order, both modes and the human lines", async () => {
  const { texts, marks } = await draw(momentsChart(published("moments")));
  expect(marks("point")).toHaveLength(17 * 2 * 3);
  const models = texts.filter((text) => /^(GPT|Claude|Gemini|DeepSeek)/.test(text));
  expect([models.length, models[0], models.at(-1)]).toEqual([17, "GPT-6 Astra", "GPT 5.5 (no reasoning)"]);
  const baselines = texts.filter((text) => text.startsWith("Human tutors"));
  expect(baselines).toEqual(["0.46", "0.18", "0.50"].map((value) => `Human tutors: ${value}`));
});

test.each([FIGURE_WIDTHS.acl, FIGURE_WIDTHS.double])("30 long names fit %s pixels, uncut and apart", async (width) => {
  const names = Array.from(
    { length: 30 },
    (_, index) => `local-SomeOrganisation/A-Very-Long-Model-Name-Instruct-GGUF-${index}`,
  );
  const rows = names.flatMap((tutor) =>
    ["first", "second", "third"].flatMap((metric) =>
      ["plain", "aware"].map((mode) => estimate({ tutor, metric, group: { mode } })),
    ),
  );
  const figure = await draw(dotChart(rows, { width, title: "A long title ".repeat(12) }));
  expect(figure.width).toBeLessThanOrEqual(width);
  expect(figure.width).toBeGreaterThan(width - 4);
  expect(figure.texts.map((text) => text.replaceAll(" ", ""))).toEqual(expect.arrayContaining(names));
  const labels = [...figure.svg.matchAll(/<text[^>]*translate\([^,]*,([\d.-]+)\)[^>]*>(<tspan>local.*?)<\/text>/g)];
  const lines = labels[0]![2]!.split("</tspan>").length - 1;
  expect(Number(labels[1]![1]) - Number(labels[0]![1])).toBeGreaterThan(lines * 11);
});

test("any names stay text, and every estimate gets its own dot", { tags: "slow" }, async () => {
  const awkward = ["constructor", "__proto__", "<script>x</script>", "a.b['c']", "');datum", "a\u0000\nb", "$&", "1"];
  const name = fc.oneof(fc.constantFrom(...awkward), fc.string({ minLength: 1, unit: "binary" }));
  const names = fc.uniqueArray(name, { minLength: 2, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(names, names, name, async (tutors, modes, metric) => {
      const rows = tutors.flatMap((tutor) =>
        modes.map((mode) => estimate({ tutor, metric, method: metric, group: { mode } })),
      );
      const { svg, places } = await draw(dotChart(rows, { title: metric, references: [{ label: metric, value: 0 }] }));
      expect(new Set(places("point").map(([, y]) => y)).size).toBe(rows.length);
      expect(svg).not.toMatch(/<script|\p{Cc}/u);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("what cannot be drawn truly is refused", () => {
  expect(() => dotChart([])).toThrow(/1 to 10000 estimates, not 0/);
  expect(() => dotChart([estimate({ judge: "a" }), estimate({ judge: "b" })])).toThrow(/differ in judge/);
  expect(() => dotChart([estimate()], { series: "mode" })).toThrow(/no "mode"; they have benchmark, tutor/);
  expect(() => dotChart([estimate()], { domain: [0, 0.6] })).toThrow(/0.75 in "Accuracy" lies off the axis/);
  expect(() => dotChart([estimate({ estimate: Number.NaN })])).toThrow(/use null/);
  expect(() => dotChart([estimate()], { width: 85 })).toThrow(/width "85"/);
});

test("a difference in the last bit of a number leaves the chart unchanged", () => {
  const chart = (upper: number) => dotChart([estimate({ upper })], { references: [estimate({ estimate: upper })] });
  expect(chart(0.7 + Number.EPSILON)).toEqual(chart(0.7));
});

test("an axis need not start at 0, and a panel can have its own", async () => {
  const rows = ["accuracy", "rank"].flatMap((metric, at) =>
    [0, 1].map((end) =>
      estimate({
        metric,
        tutor: `t${end}`,
        estimate: [
          [0.4, 0.6],
          [1, 2],
        ][at]![end],
        lower: null,
        upper: null,
      }),
    ),
  );
  const references = [estimate({ tutor: "truth", estimate: 0.5, lower: null, upper: null })];
  const { places, texts } = await draw(dotChart(rows, { domain: [0.4, 0.6], domains: { rank: [1, 2] }, references }));
  const across = places("point").map(([x]) => x);
  expect(across.slice(0, 2)).toEqual(across.slice(2));
  expect(texts).not.toContain("1.4");
});

test("long model names lose their provider and owner, unless two would become one", async () => {
  const named = (...tutors) => draw(dotChart(tutors.map((tutor) => estimate({ tutor }))));
  const short = await named("local:HuggingFaceTB/SmolLM2-360M", "ollama:qwen2.5:7b", "mistral:7b");
  expect(short.texts).toEqual(expect.arrayContaining(["SmolLM2-360M", "qwen2.5:7b", "mistral:7b"]));
  expect(short.caption).toContain("local:HuggingFaceTB/SmolLM2-360M");
  const alike = ["openrouter:meta-llama/llama-4", "together:meta-llama/llama-4"];
  expect((await named(...alike)).texts).toEqual(expect.arrayContaining(alike));
});

test("for a browser, Latin text is held to its width and nothing else changes", async () => {
  const { svg } = await draw(dotChart(["1000", "a<b", "数学"].map((tutor) => estimate({ tutor }))));
  const pinned = pinTextWidths(svg);
  expect(pinned).toContain(' textLength="22.4" lengthAdjust="spacingAndGlyphs">1000<');
  expect(pinned).not.toMatch(/Glyphs">(a&lt;b|数学)/);
  expect(pinned.replace(/ textLength="[\d.]+" lengthAdjust="\w+"/g, "")).toBe(svg);
});
