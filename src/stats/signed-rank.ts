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

/** Never below the true tail, and close to it far out, where it matters. */
function normalTail(z: number): number {
  return z <= 0 ? 1 : Math.min(Math.exp((-z * z) / 2) / (z * Math.sqrt(2 * Math.PI)), 1);
}

/** The chance that equals would differ at least this much in the positive direction. Zeros say nothing. */
export function signedRankChance(differences: number[]): number {
  const sorted = differences.filter((difference) => difference !== 0).sort((a, b) => Math.abs(a) - Math.abs(b));
  const ranks = doubledRanks(sorted.map(Math.abs));
  let [observed, total, squares] = [0, 0, 0];
  for (const [index, rank] of ranks.entries()) {
    if (sorted[index] > 0) observed += rank;
    total += rank;
    squares += rank * rank;
  }
  if (ranks.length <= MOST_COUNTED) return countedTail(ranks, observed);
  // Where all ranks are equal, the sum moves in steps of one rank.
  return normalTail((observed - total / 2 - ranks[0] / 2) / Math.sqrt(squares / 4));
}
