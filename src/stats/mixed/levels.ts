import { cholesky, solveLower, solveTransposed } from "./matrix.js";

/**
 * Turns standard normal coordinates into group effects, level by level. With covariance LLᵀ and a Gaussian likelihood
 * of information H and linear coefficient r, a level's effects are u = Le, where e has precision A = I + LᵀHL and
 * mean A⁻¹Lᵀr. So a level is centred where its data are strong and non-centred where they are weak, at every value of
 * the covariance.
 */
export type Levels = {
  /** Writes the `effects` and returns the log prior density of the `coordinates`. */
  forward(root: Float64Array, pull: Float64Array, coordinates: Float64Array, effects: Float64Array): number;
  /**
   * After `forward` with the same inputs: overwrites `byEffect` with the derivatives by `pull`, writes
   * `byCoordinate` and adds to `byRoot`.
   */
  backward(
    root: Float64Array,
    pull: Float64Array,
    coordinates: Float64Array,
    byEffect: Float64Array,
    byCoordinate: Float64Array,
    byRoot: Float64Array,
  ): void;
};

/** The transform for levels of `size` effects each, given each level's information matrix. */
export function createLevels(size: number, information: Float64Array): Levels {
  return size === 1 ? new SingleEffects(information) : new CorrelatedEffects(size, information);
}

/** The same arithmetic as `CorrelatedEffects` on scalars, without its loops. */
class SingleEffects implements Levels {
  private readonly spreads: Float64Array;

  constructor(private readonly information: Float64Array) {
    this.spreads = new Float64Array(information.length);
  }

  forward(root: Float64Array, pull: Float64Array, coordinates: Float64Array, effects: Float64Array): number {
    const { information, spreads } = this;
    const sd = root[0]!;
    let logDensity = 0;
    let jacobian = 1;
    for (let level = 0; level < information.length; level++) {
      const spread = 1 / Math.sqrt(1 + information[level]! * sd * sd);
      const standard = spread * (spread * sd * pull[level]! + coordinates[level]!);
      spreads[level] = spread;
      effects[level] = sd * standard;
      logDensity -= 0.5 * standard * standard;
      jacobian *= spread;
      if (jacobian < 1e-150) {
        logDensity += Math.log(jacobian);
        jacobian = 1;
      }
    }
    return logDensity + Math.log(jacobian);
  }

  backward(
    root: Float64Array,
    pull: Float64Array,
    coordinates: Float64Array,
    byEffect: Float64Array,
    byCoordinate: Float64Array,
    byRoot: Float64Array,
  ): void {
    const { information, spreads } = this;
    const sd = root[0]!;
    let bySd = 0;
    for (let level = 0; level < information.length; level++) {
      const spread = spreads[level]!;
      const variance = spread * spread;
      const mean = variance * sd * pull[level]!;
      const standard = mean + spread * coordinates[level]!;
      const byStandard = sd * byEffect[level]! - standard;
      const byLogSpread = byStandard * (mean + standard) + 1;
      bySd +=
        byEffect[level]! * standard + variance * (byStandard * pull[level]! - byLogSpread * information[level]! * sd);
      byCoordinate[level] = byStandard * spread;
      byEffect[level] = byStandard * variance * sd;
    }
    byRoot[0]! += bySd;
  }
}

class CorrelatedEffects implements Levels {
  /** For each level: HL, the Cholesky factor C of A, y = C⁻¹Lᵀr and e = C⁻ᵀ(y + coordinates). */
  private readonly levels: Record<"weighted" | "factor" | "mean" | "standard", Float64Array>[];
  private readonly vector: Float64Array;
  private readonly byPrecision: Float64Array;

  constructor(
    private readonly size: number,
    private readonly information: Float64Array,
  ) {
    this.vector = new Float64Array(size);
    this.byPrecision = new Float64Array(size * size);
    this.levels = Array.from({ length: information.length / size ** 2 }, () => ({
      weighted: this.byPrecision.slice(),
      factor: this.byPrecision.slice(),
      mean: this.vector.slice(),
      standard: this.vector.slice(),
    }));
  }

  forward(root: Float64Array, pull: Float64Array, coordinates: Float64Array, effects: Float64Array): number {
    const { size, information } = this;
    let logDensity = 0;
    let start = 0;
    for (const { weighted, factor, mean, standard } of this.levels) {
      for (let column = 0; column < size; column++) {
        for (let row = 0; row < size; row++) {
          let sum = 0;
          for (let i = column; i < size; i++) sum += information[(start + row) * size + i]! * root[i * size + column]!;
          weighted[row * size + column] = sum;
        }
        for (let row = column; row < size; row++) {
          let sum = row === column ? 1 : 0;
          for (let i = row; i < size; i++) sum += root[i * size + row]! * weighted[i * size + column]!;
          factor[row * size + column] = sum;
        }
        let sum = 0;
        for (let i = column; i < size; i++) sum += root[i * size + column]! * pull[start + i]!;
        mean[column] = sum;
      }
      cholesky(factor, size);
      solveLower(factor, mean);
      for (let i = 0; i < size; i++) standard[i] = mean[i]! + coordinates[start + i]!;
      solveTransposed(factor, standard);
      let determinant = 1;
      for (let row = 0; row < size; row++) {
        let sum = 0;
        for (let i = 0; i <= row; i++) sum += root[row * size + i]! * standard[i]!;
        effects[start + row] = sum;
        logDensity -= 0.5 * standard[row]! * standard[row]!;
        determinant *= factor[row * size + row]!;
      }
      logDensity -= Math.log(determinant);
      start += size;
    }
    return logDensity;
  }

  backward(
    root: Float64Array,
    pull: Float64Array,
    coordinates: Float64Array,
    byEffect: Float64Array,
    byCoordinate: Float64Array,
    byRoot: Float64Array,
  ): void {
    const { size, vector, byPrecision } = this;
    let start = 0;
    for (const { weighted, factor, mean, standard } of this.levels) {
      for (let column = 0; column < size; column++) {
        let sum = -standard[column]!;
        for (let i = column; i < size; i++) {
          sum += root[i * size + column]! * byEffect[start + i]!;
          byRoot[i * size + column]! += byEffect[start + i]! * standard[column]!;
        }
        vector[column] = sum;
      }
      solveLower(factor, vector);
      // Twice the derivative by A is C⁻ᵀSC⁻¹, where S mirrors the lower triangle of Cᵀ times the derivative by C.
      for (let row = 0; row < size; row++) {
        byCoordinate[start + row] = vector[row]!;
        for (let column = 0; column <= row; column++) {
          const value = (mean[row]! + coordinates[start + row]!) * vector[column]! + vector[row]! * mean[column]!;
          byPrecision[row * size + column] = byPrecision[column * size + row] = row === column ? -value - 1 : -value;
        }
      }
      solveTransposed(factor, vector);
      for (let row = 0; row < size; row++) {
        let sum = 0;
        for (let i = 0; i <= row; i++) {
          sum += root[row * size + i]! * vector[i]!;
          byRoot[row * size + i]! += pull[start + row]! * vector[i]!;
        }
        byEffect[start + row] = sum;
      }
      for (let row = 0; row < size; row++) {
        // This row of HL C⁻ᵀSC⁻¹, as a column.
        for (let i = 0; i < size; i++) vector[i] = weighted[row * size + i]!;
        solveLower(factor, vector);
        for (let column = 0; column < size; column++) {
          let sum = 0;
          for (let i = 0; i < size; i++) sum += byPrecision[column * size + i]! * vector[i]!;
          mean[column] = sum;
        }
        solveTransposed(factor, mean);
        for (let i = 0; i <= row; i++) byRoot[row * size + i]! += mean[i]!;
      }
      start += size;
    }
  }
}
