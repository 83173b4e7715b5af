import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { momentsScores, published, run, runNotebook } from "tutorlab";
import { expect, test } from "vitest";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { studyFolder } from "./notebooks.js";

test("the notebook gives the same outputs and figure files under Deno and under Node", async () => {
  const study = studyFolder();
  const path = join(study, "notebooks", "moments.ipynb");
  copyFileSync("notebooks/moments.ipynb", path);
  const endpoint = await mockEndpoint();
  const out = join(study, "pilot");
  await run("moments", { out, tutor: endpoint.model("tutor"), judge: endpoint.model("judge") });

  const results = [];
  for (const kernel of ["deno", "tslab"] as const) {
    const figures = join(study, kernel);
    const { cells } = await runNotebook(path, { kernel, parameters: { run: out, figures } });
    const files = readdirSync(figures).map((name) => [name, readFileSync(join(figures, name), "base64")]);
    results.push({ outputs: cells.flatMap(({ outputs = [] }) => outputs), files: Object.fromEntries(files) });
  }
  const [deno, tslab] = results;
  expect(deno!.outputs.map(({ data }) => Object.keys(data ?? {}).join())).toEqual([
    "image/svg+xml",
    "text/html",
    "image/svg+xml",
  ]);
  expect(Object.keys(deno!.files)).toEqual(
    ["moments-leaderboard", "pilot"].flatMap((stem) => ["csv", "pdf", "png", "svg"].map((type) => `${stem}.${type}`)),
  );
  expect(tslab).toEqual(deno);
});

test("the published scores bear out the notebook's prose", () => {
  const scores = momentsScores(published("moments")).filter(({ tutor }) => tutor !== "human");
  const tutors = new Set(scores.map(({ tutor }) => tutor));
  expect(tutors.size).toBe(17);
  for (const name of tutors) {
    const score = (kind: string, mode: string) =>
      scores.find(
        ({ tutor, metric, group }) => tutor === name && metric === `appropriate_${kind}` && group.mode === mode,
      )!.estimate!;
    expect(score("rigor", "plain")).toBeLessThan(Math.min(0.5, score("scaffolding", "plain"), score("rigor", "aware")));
  }
});
