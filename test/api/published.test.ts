import { expect, test } from "vitest";
import { published } from "../../src/api/published.js";

const rows = ["moments", "tutorbench", "intbench"].flatMap((name) => published(name));

test("a leaderboard figure is a cited row, with the replication's interval", () => {
  expect(rows).toContainEqual({
    benchmark: "moments",
    metric: "appropriate_rigor",
    tutor: "Claude Opus 4.8",
    group: { mode: "aware" },
    estimate: 0.831,
    lower: 0.77,
    upper: 0.88,
    interval: "confidence",
    level: 0.95,
    n: 260,
    missing: 0,
    method: expect.stringMatching(/^share of moments/),
    source: "published",
    citation: expect.stringMatching(/Zhang et al.*Table 8.*Longo and Priola/),
  });
});

test("the human baseline has no mode and says what it is", () => {
  const human = rows.find((row) => row.tutor === "human" && row.metric === "appropriate_rigor");
  expect(human).toMatchObject({ estimate: 0.182, n: null, warnings: [expect.stringContaining("ceiling")] });
  expect(human?.group).toEqual({});
});

test("every figure is cited, appears once and lies in its interval", () => {
  const keys = rows.map(({ benchmark, metric, tutor, group }) => JSON.stringify([benchmark, metric, tutor, group]));
  expect(new Set(keys).size).toBe(rows.length);
  for (const { citation, estimate, lower, upper } of rows) {
    expect(citation).toBeTruthy();
    expect(estimate).toBeGreaterThanOrEqual(lower ?? -Infinity);
    expect(estimate).toBeLessThanOrEqual(upper ?? Infinity);
  }
});

test("an unknown benchmark is refused with the known names", () => {
  expect(() => published("moment")).toThrow('unknown benchmark "moment"; choose one of moments, tutorbench, intbench');
});
