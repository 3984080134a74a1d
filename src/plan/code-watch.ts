// Notices code that changes while it is in use, whose results would else be kept under the wrong fingerprint.
import { getOrAdd } from "../core/lists.ts";
import { type Code, changeStampOf, digestFile } from "./fingerprint.ts";

export interface WatchedPart {
  /** Missing for a problem or a checker, on which every result depends. */
  solver?: number;
  code: Code;
  /** Whether a process keeps what it has loaded, and so may go on running an edit that has been undone. */
  staysLoaded: boolean;
}

interface File extends Omit<WatchedPart, "code"> {
  path: string;
  stamp: string;
  content: string;
  differs: boolean;
  /** The last time, by `performance.now()`, at which it may have been something else. */
  suspectAt: number;
}

export class CodeWatch {
  private readonly files: File[];

  constructor(parts: WatchedPart[]) {
    this.files = parts.flatMap(({ code, ...part }) =>
      Object.entries(code).map(([path, state]) => ({ ...part, ...state, path, differs: false, suspectAt: -1 })),
    );
  }

  /** The files that may have been edited since then, even if they are as they were again. */
  editedSince(time: number): Pick<File, "path" | "solver" | "differs">[] {
    // A sweep's variants share their files.
    const stamps = new Map<string, string>();
    for (const file of this.files) {
      const stamp = getOrAdd(stamps, file.path, () => changeStampOf(file.path));
      if (stamp !== file.stamp || file.differs) file.suspectAt = performance.now();
      if (stamp === file.stamp || (file.differs && file.staysLoaded)) continue;
      file.stamp = stamp;
      try {
        file.differs = digestFile(file.path) !== file.content;
      } catch {
        file.differs = true;
      }
    }
    return this.files.filter(({ suspectAt }) => suspectAt >= time);
  }
}
