import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { compare, defineBenchmark, rejudge, run, serveViewer, summarize, usage, verify } from "tutorlab";
import { expect, test } from "vitest";
import hints from "../../examples/hints.mjs";
import { tutorlab } from "../support/cli.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";

test("the page shows the example as it is", () => {
  expect(readFileSync("docs/your-evaluation.md", "utf8")).toContain(readFileSync("examples/hints.mjs", "utf8"));
});

test("the example gets every command, from a folder of its own", { tags: "slow" }, async () => {
  const project = scratchFolder();
  const at = (name) => join(project, name);
  cpSync("examples", project, { recursive: true });
  mkdirSync(at("node_modules"));
  symlinkSync(resolve("."), at("node_modules/tutorlab"), "junction");
  const endpoint = await mockEndpoint();
  const succeed = async (...args) => {
    const { code, stdout, stderr } = await tutorlab(args, { OPENAI_BASE_URL: endpoint.url, OPENAI_API_KEY: "key" });
    expect(code, stderr).toBe(0);
    return stdout;
  };
  const [out, own] = [at("run"), ["--benchmark", at("hints.mjs")]];
  const play = [
    "run",
    at("hints.mjs"),
    "--data",
    at("hints.csv"),
    "--out",
    out,
    "--tutor",
    "openai:a",
    "--judge",
    "openai:b",
  ];

  const prices = ["--prices", at("prices.json")];
  const rates = { input: 1, output: 4 };
  writeFileSync(prices[1], JSON.stringify({ a: rates, b: rates, c: rates }));
  expect(await succeed(...play, ...prices, "--dry-run")).toMatch(/\b40\b/);
  await succeed(...play, ...prices, "--limit", 4, "--max-cost", 5);
  expect(await succeed(...play, "--limit", "all")).toMatch(/socratic +good_hint[\s\S]*clustered by problem/);
  expect(endpoint.requests).toHaveLength(10 * 2 * 2);
  await succeed("rejudge", out, ...own, ...prices, "--judge", "openai:c");
  expect(endpoint.requests.slice(40).map(({ model }) => model)).toEqual(Array(20).fill("c"));
  const used = JSON.parse(await succeed("usage", out, "--json"));
  expect(used).toMatchObject({ calls: 60, cost: expect.closeTo((60 * (100 + 10 * 4)) / 1e6, 12) });
  await succeed("export", out, "--without-text", "--out", at("public"));
  expect(await usage(at("public"))).toEqual(used);
  expect(readFileSync(at("public/spending.jsonl"), "utf8")).not.toMatch(/[0-9a-f]{32}/);
  expect(await succeed("compare", out)).toContain("style=plain");
  await succeed("export", out, "--out", at("scores.jsonl"));
  expect(await succeed("verify", out, ...own, "--estimates", at("scores.jsonl"))).toMatch(/^Verified: 40 of 40 rows/);
  await succeed("report", out);
  expect(readFileSync(at("run.html"), "utf8")).toContain("10 items in 8 problems");

  const [declared] = readFileSync("docs/reference/benchmark-definition.md", "utf8").match(/\/\/ checked.mjs[^`]*/);
  writeFileSync(at("checked.mjs"), declared);
  expect(await succeed("judges", out, "--benchmark", at("checked.mjs"))).toMatch(/judge_kappa/);
});

test("the example gets the same through the library", async () => {
  const endpoint = await mockEndpoint();
  const options = { out: scratchFolder(), data: "examples/hints.csv", judge: endpoint.model("judge") };
  const pilot = await run(hints, { ...options, tutor: endpoint.model("tutor") });
  const socratic = pilot.rows.filter(({ style }) => style === "socratic");
  const [, , good] = await summarize(pilot, { detail: false });
  expect(good).toMatchObject({ metric: "good_hint", group: { style: "socratic" }, n: 10, clusters: 8 });
  expect(good.estimate).toBeCloseTo(socratic.filter((row) => row.good).length / 10, 12);
  expect((await compare(pilot))[0]).toMatchObject({ versus: "style=plain", n: 10, clusters: 8 });
  const both = await rejudge(pilot, { benchmark: hints, judge: endpoint.model("second") });
  expect(await usage(both)).toMatchObject({ calls: 60 });
  expect(await verify(both, { benchmark: hints })).toMatchObject({ verdict: "verified", recomputed: 40 });
  const viewer = await serveViewer(both.folder);
  const listing = await (await fetch(new URL("api/list", viewer.url))).text().finally(viewer.close);
  expect(listing).toContain(socratic[0].hint);
});

test.each([
  [{ name: "good", value: "good", were: { topic: "fractions" } }, /no field "were"/],
  [{ name: "repeats_itself", value: "repeat" }, /reads "repeat", which every row has/],
])("a metric that would average something else is refused: %j", (metric, message) => {
  expect(() => defineBenchmark({ name: "mine", loadItems() {}, protocol() {}, metrics: [metric] })).toThrow(message);
});
