// Failures that say nothing about the code that was being built or run.

import { statfsSync } from "node:fs";
import { attempt } from "../core/errors.ts";
import { MIB } from "../core/units.ts";
import { scratchPath } from "../engine/processes/supervisor.ts";

/** As the C library, Node and compilers word them. */
const SIGNS: [cause: string, sign: RegExp][] = [
  ["a disk was full", /No space left on device|Disk quota exceeded|\b(ENOSPC|EDQUOT)\b|the disk is full/i],
  ["a disk failed", /Input\/output error|Stale file handle/],
  [
    "memory or processes ran out",
    /Cannot allocate memory|virtual memory exhausted|Killed signal|^Killed$|\bSIGKILL\b|exit code 137|[fF]ork: (retry|Resource temporarily)|Cannot fork/m,
  ],
  [
    "the network failed",
    /Could not resolve host|Temporary failure in name resolution|Network is unreachable|\b(EAI_AGAIN|ENOTFOUND|ETIMEDOUT|ECONNRESET)\b/,
  ],
];

/** A disk with less room may have been full a moment ago. */
const LEAST_ROOM = 4 * MIB;

function isFull(folder: string): boolean {
  const stats = attempt(() => statfsSync(folder));
  return (
    stats !== undefined &&
    stats.blocks > 0 &&
    (stats.bavail * stats.bsize < LEAST_ROOM || (stats.files > 0 && stats.ffree < 100))
  );
}

/** For the output of a step that failed in that folder. A task may well use up its own memory, so there only disks count. */
export function machineFaultIn(output: string, folder: string, isTask = false): string | undefined {
  const full = isTask ? undefined : [folder, scratchPath("")].find(isFull);
  const [cause] = SIGNS.slice(0, isTask ? 2 : undefined).find(([, sign]) => sign.test(output)) ?? [];
  const fault = full ? `the disk of ${full} is full` : cause && `${cause} for the copy in ${folder}`;
  return fault && `${fault}, which is no fault of the code`;
}
