// Ranks solvers over the instances that they share, and says which are surely worse than the first.

import { range, sum } from "../core/lists.ts";
import type { Direction } from "../core/verdict.ts";
import { type Doubt, doubtAbout, type Leads } from "./evidence.ts";
import { twoSidedChance } from "./signed-rank.ts";
import type { Conclusion } from "./speedup.ts";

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
  conclusion: "best" | "worse" | "inconclusive" | null;
  /** What the conclusion alone does not say. The first is `undecided` while any other is `inconclusive` or equal. */
  reason?: Doubt | "undecided" | "wrong answers" | NoWinner;
  /** The shifted geometric mean of the times that PAR-2 counts. */
  sgmMs: number | null;
  /** Of the signed-rank test against the first: two-sided, with no margin, and not corrected for the other solvers. */
  pValue: number | null;
  /** With best known values: the mean gap of the solved tasks. */
  gapPct?: number | null;
}

export type NoWinner = "results disagree" | "nothing solved" | "units differ" | "no values" | "no right solver";

export interface Contest {
  /** Missing where time decides. */
  direction?: Direction;
  /** A smaller share is no evidence, as with times. */
  margin: number;
  shiftMs: number;
  hasGaps?: boolean;
  /** A benchmark's speed-ups over one baseline, which decide between solvers that solved as many. */
  timing?: { speedups: (number | null)[]; conclude(leader: number, other: number): Conclusion | undefined };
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

function leadsOf(leader: Tally, other: Tally, contest: Contest): Leads {
  const { direction } = contest;
  const leads: Leads = { shared: 0, measured: [], solved: [] };
  const logMs = ({ par2Ms, timed }: Tally, at: number): number => Math.log(Math.max(par2Ms[at] / timed[at], 1e-6));
  for (let at = 0; at < leader.tasks.length; at++) {
    if (leader.timed[at] === 0 || other.timed[at] === 0) continue;
    leads.shared++;
    const [ahead, behind] = [leader, other].map((tally) =>
      direction ? rounded(tally.ratios[at] / tally.tasks[at]) : -logMs(tally, at),
    );
    if (ahead !== behind && leader.solved[at] + other.solved[at] > 0) leads.measured.push(ahead - behind);
    // Beside a best of zero all ratios are 0, and the values still tell who did better.
    const [own, theirs] =
      direction && ahead === behind ? [leader, other].map((tally) => figuresOn(tally, at, contest)) : [];
    if (own && theirs && orderOf(theirs, own) !== 0) leads.measured.push(orderOf(theirs, own) * Number.EPSILON);
    const more = leader.solved[at] / leader.tasks[at] - other.solved[at] / other.tasks[at];
    if (more !== 0) leads.solved.push(more);
  }
  return leads;
}

/** Undefined where the other is surely worse. A wrong answer needs no test. */
function doubtOf(tallies: Tally[], leader: number, other: number, leads: Leads, contest: Contest): Doubt | undefined {
  const [first, own] = [tallies[leader], tallies[other]];
  if (own.wrong > 0 && first.wrong === 0) return undefined;
  const timed = sum(first.solved) === sum(own.solved) ? contest.timing?.conclude(leader, other) : undefined;
  if (timed) return timed === "faster" ? undefined : timed === "tie" ? "within the margin" : "noisy timings";
  return doubtAbout(leads, tallies.length, contest.margin);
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
          -(contest.timing?.speedups[solver] ?? 0),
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
  const tests = tallies.map((own, solver) => {
    const leads = solver === order[0] ? undefined : leadsOf(tallies[order[0]], own, contest);
    return {
      doubt: leads && ranks[solver] > 1 ? doubtOf(tallies, order[0], solver, leads, contest) : undefined,
      pValue: leads?.shared ? twoSidedChance(leads.measured) : null,
    };
  });
  const doubts = tests.map(({ doubt }) => doubt);
  const isOpen = doubts.some(Boolean) || ranks[order[1]] === 1;
  const conclusionOf = (solver: number): Pick<Standing, "conclusion" | "reason"> => {
    const flaw = tallies[solver].wrong > 0 ? "wrong answers" : undefined;
    if (ranks[solver] === 1) return { conclusion: "best", reason: flaw ?? (isOpen ? "undecided" : undefined) };
    return { conclusion: doubts[solver] ? "inconclusive" : "worse", reason: flaw ?? doubts[solver] };
  };
  return [
    ...totals.map((own, solver) => ({
      rank: ranks[solver],
      ...own,
      onlySolver: only[solver],
      bestOn: bestOn[solver],
      ...conclusionOf(solver),
      pValue: tests[solver].pValue,
    })),
    { rank: null, ...totalsOf(virtual, contest), onlySolver: null, bestOn: null, conclusion: null, pValue: null },
  ];
}
