// What `--json` prints and the library returns for a run.

import type { HistoryRow } from "../analysis/history.ts";
import type { Comparison, GroupOutcomes, RankedBy, RankingRow, SolverSummary, TaskResult } from "../analysis/types.ts";
import type { Direction, Verdict } from "../core/verdict.ts";
import type { Profile } from "../record/entries.ts";

export interface Ranking {
  objective: RankedBy;
  rows: RankingRow[];
  /** Who won, by how much, and whether the instances are enough to tell: a sentence for each problem. */
  conclusion: string;
  /** The solvers' means of the objective are over different tasks. */
  meansDiffer?: true;
}

export interface Disagreement {
  instance: string;
  results: { solver: string; result: string }[];
}

/** How an objective changed on the average instance, with its interval. Positive is higher. */
export interface ObjectiveFigure extends Pick<Comparison, "ciLow" | "ciHigh"> {
  change: number | null;
  /** Of the old value. Where values reach or cross zero, the figures are differences. */
  isShare: boolean;
  /** Null where the objective has no direction. */
  conclusion: "better" | "worse" | "tie" | "inconclusive" | null;
}

type NamedTask = Pick<TaskResult, "instance" | "solver" | "seed">;

/** What `compare --json` prints. */
export interface GatedComparison {
  conclusion: string;
  /** Whether both runs are benchmarks with enough epochs, so that their times can be trusted. */
  benchmarks: boolean;
  /** Of the new run. */
  finished: boolean;
  /** Whether either journal is. */
  damaged: boolean;
  paired: number;
  changedVerdicts: (NamedTask & { old: Verdict; new: Verdict; detail: string })[];
  onlyInOld: NamedTask[];
  onlyInNew: NamedTask[];
  newSolvers: string[];
  /** Those of `onlyInNew` that failed. */
  newFailures: (NamedTask & { verdict: Verdict })[];
  /** Why times cannot be compared. */
  untimed: string[];
  comparisons: Comparison[];
  /** Where the runs have an objective or scores. `lostValues` counts the tasks with a value in the old run alone. */
  objective?: {
    name: string;
    direction: Direction | null;
    rows: (ObjectiveFigure & { solver: string; tasks: number; lostValues: number } & Record<
        "oldMean" | "newMean",
        number | null
      >)[];
  };
  warnings: string[];
  regressions: string[];
  /** Why a gate that found no regression cannot pass the run either. */
  undecided?: string;
}

/** A solver against one of its revisions. Speeds need a benchmark. */
export interface RevisionChange extends Pick<Comparison, "solver" | "baseline" | "speedup" | "ciLow" | "ciHigh"> {
  commit: string;
  conclusion: Comparison["conclusion"] | null;
  newlySolved: number;
  newlyFailed: number;
  objective?: ObjectiveFigure;
  /** Its change, where that is a share. */
  objectiveChange: number | null;
}

/** A solver at one commit. Its speed-up is over the first commit that was timed. */
export interface CommitRow extends Pick<Comparison, "solver" | "speedup" | "ciLow" | "ciHigh"> {
  commit: string;
  shortHash: string;
  subject: string;
  /** Why it does not build. */
  buildError: string | null;
  tasks: number;
  solved: number;
  medianMs: number | null;
  /** Of the objective. */
  mean: number | null;
  changed: ("speed" | "objective" | "verdicts" | "answers")[];
  /** What changed, in words. */
  remark: string;
}

export interface RunSummary {
  /** The run folder. */
  out: string;
  /** False after an interruption. */
  finished: boolean;
  /** Whether the run finished, with every verdict AC or UNCHECKED and no disagreement, and passed any gate. */
  ok: boolean;
  results: number;
  verdicts: Record<Verdict, number>;
  wallMs: number | null;
  solvers: SolverSummary[];
  /** The first ten. */
  failures: TaskResult[];
  /** Files that are no instances, or that belong to a problem outside the run. */
  passedOver: { count: number; examples: string[] };
  /** After `resume`: how many results were kept, and how many were out of date, by reason. */
  resumed: { reused: number; redone: Record<string, number>; judgedAgain?: Record<string, number> } | null;
  /** In a run with an objective or with several solvers. */
  ranking?: Ranking;
  /** With `result`: the instances without a reference answer on which results differ, and the first ten. */
  disagreements?: { count: number; examples: Disagreement[] };
  /** Where the sizes allow an exponent. */
  scaling?: Scaling[];
  /** With `against`, and with `commits`. */
  changes?: RevisionChange[];
  commits?: CommitRow[];
  /** With `profile`. */
  profiles?: Profile[];
  /** With a gate: what it holds against the run, or else why it cannot judge. */
  regressions?: string[];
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

/** The last finalist of a search against the start, on the same unseen instances and seeds. */
export interface FinalTestSummary {
  params: Record<string, string>;
  /** Those with a value of the objective for both. */
  instances: number;
  /** Of each of the two. */
  tasks: number;
  solved: number;
  startSolved: number;
  /** Of the objective. Geometric, where the gain is a share. */
  mean: number | null;
  startMean: number | null;
  /** Positive is better. It is a share of `startMean`, or a difference where the values reach or cross zero. */
  gain: number | null;
  gainIsShare: boolean;
  ciLow: number | null;
  ciHigh: number | null;
  conclusion: "better" | "solves more" | "worse" | "inconclusive" | "failed";
}

export interface TuneFindings {
  /** What best.json holds. Null where no setting passed. In an unfinished run it is the best so far. */
  best: { params: Record<string, string>; command: string } | null;
  start: Record<string, string>;
  /** Without the final test. */
  search: { tasks: number; settings: number; failed: number; stoppedEarly: number };
  /** Null where there was none, or the search found nothing better than the start. */
  test: FinalTestSummary | null;
  /** From the largest effect: by what share its worst value is worse than its best. */
  parameters: { name: string; effect: number | null; matters: boolean }[];
  /** The settings that gave a wrong answer or failed the final test, each with a command that shows that. */
  rejected: { params: Record<string, string>; reason: string; command: string }[];
}

/** What a command knows of its run when the reports are written. */
export interface Report extends RunSummary, Partial<BenchFindings>, Partial<TuneFindings> {
  conclusion: string;
  /** Under `--cpu-limit`, PAR-2 and the ranking go by processor time. */
  isRankedByCpu?: true;
  /** In a run with failures and several groups. */
  groups?: GroupOutcomes[];
  /** By label, the files of solvers that have one name, as `a/index.ts` and `b/index.ts` do. */
  solverFiles?: Record<string, string>;
}

export interface BenchSummary extends RunSummary, BenchFindings {
  scaling: Scaling[];
  conclusion: string;
}

/** `solvers` covers only the final test, and `ok` says that a setting passed it. */
export interface TuneSummary extends RunSummary, TuneFindings {
  conclusion: string;
}

/** Runs on the same instances, with the same objective. */
export interface HistorySet {
  objective: RankedBy;
  instances: number;
  runs: number;
  /** How it differs from the first set. */
  difference: string | null;
  /** Oldest first. */
  rows: HistoryRow[];
}

/** What `history --json` prints. */
export interface HistoryReport {
  conclusion: string;
  /** The one with most runs comes first. */
  sets: HistorySet[];
  leftOut: { folder: string; reason: string }[];
  warnings: string[];
}
