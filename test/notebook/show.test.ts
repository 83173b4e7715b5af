import { resolve } from "node:path";
import { from } from "arquero";
import { afterEach, expect, test, vi } from "vitest";
import { dotChart } from "../../src/figures/index.js";
import { runNotebook, show } from "../../src/notebook/index.js";
import { estimate } from "../figures/estimates.js";
import { notebookOf } from "./notebooks.js";

afterEach(() => vi.restoreAllMocks());

async function printed(...input: Parameters<typeof show>) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  await show(...input);
  return log.mock.lastCall![0];
}

test("arrays and Arquero tables print alike, and a cut is stated", async () => {
  const rows = [
    { name: "a", count: 1, share: 1 },
    { name: null, count: 2, share: 0.25 },
  ];
  expect(await printed(rows)).toBe("name  count  share\na     1      1.000\n–     2      0.250");
  expect(await printed(from(rows))).toBe(await printed(rows));
  expect(await printed(rows, { limit: 1 })).toContain("The first 1 of 2 rows");
});

test("estimates print compactly, in a chart too, and a fit prints its warnings", async () => {
  expect(await printed([estimate()])).toMatch(/accuracy +0.500 +\[0.250, 0.750\] +40 +0.*Source: simulated/s);
  expect(await printed(dotChart([estimate()]))).toMatch(/\[0.250, 0.750\].*saveFigure/s);
  const fit = { summary: [{ term: "Intercept", mean: 0.5 }], warnings: ["3 divergences"], draws: [] };
  expect(await printed(fit)).toBe("term       mean\nIntercept  0.500\n\nWarning: 3 divergences");
});

test("a sentence is printed as it is, and cannot command the terminal", async () => {
  expect(await printed("2 of 3 <tutors>\u0007")).toBe("2 of 3 <tutors>\\u0007");
});

test("a forgotten await is named", async () => {
  await expect(show(Promise.resolve([]))).rejects.toThrow(/await it first/);
});

test.each(["deno", "tslab"] as const)(
  "in %s, tables are HTML in which names stay text, in order",
  { tags: "slow" },
  async (kernel) => {
    const path = notebookOf(
      'import { from } from "arquero";\nimport { show } from "tutorlab";',
      'for (const step of [1, 2, 3]) {\n  console.log(step);\n  await show(from([{ "<i>": "<img src=x>" }]));\n}',
      'await show("<b>");',
    );
    const { cells } = await runNotebook(path, { kernel });
    expect(cells[2]!.outputs![0]!.data!["text/html"]).toBe("<p>&#60;b&#62;</p>");
    const outputs = cells[1]!.outputs!;
    expect(outputs.map(({ text }) => text ?? "table")).toEqual(["1\n", "table", "2\n", "table", "3\n", "table"]);
    expect(outputs[1]!.data!["text/html"]).toMatch(/&#60;i&#62;.*&#60;img src=x&#62;/s);
  },
);

test.each(["deno", "tslab"] as const)(
  "in %s, a cell's last value displays without show",
  { tags: "slow" },
  async (kernel) => {
    const path = notebookOf(
      'import { compare, dotChart, fitMixedModel, loadRun, summarize } from "tutorlab";',
      `const pilot = await loadRun(${JSON.stringify(resolve("data/runs/moments-sample"))});\npilot`,
      "await summarize(pilot)",
      "await compare(pilot)",
      'dotChart(await summarize(pilot, { metric: "appropriate_rigor" }))',
      'await fitMixedModel([1, 3, 2, 5, 4, 7].map((y, x) => ({ x, y })), { formula: "y ~ x", family: "gaussian", threads: 1 })',
    );
    const { cells } = await runNotebook(path, {
      kernel,
      out: process.env.CELLS && `${process.env.CELLS}/${kernel}.ipynb`,
    });
    const [run, scores, contrasts, chart, fit] = cells.slice(1).map(({ outputs }) => JSON.stringify(outputs));
    expect(run).toMatch(/A run of moments.*episodes.*large-model.*plain.*24/);
    expect(scores).toMatch(/appropriate_rigor.*\d\.\d{3} \[\d\.\d{3}, \d\.\d{3}\]/);
    expect(contrasts).toMatch(/Differences.*(higher|lower|unclear)/);
    expect(chart).toContain(kernel === "deno" ? "<svg" : "await show(chart)");
    expect(fit).toMatch(/y ~ x.*R-hat/);
    for (const table of [run, scores, contrasts]) expect(table.includes("<table")).toBe(kernel === "deno");
    expect(run.length).toBeLessThan(5000);
  },
);

test("a chart's caption is shown under it only if its note points there", { tags: "slow" }, async () => {
  const shown = (fields) => `await show(dotChart([${JSON.stringify(estimate(fields))}]));`;
  const warned = shown({ warnings: ["few <b>"] });
  const asLastValue = warned.replace("await show", "");
  const path = notebookOf('import { dotChart, show } from "tutorlab";', shown({}), warned, asLastValue);
  const text = JSON.stringify(await runNotebook(path, { kernel: "deno" }));
  expect(text.match(/<summary>Caption/g)).toHaveLength(2);
  expect(text.match(/<svg/g)).toHaveLength(3);
  expect(text).toMatch(/Warning: Few &\S+?;b&/);
});
