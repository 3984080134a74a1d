// What `--json` prints and the library returns for a run, a comparison or a history. All field names are public.

import type { HistoryRow } from "../analysis/history.ts";
import type {
  Comparison,
  GroupOutcomes,
  RankedBy,
  RankingRow,
  SolverSummary,
  TaskResult,
  Totals,
} from "../analysis/types.ts";
import type { Direction, Verdict } from "../core/verdict.ts";
import type { Profile } from "../record/entries.ts";

export interface Ranking {
  objective: RankedBy;
  rows: RankingRow[];
  /** Who won, by how much, and whether the instances are enough to tell: a sentence for each problem. */
  conclusion: string;
  /** Is set if the solvers' means of the objective cover different tasks. */
  meansDiffer?: true;
}

export interface Disagreement {
  instance: string;
  results: { solver: string; result: string }[];
}

/** How an objective changed on the average instance, with its interval. A positive change means a higher value. */
export interface ObjectiveFigure extends Pick<Comparison, "ciLow" | "ciHigh"> {
  change: number | null;
  /** Whether the figures are shares of the old value. They are differences if the values reach or cross zero. */
  isShare: boolean;
  /** The conclusion is null if the objective has no direction. */
  conclusion: "better" | "worse" | "tie" | "inconclusive" | null;
}

type NamedTask = Pick<TaskResult, "instance" | "solver" | "seed">;

/** A row of by-feature.csv: one solver on the instances that have one value of a feature, or one range of values. */
export interface BreakdownRow extends Pick<Totals, "tasks" | "solved" | "par2Ms" | "mean" | "relative"> {
  feature: string;
  value: string;
  solver: string;
  instances: number;
  problem: string;
  /** The solver of the old side, and the measure in which this one is compared with it. Null without an old side. */
  baseline: string | null;
  measure: string | null;
  /** How much higher the measure is, with an interval that allows for all the other rows. */
  change: number | null;
  isShare: boolean | null;
  ciLow: number | null;
  ciHigh: number | null;
  conclusion: ObjectiveFigure["conclusion"];
}

/** A task with the best known value of its instance. The last three are null in a run without an objective. */
export type WorstTaskRow = TaskResult & Record<"value" | "best" | "relative", number | null>;

/** A project's run against its earlier runs. */
export interface PastSummary {
  /** How many earlier runs have the same checker and objective, and how many have another. */
  runs: number;
  apart: number;
  /** The mean ratio of the leading solver to the best values. */
  relative: number | null;
  /** On how many instances the run has beaten all earlier runs, and on how many it has the first value. */
  newBest: number;
  firstValues: number;
  /** The run before, with each solver's change since then. */
  before: {
    run: string;
    note: string | null;
    changes: Pick<RevisionChange, "solver" | "baseline" | "newlySolved" | "newlyFailed" | "objective">[];
  } | null;
  /** Up to ten of the leading solver's tasks that are behind their best value, the furthest first. */
  worst: WorstTaskRow[];
}

/** What `compare --json` prints. */
export interface GatedComparison {
  conclusion: string;
  /** The old run and the new. */
  runs: { folder: string; note: string | null }[];
  /** With `by`: the rows of by-feature.csv. */
  breakdown?: BreakdownRow[];
  /** Whether both runs are benchmarks with enough epochs, so that their times can be trusted. */
  benchmarks: boolean;
  /** Whether the new run has finished. */
  finished: boolean;
  /** Whether the journal of either run is damaged. */
  damaged: boolean;
  /** How many tasks are in both runs. */
  paired: number;
  changedVerdicts: (NamedTask & { old: Verdict; new: Verdict; detail: string })[];
  onlyInOld: NamedTask[];
  onlyInNew: NamedTask[];
  newSolvers: string[];
  /** The tasks of `onlyInNew` that failed. */
  newFailures: (NamedTask & { verdict: Verdict })[];
  /** The reasons, if any, why the runs' times cannot be compared. */
  untimed: string[];
  comparisons: Comparison[];
  /** Is present if the runs have an objective or scores. `lostValues` counts tasks with a value only in the old run. */
  objective?: {
    name: string;
    direction: Direction | null;
    rows: (ObjectiveFigure & { solver: string; tasks: number; lostValues: number } & Record<
        "oldMean" | "newMean",
        number | null
      >)[];
  };
  warnings: string[];
  /** A sentence for each regression that a gate has found. */
  regressions: string[];
  /** Why a gate that found no regression still cannot pass the run. */
  undecided?: string;
}

/** A solver against one of its revisions. The speed-up, its interval and `conclusion` need a benchmark. */
export interface RevisionChange extends Pick<Comparison, "solver" | "baseline" | "speedup" | "ciLow" | "ciHigh"> {
  commit: string;
  conclusion: Comparison["conclusion"] | null;
  newlySolved: number;
  newlyFailed: number;
  objective?: ObjectiveFigure;
  /** The objective's change if that is a share, and otherwise null. */
  objectiveChange: number | null;
}

/** A solver at one commit. Its speed-up is over the first commit that was timed. */
export interface CommitRow extends Pick<Comparison, "solver" | "speedup" | "ciLow" | "ciHigh"> {
  commit: string;
  shortHash: string;
  subject: string;
  /** Why the solver does not build at this commit, or null if it does. */
  buildError: string | null;
  tasks: number;
  solved: number;
  medianMs: number | null;
  /** The mean of the objective. */
  mean: number | null;
  changed: ("speed" | "objective" | "verdicts" | "answers")[];
  /** What changed, in words. */
  remark: string;
}

export interface RunSummary {
  /** The run folder. */
  out: string;
  note?: string;
  /** Whether the run reached its end. It is false after an interruption. */
  finished: boolean;
  /** Whether the run finished, with every verdict AC or UNCHECKED and no disagreement, and passed any gate. */
  ok: boolean;
  results: number;
  verdicts: Record<Verdict, number>;
  wallMs: number | null;
  solvers: SolverSummary[];
  /** The first ten tasks that failed. */
  failures: TaskResult[];
  /** The files that were skipped, because they are not instances or belong to a problem outside the run. */
  passedOver: { count: number; examples: string[] };
  /** After `resume`: how many results were kept, and how many were out of date, by reason. */
  resumed: { reused: number; redone: Record<string, number>; judgedAgain?: Record<string, number> } | null;
  /** Only a run with an objective or with several solvers has a ranking. */
  ranking?: Ranking;
  /** With `result`: on how many instances without a reference answer the results differ, and the first ten of them. */
  disagreements?: { count: number; examples: Disagreement[] };
  /** How time grows with n. It is present in a benchmark, and in a run whose sizes allow an exponent to be fitted. */
  scaling?: Scaling[];
  /** Of a project's run with an objective. */
  past?: PastSummary;
  /** With `by`: the rows of by-feature.csv. */
  breakdown?: BreakdownRow[];
  /** With `against`: each solver against its revisions. */
  changes?: RevisionChange[];
  /** With `commits`: each solver at each commit. */
  commits?: CommitRow[];
  /** With `profile`: where each module spent its time. */
  profiles?: Profile[];
  /** With a gate: a sentence for each regression that it has found. */
  regressions?: string[];
  /** Why a gate that found no regression still cannot pass the run. */
  undecided?: string;
  warnings: string[];
}

/** A row of scaling.csv. */
export interface Scaling {
  problem: string;
  solver: string;
  sizes: number;
  exponent: number | null;
  ciLow: number | null;
  ciHigh: number | null;
  note: string;
}

export interface BenchFindings {
  epochs: number;
  repeats: number;
  comparisons: Comparison[];
  /** For each problem, the fastest solver with the runner-up as its baseline. */
  leads: Comparison[];
}

/** A search's last finalist against the setting that it started from, on the same unseen instances and seeds. */
export interface FinalTestSummary {
  params: Record<string, string>;
  /** On how many instances both settings have a value of the objective. */
  instances: number;
  /** How many tasks each of the two settings ran. */
  tasks: number;
  solved: number;
  startSolved: number;
  /** The finalist's mean of the objective. Both means are geometric if the gain is a share. */
  mean: number | null;
  startMean: number | null;
  /** A positive gain is better. It is a share of `startMean`, or a difference if the values reach or cross zero. */
  gain: number | null;
  gainIsShare: boolean;
  ciLow: number | null;
  ciHigh: number | null;
  conclusion: "better" | "solves more" | "worse" | "inconclusive" | "failed";
}

export interface TuneFindings {
  /** The setting in best.json, or null if none passed. In an unfinished run it is the best setting so far. */
  best: { params: Record<string, string>; command: string } | null;
  /** With `save`: whether the setting was written to the project file. */
  saved?: boolean;
  /** The setting that the search started from. */
  start: Record<string, string>;
  /** How much the search tried, not counting the final test. */
  search: { tasks: number; settings: number; failed: number; stoppedEarly: number };
  /** The final test. It is null if there was none, or if the search found nothing better than the start. */
  test: FinalTestSummary | null;
  /** The largest effect comes first. `effect` is the share by which a parameter's worst value trails its best. */
  parameters: { name: string; effect: number | null; matters: boolean }[];
  /** The settings that gave a wrong answer or failed the final test, each with a command that replays the fault. */
  rejected: { params: Record<string, string>; reason: string; command: string }[];
}

/** The summary of any run, as the exporters get it. It has the findings of `bench` or `tune` where they apply. */
export interface Report extends RunSummary, Partial<BenchFindings>, Partial<TuneFindings> {
  conclusion: string;
  /** Is set under `--cpu-limit`, where PAR-2 and the ranking go by processor time. */
  isRankedByCpu?: true;
  /** The outcomes in each group. Only a run with failures and several groups has them. */
  groups?: GroupOutcomes[];
  /** The file for each label, among solvers whose files share a name, as `a/index.ts` and `b/index.ts` do. */
  solverFiles?: Record<string, string>;
}

export interface BenchSummary extends RunSummary, BenchFindings {
  scaling: Scaling[];
  conclusion: string;
}

/** In a search's summary, `solvers` covers only the final test, and `ok` says that a setting passed that test. */
export interface TuneSummary extends RunSummary, TuneFindings {
  conclusion: string;
}

/** Runs with the same objective and checker, and with instances in common. */
export interface HistorySet {
  objective: RankedBy;
  instances: number;
  runs: number;
  /** How this set differs from the first. It is null for the first set. */
  difference: string | null;
  /** The oldest run comes first. */
  rows: HistoryRow[];
}

/** What `history --json` prints. */
export interface HistoryReport {
  conclusion: string;
  /** The set with a project's latest run comes first, and then the set with the most runs. */
  sets: HistorySet[];
  leftOut: { folder: string; reason: string }[];
  warnings: string[];
}
