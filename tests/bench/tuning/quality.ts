// What the settings that tune chooses cost, beside those of irace and Optuna.
import { range } from "../../../src/core/lists.ts";
import { formatValue } from "../../../src/export/document/format.ts";
import { median, variance } from "../../../src/stats/describe.ts";
import { table, target } from "../measure.ts";
import { openPeers } from "./peers.ts";
import { TARGETS, type Target, targetNamed, tuned } from "./targets.ts";

const SEEDS = range(5).map((at) => at + 1);
const [SMALL, ...BUDGETS] = [150, 300, 1000];

function ownCost(own: Target, budget: number, seed: number): number {
  // One job makes the search the same on any machine.
  const { best } = tuned(own, "--budget", `${budget}`, "--seed", `${seed}`, "--jobs", "1");
  return own.costOf(Object.entries(best?.params ?? {}).map((entry) => entry.join("=")));
}

const digits = (cost: number): string => formatValue(Number(cost.toPrecision(5)));

const spread = (costs: number[]): string =>
  costs.some(Number.isNaN)
    ? "refuses"
    : `${digits(median(costs))} (${digits(Math.min(...costs))} to ${digits(Math.max(...costs))})`;

/** Two standard errors of the ratio of two medians. */
function noiseOf(...sides: number[][]): number {
  const [own, other] = sides.map((costs) => (Math.PI / 2) * (variance(costs.map(Math.log)) / costs.length));
  return Number(Math.exp(2 * Math.sqrt(own + other)).toFixed(3));
}

export function quality(): void {
  const peers = openPeers();
  const rows = TARGETS.map(targetNamed).flatMap((own) =>
    [SMALL, ...BUDGETS].map((budget) => {
      const theirs = peers.map((peer) => SEEDS.map((seed) => peer.costOf(own, budget === SMALL ? 1000 : budget, seed)));
      const [better] = theirs.filter((costs) => !costs.some(Number.isNaN)).sort((a, b) => median(a) - median(b));
      const costs = SEEDS.map((seed) => ownCost(own, budget, seed));
      return { name: own.name, budget, costs, theirs, better, ratio: median(costs) / median(better) };
    }),
  );
  const lines = table(rows, [
    ["target", ({ name }) => name],
    [">budget", ({ budget }) => `${budget}`],
    ["solvepool", ({ costs }) => spread(costs)],
    ...peers.map(({ label }, at): [string, (row: (typeof rows)[0]) => string] => [
      label,
      ({ budget, theirs }) => (budget === SMALL ? "as at 1000" : spread(theirs[at])),
    ]),
    [">of the better", ({ ratio }) => ratio.toFixed(3)],
    [
      ">of their best search",
      ({ costs, theirs }) => (median(costs) / Math.min(...theirs.flat().filter(Boolean))).toFixed(3),
    ],
  ]);
  console.log(lines.join("\n"));
  for (const { name, budget, costs, better, ratio } of rows.filter((row) => row.budget !== SMALL))
    target(`${name} at ${budget} tasks, against the better peer`, ratio, "at most", noiseOf(costs, better));
}
