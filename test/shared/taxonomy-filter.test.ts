import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { exclusionOf } from "../../src/benchmarks/moments/strategies/exclusions.js";

const text = readFileSync("../shared/data/tutormoments/taxonomy_filter_cases.csv", "utf8");

test.each(Papa.parse(text, { header: true, skipEmptyLines: true }).data)(
  "$statement is $outcome",
  ({ statement, outcome }) => {
    expect(exclusionOf(statement) ?? "keep").toBe(outcome);
  },
);
