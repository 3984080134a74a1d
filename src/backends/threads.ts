// Starts a pool's threads. That takes as long as loading the command, so the build makes this file a bundle of its
// own, and the command asks it for threads first.

import { Piscina } from "piscina";
import { isFile } from "../core/files.ts";
import { usableCores } from "../core/machine.ts";
import { addressSpace, mostOpenFiles } from "../core/process-limits.ts";
import { poolThreadFile } from "../engine/package-files.ts";

/** With one of these, the number of threads is known only once the flags are read. */
const CHANGES_THREADS = /^(-[jh]|--(jobs|cores|redis|resume|help))/;

/** Under a lower limit, there may be no room for the threads. */
const AMPLE_FILES = 1024;

let started: Piscina | undefined;

function newPool(threads: number): Piscina {
  return new Piscina({
    filename: poolThreadFile(),
    name: "handle",
    minThreads: threads,
    maxThreads: threads,
    atomics: "disabled",
    stricterFIFO: true,
    recordTiming: false,
    // It would close a second time the pipes that a thread hands to sockets.
    trackUnmanagedFds: false,
    // The caller's own flags, such as --input-type, may be illegal in a thread.
    execArgv: [],
    // By default, a thread reserves 512 MB of addresses for its code.
    resourceLimits: { maxYoungGenerationSizeMb: 8, codeRangeSizeMb: Number.isFinite(addressSpace()) ? 64 : undefined },
  });
}

/** For the words after `run`: a thread for each core, or for each of the fewer files that they begin with. */
export function startAhead(words: string[]): void {
  const isLimited = Number.isFinite(addressSpace()) || mostOpenFiles() < AMPLE_FILES;
  if (isLimited || words.some((word) => CHANGES_THREADS.test(word))) return;
  const firstFlag = words.findIndex((word) => word.startsWith("-"));
  const paths = words.slice(0, firstFlag < 0 ? undefined : firstFlag);
  const cores = usableCores();
  const areFew =
    paths.length > 0 && paths.length < cores && paths.every((path) => isFile(path) && !path.endsWith(".json"));
  // Whoever takes them listens for errors. Those of threads that nobody takes do not matter.
  started = newPool(areFew ? paths.length : cores).on("error", () => {});
}

/** Threads that were started ahead serve only if they are as many as are wanted. */
export function startThreads(threads: number): Piscina {
  const ahead = started;
  started = undefined;
  if (ahead?.maxThreads === threads) return ahead;
  void ahead?.destroy();
  return newPool(threads);
}
