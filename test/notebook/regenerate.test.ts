// @module-tag slow
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { run } from "tutorlab";
import { expect, test } from "vitest";
import { tutorlab } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { notebookOf } from "./notebooks.js";
import { scripted } from "./scripted-runs.js";

const DRAW =
  'await show(dotChart(await summarize("../data/runs/pilot", { detail: false })), { saveAs: "../figures/a" });';

test("regenerate writes figures and a report, but nothing from a run that was edited", async () => {
  const study = dirname(dirname(notebookOf('import { dotChart, show, summarize } from "tutorlab";', DRAW)));
  const out = join(study, "data", "runs", "pilot");
  await run("moments", { out, tutor: scripted("tutor"), judge: scripted("tutor"), limit: 2, scorer: "published" });
  const results = join(out, "results.jsonl");
  const whole = readFileSync(results, "utf8");
  writeFileSync(
    results,
    whole.replace(/"overscaffolded":(\w+)/, (_, was) => `"overscaffolded":${was !== "true"}`),
  );
  expect(await tutorlab(["regenerate", study])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/pilot.*not verified.*overscaffolded/),
  });
  expect(existsSync(join(study, "figures"))).toBe(false);

  writeFileSync(results, whole);
  const { code, stdout } = await tutorlab(["regenerate", study]);
  expect(code).toBe(0);
  expect(readFileSync(stdout.match(/Report: (.*)/)[1], "utf8")).toContain("moments: pilot");
  expect(readdirSync(join(study, "figures"))).toEqual([
    ".tutorlab-outputs",
    "a.caption.tex",
    "a.caption.txt",
    "a.csv",
    "a.pdf",
    "a.png",
    "a.svg",
  ]);
});

test("a failing cell, or a folder with no notebook, fails the command", async () => {
  const study = dirname(dirname(notebookOf('throw new Error("Broken.");')));
  expect(await tutorlab(["regenerate", study])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/test\.ipynb.*Broken/s),
  });
  expect((await tutorlab(["regenerate", scratchFolder()])).stderr).toMatch(/no notebooks/);
});

test("a notebook stays with the run that it was saved for, which is verified and reported too", async () => {
  const notebook = notebookOf(
    'let run = "../data/runs/sample";',
    'import { exportRun } from "tutorlab";\nawait exportRun(run, { out: "../figures/scores.tex" });',
  );
  const study = dirname(dirname(notebook));
  const options = {
    out: join(study, "runs", "main"),
    limit: 2,
    scorer: "published",
    judge: scripted("judge"),
    student: scripted("student"),
  };
  await run("moments", { ...options, tutor: scripted("first") });
  await tutorlab(["notebook", "run", notebook, "--param", `run=${options.out}`, "--in-place"]);
  await run("moments", { ...options, tutor: scripted("added") });
  expect(await tutorlab(["regenerate", study])).toMatchObject({ code: 0, stdout: expect.stringMatching(/main\.html/) });
  expect(readFileSync(join(study, "figures", "scores.tex"), "utf8")).toMatch(/first.*added/s);
  expect(readFileSync(notebook, "utf8")).toContain('run = \\"../runs/main\\";');

  writeFileSync(join(options.out, "results.jsonl"), "");
  expect((await tutorlab(["regenerate", study])).stderr).toMatch(/main.*not verified/);
});

test("two runs with one folder name get a report each", async () => {
  const notebook = notebookOf('let run = "../data/runs/pilot";');
  const study = dirname(dirname(notebook));
  const play = (folder, label) =>
    run("moments", {
      out: join(study, folder, "pilot"),
      tutor: scripted(label),
      judge: scripted(label),
      limit: 1,
      scorer: "published",
    });
  await play("data/runs", "recorded-tutor");
  const own = await play("runs", "own-tutor");
  await tutorlab(["notebook", "run", notebook, "--param", `run=${own.folder}`, "--in-place"]);
  expect((await tutorlab(["regenerate", study])).code).toBe(0);
  expect(readFileSync(join(study, "reports/data/runs/pilot.html"), "utf8")).toContain("recorded-tutor");
  expect(readFileSync(join(study, "reports/runs/pilot.html"), "utf8")).toContain("own-tutor");
});

test("a notebook whose data is absent is left as saved, and runs once the data is there", async () => {
  const notebook = notebookOf(
    'import { requireData } from "tutorlab";\nawait requireData("../rows.csv", { from: "Ask the authors." });',
    'console.log("has " + "run");',
  );
  const study = dirname(dirname(notebook));
  const saved = readFileSync(notebook, "utf8");
  expect(await tutorlab(["regenerate", study])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(
      /Left .*test\.ipynb and its figures as saved.*nothing at .*rows\.csv\. Looked .* Ask the authors/,
    ),
  });
  expect(readFileSync(notebook, "utf8")).toBe(saved);

  writeFileSync(join(study, "rows.csv"), "");
  expect((await tutorlab(["regenerate", study])).code).toBe(0);
  expect(readFileSync(notebook, "utf8")).toContain("has run");
});
