import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { loadRun, Random } from "../../src/index.js";
import { tutorlab } from "../support/cli.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";

function start(endpoint, out, ...more) {
  const models = ["--tutor", "openai:tutor", "--student", "openai:student", "--judge", "openai:judge"];
  return tutorlab(["run", "moments", "--out", out, ...models, ...more], {
    OPENAI_BASE_URL: endpoint.url,
    OPENAI_API_KEY: "test",
  });
}

test("run, summary and usage print results on standard output and progress on standard error", async () => {
  const [endpoint, out] = [await mockEndpoint(), scratchFolder()];
  const { code, stdout, stderr } = await start(endpoint, out, "--limit", 4, "--mode", "plain");
  expect(code).toBe(0);
  expect(stdout).toMatch(/appropriate_scaffolding.*appropriate_rigor.*avoids_overscaffolding.*clustered by lesson/s);
  expect(stderr).toMatch(/4\/4 episodes .* left .* tokens \| 0 failed/);
  expect(readdirSync(out).sort()).toEqual(["calls.jsonl", "items.jsonl", "manifest.json", "results.jsonl"]);
  const estimates = JSON.parse((await tutorlab(["summary", out, "--json"])).stdout);
  expect(estimates[0]).toMatchObject({
    benchmark: "moments",
    tutor: "openai:tutor",
    group: { mode: "plain" },
    n: 2,
    source: "measured",
  });
  const calls = endpoint.requests.length;
  expect(JSON.parse((await tutorlab(["usage", out, "--json"])).stdout)).toMatchObject({
    calls,
    inputTokens: 100 * calls,
    outputTokens: 10 * calls,
  });
});

test("a run with a missing call says why and exits 1", async () => {
  const endpoint = await mockEndpoint({ respond: ({ model }) => (model === "judge" ? "Hm." : undefined) });
  const { code, stderr } = await start(endpoint, scratchFolder(), "--limit", 1);
  expect([code, stderr]).toEqual([1, expect.stringContaining("2 of 2 rows are unreadable")]);
});

test.each([
  [["moments", "--tutor", "openai:x", "--judge", "openai:x"], /^error: openai:x: no key.*OPENAI_API_KEY/],
  [["moments", "--tutor", "openai:x"], /^error: name a judge with --judge/],
  [["moments", "--tutor", "opnai:x", "--judge", "openai:x"], /^error: opnai:x: unknown model/],
  [["moments", "--tutor", "openai:x", "--data", "nowhere.jsonl"], /^error: nowhere.jsonl: no such file/],
  [["moments", "--tutor", "openai:x", "--mode", "kind"], /^error: unknown mode "kind"/],
  [["moments", "--tutor", "openai:x", "--limit", "0"], /^error: --limit/],
  [["moment", "--tutor", "openai:x"], /^error: unknown benchmark "moment"/],
])("run %j names the fault and makes no folder", async (args, message) => {
  const out = join(scratchFolder(), "run");
  expect(await tutorlab(["run", ...args, "--out", out])).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(out)).toBe(false);
});

test("a second writer is refused, and Ctrl-C keeps every call that was paid for", { tags: "slow" }, async () => {
  let release = () => {};
  const gate = new Promise((resolve) => (release = resolve));
  const [endpoint, out] = [await mockEndpoint({ respond: () => gate }), scratchFolder()];
  const first = start(endpoint, out, "--concurrency", 4);
  await expect.poll(() => endpoint.inFlight, { timeout: 60_000 }).toBe(4);
  expect(await start(endpoint, out)).toMatchObject({ code: 1, stderr: expect.stringContaining("another process") });
  first.child.kill("SIGINT");
  await new Promise((resolve) => first.child.stderr.on("data", (text) => text.includes("Stopping") && resolve()));
  release();
  expect(await first).toMatchObject({ code: 130, stderr: expect.stringContaining("again to resume") });
  expect([readRecords(out, "calls.jsonl").length, endpoint.requests.length]).toEqual([4, 4]);
});

test("a run killed at 20 random points gives the rows of an unbroken one, and pays again only for calls in flight", {
  tags: "slow",
  timeout: 300_000,
}, async () => {
  const [endpoint, unbroken, broken] = [await mockEndpoint(), scratchFolder(), scratchFolder()];
  const options = ["--concurrency", 3];
  await start(endpoint, unbroken, ...options);
  const needed = endpoint.requests.splice(0).length;
  const random = new Random(1);
  const points = Array.from({ length: 19 }, () => 1 + random.below(needed)).sort((left, right) => left - right);
  // The last point falls in the batched classification.
  for (const point of [...points, Number.POSITIVE_INFINITY]) {
    const attempt = start(endpoint, broken, ...options);
    endpoint.respond = ({ messages }) => {
      if (endpoint.requests.length < point && !messages[0].content.includes("Statements:")) return;
      if (point === Number.POSITIVE_INFINITY) attempt.child.kill("SIGKILL");
      else sleep(random.below(4)).then(() => attempt.child.kill("SIGKILL"));
    };
    expect((await attempt).code).toBe(null);
  }
  endpoint.respond = () => undefined;
  expect((await start(endpoint, broken, ...options)).code).toBe(0);
  expect((await loadRun(broken)).rows).toEqual((await loadRun(unbroken)).rows);
  expect(readRecords(broken, "calls.jsonl")).toHaveLength(needed);
  expect(endpoint.requests.length).toBeLessThanOrEqual(needed + 20 * 3);
});

test("a benchmark in a file runs, and its run opens without that file", async () => {
  const file = scratchFile(
    "length.mjs",
    `export default {
      name: "length",
      loadItems: () => [{ id: "a" }, { id: "b" }],
      protocol: async ({ id }, { ask }) => ({ size: (await ask({ role: "tutor", step: "reply", messages: id })).length }),
      metrics: [{ name: "characters", value: "size", range: null }],
    };`,
  );
  const [endpoint, out] = [
    await mockEndpoint({ respond: ({ messages }) => (messages[0].content === "a" ? "xx" : "xxxx") }),
    scratchFolder(),
  ];
  expect((await tutorlab(["run", file, "--out", out, "--tutor", endpoint.model("any")])).code).toBe(0);
  expect(JSON.parse((await tutorlab(["summary", out, "--json"])).stdout)).toMatchObject([
    { metric: "characters", estimate: 3, group: {} },
  ]);
});
