import { scaleDensity } from "./densities.js";
import type { ModelPriors } from "./priors.js";

/**
 * One grouping's covariance as a function of unconstrained coordinates: one per standard deviation, then one per
 * partial correlation (through tanh).
 *
 * A standard deviation is `unit * sinh(x)`, sign and all. The posterior is symmetric in that sign, so the chain passes
 * smoothly through zero where a log would stretch it into a long tail ending at a wall.
 */
export class Covariance {
  readonly size: number;
  readonly sds: Float64Array;
  /** The lower triangular root of the covariance. */
  readonly root: Float64Array;
  /** The caller adds derivatives by `sds` and `root` to these between `forward` and `backward`. */
  readonly bySd: Float64Array;
  readonly byRoot: Float64Array;
  private readonly correlationRoot: Float64Array;

  constructor(
    private readonly priors: ModelPriors["groupings"][number],
    private readonly units: Float64Array,
    private readonly offset: number,
  ) {
    this.size = units.length;
    this.sds = new Float64Array(this.size);
    this.bySd = new Float64Array(this.size);
    this.root = new Float64Array(this.size ** 2);
    this.byRoot = new Float64Array(this.size ** 2);
    this.correlationRoot = new Float64Array(this.size ** 2);
  }

  /** Sets `sds` and `root`, and returns the log prior density of the coordinates. */
  forward(position: Float64Array): number {
    const { size, offset, root, correlationRoot } = this;
    let logDensity = 0;
    for (let row = 0, pair = offset + size; row < size; row++) {
      const sd = this.units[row]! * Math.sinh(position[offset + row]!);
      const prior = scaleDensity(this.priors.sds[row]!.prior, Math.abs(sd));
      logDensity += prior.value + Math.log(Math.cosh(position[offset + row]!));
      this.sds[row] = sd;
      this.bySd[row] = Math.sign(sd) * prior.derivative;
      let rest = 1;
      for (let column = 0; column < row; column++, pair++) {
        const stretch = Math.cosh(position[pair]!);
        correlationRoot[row * size + column] = rest * Math.tanh(position[pair]!);
        rest /= stretch;
        logDensity -= this.lkjPower(column) * Math.log(stretch);
      }
      correlationRoot[row * size + row] = rest;
      for (let at = row * size; at < (row + 1) * size; at++) {
        root[at] = sd * correlationRoot[at]!;
        this.byRoot[at] = 0;
      }
    }
    return logDensity;
  }

  /** Writes the derivatives by its coordinates. */
  backward(position: Float64Array, gradient: Float64Array): void {
    const { size, offset, root, byRoot } = this;
    for (let row = 0, pair = offset + size; row < size; row++) {
      const start = row * size;
      let bySd = this.bySd[row]!;
      for (let at = start; at <= start + row; at++) bySd += byRoot[at]! * this.correlationRoot[at]!;
      const x = position[offset + row]!;
      gradient[offset + row] = bySd * this.units[row]! * Math.cosh(x) + Math.tanh(x);
      let rest = this.sds[row]!;
      for (let column = 0; column < row; column++, pair++) {
        const stretch = Math.cosh(position[pair]!);
        let later = this.lkjPower(column);
        for (let at = start + column + 1; at <= start + row; at++) later += byRoot[at]! * root[at]!;
        gradient[pair] = (byRoot[start + column]! * rest) / (stretch * stretch) - Math.tanh(position[pair]!) * later;
        rest /= stretch;
      }
    }
  }

  /** The standard deviations, then the correlations row by row. */
  report(): number[] {
    const { size, sds, root } = this;
    const values = [...sds].map(Math.abs);
    for (let row = 0; row < size; row++) {
      for (let column = 0; column < row; column++) {
        let covariance = 0;
        for (let i = 0; i <= column; i++) covariance += root[row * size + i]! * root[column * size + i]!;
        values.push(covariance / (values[row]! * values[column]!));
      }
    }
    return values;
  }

  /** Under LKJ, a partial correlation's coordinate has density cosh(x) to minus this power. */
  private lkjPower(column: number): number {
    return 2 * this.priors.correlation!.prior.eta + this.size - 2 - column;
  }
}
