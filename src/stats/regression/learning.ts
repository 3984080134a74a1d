// Learns a kernel from observations, by gradient ascent on its posterior with Adam. Each step looks at a sample of
// them, so its cost does not grow with their number.
import { groupBy, range } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import { dot, factorise, solveBackwards, solveForwards, zeros } from "./cholesky.ts";
import { Kernel, type Observation, type Point, VARIANCES } from "./kernel.ts";

const SAMPLE_SIZE = 96;
const MOST_FROM_BLOCK = 14;
/** Far more than that of the values, which is about 1. */
const BLOCK_VARIANCE = 25;
const STEP_SIZE = 0.12;

/** Of logarithms: the centre, and the deviation. */
const PRIORS = { signal: [0.5, 1], roughness: [-4, 1.5], noise: [-2, 2], length: [Math.log(0.5), 0.5] };
const LIKELY_TO_MATTER = 2;

/** Of the log likelihood, by each of the kernel's free values. */
function gradientOn(sample: Observation[], points: Point[], kernel: Kernel): Float64Array {
  const { length } = sample;
  const { weights, roughness, noise } = kernel;
  const [smooth, lower, columns] = [zeros(length), zeros(length), zeros(length)];
  for (const [i, own] of sample.entries()) {
    for (let j = 0; j <= i; j++) {
      const { point, block } = sample[j];
      smooth[i][j] = kernel.covariance(points[own.point], points[point]);
      lower[i][j] = smooth[i][j] + (own.point === point ? roughness : 0) + (own.block === block ? BLOCK_VARIANCE : 0);
    }
    lower[i][i] += noise;
  }
  factorise(lower);
  const fitted = solveBackwards(
    lower,
    solveForwards(
      lower,
      Float64Array.from(sample, ({ value }) => value),
    ),
  );
  for (const [i, column] of columns.entries()) solveForwards(lower, column.fill(1, i, i + 1), i);

  const gradient = new Float64Array(VARIANCES + 2 * weights.length);
  for (const [i, own] of sample.entries()) {
    for (let j = 0; j <= i; j++) {
      // How the likelihood changes with this one covariance.
      const pull = (fitted[i] * fitted[j] - dot(columns[i], columns[j], length, i)) * (i === j ? 0.5 : 1);
      const ofSmooth = pull * smooth[i][j];
      const a = points[own.point];
      const b = points[sample[j].point];
      gradient[0] += ofSmooth;
      if (a === b) gradient[1] += pull * roughness;
      if (i === j) gradient[2] += pull * noise;
      for (let axis = 0; axis < a.length; axis++) {
        const apart = kernel.apart(axis, a[axis], b[axis]);
        const share = (ofSmooth * weights[axis] * apart) / (1 - weights[axis] * apart);
        gradient[VARIANCES + 2 * axis] -= share * (1 - weights[axis]);
        gradient[VARIANCES + 2 * axis + 1] += share * 2 * (1 - apart);
      }
    }
  }
  return gradient;
}

/** Whole blocks, or parts of large ones, since only the differences within a block say anything. */
function sampleOf(blocks: Observation[][], count: number, random: Random): Observation[] {
  if (count <= SAMPLE_SIZE) return blocks.flat();
  const most = Math.max(MOST_FROM_BLOCK, Math.ceil(SAMPLE_SIZE / blocks.length));
  const sample: Observation[] = [];
  for (const block of random.shuffle(blocks)) {
    if (sample.length >= SAMPLE_SIZE) break;
    sample.push(...random.shuffle(block).slice(0, Math.min(most, SAMPLE_SIZE - sample.length)));
  }
  return sample;
}

export class KernelLearner {
  /** For each free value, the centre and the deviation of its normal prior. */
  private readonly priors: number[][];
  private readonly free: Float64Array;
  private readonly momentum: Float64Array;
  private readonly squares: Float64Array;
  private steps = 0;

  constructor(
    axes: number,
    private readonly random: Random,
  ) {
    // The more axes there are, the less each is expected to matter.
    const ofAxis = [[Math.log(LIKELY_TO_MATTER / Math.max(axes, LIKELY_TO_MATTER)), 1.5], PRIORS.length];
    this.priors = [PRIORS.signal, PRIORS.roughness, PRIORS.noise, ...range(axes).flatMap(() => ofAxis)];
    this.free = Float64Array.from(this.priors, ([centre]) => centre);
    this.momentum = new Float64Array(this.free.length);
    this.squares = new Float64Array(this.free.length);
  }

  /** Goes on from where the last call ended. The values should vary by about 1. */
  learn(observations: Observation[], points: Point[], steps: number): Kernel {
    const { free, momentum, squares } = this;
    const blocks = [...groupBy(observations, ({ block }) => block).values()];
    for (let step = 0; step < steps && observations.length > 1; step++) {
      const sample = sampleOf(blocks, observations.length, this.random);
      const gradient = gradientOn(sample, points, new Kernel(free));
      const share = sample.length / observations.length;
      this.steps++;
      for (const [at, [centre, deviation]] of this.priors.entries()) {
        const slope = gradient[at] - (Math.sqrt(share) * (free[at] - centre)) / deviation ** 2;
        momentum[at] += 0.25 * (slope - momentum[at]);
        squares[at] += Math.max(0.05, 1 / this.steps) * (slope * slope - squares[at]);
        free[at] += (STEP_SIZE * Math.max(Math.sqrt(share), 0.3) * momentum[at]) / Math.sqrt(squares[at] + 1e-6);
      }
    }
    return new Kernel(free);
  }
}
