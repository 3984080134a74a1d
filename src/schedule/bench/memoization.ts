// Detects solvers that memoize their answers. Such a solver does no work in a repeat, so its repeats say nothing about
// its speed. Its times give it away: it is much quicker on an instance that it has seen than on a new instance.

import { randomUUID } from "node:crypto";
import { groupBy } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import type { ChunkSettings } from "../../engine/items.ts";
import { LONG_TASK_MS } from "../../engine/modules/messages.ts";
import { median } from "../../stats/describe.ts";
import type { Run } from "../run.ts";
import type { BenchTask, Step } from "./steps.ts";

/** A speed-up factor, and the time that it must save. Caches and branch prediction alone do not give a solver both. */
type Bound = [gain: number, savedMs: number];

const WARM_BOUNDS: Bound[] = [
  [3, 0.003],
  [1.3, 1],
];
/** The bounds for a first call that includes compiling or loading the program. */
const COLD_BOUNDS: Bound[] = [[5, 5]];

const FEWEST_FIRST_RUNS = 3;
const MOST_PROBED = 15;
const PROBE_MS = 200;
const WARM_UP_MS = 60;
const MOST_WARM_UP_CALLS = 1000;
const CALLS = 3;
const PROBES = 3;
const COLD_RUNS = 5;
const MEMOIZATION_WARNING =
  "is much quicker on an instance that it has seen, so every repeat of a module got a fresh process; solve each instance afresh to be timed warm";

/** The time of the first call on an instance, and of a later call. */
type Times = [first: number, again: number];

/** Whether the speed-up reaches one of the bounds on most instances. */
function isMuchQuickerAgain(times: Times[], bounds: Bound[]): boolean {
  const suspicious = times.filter(([first, again]) =>
    bounds.some(([gain, savedMs]) => first >= gain * again && first - again >= savedMs),
  );
  return 2 * suspicious.length > times.length;
}

/** For each variant, its tasks with one seed, so that no instance comes twice. */
const firstSeedOfEach = (tasks: BenchTask[]): BenchTask[][] =>
  [...groupBy(tasks, ({ variant }) => variant).values()].map((variantTasks) =>
    variantTasks.filter(({ seed }) => seed === variantTasks[0].seed),
  );

/** Whether the tasks' latest times are much shorter than those of the benchmark's first run. */
function beatsFirstRuns(tasks: BenchTask[]): boolean {
  const times = tasks.map(({ firstRunMs, solveMs }): Times => [firstRunMs, solveMs]);
  return tasks.length >= FEWEST_FIRST_RUNS && isMuchQuickerAgain(times, COLD_BOUNDS);
}

/** A probe's steps in a fresh process: a warm-up on one instance, then a few calls in a row on each of some others. */
function probeSteps(tasks: BenchTask[]): Step[] {
  // A long task gets a fresh process anyway, so it cannot memoize.
  const [warming, ...others] = tasks.filter(({ firstRunMs }) => firstRunMs < LONG_TASK_MS);
  const again = (task: BenchTask, count: number, round?: number): Step[] =>
    new Array(count).fill({ task, round, calls: 1 });
  if (others.length === 0) return warming ? again(warming, CALLS, 0) : [];
  const affordable = Math.ceil(PROBE_MS / median(others.map(({ firstRunMs }) => firstRunMs)));
  const stride = Math.ceil(others.length / Math.min(affordable, MOST_PROBED));
  return [
    ...again(warming, Math.min(Math.ceil(WARM_UP_MS / warming.solveMs), MOST_WARM_UP_CALLS)),
    ...others.flatMap((task, at) => (at % stride === 0 ? again(task, CALLS, 0) : [])),
  ];
}

/** Whether the times of a probe's steps show that the module memoizes. */
function showsMemoization(ran: [Step, Result][]): boolean {
  const probed = ran.flatMap(([{ round }, { solveMs = 0 }]) => (round === undefined ? [] : solveMs));
  const times: Times[] = [];
  for (let at = 0; at + CALLS <= probed.length; at += CALLS)
    times.push([probed[at], Math.min(...probed.slice(at + 1, at + CALLS))]);
  return isMuchQuickerAgain(times, probed.length < ran.length ? WARM_BOUNDS : COLD_BOUNDS);
}

export class MemoizationCheck {
  /** The modules that have been timed again in fresh processes, which is done only once for each. */
  private readonly retimed = new Set<number>();

  constructor(
    private readonly run: Run,
    private readonly runSteps: (steps: Step[], timing?: ChunkSettings["timing"]) => Promise<[Step, Result][]>,
  ) {}

  /** Whether some module memoizes. The speed-up must show in each of a few fresh processes, since one time is noisy. */
  async probeModules(tasks: BenchTask[]): Promise<boolean> {
    const { record, warnings } = this.run;
    let suspects = firstSeedOfEach(tasks.filter(({ variant }) => record.variants[variant].kind === "module")).map(
      probeSteps,
    );
    for (let probe = 0; probe < PROBES; probe++) {
      const generation = randomUUID();
      const probed = suspects;
      suspects = [];
      for (const steps of probed) {
        const ran = await this.runSteps(steps, { generation, lane: 0 });
        if (ran.length === steps.length && showsMemoization(ran)) suspects.push(steps);
      }
    }
    for (const [{ task }] of suspects) warnings.push(`${record.variantLabel(task.variant)} ${MEMOIZATION_WARNING}`);
    return suspects.length > 0;
  }

  /**
   * Call this after an epoch. It records the solvers that keep answers in a file: those outlast a fresh process, so
   * such a solver cannot be timed.
   */
  async noteAnswersInFiles(all: BenchTask[]): Promise<void> {
    const { variants, memoizingVariants } = this.run.record;
    for (const tasks of firstSeedOfEach(all)) {
      const [{ variant }] = tasks;
      if (variants[variant].kind === "builtin" || memoizingVariants.has(variant) || this.retimed.has(variant)) continue;
      let memoizes = beatsFirstRuns(tasks);
      if (memoizes && variants[variant].kind === "module") {
        // The module's first runs were cold, so it is compared with cold runs too.
        const ran = await this.runSteps(
          tasks.slice(0, COLD_RUNS).map((task) => ({ task, calls: 1, inFreshProcess: true })),
        );
        memoizes = beatsFirstRuns(ran.map(([{ task }, { solveMs = 0 }]) => ({ ...task, solveMs })));
        this.retimed.add(variant);
      }
      if (memoizes) this.run.append({ type: "remembers", variant });
    }
  }
}
