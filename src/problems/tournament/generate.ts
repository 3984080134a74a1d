// The families of generated tables, which README.md lists. Each plays a whole season and then reopens some games, so
// its instances are solvable.
import { DOT, NEWLINE } from "../../core/bytes.ts";
import { range } from "../../core/lists.ts";
import type { Family } from "../../core/problem.ts";
import type { Random } from "../../core/random.ts";

/** Decides something about the game between two ranks. Rank 0 is the strongest, so `stronger` < `weaker`. */
type Rule<T> = (random: Random, stronger: number, weaker: number, n: number) => T;

const [HASH, ...RESULTS] = Buffer.from("#LlwW");

function seasonFamily(strongerTakes: Rule<number>, isOpen: Rule<boolean>, { shuffled = true } = {}): Family {
  return (n, random) => {
    const teamAtRank = shuffled ? random.shuffle(range(n)) : range(n);
    const table = Buffer.alloc(n * (n + 1), NEWLINE);
    const totals = new Int32Array(n);
    const record = (team: number, opponent: number, points: number, open: boolean): void => {
      table[team * (n + 1) + opponent] = open ? DOT : RESULTS[points];
      totals[team] += points;
    };
    for (let stronger = 0; stronger < n; stronger++) {
      table[teamAtRank[stronger] * (n + 2)] = HASH;
      for (let weaker = stronger + 1; weaker < n; weaker++) {
        const points = strongerTakes(random, stronger, weaker, n);
        const open = isOpen(random, stronger, weaker, n);
        record(teamAtRank[stronger], teamAtRank[weaker], points, open);
        record(teamAtRank[weaker], teamAtRank[stronger], 3 - points, open);
      }
    }
    return Buffer.concat([Buffer.from(`${n}\n`), table, Buffer.from(`${totals.join(" ")}\n`)]);
  };
}

const anyResult = (random: Random): number => random.int(0, 3);
const cleanWin = (): number => 3;
const winWithUpsets = (upsets: number) => (random: Random) => (random.next() < upsets ? anyResult(random) : 3);
const always = (): boolean => true;
const tier = (rank: number): number => Math.floor(rank / 10);

export const families: Record<string, Family> = {
  open: seasonFamily(anyResult, always),
  half: seasonFamily(anyResult, (random) => random.next() < 0.5),
  ladder: seasonFamily(cleanWin, always),
  upsets: seasonFamily(winWithUpsets(0.03), always),
  tiers: seasonFamily(
    (random, stronger, weaker) => (tier(stronger) === tier(weaker) ? anyResult(random) : 3),
    (random) => random.next() < 0.9,
  ),
  band: seasonFamily(cleanWin, (_random, stronger, weaker) => weaker - stronger <= 3),
  sparse: seasonFamily(anyResult, (random, _stronger, _weaker, n) => random.next() < 4 / n),
  conferences: seasonFamily(winWithUpsets(0.1), (_random, stronger, weaker) => (stronger + weaker) % 2 === 1),
  ring: seasonFamily(
    () => 2,
    (_random, stronger, weaker, n) => weaker - stronger <= 2 || weaker - stronger >= n - 2,
  ),
  standings: seasonFamily(
    winWithUpsets(0.01),
    (random, stronger, weaker) => random.next() < 0.03 || weaker - stronger <= 3,
    {
      shuffled: false,
    },
  ),
};
