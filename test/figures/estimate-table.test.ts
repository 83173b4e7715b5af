import { expect, test } from "vitest";
import { estimateTable } from "../../src/figures/estimate-table.js";
import { estimate } from "./estimates.js";

test("what all rows share moves to the notes", () => {
  const rows = ["plain", "aware"].map((mode) => estimate({ group: { mode }, judge: "j" }));
  expect(estimateTable(rows)).toEqual({
    columns: ["mode", "metric", "estimate", "95% CI", "n", "missing"],
    rows: ["plain", "aware"].map((mode) => [mode, "accuracy", "0.500", "[0.250, 0.750]", "40", "0"]),
    notes: ["Benchmark: demo. Tutor: a. Judge: j. Source: simulated.", "Method: cluster bootstrap."],
  });
});

test("a null estimate is a dash, and its warning points at its row alone", () => {
  const lost = estimate({ tutor: "b", estimate: null, lower: null, upper: null, n: 0, missing: 9, warnings: ["None"] });
  const { rows, notes } = estimateTable([estimate(), lost]);
  expect(rows[0]?.at(-1)).toBe("");
  expect(rows[1]).toEqual(["b", "accuracy", "–", "", "0", "9", "1"]);
  expect(notes).toContain("(1) Warning: None.");
});

test("published bounds keep their sign, and a mix of sources is flagged", () => {
  const { columns, rows, notes } = estimateTable([
    estimate({ source: "measured" }),
    estimate({ source: "published", reading: "lower_bound", n: null }),
  ]);
  expect(rows[1]?.[columns.indexOf("estimate")]).toBe("≥0.500");
  expect(rows.map((row) => row[columns.indexOf("source")])).toEqual(["measured", "published"]);
  expect(notes.at(-1)).toMatch(/not leaderboard entries/);
});

test("intervals of different kinds are named row by row, and a small p is not zero", () => {
  const { rows } = estimateTable([estimate({ p: 0.0002 }), estimate({ interval: "credible", level: 0.9 })]);
  expect(rows.map((row) => row.slice(2, 4))).toEqual([
    ["[0.250, 0.750] 95% CI", "0.0002"],
    ["[0.250, 0.750] 90% CrI", ""],
  ]);
});

test("names cannot command the terminal", () => {
  const table = estimateTable([estimate({ tutor: "a\u001b[2J\nb" }), estimate({ warnings: ["\u001b[31m"] })]);
  expect([...table.rows.flat(), ...table.notes].join("")).not.toMatch(/\p{Cc}/u);
});

test("a breakdown named like a field of every estimate neither hides that field nor shows it", () => {
  const groups = [{}, { level: "hard" }, { source: "textbook" }, { method: "algebra" }];
  const { columns, rows, notes } = estimateTable(groups.map((group) => estimate({ group })));
  expect(columns.slice(0, 3)).toEqual(["level", "group.source", "method"]);
  expect(rows.map((cells) => cells.slice(0, 3).join("|"))).toEqual(["||", "hard||", "|textbook|", "||algebra"]);
  expect(notes[0]).toContain("Source: simulated.");
});
