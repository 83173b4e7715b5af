import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { published } from "../../src/api/published.js";

const text = (name) => readFileSync(`../shared/data/tutormoments/${name}`, "utf8");
const json = (name) => JSON.parse(text(name));
const csv = (name) => Papa.parse(text(name), { header: true, skipEmptyLines: true, dynamicTyping: true }).data;

const MODES = Object.entries({ plain: "plain", eval_aware: "aware" });
const DIRECTIONS = { s_r: "scaffolding_to_rigor", r_s: "rigor_to_scaffolding", mean: "mean" };
const AWARE = { mode: "aware" };

/** The authors' figures for the human tutors, then for each model and mode. */
function cells({ human, models }) {
  const modelCells = models.flatMap((model) => MODES.map(([key, mode]) => [model.name, { mode }, model[key]]));
  return [["human", {}, human], ...modelCells];
}

function* leaderboard() {
  const file = json("leaderboard.json");
  const intervals = csv("table8_intervals.csv");
  for (const [tutor, group, scores] of cells(file)) {
    const id = file.models.find(({ name }) => name === tutor)?.id;
    const replicated = intervals.filter(({ model, mode }) => model === id && mode.endsWith(group.mode));
    const row = (metric, key, n) => {
      const { lower, upper } = replicated.find((interval) => interval.metric === key) ?? {};
      return { metric, tutor, group, estimate: scores[key], lower, upper, n: tutor === "human" ? null : n };
    };
    yield row("appropriate_scaffolding", "scaffolding", file.n_moments / 2);
    yield row("appropriate_rigor", "rigor", file.n_moments / 2);
    yield row("avoids_overscaffolding", "avoids_over", file.n_moments);
  }
}

function* strategies() {
  const series = [["human", {}, "human"]];
  for (const { name } of json("leaderboard.json").models.filter(({ source }) => source === "paper")) {
    const stem = name.toLowerCase().replace(/\W/g, "_");
    series.push([name, { mode: "plain" }, `${stem}__plain`], [name, AWARE, `${stem}__SR`]);
  }
  for (const row of csv("v1_action_taxonomy_distribution.csv")) {
    for (const [tutor, group, stem] of series) {
      const fraction = (column) => expect.closeTo(row[`${stem}__${column}`] / 100, 12);
      yield {
        metric: "strategy_share",
        tutor,
        group: { ...group, strategy: row.letter },
        estimate: fraction("macro_mean_pct"),
        lower: fraction("ci_low"),
        upper: fraction("ci_high"),
        n: row[`${stem}__n_moments`],
      };
    }
  }
}

function* divergences() {
  for (const [tutor, group, cell] of cells(json("kl.json"))) {
    for (const [key, direction] of Object.entries(DIRECTIONS)) {
      const n = cell.n_scaffolding + cell.n_rigor;
      yield { metric: "situation_kl", tutor, group: { ...group, direction }, estimate: cell[key], n };
    }
  }
  for (const row of csv("paper_kl_table.csv")) {
    const tutor = row.tutor === "Human tutors" ? "human" : row.tutor;
    for (const [prefix, mode] of tutor === "human" ? [["plain"]] : MODES) {
      for (const key of ["s_r", "r_s"]) {
        const group = { ...(mode && { mode }), direction: DIRECTIONS[key] };
        yield { metric: "situation_kl_paper", tutor, group, estimate: row[`${prefix}_${key}`] };
      }
    }
  }
}

function* costsAndTimes() {
  for (const model of json("cost.json").models) {
    const row = { tutor: model.name, group: AWARE, n: model.n_calls };
    yield { ...row, metric: "cost_per_reply", estimate: model.uncached_cost_per_response_usd };
    yield { ...row, metric: "input_tokens_per_reply", estimate: model.prompt_tokens_per_response };
    yield { ...row, metric: "output_tokens_per_reply", estimate: model.output_tokens_per_response };
  }
  for (const model of json("latency.json").models) {
    const row = { tutor: model.name, group: AWARE };
    const reading = model.latency_estimated ? "chart" : undefined;
    yield { ...row, metric: "seconds_per_reply", estimate: model.latency_s, reading };
    if (model.ttft_s === undefined) continue;
    yield { ...row, metric: "seconds_to_first_token", estimate: model.ttft_s };
    yield { ...row, metric: "seconds_to_last_token", estimate: model.ttlt_s };
  }
}

function byName(rows) {
  return Object.fromEntries(
    rows.map(({ metric, tutor, group, estimate, lower = null, upper = null, n = null, reading }) => [
      JSON.stringify([metric, tutor, group]),
      { estimate, lower, upper, n, reading },
    ]),
  );
}

test("the TutorMoments rows are exactly the authors' figures and the replication's intervals", () => {
  const expected = [...leaderboard(), ...strategies(), ...divergences(), ...costsAndTimes()];
  expect(published("moments")).toHaveLength(expected.length);
  expect(byName(published("moments"))).toEqual(byName(expected));
});
