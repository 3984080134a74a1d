// The posterior of a Gaussian process. It is approximated by a linear model over a few of the points, the pivots (or
// inducing points), so a fit takes O(observations · pivots²). The variance that the pivots leave unexplained at a point
// counts as noise, as in Snelson and Ghahramani's FITC. Each block's unknown offset is removed by measuring from the
// block's means.
import { groupBy } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import { dot, factorise, type Rows, solveBackwards, solveForwards, zeros } from "./cholesky.ts";
import type { Kernel, Observation, Point } from "./kernel.ts";

const MAX_PIVOTS = 128;

/** Observations are added in batches of about this many, since long rows multiply faster. */
const BATCH_SIZE = 512;

/** The posterior's mean, or a function drawn from the posterior. It is known only up to an added constant. */
export interface Surface {
  /** The value at the point with this index, including that point's roughness. */
  valueAt(point: number): number;
  /** Returns a function that gives the smooth part anywhere, fastest where few coordinates differ from `base`. */
  smoothPartAround(base: Point): (point: Point) => number;
}

/** Draws from the standard normal distribution, by the Box–Muller transform. */
const drawNormal = (random: Random): number =>
  Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

export class Posterior {
  readonly pivots: number[] = [];
  readonly mean: Surface;
  /** Each point's inputs to the linear model: its row of the partial Cholesky factor of the covariance matrix. */
  private readonly features: Rows;
  /** For each point, the variance that the pivots leave unexplained. */
  private readonly unexplained: Float64Array;
  /** For each axis, the pivots' coordinates. */
  private readonly pivotCoordinates: Rows;
  /**
   * The precision matrix of the linear model's coefficients. The constructor replaces it with its Cholesky factor L.
   */
  private readonly precision: Rows;
  /** The right-hand side of the normal equations. The constructor replaces it with L⁻¹ times itself. */
  private readonly rightSide: Float64Array;

  /** `interest` says for each point how much a close fit matters there, which guides the choice of pivots. */
  constructor(
    private readonly kernel: Kernel,
    private readonly points: Point[],
    observations: Observation[],
    interest: number[],
  ) {
    const size = Math.min(points.length, MAX_PIVOTS);
    this.features = zeros(points.length, size);
    this.unexplained = new Float64Array(points.length).fill(kernel.signal + kernel.roughness);
    while (this.pivots.length < size) this.addPivot(interest);
    this.pivotCoordinates = Array.from(kernel.weights, (_, axis) =>
      Float64Array.from(this.pivots, (pivot) => points[pivot][axis]),
    );

    this.precision = zeros(size);
    this.rightSide = new Float64Array(size);
    const repeats = new Float64Array(points.length);
    for (const { point } of observations) repeats[point]++;
    let batch: Observation[][] = [];
    let rows = 0;
    for (const block of groupBy(observations, (observation) => observation.block).values()) {
      batch.push(block);
      rows += block.length;
      if (rows < BATCH_SIZE) continue;
      this.addBlocks(batch, repeats);
      batch = [];
      rows = 0;
    }
    this.addBlocks(batch, repeats);
    // The coefficients have a standard normal prior.
    for (const [i, row] of this.precision.entries()) row[i]++;
    solveForwards(factorise(this.precision), this.rightSide);
    this.mean = this.buildSurface(this.rightSide.slice());
  }

  draw(random: Random): Surface {
    return this.buildSurface(this.rightSide.map((entry) => entry + drawNormal(random)));
  }

  /** Takes one step of a pivoted Cholesky factorisation, at the point with the most unexplained variance × interest. */
  private addPivot(interest: number[]): void {
    const { features, unexplained, points, kernel, pivots } = this;
    const column = pivots.length;
    let pivot = -1;
    for (let point = 0, most = -1; point < points.length; point++) {
      if (unexplained[point] === 0 || unexplained[point] * interest[point] <= most) continue;
      most = unexplained[point] * interest[point];
      pivot = point;
    }
    const deviation = Math.sqrt(unexplained[pivot]);
    pivots.push(pivot);
    unexplained[pivot] = 0;
    features[pivot][column] = deviation;
    for (let point = 0; point < points.length; point++) {
      if (unexplained[point] === 0) continue;
      const shared = kernel.covariance(points[point], points[pivot]) - dot(features[point], features[pivot], column);
      features[point][column] = shared / deviation;
      unexplained[point] = Math.max(unexplained[point] - (shared / deviation) ** 2, kernel.roughness);
    }
  }

  /** Adds whole blocks to the normal equations, with each observation weighted by the inverse of its variance. */
  private addBlocks(blocks: Observation[][], repeats: Float64Array): void {
    const { features, precision, rightSide } = this;
    const observations = blocks.flat();
    const rootWeights = Float64Array.from(
      observations,
      ({ point }) => (this.kernel.noise + repeats[point] * this.unexplained[point]) ** -0.5,
    );
    const centred = (row: Float64Array): Float64Array => {
      for (let block = 0, first = 0; block < blocks.length; first += blocks[block++].length) {
        const end = first + blocks[block].length;
        let centre = 0;
        for (let at = first; at < end; at++) centre += rootWeights[at] * rootWeights[at] * row[at];
        centre /= dot(rootWeights, rootWeights, end, first);
        for (let at = first; at < end; at++) row[at] = rootWeights[at] * (row[at] - centre);
      }
      return row;
    };
    const values = centred(Float64Array.from(observations, ({ value }) => value));
    const columns = zeros(rightSide.length, observations.length);
    for (const [i, column] of columns.entries()) {
      for (let at = 0; at < observations.length; at++) column[at] = features[observations[at].point][i];
      rightSide[i] += dot(centred(column), values);
      for (let j = 0; j <= i; j++) precision[i][j] += dot(column, columns[j]);
    }
  }

  private buildSurface(rightSide: Float64Array): Surface {
    const { features, pivots, points, kernel, pivotCoordinates } = this;
    const coefficients = solveBackwards(this.precision, rightSide);
    const pivotWeights = solveBackwards(
      pivots.map((pivot) => features[pivot]),
      coefficients.slice(),
    );
    const changed = new Float64Array(pivotWeights.length);
    return {
      valueAt: (point) => dot(features[point], coefficients),
      smoothPartAround(base) {
        const terms = pivotWeights.slice();
        for (let at = 0; at < terms.length; at++) terms[at] *= kernel.covariance(base, points[pivots[at]]);
        return (point) => {
          changed.set(terms);
          for (let axis = 0; axis < point.length; axis++)
            if (point[axis] !== base[axis]) kernel.move(changed, axis, pivotCoordinates[axis], base[axis], point[axis]);
          let height = 0;
          for (let at = 0; at < changed.length; at++) height += changed[at];
          return height;
        };
      },
    };
  }
}
