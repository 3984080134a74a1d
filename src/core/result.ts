// What a task ends in, and the one form in which that travels and is stored.
import type { Metrics, Picture, Verdict } from "./verdict.ts";

/** The solver index of an INVALID instance's only result. */
export const NO_SOLVER = -1;

/** The problem of a file that could not be read or recognised. */
export const UNKNOWN_PROBLEM = "unknown";

/** The parts of a result that most results of a bulk run lack. */
export interface Extras {
  detail?: string;
  picture?: Picture;
  metrics?: Metrics;
  /** The score is the solver's own word. */
  ownScore?: true;
  /** The metrics that a module returned, whether the run has columns for them or not. */
  returned?: Metrics;
  /** The metrics whose match was no number. */
  unreadMetrics?: string[];
  /** What `--result` found. */
  result?: string;
  /** The exit code that made it a failure. */
  exitCode?: number;
  /** The size of the archive that the instance is in. */
  packedBytes?: number;
  host?: string;
  reference?: "ok" | "bad";
  referenceStamp?: string;
  /** The checker may need a reference answer, and judged without one. */
  referenceMissing?: true;
  /** Where the oracle gave the reference answer: how long it took, or 0 for an answer that was kept. */
  oracleMs?: number;
  /** Whether the run folder has that answer. */
  oracleKept?: true;
  /** Of an answer that nothing checked. */
  answerDigest?: number;
  /** Whether the run folder has logs of the task. */
  logged?: true;
  /** It was starved of a core, and this is the result of its second try. */
  secondTry?: true;
  /** Its waits for a core took it past the time limit. */
  starved?: true;
  /** A file of its code that was edited while it ran. */
  edited?: string;
}

/** Format 1 has a field of its own for each of two metrics. */
export type StoredExtras = Extras & { cpuMs?: number; peakKb?: number };

export interface Result {
  /** Indexes into the run's instances and solvers. */
  instance: number;
  solver: number;
  problem: string;
  n: number | undefined;
  bytes: number | undefined;
  modified: number | undefined;
  inBounds: boolean | undefined;
  verdict: Verdict;
  solveMs: number | undefined;
  checkMs: number | undefined;
  answered: boolean;
  extras: Extras | undefined;
}

/** A result as it travels and as the journal stores it. Times are whole nanoseconds, which print fastest. */
export type ResultRow = [
  instance: number,
  solver: number,
  problem: string,
  n: number | null,
  bytes: number | null,
  modified: number | null,
  inBounds: boolean | null,
  verdict: Verdict,
  solveNs: number | null,
  checkNs: number | null,
  answered: boolean,
  extras: StoredExtras | null,
];

const toNs = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms * 1e6));
const toMs = (ns: number | null): number | undefined => (ns === null ? undefined : ns / 1e6);

function toStored(extras: Extras): StoredExtras {
  if (!extras.metrics) return extras;
  const { cpu_ms: cpuMs, peak_kb: peakKb, ...others } = extras.metrics;
  return { ...extras, cpuMs, peakKb, metrics: Object.keys(others).length > 0 ? others : undefined };
}

function fromStored(stored: StoredExtras): Extras {
  if (stored.cpuMs === undefined && stored.peakKb === undefined) return stored;
  const { cpuMs, peakKb, ...extras } = stored;
  extras.metrics = { ...extras.metrics };
  if (cpuMs !== undefined) extras.metrics.cpu_ms = cpuMs;
  if (peakKb !== undefined) extras.metrics.peak_kb = peakKb;
  return extras;
}

function toRow(result: Result): ResultRow {
  return [
    result.instance,
    result.solver,
    result.problem,
    result.n ?? null,
    result.bytes ?? null,
    result.modified ?? null,
    result.inBounds ?? null,
    result.verdict,
    toNs(result.solveMs),
    toNs(result.checkMs),
    result.answered,
    result.extras ? toStored(result.extras) : null,
  ];
}

export function fromRow(row: ResultRow): Result {
  return {
    instance: row[0],
    solver: row[1],
    problem: row[2],
    n: row[3] ?? undefined,
    bytes: row[4] ?? undefined,
    modified: row[5] ?? undefined,
    inBounds: row[6] ?? undefined,
    verdict: row[7],
    solveMs: toMs(row[8]),
    checkMs: toMs(row[9]),
    answered: row[10],
    extras: row[11] ? fromStored(row[11]) : undefined,
  };
}

/** JSON text: cheaper than objects to send between threads, and the journal appends it as it is. */
export function encodeResults(results: Result[]): string {
  return JSON.stringify(results.map(toRow));
}

export function decodeResults(encoded: string): Result[] {
  return (JSON.parse(encoded) as ResultRow[]).map(fromRow);
}
