// One writer for a folder. Each contender leaves a file of its own and then looks for others, so two can never
// both win, and the file of a killed process is simply ignored.

import { readdirSync, readlinkSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { attempt, codeOf, SolvepoolError, tryTo } from "../core/errors.ts";
import { statFieldsOf } from "../engine/processes/proc.ts";

const HEARTBEAT_MS = 5000;
/** A process on another host, or in another container, cannot be looked up, so its lock holds while its heartbeat does. */
const SILENCE_MS = 60_000;

// All is in the name, so that an empty file will do on a full disk.
const LOCK_NAME = /^\.lock_(\d+)_(\d*)_[\da-f]+_([^@]*)(?:@(\d*))?$/;

/** Tells a process from a later one with its id. Empty where unknown; "0" for one that only awaits reaping. */
function startTick(pid: number): string {
  const fields = statFieldsOf(pid);
  return fields[0] === "Z" ? "0" : (fields[19] ?? "");
}

function isRunning(pid: number, tick: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== "EPERM") return false;
  }
  return [tick, ""].includes(startTick(pid));
}

const ownHost = (): string => encodeURIComponent(hostname());

/** Containers may share a host's name, and still cannot see each other's processes. Empty where unknown. */
const ownNamespace = (): string => attempt(() => readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")) ?? "";

/** Says that this process uses the folder, until `remove` or its end. */
export function markFolder(folder: string): { name: string; remove(): void } {
  const name = `.lock_${process.pid}_${startTick(process.pid)}_${Math.floor(Math.random() * 2 ** 32).toString(16)}_${ownHost()}@${ownNamespace()}`;
  const path = join(folder, name);
  tryTo(`write to ${folder}`, () => writeFileSync(path, ""));
  // In whole seconds, which tells a beat from the time at which the folder was copied.
  const beat = (second = Math.floor(Date.now() / 1000)): void => utimes(path, second, second, () => {});
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  beat();
  const remove = (): void => {
    clearInterval(heartbeat);
    rmSync(path, { force: true });
  };
  return { name, remove };
}

/** Each with its process in words, where that lives. */
function marksIn(folder: string): { name: string; user?: string; isSure?: boolean }[] {
  return readdirSync(folder).flatMap((name) => {
    const [, pid, tick, host, namespace = ownNamespace()] = LOCK_NAME.exec(name) ?? [];
    if (pid === undefined) return [];
    const lastBeat = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isHere = host === ownHost() && namespace === ownNamespace();
    const lives = isHere ? isRunning(Number(pid), tick) : Date.now() - lastBeat < SILENCE_MS;
    return lives ? { name, user: `process ${pid} on ${host}`, isSure: isHere || lastBeat % 1000 === 0 } : { name };
  });
}

/** These change nothing in the folder. The mark of another host may be only a fresh copy of an old one. */
export const mayBeInUse = (folder: string): boolean => marksIn(folder).some(({ user }) => user);
export const isInUse = (folder: string): boolean => marksIn(folder).some(({ isSure }) => isSure);

/** Those of living processes, each with its process in words. The marks of dead ones are removed. */
export function livingMarks(folder: string): { name: string; user?: string }[] {
  const marks = marksIn(folder);
  for (const { name, user } of marks) if (!user) rmSync(join(folder, name), { force: true });
  return marks.filter(({ user }) => user);
}

export class FolderInUse extends SolvepoolError {}

/** Returns the function that unlocks. */
export function lockFolder(folder: string): () => void {
  const { name, remove } = markFolder(folder);
  const other = livingMarks(folder).find((mark) => mark.name !== name)?.user;
  if (other === undefined) return remove;
  remove();
  throw new FolderInUse(`${folder} is in use by another run (${other})`);
}
