import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { toChatMessages } from "../../src/definition/ask.js";
import { compare, run, verify } from "../../src/index.js";
import { createModel } from "../../src/models/create-model.js";
import { momentsFile, scripted, scriptedJudge, student } from "../benchmarks/moments/fixtures.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";

async function service(respond) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ body, headers: request.headers });
    const [status, reply] = respond(body, requests.length, request.headers);
    response.writeHead(status, { "retry-after": "0" }).end(JSON.stringify(reply));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}/chat`, requests };
}

const play = (tutor, options = {}) =>
  run("moments", {
    out: scratchFolder(),
    data: momentsFile(4),
    tutor,
    student: student(),
    judge: scriptedJudge(),
    ...options,
  });
const text = (response) => response.answer;

test("a service gets the lesson as messages with no instructions, once for all modes", async () => {
  const { url, requests } = await service(() => [200, { answer: "What do you notice?" }]);
  const module = `export default { url: "${url}", body: ({ messages }) => ({ chat: messages }), text: (r) => r.answer };`;
  const result = await play([scratchFile("mine.mjs", module), scripted("other", () => "Try again.")]);
  expect(requests).toHaveLength(4 * 3);
  expect(requests.map(({ body }) => body.chat)).toContainEqual([
    { role: "user", content: "..." },
    { role: "assistant", content: "Problem 0: what is 6 x 7?" },
    { role: "user", content: "I am stuck." },
    { role: "assistant", content: "What do you notice?" },
    { role: "user", content: "Um, 40?" },
  ]);
  expect(result.manifest.models.tutor.mine).not.toHaveProperty("simulated");
  const ofModes = (await compare(result, { between: "conditions" })).map(({ tutor }) => tutor);
  expect(new Set(ofModes)).toEqual(new Set(["other"]));
  expect(await verify(result.folder)).toMatchObject({ verdict: "verified" });
});

test("a service that turns away one call in five loses no row", async () => {
  const { url } = await service((_, count) => (count % 5 === 0 ? [503, "busy"] : [200, { answer: "Why?" }]));
  const { rows } = await play({ label: "mine", url, text });
  expect(rows.map(({ missing }) => missing)).toEqual(Array(8).fill(null));
});

test("a reply without words is missing, and no key is stored", async () => {
  const { url } = await service((body, _, { authorization }) => {
    const echo = `you sent ${authorization}`;
    if (JSON.stringify(body).includes("Problem 0")) return [200, { error: echo }];
    return JSON.stringify(body).includes("Problem 1") ? [400, echo] : [200, { answer: echo }];
  });
  const headers = { Authorization: "Bearer sk-4f9a8b7c6d" };
  const { rows, folder } = await play({ label: "mine", url, headers, text }, { mode: "plain" });
  expect(rows.map(({ missing }) => missing)).toEqual(["rejected", "rejected", null, null]);
  const stored = readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
  expect(stored.join()).toContain("you sent Bearer [key]");
  expect(stored.join()).not.toContain("4f9a8b7c6d");
});

test("a deployed tutor is never the judge by default", async () => {
  const tutor = { label: "mine", url: "http://127.0.0.1:9/", text };
  await expect(play(tutor, { judge: undefined })).rejects.toThrow("name a judge");
});

test.each([
  [new Error("HTTP 503"), "unavailable"],
  [new Error("503 Service Unavailable"), "unavailable"],
  [new Error("Request failed with status code 502"), "unavailable"],
  [Object.assign(new Error("slow down"), { status: 429 }), "unavailable"],
  [new TypeError("fetch failed"), "unavailable"],
  [new Error("HTTP 400"), "rejected"],
  [new Error("no hint for problem 503"), "rejected"],
])("a function that throws %s is %s", async (error, reason) => {
  const model = await createModel({ label: "mine", reply: () => Promise.reject(error) });
  await expect(model.complete({ messages: [], seed: 0 })).rejects.toMatchObject({ reason });
});

test("messages alternate, and the student speaks first and last", () => {
  const turns = ["tutor", "tutor", "student", "tutor"].map((role, index) => ({ role, text: `${index}` }));
  expect(toChatMessages(turns).map(({ role, content }) => `${role} ${content}`)).toEqual([
    "user ...",
    "assistant 0\n1",
    "user 2",
    "assistant 3",
    "user ...",
  ]);
});
