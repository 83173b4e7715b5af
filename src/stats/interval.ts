/** The ways to compute an interval. `corrected` is the default; the others are those that papers report. */
export const INTERVAL_METHODS = ["corrected", "percentile", "bca", "wald"] as const;

/** One of {@link INTERVAL_METHODS}. */
export type IntervalMethod = (typeof INTERVAL_METHODS)[number];

/** Options that every interval takes. */
export type IntervalOptions = {
  /** The column that names the independent unit, such as the lesson. By default each row is one. */
  cluster?: string;
  /** Nominal coverage. Default 0.95. */
  level?: number;
  /** Default `"corrected"`. `"wald"` is the estimate ± 1.96 standard errors. */
  method?: IntervalMethod;
  /** For methods that resample. Default 10,000. */
  resamples?: number;
  /** For methods that resample. Default 1. */
  seed?: number;
};

/** An estimate with its confidence interval. */
export type Interval = {
  /** Null, like the limits and `se`, when no row can be used. */
  estimate: number | null;
  /** A limit is infinite when the values have no known range and nothing shows how much they vary. */
  lower: number | null;
  upper: number | null;
  se: number | null;
  /** Rows used. */
  n: number;
  /** Rows left out for an empty cell. */
  missing: number;
  /** Independent units among the rows used. */
  clusters: number;
  /** How the interval was computed, in words. */
  method: string;
  level: number;
  warnings: string[];
};

/** {@link IntervalOptions} with the defaults filled in. */
export type Settings = Required<Omit<IntervalOptions, "cluster">> & Pick<IntervalOptions, "cluster">;

/** Fills in the defaults, and throws on an option that is out of range. */
export function toSettings(options: IntervalOptions): Settings {
  const { cluster, level = 0.95, method = "corrected", resamples = 10_000, seed = 1 } = options;
  if (!INTERVAL_METHODS.includes(method)) {
    throw new RangeError(`method is "${method}"; it must be one of ${INTERVAL_METHODS.join(", ")}.`);
  }
  if (!(level > 0 && level < 1)) throw new RangeError(`level is ${level}; it must be between 0 and 1, such as 0.95.`);
  if (!(Number.isInteger(resamples) && resamples >= 2 && resamples <= 1e7)) {
    throw new RangeError(`resamples is ${resamples}; it must be a whole number from 2 to 10,000,000.`);
  }
  if (!Number.isInteger(seed)) throw new RangeError(`seed is ${seed}; it must be a whole number.`);
  return { cluster, level, method, resamples, seed };
}

/** What a reader should know about an interval that rests on `count` independent units of equal size. */
export function intervalWarnings(lower: number, upper: number, count: number, { method }: Settings): string[] {
  const warnings: string[] = [];
  if (upper - lower === Infinity) {
    warnings.push("The interval is unbounded: nothing shows how much the values vary. Give their range, or more data.");
  }
  if (method !== "corrected" && (count < 30 || upper - lower < 1e-12)) {
    warnings.push(`A ${method} interval is too narrow with few units or equal values. Use the default method.`);
  } else if (count < 5) {
    warnings.push(`The interval rests on the equivalent of only ${Number(count.toFixed(1))} independent units.`);
  }
  return warnings;
}
