// usage: npm run bench:peers [-- PART...]
// With OTHER=path/to/cli.cjs, the parts large, own and modules compare with that build too.

import { thisMachine } from "../../src/core/machine.ts";
import { jobs, large, painter, rooks, startup, timings, tournament } from "./batches.ts";
import { coordinator } from "./coordinator.ts";
import { dialogues } from "./dialogues.ts";
import { flow, growth } from "./flow.ts";
import { chosenParts, DATA, requirePackages } from "./measure.ts";
import { modules } from "./modules.ts";
import { observing } from "./observing.ts";
import { remote } from "./remote.ts";
import { merge, slurm } from "./shards.ts";
import { failures, own, programs, stress } from "./solvers.ts";
import { worst } from "./worst-tables.ts";

const PROBES = {
  "g++": "command -v g++",
  "liblemon-dev": "echo '#include <lemon/preflow.h>' | g++ -E -x c++ -",
  time: "test -x /usr/bin/time",
  hyperfine: "command -v hyperfine",
  "redis-server": "command -v redis-server",
  slurmctld: "command -v slurmctld",
  slurmd: "command -v slurmd",
  "slurm-client": "command -v sbatch",
  munge: "command -v munged",
};

const PARTS: Record<string, [measure: () => unknown, ...packages: (keyof typeof PROBES)[]]> = {
  flow: [flow, "g++", "liblemon-dev"],
  growth: [growth],
  startup: [startup],
  coordinator: [coordinator],
  timings: [timings],
  programs: [programs, "g++", "hyperfine"],
  own: [own, "g++"],
  observing: [observing, "g++"],
  dialogues: [dialogues, "g++"],
  modules: [modules],
  failures: [failures, "g++", "time"],
  stress: [stress, "g++"],
  jobs: [jobs, "time"],
  remote: [remote, "redis-server", "time"],
  slurm: [slurm, "slurmctld", "slurmd", "slurm-client", "munge"],
  merge: [merge, "time"],
  tournament: [tournament, "time"],
  rooks: [rooks, "g++", "time"],
  painter: [painter, "g++", "time"],
  large: [large, "time"],
  worst: [worst, "g++", "liblemon-dev"],
};

const usual = Object.keys(PARTS).filter((name) => name !== "worst");
const chosen = chosenParts(Object.keys(PARTS), process.argv.slice(2), usual);

requirePackages(Object.fromEntries(chosen.flatMap((name) => PARTS[name].slice(1).map((need) => [need, PROBES[need]]))));
const { cores, cpu, os, node } = thisMachine();
console.log(`${cores} × ${cpu}, ${os}, Node ${node}; data in ${DATA}`);
for (const name of chosen) {
  console.log(`\n# ${name}`);
  await PARTS[name][0]();
}
