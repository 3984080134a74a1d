// Wilcoxon's signed-rank test. It assumes only that, between equals, each difference is as likely to have either sign.

/** Up to here the chance is counted exactly. Beyond, the normal curve errs on the safe side in its tails. */
const MOST_COUNTED = 60;

/** Twice the rank of each value among them, where equal values share their mean rank. */
function doubledRanks(ascending: number[]): number[] {
  const ranks: number[] = [];
  for (let first = 0, end = 0; first < ascending.length; first = end) {
    while (end < ascending.length && ascending[end] === ascending[first]) end++;
    while (ranks.length < end) ranks.push(first + end + 1);
  }
  return ranks;
}

/** The chance that a random subset of the ranks adds up to at least `observed`. */
function countedTail(ranks: number[], observed: number): number {
  const chances = new Float64Array(ranks.length * (ranks.length + 1) + 1);
  chances[0] = 1;
  let reach = 0;
  for (const rank of ranks) {
    reach += rank;
    for (let total = reach; total >= 0; total--)
      chances[total] = (chances[total] + (total >= rank ? chances[total - rank] : 0)) / 2;
  }
  return chances.subarray(observed).reduce((tail, chance) => tail + chance, 0);
}

const SLICES = 400;

/** The chance of a standard normal value above z, by Craig's integral, which keeps its digits far out. */
function normalTail(z: number): number {
  let total = 0;
  for (let slice = 0.5; slice < SLICES; slice++)
    total += Math.exp((-z * z) / (2 * Math.sin((slice / SLICES) * (Math.PI / 2)) ** 2));
  return z < 0 ? 1 - total / (2 * SLICES) : total / (2 * SLICES);
}

/** `tail` gives the chance of at least that sum of ranks. Zeros say nothing. */
function rankSums(differences: number[]): { positive: number; negative: number; tail(observed: number): number } {
  const sorted = differences.filter((difference) => difference !== 0).sort((a, b) => Math.abs(a) - Math.abs(b));
  const ranks = doubledRanks(sorted.map(Math.abs));
  let [positive, total, squares] = [0, 0, 0];
  for (const [index, rank] of ranks.entries()) {
    if (sorted[index] > 0) positive += rank;
    total += rank;
    squares += rank * rank;
  }
  // Where all ranks are equal, the sum moves in steps of one rank.
  const tail = (observed: number): number =>
    ranks.length <= MOST_COUNTED
      ? countedTail(ranks, observed)
      : normalTail((observed - total / 2 - ranks[0] / 2) / Math.sqrt(squares / 4));
  return { positive, negative: total - positive, tail };
}

/** The chance that equals would differ at least this much in the positive direction. */
export function signedRankChance(differences: number[]): number {
  const { positive, tail } = rankSums(differences);
  return tail(positive);
}

/** Likewise in either direction. */
export function twoSidedChance(differences: number[]): number {
  const { positive, negative, tail } = rankSums(differences);
  return Math.min(2 * tail(Math.max(positive, negative)), 1);
}
