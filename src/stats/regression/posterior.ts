// A Gaussian process, given its observations. It is written as a linear model over a few pivots among the points, so a
// fit takes O(observations · pivots²). What the pivots do not explain of a point counts as noise (Snelson and
// Ghahramani's FITC). The offset of each block is left free, by measuring from the block's means.
import { groupBy } from "../../core/lists.ts";
import type { Random } from "../../core/random.ts";
import { dot, factorise, type Rows, solveBackwards, solveForwards, zeros } from "./cholesky.ts";
import type { Kernel, Observation, Point } from "./kernel.ts";

const MOST_PIVOTS = 128;

/** Observations are added up in batches, since long rows multiply faster. */
const BATCH_SIZE = 512;

/** A function that the observations allow, up to a constant. */
export interface Surface {
  /** At one of the points, with its own roughness. */
  of(point: number): number;
  /** The smooth part, anywhere. It is quickest on points that differ from `base` along few axes. */
  around(base: Point): (point: Point) => number;
}

const normal = (random: Random): number =>
  Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());

export class Posterior {
  readonly pivots: number[] = [];
  readonly mean: Surface;
  /** For each point. */
  private readonly features: Rows;
  private readonly unexplained: Float64Array;
  /** For each axis, where the pivots are. */
  private readonly places: Rows;
  private readonly precision: Rows;
  private readonly pulls: Float64Array;

  /** `interest` says for each point how much it matters that the fit is close there. */
  constructor(
    readonly kernel: Kernel,
    private readonly points: Point[],
    observations: Observation[],
    interest: number[],
  ) {
    const size = Math.min(points.length, MOST_PIVOTS);
    this.features = zeros(points.length, size);
    this.unexplained = new Float64Array(points.length).fill(kernel.signal + kernel.roughness);
    while (this.pivots.length < size) this.addPivot(interest);
    this.places = Array.from(kernel.weights, (_, axis) =>
      Float64Array.from(this.pivots, (pivot) => points[pivot][axis]),
    );

    this.precision = zeros(size);
    this.pulls = new Float64Array(size);
    const repeats = new Float64Array(points.length);
    for (const { point } of observations) repeats[point]++;
    let [batch, rows] = [[] as Observation[][], 0];
    for (const block of groupBy(observations, (own) => own.block).values()) {
      batch.push(block);
      rows += block.length;
      if (rows < BATCH_SIZE) continue;
      this.addBlocks(batch, repeats);
      [batch, rows] = [[], 0];
    }
    this.addBlocks(batch, repeats);
    for (const [i, row] of this.precision.entries()) row[i]++;
    solveForwards(factorise(this.precision), this.pulls);
    this.mean = this.surfaceOf(this.pulls.slice());
  }

  draw(random: Random): Surface {
    return this.surfaceOf(this.pulls.map((pull) => pull + normal(random)));
  }

  /** One step of a Cholesky factorisation, at the point with most left to explain. */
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

  private addBlocks(blocks: Observation[][], repeats: Float64Array): void {
    const { features, precision, pulls } = this;
    const all = blocks.flat();
    const roots = Float64Array.from(
      all,
      ({ point }) => (this.kernel.noise + repeats[point] * this.unexplained[point]) ** -0.5,
    );
    const centred = (row: Float64Array): Float64Array => {
      for (let block = 0, first = 0; block < blocks.length; first += blocks[block++].length) {
        const end = first + blocks[block].length;
        let centre = 0;
        for (let at = first; at < end; at++) centre += roots[at] * roots[at] * row[at];
        centre /= dot(roots, roots, end, first);
        for (let at = first; at < end; at++) row[at] = roots[at] * (row[at] - centre);
      }
      return row;
    };
    const values = centred(Float64Array.from(all, ({ value }) => value));
    const columns = zeros(pulls.length, all.length);
    for (const [i, column] of columns.entries()) {
      for (let at = 0; at < all.length; at++) column[at] = features[all[at].point][i];
      pulls[i] += dot(centred(column), values);
      for (let j = 0; j <= i; j++) precision[i][j] += dot(column, columns[j]);
    }
  }

  private surfaceOf(pulls: Float64Array): Surface {
    const { features, pivots, points, kernel, places } = this;
    const slopes = solveBackwards(this.precision, pulls);
    const heights = solveBackwards(
      pivots.map((pivot) => features[pivot]),
      slopes.slice(),
    );
    const changed = new Float64Array(heights.length);
    return {
      of: (point) => dot(features[point], slopes),
      around(base) {
        const terms = heights.slice();
        for (let at = 0; at < terms.length; at++) terms[at] *= kernel.covariance(base, points[pivots[at]]);
        return (point) => {
          changed.set(terms);
          for (let axis = 0; axis < point.length; axis++)
            if (point[axis] !== base[axis]) kernel.move(changed, axis, places[axis], base[axis], point[axis]);
          let height = 0;
          for (let at = 0; at < changed.length; at++) height += changed[at];
          return height;
        };
      },
    };
  }
}
