import type { GroupEvidence } from "./approximation.js";
import type { Covariance } from "./covariance.js";
import { createLevels, type Levels } from "./levels.js";
import { addScaled, dot, eigenvectors } from "./matrix.js";

/**
 * A combination of fixed effects that a grouping's effects can stand in for, as their mean can for the intercept.
 *
 * The fixed effects are shifted to cancel `loadings · effects`, which leaves the effects free to move together along
 * `loadings`: a long ridge. An auxiliary variable, drawn as N(loadings · effects, 1), takes that movement on itself.
 * Given it the levels are independent again, and since its density integrates to 1 the posterior is unchanged.
 */
type Ridge = {
  /** Its unit direction among the whitened fixed effects. */
  direction: Float64Array;
  loadings: Float64Array;
  centre: number;
  /** The auxiliary variable's variance is about 1 + x / (1 + limit * x), where x = growth · sds². */
  growth: Float64Array;
  limit: number;
  // Kept from `forward` for `backward`.
  spread: number;
  spreadByGrowth: number;
  gap: number;
};

/** A ridge is worth its cost if the effects can take over this share of the information in its direction. */
const RIDGE_SHARE = 0.3;

/** The coordinates of one grouping's effects. */
export class GroupTerm {
  readonly ridges: Ridge[];
  private readonly levels: Levels;
  private readonly pull: Float64Array;
  private readonly coordinates: Float64Array;
  private readonly effects: Float64Array;
  private readonly byCoordinate: Float64Array;

  /** Its effects sit at `offset`, in positions and among coefficients alike, and its ridges at `ridgeOffset`. */
  constructor(
    readonly covariance: Covariance,
    private readonly evidence: GroupEvidence,
    typicalSds: Float64Array,
    private readonly offset: number,
    private readonly ridgeOffset: number,
  ) {
    this.levels = createLevels(covariance.size, evidence.information);
    this.pull = new Float64Array(evidence.pull.length);
    this.coordinates = this.pull.slice();
    this.effects = this.pull.slice();
    this.byCoordinate = this.pull.slice();
    this.ridges = findRidges(this.levels, evidence, typicalSds);
  }

  /** Writes its `coefficients`, shifts the `whitened` fixed effects, and returns its part of the log density. */
  forward(position: Float64Array, coefficients: Float64Array, whitened: Float64Array): number {
    const { covariance, ridges, pull, coordinates, effects } = this;
    let logDensity = covariance.forward(position);
    pull.set(this.evidence.pull);
    for (let at = 0; at < ridges.length; at++) {
      const ridge = ridges[at]!;
      let growth = 0;
      for (let i = 0; i < covariance.size; i++) growth += ridge.growth[i]! * covariance.sds[i]! ** 2;
      const damping = 1 / (1 + ridge.limit * growth);
      ridge.spread = Math.sqrt(1 + growth * damping);
      ridge.spreadByGrowth = (damping * damping) / (2 * ridge.spread);
      ridge.gap = ridge.spread * position[this.ridgeOffset + at]!;
      addScaled(pull, ridge.gap, ridge.loadings);
    }
    for (let i = 0; i < coordinates.length; i++) coordinates[i] = position[this.offset + i]!;
    logDensity += this.levels.forward(covariance.root, pull, coordinates, effects);
    coefficients.set(effects, this.offset);
    for (const ridge of ridges) {
      const height = dot(ridge.loadings, effects) - ridge.centre;
      addScaled(whitened, -height, ridge.direction);
      ridge.gap -= height;
      logDensity += Math.log(ridge.spread) - 0.5 * ridge.gap * ridge.gap;
    }
    return logDensity;
  }

  /** After `forward`: turns derivatives by the coefficients and whitened fixed effects into its part of `gradient`. */
  backward(
    position: Float64Array,
    byCoefficient: Float64Array,
    byWhitened: Float64Array,
    gradient: Float64Array,
  ): void {
    const { covariance, ridges, effects: byEffect } = this;
    for (let i = 0; i < byEffect.length; i++) byEffect[i] = byCoefficient[this.offset + i]!;
    for (const ridge of ridges) addScaled(byEffect, ridge.gap - dot(ridge.direction, byWhitened), ridge.loadings);
    this.levels.backward(covariance.root, this.pull, this.coordinates, byEffect, this.byCoordinate, covariance.byRoot);
    gradient.set(this.byCoordinate, this.offset);
    for (let at = 0; at < ridges.length; at++) {
      const ridge = ridges[at]!;
      const byAuxiliary = dot(ridge.loadings, byEffect) - ridge.gap;
      gradient[this.ridgeOffset + at] = byAuxiliary * ridge.spread;
      const byGrowth = (byAuxiliary * position[this.ridgeOffset + at]! + 1 / ridge.spread) * ridge.spreadByGrowth;
      for (let i = 0; i < covariance.size; i++)
        covariance.bySd[i]! += 2 * byGrowth * ridge.growth[i]! * covariance.sds[i]!;
    }
    covariance.backward(position, gradient);
  }
}

function findRidges(levels: Levels, { shared, centre }: GroupEvidence, sds: Float64Array): Ridge[] {
  const size = sds.length;
  const zeros = new Float64Array(centre.length);
  // The effects' conditional covariance times a vector is their conditional mean with that vector as the pull.
  const timesCovariance = (vector: Float64Array, inflation: number): Float64Array => {
    const root = new Float64Array(size * size);
    for (const [i, sd] of sds.entries()) root[i * size + i] = inflation * sd;
    const product = zeros.slice();
    levels.forward(root, vector, zeros, product);
    return product;
  };
  const shares = shared.map((column) => {
    const product = timesCovariance(column, 1);
    return Float64Array.from(shared, (other) => dot(other, product));
  });
  return eigenvectors(shares).flatMap((direction) => {
    const loadings = zeros.slice();
    for (const [i, column] of shared.entries()) addScaled(loadings, direction[i]!, column);
    const share = dot(loadings, timesCovariance(loadings, 1));
    const fullShare = dot(loadings, timesCovariance(loadings, 1000));
    if (!(fullShare > RIDGE_SHARE)) return [];
    const squares = new Float64Array(size);
    for (let i = 0; i < loadings.length; i++) squares[i % size]! += loadings[i]! ** 2;
    // Chosen so that the variance is the exact 1 / (1 - share) at the typical sds and at very large ones.
    const scale =
      1 / Math.max(1 / share - 1 / fullShare, 1e-15) / sds.reduce((sum, sd, i) => sum + squares[i]! * sd * sd, 0);
    const growth = squares.map((square) => square * scale);
    const limit = Math.max(1 / fullShare - 1, 0);
    return { direction, loadings, centre: dot(loadings, centre), growth, limit, spread: 1, spreadByGrowth: 0, gap: 0 };
  });
}
