import type { Slope } from "./families.js";
import type { DispersionPrior, ModelPriors } from "./priors.js";

/** The log prior density of a positive parameter, up to a constant, and its derivative. */
export function scaleDensity(prior: DispersionPrior, at: number): Slope {
  switch (prior.dist) {
    case "half_student_t": {
      const spread = prior.df * prior.scale * prior.scale;
      const value = -0.5 * (prior.df + 1) * Math.log1p((at * at) / spread);
      return { value, derivative: (-(prior.df + 1) * at) / (spread + at * at) };
    }
    case "half_normal":
      return { value: -0.5 * (at / prior.sd) ** 2, derivative: -at / prior.sd ** 2 };
    case "exponential":
      return { value: -prior.rate * at, derivative: -prior.rate };
    case "gamma":
      return {
        value: (prior.shape - 1) * Math.log(at) - prior.rate * at,
        derivative: (prior.shape - 1) / at - prior.rate,
      };
  }
}

/** A value that the prior finds unremarkable. */
export function typicalScale(prior: DispersionPrior): number {
  if (prior.dist === "half_student_t") return prior.scale;
  if (prior.dist === "half_normal") return prior.sd;
  return (prior.dist === "gamma" ? prior.shape : 1) / prior.rate;
}

/** The log prior density of the fixed effects, up to a constant. Adds its gradient to `gradient`. */
export function fixedDensity({ fixed, centres }: ModelPriors, effects: Float64Array, gradient: Float64Array): number {
  let value = 0;
  for (let i = 0; i < fixed.length; i++) {
    const { mean, sd } = fixed[i]!.prior;
    let quantity = effects[i]!;
    if (i === 0) for (let j = 1; j < fixed.length; j++) quantity += centres[j]! * effects[j]!;
    const pull = (mean - quantity) / (sd * sd);
    value += 0.5 * pull * (quantity - mean);
    gradient[i]! += pull;
    if (i === 0) for (let j = 1; j < fixed.length; j++) gradient[j]! += centres[j]! * pull;
  }
  return value;
}

/** The precision matrix of that prior. */
export function fixedPrecision({ fixed, centres }: ModelPriors): Float64Array {
  const precision = new Float64Array(fixed.length ** 2);
  for (const [row, { prior }] of fixed.entries()) {
    for (const [column, centre] of centres.entries()) {
      precision[row * fixed.length + column] = (centres[row]! * centre) / fixed[0]!.prior.sd ** 2;
    }
    if (row > 0) precision[row * fixed.length + row]! += 1 / prior.sd ** 2;
  }
  return precision;
}
