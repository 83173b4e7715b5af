import { afterEach, expect, test, vi } from "vitest";
import { run, summarize } from "../../../../src/index.js";
import { only } from "../../../judging/scripted-runs.js";
import { completion, valueFor } from "../../../support/mock-endpoint.js";
import { providerMock } from "../../../support/provider-mock.js";
import { scratchFile, scratchFolder } from "../../../support/scratch-folder.js";
import { chat, judged, promptOf } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const lesson = (id, turns) =>
  chat(id, ...Array.from({ length: turns }, (_, at) => `Lesson ${id}, turn ${at}. ${"So on 🙂. ".repeat(20)}`));

/** The bodies that a judge of either provider is sent about two long conversations. */
async function sentTo(judge, codebook) {
  const answer = (schema) => JSON.stringify(valueFor(schema, ""));
  const mock = await providerMock({
    "/v1/models/m": { body: { id: "m" } },
    "/v1/messages": ({ output_config }) => ({
      body: {
        stop_reason: "end_turn",
        content: [{ type: "text", text: answer(output_config.format.schema) }],
        usage: { input_tokens: 1, output_tokens: 1 },
      },
    }),
    "/v1/chat/completions": ({ response_format }) => ({
      body: completion({ content: answer(response_format.json_schema.schema) }),
    }),
  });
  vi.stubEnv("ANTHROPIC_BASE_URL", mock.url);
  vi.stubEnv("ANTHROPIC_API_KEY", "key");
  const data = scratchFile("logs.jsonl", [lesson("a", 80), lesson("b", 80)]);
  await run("audit", { data, out: scratchFolder(), judge: judge.replace("URL", mock.url), codebook });
  return mock.requests.map(({ body }) => body).filter((body) => JSON.stringify(body).includes("Lesson "));
}

test.each([
  ["anthropic:m", "mrbench", "cache_control"],
  ["anthropic:m", "moments", "cache_control"],
  ["openai:gpt-5.6-luna,baseUrl=URL/v1", "mrbench", "prompt_cache_breakpoint"],
  ["openai:gpt-5.6-luna,baseUrl=URL/v1", "moments", "prompt_cache_breakpoint"],
])("%s can read most of a long conversation from its cache under %s", async (judge, codebook, mark) => {
  const bodies = await sentTo(judge, codebook);
  const cache = new Set();
  let [read, sent] = [0, 0];
  for (const { messages, prompt_cache_key, response_format, output_config } of bodies) {
    const [shared, rest] = messages[0].content;
    expect([mark in shared, mark in rest, shared.text.isWellFormed()]).toEqual([true, false, true]);
    const entry = JSON.stringify([prompt_cache_key, response_format, output_config, shared]);
    read += cache.has(entry) ? shared.text.length : 0;
    sent += shared.text.length + rest.text.length;
    cache.add(entry);
  }
  expect(bodies).toHaveLength(160);
  expect(read / sent).toBeGreaterThan(0.6);
});

test("a conversation's turns are judged together, before the cache goes cold, and long ones do not come first", async () => {
  const records = Array.from({ length: 40 }, (_, at) => lesson(at % 2 ? `long${at}` : `short${at}`, at % 2 ? 20 : 2));
  const codebook = scratchFile("codes.csv", "code,definition\nhint,Hints.\n");
  const { endpoint } = await judged(records, { codebook, concurrency: 1 });
  const lessons = endpoint.requests.map((body) => /Lesson (\w+)/.exec(promptOf(body))[1]);
  const visits = lessons.filter((id, at) => id !== lessons[at - 1]);
  // Shuffled turn by turn, there would be about 200.
  expect(visits.length).toBeLessThan(60);
  expect([...new Set(visits)].slice(0, 20).filter((id) => id.startsWith("short")).length).toBeGreaterThanOrEqual(7);
});

test("a limit is a fair sample of turns for the judge, and every turn is still measured", async () => {
  // The file is sorted: only its last quarter has the tutor's praise.
  const records = Array.from({ length: 200 }, (_, at) => chat(`c${at}`, `Sum ${at}`, at < 150 ? "AGAIN." : "Lovely."));
  const codebook = scratchFile("codes.csv", "code,definition\nretry,Asks again.\npraise,Praises.\n");
  const { result, endpoint } = await judged(records, { codebook, limit: 60 });
  const estimates = await summarize(result, { resamples: 200 });
  const { lower, upper, n } = only(estimates, "code_praise");
  expect([endpoint.requests.length, n, lower < 0.25, upper > 0.25, lower > 0.05]).toEqual([60, 60, true, true, true]);
  expect(only(estimates, "words_per_turn")).toMatchObject({ n: 200, missing: 0 });
});
