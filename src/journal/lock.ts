// Allows one writer for a folder. Each contender first creates a marker file and then looks for the markers of others,
// so two can never both win. The marker of a killed process is simply ignored.

import { readdirSync, readlinkSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { attempt, errorCode, SolvepoolError, tryTo } from "../core/errors.ts";
import { readStatFields } from "../engine/processes/proc.ts";

const HEARTBEAT_MS = 5000;
/** A process on another host or in another container cannot be looked up. Its lock ends after this long a silence. */
const SILENCE_MS = 60_000;

// A marker's name holds all its data, so that an empty file will do on a full disk. The groups are the process's id,
// its start tick, its host and its PID namespace.
const MARKER_NAME = /^\.lock_(\d+)_(\d*)_[\da-f]+_([^@]*)(?:@(\d*))?$/;

/** A process's start time, which tells it from a later process with its id. Empty if unknown, and "0" for a zombie. */
function startTick(pid: number): string {
  const fields = readStatFields(pid);
  return fields[0] === "Z" ? "0" : (fields[19] ?? "");
}

function isRunning(pid: number, tick: string): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  return [tick, ""].includes(startTick(pid));
}

const thisHost = (): string => encodeURIComponent(hostname());

/** This process's PID namespace, or empty if unknown. Containers may share a host name, but not see each other. */
const thisNamespace = (): string => attempt(() => readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")) ?? "";

/** Marks the folder as used by this process, until `remove` is called or the process ends. */
export function markFolderInUse(folder: string): { name: string; remove(): void } {
  const name = `.lock_${process.pid}_${startTick(process.pid)}_${Math.floor(Math.random() * 2 ** 32).toString(16)}_${thisHost()}@${thisNamespace()}`;
  const path = join(folder, name);
  tryTo(`write to ${folder}`, () => writeFileSync(path, ""));
  // A heartbeat sets the time to a whole second, which tells it from the time that copying the folder would give.
  const beat = (second = Math.floor(Date.now() / 1000)): void => utimes(path, second, second, () => {});
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  beat();
  const remove = (): void => {
    clearInterval(heartbeat);
    rmSync(path, { force: true });
  };
  return { name, remove };
}

interface Marker {
  name: string;
  /** Describes the marker's process. Undefined if the process is dead. */
  user?: string;
  /** False if the marker is another host's and shows no heartbeat, so that it may be a fresh copy of an old marker. */
  isCertain?: boolean;
}

function readMarkers(folder: string): Marker[] {
  return readdirSync(folder).flatMap((name) => {
    const [, pid, tick, host, namespace = thisNamespace()] = MARKER_NAME.exec(name) ?? [];
    if (pid === undefined) return [];
    const lastBeat = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const isHere = host === thisHost() && namespace === thisNamespace();
    const isAlive = isHere ? isRunning(Number(pid), tick) : Date.now() - lastBeat < SILENCE_MS;
    return isAlive ? { name, user: `process ${pid} on ${host}`, isCertain: isHere || lastBeat % 1000 === 0 } : { name };
  });
}

/** Whether a process may be using the folder, counting uncertain markers too. It changes nothing in the folder. */
export const mayBeInUse = (folder: string): boolean => readMarkers(folder).some(({ user }) => user);

/** Whether a process is certainly using the folder. It changes nothing in the folder. */
export const isInUse = (folder: string): boolean => readMarkers(folder).some(({ isCertain }) => isCertain);

/** Returns the markers of live processes, and deletes the markers of dead processes. */
export function collectLiveMarkers(folder: string): Marker[] {
  const markers = readMarkers(folder);
  for (const { name, user } of markers) if (!user) rmSync(join(folder, name), { force: true });
  return markers.filter(({ user }) => user);
}

export class FolderInUseError extends SolvepoolError {}

/** Locks the folder, or throws if another process has it. Returns a function that unlocks it. */
export function lockFolder(folder: string): () => void {
  const { name, remove } = markFolderInUse(folder);
  const otherUser = collectLiveMarkers(folder).find((marker) => marker.name !== name)?.user;
  if (otherUser === undefined) return remove;
  remove();
  throw new FolderInUseError(`${folder} is in use by another run (${otherUser})`);
}
