// Whatever a thread starts must end with it, even when the thread is stopped or the process is killed outright.
// So each thread has a supervisor: a shell that waits for its pipe to close, then kills the process groups last
// named to it and removes the thread's scratch folder.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tryTo } from "../../core/errors.ts";
import { descendantsOf } from "./proc.ts";

/** Windows has none, but ends a process's children with it. */
export const HAS_PROCESS_GROUPS = process.platform !== "win32";

// Each group's leader also leads a session, which finds the descendants that have made groups of their own.
const SCRIPT = `
  scratch=$1
  while read -r line; do groups=$line; done
  for group in $groups; do kill -9 "-$group"; done
  [ -n "$groups" ] && for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    set -- \${stat##*) }
    case " $groups " in *" $4 "*) kill -9 "\${stat%% *}";; esac
  done
  rm -rf "$scratch"`;

const groups = new Set<number>();
let running: { scratch: string; shell?: ChildProcess } | undefined;

function start(): NonNullable<typeof running> {
  const scratch = tryTo(`create a folder in ${tmpdir()}`, () => mkdtempSync(join(tmpdir(), "solvepool-")));
  if (!HAS_PROCESS_GROUPS) return { scratch };
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "solvepool-supervisor", scratch], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Losing the supervisor loses only the last line of defence.
  shell.on("error", () => {}).unref();
  (shell.stdin as Socket).on("error", () => {}).unref();
  return { scratch, shell };
}

function announce(): void {
  running ??= start();
  running.shell?.stdin?.write(`${[...groups].join(" ")}\n`);
}

export function supervise({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  groups.add(pid);
  announce();
}

/** Kills a supervised child with all its descendants. */
export function killGroup({ pid }: ChildProcess): void {
  if (pid === undefined || !groups.delete(pid)) return;
  for (const target of [HAS_PROCESS_GROUPS ? -pid : pid, ...descendantsOf(pid)]) {
    try {
      process.kill(target, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
  announce();
}

/** A path in the thread's scratch folder. */
export function scratchPath(name: string): string {
  running ??= start();
  return join(running.scratch, name);
}

/** Always a new file: a program may have changed the one before, or may still hold it open. */
export function scratchFile(name: string, content: Uint8Array): string {
  const path = scratchPath(name);
  tryTo(`write ${path}`, () => {
    rmSync(path, { force: true });
    writeFileSync(path, content);
  });
  return path;
}
