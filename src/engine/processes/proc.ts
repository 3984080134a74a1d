// What Linux's /proc says of processes. Elsewhere they seem to take no memory, have no children and never wait.

import { readdirSync } from "node:fs";
import { attempt } from "../../core/errors.ts";
import { textOf } from "../../core/files.ts";
import { sum } from "../../core/lists.ts";

const read = (path: string): string => textOf(`/proc/${path}`);

function idsIn(folder: string): number[] {
  return attempt(() => readdirSync(`/proc/${folder}`).map(Number).filter(Boolean)) ?? [];
}

/** A field such as `VmRSS`, summed over the processes. */
export function bytesOf(pids: number[], field: string, file = "status"): number {
  const pattern = new RegExp(`^${field}:\\s*(\\d+)`, "m");
  const kbAt = (path: string | number | undefined): string | undefined => pattern.exec(read(`${path}/${file}`))?.[1];
  // Once the main thread has ended, only another one tells.
  return 1024 * sum(pids.map((pid) => Number(kbAt(pid) ?? kbAt(threadsOf(pid).at(-1)) ?? 0)));
}

export const ownPeakBytes = (): number => bytesOf([process.pid], "VmHWM");

/** From the state on. */
export const statFieldsOf = (path: string | number): string[] =>
  read(`${path}/stat`).split(") ").at(-1)?.split(" ") ?? [];

/** On every machine that Node runs on. */
const TICK_MS = 10;

const ticksIn = (pid: number, first: number): number => sum(statFieldsOf(pid).slice(first, 15).map(Number));

/** Of the processes and the children that they have reaped. */
export const cpuMsOf = (pids: number[]): number => TICK_MS * sum(pids.map((pid) => ticksIn(pid, 11)));

/** Whether they have ended or not. */
export const cpuMsOfDescendants = (pid: number): number => TICK_MS * ticksIn(pid, 13) + cpuMsOf(descendantsOf(pid));

const FORKED_WITHOUT_EXEC = 0x40;

/** Between vfork and exec, a child's memory is that of its parent, which cannot be woken meanwhile. */
function borrowsMemory(pid: number): boolean {
  const [, parent, , , , , flags] = statFieldsOf(pid);
  return (
    (Number(flags) & FORKED_WITHOUT_EXEC) !== 0 &&
    threadsOf(Number(parent)).some((thread) => statFieldsOf(thread)[0] === "D")
  );
}

/** Resident memory, with each shared page counted once. A figure below `known` may be too high, which is quicker. */
export function residentBytes(all: number[], known: number): number {
  const pids = all.filter((pid) => !borrowsMemory(pid));
  let bytes = bytesOf(pids, "VmRSS");
  // Twice, since a process that ends meanwhile passes its share on to one that is read later.
  for (let pass = 0; pass < 2 && bytes > known; pass++) bytes = Math.min(bytes, bytesOf(pids, "Pss", "smaps_rollup"));
  return bytes;
}

/** As paths below /proc. */
export function threadsOf(pid: number): string[] {
  return idsIn(`${pid}/task`).map((id) => `${pid}/task/${id}`);
}

export function descendantsOf(pid: number): number[] {
  const children = threadsOf(pid).flatMap((thread) =>
    read(`${thread}/children`).split(" ").filter(Boolean).map(Number),
  );
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export const groupOf = (pid: number): number => Number(statFieldsOf(pid)[2]);

export function membersOfSession(leader: number): number[] {
  return idsIn("").filter((pid) => statFieldsOf(pid)[3] === `${leader}`);
}

/** How long a thread has run, and how long it has waited for a core. */
export function timesOf(thread: string): { runningMs: number; waitingMs: number } {
  const [running, waiting = 0] = read(`${thread}/schedstat`).split(" ").map(Number);
  return { runningMs: running / 1e6, waitingMs: waiting / 1e6 };
}

/** Whether a thread is running, or waiting for a core. */
export const wantsCore = (thread: string): boolean => statFieldsOf(thread)[0] === "R";
