import type { Estimate } from "../../src/stats/estimate.js";

/** A made-up estimate for layout tests. */
export function estimate(fields: Partial<Estimate> = {}): Estimate {
  return {
    benchmark: "demo",
    metric: "accuracy",
    tutor: "a",
    group: {},
    estimate: 0.5,
    lower: 0.25,
    upper: 0.75,
    n: 40,
    missing: 0,
    method: "cluster bootstrap",
    source: "simulated",
    interval: "confidence",
    level: 0.95,
    ...fields,
  };
}
