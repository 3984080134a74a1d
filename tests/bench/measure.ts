// Shared by the benchmarks: scratch data, compiled peers, and interleaved timing.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatDuration } from "../../src/core/units.ts";
import { table as documentTable } from "../../src/export/document/document.ts";
import { tableLines } from "../../src/export/render/terminal.ts";
import { median } from "../../src/stats/describe.ts";
import { CLI } from "../support/paths.ts";

/** Kept between benchmarks, since generating it takes minutes. */
export const DATA = join(tmpdir(), "solvepool-bench");
export const ROUNDS = 5;
/** The mix of the batch benchmarks. It stays fixed, so that their figures can be compared over time. */
export const BATCH_FAMILIES = ["open", "half", "ladder", "upsets", "tiers", "band"];

mkdirSync(DATA, { recursive: true });
// Where it is set, it adds about 100 ms to every start of Node.
delete process.env.NODE_EXTRA_CA_CERTS;

export function run(words: string[], { discard = false, allowed = [0] } = {}): string {
  const stdio = ["ignore", discard ? "ignore" : "pipe", "pipe"] as const;
  const done = spawnSync(words[0], words.slice(1), {
    cwd: DATA,
    encoding: "utf8",
    stdio: [...stdio],
    maxBuffer: 2 ** 30,
  });
  if (!allowed.includes(done.status ?? -1)) throw new Error(`${words.join(" ")} failed: ${done.error ?? done.stderr}`);
  return done.stdout;
}

export const solvepool = (...words: string[]): string[] => [process.execPath, CLI, ...words];

/** The command of another build, which then takes turns with this one. */
export const OTHER = process.env.OTHER && resolve(process.env.OTHER);

/** A side for this build, and one for the other where there is one. */
export function builds<Side>(sideOf: (cli: string[]) => Side): { solvepool: Side; other?: Side } {
  return { solvepool: sideOf(solvepool()), ...(OTHER && { other: sideOf([process.execPath, OTHER]) }) };
}

export function requirePackages(needs: Record<string, string>): void {
  const missing = Object.keys(needs).filter(
    (name) => spawnSync("sh", ["-c", needs[name]], { stdio: "ignore" }).status !== 0,
  );
  if (missing.length === 0) return;
  console.error(`This benchmark needs the Debian packages: ${missing.join(" ")}`);
  process.exit(2);
}

/** Those that are named, or else the usual ones. */
export function chosenParts(parts: string[], named: string[], usual = parts): string[] {
  const unknown = named.find((name) => !parts.includes(name));
  if (unknown) throw new Error(`there is no part ${unknown}; there are ${parts.join(", ")}`);
  return named.length > 0 ? named : usual;
}

const built = new Set<string>();

export const peerFile = (name: string): string => fileURLToPath(new URL(`peers/${name}`, import.meta.url));

export function peer(name: string): string {
  const source = peerFile(`${name}.cpp`);
  // Linked dynamically, a peer is half as fast on small files.
  if (!built.has(name)) run(["g++", "-O3", "-march=native", "-static", "-w", source, "-o", name]);
  built.add(name);
  return join(DATA, name);
}

/** A folder of generated instances, with a list of its files beside it. */
export function dataset(problem: string, n: number, count: number, families: string[]): string {
  const name = `${problem}-${families.length > 1 ? "mixed" : families[0]}-${n}x${count}`;
  if (existsSync(join(DATA, `${name}.list`))) return name;
  for (const [index, family] of families.entries()) {
    const share = Math.ceil((count - index) / families.length);
    run(
      solvepool("gen", problem, "--n", `${n}`, "--count", `${share}`, "--family", family, "--out", `${name}/${family}`),
    );
  }
  writeFileSync(join(DATA, `${name}.list`), run(["find", name, "-name", "*.in"]));
  run(["sync"]);
  return name;
}

/** Ten hard links to each of its files, since ten copies would not all stay in the system's cache. */
export function tenfold(folder: string): string {
  const name = `${folder}-tenfold`;
  if (existsSync(join(DATA, `${name}.list`))) return name;
  mkdirSync(join(DATA, freshOut(name)));
  for (let copy = 0; copy < 10; copy++) run(["cp", "-al", folder, `${name}/${copy}`]);
  writeFileSync(join(DATA, `${name}.list`), run(["find", name, "-name", "*.in"]));
  run(["sync"]);
  return name;
}

export function filesOf(name: string): string[] {
  return readFileSync(join(DATA, `${name}.list`), "utf8")
    .trim()
    .split("\n");
}

export function freshOut(name = "out"): string {
  rmSync(join(DATA, name), { recursive: true, force: true });
  return name;
}

export function timeMs(words: string[]): number {
  const start = performance.now();
  run(words, { discard: true });
  return performance.now() - start;
}

/** Each side's median. The sides take turns, so that a change in the machine's speed hits them all. */
export function interleaved<Side extends string>(
  sides: Record<Side, () => number>,
  rounds = ROUNDS,
): Record<Side, number> {
  const entries = Object.entries<() => number>(sides);
  const samples = Array.from({ length: rounds }, () => entries.map(([, measure]) => measure()));
  const medians = entries.map(([name], side) => [name, median(samples.map((round) => round[side]))]);
  return Object.fromEntries(medians);
}

export function target(what: string, value: number, bound: "at least" | "at most", limit: number, unit = "×"): void {
  const met = bound === "at least" ? value >= limit : value <= limit;
  console.log(
    `${met ? "met   " : "MISSED"} ${what}: ${Number(value.toPrecision(3))}${unit} (${bound} ${limit}${unit})`,
  );
  if (!met) process.exitCode = 1;
}

export const underXargs = (folder: string, ...words: string[]): number =>
  timeMs(["xargs", "-a", `${folder}.list`, "-P", `${availableParallelism()}`, ...words]);

/** A heading that starts with ">" makes its column one of numbers, which is aligned to the right. */
export function table<Row>(rows: Row[], columns: [heading: string, cell: (row: Row) => string][]): string[] {
  const specs = columns.map(([heading, cell]) => [
    heading.replace(/^>/, ""),
    heading[0] === ">" ? "value" : "text",
    cell,
  ]);
  return tableLines(documentTable(rows, specs), { width: 200, hasColour: false });
}

export function show(times: Record<string, number>): void {
  console.log(
    Object.entries(times)
      .map(([side, ms]) => `${side}: ${formatDuration(ms)}`)
      .join(", "),
  );
}
