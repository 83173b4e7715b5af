import { linearRegression, sampleCorrelation } from "simple-statistics";
import { criticalValue, mean, sum } from "./descriptive.js";

/** A least-squares line. `at` gives its height at an x, with the 95% confidence interval of that mean. */
export type LineFit = {
  slope: number;
  /** Pearson's r; NaN if y is constant. */
  correlation: number;
  at(x: number): { estimate: number; lower: number; upper: number };
};

/** Fits y to x, for independent points. Undefined for fewer than three, or if x is constant. */
export function fitLine(xs: number[], ys: number[]): LineFit | undefined {
  if (xs.length < 3 || new Set(xs).size < 2) return undefined;
  const { m: slope, b: intercept } = linearRegression(xs.map((x, at) => [x, ys[at] as number]));
  const centre = mean(xs);
  const spread = sum(xs.map((x) => (x - centre) ** 2));
  const variance = sum(xs.map((x, at) => ((ys[at] as number) - intercept - slope * x) ** 2)) / (xs.length - 2);
  const critical = criticalValue(0.95, xs.length - 2);
  return {
    slope,
    correlation: sampleCorrelation(xs, ys),
    at(x): ReturnType<LineFit["at"]> {
      const estimate = intercept + slope * x;
      const margin = critical * Math.sqrt(variance * (1 / xs.length + (x - centre) ** 2 / spread));
      return { estimate, lower: estimate - margin, upper: estimate + margin };
    },
  };
}
