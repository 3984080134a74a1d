import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SAMPLES } from "../support/paths.ts";
import { DATA, dataset, freshOut, interleaved, peer, show, solvepool, target, timeMs, underXargs } from "./measure.ts";

const painterFiles = (count: number): string => dataset("painter", 9, count, ["random", "full", "stripes"]);

/** Times the whole command, and keeps its highest peak of memory. */
function batch(folder: string, ...flags: string[]) {
  const side = {
    peakMb: 0,
    measure: (): number => {
      const ms = timeMs([
        "/usr/bin/time",
        "-f",
        "%M",
        "-o",
        "peak",
        ...solvepool("run", folder, "--out", freshOut(), ...flags),
      ]);
      side.peakMb = Math.max(side.peakMb, Number(readFileSync(join(DATA, "peak"), "utf8")) / 1024);
      return ms;
    },
  };
  return side;
}

function besideXargs(problem: string, folder: string, gain: number): void {
  const ours = batch(folder, "--no-answers");
  const program = peer("contest_peer");
  const ms = interleaved({
    cat: () => underXargs(folder, "-n", "1000", "cat"),
    "C++": () => underXargs(folder, "-n", "1", program, problem),
    solvepool: ours.measure,
  });
  // Apart and last, since the disk is busy for a while afterwards.
  show({ ...ms, ...interleaved({ "with answers": batch(folder).measure }, 3) });
  freshOut();
  timeMs(["sync"]);
  target(`${problem} against C++ under xargs`, ms["C++"] / ms.solvepool, "at least", gain);
  target(`${problem} peak memory`, ours.peakMb, "at most", 300, " MB");
}

export function rooks(): void {
  besideXargs("rooks", dataset("rooks", 1000, 2000, ["sparse", "random", "dense"]), 1.5);
}

export function painter(): void {
  besideXargs("painter", painterFiles(100_000), 15);
}

export function million(): void {
  const [small, large] = [100_000, 1_000_000].map((count) => batch(painterFiles(count), "--no-answers"));
  const ms = interleaved({ "100,000": small.measure, "1,000,000": large.measure });
  show(ms);
  target("1,000,000 painter files against 100,000", ms["1,000,000"] / ms["100,000"], "at most", 12);
  target("peak memory for 1,000,000", large.peakMb, "at most", 600, " MB");
}

export function jobs(): void {
  const folder = dataset("tournament", 100, 2400, ["ladder", "upsets", "tiers"]);
  const withJobs = (count: string) => batch(folder, "--solver", "dinic", "--no-answers", "--jobs", count).measure;
  const ms = interleaved({ "--jobs 1": withJobs("1"), "--jobs 2": withJobs("2") });
  show(ms);
  target("two jobs against one", ms["--jobs 1"] / ms["--jobs 2"], "at least", 1.7);
}

export function startup(): void {
  const solve = solvepool("solve", join(SAMPLES, "tournament/1.in"));
  const ms = interleaved({ "node -e 0": () => timeMs([process.execPath, "-e", "0"]), solve: () => timeMs(solve) }, 25);
  show(ms);
  target("solve against node -e 0", ms.solve / ms["node -e 0"], "at most", 3);
}
