// What it costs to observe files: the same command, beside itself on a system that refuses the observer.
import { mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { formatDuration } from "../../src/core/units.ts";
import { ROOT } from "../support/paths.ts";
import { DATA, dataset, freshOut, interleaved, run, solvepool, target } from "./measure.ts";

/** Linked with the C++ library, as most solvers are, which makes it open five files and take about 1 ms. */
const PROGRAM =
  "#include <iostream>\nint main() { std::string word; while (std::cin >> word) continue; std::cout << word; }";

export function observing(): void {
  const [home, program, refusing] = ["empty", "one_ms", "unobservable"].map((name) => join(DATA, name));
  mkdirSync(home, { recursive: true });
  run(["sh", "-c", 'printf "%s\\n" "$0" | g++ -O2 -x c++ - -o "$1"', PROGRAM, program]);
  run(["g++", "-x", "c", join(ROOT, "tests/fixtures/unobservable.c"), "-o", refusing]);
  const compare = (what: string, most: number, figureOf: (report) => number, ...words: string[]): void => {
    const side =
      (...before: string[]) =>
      () => {
        const command = solvepool(
          ...words,
          "--problem",
          "generic",
          "--cmd",
          program,
          "--json",
          "--out",
          join(DATA, freshOut()),
        );
        return figureOf(JSON.parse(run(["env", "-C", home, ...before, ...command])));
      };
    const ms = interleaved({ observed: side(), unobserved: side(refusing) });
    console.log(`${what}: observed ${formatDuration(ms.observed)}, unobserved ${formatDuration(ms.unobserved)}`);
    target(`${what}, observed against unobserved`, ms.observed / ms.unobserved, "at most", most);
  };
  const [many, few] = [4000, 4].map((count) => join(DATA, dataset("painter", 9, count, ["full"])));
  // Without the observer, the default is one job.
  const batch = ["run", many, "--no-answers", "--jobs", `${availableParallelism()}`];
  compare("a task of 1 ms", 1.1, ({ solvers }) => solvers[0].medianMs, ...batch);
  compare("a run of 4,000 such tasks", 1.1, ({ wallMs }) => wallMs, ...batch);
  // Nothing but the noise between two runs.
  compare("a repeat in bench", 1.02, ({ solvers }) => solvers[0].medianMs, "bench", few, "--repeat", "200");
}
