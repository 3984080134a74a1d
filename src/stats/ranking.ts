// Puts solvers in order, with the totals that a ranking shows. Whether the order is sure is for contrasts to say.

import { range, sum } from "../core/lists.ts";
import type { Direction } from "../core/verdict.ts";

/** A solver's tasks, added up for each instance: there is one for each seed. */
export class Tally {
  readonly tasks: Uint32Array;
  readonly solved: Uint32Array;
  /** Over the solved tasks that have a value of the objective. */
  readonly valued: Uint32Array;
  readonly values: Float64Array;
  readonly ratios: Float64Array;
  /** Over those that have a gap to a best known value. */
  readonly gapped: Uint32Array;
  readonly gaps: Float64Array;
  /** Over the tasks that are solved or the solver's fault. */
  readonly timed: Uint32Array;
  readonly par2Ms: Float64Array;
  /** Of ln(1 + time / shift). */
  readonly shiftedLogs: Float64Array;
  wrong = 0;

  constructor(instances: number) {
    [this.tasks, this.solved, this.valued, this.gapped, this.timed] = range(5).map(() => new Uint32Array(instances));
    [this.values, this.ratios, this.gaps, this.par2Ms, this.shiftedLogs] = range(5).map(
      () => new Float64Array(instances),
    );
  }
}

const COLUMNS = [
  "tasks",
  "solved",
  "valued",
  "values",
  "ratios",
  "timed",
  "par2Ms",
  "shiftedLogs",
  "gapped",
  "gaps",
] as const;

export interface Standing {
  rank: number | null;
  tasks: number;
  solved: number;
  onlySolver: number | null;
  par2Ms: number | null;
  mean: number | null;
  relative: number | null;
  bestOn: number | null;
  /** The shifted geometric mean of the times that PAR-2 counts. */
  sgmMs: number | null;
  /** With best known values: the mean gap of the solved tasks. */
  gapPct?: number | null;
}

export interface Contest {
  /** Missing where time decides. */
  direction?: Direction;
  shiftMs: number;
  hasGaps?: boolean;
  /** A benchmark's speed-ups over one baseline, which decide between solvers that solved as many. */
  speedups?: (number | null)[];
}

export const isBetter = (a: number, b: number, direction: Direction): boolean => (direction === "min" ? a < b : a > b);

/** From 0 to 1. Two negative values compare by size, and there is no ratio across zero or with it. */
export function ratioToBest(value: number, best: number): number {
  if (value === best) return 1;
  if (Math.sign(value) !== Math.sign(best)) return 0;
  return Math.min(value / best, best / value);
}

const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);

/** Sums in another order can differ in their last bits. */
const rounded = (value: number): number => Number(value.toPrecision(13));

/** One value has no such error, nor has a sum of integers, in whose last digits two long ones may differ. */
const meanOf = (total: number, count: number): number =>
  count === 1 || (Number.isInteger(total) && Math.abs(total / count) > 1e9) ? total / count : rounded(total / count);

function totalsOf(
  tally: Tally,
  { direction, shiftMs, hasGaps }: Contest,
): Pick<Standing, "tasks" | "solved" | "par2Ms" | "mean" | "relative" | "sgmMs" | "gapPct"> {
  const [tasks, solved, valued, values, ratios, timed, par2Ms, shiftedLogs, gapped, gaps] = COLUMNS.map((column) =>
    sum(tally[column]),
  );
  const mean = direction && valued > 0 ? meanOf(values, valued) : null;
  const relative = direction && tasks > 0 ? rounded(ratios / tasks) : null;
  const sgmMs = timed > 0 ? shiftMs * Math.expm1(shiftedLogs / timed) : null;
  const gap = hasGaps && { gapPct: gapped > 0 ? Number((gaps / gapped).toPrecision(10)) : null };
  return { tasks, solved, par2Ms: share(par2Ms, timed), mean, relative, sgmMs, ...gap };
}

/** Lower is better, by the first figure that differs. */
function orderOf(a: number[], b: number[]): number {
  const at = a.findIndex((figure, index) => figure !== b[index]);
  return at < 0 ? 0 : a[at] < b[at] ? -1 : 1;
}

/** Undefined where the solver has nothing to show on the instance. */
function figuresOn(tally: Tally, instance: number, { direction }: Contest): number[] | undefined {
  const count = (direction ? tally.valued : tally.solved)[instance];
  if (count === 0) return undefined;
  if (!direction) return [-count, tally.par2Ms[instance] / tally.timed[instance]];
  return [-count, (direction === "min" ? 1 : -1) * meanOf(tally.values[instance], count)];
}

/** Goes through the instances: who alone solved each, who was best on it, and the tally of that best. */
function compareByInstance(tallies: Tally[], contest: Contest): { only: number[]; bestOn: number[]; virtual: Tally } {
  const [only, bestOn] = [tallies.map(() => 0), tallies.map(() => 0)];
  const virtual = new Tally(tallies[0].tasks.length);
  const everyone = [...tallies.keys()];
  for (let instance = 0; instance < virtual.tasks.length; instance++) {
    const solving = everyone.filter((solver) => tallies[solver].solved[instance] > 0);
    if (solving.length === 1) only[solving[0]]++;
    let [top, leaders]: [number[] | undefined, number[]] = [undefined, []];
    for (const solver of solving) {
      const figures = figuresOn(tallies[solver], instance, contest);
      const order = !figures ? 1 : top ? orderOf(figures, top) : -1;
      if (order < 0) [top, leaders] = [figures, []];
      if (order <= 0) leaders.push(solver);
    }
    for (const solver of leaders) bestOn[solver]++;
    const chosen = leaders[0] ?? solving[0] ?? everyone.find((solver) => tallies[solver].tasks[instance] > 0) ?? 0;
    for (const column of COLUMNS) virtual[column][instance] = tallies[chosen][column][instance];
  }
  return { only, bestOn, virtual };
}

/** A standing for each tally, and then one for the virtual best. Solvers that are equal in all share a rank. */
export function rankSolvers(tallies: Tally[], contest: Contest): Standing[] {
  const totals = tallies.map((tally) => totalsOf(tally, contest));
  const figures = totals.map(({ solved, par2Ms, mean, relative }, solver) =>
    contest.direction
      ? [
          -(relative ?? 0),
          -solved,
          mean === null ? Number.POSITIVE_INFINITY : contest.direction === "min" ? mean : -mean,
        ]
      : [
          Number(tallies[solver].wrong > 0),
          -solved,
          -(contest.speedups?.[solver] ?? 0),
          par2Ms ?? Number.POSITIVE_INFINITY,
        ],
  );
  const order = [...tallies.keys()].sort((a, b) => orderOf(figures[a], figures[b]));
  const ranks: number[] = [];
  for (const [place, solver] of order.entries()) {
    ranks[solver] =
      place > 0 && orderOf(figures[solver], figures[order[place - 1]]) === 0 ? ranks[order[place - 1]] : place + 1;
  }
  const { only, bestOn, virtual } = compareByInstance(tallies, contest);
  return [
    ...totals.map((own, solver) => ({ rank: ranks[solver], ...own, onlySolver: only[solver], bestOn: bestOn[solver] })),
    { rank: null, ...totalsOf(virtual, contest), onlySolver: null, bestOn: null },
  ];
}
