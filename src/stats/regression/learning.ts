// Learns the kernel's hyperparameters, by gradient ascent on their log posterior with the Adam optimiser. Each step
// uses a sample of the observations, so its cost does not grow with their number.
import { groupBy, range } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import { dot, factorise, solveBackwards, solveForwards, zeros } from "./cholesky.ts";
import { Kernel, type Observation, type Point, VARIANCE_COUNT } from "./kernel.ts";

const SAMPLE_SIZE = 96;
const MAX_FROM_BLOCK = 14;
/** The prior variance of a block's offset. It is far above the variance of the values, which is about 1. */
const BLOCK_VARIANCE = 25;
const STEP_SIZE = 0.12;

/** Normal priors on the logarithms of the hyperparameters, each as its mean and its standard deviation. */
const PRIORS = { signal: [0.5, 1], roughness: [-4, 1.5], noise: [-2, 2], length: [Math.log(0.5), 0.5] };
/** Roughly how many axes are expected to matter. */
const RELEVANT_AXES = 2;

/** The gradient of the sample's log likelihood with respect to the kernel's hyperparameters. */
function likelihoodGradient(sample: Observation[], points: Point[], kernel: Kernel): Float64Array {
  const { length } = sample;
  const { weights, roughness, noise } = kernel;
  const smooth = zeros(length);
  const lower = zeros(length);
  for (const [i, observation] of sample.entries()) {
    for (let j = 0; j <= i; j++) {
      const { point, block } = sample[j];
      smooth[i][j] = kernel.covariance(points[observation.point], points[point]);
      lower[i][j] =
        smooth[i][j] +
        (observation.point === point ? roughness : 0) +
        (observation.block === block ? BLOCK_VARIANCE : 0);
    }
    lower[i][i] += noise;
  }
  factorise(lower);
  // With the covariance matrix K = L Lᵀ, `fitted` is K⁻¹ times the values, and `columns` are the columns of L⁻¹.
  const values = Float64Array.from(sample, ({ value }) => value);
  const fitted = solveBackwards(lower, solveForwards(lower, values));
  const columns = zeros(length);
  for (const [i, column] of columns.entries()) solveForwards(lower, column.fill(1, i, i + 1), i);

  const gradient = new Float64Array(VARIANCE_COUNT + 2 * weights.length);
  for (const [i, observation] of sample.entries()) {
    for (let j = 0; j <= i; j++) {
      // The derivative of the log likelihood with respect to the covariance of observations i and j.
      const derivative = (fitted[i] * fitted[j] - dot(columns[i], columns[j], length, i)) * (i === j ? 0.5 : 1);
      const smoothTerm = derivative * smooth[i][j];
      const a = points[observation.point];
      const b = points[sample[j].point];
      gradient[0] += smoothTerm;
      if (a === b) gradient[1] += derivative * roughness;
      if (i === j) gradient[2] += derivative * noise;
      for (let axis = 0; axis < a.length; axis++) {
        const dissimilarity = kernel.dissimilarity(axis, a[axis], b[axis]);
        const share = (smoothTerm * weights[axis] * dissimilarity) / (1 - weights[axis] * dissimilarity);
        gradient[VARIANCE_COUNT + 2 * axis] -= share * (1 - weights[axis]);
        gradient[VARIANCE_COUNT + 2 * axis + 1] += share * 2 * (1 - dissimilarity);
      }
    }
  }
  return gradient;
}

/** Samples whole blocks, or parts of large ones, since only differences within a block carry information. */
function sampleObservations(blocks: Observation[][], count: number, random: Random): Observation[] {
  if (count <= SAMPLE_SIZE) return blocks.flat();
  const perBlock = Math.max(MAX_FROM_BLOCK, Math.ceil(SAMPLE_SIZE / blocks.length));
  const sample: Observation[] = [];
  for (const block of random.shuffle(blocks)) {
    if (sample.length >= SAMPLE_SIZE) break;
    sample.push(...random.shuffle(block).slice(0, Math.min(perBlock, SAMPLE_SIZE - sample.length)));
  }
  return sample;
}

export class KernelLearner {
  /** For each hyperparameter, the mean and the standard deviation of its normal prior. */
  private readonly priors: number[][];
  private readonly hyperparameters: Float64Array;
  /** Adam's moving averages of the gradient and of its square. */
  private readonly momentum: Float64Array;
  private readonly squares: Float64Array;
  private steps = 0;

  constructor(
    axes: number,
    private readonly random: Random,
  ) {
    // The more axes there are, the less each is expected to matter.
    const axisPriors = [[Math.log(RELEVANT_AXES / Math.max(axes, RELEVANT_AXES)), 1.5], PRIORS.length];
    this.priors = [PRIORS.signal, PRIORS.roughness, PRIORS.noise, ...range(axes).flatMap(() => axisPriors)];
    this.hyperparameters = Float64Array.from(this.priors, ([centre]) => centre);
    this.momentum = new Float64Array(this.hyperparameters.length);
    this.squares = new Float64Array(this.hyperparameters.length);
  }

  /** Takes more steps from where the last call ended. The observed values should have a variance of about 1. */
  learn(observations: Observation[], points: Point[], steps: number): Kernel {
    const { hyperparameters, momentum, squares } = this;
    const blocks = [...groupBy(observations, ({ block }) => block).values()];
    for (let step = 0; step < steps && observations.length > 1; step++) {
      const sample = sampleObservations(blocks, observations.length, this.random);
      const gradient = likelihoodGradient(sample, points, new Kernel(hyperparameters));
      const share = sample.length / observations.length;
      this.steps++;
      for (const [at, [centre, deviation]] of this.priors.entries()) {
        const slope = gradient[at] - (Math.sqrt(share) * (hyperparameters[at] - centre)) / deviation ** 2;
        momentum[at] += 0.25 * (slope - momentum[at]);
        squares[at] += Math.max(0.05, 1 / this.steps) * (slope * slope - squares[at]);
        hyperparameters[at] +=
          (STEP_SIZE * Math.max(Math.sqrt(share), 0.3) * momentum[at]) / Math.sqrt(squares[at] + 1e-6);
      }
    }
    return new Kernel(hyperparameters);
  }
}
