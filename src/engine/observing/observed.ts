// Starts processes under the launcher's observer, and keeps this thread's part of the claims on files.

import type { ChildProcess } from "node:child_process";
import { closeSync, readdirSync, readlinkSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { attempt, tryTo } from "../../core/errors.ts";
import { isFolder, makeFolder } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import { openNamelessFile } from "../processes/mailbox.ts";
import { type Supervision, scratchPath, startSupervised } from "../processes/supervisor.ts";
import type { Observer } from "../protocol.ts";
import { Events, eventsAfter } from "./events.ts";
import { type Openings, openingsIn } from "./openings.ts";
import type { Reads } from "./reads.ts";
import { WRITE_LOG } from "./write-log.ts";

/** The processes of one thread take turns, so they may share files. Those of the main thread are no tasks, and claim none. */
export const observerWords = ({ launcher, claims, seesWrites }: Observer): string[] => [
  launcher,
  claims,
  `${threadId || ""}`,
  seesWrites ? "1" : "0",
];

/** Makes this process's folder of claims, as observer.h expects it. */
export function claimsFolder(): string {
  const folder = scratchPath("claims");
  if (isFolder(folder)) return folder;
  tryTo(`create ${folder}`, () => {
    makeFolder(folder);
    writeFileSync(join(folder, WRITE_LOG), "");
    utimesSync(folder, 0, 0);
  });
  return folder;
}

/** Undefined outside a chunk, where no task can be run again. */
let chunk: { clash?: string } | undefined;

/** The file at which the observer killed a process during this thread's chunk. No result counts from then on. */
export const currentClash = (): string | undefined => chunk?.clash;

let hasOverwritten = false;

/** Whether any process of this thread has overwritten a file of the user's, or may have done so unseen. */
export const hasOverwrittenFiles = (): boolean => hasOverwritten;

function noted(reads: Reads): Reads {
  hasOverwritten ||= reads.overwritten !== undefined || reads.isHidden === true;
  if (chunk) chunk.clash ??= reads.clash;
  return reads;
}

/** The latest first, or another task could get its scratch folder and then be killed at a file in it. */
function releaseClaims(folder: string): void {
  const claims = (attempt(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const [, time, claimant] = attempt(() => readlinkSync(join(folder, name)))?.split(" ") ?? [];
    return claimant === `${threadId}` ? { name, time: Number(time) } : [];
  });
  for (const { name } of claims.sort((a, b) => b.time - a.time)) rmSync(join(folder, name), { force: true });
}

/** The files that a chunk's tasks overwrite are this thread's until the chunk ends. */
export async function withClaims<T>({ claims }: Observer, runChunk: () => Promise<T>): Promise<T> {
  chunk = {};
  try {
    return await runChunk();
  } finally {
    chunk = undefined;
    releaseClaims(claims);
  }
}

const MOST_KNOWN = 16;
/** Most tasks of a program read the same. They share one object, which a chunk's outcome then holds once. */
const known = new Map<string, Reads>();

/** Of a task that the launcher ran. */
export function readsOfTask(events: string, { claims }: Observer, cwd: string): Reads {
  if (known.size > MOST_KNOWN) known.clear();
  const read = (): Reads => {
    const reads = new Events(dirname(claims), cwd).add(events).reads;
    // The events may differ in the task's own files alone.
    return getOrAdd(known, JSON.stringify({ ...reads, files: [...reads.files] }), () => reads);
  };
  return noted(getOrAdd(known, events, read));
}

/** A process that has an observer of its own as its parent, which ends as it does, and takes all that it started along. */
export class ObservedProcess {
  readonly child: ChildProcess;
  private readonly log = openNamelessFile();
  private readonly events: Events;
  private offset = 0;
  private latest: Reads | undefined;

  constructor(observer: Observer, words: string[], options: Supervision & { cwd: string }) {
    const stdio = [...options.stdio, this.log];
    const all = [...observerWords(observer), `${options.stdio.length}`, ...words];
    this.events = new Events(dirname(observer.claims), options.cwd);
    this.child = startSupervised(all, { ...options, stdio, ending: "SIGUSR1" });
  }

  /** All that it has read so far. It is the same object while there is nothing new. */
  get reads(): Reads {
    const news = eventsAfter(this.log, this.offset);
    this.offset += news.length;
    if (news.length > 0 || !this.latest) this.latest = noted(this.events.add(news.toString()).reads);
    return this.latest;
  }

  get openings(): Openings {
    return openingsIn(eventsAfter(this.log, 0).toString());
  }

  close(): void {
    closeSync(this.log);
  }
}
