import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  checkJudges,
  exportStudy,
  loadRun,
  readVariants,
  run,
  scoreStudy,
  serveLabelling,
  serveViewer,
  studyStatus,
  summarize,
  verify,
} from "../../src/index.js";
import { copyOf } from "../sharing/runs.js";
import { linkOf, client as participant, play, serving } from "../study/support.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";
import { client } from "../web/runs.js";
import { figuresOf, recipes, scripted } from "./recipes.js";

const stored = (...path) => join("test/fixtures/format-1", ...path);
const expected = (name) => readRecords(stored("expected", `${name}.jsonl`));
const textOf = (...path) => readFileSync(join(...path), "utf8");

/** A later release may add estimates, but must give each of these again. */
function expectFigures(estimates, name) {
  const wanted = expected(`${name}-estimates`);
  const nameOf = ([metric, tutor, group]) => JSON.stringify([metric, tutor, Object.entries(group).sort()]);
  const given = new Map(JSON.parse(JSON.stringify(estimates.map(figuresOf))).map((row) => [nameOf(row), row]));
  expect(wanted.map((row) => given.get(nameOf(row)))).toEqual(wanted);
  expect(new Set(estimates.map(({ source }) => source))).toEqual(new Set(["simulated"]));
}

/** A copy of a run, and the run's own command to give it again. */
async function reopen(benchmark) {
  const [out, endpoint, calls] = [copyOf(stored(benchmark)), await mockEndpoint(), []];
  const again = (changes = {}) => run(benchmark, { out, ...recipes(endpoint, calls)[benchmark], ...changes });
  return { out, again, calls, requests: endpoint.requests };
}

describe.each(["moments", "tutorbench", "intbench"])("a stored run of %s", (benchmark) => {
  const rows = expected(`${benchmark}-rows`);

  test("gives the same rows and estimates", async () => {
    expect((await loadRun(stored(benchmark))).rows).toMatchObject(rows);
    expectFigures(await summarize(stored(benchmark)), benchmark);
  });

  test("verifies", async () => {
    expect(await verify(stored(benchmark))).toMatchObject({ verdict: "verified", faults: [], rows: rows.length });
  });

  test("opens in the viewer", async () => {
    const { get } = await client(serveViewer(stored(benchmark)));
    const [{ item, episode }] = (await get("list")).episodes;
    expect((await get("episode", { item, episode })).episodes).toHaveLength(1);
  });

  test("takes another tutor, and keeps what it held", async () => {
    const { out, again, requests } = await reopen(benchmark);
    const extended = await again({ tutor: scripted("newcomer") });
    expect(requests).toEqual([]);
    expect(extended.rows.filter(({ tutor }) => tutor !== "newcomer")).toMatchObject(rows);
    expect(new Set(extended.rows.filter(({ tutor }) => tutor === "newcomer").map(({ missing }) => missing))).toEqual(
      new Set([null]),
    );
    for (const log of ["calls.jsonl", "results.jsonl"]) {
      expect(textOf(out, log).startsWith(textOf(stored(benchmark, log)))).toBe(true);
    }
    expect((await verify(out)).faults).toEqual([]);
  });
});

test.each(["tutorbench", "intbench"])("a finished run of %s resumes with no call", async (benchmark) => {
  const { again, calls, requests } = await reopen(benchmark);
  expect((await again()).rows).toMatchObject(expected(`${benchmark}-rows`));
  expect([calls, requests]).toEqual([[], []]);
});

test("resuming fills the missing row, and asks nothing about the others", async () => {
  const { out, again } = await reopen("moments");
  const before = expected("moments-rows");
  const { item } = before.find(({ missing }) => missing === "blank");
  const { rows } = await again();
  expect(rows).toMatchObject(before.map((row) => (row.item === item ? { item, missing: null } : row)));
  const added = readRecords(out, "calls.jsonl").slice(readRecords(stored("moments", "calls.jsonl")).length);
  // A batch of texts to classify belongs to no one item.
  expect(new Set(added.map((call) => call.item ?? item))).toEqual(new Set([item]));
});

test("the image and the transfer variants open", async () => {
  const { url } = await client(serveViewer(stored("tutorbench")));
  const [file] = textOf(stored("tutorbench", "items.jsonl")).match(/[0-9a-f]{64}\.png/);
  const image = Buffer.from(await (await fetch(`${url}images/${file}`)).arrayBuffer());
  expect(image).toEqual(readFileSync(stored("tutorbench", "images", file)));
  expect(await readVariants(stored("intbench", "variants.jsonl"))).toHaveLength(4);
});

test("labels give the same checks, and raters resume where they were", async () => {
  expectFigures(await checkJudges(stored("moments"), { simulated: true }), "labels");
  const { get } = await client(serveLabelling(copyOf(stored("moments")), { size: 3 }));
  expect(await get("sheet", { rater: "script-a" })).toMatchObject({ total: 2, done: 2, firstOpen: null });
  expect(await get("sheet", { rater: "script-b" })).toMatchObject({
    ...{ done: 1, position: 2 },
    questions: [{ label: null }, { label: "yes" }],
  });
});

describe("a stored study", () => {
  test("exports and scores the same responses", async () => {
    const out = scratchFolder();
    await exportStudy(stored("study"), { out });
    for (const name of ["participants.csv", "trials.csv"]) {
      expect(textOf(out, name)).toBe(textOf(stored("expected", name)));
    }
    const models = { run: stored("intbench"), student: scripted("student"), judge: scripted("judge") };
    const { rows } = await scoreStudy(stored("study"), { ...models, out: join(out, "scored") });
    expect(rows.filter(({ tutor }) => tutor === "human")).toMatchObject(expected("study-rows"));
  });

  test("lets someone who stopped carry on from their link", async () => {
    const folder = copyOf(stored("study"));
    const browser = participant((await serving(folder)).url, linkOf(4));
    expect((await browser.send()).screen).toMatchObject({ kind: "trial", practice: false, number: 1 });
    await play(browser, JSON.parse(textOf(folder, "study.json")), { plan: () => null });
    const { participants } = await studyStatus(folder, { platformIds: true });
    expect(participants.map(({ status }) => status)).toEqual(["counted", "counted", "excluded", "counted"]);
    expect(participants[3].platformId).toBe(linkOf(4).PROLIFIC_PID);
  });
});
