// Users' solvers: how exactly programs are timed, and how quickly batches and `stress` run them.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { formatDuration } from "../../src/core/units.ts";
import { ROOT } from "../support/paths.ts";
import {
  builds,
  DATA,
  dataset,
  filesOf,
  freshOut,
  interleaved,
  peer,
  run,
  show,
  solvepool,
  target,
  timeMs,
  underXargs,
} from "./measure.ts";

export function programs(): void {
  const folder = dataset("painter", 9, 200, ["full"]);
  for (const command of [`${peer("contest_peer")} painter ${filesOf(folder)[0]}`, "sleep 0.01"]) {
    const ms = interleaved({
      hyperfine: () => {
        run(["hyperfine", "-N", "--runs", "200", "--export-json", "hyperfine.json", command]);
        return JSON.parse(readFileSync(join(DATA, "hyperfine.json"), "utf8")).results[0].median * 1000;
      },
      solvepool: () => {
        const flags = ["--problem", "generic", "--cmd", command, "--jobs", "1", "--no-answers", "--json"];
        return JSON.parse(run(solvepool("run", folder, "--out", freshOut(), ...flags))).solvers[0].medianMs;
      },
    });
    const name = command.replace(`${DATA}/`, "").split(" ")[0];
    console.log(`${name}: hyperfine ${formatDuration(ms.hyperfine)}, solvepool ${formatDuration(ms.solvepool)}`);
    target(`distance from hyperfine for ${name}`, Math.abs(ms.solvepool - ms.hyperfine), "at most", 0.5, " ms");
  }
}

const LOOPS = 1500;

export function stress(): void {
  const [tools, solver] = [peer("stress_peer"), peer("contest_peer")];
  const step = `${tools} gen $i > loop.in; ${solver} rooks < loop.in > loop.out; ${tools} check loop.in loop.out || exit 1`;
  writeFileSync(join(DATA, "loop.sh"), `for i in $(seq ${LOOPS}); do ${step}; done\n`);
  const module = join(ROOT, "tests/fixtures/rooks.mjs");
  const rate = interleaved({
    shell: () => (1000 * LOOPS) / timeMs(["sh", "loop.sh"]),
    solvepool: () => {
      const start = performance.now();
      const report = run(
        solvepool("stress", "--problem", "rooks", "--solver", module, "--max-n", "10", "--time", "10s", "--json"),
      );
      return (1000 * JSON.parse(report).tried[0].instances) / (performance.now() - start);
    },
  });
  console.log(`instances a second: shell loop ${Math.round(rate.shell)}, stress ${Math.round(rate.solvepool)}`);
  target("stress against a shell loop", rate.solvepool / rate.shell, "at least", 20);
  for (const cores of new Set([1, availableParallelism()])) stressWithPrograms(cores);
}

/** A generator, an oracle and a solver in C++. The shell has a loop on each core. */
function stressWithPrograms(cores: number): void {
  const [generator, solver] = [`${peer("stress_peer")} gen`, `${peer("contest_peer")} rooks`];
  const step = `${generator} $i > $1.in; ${solver} < $1.in > $1.ans; ${solver} < $1.in > $1.out; cmp -s $1.out $1.ans || exit 1`;
  writeFileSync(join(DATA, "three.sh"), `for i in $(seq ${LOOPS}); do ${step}; done\n`);
  const rate = interleaved({
    shell: () =>
      (1000 * LOOPS * cores) / timeMs(["sh", "-c", `seq -f loop%g ${cores} | xargs -P ${cores} -n 1 sh three.sh`]),
    solvepool: () => {
      const start = performance.now();
      const programs = ["--gen", `${generator} {seed}`, "--oracle", solver, "--cmd", solver];
      const report = run(solvepool("stress", ...programs, "--jobs", `${cores}`, "--time", "5s", "--json"));
      return (1000 * JSON.parse(report).tried[0].instances) / (performance.now() - start);
    },
  });
  console.log(
    `three programs on ${cores} cores: shell ${Math.round(rate.shell)}, stress ${Math.round(rate.solvepool)}`,
  );
  target(`stress --gen against a shell loop on each of ${cores} cores`, rate.solvepool / rate.shell, "at least", 1);
}

const RUN = ["--no-answers", "--quiet"];

function programBesideXargs(problem: string, folder: string, most: number): void {
  const program = peer("contest_peer");
  const ms = interleaved({
    xargs: () => underXargs(folder, "-n", "1", program, problem),
    solvepool: () =>
      timeMs(
        solvepool("run", folder, "--problem", problem, "--cmd", `${program} ${problem}`, "--out", freshOut(), ...RUN),
      ),
  });
  show(ms);
  target(`a program on ${problem} files against xargs`, ms.solvepool / ms.xargs, "at most", most);
}

/** Whole batches, with limits and checking. */
export function own(): void {
  const painter = dataset("painter", 9, 5000, ["random", "full", "stripes"]);
  programBesideXargs("painter", painter, 1.3);
  programBesideXargs("rooks", dataset("rooks", 1000, 1000, ["sparse", "random", "dense"]), 1.8);

  const checker = peer("contest_peer");
  const checked = interleaved({
    xargs: () => underXargs(painter, "-n", "1", checker, "painter"),
    // It solves the instance that it is given first, and accepts by exiting with 0.
    solvepool: () =>
      timeMs(solvepool("run", painter, "--checker", `testlib:${checker} painter`, "--out", freshOut(), ...RUN)),
  });
  show(checked);
  target("an outside checker against xargs", checked.solvepool / checked.xargs, "at most", 1.5);

  const boards = dataset("rooks", 10, 50_000, ["sparse", "random", "dense"]);
  copyFileSync(join(ROOT, "tests/fixtures/rooks.mjs"), join(DATA, "rooks.ts"));
  const runWith =
    (solver: string, cli = solvepool()) =>
    () =>
      timeMs([...cli, "run", boards, "--solver", solver, "--out", freshOut(), ...RUN]);
  const ms = interleaved({ "built-in": runWith("default"), ...builds((cli) => runWith("rooks.ts", cli)) });
  show(ms);
  target("a TypeScript module against the built-in", ms.solvepool / ms["built-in"], "at most", 1.6);
  if (ms.other) target("that module against the other build", ms.solvepool / ms.other, "at most", 1.1);
}

export function failures(): void {
  const folder = dataset("painter", 9, 100_000, ["random", "full", "stripes"]);
  const words = solvepool(
    "run",
    folder,
    "--problem",
    "painter",
    "--cmd",
    peer("noisy_failure"),
    "--out",
    freshOut(),
    ...RUN,
  );
  run(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak", ...words], { allowed: [1], discard: true });
  freshOut();
  target(
    "peak memory over 100,000 failures",
    Number(readFileSync(join(DATA, "peak"), "utf8")) / 1024,
    "at most",
    400,
    " MB",
  );
}
