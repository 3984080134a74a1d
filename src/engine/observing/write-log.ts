// What all tasks have written, also those that are still under way. It tells their changes of a file from the user's.

import { closeSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { realOf } from "../../core/files.ts";
import { getOrAdd } from "../../core/lists.ts";
import type { Observer } from "../protocol.ts";
import { ADDS, eventsAfter, eventsIn, OVERWRITES, UPDATES } from "./events.ts";

/** Its name in the folder of claims. */
export const WRITE_LOG = "written";

/** It knows what happens from its making on. */
export class WriteLog {
  private readonly path: string;
  private offset: number;
  /** By path, the kinds of its events. */
  private readonly kinds = new Map<string, Set<string>>();

  constructor({ claims }: Observer) {
    this.path = join(claims, WRITE_LOG);
    this.offset = statSync(this.path).size;
  }

  /** SQLite removes its journal after each change. */
  hasWritten(path: string): boolean {
    return this.has(path, OVERWRITES) || this.has(path, ADDS) || this.has(`${path}-journal`, OVERWRITES);
  }

  /** A task has opened it for reading and writing, which does not show whether it wrote. */
  mayHaveWritten(path: string): boolean {
    return this.has(path, UPDATES);
  }

  /** Whoever overwrote the file has finished. One who adds to it may go on at any time. */
  noteFinished(path: string): void {
    this.catchUp();
    this.kinds.get(path)?.delete(OVERWRITES);
  }

  private has(path: string, kind: string): boolean {
    this.catchUp();
    return [path, realOf(path)].some((name) => this.kinds.get(name)?.has(kind));
  }

  private catchUp(): void {
    const log = openSync(this.path, "r");
    const news = eventsAfter(log, this.offset);
    closeSync(log);
    this.offset += news.length;
    for (const [kind, , path] of eventsIn(news.toString())) getOrAdd(this.kinds, path, () => new Set()).add(kind);
  }
}
