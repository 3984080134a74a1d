// Answers and logs mirror the instances' tree: answers/<solver>/<path below the root>.out, and likewise
// logs/….stderr. Distinct tasks get distinct paths, and none leaves the run folder.

import { constants, existsSync, rmSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { sha256 } from "../core/digest.ts";
import { tryTo } from "../core/errors.ts";
import { makeFolder, tryStat, withFile } from "../core/files.ts";
import { getOrAdd } from "../core/lists.ts";
import { ParentFolder } from "../core/paths.ts";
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

/** Escapes `%` in a file name, and shortens a name that is too long for the file system. */
function escapeName(name: string): string {
  const escaped = name.includes("%") ? name.replaceAll("%", "%25") : name;
  const fits = escaped.length * 3 <= LONGEST_NAME_BYTES || Buffer.byteLength(escaped) <= LONGEST_NAME_BYTES;
  return fits ? escaped : withDigest([...escaped].slice(0, 50).join(""), name);
}

function escapeFolderName(name: string): string {
  return name === ".."
    ? "%2E%2E"
    : escapeName(name)
        .replace(/\.out$/, "%2Eout")
        .replace(":", "%3A");
}

function solverFolder(label: string): string {
  return /^\w[\w.-]{0,59}$/.test(label) ? label : withDigest(label.replace(/\W+/g, "_").slice(0, 40), label);
}

/** The path of a solver's profile, relative to the run folder. */
export const profilePath = (label: string): string =>
  `profiles/${/^\w[\w.@~^=,[\] -]{0,199}$/.test(label) ? label : solverFolder(label)}.cpuprofile`;

const WRITE_FLAGS = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC;

/** Tiny answers are copied here, since V8 would have to move so small an array off its heap for a system call. */
const tinyBuffer = Buffer.allocUnsafeSlow(64);

/** Like `writeFileSync`, but without parsing options, which is a notable cost with many small answers. */
function writeFileFast(path: string, content: Uint8Array): void {
  const { length } = content;
  if (length <= tinyBuffer.length) tinyBuffer.set(content);
  withFile(path, WRITE_FLAGS, (file) => writeAll(file, length <= tinyBuffer.length ? tinyBuffer : content, length));
}

export class TaskFiles {
  private readonly solverFolders = new Map<string, string>();
  private lastFolder: { folder: ParentFolder; mirrored: string } | undefined;

  constructor(
    private readonly cwd: string,
    private readonly folder: AnswerFolder,
  ) {}

  /** This path, like those of the oracle's answers and the logs, is relative to the run folder. */
  answerPath(task: TaskName): string {
    return `answers/${this.taskStem(task)}.out`;
  }

  /** No solver's label starts with @. The fingerprint keeps the answers of different oracles apart. */
  oraclePath(instance: string, { fingerprint }: Fingerprinted): string {
    return `answers/@oracle-${fingerprint.replace(/\W/g, "-").slice(0, 60)}/${this.mirroredPath(instance)}.out`;
  }

  logPath(task: TaskName, stream: LogStream): string {
    return `logs/${this.taskStem(task).replace(/\.(?=(stderr|stdout|dialogue)\/)/g, "%2E")}.${stream}`;
  }

  /** Returns whether there was anything to write. */
  writeLogs(task: TaskName, logs: Logs): boolean {
    const streams = LOG_STREAMS.filter((stream) => logs[stream]?.length);
    for (const stream of streams) this.write(this.logPath(task, stream), logs[stream] as Uint8Array);
    return streams.length > 0;
  }

  /** Writes a task's answer and logs, if it has any, and notes that in the result. */
  keep(result: Result, task: TaskName, answer?: Uint8Array, logs?: Logs): void {
    if (answer) this.write(this.answerPath(task), answer);
    result.answered ||= answer !== undefined;
    if (logs && this.writeLogs(task, logs)) result.notes = { ...result.notes, logged: true };
  }

  /** Removes the files of a task's earlier try, except for an answer that is about to be overwritten. */
  clearEarlier(task: TaskName, hasAnswer = false): void {
    if (!this.folder.isResumed) return;
    if (!hasAnswer) this.remove(this.answerPath(task));
    for (const stream of LOG_STREAMS) this.remove(this.logPath(task, stream));
  }

  remove(relativePath: string): void {
    const path = this.fullPath(relativePath);
    if (existsSync(path)) tryTo(`remove ${path}`, () => rmSync(path, { force: true }));
  }

  /** A merged run shares its files with its parts, as hard links. Call this before writing such a file again. */
  unshare(relativePath: string): void {
    if (Number(tryStat(this.fullPath(relativePath))?.nlink) > 1) this.remove(relativePath);
  }

  /** Turns a path relative to the run folder into one that can be opened. */
  fullPath(relativePath: string): string {
    return `${this.folder.runFolder}/${relativePath}`;
  }

  write(relativePath: string, content: Uint8Array): void {
    const path = this.fullPath(relativePath);
    if (this.folder.isResumed) this.unshare(relativePath);
    try {
      writeFileFast(path, content);
    } catch {
      // The usual cause is a missing folder. Any other cause shows again in the second attempt.
      tryTo(`write ${path}`, () => {
        makeFolder(dirname(path));
        writeFileFast(path, content);
      });
    }
  }

  private mirroredPath(instance: string): string {
    if (!this.lastFolder?.folder.contains(instance)) {
      const folder = new ParentFolder(instance);
      const steps = relative(this.folder.root, resolve(this.cwd, folder.name)).split(sep).filter(Boolean);
      this.lastFolder = { folder, mirrored: steps.map((step) => `${escapeFolderName(step)}/`).join("") };
    }
    return this.lastFolder.mirrored + escapeName(instance.slice(this.lastFolder.folder.prefix.length));
  }

  private taskStem({ instance, solver, seed }: TaskName): string {
    const folder = getOrAdd(this.solverFolders, solver, () => solverFolder(solver));
    return `${folder}${seed === undefined ? "" : `@${seed}`}/${this.mirroredPath(instance)}`;
  }
}
