// The log of what all tasks have written, even those still running. It tells their changes to a file from the user's.

import { statSync } from "node:fs";
import { join } from "node:path";
import { resolveLinks, withFile } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Observer } from "../protocol.ts";
import { ADDS, OVERWRITES, parseEvents, readEventsAfter, UPDATES } from "./events.ts";

/** The log's name in the folder of claims. */
export const WRITE_LOG = "written";

/** Sees only the writes that happen after it is created. */
export class WriteLog {
  private readonly path: string;
  private offset: number;
  /** The kinds of event that each path has had. */
  private readonly kinds = new Map<string, Set<string>>();

  constructor({ claims }: Observer) {
    this.path = join(claims, WRITE_LOG);
    this.offset = statSync(this.path).size;
  }

  /** A change to an SQLite database shows in its journal, which SQLite removes after each one. */
  hasWritten(path: string): boolean {
    return this.has(path, OVERWRITES) || this.has(path, ADDS) || this.has(`${path}-journal`, OVERWRITES);
  }

  /** Whether a task has opened the file for reading and writing, which does not show whether it wrote. */
  mayHaveWritten(path: string): boolean {
    return this.has(path, UPDATES);
  }

  /** Forgets that the file was overwritten, since that task has finished. Appending may go on, and is remembered. */
  noteFinished(path: string): void {
    this.catchUp();
    this.kinds.get(path)?.delete(OVERWRITES);
  }

  private has(path: string, kind: string): boolean {
    this.catchUp();
    return [path, resolveLinks(path)].some((name) => this.kinds.get(name)?.has(kind));
  }

  private catchUp(): void {
    const newEvents = withFile(this.path, "r", (log) => readEventsAfter(log, this.offset));
    this.offset += newEvents.length;
    for (const [kind, , path] of parseEvents(newEvents.toString()))
      getOrAdd(this.kinds, path, () => new Set()).add(kind);
  }
}
