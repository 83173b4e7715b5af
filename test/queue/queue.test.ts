import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadRun, run, runWorker, usage } from "../../src/index.js";
import { quiz } from "../runner/quiz.js";
import { tutorlab } from "../support/cli.js";
import { gate } from "../support/gate.js";
import { startHubMirror } from "../support/hub-mirror.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFile, scratchFolder } from "../support/scratch-folder.js";
import { startValkey } from "../support/valkey.js";

const PASSWORD = "open-sesame";
const until = (condition) => vi.waitUntil(condition, { timeout: 240_000, interval: 10 });

async function valkey() {
  const server = await startValkey(PASSWORD);
  onTestFinished(server.kill);
  return server;
}

function worker(options) {
  const interrupt = new AbortController();
  const ended = runWorker({ ...options, signal: interrupt.signal });
  onTestFinished(() => interrupt.abort() ?? ended);
}

function command(args, env) {
  const running = tutorlab(args, env);
  onTestFinished(() => running.child.kill("SIGKILL"));
  return running;
}

/** Counts the jobs that no worker has begun. */
async function waitingJobs(queue) {
  const client = new Redis(queue);
  const lengths = await Promise.all((await client.keys("*:wait")).map((key) => client.llen(key)));
  client.disconnect();
  return lengths.reduce((sum, length) => sum + length, 0);
}

/** A worker with two slots, whose endpoint holds every request until `open`, or `openFirst` for the first one. */
async function heldWorker(queue) {
  const [first, others] = [gate(), gate()];
  const endpoint = await mockEndpoint({ respond: () => (endpoint.requests.length === 1 ? first : others).passed });
  worker({ queue, model: endpoint.model("any"), concurrency: 2 });
  onTestFinished(others.open);
  return { endpoint, openFirst: first.open, open: others.open };
}

test("workers use their own endpoint and key, the run sets the sampling, and images travel with the call", async () => {
  const { queue } = await valkey();
  const keys = new Set();
  const endpoint = await mockEndpoint({ respond: (_, { headers }) => void keys.add(headers.authorization) });
  const env = { OPENAI_BASE_URL: endpoint.url, OPENAI_API_KEY: "sk-of-the-worker" };
  // The run says that the tutor sees images, and the worker that the judge does.
  const judge = "openai:judge,images=yes";
  const serving = command(["worker", "--queue", queue, "--model", "openai:tutor", "--model", judge], env);
  const [queued, direct] = [scratchFolder(), scratchFolder()];
  const study = ["run", "tutorbench", "--tutor", "openai:tutor,temperature=0.3,images=yes", "--judge"];
  expect(await command([...study, "openai:judge", "--out", queued, "--queue", queue])).toMatchObject({ code: 0 });
  const sent = endpoint.requests.splice(0).map((body) => JSON.stringify(body));
  expect([...keys]).toEqual(["Bearer sk-of-the-worker"]);
  expect(sent.join()).toContain("data:image/png;base64");

  await command([...study, judge, "--out", direct], env);
  expect(sent.sort()).toEqual(endpoint.requests.map((body) => JSON.stringify(body)).sort());
  expect((await loadRun(queued)).rows).toEqual((await loadRun(direct)).rows);

  const client = new Redis(queue);
  expect(await client.keys("*:completed")).toEqual([]);
  client.disconnect();
  const files = readdirSync(queued).filter((name) => name.includes("."));
  expect(files.map((name) => readFileSync(join(queued, name), "utf8")).join()).not.toContain(PASSWORD);
  serving.child.kill("SIGTERM");
  expect(await serving).toMatchObject({ code: 0 });
});

test("a killed coordinator, a killed worker and a restarted server leave the rows of a clean run", async () => {
  const server = await valkey();
  const endpoint = await mockEndpoint({ delayMs: 20 });
  const model = endpoint.model("any");
  const study = ["run", "moments", "--tutor", model, "--judge", model, "--scorer", "published", "--scorer", "blind"];
  const [clean, out] = [scratchFolder(), scratchFolder()];
  await command([...study, "--out", clean, "--concurrency", 64]);
  const cleanBodies = endpoint.requests.splice(0).map((body) => JSON.stringify(body));
  const calls = cleanBodies.length;
  const startWorker = () => command(["worker", "--queue", server.queue, "--model", model, "--concurrency", 2]);
  const startRun = () => command([...study, "--out", out, "--queue", server.queue]);
  const [doomed, first] = [startWorker(), startRun()];

  await until(() => endpoint.requests.length > 0.2 * calls);
  first.child.kill("SIGKILL");
  await first;
  const second = startRun();
  await until(() => endpoint.requests.length > 0.45 * calls);
  // The worker went on while the run was down, and those replies were kept.
  const bodies = endpoint.requests.map((body) => JSON.stringify(body));
  // Two episodes can put the same question to the judge, so each request is counted against the clean run's.
  const timesIn = (list, body) => list.filter((other) => other === body).length;
  expect(bodies.filter((body) => timesIn(bodies, body) > timesIn(cleanBodies, body))).toEqual([]);
  doomed.child.kill("SIGKILL");
  startWorker();
  // Only the killed worker's episodes are left, so their jobs must come back by themselves.
  await until(() => endpoint.requests.length >= calls - 3);
  let notices = "";
  second.child.stderr.on("data", (text) => (notices += text));
  await server.kill();
  await until(() => notices.includes("Trouble with the queue server"));
  await server.start();

  const { code, stderr } = await second;
  expect(code, stderr).toBe(0);
  expect(stderr).not.toContain(PASSWORD);
  expect((await loadRun(out)).rows).toEqual((await loadRun(clean)).rows);
  // The attempts that the killed worker held are recorded as abandoned, and nothing else failed.
  const used = await usage(out);
  expect(used).toMatchObject({ calls: calls + used.abandonedCalls, failedCalls: used.abandonedCalls });
  expect(endpoint.requests.length).toBeLessThanOrEqual(calls + 6);
});

test("two deployments of one name are kept apart, and two runs share no reply", async () => {
  const { queue } = await valkey();
  const [old, next] = [await mockEndpoint({ respond: () => "old" }), await mockEndpoint({ respond: () => "new" })];
  const tutor = [`${old.model("mine")},label=old`, `${next.model("mine")},label=new`];
  worker({ queue, model: tutor });
  const judge = { label: "judge", reply: () => '{"verdict": "pass"}' };
  const runs = await Promise.all([1, 2].map(() => run(quiz(5), { out: scratchFolder(), tutor, judge, queue })));
  expect(runs.flatMap(({ rows }) => rows).filter((row) => row.answer !== row.tutor)).toEqual([]);
  expect([old.requests.length, next.requests.length]).toEqual([10, 10]);
});

test("a worker's spent quota stops the run, resumably", async () => {
  const { queue } = await valkey();
  const spent = { status: 429, body: { error: { code: "insufficient_quota" } } };
  const endpoint = await mockEndpoint({ respond: () => (endpoint.requests.length > 3 ? spent : undefined) });
  worker({ queue, model: endpoint.model("any") });
  const options = { out: scratchFolder(), tutor: "openai:any", judge: "openai:any", queue };
  await expect(run(quiz(10), options)).rejects.toThrow(/^openai:any: the quota or credit is spent.*at the worker on/);
  endpoint.respond = () => undefined;
  expect((await run(quiz(10), options)).rows.filter(({ missing }) => missing)).toEqual([]);
});

test("a cap holds across workers, though some replies are billed and lost", async () => {
  const { queue } = await valkey();
  const endpoint = await mockEndpoint({
    delayMs: 5,
    respond: () => (endpoint.requests.length % 5 ? undefined : { reset: true }),
  });
  for (const _ of [1, 2]) worker({ queue, model: endpoint.model("any") });
  // Each reply of 10 tokens costs a cent.
  const prices = { any: { input: 0, output: 1000 } };
  const options = {
    out: scratchFolder(),
    tutor: "openai:any,maxTokens=10",
    judge: "openai:any,maxTokens=10",
    queue,
    prices,
    maxCost: 0.505,
  };
  await expect(run(quiz(100), options)).rejects.toThrow(/`maxCost`/);
  expect(endpoint.requests).toHaveLength(50);
});

test("a stopped run takes back the calls that no worker has begun", async () => {
  const { queue } = await valkey();
  const { endpoint, openFirst, open } = await heldWorker(queue);
  const [interrupt, out] = [new AbortController(), scratchFolder()];
  const running = run(quiz(200), {
    out,
    tutor: "openai:any",
    judge: "openai:any",
    queue,
    signal: interrupt.signal,
  }).catch(String);
  openFirst();
  await until(async () => endpoint.requests.length === 3 && (await waitingJobs(queue)) > 0);
  interrupt.abort(new Error("enough"));
  await until(async () => (await waitingJobs(queue)) === 0);
  open();
  expect(await running).toContain("enough");
  expect([endpoint.requests.length, await waitingJobs(queue)]).toEqual([3, 0]);
  expect((await usage(out)).calls).toBe(endpoint.requests.length);
});

test("a run with no worker says how to start one, and both sides can end while the server is down", async () => {
  const server = await valkey();
  const endpoint = await mockEndpoint();
  const waiting = command([
    "run",
    "moments",
    "--tutor",
    "openai:a",
    "--judge",
    "openai:b",
    "--out",
    scratchFolder(),
    "--queue",
    server.queue,
  ]);
  const [notice] = await once(waiting.child.stderr, "data");
  expect(notice).toContain("tutorlab worker --queue URL --model openai:a --model openai:b");
  // The run cannot finish before the server goes down.
  const held = gate();
  endpoint.respond = () => (endpoint.requests.length > 3 ? held.passed : undefined);
  const serving = command([
    "worker",
    "--queue",
    server.queue,
    "--model",
    endpoint.model("a"),
    "--model",
    endpoint.model("b"),
  ]);
  await until(() => endpoint.requests.length > 3);
  await server.kill();
  held.open();
  for (const { child } of [waiting, serving]) child.kill("SIGTERM");
  expect([(await waiting).code, (await serving).code]).toEqual([130, 0]);
});

test("a wrong address, password or setting is named at once, and no password is shown", async () => {
  const server = await valkey();
  const out = join(scratchFolder(), "new");
  const start = (queue) => run(quiz(), { out, tutor: "openai:any", judge: "openai:any", queue }).catch(String);
  expect(await start("localhost:6379")).toMatch(/`queue` takes a URL/);
  expect(await start(server.queue.replace(PASSWORD, "guess"))).toMatch(/^(?!.*guess).*cannot be used \(WRONGPASS/);
  expect(await start(server.queue.replace(PASSWORD, "100%sure"))).toMatch(/^(?!.*sure).*write it as %25/);
  const silent = createServer().listen(0, "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  expect(await start(`redis://127.0.0.1:${silent.address().port}`)).toMatch(/cannot be used \(.*timed out/);
  await expect(runWorker({ queue: server.queue, model: "openai:any,temperature=1" })).rejects.toThrow(
    /the run's to set/,
  );
  await server.kill();
  expect(await start(server.queue)).toMatch(/^(?!.*sesame).*cannot be used \(connect ECONNREFUSED/);
  expect(existsSync(out)).toBe(false);
});

test("a killed run's queued calls count once against its cap, unless the server has lost them", async () => {
  for (const isLost of [false, true]) {
    const server = await valkey();
    const held = gate();
    const endpoint = await mockEndpoint({ respond: () => held.passed });
    worker({ queue: server.queue, model: endpoint.model("any"), concurrency: 64 });
    // A reply of 10 tokens costs a cent, and its worst case a dollar.
    const prices = scratchFile("prices.json", JSON.stringify({ any: { input: 0, output: 1000 } }));
    const study = [
      "run",
      "moments",
      "--limit",
      4,
      "--tutor",
      "openai:any,maxTokens=1000",
      "--judge",
      "openai:any,maxTokens=1000",
      "--out",
      scratchFolder(),
    ];
    const start = () => command([...study, "--queue", server.queue, "--prices", prices, "--max-cost", 3]);
    const first = start();
    await until(() => endpoint.requests.length === 3);
    first.child.kill("SIGKILL");
    await first;
    held.open();
    if (isLost) await server.kill().then(server.start);
    const { code, stderr } = await start();
    if (isLost) expect([stderr, endpoint.requests.length]).toEqual([expect.stringMatching(/\$3.00 of \$3.00/), 3]);
    else expect([code, await usage(study.at(-1))], stderr).toMatchObject([0, { unseenCost: 0 }]);
  }
});

test("a fault in the run takes back the calls that no worker has begun", async () => {
  const { queue } = await valkey();
  const { endpoint, openFirst, open } = await heldWorker(queue);
  const sound = quiz(100);
  const protocol = (item, episode) => sound.protocol(item, episode).then(() => Promise.reject(new Error("a bug")));
  const judge = { label: "judge", reply: () => '{"verdict": "pass"}' };
  const running = run({ ...sound, protocol }, { out: scratchFolder(), tutor: "openai:any", judge, queue }).catch(
    String,
  );
  await until(async () => endpoint.requests.length === 2 && (await waitingJobs(queue)) > 1);
  openFirst();
  await until(async () => (await waitingJobs(queue)) === 0);
  open();
  expect(await running).toContain("a bug");
  // The slot that the first reply freed may take one more call before the fault is known.
  expect(endpoint.requests.length).toBeLessThanOrEqual(3);
});

test("a worker whose download fails exits", async () => {
  const { queue } = await valkey();
  const files = { "model.gguf": "x".repeat(5000) };
  const mirror = await startHubMirror({ "models/owner/name": { commit: "a".repeat(40), files } });
  const corrupt = (response) => response.end("y".repeat(5000));
  mirror.faults.push(corrupt, corrupt);
  const serving = command(["worker", "--queue", queue, "--model", "local:owner/name"]);
  expect(await serving).toMatchObject({ code: 1 });
});
