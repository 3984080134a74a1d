import { readFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/core/lists.ts";
import { formatDuration } from "../../src/core/units.ts";
import { families } from "../../src/problems/tournament/generate.ts";
import { meanLog, median } from "../../src/stats/describe.ts";
import { LIBRARY } from "../support/paths.ts";
import { infeasibleSeason } from "../support/seasons.ts";
import { DATA, dataset, filesOf, interleaved, peer, run, table, target } from "./measure.ts";

function printTable(headings: string[], rows: string[][]): void {
  const columns = headings.map((heading, at) => [heading, (row) => row[at]]);
  console.log(table(rows, columns).join("\n"));
}

const { solve, check, generate, InfeasibleInstanceError } = await import(LIBRARY);

export const ALL_FAMILIES = Object.keys(families);

function solveIfFeasible(input: Uint8Array, solver: string): Uint8Array | undefined {
  try {
    return solve(input, { solver });
  } catch (error) {
    if (error instanceof InfeasibleInstanceError) return undefined;
    throw error;
  }
}

/** The median call, rotating through the instances as the peers do. */
export function medianMs(inputs: Uint8Array[], solver: string, rounds: number): number {
  const times = range(rounds).flatMap(() =>
    inputs.map((input) => {
      const start = performance.now();
      solveIfFeasible(input, solver);
      return performance.now() - start;
    }),
  );
  return median(times);
}

function warmAndVerify(inputs: Uint8Array[], solver: string): void {
  medianMs(inputs, solver, 5);
  for (const input of inputs) {
    const answer = solveIfFeasible(input, solver);
    if (answer && check(input, answer).verdict !== "AC") throw new Error(`${solver} gave a wrong answer`);
  }
}

export function fastestPeerMs(files: string[], rounds: number): number {
  const lines = run([peer("flow_peers"), `${rounds}`, ...files])
    .trim()
    .split("\n");
  return Math.min(...lines.map((line) => Number(line.split(" ")[1]))) / 1000;
}

function besidePeers(name: string, files: string[]) {
  const inputs = files.map((file) => readFileSync(join(DATA, file)));
  for (const solver of ["simd", "bitset"]) warmAndVerify(inputs, solver);
  return {
    name,
    ...interleaved({
      cpp: () => fastestPeerMs(files, 1),
      simd: () => {
        // Starting the peer forked this process, so each page now faults at its first write. That is not timed.
        medianMs(inputs, "simd", 40);
        return medianMs(inputs, "simd", 10);
      },
      bitset: () => medianMs(inputs, "bitset", 2),
    }),
  };
}

export function flow(): void {
  const measured = ALL_FAMILIES.map((family) =>
    besidePeers(family, filesOf(dataset("tournament", 100, 100, [family]))),
  );
  const rows = measured.map(({ name, cpp, simd, bitset }) => {
    return [
      name,
      ...[cpp, simd, bitset].map(formatDuration),
      ...[simd, bitset].map((ms) => `${(cpp / ms).toFixed(1)}×`),
    ];
  });
  printTable(["N = 100", ">best C++", ">simd", ">bitset", ">simd gain", ">bitset gain"], rows);
  const gains = (solver: "simd" | "bitset"): number[] => measured.map((row) => row.cpp / row[solver]);
  target("simd against the best C++, geometric mean", Math.exp(meanLog(gains("simd"))), "at least", 17);
  target("simd against the best C++, worst family", Math.min(...gains("simd")), "at least", 7);
  target("bitset against the best C++, geometric mean", Math.exp(meanLog(gains("bitset"))), "at least", 1);
}

export function growth(): void {
  const rows = [...ALL_FAMILIES, "infeasible"].map((name) => {
    const make = (n: number, seed: number): Uint8Array =>
      Buffer.from(
        name === "infeasible" ? infeasibleSeason(n, seed) : generate({ problem: "tournament", n, family: name, seed }),
      );
    const [small, large] = [range(100).map((seed) => make(100, seed)), range(5).map((seed) => make(1000, seed))];
    for (const inputs of [small, large]) warmAndVerify(inputs, "simd");
    const ms = interleaved({ small: () => medianMs(small, "simd", 5), large: () => medianMs(large, "simd", 2) });
    return [name, formatDuration(ms.small), formatDuration(ms.large), `${Math.round(ms.large / ms.small)}×`];
  });
  printTable(["simd", ">N = 100", ">N = 1,000", ">growth (the table: 100×)"], rows);
}
