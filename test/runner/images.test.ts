import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { defineBenchmark, readImage, rejudge, run } from "../../src/index.js";
import { fitImage } from "../../src/models/images.js";
import { classifyHttpFault } from "../../src/models/providers/http-faults.js";
import { serviceModel } from "../../src/models/service.js";
import { ImageStore } from "../../src/store/images.js";
import { imagesIn } from "../benchmarks/tutorbench/support.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";
import { mockProvider } from "./batch/mock-provider.js";
import { batchWaits } from "./batch/quick.js";

const noise = () => sharp(randomBytes(600 * 300 * 3), { raw: { width: 600, height: 300, channels: 3 } });

/** Two items that share one image. */
async function pictured() {
  const [path, bytes] = [join(scratchFolder(), "work.png"), await noise().png().toBuffer()];
  writeFileSync(path, bytes);
  const benchmark = defineBenchmark({
    name: "pictured",
    roles: ["judge"],
    loadItems: async () => [
      { id: "a", image: await readImage(path) },
      { id: "b", image: await readImage(path) },
    ],
    async protocol({ image }, { ask }) {
      const messages = [{ role: "user", content: "Look.", images: [image] }];
      return { length: (await ask({ role: "judge", step: "look", messages })).length };
    },
    metrics: [{ name: "length", value: "length", range: null }],
  });
  return { benchmark, path, bytes, out: scratchFolder() };
}

test("an image is stored once, and a run needs nothing else to be judged again elsewhere", async () => {
  const { benchmark, path, bytes, out } = await pictured();
  const endpoint = await mockEndpoint();
  await run(benchmark, { out, tutor: endpoint.model("m"), judge: endpoint.model("m") });
  const stored = readdirSync(join(out, "images"));
  expect(stored.map((file) => readFileSync(join(out, "images", file)).equals(bytes))).toEqual([true]);
  rmSync(path);
  await rejudge(out, { benchmark, judge: endpoint.model("other"), out: scratchFolder() });
  expect(endpoint.requests.flatMap(imagesIn).map((sent) => sent.equals(bytes))).toEqual([true, true, true, true]);
  writeFileSync(join(out, "images", stored[0]), "other bytes");
  await expect(rejudge(out, { benchmark, judge: endpoint.model("third") })).rejects.toThrow("has been altered");
  await expect(new ImageStore(out).read({ file: "../manifest.json" })).rejects.toThrow("not a stored image");
});

test("an image over a model's limit is scaled to fit, and the call says so", async () => {
  const { benchmark, out } = await pictured();
  const endpoint = await mockEndpoint();
  await run(benchmark, {
    out,
    tutor: `${endpoint.model("m")},maxImageBytes=60000`,
    judge: `${endpoint.model("m")},maxImageBytes=60000`,
  });
  const [sent] = imagesIn(endpoint.requests[0]);
  expect(sent.toString("base64").length).toBeLessThanOrEqual(60_000);
  const { width, height, format } = await sharp(sent).metadata();
  expect([format, Math.round(width / height), width > 200]).toEqual(["jpeg", 2, true]);
  expect(readRecords(out, "calls.jsonl")).toMatchObject([{ scaledImages: 1 }, { scaledImages: 1 }]);
});

test("a scaled image is upright, and white where it was clear", async () => {
  const scale = async (bytes) => sharp((await fitImage({ mediaType: "image/png", bytes }, { side: 100 })).bytes);
  const sideways = await noise().withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await (await scale(sideways)).metadata()).toMatchObject({ width: 50, height: 100 });
  const clear = await sharp({ create: { width: 200, height: 200, channels: 4, background: "#0000" } })
    .png()
    .toBuffer();
  expect((await (await scale(clear)).raw().toBuffer())[0]).toBe(255);
  await expect(scale(clear.subarray(0, 20))).rejects.toThrow("cannot be scaled");
});

test("a model that cannot see is never asked without the image", async () => {
  const { benchmark, out } = await pictured();
  const endpoint = await mockEndpoint();
  const { rows } = await run(benchmark, {
    out,
    tutor: `${endpoint.model("m")},images=no`,
    judge: `${endpoint.model("m")},images=no`,
  });
  expect([rows.map(({ missing }) => missing), endpoint.requests]).toEqual([["no_images", "no_images"], []]);
});

const UNSTATED = /may drop an image.*images=yes.*images=no/;

test("a compatible endpoint gets no image until it is said to see, and the run then goes on", async () => {
  const { benchmark, out } = await pictured();
  const endpoint = await mockEndpoint();
  const play = (model) => run(benchmark, { out, tutor: model, judge: model });
  await expect(play(`openai:m,baseUrl=${endpoint.url}`)).rejects.toThrow(UNSTATED);
  expect(endpoint.requests).toEqual([]);
  await play(`openai:m,baseUrl=${endpoint.url},images=yes`);
  expect(endpoint.requests.flatMap(imagesIn)).toHaveLength(2);
});

test.each(["openai", "anthropic"])("nor does a batch for %s's protocol", async (provider) => {
  const { benchmark, out } = await pictured();
  const model = (await mockProvider(provider)).model("m").replace(",images=yes", "");
  await expect(run(benchmark, { out, tutor: model, judge: model, batch: true, batchWaits })).rejects.toThrow(UNSTATED);
});

test("a model that is known to see gets its images through a proxy", async () => {
  const { benchmark, out } = await pictured();
  const endpoint = await mockEndpoint();
  const model = `openai:gpt-5.5,baseUrl=${endpoint.url}`;
  await run(benchmark, { out, tutor: model, judge: model });
  expect(endpoint.requests.flatMap(imagesIn)).toHaveLength(2);
});

test("a measured function gets no image until it is said to see", async () => {
  const { benchmark, out } = await pictured();
  const model = { label: "mine", source: "measured", reply: () => "Seen." };
  const play = (spec) => run(benchmark, { out, tutor: spec, judge: spec });
  await expect(play(model)).rejects.toThrow(UNSTATED);
  expect((await play({ ...model, images: true })).rows.map(({ length }) => length)).toEqual([5, 5]);
});

test("a service cannot be said to see while its body holds no images", () => {
  const service = { label: "mine", url: "http://127.0.0.1:9/chat", images: true, text: String };
  expect(() => serviceModel(service)).toThrow("add a body that sends images");
});

test.each([
  [400, "this model does not support image input"],
  [400, "Invalid content type. image_url is only supported by certain models."],
  [404, "No endpoints found that support image input"],
  [500, "image input is not supported - hint: you may need to provide the mmproj"],
  [400, "qwen is not a multimodal model"],
])("a provider's refusal of images stops the run with the remedy: %i %s", async (status, message) => {
  const { benchmark, out } = await pictured();
  const endpoint = await mockEndpoint({ respond: () => ({ status, body: { error: { message } } }) });
  await expect(run(benchmark, { out, tutor: endpoint.model("m"), judge: endpoint.model("m") })).rejects.toThrow(
    /cannot see images.*,images=no/,
  );
});

test("the refusal of one image spoils only its call", () => {
  for (const detail of ["You uploaded an unsupported image.", "image exceeds 5 MB maximum"]) {
    expect(classifyHttpFault({ status: 400, detail }, "m")).toMatchObject({ reason: "rejected" });
  }
});
