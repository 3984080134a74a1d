// Starts processes under the launcher's observer, and manages this thread's claims on files. observer.h explains
// claims.

import type { ChildProcess } from "node:child_process";
import { closeSync, readdirSync, readlinkSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { attempt, tryTo } from "../../core/errors.ts";
import { isFolder, makeFolder } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { openUnlinkedFile } from "../processes/mailbox.ts";
import { type Supervision, scratchPath, startSupervised } from "../processes/supervisor.ts";
import type { Observer } from "../protocol.ts";
import { EventCollector, findOpenings, type Openings, readEventsAfter } from "./events.ts";
import type { Reads } from "./reads.ts";
import { WRITE_LOG } from "./write-log.ts";

/** The claimant is the thread, whose processes take turns and so may share files. The main thread claims nothing. */
export const observerCommand = ({ launcher, claims, seesWrites }: Observer): string[] => [
  launcher,
  claims,
  `${threadId || ""}`,
  seesWrites ? "1" : "0",
];

/** Makes this process's folder of claims, as observer.h expects it. */
export function ensureClaimsFolder(): string {
  const folder = scratchPath("claims");
  if (isFolder(folder)) return folder;
  tryTo(`create ${folder}`, () => {
    makeFolder(folder);
    writeFileSync(join(folder, WRITE_LOG), "");
    utimesSync(folder, 0, 0);
  });
  return folder;
}

/** The state of this thread's chunk. It is undefined outside a chunk, where no task can be run again. */
let currentChunk: { clash?: string } | undefined;

/** The file at which the observer killed a process in this thread's chunk. No later result of the chunk counts. */
export const currentClash = (): string | undefined => currentChunk?.clash;

let hasOverwritten = false;

/** Whether any process of this thread has overwritten a file of the user's, or may have done so unseen. */
export const hasOverwrittenFiles = (): boolean => hasOverwritten;

function recordFlags(reads: Reads): Reads {
  hasOverwritten ||= reads.overwritten !== undefined || reads.isUnobservable === true;
  if (currentChunk) currentChunk.clash ??= reads.clash;
  return reads;
}

/** Releases the newest claim first. Otherwise another task could claim a folder, and be killed at a file in it. */
function releaseClaims(folder: string): void {
  const claims = (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const [, time, claimant] = attempt(() => readlinkSync(join(folder, name)))?.split(" ") ?? [];
    return claimant === `${threadId}` ? { name, time: Number(time) } : [];
  });
  for (const { name } of claims.sort((a, b) => b.time - a.time)) rmSync(join(folder, name), { force: true });
}

/** Runs a chunk. The files that its tasks overwrite stay claimed by this thread until it ends. */
export async function withClaims<T>({ claims }: Observer, runChunk: () => Promise<T>): Promise<T> {
  currentChunk = {};
  try {
    return await runChunk();
  } finally {
    currentChunk = undefined;
    releaseClaims(claims);
  }
}

const MAX_CACHED_READS = 16;
/** Most tasks of a program read the same files. They share one object, which a chunk's outcome then holds once. */
const readsCache = new Map<string, Reads>();

/** Turns the events of a task that the launcher ran into its reads. */
export function parseTaskReads(events: string, { claims }: Observer, cwd: string): Reads {
  if (readsCache.size > MAX_CACHED_READS) readsCache.clear();
  const read = (): Reads => {
    const reads = new EventCollector(dirname(claims), cwd).add(events).reads;
    // Different events may give the same reads, if they differ only in the task's scratch files.
    return getOrAdd(readsCache, JSON.stringify({ ...reads, files: [...reads.files] }), () => reads);
  };
  return recordFlags(getOrAdd(readsCache, events, read));
}

/** A process under an observer of its own. The observer is its parent, exits as it does, and ends its descendants. */
export class ObservedProcess {
  readonly child: ChildProcess;
  private readonly log = openUnlinkedFile();
  private readonly events: EventCollector;
  private offset = 0;
  private latest: Reads | undefined;

  constructor(observer: Observer, words: string[], options: Supervision & { cwd: string }) {
    const stdio = [...options.stdio, this.log];
    const command = [...observerCommand(observer), `${options.stdio.length}`, ...words];
    this.events = new EventCollector(dirname(observer.claims), options.cwd);
    this.child = startSupervised(command, { ...options, stdio, ending: "SIGUSR1" });
  }

  /** All that the process has read so far. The same object is returned until there is a new event. */
  get reads(): Reads {
    const newEvents = readEventsAfter(this.log, this.offset);
    this.offset += newEvents.length;
    if (newEvents.length > 0 || !this.latest) this.latest = recordFlags(this.events.add(newEvents.toString()).reads);
    return this.latest;
  }

  get openings(): Openings {
    return findOpenings(readEventsAfter(this.log, 0).toString());
  }

  close(): void {
    closeSync(this.log);
  }
}
