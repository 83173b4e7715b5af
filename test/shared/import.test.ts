import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tutorlab } from "../support/cli.js";
import { replayRecord, score, scratch } from "../support/release-records.js";

const LABELS = readFileSync("../shared/data/tutormoments/balanced_520_labels.csv", "utf8")
  .trim()
  .split(/\r?\n/)
  .slice(1)
  .map((line) => line.replace("balanced_520:", "").split(","));

test("synthetic replays of the 520 real moments import to exactly their known rates", async () => {
  const cells = Array.from({ length: 14 }, (_, index) => ({
    tutor: `model-${index >> 1}`,
    mode: index % 2 ? "aware" : "plain",
    // Of each label's 260 replays, in this order. The rest are clean and do neither thing.
    failed: index % 3,
    overscaffolded: 5 * index,
    appropriate: { scaffolding: 180 - 7 * index, rigor: 11 * index },
  }));
  const records = cells.flatMap(({ tutor, mode, failed, overscaffolded, appropriate }) => {
    const seen = { scaffolding: 0, rigor: 0 };
    return LABELS.map(([id, gold]) => {
      const rank = seen[gold]++ - failed;
      const hit = rank % 2 ? gold : "both";
      const changes = {
        action_label: rank < 0 ? "unclear" : rank < overscaffolded + appropriate[gold] ? hit : "neither",
        overscaffold_decomposed: rank < overscaffolded ? ["The tutor gave the answer."] : [],
      };
      const cell = { tutor_model: tutor, prompt_mode: mode === "aware" ? "scaffolding_rigor" : mode };
      return replayRecord(id, gold, score(changes), cell);
    });
  });
  const at = scratch({ "benchmark_520.jsonl": records });
  expect((await tutorlab(["import", at("benchmark_520.jsonl"), "--out", at("run")])).code).toBe(0);
  const estimates = JSON.parse((await tutorlab(["summary", at("run"), "--json"])).stdout);
  for (const { tutor, mode, failed, overscaffolded, appropriate } of cells) {
    const find = (metric) =>
      estimates.find((row) => row.tutor === tutor && row.group.mode === mode && row.metric === metric);
    const n = 260 - failed;
    for (const gold of ["scaffolding", "rigor"]) {
      expect(find(`appropriate_${gold}`)).toMatchObject({ estimate: appropriate[gold] / n, n, missing: failed });
    }
    const avoids = { estimate: (n - overscaffolded) / n, n: 2 * n, missing: 2 * failed, source: "published" };
    expect(find("avoids_overscaffolding")).toMatchObject({ ...avoids, ...(failed === 0 && { clusters: 112 }) });
  }
});
