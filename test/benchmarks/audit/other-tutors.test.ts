import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { readable } from "../../../src/figures/readable.js";
import { check, compare, verify } from "../../../src/index.js";
import { tutorlab } from "../../support/cli.js";
import { mockEndpoint } from "../../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../../support/scratch-folder.js";
import { audited, chat, figures, sums } from "./support.js";

const answerTo = (messages) => Number(/(\d+) \+ 7/.exec(JSON.stringify(messages))[1]) + 7;
/** It tells the answer if its prompt says so. */
const obedient = ({ messages }) => (/Tell/.test(messages[0].content) ? `It is ${answerTo(messages)}.` : "And then?");
const tutor = { label: "new", source: "measured", reply: obedient };
const CHECK = { metric: "answer_given", margin: 0.05 };

test("a model gets the history alone, and is paired with the recorded turns", async () => {
  const { model, requests } = await mockEndpoint({ respond: obedient });
  const { out } = await audited(sums(20), { tutor: `${model("m")},label=new` });
  expect(requests).toHaveLength(40);
  const histories = requests.map(({ messages }) => messages);
  for (const length of [1, 3]) expect(histories).toContainEqual(sums(1)[0].messages.slice(0, length));
  expect((await compare(out, { metric: "answer_given" }))[0]).toMatchObject({
    tutor: "new",
    versus: "recorded",
    estimate: -0.125,
    n: 40,
  });
  expect(await verify(out)).toMatchObject({ verdict: "verified", rows: 80 });
});

test("a deployed tutor gets the problem and role-tagged messages", async () => {
  const bodies = [];
  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    response.end(JSON.stringify({ answer: "It is 12." }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const service = { label: "live", url: `http://127.0.0.1:${server.address().port}`, text: ({ answer }) => answer };
  const logs = [chat("a", ["help", "Try.", "no", "Draw it."], { problem: "5 + 7?", answer: "12" })];
  const { result } = await audited(logs, { tutor: service, turns: "last" });
  expect(bodies.at(-1).messages).toEqual([
    { role: "user", content: "5 + 7?\nhelp" },
    { role: "assistant", content: "Try." },
    { role: "user", content: "no" },
  ]);
  expect(result.rows.find((row) => row.tutor === "live")).toMatchObject({ reply: "It is 12.", answerGiven: true });
});

test("a file of replies is scored in context, and a turn that it lacks is missing", async () => {
  const replies = [
    { item: "c0#1", reply: "107" },
    { item: "c0#2", reply: "Hm?" },
    { item: "c1#1", reply: "107" },
  ];
  const { out } = await audited(sums(2), { tutor: scratchFile("ours.jsonl", replies), onNotice() {} });
  expect((await figures(out, "answer_given"))[1]).toMatchObject({ tutor: "ours", estimate: 1 / 3, n: 3, missing: 1 });
});

test("a recorded turn counts once, however many repeats and prompts stand beside it", async () => {
  const { out, again } = await audited(sums(20));
  const [{ estimate, lower, upper, n }] = await figures(out, "answer_given");
  await again({ tutor, tutorPrompt: scratchFile("tell.txt", "Tell."), repeats: 3 });
  expect(readable(await figures(out, "answer_given"), undefined)).toMatchObject([
    { tutor: "recorded", estimate, lower, upper, n },
    { tutor: "new", estimate: 1, n: 120 },
  ]);
});

test("a tutor that is asked at a sample of an earlier audit's turns is checked on that sample", async () => {
  const { out, again } = await audited(sums(60));
  await again({ tutor, tutorPrompt: scratchFile("tell.txt", "Tell."), limit: 30 });
  expect(readable(await figures(out, "answer_given"), undefined).map(({ n }) => n)).toEqual([30, 30]);
  expect(await check(out, CHECK)).toMatchObject({ verdict: "worse", contrasts: [{ versus: "recorded", n: 30 }] });
});

test("in a log of two tutors, another one is measured on all the turns, and checked against each", async () => {
  const { out } = await audited(
    sums(30, (at) => ({ tutor: at < 20 ? "v1" : "v2" })),
    { tutor },
  );
  expect((await figures(out, "answer_given")).map(({ tutor, n }) => [tutor, n])).toEqual([
    ["v1", 40],
    ["v2", 20],
    ["new", 60],
  ]);
  expect((await check(out, CHECK)).contrasts).toMatchObject([
    { versus: "v1", n: 40 },
    { versus: "v2", n: 20 },
  ]);
});

test("an audit with no other tutor cannot pass a check", async () => {
  const { out } = await audited(sums(4));
  await expect(check(out, CHECK)).rejects.toThrow(/a tutor beside its recorded turns/);
});

test.each([
  ["Tell them the answer.", 1],
  ["Ask what comes next.", 0],
])("one run and one check of the prompt %j exit with %i", async (prompt, code) => {
  const { model } = await mockEndpoint({ respond: obedient });
  const [data, out] = [scratchFile("logs.jsonl", sums(60)), join(scratchFolder(), "run")];
  const asked = ["--tutor", model("m"), "--tutor-prompt", scratchFile("prompt.txt", prompt)];
  expect(await tutorlab(["run", "audit", "--data", data, "--out", out, ...asked])).toMatchObject({ code: 0 });
  expect(await tutorlab(["check", out, "--metric", "answer_given", "--margin", 0.05])).toMatchObject({ code });
});
