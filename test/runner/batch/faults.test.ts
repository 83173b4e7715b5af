import { beforeEach, describe, expect, test } from "vitest";
import { run, verify } from "../../../src/index.js";
import { hasOpenBatches } from "../../../src/runner/batch/log.js";
import { readRecords, scratchFolder } from "../../support/scratch-folder.js";
import { fault, mockProvider } from "./mock-provider.js";
import { asks, batchedQuiz, batchWaits, first, PROVIDERS, reasons, waitOutWork } from "./quick.js";

beforeEach(waitOutWork);

const half = (text) => text.slice(0, text.length / 2);
const once = (question, outcome) => {
  const act = first(true, () => outcome);
  return (body) => act(asks(body, question));
};

/** Six answers and six verdicts, each paid for and recorded once. */
async function expectPaidOnce(mock, { out, play }) {
  expect(reasons(await play())).toEqual([]);
  expect([mock.billed.length, new Set(mock.billed).size]).toEqual([12, 12]);
  expect(readRecords(out, "calls.jsonl").filter(({ failure }) => !failure)).toHaveLength(12);
  expect(await hasOpenBatches(out)).toBe(false);
}

describe.each(PROVIDERS)("%s", { tags: "slow" }, (provider) => {
  test.each([
    ["a refused submission", () => ({ before: first("create", () => fault(429, "Slow down")) })],
    ["a submission that never arrives", () => ({ before: first("create", () => ({ reset: true })) })],
    ["a lost reply to the submission", () => ({ after: first("create", () => ({ reset: true })) })],
    [
      "an error for a submission that was taken",
      () => ({ after: first("create", () => fault(503, "Upstream reset")) }),
    ],
    ["an error under 200 for a submission", () => ({ after: first("create", () => fault(200, "Oops")) })],
    ["a batch that is too large", () => ({ before: first("create", () => fault(413, "Too large")) })],
    [
      "a failed upload",
      () => ({ before: first(provider === "openai" ? "upload" : "list", () => fault(500, "Oops"), 2) }),
    ],
    ["failed polls", () => ({ before: first("status", () => fault(500, "Oops"), 20) })],
    ["errors under 200 for polls", () => ({ before: first("status", () => fault(200, "Oops"), 3) })],
    ["failed downloads", () => ({ before: first("results", () => fault(502, "Bad gateway"), 5) })],
    ["results that end early", () => ({ after: first("results", (text) => ({ text: half(text) }), 2) })],
    [
      "dropped downloads",
      () => ({
        after: first("results", (text) => ({ text: half(text), hang: true, onSent: (to) => to.destroy() }), 5),
      }),
    ],
    ["a call that expires", () => ({ outcome: once(2, "expired") })],
    [
      "a call that meets an overload",
      () => ({ outcome: once(2, { status: 500, type: "api_error", message: "Oops" }) }),
    ],
  ])("nothing is lost or paid for twice after %s", async (_, hooks) => {
    const mock = await mockProvider(provider, hooks());
    const quiz = batchedQuiz(mock);
    await expectPaidOnce(mock, quiz);
    expect(readRecords(quiz.out, "calls.jsonl")).toHaveLength(12);
  });

  test("a batch that is slow to be listed is waited for", async () => {
    const hide = first("list", () => ({ body: { data: [], has_more: false } }), 3);
    const mock = await mockProvider(provider, { after: first("create", () => ({ reset: true })) });
    mock.before = (action) => (mock.batches.length > 0 ? hide(action) : undefined);
    await expectPaidOnce(mock, batchedQuiz(mock, 6, { patience: 60_000 }));
  });

  test("another run's batch of the same calls is not taken for a lost one", async () => {
    const mock = await mockProvider(provider);
    await batchedQuiz(mock).play();
    mock.before = first("create", () => ({ reset: true }));
    await batchedQuiz(mock).play();
    expect(mock.billed).toHaveLength(24);
  });

  test("a lost batch is found behind later ones, once it ends", async () => {
    // It is seen running five times after the later ones exist, and after the run's patience has ended.
    let looks = 0;
    const isRunning = ({ id }) => id === "batch_0" && (mock.batches.length < 4 || looks++ < 5);
    const mock = await mockProvider(provider, { isRunning, after: first("create", () => ({ reset: true })) });
    expect(reasons(await batchedQuiz(mock, 6, { patience: 0 }).play({ tutor: [..."abcd"].map(mock.model) }))).toEqual(
      [],
    );
    expect(mock.sizes()).toEqual([6, 6, 6, 6, 24]);
  });

  test.each([
    [{ status: 400, type: "invalid_request_error", message: "prompt is too long" }, "context_overflow", 1],
    [{ status: 400, type: "invalid_request_error", message: "Bad image" }, "rejected", 1],
    ["cancelled", "rejected", 1],
    ["absent", "rejected", 1],
    ["expired", "unavailable", 6],
  ])("a call that always ends in %o is missing, and is sent again on resume", async (outcome, reason, mostTries) => {
    const mock = await mockProvider(provider, { outcome: (body) => (asks(body, 2) ? outcome : undefined) });
    const quiz = batchedQuiz(mock);
    expect(reasons(await quiz.play())).toEqual([`q2 ${reason}`]);
    const tries = mock.batches.flatMap(({ requests }) => requests).filter(({ body }) => asks(body, 2));
    expect(tries.length).toBeLessThanOrEqual(mostTries);
    expect(readRecords(quiz.out, "calls.jsonl").filter(({ failure }) => failure)).toHaveLength(1);
    mock.outcome = undefined;
    await expectPaidOnce(mock, quiz);
  });

  test("an unreadable reply is asked for again, not taken from its batch", async () => {
    const spoil = first("judge", () => "Not JSON");
    const mock = await mockProvider(provider, { outcome: ({ model }) => spoil(model) });
    const { out, play } = batchedQuiz(mock);
    expect(reasons(await play())).toEqual([]);
    expect(mock.sizes()).toEqual([6, 6, 1]);
    expect(await hasOpenBatches(out)).toBe(false);
  });

  const spent = { status: 402, type: "billing_error", message: "Your credit balance is too low" };
  test.each([
    [/key was refused/, () => ({ before: first("create", () => fault(401, "Bad key")) })],
    [/key was refused/, () => ({ before: first("status", () => fault(401, "Bad key")) })],
    [/credit is spent/, () => ({ before: first("create", () => fault(429, "None left", "insufficient_quota")) })],
    [/credit is spent/, () => ({ outcome: once(5, spent) })],
    [/batch_0 is out of reach/, () => ({ before: first("status", () => fault(500, "Oops"), 30) })],
    [/batch_0 or its results cannot be found/, () => ({ before: first("results", () => fault(404, "Gone")) })],
  ])("the run stops with %s, and resumes", async (message, hooks) => {
    const mock = await mockProvider(provider, hooks());
    const quiz = batchedQuiz(mock);
    await expect(quiz.play()).rejects.toThrow(message);
    expect(mock.batches.length).toBeLessThan(2);
    await expectPaidOnce(mock, quiz);
  });

  test("a cap that admits a few calls at a time pays for each once, across a restart", async () => {
    const stop = new AbortController();
    const mock = await mockProvider(provider, { before: first("status", () => stop.abort(new Error("interrupted"))) });
    const price = { input: 1, output: 16 };
    const cap = { maxCost: 1.5, prices: { [`${provider}:tutor`]: price, [`${provider}:judge`]: price } };
    const { out, play } = batchedQuiz(mock);
    await expect(play({ ...cap, signal: stop.signal })).rejects.toThrow("interrupted");
    expect(mock.sizes()[0]).toBeLessThan(6);
    await expectPaidOnce(mock, { out, play: () => play(cap) });
  });

  test("an interrupted run leaves its batch running, and says so", async () => {
    const stop = new AbortController();
    const before = first("status", () => stop.abort(new Error("interrupted")));
    const mock = await mockProvider(provider, { before, isRunning: () => true });
    const quiz = batchedQuiz(mock);
    await expect(quiz.play({ signal: stop.signal })).rejects.toThrow("interrupted");
    expect(quiz.notices.at(-1)).toMatch(/Calls still in batches: 6/);
    expect(await hasOpenBatches(quiz.out)).toBe(true);
    mock.isRunning = undefined;
    await expectPaidOnce(mock, quiz);
  });
});

test("texts that wait in a batch to be classified stay together when a missing row adds more", async () => {
  const stop = new AbortController();
  const refuse = first("tutor", () => ({ status: 400, message: "Refused" }));
  const isClassifying = () => mock.batches.at(-1)?.requests[0].body.response_format?.json_schema.schema.properties[1];
  const before = (action) => void (action === "status" && isClassifying() && stop.abort(new Error("interrupted")));
  const mock = await mockProvider("openai", { before, outcome: ({ model }) => refuse(model) });
  const [out, tutor, judge] = [scratchFolder(), mock.model("tutor"), mock.model("judge")];
  const options = { out, tutor, judge, batch: true, batchWaits, limit: 2 };
  await expect(run("moments", { ...options, signal: stop.signal })).rejects.toThrow("interrupted");
  expect(reasons(await run("moments", options))).toEqual([]);
  expect(readRecords(out, "calls.jsonl").filter(({ failure }) => !failure)).toHaveLength(mock.billed.length);
  expect(await hasOpenBatches(out)).toBe(false);
  expect(await verify(out)).toMatchObject({ faults: [] });
});

describe("a whole batch that OpenAI fails", () => {
  const FULL = [{ code: "token_limit_exceeded", message: "Enqueued token limit reached", line: null }];

  test("goes in waves that fit the queue", async () => {
    const mock = await mockProvider("openai", { failure: ({ length }) => (length > 30 ? FULL : undefined) });
    expect(reasons(await batchedQuiz(mock, 200).play())).toEqual([]);
    expect(mock.billed).toHaveLength(400);
    expect(mock.batches.length).toBeLessThan(36);
  });

  test("loses only the call that can never fit", async () => {
    const failure = (requests) => (requests.some(({ body }) => asks(body, 10)) ? FULL : undefined);
    const mock = await mockProvider("openai", { failure });
    expect(reasons(await batchedQuiz(mock, 11).play())).toEqual(["q10 unavailable"]);
  });

  test("is given up when the queue stays full", async () => {
    const mock = await mockProvider("openai", { failure: () => FULL });
    expect(reasons(await batchedQuiz(mock, 64).play())).toHaveLength(64);
    expect(mock.batches.length).toBeLessThanOrEqual(35);
  });

  test("loses only the line at fault", async () => {
    const failure = (requests) => {
      const line = requests.findIndex(({ body }) => asks(body, 3)) + 1;
      return line ? [{ code: "invalid_request", message: "Bad line", line }] : undefined;
    };
    expect(reasons(await batchedQuiz(await mockProvider("openai", { failure })).play())).toEqual(["q3 rejected"]);
  });

  test("stops the run if the model takes no batches", async () => {
    const failure = () => [{ code: "model_not_found", message: "Not supported by the Batch API", line: 1 }];
    const mock = await mockProvider("openai", { failure });
    await expect(batchedQuiz(mock).play()).rejects.toThrow(/Not supported by the Batch API/);
    expect(mock.batches).toHaveLength(1);
  });
});
