import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { runNotebook, summarize, toArquero, toDanfo } from "../../src/index.js";
import { studyFolder } from "../notebook/notebooks.js";
import { runMoments } from "../sharing/runs.js";

// Kept between runs, and outside the lockfile: it is 400 MB.
const PROJECT = join(tmpdir(), "tutorlab-danfo");

test("toDanfo works once the command that it names has been run", async () => {
  const refusal = await toDanfo([]).catch((error) => error.message);
  const [npm, ...install] = refusal.match(/"(.*)"/)[1].split(" ");
  mkdirSync(PROJECT, { recursive: true });
  await promisify(execFile)(npm, [...install, "--prefix", PROJECT, "--no-audit"]);
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(PROJECT);
  onTestFinished(() => cwd.mockRestore());

  const rows = [
    { tutor: "a", id: "007", score: 1, passed: true },
    { tutor: "a", id: "010", passed: null, turns: ["x"] },
    { tutor: "a", id: "011", score: 0.5, passed: true },
    { tutor: "b", id: "012", score: 0, passed: false },
  ];
  for (const frame of [await toDanfo(rows), await toDanfo(await toArquero(rows))]) {
    expect(frame.columns).toEqual(["tutor", "id", "score", "passed", "turns"]);
    expect(frame.column("id").values).toEqual(["007", "010", "011", "012"]);
    // A missing value is left out, never a zero.
    expect(frame.column("score").mean()).toBe(0.5);
    expect(frame.column("score").count()).toBe(3);
    expect(frame.column("passed").mean()).toBeCloseTo(2 / 3, 12);
  }
  const run = await runMoments();
  expect((await toDanfo(run.rows)).shape[0]).toBe(8);
  expect((await toDanfo(await summarize(run))).column("group.mode").unique().values).toEqual(["plain", "aware"]);
  expect((await toDanfo([])).shape[0]).toBe(0);
});

test.each(["deno", "tslab"] as const)("the tour's Danfo.js cell runs in %s, with the package above", async (kernel) => {
  const study = studyFolder();
  for (const part of ["notebooks", "data/runs"]) cpSync(part, join(study, part), { recursive: true });
  symlinkSync(join(PROJECT, "node_modules"), join(study, "notebooks", "node_modules"), "junction");
  const { cells } = await runNotebook(join(study, "notebooks", "tour.ipynb"), { kernel, parameters: { danfo: true } });
  expect(cells.find(({ id }) => id === "danfo")!.outputs!.at(-1)!.text).toMatch(/scaffolding\W+24/);
});
