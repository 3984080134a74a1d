// A scratch folder for the files of one program's run. It is reused, since making a folder costs as much as a small
// task.

import { constants, ftruncateSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tryTo } from "../../core/errors.ts";
import { makeFolder, withFile } from "../../core/files.ts";
import { writeAll } from "../sources/file.ts";
import { scratchPath } from "./supervisor.ts";

const OVERWRITE = constants.O_WRONLY | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

let rootCount = 0;
const idle: Workspace[] = [];

/** Writing over the last task's pages is several times quicker than getting new ones. */
function overwrite(path: string, content: Uint8Array): void {
  withFile(path, OVERWRITE, (file) => {
    writeAll(file, content);
    ftruncateSync(file, content.length);
  });
}

export type FolderEntry = { name: string } & ({ content: Uint8Array } | { linkTo: string });

export class Workspace {
  private root = "";

  /** Lends a workspace for as long as the work takes. */
  static async borrow<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = idle.pop() ?? new Workspace();
    try {
      return await work(workspace);
    } finally {
      idle.push(workspace);
    }
  }

  private constructor() {
    this.makeNewRoot();
  }

  path(name: string): string {
    return `${this.root}/${name}`;
  }

  file(name: string, content: Uint8Array): string {
    return this.prepareWithRetry(name, (path) => overwrite(path, content));
  }

  /** Prepares a folder that holds only the given files, and returns its path. */
  folder(name: string, files: FolderEntry[] = []): string {
    return this.prepareWithRetry(name, (path) => {
      // A link is never followed, since it could lead to the user's files.
      if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) mkdirSync(path);
      for (const entry of readdirSync(path)) rmSync(`${path}/${entry}`, { recursive: true });
      for (const file of files) {
        if ("content" in file) overwrite(`${path}/${file.name}`, file.content);
        else symlinkSync(file.linkTo, `${path}/${file.name}`);
      }
    });
  }

  private makeNewRoot(): void {
    this.root = scratchPath(`${++rootCount}`);
    tryTo(`create ${this.root}`, () => makeFolder(this.root));
  }

  /** The last program may have locked, replaced or removed its files. If `prepare` fails, it gets a new root folder. */
  private prepareWithRetry(name: string, prepare: (path: string) => void): string {
    try {
      prepare(this.path(name));
    } catch {
      this.makeNewRoot();
      tryTo(`write ${this.path(name)}`, () => prepare(this.path(name)));
    }
    return this.path(name);
  }
}
