// Tournament instances outside the built-in families.
import { range } from "../../src/core/lists.ts";
import { createRandom, type Random } from "../../src/core/random.ts";

type Rule<T> = (random: Random, a: number, b: number, n: number) => T;

export function playSeason(n: number, seed: number, points: Rule<number>, isOpen: Rule<boolean>, shuffled = true) {
  const random = createRandom(seed);
  const team = shuffled ? random.shuffle(range(n)) : range(n);
  const table = range(n).map(() => new Array(n).fill("#"));
  const totals = new Array(n).fill(0);
  for (let a = 0; a < n; a++) {
    for (let b = a + 1; b < n; b++) {
      const taken = points(random, a, b, n);
      const open = isOpen(random, a, b, n);
      table[team[a]][team[b]] = open ? "." : "LlwW"[taken];
      table[team[b]][team[a]] = open ? "." : "WwlL"[taken];
      totals[team[a]] += taken;
      totals[team[b]] += 3 - taken;
    }
  }
  return { rows: table.map((row) => row.join("")), totals };
}

export function formatSeason({ rows, totals }: { rows: string[]; totals: number[] }): string {
  return `${rows.length}\n${rows.join("\n")}\n${totals.join(" ")}\n`;
}

/** Plausible totals, but the weakest tier cannot get rid of its points. */
export function infeasibleSeason(n: number, seed: number): string {
  const inTiers: Rule<number> = (random, a, b) => (a < n / 2 === b < n / 2 ? random.int(0, 3) : 3);
  const { rows, totals } = playSeason(n, seed, inTiers, () => true);
  const ranked = range(n).sort((a, b) => totals[a] - totals[b]);
  totals[ranked[Math.floor(n / 4)]]--;
  totals[ranked[Math.floor((3 * n) / 4)]]++;
  return formatSeason({ rows, totals });
}
