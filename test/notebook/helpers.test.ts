import { join } from "node:path";
import {
  compare,
  itemsNeeded,
  replay,
  replyCosts,
  rubricChart,
  run,
  selectEstimates,
  summarize,
  timingChart,
  unpairedRanks,
  usage,
  verify,
} from "tutorlab";
import { expect, test } from "vitest";
import { estimate } from "../figures/estimates.js";
import { mockEndpoint } from "../support/mock-endpoint.js";
import { scratchFolder } from "../support/scratch-folder.js";
import { importCells } from "./notebooks.js";
import { scripted } from "./scripted-runs.js";

const folder = () => join(scratchFolder(), "run");

test("a replay gives the recorded rows with no call, and a reply's tokens are the tutor's alone", async () => {
  const endpoint = await mockEndpoint();
  const recorded = await run("moments", {
    out: folder(),
    tutor: endpoint.model("t"),
    judge: endpoint.model("j"),
    limit: 4,
  });
  const calls = endpoint.requests.length;
  const again = await replay(recorded.folder, { out: folder() });
  expect(again.rows).toEqual(recorded.rows);
  await replay(recorded.folder, { out: again.folder });
  expect((await usage(again)).calls).toBe(calls);
  expect(endpoint.requests).toHaveLength(calls);
  expect((await verify(again)).verdict).toBe("verified");
  await expect(replay(recorded.folder, { out: recorded.folder })).rejects.toThrow(/another folder/);
  const n = endpoint.requests.filter(({ model }) => model === "t").length;
  expect((await replyCosts(again))[0]).toMatchObject({ metric: "output_tokens_per_reply", estimate: 10, n });
});

test("unknown token counts and prices are null, and the size to plan for is the largest", async () => {
  const pilot = await run("moments", {
    out: folder(),
    tutor: [scripted("a"), scripted("b")],
    judge: scripted("a"),
    scorer: "blind",
  });
  expect((await replyCosts(pilot)).map((row) => row.estimate)).toEqual([null, null, null, null]);
  const each = (await itemsNeeded(pilot, { difference: 0.1 })).filter(({ metric }) => metric.includes("rigor"));
  const { mostItems } = await importCells("judges", ["most-items"], ["mostItems"]);
  const [size] = selectEstimates(await mostItems(pilot, 0.1), {
    metric: "blind_appropriate_rigor",
    where: { difference: "0.1" },
  });
  expect(new Set(each.map((row) => row.estimate)).size).toBeGreaterThan(1);
  expect(size.estimate).toBe(Math.max(...each.map((row) => row.estimate)));
});

test("a tutor that cannot see images is ranked against the others' text tasks", async () => {
  const study = await run("tutorbench", {
    out: folder(),
    tutor: [scripted("sees"), scripted("blind", { images: false })],
    judge: scripted("sees"),
  });
  const { values } = rubricChart([...(await summarize(study)), ...(await compare(study))]).data;
  expect(values.map(({ group }) => group)).toEqual(Array(4).fill({ modality: "text" }));
});

test("a timing histogram counts each episode once, however many judges scored it", async () => {
  const judge = [scripted("a"), scripted("b")];
  const options = { tutor: "random-time", judge, domain: "teaser", increment: 5, scorer: "helpfulness" };
  const study = await run("intbench", { out: folder(), ...options });
  const { values } = timingChart(await summarize(study), { run: study }).data;
  expect(values).toHaveLength(2);
  for (const { histogram, n } of values) expect(histogram.counts.reduce((sum, count) => sum + count)).toBe(n);
});

test("unpaired ranks part only the scores that their intervals part", () => {
  // Standard errors of 0.01: a gap of 0.02 has z = 1.41, and one of 0.04 has z = 2.83.
  const scores = [0.6, 0.58, 0.56].map((value) =>
    estimate({ tutor: `${value}`, estimate: value, lower: value - 0.0196, upper: value + 0.0196 }),
  );
  expect(unpairedRanks(scores).map((row) => [row.lower, row.estimate, row.upper])).toEqual([
    [1, 1, 2],
    [1, 2, 3],
    [2, 3, 3],
  ]);
  expect(() => unpairedRanks([estimate({ lower: null })])).toThrow(/no interval/);
  expect(() => unpairedRanks([estimate(), estimate()])).toThrow(/several scores/);
});

test("the simulated study has the paper's design and the effects asked for", async () => {
  const { simulate } = await importCells("humans-and-models", ["design"], ["simulate"]);
  const frequency = { intercept: 1, agent: 1, condition: -0.5, interaction: -2, problemSd: 0 };
  const studies = Array.from({ length: 40 }, (_, seed) => simulate(frequency, seed));
  const cells = [
    ["human", "standard", 150, 25, 1],
    ["human", "oracle", 150, 25, 0.5],
    ["llm", "standard", 360, 4, 2],
    ["llm", "oracle", 360, 4, -0.5],
  ];
  for (const [agent, condition, episodes, teachers, logit] of cells) {
    const own = studies.flat().filter((trial) => trial.agent === agent && trial.condition === condition);
    const spoken = own.filter(({ intervened }) => intervened);
    expect([own.length / 40, new Set(own.map(({ teacher }) => teacher)).size]).toEqual([episodes, teachers]);
    expect(Math.abs(spoken.length / own.length - 1 / (1 + Math.exp(-logit)))).toBeLessThan(0.02);
  }
});

test("a lenient judge is biased by its error rates, and the corrected score is not", async () => {
  const { simulated } = await importCells("judges", ["lenient-judge"], ["simulated"]);
  const [judge] = simulated;
  const [labels, corrected] = simulated.filter(({ group }) => group.labels === "100 labels");
  expect(judge.estimate).toBeCloseTo(0.615, 2);
  for (const row of [labels, corrected]) expect(Math.abs(row.estimate - 0.5)).toBeLessThan(0.012);
  expect(corrected.upper - corrected.lower).toBeLessThan(labels.upper - labels.lower);
});
