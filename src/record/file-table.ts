// The table of files that an invocation's solvers, checkers and compilers read. Each version of a file has a number,
// and a read set is stored as ranges of those numbers, such as "0-41,57". Files are numbered as they are first seen, so
// the files that every task reads make one range, however many they are.

import { getOrAdd } from "../core/lists.ts";

/** A regular file's state is its SHA-256, with an "x" if it is executable. Any other path has a word as its state. */
export type FileVersion = [path: string, state: string];

export const MISSING_STATE = "missing";

/** The state of a file whose contents are not known, as when an older run names it without its SHA-256. */
export const UNKNOWN_STATE = "unknown";

/** A pseudo-file in the read set of an unobserved task. It stands for any file that is later added to the tree. */
export const WHOLE_TREE: FileVersion = ["/**", "whole"];

/** Stands in for a file whose line of the journal is damaged. It always counts as changed. */
const LOST: FileVersion = ["/a file that the journal has lost", "lost"];

export const sha256FromState = (state: string | undefined): string | undefined => /^[\da-f]{64}/.exec(state ?? "")?.[0];

/** The additions to a table. `first`, `programs` and `outputs` are file numbers. */
export interface FileTableUpdate {
  first: number;
  files: FileVersion[];
  programs: number[];
  outputs: number[];
  overwritten?: string;
}

/** Encodes file numbers as a read set, such as "0-41,57". */
export function encodeRanges(numbers: Iterable<number>): string {
  const sorted = Int32Array.from(new Set(numbers)).sort();
  const ranges: string[] = [];
  for (let first = 0, last = 0; first < sorted.length; first = ++last) {
    while (sorted[last + 1] === sorted[last] + 1) last++;
    ranges.push(first === last ? `${sorted[first]}` : `${sorted[first]}-${sorted[last]}`);
  }
  return ranges.join();
}

/** One encoded read set, or any number of them. */
type ReadSets = string | undefined | Iterable<string | undefined>;

/** Decodes read sets into their file numbers, in ascending order and without duplicates. */
export function decodeRanges(sets: ReadSets): number[] {
  const all = typeof sets === "string" ? [sets] : [...(sets ?? [])];
  const ranges = [...new Set(all.flatMap((set) => (set ? set.split(",") : [])))].map((range) =>
    range.split("-").map(Number),
  );
  const numbers: number[] = [];
  for (const [first, last = first] of ranges.sort(([a], [b]) => a - b))
    for (let number = Math.max(first, (numbers.at(-1) ?? -1) + 1); number <= last; number++) numbers.push(number);
  return numbers;
}

export class FileTable {
  /** The files by number, with absolute paths. A table from a damaged journal has gaps. */
  readonly files: (FileVersion | undefined)[] = [];
  /** The numbers of the files that were executed. */
  readonly programs = new Set<number>();
  /** The numbers of the versions that a task created, or later overwrote. These versions are not inputs. */
  readonly outputs = new Set<number>();
  /** A file that some task overwrote, outside its private folder. */
  overwritten: string | undefined;
  /** The number of each path's latest version. */
  private readonly numbers = new Map<string, number>();

  fileNumber(path: string): number | undefined {
    return this.numbers.get(path);
  }

  recordedState(path: string): string | undefined {
    return this.files[this.numbers.get(path) ?? -1]?.[1];
  }

  /** Adds a file, and returns its number. A path that is already in the table keeps its state. */
  add(path: string, state: string): number {
    return getOrAdd(this.numbers, path, () => this.files.push([path, state]) - 1);
  }

  /** Whether a task has written the file, and no task has since read it as a plain input. */
  isOutput(path: string): boolean {
    return this.outputs.has(this.numbers.get(path) ?? -1);
  }

  /** The state that tasks depend on. Undefined if the table lacks the file, or a task has since overwritten it. */
  inputState(path: string): string | undefined {
    return this.isOutput(path) ? undefined : this.recordedState(path);
  }

  /** Adds a version of a file that tasks write, and returns its number. The path then refers to this version. */
  addVersion(path: string, state: string): number {
    if (this.inputState(path) !== state) this.numbers.delete(path);
    return this.add(path, state);
  }

  /** Adds a file that a task created, and returns its number. The file is not hashed unless another task reads it. */
  addOutput(path: string): number {
    if (!this.numbers.has(path)) this.outputs.add(this.add(path, "written"));
    return this.numbers.get(path) as number;
  }

  versionsIn(sets: ReadSets): FileVersion[] {
    return decodeRanges(sets).map((number) => this.files[number] ?? LOST);
  }

  /**
   * The input files of these read sets. An output is replaced by the version of it that tasks last read, if any. So a
   * task that made a file, such as a lookup table, goes out of date together with the tasks that used the file.
   */
  inputsIn(sets: ReadSets): FileVersion[] {
    const latest = (number: number): number => this.numbers.get(this.files[number]?.[0] ?? "") ?? number;
    const numbers = new Set(decodeRanges(sets).map((number) => (this.outputs.has(number) ? latest(number) : number)));
    return [...numbers].flatMap((number) => (this.outputs.has(number) ? [] : [this.files[number] ?? LOST]));
  }

  apply({ first, files, programs, outputs, overwritten }: FileTableUpdate): void {
    for (const [at, file] of files.entries()) {
      this.files[first + at] = file;
      this.numbers.set(file[0], first + at);
    }
    for (const number of programs) this.programs.add(number);
    for (const number of outputs) this.outputs.add(number);
    this.overwritten ??= overwritten;
  }

  relocatePaths(relocate: (path: string) => string): void {
    const files = Array.from(this.files, (file = LOST): FileVersion => [relocate(file[0]), file[1]]);
    this.numbers.clear();
    this.apply({ first: 0, files, programs: [], outputs: [] });
  }

  /** Returns a function that gives the additions since its last call, or undefined if there are none. */
  updateReader(): () => FileTableUpdate | undefined {
    let reportedSizes = [0, 0, 0, 0];
    return () => {
      const [first, programs, outputs] = reportedSizes;
      const sizes = [this.files.length, this.programs.size, this.outputs.size, this.overwritten ? 1 : 0];
      if (`${sizes}` === `${reportedSizes}`) return undefined;
      reportedSizes = sizes;
      return {
        first,
        files: Array.from(this.files.slice(first), (file) => file ?? LOST),
        programs: [...this.programs].slice(programs),
        outputs: [...this.outputs].slice(outputs),
        overwritten: this.overwritten,
      };
    };
  }
}
