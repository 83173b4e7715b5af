import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatNumber } from "../../src/figures/text.js";
import { defineBenchmark, exportWithoutText, loadRun, run, serveViewer, summarize } from "../../src/index.js";
import { judge, PROBLEMS, runClassroom, scripted } from "../benchmarks/intbench/classroom.js";
import { scriptedJudge, scripted as speaker } from "../benchmarks/moments/fixtures.js";
import { tutorlab } from "../support/cli.js";
import { readRecords, scratchFolder } from "../support/scratch-folder.js";
import { client, momentsRun, stoppedRun, tutorbenchRun } from "./runs.js";

const panel = () => [
  scriptedJudge({}, "one"),
  scriptedJudge({ structure: () => ({ scaffolding: "yes", rigor: "no" }) }, "two"),
];
const figuresOf = ({ table }) => table.rows.flatMap(({ figures }) => figures.filter(Boolean));
const view = async (made) => client(serveViewer((await made).folder));
const inSchools = PROBLEMS.map((problem, at) => ({ ...problem, school: at % 3 ? "north" : "south" }));
/** The second tutor has yet to reach three of the tasks. */
async function unevenRun() {
  const { folder, items } = await tutorbenchRun();
  const lines = readRecords(folder, "results.jsonl");
  const lacking = items.slice(0, 3).map(({ id }) => id);
  const kept = lines.filter(({ tutor, item }) => tutor !== "teller-9b" || !lacking.includes(item));
  writeFileSync(join(folder, "results.jsonl"), kept.map((line) => `${JSON.stringify(line)}\n`).join(""));
  return loadRun(folder);
}

test.each([
  ["moments under a panel", () => momentsRun({ judge: panel(), mode: "plain" }), "confusion"],
  ["tutorbench", tutorbenchRun, "pass_rate"],
  ["intbench with repeats", () => runClassroom({ repeats: 2 }), "helpfulness"],
  ["a run with items set aside", unevenRun, "pass_rate"],
  ["a breakdown by the user's column", () => runClassroom({ problems: inSchools }), "by.school"],
])("in %s, each estimate is the summary's, and its episodes add up to it", async (_, make, name) => {
  const made = await make();
  const { get } = await view(made);
  const show = (value) => (value === null ? "–" : formatNumber(value));
  const wanted = {
    "": await summarize(made, { detail: false }),
    [name]: name.startsWith("by.")
      ? await summarize(made, { by: name.slice(3), detail: false })
      : (await summarize(made)).filter(({ metric }) => metric === name),
  };
  for (const [breakdown, estimates] of Object.entries(wanted)) {
    const figures = figuresOf(await get("list", { breakdown }));
    expect(figures.map(({ value, missing }) => `${value} ${missing}`).sort()).toEqual(
      estimates.map(({ estimate, missing }) => `${show(estimate)} ${missing}`).sort(),
    );
    for (const { id, value, missing } of figures.filter(({ id }) => id)) {
      const { episodes, total, selected, scoreName } = await get("list", { breakdown, estimate: id });
      const parts = episodes.flatMap(({ score }) => (score === "–" ? [] : [score.split(" of ").map(Number)]));
      expect([total, parts.length]).toEqual([episodes.length, total - missing]);
      expect(selected.figures).toContain(`n ${parts.length} · missing ${missing}`);
      if (parts.length === 0) continue;
      const opened = await get("episode", {
        breakdown,
        estimate: id,
        item: episodes[0].item,
        episode: episodes[0].episode,
      });
      expect([opened.scoreName, opened.episodes[0].score]).toEqual([scoreName, episodes[0].score]);
      const sum = (pick) => parts.reduce((all, part) => all + pick(part), 0);
      expect(Math.abs(sum(([own]) => own) / sum(([, per = 1]) => per) - Number(value))).toBeLessThan(0.0011);
    }
  }
});

test("filters and search narrow the list, alone and together", async () => {
  const { get } = await view(runClassroom());
  const items = async (query) =>
    (await get("list", { "by.condition": "standard", ...query })).episodes.map(({ item }) => item).join(" ");
  expect(await items({})).toBe("m1 m2 c1 c2 t1 t2");
  expect(await items({ "by.intervened": "no" })).toBe("c1");
  expect(await items({ min: "1" })).toBe("m2 c2 t2");
  expect(await items({ max: "-0.5" })).toBe("m1");
  expect(await items({ min: "1", "by.domain": "code" })).toBe("c2");
  expect(await items({ search: "your   SHADOW!" })).toBe("t2");
  expect(await items({ search: "\\frac{1}" })).toBe("m2");
  expect(await items({ search: "Problem c" })).toBe("c1 c2");
  expect(await items({ sort: "highest" })).toBe("m2 c2 t2 c1 t1 m1");
  expect(await items({ sort: "lowest" })).toBe("m1 c1 t1 m2 c2 t2");
  expect(await items({ "by.Answer changed": "yes" })).toBe("m1 m2 c2 t2");
  expect(await items({ "by.tutor": "nobody" })).toBe("");
  expect((await get("list", { min: "high" })).error).toContain('"high"');
  expect((await get("list", { search: "x".repeat(201) })).error).toContain("at most 200");
  expect((await get("list", { estimate: "unknown" })).error).toContain("no such estimate");
  expect((await get("episode", { item: "m1", episode: "unknown" })).error).toContain("no such episode");
});

test("episodes sort by any column of numbers, and those without it come last", async () => {
  const made = await runClassroom();
  const { get } = await view(made);
  const positions = made.rows.flatMap(({ position }) => position ?? []).sort((left, right) => right - left);
  const { episodes, sortable } = await get("list", { sortBy: "position", sort: "highest" });
  expect(sortable).toEqual(expect.arrayContaining(["position", "traceLength"]));
  expect(episodes.map(({ labels }) => labels[0])).toEqual(
    made.rows.map((_, at) => `position: ${positions[at] ?? "–"}`),
  );
  expect((await get("list", { sortBy: "trace" })).error).toContain('no column "trace"');
  expect((await get("list", { sort: "change" })).error).toContain("item, lowest, highest");
});

const SCORED = defineBenchmark({
  name: "scored",
  loadItems: () => [0, 1, 2, 3].map((number) => ({ id: `q${number}`, number })),
  async protocol({ number }, { ask }) {
    const reply = await ask({ role: "tutor", step: "reply", messages: String(number) });
    return { reply: reply.slice(2), score: Number(reply[0]) / 4 };
  },
  metrics: [{ name: "score", value: "score" }],
});
/** A run in which the tutor says these things, each after its score out of 4. */
const runSaying = (replies, { label = "tutor", benchmark = SCORED } = {}) =>
  run(benchmark, { out: scratchFolder(), tutor: { label, reply: ({ messages }) => replies[messages[0].content] } });

test("the search finds in stored lines what it would find in their texts", async () => {
  const unit = fc.constantFrom("n", "t", "É", "é", "я", "Я", " ", "\n", "\\", '"', ":", ",", "}", "$", "reply", "null");
  const pieces = (minLength, maxLength) => fc.string({ unit, minLength, maxLength, size: "max" });
  const texts = fc.sample(pieces(30, 45), { seed: 1, numRuns: 4 }).map((text) => `4 x${text}x`);
  const made = await runSaying(texts, { label: "a" });
  const { get } = await view(made);
  for (const words of fc.sample(pieces(1, 3), { seed: 2, numRuns: 150 }).filter((text) => text.trim())) {
    const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");
    const wanted = made.rows.filter(({ reply }) => plain(reply).includes(plain(words).trim()));
    const { episodes } = await get("list", { search: words });
    expect(
      episodes.map(({ item }) => item),
      JSON.stringify(words),
    ).toEqual(wanted.map(({ item }) => item));
  }
});

test("two runs are listed in pairs by largest change, and an item that differs is not paired", async () => {
  const before = await runSaying(["2 old", "4 old", "1 old", "0 old"], { label: "v1" });
  const loadItems = () =>
    [0, 1, 2, 3].map((number) => ({ id: `q${number}`, number, ...(number === 3 && { edited: true }) }));
  const after = await runSaying(["2 new", "1 new", "2 newest", "4 new"], {
    label: "v2",
    benchmark: { ...SCORED, loadItems },
  });
  const { get } = await client(serveViewer([before.folder, after.folder]));
  const { episodes, table } = await get("list");
  expect(episodes.map(({ score }) => score)).toEqual(["1 → 0.25", "0.25 → 0.5", "0.5 → 0.5", "0", "1"]);
  expect(episodes.map(({ labels }) => labels.includes("not in the other run"))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
  const summary = await summarize([before.folder, after.folder]);
  expect(figuresOf({ table }).map(({ value }) => value)).toEqual(summary.map(({ estimate }) => formatNumber(estimate)));

  const { item, episode, beside } = episodes[0];
  const page = await get("episode", { item, episode, beside });
  expect(page.episodes.map(({ score }) => score)).toEqual(["1", "0.25"]);
  expect(page.next).toEqual({ item: "q2", episode, beside });
  expect((await get("list", { search: "newest" })).episodes.map(({ item }) => item)).toEqual(["q2"]);
  expect((await get("list", { search: "old", "by.tutor": "v2" })).matching).toBe(3);
  expect((await get("list", { estimate: figuresOf({ table })[0].id })).episodes[0].score).toBe("1 → 0.25");
  await expect(serveViewer([before.folder, (await runClassroom()).folder])).rejects.toThrow("scored and intbench");
});

test("a large run shows its first episodes with no estimates, and any filter is answered from the whole", async () => {
  const loadItems = () => Array.from({ length: 60 }, (_, number) => ({ id: `q${number}`, number }));
  const replies = Array.from({ length: 60 }, (_, number) => `${number === 59 ? 4 : 0} reply ${number}`);
  const { folder } = await runSaying(replies, { benchmark: { ...SCORED, loadItems } });
  appendFileSync(join(folder, "results.jsonl"), `${" ".repeat(2 ** 16)}\n`.repeat(2 ** 8));
  const { get } = await view({ folder });
  const first = await get("list");
  expect([first.table, first.total, first.progress]).toEqual([null, 50, expect.stringContaining("first episodes")]);
  expect((await get("episode", { item: "q0", episode: first.episodes[0].episode })).version).toBe(first.version);
  expect(await get("list", { min: "1" })).toMatchObject({ total: 60, episodes: [{ item: "q59" }] });
  expect(figuresOf(await get("list"))[0].value).toBe("0.017");
});

test("the list opens on the episodes that most need reading, and an episode on why", async () => {
  const reading = {
    concerns: ({ reply, score }) => (score < 1 ? [{ fault: "Falls short", reason: reply, weight: 1 - score }] : []),
    excerpt: ({ reply }) => [{ kind: "text", text: reply }],
  };
  const display = { labels: {}, scores: [], preview: () => "", item: () => [], episode: () => [], reading };
  const long = "a reply that is too long to be held in memory with its row";
  const { folder } = await runSaying(["4 fine", "3 so-so", `0 ${long}`, "4 fine"]);
  const { get } = await client(serveViewer(folder, { display }));
  const { episodes } = await get("list");
  expect(episodes.map(({ item }) => item)).toEqual(["q2", "q1", "q0", "q3"]);
  expect(episodes[0].concerns).toEqual([{ fault: "Falls short", reason: long }]);
  expect((await get("episode", episodes[0])).episodes[0].sections[0].blocks).toMatchObject([
    { text: "Falls short", note: long },
  ]);
  expect((await get("list", { sort: "item" })).episodes[0].item).toBe("q0");
});

test("a failed episode can be found by its reason, and has no score", async () => {
  const made = await momentsRun();
  const failed = made.rows.filter(({ missing }) => missing);
  const { get } = await view(made);
  const { episodes } = await get("list", { "by.missing": failed[0].missing });
  expect(episodes.map(({ item, score }) => [item, score])).toEqual(failed.map(({ item }) => [item, "–"]));
  expect((await get("list", { "by.missing": failed[0].missing, max: "0" })).matching).toBe(0);
  expect((await get("episode", episodes[0])).episodes[0].failures[0]).toContain(failed[0].missingDetail);
});

test("a failed replay shows its earlier turns, and an episode each of its failures", async () => {
  const tutor = speaker("tires", (prompt) => (prompt.includes("What comes first?") ? "" : "What comes first?"));
  const opened = async (options) => {
    const { get } = await view(momentsRun({ limit: 1, mode: "plain", ...options }));
    return (await get("episode", (await get("list")).episodes[0])).episodes[0];
  };
  const { failures, sections } = await opened({ tutor });
  expect(failures).toEqual(["Missing: blank, at tutor-2: the reply is empty"]);
  expect(sections[0].blocks.map(({ label }) => label)).toEqual(["tutor-1", "student-1"]);
  expect(sections[0].blocks[0].text).toBe("What comes first?");

  const unjudged = await opened({ tutor: speaker("brief", () => "Try it. [END]"), judge: speaker("mute", () => "") });
  expect(unjudged.failures.length).toBeGreaterThan(1);
  expect(unjudged.failures.join()).toContain("at blind");
  expect(unjudged.sections[0].title).toBe("Replay");
});

test("a stopped run shows what is played, and which scorer is still to come", async () => {
  const { progress, episodes } = await (await view(stoppedRun())).get("list", { sort: "lowest" });
  expect(progress).toBe("4 episodes, 3 played and awaiting strategies, 1 not yet run");
  expect(episodes.map(({ pending, failures }) => [...pending, ...failures].join())).toEqual([
    ...Array(3).fill("awaits strategies"),
    "not yet run",
  ]);
});

test.each([momentsRun, tutorbenchRun, runClassroom])("a copy without text opens: %#", async (make) => {
  const made = await make({ limit: 2 });
  const { run: copy } = await exportWithoutText(made.folder, { out: join(scratchFolder(), "copy") });
  const { get } = await view(copy);
  const [listed] = (await get("list")).episodes;
  const { shared, episodes } = await get("episode", listed);
  expect(shared[0].blocks[0].text).toContain("holds no text");
  expect(episodes[0].score).toBe((await (await view(made)).get("list")).episodes[0].score);
});

test("a panel's episode shows the replay once, and each judge's reasons under its name", async () => {
  const { get } = await view(momentsRun({ judge: panel(), scorer: "published" }));
  const { episodes } = await get("list", { "by.tutor": "hinter-7b", "by.label": "rigor" });
  const titles = (await get("episode", episodes[0])).episodes[0].sections.map(({ title }) => title);
  expect(titles.filter((title) => !title.startsWith("All columns"))).toEqual([
    "Replay",
    "The judge, by the published method (judge: one)",
    "The judge, by the published method (judge: two)",
  ]);
});

test("an Int-Bench episode splits the trace at the intervention, and grades every answer as the row does", async () => {
  const { get } = await view(runClassroom());
  const [listed] = (await get("list", { search: "Problem m1" })).episodes;
  const { sections } = (await get("episode", listed)).episodes[0];
  const [before, marker, message, after] = sections[0].blocks;
  expect([before.text.length, marker.text, message.text, after.text.length]).toEqual([
    50,
    "The teacher steps in at character 50 of 200",
    "Think again.",
    150,
  ]);
  // Alone, revised, at once, placebo, and the variant in its three contexts.
  const verdicts = sections.flatMap(({ blocks }) => blocks.filter(({ kind }) => kind === "verdict"));
  expect(verdicts.map(({ passed }) => passed)).toEqual([true, false, true, false, true, true, false]);
});

test("it follows a growing run, links keep their meaning, and damage leaves the last reading up", async () => {
  const made = await runClassroom({ domain: "teaser" });
  const { get } = await view(made);
  const before = await get("list");
  const estimate = figuresOf(before)[1].id;
  const { name } = (await get("list", { estimate })).selected;
  await made.again({ domain: undefined, judge: scripted("judge", judge) });
  await expect.poll(async () => (await get("status")).version).not.toBe(before.version);
  expect(await get("list", { estimate })).toMatchObject({ total: 6, selected: { name } });
  expect((await get("episode", before.episodes[1])).episodes[0].name).toBe(before.episodes[1].name);
  appendFileSync(join(made.folder, "results.jsonl"), "not JSON\n");
  await expect.poll(async () => (await get("status")).fault, { timeout: 30_000 }).toContain("not valid JSON");
  expect((await get("list")).total).toBe(12);
});

test("a benchmark of your own is shown from its columns", async () => {
  const own = defineBenchmark({
    name: "own",
    loadItems: () => [0, 1, 2, 3].map((number) => ({ id: `q${number}`, question: `Question ${number}` })),
    async protocol({ id, question }, { ask }) {
      const answer = await ask({ role: "tutor", step: "answer", messages: question });
      return {
        answer,
        tone: id < "q2" ? "warm" : "cold",
        passed: id === "q0",
        chat: [{ role: "tutor", content: "Hi." }],
      };
    },
    metrics: [{ name: "pass_rate", value: "passed" }],
  });
  const tutor = { label: "tutor", reply: ({ messages }) => `About ${messages[0].content}` };
  const made = await run(own, { out: scratchFolder(), tutor });
  const { get } = await view(made);
  const { facets, episodes } = await get("list", { "by.tone": "warm" });
  expect(facets.map(({ heading }) => heading)).toEqual(["tone", "passed", "Failure"]);
  expect(episodes).toMatchObject([{ preview: "About Question 0", score: "1" }, { score: "0" }]);
  const page = await get("episode", episodes[0]);
  expect(page.shared[0].blocks).toEqual([{ kind: "text", label: "question", text: "Question 0" }]);
  expect(page.episodes[0].sections[0].blocks).toContainEqual({
    kind: "text",
    label: "tutor",
    text: "Hi.",
    style: "tutor",
  });

  const display = {
    labels: {},
    scores: [],
    preview: ({ tone }) => `A ${tone} reply`,
    item: () => [],
    episode: () => [],
  };
  const laidOut = await client(serveViewer(made.folder, { benchmark: { ...own, display } }));
  expect((await laidOut.get("list")).episodes[0].preview).toBe("A warm reply");
});

test.each(["view", "label"])("%s explains a folder that is no run", async (command) => {
  const { code, stderr } = await tutorlab([command, scratchFolder()]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*manifest\.json/)]);
});
