import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { median } from "../../src/stats/describe.ts";
import { LIBRARY, SAMPLES } from "../support/paths.ts";
import {
  BATCH_FAMILIES,
  builds,
  DATA,
  dataset,
  filesOf,
  freshOut,
  interleaved,
  peer,
  peerFile,
  run,
  show,
  solvepool,
  target,
  tenfold,
  timeMs,
  underXargs,
} from "./measure.ts";

const { solve } = await import(LIBRARY);

const BATCHES = {
  tournament: () => dataset("tournament", 100, 20_000, BATCH_FAMILIES),
  rooks: () => dataset("rooks", 1000, 2000, ["sparse", "random", "dense"]),
  painter: () => dataset("painter", 9, 100_000, ["random", "full", "stripes"]),
};

/** Times the whole command, and keeps its highest peak of memory. */
function batch(folder: string, flags: string[] = [], cli = solvepool()) {
  const side = {
    peakMb: 0,
    measure: (): number => {
      const ms = timeMs([
        "/usr/bin/time",
        "-f",
        "%M",
        "-o",
        "peak",
        ...cli,
        "run",
        folder,
        "--out",
        freshOut(),
        ...flags,
      ]);
      side.peakMb = Math.max(side.peakMb, Number(readFileSync(join(DATA, "peak"), "utf8")) / 1024);
      return ms;
    },
  };
  return side;
}

const readFloor = (folder: string) => () => timeMs([process.execPath, peerFile("read_floor.cjs"), `${folder}.list`]);

/** Of the last run. */
function medianOfColumn(name: string): number {
  return median(parse(readFileSync(join(DATA, "out/results.csv")), { columns: true }).map((row) => Number(row[name])));
}

/** Apart and last, since the disk is busy for a while afterwards. `cp` shows what making the files costs by itself. */
function withAnswers(folder: string): number {
  const settled = (measure: () => number) => () => {
    freshOut();
    timeMs(["sync"]);
    return measure();
  };
  const copy = () => timeMs(["cp", "-r", folder, "out"]);
  const ms = interleaved({ "cp -r": settled(copy), "with answers": settled(batch(folder).measure) });
  show(ms);
  settled(() => 0)();
  return ms["with answers"] / ms["cp -r"];
}

/** The whole checked run beside reading alone. */
function besideFloor(problem: string, folder: string, most: number, mostMb: number): void {
  const ours = batch(folder, ["--no-answers"]);
  const ms = interleaved({ reading: readFloor(folder), solvepool: ours.measure }, 9);
  show(ms);
  target(`${problem} against reading alone`, ms.solvepool / ms.reading, "at most", most);
  target(`${problem} peak memory`, ours.peakMb, "at most", mostMb, " MB");
}

function besideXargs(problem: string, folder: string, gain: number): void {
  const program = peer("contest_peer");
  const ms = interleaved({
    "C++": () => underXargs(folder, "-n", "1", program, problem),
    solvepool: batch(folder, ["--no-answers"]).measure,
  });
  show(ms);
  target(`${problem} against C++ under xargs`, ms["C++"] / ms.solvepool, "at least", gain);
}

export function tournament(): void {
  const folder = BATCHES.tournament();
  besideFloor("tournament", folder, 2.7, 121);
  const [solveMs, checkMs] = ["solve_ms", "check_ms"].map(medianOfColumn);
  show({ solve_ms: solveMs, check_ms: checkMs });
  target("the checker against the solver", checkMs / solveMs, "at most", 1);
  target("tournaments with their answers against cp -r", withAnswers(folder), "at most", 1.3);
}

/** Whether the times of a plain run describe the solver. */
export function timings(): void {
  for (const family of BATCH_FAMILIES) {
    const folder = dataset("tournament", 100, 300, [family]);
    const summaryOf = (...words: string[]) =>
      JSON.parse(run(solvepool(...words, folder, "--out", freshOut(), "--json"))).solvers[0];
    const spreads: number[] = [];
    const ms = interleaved({
      bench: () => summaryOf("bench", "--time", "1s").meanMs,
      run: () => {
        const { meanMs, medianMs, maxMs } = summaryOf("run");
        spreads.push(maxMs / medianMs);
        return meanMs;
      },
    });
    show(ms);
    target(`${family}: the slowest task against the median`, median(spreads), "at most", 5);
    target(`${family}: the mean's distance from bench's`, 100 * Math.abs(ms.run / ms.bench - 1), "at most", 25, "%");
  }
}

function libraryMs(inputs: Uint8Array[], options: object): number {
  return median(
    inputs.map((input) => {
      const start = performance.now();
      solve(input, options);
      return performance.now() - start;
    }),
  );
}

function rooksSolver(folder: string): void {
  for (const family of ["sparse", "random", "dense"]) {
    const files = filesOf(folder)
      .filter((file) => file.includes(family))
      .slice(0, 300);
    const inputs = files.slice(0, 100).map((file) => readFileSync(join(DATA, file)));
    const into = new Uint8Array(inputs[0].length);
    const ms = interleaved({
      "C++": () => Number(run([peer("rooks_peer"), "1", ...files]).split(" ")[1]) / 1000,
      solve_ms: () => {
        run(solvepool("run", ...files, "--no-answers", "--jobs", "1", "--out", freshOut()));
        return medianOfColumn("solve_ms");
      },
      library: () => libraryMs(inputs, {}),
      "library with into": () => libraryMs(inputs, { into }),
    });
    show(ms);
    target(`the rooks solver against C++, ${family}`, ms.solve_ms / ms["C++"], "at most", 1);
  }
}

export function rooks(): void {
  const folder = BATCHES.rooks();
  rooksSolver(folder);
  besideFloor("rooks", folder, 2.4, 93);
  besideXargs("rooks", folder, 3.5);
  withAnswers(folder);
}

/** The part of the wall time in which no thread has work. More cores cannot shorten it. */
function coordinatorShare(folder: string): number {
  const [node, ...words] = solvepool("run", folder, "--no-answers", "--out", freshOut());
  const ms = timeMs([node, "--require", peerFile("coordinator_alone.cjs"), ...words]);
  return 1 - Number(readFileSync(join(DATA, "threads-ms"), "utf8")) / ms;
}

export function painter(): void {
  const folder = BATCHES.painter();
  besideFloor("painter", folder, 2.2, 185);
  besideXargs("painter", folder, 15);
  const { share } = interleaved({ share: () => coordinatorShare(folder) });
  target("the coordinator alone", 100 * share, "at most", 25, "%");
  withAnswers(folder);
}

/** What one more instance costs, from each batch and one of ten times its size. */
export function large(): void {
  for (const [problem, make] of Object.entries(BATCHES)) {
    const folders = [make(), tenfold(make())];
    const runs = folders.map((folder) => builds((cli) => batch(folder, ["--no-answers"], cli)));
    const sides = folders.flatMap((folder, size) => [
      [`reading ${size}`, readFloor(folder)],
      ...Object.entries(runs[size]).map(([name, side]) => [`${name} ${size}`, side.measure]),
    ]);
    const ms = interleaved(Object.fromEntries(sides));
    const furtherUs = (side: string) => (1000 * (ms[`${side} 1`] - ms[`${side} 0`])) / (9 * filesOf(folders[0]).length);
    for (const side of ["reading", ...Object.keys(runs[1])]) {
      const peak = side in runs[1] ? `, ${Math.round(runs[1][side].peakMb)} MB` : "";
      console.log(
        `${problem}, ${side}: ${Math.round(ms[`${side} 1`])} ms, ${furtherUs(side).toPrecision(3)} µs for one more${peak}`,
      );
    }
    target(`ten times the ${problem} batch against one`, ms["solvepool 1"] / ms["solvepool 0"], "at most", 12);
    if (problem === "painter") target("peak memory for 1,000,000", runs[1].solvepool.peakMb, "at most", 554, " MB");
    if (!runs[1].other) continue;
    target("one more instance against the other build", furtherUs("solvepool") / furtherUs("other"), "at most", 1);
    target("peak memory against the other build", runs[1].solvepool.peakMb / runs[1].other.peakMb, "at most", 1);
  }
}

export function jobs(): void {
  const folder = dataset("tournament", 100, 2400, ["ladder", "upsets", "tiers"]);
  const withJobs = (count: string) => batch(folder, ["--solver", "dinic", "--no-answers", "--jobs", count]).measure;
  const ms = interleaved({ "--jobs 1": withJobs("1"), "--jobs 2": withJobs("2") });
  show(ms);
  target("two jobs against one", ms["--jobs 1"] / ms["--jobs 2"], "at least", 1.7);
}

export function startup(): void {
  const sample = join(SAMPLES, "tournament/1.in");
  const ms = interleaved(
    {
      "node -e 0": () => timeMs([process.execPath, "-e", "0"]),
      solve: () => timeMs(solvepool("solve", sample)),
      run: () => timeMs(solvepool("run", sample, "--out", freshOut())),
    },
    25,
  );
  show(ms);
  target("solve against node -e 0", ms.solve / ms["node -e 0"], "at most", 3);
  target("run on one file against node -e 0", ms.run / ms["node -e 0"], "at most", 3.8);
}
