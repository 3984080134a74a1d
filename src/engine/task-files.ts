// Answers and logs mirror the instances' tree: answers/<solver>/<path below the root>.out, and likewise
// logs/….stderr. Distinct tasks get distinct paths, and none leaves the run folder.

import { constants, existsSync, rmSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { FolderOf } from "../core/common-folder.ts";
import { sha256 } from "../core/digest.ts";
import { tryTo } from "../core/errors.ts";
import { makeFolder, withFile } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import type { Result } from "../core/result.ts";
import type { AnswerFolder } from "./items.ts";
import { LOG_STREAMS, type LogStream, type Logs } from "./logs.ts";
import type { Fingerprinted } from "./protocol.ts";
import { writeAll } from "./sources/file.ts";

/** A task as its files are named: by its instance's path, its variant's label and its seed. */
export interface TaskName {
  instance: string;
  solver: string;
  seed?: number;
}

const LONGEST_NAME_BYTES = 240;

function withDigest(stem: string, original: string): string {
  return `${stem}%${sha256().update(original).digest("hex").slice(0, 12)}`;
}

function fitted(name: string): string {
  const escaped = name.includes("%") ? name.replaceAll("%", "%25") : name;
  const fits = escaped.length * 3 <= LONGEST_NAME_BYTES || Buffer.byteLength(escaped) <= LONGEST_NAME_BYTES;
  return fits ? escaped : withDigest([...escaped].slice(0, 50).join(""), name);
}

function folderName(name: string): string {
  return name === ".."
    ? "%2E%2E"
    : fitted(name)
        .replace(/\.out$/, "%2Eout")
        .replace(":", "%3A");
}

function solverFolder(label: string): string {
  return /^\w[\w.-]{0,59}$/.test(label) ? label : withDigest(label.replace(/\W+/g, "_").slice(0, 40), label);
}

/** Relative to the run folder. */
export const profilePath = (label: string): string =>
  `profiles/${/^\w[\w.@~^=,[\] -]{0,199}$/.test(label) ? label : solverFolder(label)}.cpuprofile`;

const WRITE_FLAGS = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC;

/** V8 keeps an array up to this size on its heap, and would have to move it for a system call. */
const tiny = Buffer.allocUnsafeSlow(64);

/** `writeFileSync`, without the reading of options, which counts where a batch has many small answers. */
function writeNew(path: string, content: Uint8Array): void {
  const { length } = content;
  if (length <= tiny.length) tiny.set(content);
  withFile(path, WRITE_FLAGS, (file) => writeAll(file, length <= tiny.length ? tiny : content, length));
}

export class TaskFiles {
  private readonly solverFolders = new Map<string, string>();
  private last: { folder: FolderOf; mirrored: string } | undefined;

  constructor(
    private readonly cwd: string,
    private readonly folder: AnswerFolder,
  ) {}

  /** Relative to the run folder. */
  answerPath(task: TaskName): string {
    return `answers/${this.stemOf(task)}.out`;
  }

  /** No label starts with @, and another oracle's answers are never taken for this one's. */
  oraclePath(instance: string, { fingerprint }: Fingerprinted): string {
    return `answers/@oracle-${fingerprint.replace(/\W/g, "-").slice(0, 60)}/${this.innerPathOf(instance)}.out`;
  }

  logPath(task: TaskName, stream: LogStream): string {
    return `logs/${this.stemOf(task).replace(/\.(?=std(err|out)\/)/g, "%2E")}.${stream}`;
  }

  /** Returns whether there was anything to write. */
  writeLogs(task: TaskName, logs: Logs): boolean {
    const streams = LOG_STREAMS.filter((stream) => logs[stream]?.length);
    for (const stream of streams) this.write(this.logPath(task, stream), logs[stream] as Uint8Array);
    return streams.length > 0;
  }

  /** Writes what there is, and notes that in the result. */
  keep(result: Result, task: TaskName, answer?: Uint8Array, logs?: Logs): void {
    if (answer) this.write(this.answerPath(task), answer);
    result.answered ||= answer !== undefined;
    if (logs && this.writeLogs(task, logs)) result.notes = { ...result.notes, logged: true };
  }

  /** Removes what an earlier try of the task has left, but for an answer that is about to be written over. */
  clearEarlier(task: TaskName, hasAnswer = false): void {
    if (!this.folder.isResumed) return;
    if (!hasAnswer) this.remove(this.answerPath(task));
    for (const stream of LOG_STREAMS) this.remove(this.logPath(task, stream));
  }

  remove(inner: string): void {
    const path = this.located(inner);
    if (existsSync(path)) tryTo(`remove ${path}`, () => rmSync(path, { force: true }));
  }

  /** From a path in the run folder. */
  located(inner: string): string {
    return `${this.folder.runFolder}/${inner}`;
  }

  write(inner: string, content: Uint8Array): void {
    const path = this.located(inner);
    try {
      writeNew(path, content);
    } catch {
      // Mostly its folder is missing. Any other cause shows again.
      tryTo(`write ${path}`, () => {
        makeFolder(dirname(path));
        writeNew(path, content);
      });
    }
  }

  private innerPathOf(instance: string): string {
    if (!this.last?.folder.holds(instance)) {
      const folder = new FolderOf(instance);
      const steps = relative(this.folder.root, resolve(this.cwd, folder.name)).split(sep).filter(Boolean);
      this.last = { folder, mirrored: steps.map((step) => `${folderName(step)}/`).join("") };
    }
    return this.last.mirrored + fitted(instance.slice(this.last.folder.prefix.length));
  }

  private stemOf({ instance, solver, seed }: TaskName): string {
    const folder = getOrAdd(this.solverFolders, solver, () => solverFolder(solver));
    return `${folder}${seed === undefined ? "" : `@${seed}`}/${this.innerPathOf(instance)}`;
  }
}
