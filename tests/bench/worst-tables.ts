// Searches for the tables on which the flow solver gains least: it mutates a table, and keeps a change that lowers the gain.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { createRandom, type Random } from "../../src/core/random.ts";
import { formatDuration } from "../../src/core/units.ts";
import { LIBRARY } from "../support/paths.ts";
import { formatSeason, playSeason } from "../support/seasons.ts";
import { ALL_FAMILIES, fastestPeerMs, medianMs } from "./flow.ts";
import { DATA } from "./measure.ts";

const { generate, solve } = await import(LIBRARY);

const N = 100;
const STEPS = 1000;

/** A whole season, so that every mutant can be solved. Game [a][b] counts for a < b. */
type Games = { points: number; open: boolean }[][];

function gamesOf(instance: string): Games {
  const given = instance.split("\n").slice(1);
  const played = solve(instance).split("\n");
  return range(N).map((a) =>
    range(N).map((b) => ({ points: "LlwW".indexOf(played[a][b]), open: given[a][b] === "." })),
  );
}

/** Changes some of the games of a block, or of a band along the diagonal. */
function mutate(games: Games, random: Random): Games {
  const [top, side] = [random.int(-N / 2, N), random.int(-N / 2, N)];
  const [height, width] = range(2).map(() => (1.5 * N) ** random.next());
  const inBlock = (a: number, b: number) => a >= top && a < top + height && b >= side && b < side + width;
  const chosen = random.next() < 0.3 ? (a: number, b: number) => b - a <= width : inBlock;
  const share = Math.min(1, 2 * random.next() ** 2);
  const change = [{ open: true }, { open: false }, ...range(4).map((points) => ({ points }))][random.int(0, 5)];
  return games.map((row, a) =>
    row.map((game, b) => (chosen(a, b) && random.next() < share ? { ...game, ...change } : game)),
  );
}

function measure(games: Games, file: string) {
  const season = playSeason(
    N,
    0,
    (_, a, b) => games[a][b].points,
    (_, a, b) => games[a][b].open,
    false,
  );
  const input = Buffer.from(formatSeason(season));
  writeFileSync(join(DATA, file), input);
  const cpp = fastestPeerMs([file], 5);
  const simd = Math.min(...range(5).map(() => medianMs([input], "simd", 20)));
  return { games, cpp, simd, gain: cpp / simd };
}

export function worst(): void {
  for (const [seed, family] of ALL_FAMILIES.entries()) {
    const random = createRandom(seed);
    const file = `worst-${family}.in`;
    let lowest = measure(gamesOf(generate({ problem: "tournament", n: N, family })), file);
    for (let step = 0; step < STEPS; step++) {
      const mutant = measure(mutate(lowest.games, random), file);
      // Both are measured again, or one lucky time would end the search.
      if (mutant.gain < lowest.gain || step % 10 === 0) {
        const [before, after] = [lowest, mutant].map(({ games }) => measure(games, file));
        lowest = after.gain < before.gain ? after : before;
      }
    }
    const { cpp, simd, gain } = measure(lowest.games, file);
    console.log(`${file}: C++ ${formatDuration(cpp)}, simd ${formatDuration(simd)}, ${gain.toFixed(1)}×`);
  }
}
