import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { initStudy } from "../../src/index.js";
import { tutorlab } from "../support/cli.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { editLines, runMoments, snapshot } from "./runs.js";

test("verify exits 0 only for a verified run", { tags: "slow" }, async () => {
  const { folder } = await runMoments();
  expect(await tutorlab(["verify", folder])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Verified: 8 of 8/),
  });
  const copy = join(scratchFolder(), "public");
  expect((await tutorlab(["export", folder, "--without-text", "--out", copy])).code).toBe(0);
  expect(await tutorlab(["verify", copy])).toMatchObject({ code: 2, stdout: expect.stringContaining("Not verified") });
  editLines(folder, "results.jsonl", ([row]) => (row.fields.label = "?"));
  expect(await tutorlab(["verify", folder])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('"label" is "?"'),
  });
});

test("a notebook runs in a new study, through the study's own command", { tags: "slow" }, async () => {
  const study = join(scratchFolder(), "my study");
  expect((await tutorlab(["init", study])).code).toBe(0);
  const { folder } = await runMoments();
  const command = ["--offline", "tutorlab", "notebook", "run", "notebooks/moments.ipynb", "--param", `run=${folder}`];
  await promisify(execFile)("npx", command, { cwd: study });
  expect(existsSync(join(study, "figures", "run", "scores.pdf"))).toBe(true);
});

test("init overwrites nothing, and links only a folder that lacks the package", async () => {
  const study = scratchFolder();
  mkdirSync(join(study, "notebooks"));
  mkdirSync(join(study, "node_modules", "tutorlab"), { recursive: true });
  writeFileSync(join(study, "notebooks", "moments.ipynb"), "mine");
  const { created, kept } = await initStudy(study);
  expect(kept).toEqual(["notebooks/moments.ipynb"]);
  expect(created).not.toContain("package.json");
  expect(readFileSync(join(study, "notebooks", "moments.ipynb"), "utf8")).toBe("mine");
  const before = snapshot(study);
  expect((await initStudy(study)).created).toEqual([]);
  expect(snapshot(study)).toEqual(before);
  await expect(initStudy("runs/study")).rejects.toThrow("inside tutorlab's own folder");
});
