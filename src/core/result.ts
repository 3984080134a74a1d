import type { Picture, Verdict } from "./verdict.ts";

/** The solver index of an INVALID instance's only result. */
export const NO_SOLVER = -1;

/** The parts of a result that most results of a bulk run lack. */
export interface Extras {
  detail?: string;
  picture?: Picture;
  cpuMs?: number;
  peakKb?: number;
  host?: string;
  reference?: "ok" | "bad";
  referenceStamp?: string;
}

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
  extras: Extras | null,
];

const toNs = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms * 1e6));
const toMs = (ns: number | null): number | undefined => (ns === null ? undefined : ns / 1e6);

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
    result.extras ?? null,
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
    extras: row[11] ?? undefined,
  };
}

/** JSON text: cheaper than objects to send between threads, and the journal appends it as it is. */
export function encodeResults(results: Result[]): string {
  return JSON.stringify(results.map(toRow));
}

export function decodeResults(encoded: string): Result[] {
  return (JSON.parse(encoded) as ResultRow[]).map(fromRow);
}
