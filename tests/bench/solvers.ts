// Users' solvers: how exactly programs are timed, and how quickly `stress` tries instances.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatDuration } from "../../src/core/units.ts";
import { ROOT } from "../support/paths.ts";
import { DATA, dataset, filesOf, freshOut, interleaved, peer, run, solvepool, target, timeMs } from "./measure.ts";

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
}
