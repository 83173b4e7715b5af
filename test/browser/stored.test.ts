import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkJudges, exportStudy, serveLabelling } from "../../src/index.js";
import { linkOf, serving } from "../benchmarks/intbench/study/support.js";
import { only } from "../judging/scripted-runs.js";
import { copyOf } from "../sharing/runs.js";
import { useBrowser } from "../support/browser.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { client } from "../web/runs.js";

const openPage = useBrowser();
const stored = (...path) => join("test/fixtures/people-0.2.0", ...path);

test("labels that 0.2.0 stored all count, and their raters carry on where they were", async () => {
  const folder = copyOf("test/fixtures/format-1/intbench");
  cpSync(stored("labels.jsonl"), join(folder, "labels.jsonl"));
  const estimates = await checkJudges(folder, { simulated: true });
  // As 0.2.0 gave them.
  expect(only(estimates, "human_approval")).toMatchObject({ estimate: 2 / 3, n: 3 });
  expect(only(estimates, "human_judge_agreement", { verdict: "grade" })).toMatchObject({ estimate: 1 / 3, n: 6 });
  expect(only(estimates, "human_judge_agreement", { verdict: "strategy" })).toMatchObject({ estimate: 0, n: 2 });
  const { url } = await client(serveLabelling(folder, { size: 6 }));
  await (await openPage(`${url}?rater=script-a`)).getByText("You have labelled everything").waitFor();
  await (await openPage(`${url}?rater=script-b`)).getByText(/number 3 of \d+ · 2 done/).waitFor();
});

test("a study that 0.2.0 stored exports the same, and its participants carry on from their links", async () => {
  const folder = copyOf(stored("study"));
  const out = scratchFolder();
  await exportStudy(folder, { out });
  for (const name of ["participants.csv", "trials.csv"]) {
    expect(readFileSync(join(out, name), "utf8")).toBe(readFileSync(stored("expected", name), "utf8"));
  }
  const { url } = await serving(folder);
  for (const [number, title] of [
    [1, "Thank you"],
    [2, "Problem 2 of 2"],
  ]) {
    const page = await openPage(`${url}?${new URLSearchParams(linkOf(number))}`);
    await expect.poll(() => page.locator("h1").textContent()).toBe(title);
  }
});
