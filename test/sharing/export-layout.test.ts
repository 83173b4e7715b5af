import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compare, exportRun, saveTable, summarize } from "../../src/index.js";
import { tutorlab } from "../support/cli.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";

const RUN = "data/runs/moments-sample";
const inScratch = (name) => join(scratchFolder(), name);

test("export's flags lay out a table as saveTable's options do", async () => {
  const lines = ["old", "new"].flatMap((tutor) =>
    Array.from({ length: 60 }, (_, item) => `${tutor},${item},${Number(item % 6 < (tutor === "new" ? 5 : 2))}`),
  );
  const scores = scratchFile("scores.csv", ["tutor,item,score", ...lines].join("\n"));
  const [byFlags, byOptions] = [inScratch("a.tex"), inScratch("b.tex")];
  const flags = "--columns tutor --percent --digits 0 --width acl --label new=Ours --bold --no-notes".split(" ");
  expect((await tutorlab(["export", scores, "--out", byFlags, ...flags])).stderr).toBe("");
  await saveTable(await summarize(scores), byOptions, {
    ...{ columns: "tutor", percent: true, digits: 0, width: "acl", labels: { new: "Ours" }, notes: false },
    comparison: await compare(scores),
  });
  expect(readFileSync(byFlags, "utf8")).toBe(readFileSync(byOptions, "utf8"));
  expect(readFileSync(byFlags, "utf8")).toMatch(/Ours.*\\textbf\{83/s);
});

test("an exported figure takes a width and names, and no format ignores a layout option", async () => {
  const out = inScratch("scores.svg");
  await exportRun(RUN, { out, width: 400, labels: { plain: "Bare" } });
  expect(readFileSync(out, "utf8")).toMatch(/^<svg[^>]* width="(39\d|400)".*Bare/s);
  await expect(exportRun(RUN, { out, digits: 1 })).rejects.toThrow("`digits` has no effect on .svg");
  await expect(exportRun(RUN, { out: inScratch("a.csv"), width: "acl" })).rejects.toThrow("`width` has no effect");
});

test("a tutor can be labelled by the short name that tables print, unless two share it", async () => {
  const rows = ["openai:small", "openai:twin", "ollama:twin"].flatMap((tutor) =>
    [0, 1].map((item) => ({ tutor, item, score: item })),
  );
  const out = inScratch("scores.md");
  await exportRun(rows, { out, labels: { small: "Ours", twin: "Which" } });
  expect(readFileSync(out, "utf8")).toMatch(/Ours.*openai:twin.*ollama:twin/s);
});
