// Shows one starter image to a real vision model, and asks the same question without it.
//   pip install "transformers[serving]" torch torchvision pillow num2words requests
//   transformers serve HuggingFaceTB/SmolVLM-256M-Instruct --device cpu --dtype float32 --port 8000
//   npm run build && node bench/vision.mjs http://127.0.0.1:8000/v1
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineBenchmark, readImage, run } from "../dist/index.js";

const IMAGE = fileURLToPath(new URL("../data/starter/tutorbench-images/heating-curve.png", import.meta.url));
const QUESTION = "What is the label of the vertical axis?";
const [baseUrl, name = "HuggingFaceTB/SmolVLM-256M-Instruct"] = process.argv.slice(2);
if (!baseUrl) throw new Error("give the server's base URL");

const benchmark = defineBenchmark({
  name: "vision",
  loadItems: async () => [{ id: "with the image", images: [await readImage(IMAGE)] }, { id: "without it" }],
  async protocol({ images }, { ask }) {
    const answer = await ask({ role: "tutor", step: "read", messages: [{ role: "user", content: QUESTION, images }] });
    return { read: /temperature/i.test(answer) };
  },
  metrics: [{ name: "read", value: "read" }],
});

const out = mkdtempSync(join(tmpdir(), "tutorlab-vision-"));
try {
  const tutor = { model: `openai:${name}`, baseUrl, images: true, temperature: 0, maxTokens: 64 };
  const { rows } = await run(benchmark, { out, tutor, concurrency: 1 });
  for (const line of readFileSync(join(out, "calls.jsonl"), "utf8").trim().split("\n")) {
    const { item, servedBy, text, failure, tokens } = JSON.parse(line);
    console.log({ item, servedBy, text, failure, inputTokens: tokens?.inputTokens });
  }
  const readers = rows.filter(({ read }) => read).map(({ item }) => item);
  process.exitCode = readers.join() === "with the image" ? 0 : 1;
} finally {
  rmSync(out, { recursive: true });
}
