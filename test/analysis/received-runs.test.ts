import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, compare, summarize } from "../../src/index.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";

const SAMPLE = "data/runs/moments-sample";

test.each([
  [undefined, true],
  [1, true],
  [2, false],
])("a run of edition %s beside one of edition 2 draws a warning: %s", async (edition, warns) => {
  const other = scratchFolder();
  cpSync(SAMPLE, other, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(other, "manifest.json"), "utf8"));
  writeFileSync(
    join(other, "manifest.json"),
    JSON.stringify({ ...manifest, settings: { ...manifest.settings, edition } }),
  );
  const question = { metric: "helps_at_all", margin: 0.1 };
  for (const [{ warnings }] of [
    await compare([other, SAMPLE], question),
    (await check(other, SAMPLE, question)).contrasts,
  ])
    expect(warnings.includes("The runs differ in these settings: edition.")).toBe(warns);
});

test("a zipped run is not taken for a spreadsheet", async () => {
  await expect(summarize(scratchFile("study.zip", "PK"))).rejects.toThrow(/unpack it first/);
});
