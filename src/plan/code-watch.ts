// Notices code that changes while it is in use, whose results would else be kept under the wrong fingerprint.
import { attempt } from "../core/errors.ts";
import { getOrAdd } from "../core/lists.ts";
import { type Code, changeStampOf, digestFile } from "./fingerprint.ts";

export interface WatchedPart {
  /** Its label. Missing for a problem or a checker, on which every result depends. */
  solver?: string;
  /** A variant that is added may bring more. */
  code: Code;
  /** Whether a process keeps what it has loaded, and so may go on running an edit that has been undone. */
  staysLoaded: boolean;
}

interface File {
  stamp: string;
  content: string;
  differs: boolean;
  /** The last time, by `performance.now()`, at which it may have been something else. */
  suspectAt: number;
}

export interface Edit {
  path: string;
  solver: string | undefined;
  differs: boolean;
}

function review(file: File, path: string, staysLoaded: boolean): void {
  const stamp = changeStampOf(path);
  if (stamp !== file.stamp || file.differs) file.suspectAt = performance.now();
  if (stamp === file.stamp || (file.differs && staysLoaded)) return;
  file.stamp = stamp;
  file.differs = attempt(() => digestFile(path)) !== file.content;
}

export class CodeWatch {
  private readonly parts: (WatchedPart & { files: Map<string, File> })[];

  constructor(parts: WatchedPart[]) {
    this.parts = parts.map((part) => ({ ...part, files: new Map() }));
  }

  /** The files that may have been edited since then, even if they are as they were again. */
  editedSince(time: number): Edit[] {
    return this.parts.flatMap(({ solver, code, staysLoaded, files }) =>
      Object.keys(code).flatMap((path) => {
        const file = getOrAdd(files, path, () => ({ ...code[path], differs: false, suspectAt: -1 }));
        review(file, path, staysLoaded);
        return file.suspectAt >= time ? { path, solver, differs: file.differs } : [];
      }),
    );
  }
}
