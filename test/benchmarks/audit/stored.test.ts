import { expect, test } from "vitest";
import { loadRun, run, serveViewer, summarize, verify } from "../../../src/index.js";
import { copyOf } from "../../sharing/runs.js";
import { figuresOf, scripted } from "../../store/recipes.js";
import { readRecords } from "../../support/scratch-folder.js";
import { client } from "../../web/runs.js";

const FIXTURE = "test/fixtures/audit-format-2";
const RUN = `${FIXTURE}/run`;

test("a stored audit gives the same rows and estimates", async () => {
  expect((await loadRun(RUN)).rows).toMatchObject(readRecords(FIXTURE, "rows.jsonl"));
  const estimates = (await summarize(RUN)).map(figuresOf);
  expect(estimates).toEqual(expect.arrayContaining(readRecords(FIXTURE, "estimates.jsonl")));
});

test("a stored audit verifies, and opens in the viewer", async () => {
  expect(await verify(RUN)).toMatchObject({ verdict: "verified", faults: [] });
  const { get } = await client(serveViewer(RUN));
  const [{ item, episode }] = (await get("list")).episodes;
  expect(JSON.stringify(await get("episode", { item, episode }))).toContain("The conversation so far");
});

test("a stored audit resumes with no call, and takes another tutor", async () => {
  const [out, calls] = [copyOf(RUN), []];
  const again = (label) => run("audit", { out, tutor: scripted(label, calls), judge: scripted("judge", calls) });
  await again("tutor");
  expect(calls).toEqual([]);
  const { rows } = await again("newcomer");
  expect(rows.filter(({ tutor, missing }) => tutor === "newcomer" && missing === null)).toHaveLength(4);
  expect((await verify(out)).faults).toEqual([]);
});
