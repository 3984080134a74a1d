// How alike a Gaussian process takes two points to be. Each axis gives a factor, 1 − weight · r² / (1 + r²), where r is
// the distance along it in units of its length. With small weights the axes' effects add up, and with large ones they
// interact. Values that have no order, such as those of a choice, lie FAR apart.

export type Point = readonly number[];

export const FAR = 1000;

/** One measurement. Those of a block share an unknown offset. Equal `point`s are repeats of each other. */
export interface Observation {
  point: number;
  block: number;
  value: number;
}

/** Before the two for each axis. */
export const VARIANCES = 3;

export class Kernel {
  readonly weights: Float64Array;
  /** One over the square of each axis's length. */
  readonly steepness: Float64Array;
  /** The variances of the smooth part, of what is a point's own, and of one measurement. */
  readonly signal: number;
  readonly roughness: number;
  readonly noise: number;

  /** `free` can take any values: the logarithms of the variances, and for each axis its weight's logit and its log length. */
  constructor(free: Float64Array) {
    const axes = new Float64Array((free.length - VARIANCES) / 2);
    this.signal = Math.exp(free[0]);
    this.roughness = Math.exp(free[1]);
    this.noise = Math.exp(free[2]) + 1e-5;
    this.weights = axes.map((_, axis) => 1 / (1 + Math.exp(-free[VARIANCES + 2 * axis])));
    this.steepness = axes.map((_, axis) => Math.exp(-2 * free[VARIANCES + 2 * axis + 1]));
  }

  /** From 0 for the same place to 1 for a far one. */
  apart(axis: number, a: number, b: number): number {
    const square = (a - b) * (a - b) * this.steepness[axis];
    return square / (1 + square);
  }

  /** Of the smooth part. */
  covariance(a: Point, b: Point): number {
    const { weights, steepness } = this;
    let product = this.signal;
    for (let axis = 0; axis < a.length; axis++) {
      const square = (a[axis] - b[axis]) * (a[axis] - b[axis]) * steepness[axis];
      product *= 1 - (weights[axis] * square) / (1 + square);
    }
    return product;
  }

  /** Updates a point's covariances with others, which lie at `places` on the axis along which it moves. */
  move(covariances: Float64Array, axis: number, places: Float64Array, from: number, to: number): void {
    const kept = 1 - this.weights[axis];
    const steepness = this.steepness[axis];
    for (let at = 0; at < places.length; at++) {
      const before = (from - places[at]) * (from - places[at]) * steepness;
      const after = (to - places[at]) * (to - places[at]) * steepness;
      covariances[at] *= ((1 + kept * after) * (1 + before)) / ((1 + after) * (1 + kept * before));
    }
  }
}
