// Whatever a thread starts must end with it, even when the thread is stopped or the process is killed outright.
// So each thread has a supervisor: a shell that waits for its pipe to close, then kills the process groups named
// to it and removes the thread's scratch folder. A line "+PID" adds a group, and any other line lists all that are left.

import { type ChildProcess, type SpawnOptions, type StdioOptions, spawn } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { attempt, SolvepoolError, tryTo } from "../../core/errors.ts";
import { findDescendants } from "./proc.ts";

/** Windows has no process groups, but ends a process's children with it. */
export const HAS_PROCESS_GROUPS = process.platform !== "win32";

// Each group's leader also leads a session, which finds the descendants that have made groups of their own. A
// cluster's scheduler sends SIGTERM to every process of a job, and the supervisor must outlive that.
const SCRIPT = `
  trap "" TERM
  scratch=$1
  while read -r line; do case $line in +*) groups="$groups \${line#+}";; *) groups=$line;; esac; done
  for group in $groups; do kill -9 "-$group"; done
  [ -n "$groups" ] && for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    set -- \${stat##*) }
    case " $groups " in *" $4 "*) kill -9 "\${stat%% *}";; esac
  done
  rm -rf "$scratch" "$scratch.cache" || { chmod -R u+rwX "$scratch" "$scratch.cache"; rm -rf "$scratch" "$scratch.cache"; }`;

const groups = new Set<number>();
/** The children that are not reaped yet, each with a function that ends it. */
const children = new Map<ChildProcess, () => void>();
let supervisor: { scratch: string; shell?: ChildProcess } | undefined;
let closing = false;

function requireOpen(): void {
  if (closing) throw new SolvepoolError("the thread is closing");
}

/** Starts an unsupervised child. It must end by itself, and leave nothing behind, once its socket or pipe closes. */
export function startChild([program, ...operands]: string[], options: SpawnOptions, end: () => void): ChildProcess {
  requireOpen();
  const child = spawn(program, operands, { ...options, detached: HAS_PROCESS_GROUPS });
  if (child.pid !== undefined) children.set(child, end);
  return child.on("exit", () => children.delete(child));
}

function startSupervisor(): NonNullable<typeof supervisor> {
  requireOpen();
  const scratch = tryTo(`create a folder in ${tmpdir()}`, () =>
    realpathSync(mkdtempSync(join(tmpdir(), "solvepool-"))),
  );
  if (!HAS_PROCESS_GROUPS) return { scratch };
  const words = ["/bin/sh", "-c", SCRIPT, "solvepool-supervisor", scratch];
  const shell = startChild(words, { stdio: ["pipe", "ignore", "ignore"] }, () => shell.stdin?.end());
  // The supervisor is only a last line of defence, so its failure is ignored.
  shell.on("error", () => {}).unref();
  (shell.stdin as Socket | undefined)?.on("error", () => {}).unref();
  return { scratch, shell };
}

/** For a child that cleans up after itself: the signal at which it ends its descendants and then exits. */
const stopSignals = new WeakMap<ChildProcess, NodeJS.Signals>();

export interface Supervision extends SpawnOptions {
  stdio: Exclude<StdioOptions, string>;
  /** The signal at which the child ends its descendants and then exits. Default: its group is killed. */
  ending?: NodeJS.Signals;
  /** Shell commands to run before the program. They are ignored on Windows. */
  setUp?: string;
}

/** Wraps a command so that the child names itself to the supervisor, since this thread may be killed before it can. */
function withSelfAnnouncement(words: string[], { stdio, setUp }: Supervision): [string[], StdioOptions] {
  if (!HAS_PROCESS_GROUPS) return [words, stdio];
  const pipe = supervisor?.shell?.stdin?.writable ? supervisor.shell.stdin : "ignore";
  const fd = stdio.length;
  const announcement = `trap "" PIPE; echo "+$$" 2>/dev/null >&${fd}; trap - PIPE`;
  const script = `${announcement}; ${setUp ?? ":"}; exec "$@" ${fd}>&-`;
  return [
    ["/bin/sh", "-c", script, "sh", ...words],
    [...stdio, pipe],
  ];
}

/** Starts a child that the supervisor kills if this thread dies. `killGroup` ends it. */
export function startSupervised(words: string[], options: Supervision): ChildProcess {
  supervisor ??= startSupervisor();
  const [command, stdio] = withSelfAnnouncement(words, options);
  const child = startChild(command, { ...options, stdio }, () => killGroup(child));
  if (child.pid !== undefined) groups.add(child.pid);
  if (options.ending) stopSignals.set(child, options.ending);
  return child;
}

export function signalAll(targets: number[], signal: NodeJS.Signals): void {
  // Some of the processes may have ended already.
  for (const target of targets) attempt(() => process.kill(target, signal));
}

/** Kills a supervised child with all its descendants. */
export function killGroup(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined || !groups.delete(pid)) return;
  // A child with a stop signal is left to reap its descendants, since in a container nothing else may reap them.
  const ending = children.has(child) && stopSignals.get(child);
  signalAll([...(ending ? [] : [HAS_PROCESS_GROUPS ? -pid : pid]), ...findDescendants(pid)], "SIGKILL");
  if (ending) signalAll([pid], ending);
  supervisor?.shell?.stdin?.write(`${[...groups].join(" ")}\n`);
}

/** Kills all supervised children. Any code that waits for one sees it fail. */
export function killSupervised(): void {
  for (const child of children.keys()) killGroup(child);
}

/** Ends all children, and the supervisor last. Only this thread can reap them, so it must before it is stopped. */
export async function endChildren(): Promise<void> {
  closing = true;
  const end = async ([child, stop]: [ChildProcess, () => void]): Promise<void> =>
    new Promise((resolve) => {
      child.on("exit", resolve);
      stop();
    });
  await Promise.all([...children].filter(([child]) => child !== supervisor?.shell).map(end));
  await Promise.all([...children].map(end));
}

/** A path in the thread's scratch folder. */
export function scratchPath(name: string): string {
  requireOpen();
  supervisor ??= startSupervisor();
  return join(supervisor.scratch, name);
}

/** A cache that is removed with the scratch folder. It lies outside, since scratch files never count as inputs. */
export const temporaryCachePath = (): string => `${dirname(scratchPath("name"))}.cache`;
