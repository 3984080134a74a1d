// The files of one program's run. A workspace is used again, since making a folder costs as much as a small task.

import { constants, ftruncateSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tryTo } from "../../core/errors.ts";
import { makeFolder, withFile } from "../../core/files.ts";
import { writeAll } from "../sources/file.ts";
import { scratchPath } from "./supervisor.ts";

const OVERWRITE = constants.O_WRONLY | constants.O_CREAT | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

let made = 0;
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
  static async during<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = idle.pop() ?? new Workspace();
    try {
      return await work(workspace);
    } finally {
      idle.push(workspace);
    }
  }

  private constructor() {
    this.move();
  }

  path(name: string): string {
    return `${this.root}/${name}`;
  }

  file(name: string, content: Uint8Array): string {
    return this.mending(name, (path) => overwrite(path, content));
  }

  /** A folder that holds those files alone. */
  folder(name: string, files: FolderEntry[] = []): string {
    return this.mending(name, (path) => {
      // Never through a link, which could lead to the user's own files.
      if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) mkdirSync(path);
      for (const entry of readdirSync(path)) rmSync(`${path}/${entry}`, { recursive: true });
      for (const file of files) {
        if ("content" in file) overwrite(`${path}/${file.name}`, file.content);
        else symlinkSync(file.linkTo, `${path}/${file.name}`);
      }
    });
  }

  private move(): void {
    this.root = scratchPath(`${++made}`);
    tryTo(`create ${this.root}`, () => makeFolder(this.root));
  }

  /** The last program may have locked, replaced or removed what it was given. Then a fresh folder takes over. */
  private mending(name: string, prepare: (path: string) => void): string {
    try {
      prepare(this.path(name));
    } catch {
      this.move();
      tryTo(`write ${this.path(name)}`, () => prepare(this.path(name)));
    }
    return this.path(name);
  }
}
