import { expect, test } from "vitest";
import { defineBenchmark, loadRun, run, z } from "../../src/index.js";
import { tutorlab } from "../support/cli.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";

const MODEL = "local:HuggingFaceTB/SmolLM2-135M-Instruct,threads=1";

test("a real model replays and judges starter moments with no key", async () => {
  const out = scratchFolder();
  const { stdout } = await tutorlab([
    "run",
    "moments",
    "--out",
    out,
    "--tutor",
    MODEL,
    "--judge",
    MODEL,
    "--limit",
    3,
    "--mode",
    "plain",
    "--max-turns",
    3,
  ]);
  expect(stdout).toMatch(/avoids_overscaffolding +[01]\.\d/);
  // So small a model may ramble to its limit as a speaker, but its verdicts are always valid.
  const judged = readRecords(out, "calls.jsonl").filter(({ role }) => role === "judge");
  expect(judged.filter(({ failure }) => failure?.reason === "unreadable")).toEqual([]);
  expect((await loadRun(out)).rows.filter(({ label, blindLabel }) => label && blindLabel).length).toBeGreaterThan(0);
});

function probe(requests) {
  return defineBenchmark({
    name: "probe",
    loadItems: () => Object.keys(requests).map((id) => ({ id })),
    protocol: async ({ id }, { ask }) => ({ reply: await ask({ role: "tutor", step: "ask", ...requests[id] }) }),
    metrics: [],
  });
}

test("converted weights answer sensibly, follow any schema, and never cut a long prompt", async () => {
  const schema = z.object({
    'odd "name"': z.int().min(1).max(3),
    flags: z.array(z.boolean()).length(2),
    note: z.string().max(20).nullable(),
  });
  const requests = {
    fact: { messages: "What is the capital of France? Answer in one sentence.", temperature: 0 },
    shape: { messages: "Reply in JSON.", schema },
    long: { messages: "one two three ".repeat(3000) },
  };
  const [fact, shape, long] = (await run(probe(requests), { out: scratchFolder(), tutor: MODEL })).rows;
  expect(fact.reply).toContain("Paris");
  expect(shape.reply.flags).toHaveLength(2);
  expect(long).toMatchObject({ missing: "context_overflow", missingDetail: expect.stringContaining("8192") });
});

test("repeats differ, and a seed brings them back", async () => {
  const benchmark = probe({
    story: { messages: "Invent a name for a pet. Answer in one short sentence.", temperature: 1 },
  });
  const replies = async () =>
    (await run(benchmark, { out: scratchFolder(), tutor: MODEL, repeats: 3 })).rows.map(({ reply }) => reply);
  const first = await replies();
  expect(new Set(first).size).toBe(3);
  expect(await replies()).toEqual(first);
});
