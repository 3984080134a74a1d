// Runs commands under valgrind's tool callgrind, and reads what it counted.
//
// callgrind writes a dump when a process ends or enters certain functions, and then counts from zero again. A dump
// before each fork keeps a child from inheriting its parent's count, and one before each exec keeps the count from being
// lost. A process would overwrite its dump files after an exec, so all dumps go to one named pipe, and so does
// valgrind's log. None of it reaches the solver's output.

import { execFileSync } from "node:child_process";
import { openSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { tryTo } from "../../core/errors.ts";
import type { Failure } from "../failures.ts";
import { scratchPath } from "../processes/supervisor.ts";

const OPTIONS = [
  // This option shuts out the user's .valgrindrc and VALGRIND_OPTS.
  "--command-line-only=yes",
  "--tool=callgrind",
  "--quiet",
  "--sigill-diagnostics=yes",
  "--vgdb=no",
  "--trace-children=yes",
  "--smc-check=all-non-file",
  "--fair-sched=try",
  "--read-inline-info=no",
  "--separate-recs=1",
  "--combine-dumps=yes",
  ...["fork", "vfork", "clone", "execve"].map((name) => `--dump-before=${name}`),
];

export const COUNTING_ENV = {
  // These fix the seeds of hash tables, unless the user has.
  PYTHONHASHSEED: process.env.PYTHONHASHSEED ?? "0",
  PERL_HASH_SEED: process.env.PERL_HASH_SEED ?? "0",
  // valgrind would download debug symbols, and Node would spend most of its start on reading certificates.
  DEBUGINFOD_URLS: "",
  NODE_EXTRA_CA_CERTS: "",
};

/** With these flags, nothing that V8 does depends on the clock, on another thread, or on chance. */
export const REPEATABLE_NODE_FLAGS = [
  "--predictable",
  "--single-threaded",
  "--hash-seed=1",
  "--random-seed=1",
  "--no-incremental-marking",
  "--no-memory-reducer",
  "--heap-growing-percent=100",
  "--min-semi-space-size=16",
  "--max-semi-space-size=16",
];

export interface Dump {
  /** The option that caused the dump, or "Program termination". */
  trigger: string;
  instructions: number;
}

export interface Counted {
  dumps: Dump[];
  /** Set if a process met an instruction that valgrind cannot run, even if the solver answered in the end. */
  failure?: Failure;
}

const END_OF_READING = "end of reading";

export class Callgrind {
  private readonly path = scratchPath("callgrind");
  private readonly pipe: Socket;
  private counted: Counted = { dumps: [] };
  private trigger = "";
  private onEnd = (): void => {};

  constructor(private readonly valgrind: string) {
    tryTo(`create ${this.path}`, () => execFileSync("mkfifo", [this.path]));
    // This end writes too, so the pipe stays open between two dumps.
    this.pipe = new Socket({ fd: openSync(this.path, "r+") });
    createInterface(this.pipe).on("line", (line) => this.readLine(line));
  }

  /** The words to put before a command. `slowly` simulates the caches too, which changes the pace and not the count. */
  prefix(stackBytes: number, slowly: boolean | undefined, ...options: string[]): string[] {
    const path = this.path.replaceAll("%", "%%");
    return [
      this.valgrind,
      ...OPTIONS,
      `--callgrind-out-file=${path}`,
      `--log-file=${path}`,
      `--main-stacksize=${stackBytes}`,
      ...["cache", "branch"].map((part) => `--${part}-sim=${slowly ? "yes" : "no"}`),
      ...options,
    ];
  }

  /** Returns what was written since the last call. */
  async read(): Promise<Counted> {
    await new Promise<void>((resolve) => {
      this.onEnd = resolve;
      this.pipe.write(`\n${END_OF_READING}\n`);
    });
    const { counted } = this;
    this.counted = { dumps: [] };
    return counted;
  }

  private readLine(line: string): void {
    const [, key, value] = /^(desc: Trigger|summary): (.*)/.exec(line) ?? [];
    if (key === "summary") this.counted.dumps.push({ trigger: this.trigger, instructions: Number.parseInt(value, 10) });
    else if (key) this.trigger = value;
    else if (line === END_OF_READING) this.onEnd();
    else if (/^==\d+== valgrind: Unrecognised instruction/.test(line))
      this.counted.failure = {
        kind: "crash",
        detail:
          "it runs an instruction that valgrind does not know, as with AVX-512; build it for an older processor, as with -march=x86-64-v3",
      };
  }
}
