import * as library from "simple-statistics";

type Summary<Result = number> = (values: ArrayLike<number>) => Result;
type Quantile = (values: ArrayLike<number>, probability: number) => number;
type Summaries = Record<"max" | "mean" | "min" | "sampleStandardDeviation" | "sampleVariance" | "sum", Summary> &
  Record<"quantile" | "quantileSorted", Quantile> & { extent: Summary<[number, number]> };

/** From simple-statistics, whose types leave out the typed arrays that it reads just as well. */
export const { extent, max, mean, min, quantile, quantileSorted, sampleStandardDeviation, sampleVariance, sum } =
  library as unknown as Summaries;
