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
  ...["fork", "vfork", "posix_spawn*", "clone", "execve"].map((name) => `--dump-before=${name}`),
];

export interface Dump {
  /** The option that caused the dump, or "Program termination". */
  trigger: string;
  instructions: number;
}

/** How many processes were started but wrote no last dump, as one that is killed does not. */
export function countUnfinished(dumps: Dump[]): number {
  const count = (trigger: RegExp): number => dumps.filter((dump) => trigger.test(dump.trigger)).length;
  return count(/=(v?fork|posix_spawnp?)(@|$)/) - count(/^Program termination/);
}

export interface Counted {
  dumps: Dump[];
  /** The first lines of valgrind's log, without its stack traces. */
  log: string[];
  /** A process met an instruction that valgrind cannot run. The solver may have answered all the same. */
  hasUnknownInstruction?: boolean;
}

const LOG_LINES = 2;

const END_OF_READING = "end of reading";

export class Callgrind {
  private readonly path = scratchPath("callgrind");
  private readonly pipe: Socket;
  private counted: Counted = { dumps: [], log: [] };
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
    this.counted = { dumps: [], log: [] };
    return counted;
  }

  private readLine(line: string): void {
    const { counted } = this;
    const [, key, value] = /^(desc: Trigger:|summary:|==\d+==|Callgrind:|valgrind:) +(\S.*)/.exec(line) ?? [];
    if (line === END_OF_READING) this.onEnd();
    else if (key === "summary:")
      counted.dumps.push({ trigger: this.trigger, instructions: Number.parseInt(value, 10) });
    else if (key === "desc: Trigger:") this.trigger = value;
    else if (value?.startsWith("valgrind: Unrecognised instruction")) counted.hasUnknownInstruction = true;
    else if (key && !/^(at|by) 0x/.test(value) && counted.log.length < LOG_LINES) counted.log.push(value);
  }
}
