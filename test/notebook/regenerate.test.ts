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
  await run("moments", { out, tutor: scripted("tutor"), limit: 2, scorer: "published" });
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
  expect(readdirSync(join(study, "figures"))).toEqual(["a.csv", "a.pdf", "a.png", "a.svg"]);
});

test("a failing cell, or a folder with no notebook, fails the command", async () => {
  const study = dirname(dirname(notebookOf('throw new Error("Broken.");')));
  expect(await tutorlab(["regenerate", study])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/test\.ipynb.*Broken/s),
  });
  expect((await tutorlab(["regenerate", scratchFolder()])).stderr).toMatch(/no notebooks/);
});
