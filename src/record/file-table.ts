// The files that an invocation's solvers, checkers and compilers read, each once. A set of them is
// a text of ranges, such as "0-41,57". Files are numbered as they are first seen, so those that every task reads again
// are one range, however many they are.
import { getOrAdd } from "../core/lists.ts";

/** A file's state is its SHA-256, with an "x" if it may be started. Anything else has a word for a state. */
export type FileVersion = [path: string, state: string];

export const MISSING = "missing";

/** Of a file that a stored run names without its SHA-256. */
export const UNKNOWN = "unknown";

/** It is in a task's read set where nothing was observed, and stands for any file that is added to the tree. */
export const WHOLE_TREE: FileVersion = ["/**", "whole"];

/** For a file whose line of the journal is damaged. It is never as it was. */
const LOST: FileVersion = ["/a file that the journal has lost", "lost"];

export const sha256In = (state: string | undefined): string | undefined => /^[\da-f]{64}/.exec(state ?? "")?.[0];

/** What has joined a table. The numbers are those of files. */
export interface FileNews {
  first: number;
  files: FileVersion[];
  programs: number[];
  outputs: number[];
  overwritten?: string;
}

export function rangesOf(numbers: Iterable<number>): string {
  const sorted = Int32Array.from(new Set(numbers)).sort();
  const ranges: string[] = [];
  for (let first = 0, last = 0; first < sorted.length; first = ++last) {
    while (sorted[last + 1] === sorted[last] + 1) last++;
    ranges.push(first === last ? `${sorted[first]}` : `${sorted[first]}-${sorted[last]}`);
  }
  return ranges.join();
}

/** One set, or any number of them. */
type Sets = string | undefined | Iterable<string | undefined>;

/** In order, and each once. */
export function numbersIn(sets: Sets): number[] {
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
  /** With absolute paths. That of a damaged journal has gaps. */
  readonly files: (FileVersion | undefined)[] = [];
  /** Those that were started. */
  readonly programs = new Set<number>();
  /** The versions that a task has made, or went on to write over. They are no input themselves. */
  readonly outputs = new Set<number>();
  /** A file that some task overwrote, outside its private folder. */
  overwritten: string | undefined;
  private readonly numbers = new Map<string, number>();

  numberOf(path: string): number | undefined {
    return this.numbers.get(path);
  }

  stateOf(path: string): string | undefined {
    return this.files[this.numbers.get(path) ?? -1]?.[1];
  }

  /** A file that it has already keeps its state. */
  add(path: string, state: string): number {
    return getOrAdd(this.numbers, path, () => this.files.push([path, state]) - 1);
  }

  /** A task has written it, and none has only read it since. */
  isOutput(path: string): boolean {
    return this.outputs.has(this.numbers.get(path) ?? -1);
  }

  /** The state that tasks rest on. Undefined where it lacks the file, or a task has written over that since. */
  inputStateOf(path: string): string | undefined {
    return this.isOutput(path) ? undefined : this.stateOf(path);
  }

  /** For a file that tasks write. From now on, its path stands for this version. */
  addVersion(path: string, state: string): number {
    if (this.inputStateOf(path) !== state) this.numbers.delete(path);
    return this.add(path, state);
  }

  /** For the task that has made the file, which is not hashed unless another task reads it. */
  addOutput(path: string): number {
    if (!this.numbers.has(path)) this.outputs.add(this.add(path, "written"));
    return this.numbers.get(path) as number;
  }

  versionsIn(sets: Sets): FileVersion[] {
    return numbersIn(sets).map((number) => this.files[number] ?? LOST);
  }

  /** An output stands for the version that tasks have last read of it, if any. So a table's maker goes with its users. */
  inputsIn(sets: Sets): FileVersion[] {
    const latest = (number: number): number => this.numbers.get(this.files[number]?.[0] ?? "") ?? number;
    const numbers = new Set(numbersIn(sets).map((number) => (this.outputs.has(number) ? latest(number) : number)));
    return [...numbers].flatMap((number) => (this.outputs.has(number) ? [] : [this.files[number] ?? LOST]));
  }

  apply({ first, files, programs, outputs, overwritten }: FileNews): void {
    for (const [at, file] of files.entries()) {
      this.files[first + at] = file;
      this.numbers.set(file[0], first + at);
    }
    for (const number of programs) this.programs.add(number);
    for (const number of outputs) this.outputs.add(number);
    this.overwritten ??= overwritten;
  }

  rename(moved: (path: string) => string): void {
    const files = Array.from(this.files, (file = LOST): FileVersion => [moved(file[0]), file[1]]);
    this.numbers.clear();
    this.apply({ first: 0, files, programs: [], outputs: [] });
  }

  /** Each call of the reader gives what is new since the last, if anything is. */
  reader(): () => FileNews | undefined {
    let told = [0, 0, 0, 0];
    return () => {
      const [first, programs, outputs] = told;
      const now = [this.files.length, this.programs.size, this.outputs.size, this.overwritten ? 1 : 0];
      if (`${now}` === `${told}`) return undefined;
      told = now;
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
