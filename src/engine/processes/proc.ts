// Processes' memory and descendants, from Linux's /proc. Elsewhere there seem to be none.
import { readdirSync, readFileSync } from "node:fs";
import { sum } from "../../core/lists.ts";

/** How often a running solver's memory and output are looked at. */
export const WATCH_INTERVAL_MS = 15;

function statusBytes(pid: number, field: RegExp): number {
  try {
    return Number(field.exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

export function residentBytes(pid: number): number {
  return statusBytes(pid, /VmRSS:\s*(\d+)/);
}

export function peakResidentBytes(pid: number): number {
  return statusBytes(pid, /VmHWM:\s*(\d+)/);
}

function childrenOf(pid: number): number[] {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((id) =>
      readFileSync(`/proc/${pid}/task/${id}/children`, "latin1"),
    );
    return lists.join(" ").split(" ").filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

export function descendantsOf(pid: number): number[] {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}

export function descendantBytes(pid: number): number {
  return sum(descendantsOf(pid).map(residentBytes));
}
