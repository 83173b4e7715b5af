import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { defineBenchmark, run, z } from "../../src/index.js";
import { findWeights } from "../../src/models/local/local-model.js";
import { tutorlab } from "../support/cli.js";
import { realServer } from "../support/real-server.js";
import { readRecords, scratchFile, scratchFolder } from "../support/scratch-folder.js";

const weights = () => findWeights("HuggingFaceTB/SmolLM2-135M-Instruct");
const LONG = "The student adds the two fractions. ".repeat(1000);
const REQUESTS = {
  fits: { messages: "Is 2 + 2 = 4?", schema: z.object({ verdict: z.enum(["yes", "no"]) }), temperature: 0 },
  longMessage: { messages: LONG },
  longHistory: {
    messages: [
      { role: "user", content: LONG },
      { role: "assistant", content: "Good." },
      { role: "user", content: "Say OK." },
    ],
  },
};

async function expectOverflowToBeMissing(tutor) {
  const benchmark = defineBenchmark({
    name: "probe",
    loadItems: () => Object.keys(REQUESTS).map((id) => ({ id })),
    protocol: async ({ id }, { ask }) => ({
      reply: await ask({ role: "tutor", step: "ask", ...REQUESTS[id] }),
    }),
    metrics: [],
  });
  const out = scratchFolder();
  await run(benchmark, { out, tutor, concurrency: 1 });
  const calls = Object.fromEntries(readRecords(out, "calls.jsonl").map((call) => [call.item, call]));
  expect(calls.fits.failure).toBeUndefined();
  expect(JSON.parse(calls.fits.text).verdict).toMatch(/^(yes|no)$/);
  expect(calls.fits.tokens.inputTokens).toBeGreaterThan(5);
  expect(calls.longMessage.failure?.reason).toBe("context_overflow");
  expect(calls.longHistory.failure?.reason).toBe("context_overflow");
}

test("llama.cpp's server runs moments, and refuses what does not fit", async () => {
  const file = await weights();
  const url = await realServer("llama-server", "/health", (port) => ({
    args: ["-m", file, "--alias", "smol", "--port", port, "-t", 1, "-c", 4096, "-np", 1, "--repeat-penalty", 1.1],
  }));
  const model = `llamacpp:smol,baseUrl=${url}/v1,maxTokens=400,temperature=0.2`;
  await expectOverflowToBeMissing(model);

  const out = scratchFolder();
  const size = ["--limit", 2, "--mode", "plain", "--max-turns", 1];
  // The judge needs a reply that ends.
  const brief = scratchFile("brief.mjs", 'export default { reply: () => "What have you tried?" };');
  const models = ["--tutor", model, "--tutor", brief, "--judge", model];
  const { stdout } = await tutorlab(["run", "moments", "--out", out, ...models, ...size]);
  // So small a model may ramble to its limit, but nothing else may go wrong.
  const calls = readRecords(out, "calls.jsonl");
  expect(calls.filter(({ failure }) => failure && failure.reason !== "truncated")).toEqual([]);
  expect(calls.some(({ role, failure }) => role === "judge" && !failure)).toBe(true);
  expect(stdout).toMatch(/avoids_overscaffolding +\w+ +[01]\.\d/);
  expect((await tutorlab(["verify", out])).code).toBe(0);

  const misnamed = await tutorlab([
    "run",
    "moments",
    "--out",
    scratchFolder(),
    "--tutor",
    `llamacpp:other,baseUrl=${url}/v1`,
    "--judge",
    `llamacpp:other,baseUrl=${url}/v1`,
  ]);
  expect(misnamed.stderr).toMatch(/the server has smol/);
});

test("Ollama refuses what does not fit, where by default it would cut it", async () => {
  const settings = { HOME: scratchFolder(), OLLAMA_NO_CLOUD: "1" };
  const url = await realServer("ollama", "/api/version", (port) => ({
    args: ["serve"],
    env: { ...settings, OLLAMA_HOST: `127.0.0.1:${port}` },
  }));
  const template =
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n";
  const recipe = scratchFile(
    "Modelfile",
    `FROM ${await weights()}\nTEMPLATE """${template}"""\nPARAMETER num_thread 1\n`,
  );
  await promisify(execFile)("ollama", ["create", "smol", "-f", recipe], {
    env: { ...process.env, ...settings, OLLAMA_HOST: url },
  });
  await expectOverflowToBeMissing(`ollama:smol,baseUrl=${url},contextTokens=512,maxTokens=50`);

  const body = { model: "smol", ...REQUESTS.longHistory, stream: false, options: { num_ctx: 512, num_predict: 1 } };
  const unguarded = await fetch(`${url}/api/chat`, { method: "POST", body: JSON.stringify(body) });
  expect((await unguarded.json()).prompt_eval_count).toBeLessThan(512);
  await expect(expectOverflowToBeMissing(`ollama:absent,baseUrl=${url}`)).rejects.toThrow(/unknown model/);
});
