import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, compare, exportRun, run, summarize, verify } from "../../src/index.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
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

test("`versus` takes a name as tables print it, if it fits one tutor", async () => {
  const rowsOf = (...tutors) => tutors.flatMap((tutor) => [0, 1].map((item) => ({ tutor, item, score: item })));
  const versus = async (...tutors) => (await compare(rowsOf(...tutors), { value: "score", versus: "v2" }))[0].versus;
  expect(await versus("openai:v1", "openrouter:us/v2")).toBe("openrouter:us/v2");
  expect(await versus("openai:v2", "v2")).toBe("v2");
  await expect(versus("openai:v2", "ollama:v2")).rejects.toThrow(/give one of/);
});

test("a run that stopped before it began is not said to be edited", async () => {
  const out = scratchFolder();
  const { model } = await mockEndpoint({ respondToTest: () => ({ status: 401, body: {} }) });
  await expect(run("moments", { out, tutor: model("m"), judge: model("m") })).rejects.toThrow();
  await expect(verify(out)).rejects.toThrow(/stopped before it began/);
  await expect(summarize(out, { by: "grade" })).rejects.toThrow(/no rows yet/);
});

test("the exported rows of a scripted tutor stay simulated", async () => {
  const [out, table] = [scratchFolder(), join(scratchFolder(), "rows.csv")];
  const data = scratchFile("log.txt", "Student: What is 6 × 7?\nTutor: What is 6 × 6?\n");
  await run("audit", { out, data, tutor: { label: "scripted", reply: () => "Why?" } });
  await exportRun(out, { table: "rows", out: table });
  const sources = (await summarize(table, { value: "words" })).map(({ tutor, source }) => [tutor, source]);
  expect(Object.fromEntries(sources)).toEqual({ recorded: "measured", scripted: "simulated" });
});

test.each([
  ["GSM8K", "measured"],
  ["Published", "published"],
])("a table whose source is %s is %s", async (source, expected) => {
  const rows = [0, 1].map((score) => ({ score, source }));
  expect(await summarize(rows)).toMatchObject([{ source: expected }]);
});
