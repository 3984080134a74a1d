// A solver that remembers its answers does no work in a repeat, so its repeats say nothing of its speed. This finds
// one by its times: it is much quicker on an instance that it has seen than on a new one.
import { randomUUID } from "node:crypto";
import { groupBy } from "../../core/lists.ts";
import type { Result } from "../../core/result.ts";
import type { ChunkSettings } from "../../engine/items.ts";
import { LONG_TASK_MS } from "../../engine/modules/messages.ts";
import { median } from "../../stats/describe.ts";
import type { Run } from "../run.ts";
import type { BenchTask, Step } from "./steps.ts";

/** A gain, and the time that it must save. Caches and the branch predictor gain an honest solver less than each. */
type Bound = [gain: number, savedMs: number];

const WARM: Bound[] = [
  [3, 0.003],
  [1.3, 1],
];
/** Where a first call includes compiling, or loading the program. */
const COLD: Bound[] = [[5, 5]];

const FEWEST_FIRST_RUNS = 3;
const MOST_PROBED = 15;
const PROBE_MS = 200;
const WARM_UP_MS = 60;
const MOST_WARM_UP_CALLS = 1000;
const CALLS = 3;
const [PROBES, COLD_RUNS] = [3, 5];
const REMEMBERS =
  "is much quicker on an instance that it has seen, so every repeat of a module got a fresh process; solve each instance afresh to be timed warm";

/** An instance's first time, and a later one. */
type Times = [first: number, again: number];

/** Undefined where it is within the bounds on most instances. */
function gainIn(times: Times[], bounds: Bound[]): number | undefined {
  const gains = times.map(([first, again]) =>
    bounds.some(([gain, savedMs]) => first >= gain * again && first - again >= savedMs)
      ? first / Math.max(again, 1e-5)
      : 1,
  );
  return 2 * gains.filter((gain) => gain > 1).length > gains.length ? median(gains) : undefined;
}

/** For each variant, its tasks with one seed, so that no instance comes twice. */
const firstSeedOfEach = (tasks: BenchTask[]): BenchTask[][] =>
  [...groupBy(tasks, ({ variant }) => variant).values()].map((own) => own.filter(({ seed }) => seed === own[0].seed));

/** Of the latest times over those of the run that opened the benchmark. */
function gainOverFirstRuns(tasks: BenchTask[]): number | undefined {
  const times = tasks.map(({ openingMs, solveMs }): Times => [openingMs, solveMs]);
  return tasks.length >= FEWEST_FIRST_RUNS ? gainIn(times, COLD) : undefined;
}

/** For a fresh process: a module is warmed up on one instance, and then gets each of the others a few times in a row. */
function probeOf(tasks: BenchTask[]): Step[] {
  // A long task has a process of its own anyway.
  const [warming, ...others] = tasks.filter(({ openingMs }) => openingMs < LONG_TASK_MS);
  const again = (task: BenchTask, count: number, round?: number): Step[] =>
    new Array(count).fill({ task, round, calls: 1 });
  if (others.length === 0) return warming ? again(warming, CALLS, 0) : [];
  const affordable = Math.ceil(PROBE_MS / median(others.map(({ openingMs }) => openingMs)));
  const stride = Math.ceil(others.length / Math.min(affordable, MOST_PROBED));
  return [
    ...again(warming, Math.min(Math.ceil(WARM_UP_MS / warming.solveMs), MOST_WARM_UP_CALLS)),
    ...others.flatMap((task, at) => (at % stride === 0 ? again(task, CALLS, 0) : [])),
  ];
}

/** From the times of a probe's steps. */
function gainOfModule(ran: [Step, Result][]): number | undefined {
  const probed = ran.flatMap(([{ round }, { solveMs = 0 }]) => (round === undefined ? [] : solveMs));
  const times: Times[] = [];
  for (let at = 0; at + CALLS <= probed.length; at += CALLS)
    times.push([probed[at], Math.min(...probed.slice(at + 1, at + CALLS))]);
  return gainIn(times, probed.length < ran.length ? WARM : COLD);
}

export class Remembering {
  /** The modules that have been run cold again. */
  private readonly cleared = new Set<number>();

  constructor(
    private readonly run: Run,
    private readonly runSteps: (steps: Step[], timing?: ChunkSettings["timing"]) => Promise<[Step, Result][]>,
  ) {}

  /** Whether some module remembers. A gain must show in each of a few fresh processes, since a single time is noisy. */
  async probeModules(tasks: BenchTask[]): Promise<boolean> {
    const { record, warnings } = this.run;
    let suspects = firstSeedOfEach(tasks.filter(({ variant }) => record.variants[variant].kind === "module")).map(
      probeOf,
    );
    for (let probe = 0; probe < PROBES; probe++) {
      const [generation, probed] = [randomUUID(), suspects];
      suspects = [];
      for (const steps of probed) {
        const ran = await this.runSteps(steps, { generation, lane: 0 });
        if (ran.length === steps.length && gainOfModule(ran)) suspects.push(steps);
      }
    }
    for (const [{ task }] of suspects) warnings.push(`${record.labelOf(task.variant)} ${REMEMBERS}`);
    return suspects.length > 0;
  }

  /** After an epoch. Answers that are kept in a file outlast a fresh process, so nothing can time such a solver. */
  async noteAnswersInFiles(all: BenchTask[]): Promise<void> {
    const { variants, remembering } = this.run.record;
    for (const tasks of firstSeedOfEach(all)) {
      const [{ variant }] = tasks;
      if (variants[variant].kind === "builtin" || remembering.has(variant) || this.cleared.has(variant)) continue;
      let gain = gainOverFirstRuns(tasks);
      if (gain && variants[variant].kind === "module") {
        // A module's first runs were cold, and so must these be.
        const ran = await this.runSteps(tasks.slice(0, COLD_RUNS).map((task) => ({ task, calls: 1, isAlone: true })));
        gain = gainOverFirstRuns(ran.map(([{ task }, { solveMs = 0 }]) => ({ ...task, solveMs })));
        this.cleared.add(variant);
      }
      if (gain) this.run.append({ type: "remembers", variant });
    }
  }
}
