// Starts a pool's threads. Starting them takes as long as loading the command, so the build bundles this file apart,
// and `solvepool run` calls `startAhead` before it loads the rest.

import { Piscina } from "piscina";
import { isFile } from "../core/files.ts";
import { addressSpaceLimit, openFilesLimit, usableCores } from "../core/machine.ts";
import { poolThreadFile } from "../engine/package-files.ts";

/** With any of these flags, the number of threads is known only after the flags are parsed. */
const CHANGES_THREADS = /^(-[jh]|--(jobs|cores|redis|slurm|resume|help))/;

/** Under a lower limit on open files, there may be no room for the threads. */
const AMPLE_FILES = 1024;

let startedAhead: Piscina | undefined;

function newPool(threads: number): Piscina {
  return new Piscina({
    filename: poolThreadFile(),
    name: "handle",
    minThreads: threads,
    maxThreads: threads,
    atomics: "disabled",
    stricterFIFO: true,
    recordTiming: false,
    // Node's tracking would close the pipes that a thread hands to sockets a second time.
    trackUnmanagedFds: false,
    // The parent's Node flags, such as --input-type, may be illegal in a thread.
    execArgv: [],
    // By default, a thread reserves 512 MB of addresses for its code.
    resourceLimits: {
      maxYoungGenerationSizeMb: 8,
      codeRangeSizeMb: Number.isFinite(addressSpaceLimit()) ? 64 : undefined,
    },
  });
}

/**
 * Starts the threads that `run` will probably want, given the arguments after `run`: one for each core, or one for each
 * file if the arguments begin with fewer files than there are cores.
 */
export function startAhead(args: string[]): void {
  const isLimited = Number.isFinite(addressSpaceLimit()) || openFilesLimit() < AMPLE_FILES;
  if (isLimited || args.some((arg) => CHANGES_THREADS.test(arg))) return;
  const firstFlag = args.findIndex((arg) => arg.startsWith("-"));
  const paths = args.slice(0, firstFlag < 0 ? undefined : firstFlag);
  const cores = usableCores();
  const areFew =
    paths.length > 0 && paths.length < cores && paths.every((path) => isFile(path) && !path.endsWith(".json"));
  // The pool that takes these threads adds its own listener. Errors of threads that are never taken do not matter.
  startedAhead = newPool(areFew ? paths.length : cores).on("error", () => {});
}

/** Returns the threads that were started ahead if their number is right, and otherwise new ones. */
export function startThreads(threads: number): Piscina {
  const ahead = startedAhead;
  startedAhead = undefined;
  if (ahead?.maxThreads === threads) return ahead;
  void ahead?.destroy();
  return newPool(threads);
}
