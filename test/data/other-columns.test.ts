import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readParquet } from "../../src/data/parquet/parquet.js";
import {
  buildMoments,
  exportRun,
  exportWithoutText,
  loadRun,
  readMrBench,
  readProblems,
  readTable,
  run,
  saveTable,
  serveViewer,
  summarize,
  verify,
} from "../../src/index.js";
import { renameColumns } from "../../src/store/item-columns.js";
import { copyOf } from "../sharing/runs.js";
import { recipes, scripted } from "../store/recipes.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { client } from "../web/runs.js";

const columnOf = async (cells) => {
  const path = scratchFile("table.csv", `id;x\n${cells.map((cell, id) => `${id};${cell}\n`).join("")}`);
  return (await readTable(path, { columns: { id: {} }, others: true })).map(({ others }) => others.x);
};

test.each([
  ["7|10||NA|#DIV/0!", [7, 10, null, null, null]],
  ["0,5|1,25|-2|50%", [0.5, 1.25, -2, 0.5]],
  ["TRUE|false", [true, false]],
  ["K|1", ["K", "1"]],
  ["02139|10001", ["02139", "10001"]],
  ["1.1|1.10", ["1.1", "1.10"]],
  ["1.234|5", ["1.234", "5"]],
  ["12345678901234567890", ["12345678901234567890"]],
])("the cells %s get one type, and none loses its meaning", async (cells, values) => {
  expect(await columnOf(cells.split("|"))).toEqual(values);
});

test("Parquet and workbooks keep numbers and texts", async () => {
  const path = join(scratchFolder(), "table.parquet");
  await saveTable([{ id: "a", grade: 7, share: 0.5, zip: "02139" }], path);
  expect((await readParquet(path, { id: {} })).rows[0].others).toEqual({ grade: 7, share: 0.5, zip: "02139" });
  const [row] = await readTable("test/fixtures/lessons.xlsx", {
    columns: { text: { aliases: ["utterance", "message"] } },
    others: true,
  });
  expect(Object.values(row.others).map((value) => typeof value)).toEqual(expect.arrayContaining(["number", "string"]));
});

test("renaming loses no column and takes none of our names", () => {
  const name = fc.constantFrom("a", "A", "data_a", "data_A", "data_data_a", "b", "__proto__");
  const property = fc.property(fc.uniqueArray(name), fc.array(name), (own, taken) => {
    const renamed = renameColumns(Object.fromEntries(own.map((column, index) => [column, index])), taken);
    expect(Object.values(renamed)).toEqual(own.map((_, index) => index));
    expect(Object.keys(renamed).filter((column) => taken.includes(column))).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

const LONG = "PRIVATE ".repeat(40).trim();
const TASKS = `id,use case,prompt,student,criterion,severity,grade,school,tutor,score,reply,worked
t1,hint,Add 2 and 2,5,Asks a question,critical,9,PRIVATE North,Ms Lee,77,old,${LONG}
,,,,Is kind,critical,,,,,,
t2,hint,Add 3 and 3,7,Asks a question,critical,10,,Mr Roy,88,old,short
`;
function runTasks(tasks, heard = []) {
  const hearing = (label) => ({
    label,
    reply(request) {
      heard.push(request);
      return request.item === "t2" ? "" : scripted(label).reply(request);
    },
  });
  const data = scratchFile("tasks.csv", tasks);
  return run("tutorbench", { out: scratchFolder(), data, tutor: hearing("t"), judge: hearing("j") });
}

test("they reach rows and exports under free names, and change no request, key or estimate", async () => {
  const [heard, heardPlain] = [[], []];
  const made = await runTasks(TASKS, heard);
  const plain = await runTasks(TASKS.replace(/^((?:[^,]*,){5}[^,]*).*$/gm, "$1"), heardPlain);
  expect(made.rows).toMatchObject([
    { tutor: "t", grade: 9, school: "PRIVATE North", data_tutor: "Ms Lee", data_score: 77, data_reply: "old" },
    { tutor: "t", grade: 10, school: null, data_score: 88, missing: "blank" },
  ]);
  expect(made.rows.map(({ score }) => score)).toEqual(plain.rows.map(({ score }) => score));
  expect(made.otherColumns).not.toContain("worked");
  expect(made.items[0].columns.worked).toBe(LONG);
  expect(new Set(heard)).toEqual(new Set(heardPlain));
  expect(await summarize(made)).toEqual(await summarize(plain));
  expect((await verify(made)).verdict).toBe("verified");
  const out = join(scratchFolder(), "rows.csv");
  await exportRun(made.folder, { out, table: "rows" });
  expect(readFileSync(out, "utf8")).toMatch(/,grade,school,.*,9,PRIVATE North,/s);

  const copy = join(scratchFolder(), "public");
  await exportWithoutText(made, { out: copy });
  for (const file of readdirSync(copy)) {
    expect(readFileSync(join(copy, file), "utf8")).not.toMatch(/PRIVATE|Ms Lee|"(grade|school|worked|data_score)"/);
  }
});

test("the viewer shows them, and filters by them", async () => {
  const { get } = await client(serveViewer((await runTasks(TASKS)).folder));
  const { facets, episodes } = await get("list", { "by.grade": "9" });
  expect(facets.find(({ heading }) => heading === "grade").values).toEqual(["9", "10"]);
  expect(episodes.map(({ item }) => item)).toEqual(["t1"]);
  const { shared } = await get("episode", { item: "t1", episode: episodes[0].episode });
  expect(shared.at(-1).blocks).toMatchObject([{ facts: { grade: "9" } }, { label: "worked", text: LONG }]);
});

test("the viewer breaks estimates down by them as the summary does, and sorts by them", async () => {
  const made = await runTasks(TASKS);
  const { get } = await client(serveViewer(made.folder));
  const { table } = await get("list", { breakdown: "by.grade" });
  expect(table.rows.map(({ name }) => name.split(" · ").at(-1))).toEqual(["grade: 9", "grade: 10"]);
  const figures = table.rows.flatMap((row) => row.figures.filter(Boolean));
  const estimates = await summarize(made, { by: "grade" });
  expect(figures.map(({ value }) => value).sort()).toEqual(
    estimates.map(({ estimate }) => estimate?.toFixed(3) ?? "–").sort(),
  );
  const items = async (query) => (await get("list", query)).episodes.map(({ item }) => item);
  expect(await items({ breakdown: "by.grade", estimate: figures.at(-1).id })).toEqual(["t2"]);
  expect(await items({ sortBy: "grade", sort: "highest" })).toEqual(["t2", "t1"]);
});

test("a moment has its lesson's, its cut turn's and its labels' columns, through a built file too", async () => {
  const lessons = scratchFile(
    "lessons.csv",
    "lesson,speaker,text,grade,seconds,id\nL,tutor,Hi,4,0,x\nL,student,Ten?,,12,x\nL,tutor,Why?,,20,x\n",
  );
  const data = join(scratchFolder(), "moments.jsonl");
  await buildMoments(lessons, {
    labels: scratchFile("labels.csv", "lesson,cut,label,topic\nL,2,rigor,sums\n"),
    out: data,
  });
  const options = { out: scratchFolder(), tutor: "human", judge: scripted("j"), mode: "plain", scorer: "blind" };
  const { rows } = await run("moments", { ...options, data });
  expect(rows).toMatchObject([{ gold: "rigor", grade: 4, seconds: 12, id: "x", topic: "sums" }]);
  expect((await run("moments", options)).rows).toEqual(rows);
});

test("problems, their traces and MRBench's replies have them", async () => {
  const problem = { id: "p", domain: "math", question: "1+1?", answer: "2", level: 3, source: { book: "A" } };
  const traces = scratchFile("traces.csv", "id,reasoning,answer,class\np,So 3.,3,7b\n");
  const [{ otherColumns }] = await readProblems(scratchFile("problems.jsonl", [problem]), { traces });
  expect(otherColumns).toEqual({ level: 3, "source.book": "A", class: "7b" });
  const tutor_responses = { Expert: { response: "Why?", annotation: { Actionability: "Yes" }, words: 1 } };
  const record = { conversation_id: "c", conversation_history: "Hi", tutor_responses, Topic: "sums", label: 5 };
  expect(await readMrBench(scratchFile("v3.jsonl", [record]))).toMatchObject([
    { label: "Yes", data_label: 5, Topic: "sums", words: 1 },
  ]);
});

test("a run of 0.2.0 gains them when it resumes, with no call", async () => {
  const [endpoint, calls] = [await mockEndpoint(), []];
  const out = copyOf("test/fixtures/format-1/intbench");
  const before = await loadRun(out);
  const after = await run("intbench", { ...recipes(endpoint, calls).intbench, out });
  expect(calls).toEqual([]);
  expect(after.rows).toMatchObject(before.rows);
  expect([before.otherColumns, after.otherColumns]).toEqual([undefined, expect.arrayContaining(["topic"])]);
  expect(after.manifest.dataHash).toBe(before.manifest.dataHash);
  expect((await verify(out)).verdict).toBe("verified");
});
