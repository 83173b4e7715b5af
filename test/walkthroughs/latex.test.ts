// @module-tag slow
// Papers, compiled with real LaTeX. `PAPERS=folder` keeps them.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compare, initStudy, run, runNotebook, saveNumbers, saveTable, summarize } from "tutorlab";
import { expect, test } from "vitest";
import { estimate } from "../figures/estimates.js";
import { longName, scripted } from "../notebook/scripted-runs.js";
import { tutorlab } from "../support/cli.js";
import { compile } from "../support/latex.js";
import { scratchFolder } from "../support/scratch-folder.js";

function wellSet(folder, name) {
  const paper = compile(folder);
  if (process.env.PAPERS) cpSync(join(folder, "paper.pdf"), join(process.env.PAPERS, `${name}.pdf`));
  expect(paper.faults).toEqual([]);
  expect(paper.smallestType).toBeGreaterThanOrEqual(7);
  return paper;
}

async function newStudy() {
  const study = scratchFolder();
  await initStudy(study);
  rmSync(join(study, "data", "runs"), { recursive: true });
  for (const name of readdirSync(join(study, "notebooks")))
    if (name !== "paper.ipynb") rmSync(join(study, "notebooks", name));
  return { study, notebook: join(study, "notebooks", "paper.ipynb"), folder: join(study, "paper") };
}

const TUTORS = ["openai:gpt-5.5", "anthropic:claude-opus-4-6", "R&D_50% #1", "qwen2.5:7b", "small", longName(1)];

test("a new study's paper holds six tutors by two prompts, and follows a seventh", async () => {
  const { study, notebook, folder } = await newStudy();
  const out = join(study, "runs", "main");
  const options = { out, scorer: "published", judge: scripted("judge"), student: scripted("student") };
  await run("moments", { ...options, tutor: TUTORS.map((name, at) => scripted(name, { faulty: at === 4 })) });
  await tutorlab(["notebook", "run", notebook, "--param", `run=${out}`, "--in-place"]);
  const before = wellSet(folder, "six");
  expect(before.fonts.filter((font) => !/ yes +yes /.test(font) || font.includes("Type 3"))).toEqual([]);
  const text = before.pages.join("");
  expect(text).toMatch(/Plain +Aware +Plain +Aware +Plain +Aware/);
  expect(text.split("R&D_50% #1").length).toBeGreaterThan(2);
  const scores = await summarize(out, { metric: "appropriate_scaffolding", detail: false });
  const best = `${(Math.max(...scores.map((row) => row.estimate)) * 100).toFixed(1)}`;
  expect(text).toContain(`${best}%`);
  expect(readFileSync(join(folder, "numbers.tex"), "utf8")).toContain("{\\tutorCount}{6}");

  await run("moments", { ...options, tutor: scripted("newcomer") });
  expect((await tutorlab(["regenerate", study])).code).toBe(0);
  const after = wellSet(folder, "seven").pages.join("");
  // The figure's label, the table's line and the count in the text.
  expect(execFileSync("pdftotext", [join(folder, "figure.pdf"), "-"], { encoding: "utf8" })).toContain("newcomer");
  expect(after).toMatch(/newcomer( +\d+\.\d){6}/);
  expect(after).toMatch(/was\s+7\./);
  expect(text).not.toContain("newcomer");
});

test.each([
  ["moments-sample", "deno"],
  ["mathtutorbench", "deno"],
  ["tutorbench-sample", "tslab"],
])("the paper compiles for %s, under %s", async (name, kernel) => {
  const { notebook, folder } = await newStudy();
  await runNotebook(notebook, { kernel, parameters: { run: `data/runs/${name}` } });
  expect(wellSet(folder, name).pages.join("")).toMatch(/large-model|Qwen/);
});

function paperOf(folder, style, body) {
  const preamble = `\\documentclass${style}\\usepackage{booktabs,graphicx}`;
  writeFileSync(join(folder, "paper.tex"), `${preamble}\\begin{document}\n${body}\n\\end{document}`);
  return folder;
}

test.each([
  ["one column", "{article}", undefined],
  ["two columns", "[11pt,a4paper,twocolumn]{article}\\usepackage[margin=25mm,columnsep=6mm]{geometry}", "acl"],
])("a long, wide table breaks across pages of %s, with its headings on each", async (name, style, width) => {
  const folder = scratchFolder();
  const rows = Array.from({ length: 60 }, (_, at) => (at % 9 ? `tutor-${at}.` : longName(at))).flatMap((tutor, at) =>
    ["accuracy", "avoids_overscaffolding", "gain"].flatMap((metric) =>
      ["plain", "aware"].map((mode) =>
        estimate({ tutor, metric, group: { mode }, lower: -0.25, missing: at % 7 ? 0 : 2 }),
      ),
    ),
  );
  await saveTable(rows, join(folder, "table.tex"), { columns: "mode", width });
  const { pages } = wellSet(paperOf(folder, style, "\\input{table}"), name);
  expect(pages.length).toBeGreaterThan(2);
  for (const page of pages) expect(page).toMatch(/Tutor +plain +aware/);
  expect(pages.join("").match(/0\.500/g)).toHaveLength(rows.length);
});

test("contrasts, ranks and a run's rows fit the line", async () => {
  const folder = scratchFolder();
  const options = { scorer: "published", judge: scripted("judge"), student: scripted("student"), limit: 8 };
  const pilot = await run("moments", {
    ...options,
    out: join(folder, "run"),
    tutor: [1, 2].map((at) => scripted(longName(at))),
  });
  await saveTable(await compare(pilot, { metric: "helps_at_all" }), join(folder, "contrasts.tex"), { percent: true });
  await saveTable(pilot.rows.slice(0, 3), join(folder, "rows.tex"));
  const { pages } = wellSet(paperOf(folder, "{article}", "\\input{contrasts}\\newpage\\input{rows}"), "contrasts");
  expect(pages.join("")).toMatch(/Versus.*\(points\).*unclear.*rank/s);
});

test("a leader is set in bold", async () => {
  const folder = scratchFolder();
  const rows = Array.from({ length: 60 }, (_, at) => ({ tutor: "ab"[at % 2], item: at >> 1, passed: at % 2 }));
  const [scores, comparison] = await Promise.all(
    [summarize, compare].map((analyse) => analyse(rows, { value: "passed" })),
  );
  await saveTable(scores, join(folder, "table.tex"), { comparison });
  expect(wellSet(paperOf(folder, "{article}", "\\input{table}"), "bold").fonts.join()).toContain("CMBX9");
});

test("a table that is wider than the line is caught, so the checks above can fail", async () => {
  const folder = scratchFolder();
  const rows = [..."abcdefgh"].map((metric) => estimate({ metric }));
  await saveTable(rows, join(folder, "table.tex"), { width: "double" });
  const { faults, smallestType } = compile(paperOf(folder, "[twocolumn]{article}", "\\input{table}"));
  expect(faults).toEqual([expect.stringContaining("wider than the line")]);
  expect(smallestType).toBeLessThan(7);
});

test("names and warnings print as they were written, and numbers work in mathematics", async () => {
  const folder = scratchFolder();
  const name = "[a] \\input{x} $1$ 5% & #2 ^^M~";
  const row = estimate({
    tutor: name,
    metric: name,
    group: { [name]: name },
    estimate: -0.25,
    warnings: [`${name}\n\\stop`],
  });
  await saveTable([row], join(folder, "table.tex"), { columns: name });
  await saveNumbers({ loss: row, words: name }, join(folder, "numbers.tex"));
  const body = "\\input{numbers}\\words\\par\\lossTutor\\par$x = \\loss$\\par\\input{table}";
  const [page] = wellSet(paperOf(folder, "{article}\\usepackage[T1]{fontenc}\\usepackage{times}", body), "names").pages;
  expect(page.split("[a] \\input{x} $1$ 5% & #2").length).toBeGreaterThan(3);
  expect(page).toMatch(/x = −0\.250/);
});
