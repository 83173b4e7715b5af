import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parquetReadObjects } from "hyparquet";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import {
  barChart,
  chartCaption,
  compare,
  defineBenchmark,
  exportRun,
  exportWithoutText,
  loadRun,
  run,
  saveTable,
  summarize,
  toArquero,
  toDanfo,
  usage,
  verify,
} from "../../src/index.js";
import { runClassroom } from "../benchmarks/intbench/classroom.js";
import { scriptedJudge } from "../benchmarks/moments/fixtures.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { anyJudge, editLines, momentsOptions, runMoments, runTutorBench, snapshot } from "./runs.js";

async function saved(rows, name) {
  const path = join(scratchFolder(), name);
  await saveTable(rows, path);
  return readFileSync(path);
}

const readParquet = (bytes) => parquetReadObjects({ file: new Uint8Array(bytes).buffer });

describe("tables", () => {
  const rows = [
    { name: "=1+1", gain: -1, group: { mode: "plain" } },
    { name: 'a,"b"\nc', gain: 0.5, group: {}, turns: [{ text: "x" }], passed: true },
  ];

  test("CSV has every column, and no formula", async () => {
    expect(Papa.parse(`${await saved(rows, "t.CSV")}`.trimEnd()).data).toEqual([
      ["name", "gain", "group.mode", "turns", "passed"],
      ["'=1+1", "-1", "plain", "", ""],
      ['a,"b"\nc', "0.5", "", '[{"text":"x"}]', "true"],
    ]);
    expect(`${await saved([{ "=name": "@x\ny" }], "t.csv")}`).toBe('"\'=name"\n"\'@x\ny"\n');
  });

  test("Parquet gives back any text and number", async () => {
    const cell = (value) => fc.option(value, { nil: null });
    const record = fc.record({
      text: cell(fc.string({ unit: "grapheme" })),
      number: cell(fc.oneof(fc.integer(), fc.double({ noNaN: true }).filter(Boolean))),
      truth: cell(fc.boolean()),
    });
    const property = fc.asyncProperty(fc.array(record, { minLength: 1 }), async (records) => {
      expect(await readParquet(await saved(records, "t.parquet"))).toEqual(records);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
    expect(await readParquet(await saved([{ a: 1 }, { a: "x" }], "t.parquet"))).toEqual([{ a: "1" }, { a: "x" }]);
  });

  test("Markdown and LaTeX keep text as text", async () => {
    const hostile = [{ a_b: "[x](y) | <b>$1$ _z_\n# & 5% \\input{f} ~^ a--b", gain: -0.25 }];
    expect(`${await saved(hostile, "t.md")}`).toBe(
      "| a_b | gain |\n| :-- | --: |\n| \\[x\\](y) \\| \\<b\\>\\$1\\$ \\_z\\_ \\# \\& 5% \\\\input{f} \\~^ a--b | −0.250 |\n",
    );
    expect(`${await saved(hostile, "t.tex")}`).toContain(
      "{[}x](y) \\textbar{} \\textless{}b\\textgreater{}\\$1\\$ \\_z\\_ \\# \\& 5\\% \\textbackslash{}input\\{f\\} " +
        "\\textasciitilde{}\\textasciicircum{} a-{}-b & $-$0.250 \\\\",
    );
  });

  test("every table of a run says its source", async () => {
    const { folder } = await runMoments();
    const tables = scratchFolder();
    for (const table of ["estimates", "comparisons", "rows"]) {
      for (const type of ["csv", "jsonl", "parquet", "md", "tex"]) {
        await exportRun(folder, { table, out: join(tables, `${table}.${type}`) });
        expect(readFileSync(join(tables, `${table}.${type}`), "utf8")).toContain("simulated");
      }
    }
    expect(readRecords(tables, "estimates.jsonl")).toEqual(await summarize(folder));
    await expect(exportRun(folder, { out: "a.xls" })).rejects.toThrow(".csv, .jsonl");
    await expect(exportRun(folder, { out: join(folder, "results.jsonl") })).rejects.toThrow("run's own files");
  });

  test("Arquero gets columns that the first row lacks, and each judge's source", async () => {
    expect((await toArquero(rows)).objects()[0]).toEqual({
      name: "=1+1",
      gain: -1,
      "group.mode": "plain",
      turns: null,
      passed: null,
    });
    const real = (model) => ({ ...model, source: "measured" });
    const { folder } = await runTutorBench({
      limit: 1,
      tutor: real({ label: "t", reply: () => "Hm." }),
      judge: [real(anyJudge("a")), anyJudge("b")],
    });
    expect((await toArquero(folder)).array("source")).toEqual(["measured", "simulated"]);
    expect((await loadRun(folder)).rows.map(({ simulated }) => simulated)).toEqual([undefined, true]);
  });

  test("a chart of a scripted run's rows alone is simulated", async () => {
    const { rows } = await runMoments();
    expect(chartCaption(barChart(rows, { series: "mode" }))).toMatch(/simulated/i);
  });

  test.each(["csv", "jsonl", "parquet"])("rows read from the disk as they go give the same %s", async (type) => {
    const whole = await runMoments();
    const [fromRun, fromFolder] = [join(scratchFolder(), `a.${type}`), join(scratchFolder(), `b.${type}`)];
    await exportRun(whole, { table: "rows", out: fromRun });
    await exportRun(whole.folder, { table: "rows", out: fromFolder });
    expect(readFileSync(fromFolder)).toEqual(readFileSync(fromRun));
  });

  test("a Parquet column's type fits values that come after the first group of rows", async () => {
    const many = Array.from({ length: 6000 }, (_, at) => ({
      gain: at < 5999 ? 1 : 0.5,
      note: at < 5999 ? null : "late",
    }));
    expect(await readParquet(await saved(many, "t.parquet"))).toEqual(many);
  });

  test("toDanfo names the command that adds its package", async () => {
    await expect(toDanfo(rows)).rejects.toThrow("npm install --ignore-scripts danfojs-node");
  });
});

describe("a copy without text", () => {
  const textsIn = (value) => (typeof value === "string" ? [value] : Object.values(Object(value)).flatMap(textsIn));
  const copyText = (out) =>
    snapshot(out)
      .map(([, , text]) => text)
      .join("\n");

  test("gives the same results for each benchmark, and quotes nothing", async () => {
    const flaky = scriptedJudge({ blind: (prompt) => (prompt.includes("Problem 1") ? "?" : undefined) });
    const { tutor } = momentsOptions();
    const runs = [
      await runMoments({ tutor: [tutor, "human"], judge: [flaky, anyJudge("b")] }),
      await runTutorBench(),
      await runClassroom(),
    ];
    for (const { folder, items } of runs) {
      const out = join(scratchFolder(), "public");
      const { labels } = await exportWithoutText(folder, { out });
      const options = { method: "percentile", resamples: 99 };
      expect(await summarize(out, options)).toEqual(await summarize(folder, options));
      expect(await compare(out)).toEqual(await compare(folder));
      expect(await usage(out)).toEqual(await usage(folder));
      expect(readdirSync(out).sort()).toEqual(["calls.jsonl", "items.jsonl", "manifest.json", "results.jsonl"]);
      const secrets = textsIn([items, readRecords(folder, "calls.jsonl").map(({ text }) => text)]);
      const all = copyText(out);
      expect(secrets.filter((text) => text.length > 9 && !labels.includes(text) && all.includes(text))).toEqual([]);
      expect(await verify(out)).toMatchObject({ verdict: "incomplete", recomputed: 0 });
      editLines(out, "results.jsonl", ([row]) => (row.fields.added = 1));
      expect((await verify(out)).verdict).toBe("failed");
    }
  });

  test("hides text wherever your own benchmark puts it", async () => {
    const benchmark = defineBenchmark({
      name: "leaky",
      loadItems: (_, { onSkip }) => onSkip("SECRET id", "SECRET reason") && [{ id: "SECRET" }, { id: "SECRET two" }],
      describe: ({ id }) => ({ facts: { title: id } }),
      prompts: { ask: "As in SECRET" },
      settings: { example: "SECRET" },
      async protocol({ id }, { ask, attempt }) {
        const answer = await attempt(() => ask({ role: "tutor", step: id, messages: id }));
        return { answer, "is SECRET met": true, counts: { SECRET: 1 }, parts: [{ text: id, size: 2 }] };
      },
      metrics: [{ name: "yes", value: "answer", equals: "yes" }],
    });
    const reply = ({ messages }) => (messages[0].content === "SECRET" ? "SECRET too" : "");
    const options = {
      out: join(scratchFolder(), "run"),
      data: scratchFile("SECRET.txt", ""),
      tutor: { label: "t", reply },
    };
    await run(benchmark, options);
    const out = scratchFolder();
    const copy = await exportWithoutText(options.out, { out });
    expect(copyText(out)).not.toContain("SECRET");
    expect(copy.run.rows[0]).toMatchObject({
      item: "id-1",
      answer: "[removed]",
      parts: [{ text: "[removed]", size: 2 }],
    });
    await expect(run(benchmark, { ...options, out })).rejects.toThrow("a copy without item text");
    await expect(exportWithoutText(options.out, { out })).rejects.toThrow("not empty");
    const withIds = await exportWithoutText(options.out, { out: scratchFolder(), keepIds: true });
    expect(withIds.run.rows[0].item).toBe("SECRET");
  });
});
