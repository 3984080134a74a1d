import { expect, test } from "vitest";
import { range } from "../../src/core/lists.ts";
import { createRandom } from "../../src/core/random.ts";
import { variance } from "../../src/stats/describe.ts";
import { factorise, solveBackwards, solveForwards } from "../../src/stats/regression/cholesky.ts";
import { Kernel } from "../../src/stats/regression/kernel.ts";
import { KernelLearner } from "../../src/stats/regression/learning.ts";
import { Posterior } from "../../src/stats/regression/posterior.ts";
import { noiseOf } from "../support/searches.ts";

const row = (...cells) => Float64Array.from(cells);

test("a Cholesky factor solves its system", () => {
  const lower = factorise([row(4, 0, 0), row(2, 10, 0), row(-2, 2, 27)]);
  expect(lower).toEqual([row(2, 0, 0), row(1, 3, 0), row(-1, 1, 5)]);
  expect(solveBackwards(lower, solveForwards(lower, row(2, 28, 83)))).toEqual(row(1, 2, 3));
});

test("two points in one block have the posterior of their difference", () => {
  // They are one length apart on an axis of weight 1/2, so their covariance is 3/4. With a roughness of 1/4, their
  // difference has the variance 2 · (5/4 − 3/4) = 1, and its measurement the variance 2 · 1/2.
  const kernel = new Kernel(row(0, Math.log(0.25), Math.log(0.5), 0, 0));
  const observations = [100, 106].map((value, point) => ({ point, block: 0, value }));
  const posterior = new Posterior(kernel, [row(0), row(1)], observations, [1, 1]);
  const [random, gapOn] = [createRandom(1), (surface) => surface.valueAt(1) - surface.valueAt(0)];
  expect(gapOn(posterior.mean)).toBeCloseTo(3);
  expect(variance(range(4000).map(() => gapOn(posterior.draw(random))))).toBeCloseTo(0.5, 1);
});

test("with more points than pivots, it learns a curve, the noise and the idle axis, whatever the blocks add", () => {
  const random = createRandom(1);
  const points = range(400).map(() => row(random.next(), random.next()));
  const observations = points.map(([x], point) => {
    const block = point % 20;
    return { point, block, value: Math.sin(6 * x) + 3 * noiseOf(block) + 0.2 * noiseOf(point, x) };
  });
  const kernel = new KernelLearner(2, random).learn(observations, points, 120);
  const heightAt = new Posterior(
    kernel,
    points,
    observations,
    points.map(() => 1),
  ).mean.smoothPartAround(row(0.5, 0.5));
  for (const x of [0.1, 0.3, 0.8])
    expect(heightAt(row(x, x)) - heightAt(row(0.5, 0.5))).toBeCloseTo(Math.sin(6 * x) - Math.sin(3), 0.5);
  expect(Math.sqrt(kernel.noise + kernel.roughness)).toBeCloseTo(0.2, 1);
  expect(kernel.weights[1]).toBeLessThan(kernel.weights[0] / 10);
});
