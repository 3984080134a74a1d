// Reads facts about processes from Linux's /proc. On other systems they seem to have no memory, children or waits.

import { readdirSync } from "node:fs";
import { attempt } from "../../core/errors.ts";
import { readTextOrEmpty } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";

const readProc = (path: string): string => readTextOrEmpty(`/proc/${path}`);

function idsIn(folder: string): number[] {
  return attempt(() => readdirSync(`/proc/${folder}`).map(Number).filter(Boolean)) ?? [];
}

/** A memory field such as `VmRSS`, in bytes and summed over the processes. */
export function readMemoryField(pids: number[], field: string, file = "status"): number {
  const pattern = new RegExp(`^${field}:\\s*(\\d+)`, "m");
  const kbAt = (path: string | number | undefined): string | undefined =>
    pattern.exec(readProc(`${path}/${file}`))?.[1];
  // Once a process's main thread has ended, only its other threads show the memory.
  return 1024 * sum(pids.map((pid) => Number(kbAt(pid) ?? kbAt(listThreads(pid).at(-1)) ?? 0)));
}

export const selfPeakBytes = (): number => readMemoryField([process.pid], "VmHWM");

/** The fields of /proc/<path>/stat from the third on, so the state has index 0. */
export const readStatFields = (path: string | number): string[] =>
  readProc(`${path}/stat`).split(") ").at(-1)?.split(" ") ?? [];

/** The length of a clock tick in /proc, which is the same on every machine that Node runs on. */
const TICK_MS = 10;

/** Sums the stat fields from `first` on. 11 and 12 are the process's own time, and 13 and 14 its reaped children's. */
const ticksIn = (pid: number, first: number): number => sum(readStatFields(pid).slice(first, 15).map(Number));

/** The processor time of the processes and of the children that they have reaped. */
export const totalCpuMs = (pids: number[]): number => TICK_MS * sum(pids.map((pid) => ticksIn(pid, 11)));

/** The processor time of a process's descendants, whether they have ended or not. */
export const descendantCpuMs = (pid: number): number => TICK_MS * ticksIn(pid, 13) + totalCpuMs(findDescendants(pid));

const FORKED_WITHOUT_EXEC = 0x40;

/** Between vfork and exec, a child shares its parent's memory, while the parent is in uninterruptible sleep. */
function borrowsMemory(pid: number): boolean {
  const [, parent, , , , , flags] = readStatFields(pid);
  return (
    (Number(flags) & FORKED_WITHOUT_EXEC) !== 0 &&
    listThreads(Number(parent)).some((thread) => readStatFields(thread)[0] === "D")
  );
}

/** Resident memory, with each shared page counted once. To save time, a figure up to `known` may be too high. */
export function residentBytes(allPids: number[], known: number): number {
  const pids = allPids.filter((pid) => !borrowsMemory(pid));
  let bytes = readMemoryField(pids, "VmRSS");
  // Pss is read twice, since a process that ends meanwhile passes its share on to one that is read later.
  for (let pass = 0; pass < 2 && bytes > known; pass++)
    bytes = Math.min(bytes, readMemoryField(pids, "Pss", "smaps_rollup"));
  return bytes;
}

/** A process's threads, as paths below /proc. */
export function listThreads(pid: number): string[] {
  return idsIn(`${pid}/task`).map((id) => `${pid}/task/${id}`);
}

export function findDescendants(pid: number): number[] {
  const children = listThreads(pid).flatMap((thread) =>
    readProc(`${thread}/children`).split(" ").filter(Boolean).map(Number),
  );
  return children.flatMap((child) => [child, ...findDescendants(child)]);
}

export const processGroupId = (pid: number): number => Number(readStatFields(pid)[2]);

export function findSessionMembers(leader: number): number[] {
  return idsIn("").filter((pid) => readStatFields(pid)[3] === `${leader}`);
}

/** How long a thread has run, and how long it has waited for a core. */
export function readThreadTimes(thread: string): { runningMs: number; waitingMs: number } {
  const [running, waiting = 0] = readProc(`${thread}/schedstat`).split(" ").map(Number);
  return { runningMs: running / 1e6, waitingMs: waiting / 1e6 };
}

/** Whether a thread is running, or waiting for a core. */
export const wantsCore = (thread: string): boolean => readStatFields(thread)[0] === "R";
