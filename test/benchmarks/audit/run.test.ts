import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  dryRun,
  exportRun,
  exportWithoutText,
  report,
  run,
  serveViewer,
  summarize,
  verify,
} from "../../../src/index.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { readRecords, scratchFile, scratchFolder } from "../../support/scratch-folder.js";
import { client } from "../../web/runs.js";
import { audited, chat, everythingIn, figures, sums } from "./support.js";

test("every tutor turn is a row, with no tutor, judge or call", async () => {
  const { result, out } = await audited(sums(20));
  expect(await summarize(out)).toMatchObject([
    {
      metric: "answer_given",
      tutor: "recorded",
      estimate: 5 / 40,
      n: 40,
      missing: 0,
      clusters: 20,
      source: "measured",
    },
    { metric: "question_rate", estimate: 0.5, n: 40 },
    { metric: "words_per_turn", estimate: (20 * 4 + 15 * 2 + 5 * 3) / 40 },
    { metric: "share_of_talk", estimate: 125 / (125 + 20 * 7) },
    { metric: "repeats_itself", estimate: 0, n: 20 },
  ]);
  expect(result.rows.map(({ item }) => item)).toContain("c3#2");
  expect([readRecords(out, "calls.jsonl").length, readRecords(out, "shared.jsonl").length]).toEqual([0, 20]);
  expect(await figures(out, "answer_given", { by: "grade" })).toMatchObject([
    { group: { grade: "3" }, estimate: 0.25, n: 20 },
    { group: { grade: "4" }, estimate: 0, n: 20 },
  ]);
});

test("the starter conversations count as simulated", async () => {
  const estimates = await summarize(await run("audit", { out: scratchFolder() }));
  expect(new Set(estimates.map(({ source }) => source))).toEqual(new Set(["simulated"]));
});

test("a student's conversations are one cluster", async () => {
  const { out } = await audited(sums(20, (at) => ({ student: `s${at % 5}` })));
  expect(await figures(out, "question_rate")).toMatchObject([
    { clusters: 5, method: expect.stringMatching(/student$/) },
  ]);
});

test("a second file adds its turns and its counts, and the run still verifies", async () => {
  const [march, april] = [sums(4, (at) => ({ student: `s${at}` })), sums(6).slice(4)];
  for (const logs of [march, april]) logs[0].messages.unshift({ role: "system", content: "Be kind." });
  const { out, again } = await audited(march);
  const { manifest } = await again({ data: scratchFile("april.jsonl", april) });
  expect([manifest.unit, Object.keys(manifest.leftOut)]).toEqual(["student", ["logs.jsonl", "april.jsonl"]]);
  expect(await verify(out)).toMatchObject({ verdict: "verified", rows: 12 });
  const copy = join(scratchFolder(), "copy");
  await exportWithoutText(out, { out: copy });
  expect((await verify(copy)).faults).toEqual([]);
});

test("the last turns alone can be scored, and all that is not scored is counted", async () => {
  const logs = [...sums(8), chat("unanswered", ["hello?"])];
  logs[0].messages.unshift({ role: "system", content: "Be kind." });
  const { result, again, data } = await audited(logs, { turns: "last" });
  expect(await figures(result, "answer_given")).toMatchObject([{ estimate: 0.25, n: 8 }]);
  const leftOut = {
    "system messages": 1,
    "tutor turns before a conversation's last": 8,
    "conversations in which the tutor never speaks": 1,
  };
  expect(result.manifest.leftOut).toEqual({ "logs.jsonl": leftOut });
  expect((await again({ data })).manifest.leftOut).toEqual({ "logs.jsonl": leftOut });
  await expect(again({ data, turns: "all" })).rejects.toThrow(/turns/);
});

test("a run's size grows linearly with a conversation's length", async () => {
  const sizeAt = async (length) => {
    const { out } = await audited([
      chat(
        "a",
        Array.from({ length }, (_, at) => `Line ${at}. ${"word ".repeat(30)}`),
      ),
    ]);
    return ["items", "shared", "results"].reduce((sum, name) => sum + statSync(join(out, `${name}.jsonl`)).size, 0);
  };
  expect((await sizeAt(400)) / (await sizeAt(100))).toBeCloseTo(4, 0);
});

test("a judge that is added later reads a sample, and the other turns are not missing", async () => {
  const { model, requests } = await mockEndpoint();
  const { out, again } = await audited(sums(40));
  const before = await summarize(out);
  const judge = model("judge");
  const forecast = await dryRun("audit", { out, judge, limit: 20 });
  expect(requests).toEqual([]);
  const { rows } = await again({ judge, limit: 20 });
  expect(forecast.calls).toBe(requests.length);
  const judged = rows.filter((row) => row.judge !== null);
  expect([rows.length, judged.length]).toEqual([80, 20]);
  expect(new Set(judged.map(({ turn }) => turn))).toEqual(new Set([1, 2]));
  expect(judged.some(({ item }) => Number.parseInt(item.slice(1), 10) >= 20)).toBe(true);
  const after = await summarize(out);
  expect(after.filter(({ metric }) => before.some((own) => own.metric === metric))).toEqual(before);
  expect(after.length).toBeGreaterThan(before.length);
  expect(after.filter(({ missing }) => missing > 0)).toEqual([]);
  const larger = (await again({ judge, limit: 30 })).rows.filter((row) => row.judge !== null).map(({ item }) => item);
  expect(larger).toHaveLength(30);
  expect(larger).toEqual(expect.arrayContaining(judged.map(({ item }) => item)));
  expect(await verify(out)).toMatchObject({ verdict: "verified", rows: 80 });
  const page = await report(out, { out: join(scratchFolder(), "report.html") });
  expect(readFileSync(page, "utf8")).toContain("The judge read 30 of the items.");
});

test("an audit is verified, exported, reported and viewed", async () => {
  const logs = sums(12);
  logs[0].messages.unshift({ role: "system", content: "Be kind." });
  const { out } = await audited(logs);
  const to = scratchFolder();
  expect(await verify(out)).toMatchObject({ verdict: "verified", faults: [], rows: 24 });
  for (const name of ["estimates.csv", "figure.svg"]) await exportRun(out, { out: join(to, name) });
  await report(out, { out: join(to, "report.html") });
  expect(readFileSync(join(to, "figure.svg"), "utf8")).toContain("recorded");
  expect(readFileSync(join(to, "report.html"), "utf8")).toMatch(/Read these first[\s\S]*It is 107\./);
  expect(everythingIn(to)).not.toMatch(/Human tutors|ignoresConditions true|several parts/);

  const { get } = await client(serveViewer(out));
  const [{ item, episode }] = (await get("list")).episodes;
  const shown = JSON.stringify(await get("episode", { item, episode }));
  for (const text of ["no idea", "It is 107."]) expect(shown).toContain(text);

  const copy = join(scratchFolder(), "copy");
  await exportWithoutText(out, { out: copy });
  expect(await summarize(copy)).toEqual(await summarize(out));
  expect(everythingIn(copy)).not.toMatch(/Where could|no idea|logs\.jsonl/);
  expect(everythingIn(copy)).toContain("system messages");
});
