// The schedules that fill a run folder. Each gets the journal, `--resume`, remote workers and the reports.

import { everyTask } from "./every-task.ts";
import type { Schedule } from "./run.ts";

export const SCHEDULES = {
  run: { name: "run", follow: everyTask },
  bench: { name: "bench", repeats: true, follow: async (run) => (await import("./bench/epochs.ts")).timedEpochs(run) },
  tune: { name: "tune", follow: async (run) => (await import("./tune/tune.ts")).searchAndTest(run) },
} satisfies Record<string, Schedule>;
