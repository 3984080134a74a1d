// The covariance function, or kernel, of the Gaussian process: how alike it expects the values at two points to be.
// Each axis contributes the factor 1 − weight · r² / (1 + r²), where r is the distance along that axis in units of its
// length scale. With small weights the axes' effects add up, and with large weights they interact.

export type Point = readonly number[];

/** The distance between values that have no order, such as those of a choice. It is far beyond any length scale. */
export const FAR_APART = 1000;

/**
 * One measurement. Observations of the same `block` share an unknown offset, and those of the same `point` are repeats.
 * `point` is an index into the list of points.
 */
export interface Observation {
  point: number;
  block: number;
  value: number;
}

/** How many variances begin the list of hyperparameters. Two entries for each axis follow them. */
export const VARIANCE_COUNT = 3;

export class Kernel {
  readonly weights: Float64Array;
  /** For each axis, one over the square of its length scale. */
  readonly steepness: Float64Array;
  /** The variance of the smooth part of the function. */
  readonly signal: number;
  /** The variance of the part of a point's value that it shares with no other point, known as the nugget. */
  readonly roughness: number;
  /** The variance of a single measurement. */
  readonly noise: number;

  /**
   * The hyperparameters are unconstrained: the logarithms of the three variances, and then for each axis the logit of
   * its weight and the logarithm of its length scale.
   */
  constructor(hyperparameters: Float64Array) {
    const axes = new Float64Array((hyperparameters.length - VARIANCE_COUNT) / 2);
    this.signal = Math.exp(hyperparameters[0]);
    this.roughness = Math.exp(hyperparameters[1]);
    this.noise = Math.exp(hyperparameters[2]) + 1e-5;
    this.weights = axes.map((_, axis) => 1 / (1 + Math.exp(-hyperparameters[VARIANCE_COUNT + 2 * axis])));
    this.steepness = axes.map((_, axis) => Math.exp(-2 * hyperparameters[VARIANCE_COUNT + 2 * axis + 1]));
  }

  /** r² / (1 + r²) along an axis: 0 for equal coordinates, and nearly 1 for distant ones. */
  dissimilarity(axis: number, a: number, b: number): number {
    const square = (a - b) * (a - b) * this.steepness[axis];
    return square / (1 + square);
  }

  /** The covariance of the smooth part at two points. */
  covariance(a: Point, b: Point): number {
    const { weights, steepness } = this;
    let product = this.signal;
    for (let axis = 0; axis < a.length; axis++) {
      const square = (a[axis] - b[axis]) * (a[axis] - b[axis]) * steepness[axis];
      product *= 1 - (weights[axis] * square) / (1 + square);
    }
    return product;
  }

  /**
   * Updates a point's covariances with other points when it moves along one axis, on which those lie at `coordinates`.
   */
  move(covariances: Float64Array, axis: number, coordinates: Float64Array, from: number, to: number): void {
    const kept = 1 - this.weights[axis];
    const steepness = this.steepness[axis];
    for (let at = 0; at < coordinates.length; at++) {
      const before = (from - coordinates[at]) * (from - coordinates[at]) * steepness;
      const after = (to - coordinates[at]) * (to - coordinates[at]) * steepness;
      covariances[at] *= ((1 + kept * after) * (1 + before)) / ((1 + after) * (1 + kept * before));
    }
  }
}
